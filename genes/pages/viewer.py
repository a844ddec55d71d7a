"""What the diff viewer's templates need, for two revisions of one gene."""

from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from genes.changes import compare, compare_file
from genes.diff import opens
from genes.diff.comparison import Comparison
from genes.diff.fields import FieldChange, changed_fields, is_comparable
from genes.diff.files import FileChange, file_key
from genes.diff.folds import MAX_LINE_CHARS, PART_ROWS, plan, row_cost
from genes.diff.inline import spans_html, text_html
from genes.diff.markup import Markup, line_url
from genes.diff.notes import has_hidden, notes
from genes.diff.rows import lay_out
from genes.diff.text import image_type, is_markdown
from genes.diff.words import Span, mark_words
from genes.models import GeneRevision
from genes.risks.flags import Flag
from genes.risks.scan import scan

FILES_PER_PAGE = 40
PAGE_ROWS = 400
ROWS_PER_HEADER = 10
MAX_FLAGS_PER_RULE = 50
OPEN_FLAGS_PER_RULE = 2
MAX_FIELDS = 50


@dataclass
class Viewer:
    """`page_url` is the page that holds the viewer, ready for more parameters."""

    project_slug: str
    old: GeneRevision | None
    new: GeneRevision
    page_url: str
    requests: dict[str, list[str]]
    budget: int = field(default=PAGE_ROWS, init=False)

    def context(self) -> dict[str, Any]:
        comparison = compare(self.old.snapshot if self.old else None, self.new.snapshot)
        files = comparison.files
        asked = next(reversed(self.requests), None)
        position = next((index for index, file in enumerate(files) if file.key == asked), 0)
        start = position - position % FILES_PER_PAGE
        shown = files[start : start + FILES_PER_PAGE]
        stop = start + len(shown)
        return {
            "old": self.old,
            "new": self.new,
            "summary": comparison.summary,
            "uncounted": sum(file.unread and not file.same_content for file in files),
            "file_list": mark_safe("".join(self._list_item(f, start <= n < stop) for n, f in enumerate(files))),
            "risks": self._risks(scan(comparison)),
            "frontmatter": _frontmatter(comparison),
            "files": [self._card(file) for file in shown],
            "first": start + 1,
            "last": stop,
            "previous_url": self._file_url(files[start - FILES_PER_PAGE].key) if start else "",
            "next_url": self._file_url(files[stop].key) if stop < len(files) else "",
        }

    def body(self, file: FileChange, window: str = "") -> dict[str, Any]:
        """The file's notes and its first rows, or only the rows in `window`."""
        layout = lay_out(*file.texts)
        opened = opens.resolve(layout, self.requests.get(file.key, ()))
        rows = opens.row_range(layout, window)
        budget = PART_ROWS if file.key in self.requests else min(PART_ROWS, self.budget)
        parts = plan(layout, range(len(layout.rows)) if rows is None else rows, budget, opened.rows)
        self.budget -= sum(row_cost(layout, index) for part in parts if part.kind == "rows" for index in part.rows)
        markup = Markup(layout, file.key, is_markdown(file.path), self.page_url, self._part_url(file), opened.unclipped)
        html = mark_safe(markup.render(parts))
        if rows is not None:
            return {"rows": html}
        return {
            "rows": html,
            "notes": list(notes(file)),
            "hidden": has_hidden(layout.new),
            "images": self._images(file),
        }

    def _card(self, file: FileChange) -> dict[str, Any]:
        card: dict[str, Any] = {
            "key": file.key,
            "status": file.status,
            "path": mark_safe(text_html(file.path)),
            "old_path": mark_safe(text_html(file.sides[0].path)),
            "counts": mark_safe(_counts(file)),
            "view_url": self._revision_url("file", self.new if file.new else self.old, file.path),
            "blame_url": self._revision_url("blame", self.new, file.path)
            if file.old and any(file.texts) and file.new
            else "",
        }
        if self.budget <= 0 and file.key not in self.requests:
            return card | {"url": self._file_url(file.key), "part_url": self._part_url(file)}
        self.budget -= ROWS_PER_HEADER
        return card | {"body": self.body(compare_file(file.old, file.new) if file.unread else file)}

    def _images(self, file: FileChange) -> list[tuple[str, str]]:
        if not (file.binary and image_type(file.path)) or file.same_content:
            return []
        sides = (("Before", self.old, file.old), ("After", self.new, file.new))
        return [(name, self._revision_url("file-download", at, entry.path)) for name, at, entry in sides if entry]

    def _list_item(self, file: FileChange, on_page: bool) -> str:
        href = f"#{file.key}" if on_page else escape(self._file_url(file.key))
        status = f'<span class="dv-status dv-{file.status}">{file.status}</span>'
        return (
            f'<li><a href="{href}">{status}<span class="dv-path">{text_html(file.path)}</span>{_counts(file)}</a></li>'
        )

    def _risks(self, flags: list[Flag]) -> list[dict[str, Any]]:
        by_rule: dict[str, list[Flag]] = {}
        for flag in flags:
            by_rule.setdefault(flag.rule, []).append(flag)
        groups = []
        for found in by_rule.values():
            places = [self._place(flag) for flag in found[:MAX_FLAGS_PER_RULE]]
            groups.append(
                {
                    "flag": found[0],
                    "places": places[:OPEN_FLAGS_PER_RULE],
                    "folded": places[OPEN_FLAGS_PER_RULE:],
                    "more": len(found) - OPEN_FLAGS_PER_RULE,
                    "unlisted": len(found) - len(places),
                }
            )
        return groups

    def _place(self, flag: Flag) -> dict[str, str]:
        key = file_key(flag.path)
        return {
            "url": line_url(self.page_url, key, f"R{flag.line}") if flag.line else self._file_url(key),
            "name": mark_safe(text_html(f"{flag.path}:{flag.line}" if flag.line else flag.path)),
            "detail": mark_safe(text_html(flag.detail[:300] + "…" * (len(flag.detail) > 300))),
        }

    def _file_url(self, key: str) -> str:
        return f"{self.page_url}open={key}:file#{key}"

    def _part_url(self, file: FileChange) -> str:
        paths = {side: entry.path for side, entry in (("old", file.old), ("new", file.new)) if entry}
        return f"{self._parts_url}?{urlencode(paths)}&"

    @cached_property
    def _parts_url(self) -> str:
        versions = [self.old.version if self.old else 0, self.new.version]
        return reverse("diff-part", args=[self.project_slug, self.new.skill_slug, *versions])

    def _revision_url(self, name: str, revision: GeneRevision | None, path: str) -> str:
        assert revision
        return reverse(name, args=[self.project_slug, revision.skill_slug, revision.version, path])


