"""What the pages about one file share: finding it, and showing its lines a page at a time."""

from collections.abc import Sequence, Sized
from html import escape
from typing import Any
from urllib.parse import quote

from django.core.paginator import Page, Paginator
from django.urls import register_converter, reverse
from django.urls.converters import StringConverter
from django.utils.safestring import SafeString, mark_safe

from genes.diff.inline import line_html, text_html
from genes.diff.notes import MODE_NAMES, has_hidden
from genes.diff.text import MAX_TEXT_BYTES, image_type, is_markdown, text_lines
from genes.models import Gene, GeneRevision
from genes.pages.base import PageRequest
from skills.errors import NotFound
from skills.folders import SYMLINK, Entry, is_main
from skills.store import read_entries

LINES_PER_PAGE = 3_000
MAX_RENDERED_BYTES = 400_000


class FilePath(StringConverter):
    """Django's own `path` stops at a line feed, which a file's name may hold."""

    regex = r"[\s\S]+"


register_converter(FilePath, "file_path")


def find_entry(revision: GeneRevision, path: str) -> Entry:
    if entry := next((entry for entry in revision.snapshot.entries if entry.path == path), None):
        return entry
    raise NotFound(f"{revision} has no file {path!r}.")


def read_lines(entry: Entry) -> list[str] | None:
    """None for a file that is binary or too large to show."""
    return text_lines(read_entries([entry])[entry.path].data) if entry.size <= MAX_TEXT_BYTES else None


def can_render(entry: Entry) -> bool:
    return is_markdown(entry.path) and entry.mode != SYMLINK and entry.size <= MAX_RENDERED_BYTES


def page_of(request: PageRequest, lines: Sized) -> Page[int]:
    return Paginator(range(len(lines)), LINES_PER_PAGE).get_page(request.GET.get("page"))


def lines_html(request: PageRequest, lines: Sequence[str], indexes: Sequence[int]) -> SafeString:
    whole = request.GET.get("whole")
    rows = []
    for index in indexes:
        number = index + 1
        more = f'href="?page={index // LINES_PER_PAGE + 1}&amp;whole={number}#L{number}"'
        text = line_html(lines[index], more=None if whole == str(number) else more)
        link = f'<a href="#L{number}" tabindex="-1">{number}</a>'
        rows.append(f'<div class="dv-side" id="L{number}">{link}<code>{text}</code></div>')
    return mark_safe("".join(rows))


def file_context(gene: Gene, revision: GeneRevision, entry: Entry, lines: list[str] | None) -> dict[str, Any]:
    address = [gene.project.slug, gene.skill_slug, revision.version]
    folder_url = reverse("file", args=[*address, "-"]).removesuffix("-")
    siblings = (
        f'<li><a href="{escape(folder_url + quote(other.path))}"{" aria-current=page" * (other == entry)}>'
        f"{text_html(other.path)}</a></li>"
        for other in sorted(revision.snapshot.entries, key=lambda other: not is_main(other.path))
    )
    return {
        "tab": "evolution",
        "gene": gene,
        "revision": revision,
        "entry": entry,
        "kind": MODE_NAMES[entry.mode],
        "siblings": mark_safe("".join(siblings)),
        "line_count": len(lines or ()),
        "is_text": lines is not None,
        "is_image": lines is None and image_type(entry.path),
        "too_large": entry.size > MAX_TEXT_BYTES,
        "size_limit": MAX_TEXT_BYTES,
        "can_render": lines is not None and can_render(entry),
        "hidden": has_hidden(lines or []),
    }
