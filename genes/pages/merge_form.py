"""A merge's conflicts as a form, with the two sides of each ready to show."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from django import forms
from django.utils.safestring import SafeString, mark_safe

from genes.diff.inline import line_html, pair_html
from genes.diff.text import text_lines
from genes.editing.textarea import to_text
from genes.merge.conflicts import Answer, Cause, Conflict, Take, Typed
from genes.pages.forms import ReasonForm
from skills.errors import Invalid
from skills.folders import EXECUTABLE, SYMLINK, Folder

TYPED = "typed"
CONTEXT_LINES, SHOWN_LINES, SHOWN_FILES, SHOWN_BYTES = 3, 200, 20, 40_000


class Shown(NamedTuple):
    """A file, or a part of one, on one side of a conflict."""

    path: str
    kind: str
    size: int
    lines: list[SafeString]
    clipped: bool


class Question(NamedTuple):
    key: str
    conflict: Conflict
    sides: tuple[list[Shown], list[Shown]]
    more_files: bool
    before: list[SafeString]
    after: list[SafeString]
    take: forms.BoundField
    text: forms.BoundField | None


class MergeForm(ReasonForm):
    def __init__(self, data: Any, conflicts: Mapping[str, Conflict], reason: str) -> None:
        super().__init__(data, initial={"reason": reason})
        self.conflicts = conflicts
        self.fields["reason"].widget.attrs["autofocus"] = False
        for key, conflict in conflicts.items():
            choices = [*conflict.takes, TYPED] if conflict.typable else conflict.takes
            self.fields[f"take-{key}"] = forms.ChoiceField(
                choices=[(str(choice), str(choice)) for choice in choices],
                error_messages={"required": "Choose what to keep."},
            )
            if conflict.typable:
                draft = to_text(conflict.draft) or ""
                box = forms.Textarea({"rows": min(draft.count("\n") + 3, 24), "class": "mono", "spellcheck": "false"})
                self.fields[f"text-{key}"] = forms.CharField(required=False, strip=False, initial=draft, widget=box)

    def clean(self) -> dict[str, Any]:
        answers: dict[str, Answer] = {}
        for key, conflict in self.conflicts.items():
            if take := self.cleaned_data.get(f"take-{key}"):
                answers[key] = Typed(self.cleaned_data.get(f"text-{key}", "")) if take == TYPED else Take(take)
                try:
                    conflict.settle(answers[key])
                except Invalid as refusal:
                    self.add_error(f"text-{key}", str(refusal))
        return {"reason": self.cleaned_data.get("reason"), "answers": answers}

    def questions(self) -> Iterator[Question]:
        for key, conflict in self.conflicts.items():
            before = _lines(conflict.before[-SHOWN_BYTES:])[-CONTEXT_LINES:]
            after = _lines(conflict.after[:SHOWN_BYTES])[:CONTEXT_LINES]
            yield Question(
                key,
                conflict,
                _sides(conflict),
                max(len(conflict.ours), len(conflict.theirs)) > SHOWN_FILES,
                [mark_safe(line_html(line)) for line in before],
                [mark_safe(line_html(line)) for line in after],
                self[f"take-{key}"],
                self[f"text-{key}"] if conflict.typable else None,
            )


def _lines(data: bytes) -> list[str]:
    return text_lines(data) or []


def _sides(conflict: Conflict) -> tuple[list[Shown], list[Shown]]:
    with_text = conflict.cause not in (Cause.NAME, Cause.MODE)
    ours, theirs = _shown(conflict.ours, with_text), _shown(conflict.theirs, with_text)
    if conflict.cause == Cause.LINES:
        texts = (
            _lines(side[conflict.path].data[:SHOWN_BYTES])[:SHOWN_LINES] for side in (conflict.ours, conflict.theirs)
        )
        for index, (our_line, their_line) in enumerate(zip(*texts, strict=False)):
            if our_line != their_line:
                ours[0].lines[index], theirs[0].lines[index] = map(mark_safe, pair_html(our_line, their_line, None))
    return ours, theirs


def _shown(folder: Folder, with_text: bool) -> list[Shown]:
    shown = []
    for path, file in list(folder.items())[:SHOWN_FILES]:
        lines = _lines(file.data[:SHOWN_BYTES]) if with_text else []
        kind = {EXECUTABLE: "executable", SYMLINK: "link"}.get(file.mode, "binary" if b"\0" in file.data else "")
        clipped = bool(lines) and (len(lines) > SHOWN_LINES or len(file.data) > SHOWN_BYTES)
        html = [mark_safe(line_html(line)) for line in lines[:SHOWN_LINES]]
        shown.append(Shown(path, kind, len(file.data), html, clipped))
    return shown