def _counts(file: FileChange) -> str:
    added, removed = file.counts
    text = f'<span class="dv-plus">+{added:,}</span> <span class="dv-minus">−{removed:,}</span>'
    return f'<span class="dv-counts">{text if added or removed else "binary" * file.binary}</span>'


def _frontmatter(comparison: Comparison) -> dict[str, Any]:
    if not comparison.manifests:
        return {}
    old, new = comparison.manifests
    for side, manifest in (("new", new), ("old", old)):
        if not is_comparable(manifest):
            return {"unreadable": side, "cause": manifest.problem or "The frontmatter is not valid YAML."}
    fields = list(changed_fields(old.frontmatter, new.frontmatter))
    return {"fields": [_field(change) for change in fields[:MAX_FIELDS]], "unlisted": len(fields[MAX_FIELDS:])}


def _field(change: FieldChange) -> dict[str, Any]:
    old, new = change.old or "", change.new or ""
    before, after = (old and new and mark_words(old, new)) or ([Span(old, False)], [Span(new, False)])
    return {"change": change, "old": _value(before, "del"), "new": _value(after, "ins")}


def _value(spans: list[Span], tag: str) -> SafeString:
    if sum(len(span.text) for span in spans) > MAX_LINE_CHARS:
        return mark_safe(f"<em>Longer than {MAX_LINE_CHARS:,} characters: see the source below.</em>")
    return mark_safe(spans_html(spans, tag))
