"""What a file's rows cannot say, in sentences."""

from collections.abc import Iterable, Iterator

from genes.diff.files import FileChange
from genes.diff.hidden import find_hidden
from genes.diff.inline import ENDING_NAMES
from genes.diff.text import MAX_TEXT_BYTES, split_ending
from genes.diff.words import MAX_MARKED_CHARS
from skills.folders import EXECUTABLE, REGULAR, SYMLINK

MODE_NAMES = {REGULAR: "regular file", EXECUTABLE: "executable", SYMLINK: "symbolic link"}


def notes(file: FileChange) -> Iterator[str]:
    old, new = file.old, file.new
    if old and new and old.mode != new.mode:
        yield f"Mode changed from {MODE_NAMES[old.mode]} to {MODE_NAMES[new.mode]}."
    elif file.sides[-1].mode == SYMLINK:
        yield "A symbolic link. Its text is its target."
    elif new and not old and new.mode == EXECUTABLE:
        yield "Executable."

    sizes = " to ".join(f"{entry.size:,}" for entry in file.sides) + " bytes"
    if file.same_content:
        yield "The content is unchanged."
    elif file.too_large:
        yield f"{sizes}. Text over the limit of {MAX_TEXT_BYTES // 2**20} MB is not shown: download it to read it."
    elif file.unread:
        yield "Content of this file was purged and cannot be shown."
    elif file.binary:
        yield f"Binary file, {sizes}." + (" Only the side that is text is shown." if any(file.texts) else "")
    elif not any(file.texts):
        yield "An empty file."
    yield from _text_notes(*file.texts)


def _text_notes(old: list[str], new: list[str]) -> Iterator[str]:
    before, after = (split_ending(lines[0])[1] if lines else "" for lines in (old, new))
    if before and after and before != after:
        yield f"Line endings changed from {ENDING_NAMES[before]} to {ENDING_NAMES[after]}."
    if old and new and max(map(len, old)) + max(map(len, new)) > MAX_MARKED_CHARS:
        yield f"Edits in one line that span over {MAX_MARKED_CHARS // 2:,} characters, the limit, get a single mark."


def has_hidden(lines: Iterable[str]) -> bool:
    return next(find_hidden("".join(lines).removeprefix("\ufeff")), None) is not None
