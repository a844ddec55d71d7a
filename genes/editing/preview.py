"""What an edit would look like, before anything is stored."""

from typing import Any

from django.utils.safestring import mark_safe

from genes.diff.comparison import Comparison, blobs_to_read
from genes.diff.files import FileChange, changed_entries
from genes.diff.folds import plan
from genes.diff.markup import Markup
from genes.diff.notes import notes
from genes.diff.rows import lay_out
from genes.diff.text import is_markdown
from genes.drafts import Changes
from genes.editing.panes import Pane
from genes.risks.scan import scan
from skills.folders import Entry, entry_for, is_main
from skills.frontmatter import read_manifest
from skills.markdown import render_markdown
from skills.store import read_blobs
from skills.text import counted

MAX_ROWS_PER_FILE = 600
MAX_FLAGS = 20
MAX_RENDERED_CHARS = 400_000


def frontmatter_report(text: str, slug: str) -> dict[str, Any]:
    manifest = read_manifest(text.encode(), slug)
    return {"problem": manifest.problem, "warnings": manifest.warnings}


def rendered(pane: Pane) -> dict[str, Any]:
    if pane.text is None or not is_markdown(pane.new_path):
        return {"unshown": "Only Markdown files have a rendered preview."}
    if len(pane.text) > MAX_RENDERED_CHARS:
        return {"unshown": f"A file of more than {MAX_RENDERED_CHARS:,} characters is not rendered."}
    manifest = read_manifest(pane.text.encode(), "")
    body = render_markdown(pane.text if manifest.problem else manifest.body)
    return {"body": body, "manifest": manifest if is_main(pane.new_path) and not manifest.problem else None}


def difference(old: list[Entry], changes: Changes) -> dict[str, Any]:
    written = {entry_for(path, file): file.data for path, file in changes.items() if file}
    new = sorted([*(entry for entry in old if entry.path not in changes), *written])
    wanted = blobs_to_read(changed_entries(old, new))
    blobs = read_blobs(wanted) | {entry.sha256: data for entry, data in written.items() if entry.sha256 in wanted}
    comparison = Comparison(old, new, blobs)
    flags = scan(comparison)
    return {
        "summary": comparison.summary,
        "flags": flags[:MAX_FLAGS],
        "unlisted": len(flags[MAX_FLAGS:]),
        "files": [{"file": file, "notes": list(notes(file)), "rows": _rows(file)} for file in comparison.files],
    }


def _rows(file: FileChange) -> str:
    """The viewer's rows. Its folds load from stored revisions, so here they are only labels."""
    layout = lay_out(*file.texts)
    every_row = range(len(layout.rows))
    markup = Markup(layout, file.key, is_markdown(file.path), "#", "#", every_row)
    html = []
    for part in plan(layout, every_row, MAX_ROWS_PER_FILE):
        if part.kind == "rows":
            html.append(markup.render([part]))
        else:
            noun = "unchanged line" if part.kind == "fold" else "more row"
            later = "" if part.kind == "fold" else ", shown once the revision is saved"
            html.append(f'<div class="ed-gap">{counted(len(part.rows), noun)}{later}</div>')
    return mark_safe("".join(html))
