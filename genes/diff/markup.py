"""A file's rows as HTML. Joined as strings, since a template loop over the rows would take most of the page's time."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from html import escape

from genes.diff.folds import MAX_LINE_CHARS, PART_ROWS, Part, opening
from genes.diff.headings import Outline
from genes.diff.inline import line_html, pair_html
from genes.diff.moves import Move
from genes.diff.rows import Layout, Row
from skills.text import counted

EMPTY_SIDE = '<div class="dv-side dv-none"></div>'


@dataclass(frozen=True)
class Markup:
    """`page_url` reloads the page and `part_url` fetches rows alone. Each is ready for more parameters."""

    layout: Layout
    key: str
    markdown: bool
    page_url: str
    part_url: str
    unclipped: Container[int] = ()

    def render(self, parts: list[Part]) -> str:
        return "".join("".join(self._rows(part.rows)) if part.kind == "rows" else self._gap(part) for part in parts)

    def _rows(self, rows: range) -> Iterator[str]:
        for index in rows:
            row = self.layout.rows[index]
            first = row.changed and not (index and self.layout.rows[index - 1].changed)
            more = None if index in self.unclipped else self._clip_link(index)
            if row.changed:
                yield from self._move_labels(row)
                yield f'<div class="dv-row{" dv-change" if first else ""}">{self._changed(row, more)}</div>'
            else:
                assert row.old is not None and row.new is not None
                text = line_html(self.layout.new[row.new], more=more)
                sides = self._side("L", row.old, "dv-copy", text) + self._side("R", row.new, "dv-same", text)
                yield f'<div class="dv-row">{sides}</div>'

    def _changed(self, row: Row, more: str | None) -> str:
        old, new, i, j = self.layout.old, self.layout.new, row.old, row.new
        if i is not None and j is not None:
            before, after = pair_html(old[i], new[j], more)
            return self._side("L", i, "dv-del", before) + self._side("R", j, "dv-ins", after)
        if i is not None:
            if move := self.layout.left.get(i):
                text = pair_html(old[i], new[i - move.old + move.new], more)[0]
                return self._side("L", i, "dv-del dv-moved", text) + EMPTY_SIDE
            return self._side("L", i, "dv-del", line_html(old[i], "del", more)) + EMPTY_SIDE
        assert j is not None
        if move := self.layout.arrived.get(j):
            text = pair_html(old[j - move.new + move.old], new[j], more)[1]
            return EMPTY_SIDE + self._side("R", j, "dv-ins dv-moved", text)
        return EMPTY_SIDE + self._side("R", j, "dv-ins", line_html(new[j], "ins", more))

    def _side(self, side: str, index: int, kind: str, text: str) -> str:
        anchor = f"{self.key}-{side}{index + 1}"
        sign = label = hidden = ""
        if kind == "dv-copy":
            hidden = ' aria-hidden="true"'
        elif kind != "dv-same":
            sign, verb = ("−", "Removed") if side == "L" else ("+", "Added")
            label = f' aria-label="{"Moved" if "moved" in kind else verb} line {index + 1}"'
        return (
            f'<div class="dv-side {kind}" id="{anchor}"{hidden}>'
            f'<a href="#{anchor}" tabindex="-1"{label}>{index + 1}<b>{sign}</b></a><code>{text}</code></div>'
        )

    def _move_labels(self, row: Row) -> Iterator[str]:
        if row.old is not None and (move := self.layout.left.get(row.old)) and move.old == row.old:
            yield f'<div class="dv-row">{self._move_label(move, "to", "R", move.new)}{EMPTY_SIDE}</div>'
        if row.new is not None and (move := self.layout.arrived.get(row.new)) and move.new == row.new:
            yield f'<div class="dv-row">{EMPTY_SIDE}{self._move_label(move, "from", "L", move.old)}</div>'

    def _move_label(self, move: Move, direction: str, side: str, index: int) -> str:
        href = escape(line_url(self.page_url, self.key, f"{side}{index + 1}"))
        return f'<a class="dv-move" href="{href}">{counted(move.size, "line")} moved {direction} line {index + 1}</a>'

    def _clip_link(self, index: int) -> str:
        old, new, _ = self.layout.rows[index]
        lines = (self.layout.old[old] if old is not None else "", self.layout.new[new] if new is not None else "")
        if max(map(len, lines)) <= MAX_LINE_CHARS:
            return ""
        return self._link(range(index, index + 1), f"whole{index}", f"whole{index}")

    def _gap(self, part: Part) -> str:
        rows = self.layout.rows[part.rows.start : part.rows.stop]
        opened = opening(self.layout, part.rows, PART_ROWS)
        request = f"{opened.start}-{opened.stop}"
        link = self._link(part.rows, request, request if part.kind == "fold" else "file")
        old, new = [row.old for row in rows if row.old is not None], [row.new for row in rows if row.new is not None]
        covers = "".join(f' data-{side}="{at[0] + 1}-{at[-1] + 1}"' for side, at in (("l", old), ("r", new)) if at)
        if part.kind == "more":
            label = f"Show more: {counted(sum(row.changed for row in rows), 'changed row')} not loaded yet"
        else:
            # A fold is named for the section that the next change is in.
            at = new[0] if part.rows.stop == len(self.layout.rows) else new[-1] + 1
            heading = self._outline.label(at) if self.markdown else ""
            label = (f"<b>{line_html(heading)}</b>, " if heading else "") + counted(len(rows), "unchanged line")
        return f'<a class="dv-gap dv-{part.kind}" {link}{covers}><span>{label}</span></a>'

    def _link(self, rows: range, in_page: str, in_part: str) -> str:
        old, new, _ = self.layout.rows[rows.start]
        line = f"R{new + 1}" if new is not None else f"L{(old or 0) + 1}"
        href = f"{self.page_url}open={self.key}:{in_page}#{self.key}-{line}"
        part = f"{self.part_url}rows={rows.start}-{rows.stop}&open={self.key}:{in_part}"
        return f'href="{escape(href)}" data-part="{escape(part)}" rel="nofollow"'

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self.layout.new)


def line_url(page_url: str, key: str, line: str) -> str:
    """The page with one line, such as R12, certain to be shown."""
    return f"{page_url}open={key}:{line}#{key}-{line}"
