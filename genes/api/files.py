"""A skill's files, as a request gives them."""

import binascii
from collections.abc import Mapping

from genes.drafts import Changes
from skills.api.bodies import Body
from skills.errors import Invalid
from skills.folders import EXECUTABLE, MAIN_FILE, REGULAR, File, is_main
from skills.models import Snapshot


class FileIn(Body):
    text: str | None = None
    base64: str | None = None
    executable: bool | None = None
    """Left out, a file keeps the bit that it had."""


def read_changes(content: str | None, files: Mapping[str, FileIn | None] | None, base: Snapshot | None) -> Changes:
    """What `content`, which is SKILL.md, and `files` change in `base`."""
    given = dict(files or {})
    if content is not None:
        if not content.strip():
            raise Invalid("content: must not be blank.")
        if twice := [path for path, file in given.items() if file and is_main(path)]:
            raise Invalid(f"files.{twice[0]}: is already given as `content`.")
        main = base.main if base else None
        given[main.path if main and main.path not in given else MAIN_FILE] = FileIn.model_construct(text=content)
    if not given:
        raise Invalid("content: is required, unless `files` changes something.")
    modes = {entry.path: entry.mode for entry in base.entries} if base else {}
    if missing := [path for path, file in given.items() if file is None and path not in modes]:
        raise Invalid(f"files.{missing[0]}: cannot be deleted, since the parent has no such file.")
    return {path: _read(path, file, modes.get(path)) if file else None for path, file in given.items()}


def _read(path: str, file: FileIn, old_mode: str | None) -> File:
    executable = old_mode == EXECUTABLE if file.executable is None else file.executable
    mode = EXECUTABLE if executable else REGULAR
    if (file.text is None) == (file.base64 is None):
        raise Invalid(f"files.{path}: needs exactly one of `text` and `base64`.")
    if file.text is not None:
        return File(file.text.encode(), mode)
    try:
        # The base64 program wraps its lines.
        return File(binascii.a2b_base64("".join((file.base64 or "").split()), strict_mode=True), mode)
    except ValueError as error:
        raise Invalid(f"files.{path}.base64: is not base64 ({error}).") from error
