"""Turning a track's steps into whole states of its folder. Only one file's bytes are held at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from django.conf import settings

from skills.errors import Invalid, TooLarge
from skills.folders import Entry, File, check_limits, check_path, entry_for, file_warning, is_main, main_path
from skills.frontmatter import Manifest, read_manifest
from skills.git.log import SUBMODULE, Item
from skills.git.objects import read_blobs, read_sizes
from skills.git.process import Git, GitError, printable
from skills.git.tracks import Step, Track

# Starts the warning for anything in a folder that its revision could not store.
GAP = "Not stored: "


class Version(NamedTuple):
    track: Track
    step: Step
    entries: list[Entry]  # None at all if the folder was refused.
    manifest: Manifest
    warnings: list[str]


class _Outline(NamedTuple):
    """How a step changes what is stored, known before any content is read."""

    step: Step
    load: list[tuple[str, Item]]
    drop: list[str]
    gaps: list[str]
    refusal: str


def read_versions(
    git: Git,
    starts: Sequence[tuple[Track, int]],
    *,
    root_name: str,
    complete: bool,
    keep: Callable[[str, bytes], None],
) -> Iterator[Version]:
    """Each track's versions from the given step on. `keep` gets each file's SHA-256 and bytes.

    With `complete`, a missing object is an error and not a warning.
    """
    oids = {
        item.oid
        for track, _ in starts
        for step in track.steps
        for item in step.changes.values()
        if item and item.mode != SUBMODULE
    }
    sizes = read_sizes(git, oids)
    if complete and len(sizes) < len(oids):
        raise GitError("Objects are missing from the repository.")
    path_fault = cache(_path_fault)
    outlines = [list(_outline(track, start, sizes, path_fault)) for track, start in starts]
    blobs = read_blobs(git, [item.oid for group in outlines for outline in group for _, item in outline.load])
    for (track, _), group in zip(starts, outlines, strict=True):
        yield from _assemble(track, group, blobs, root_name, keep)
    # Reading past the end lets git finish, and say if it failed.
    next(blobs, None)


def _outline(track: Track, start: int, sizes: dict[str, int], path_fault: Callable[[str], str]) -> Iterator[_Outline]:
    files: dict[str, Item] = {}
    gaps: dict[str, str] = {}
    before: dict[str, Item] = {}
    for index, step in enumerate(track.steps):
        for path, item in step.changes.items():
            files.pop(path, None)
            gaps.pop(path, None)
            if item and (fault := _object_fault(item, sizes) or path_fault(path)):
                gaps[path] = f"{GAP}{printable(path)} {fault}"
            elif item:
                files[path] = item
        if index >= start:
            refusal = step.problem or _refusal(step, files, len(gaps), sizes)
            stored = {} if refusal else dict(files)
            load, drop = sorted(stored.items() - before.items()), list(before.keys() - stored.keys())
            yield _Outline(step, load, drop, [] if refusal else sorted(gaps.values()), refusal)
            before = stored


def _object_fault(item: Item, sizes: dict[str, int]) -> str:
    if item.mode == SUBMODULE:
        return f"is a submodule (at {item.oid[:12]}), and submodules are not scanned."
    return "" if item.oid in sizes else f"is missing from the repository (object {item.oid[:12]})."


def _path_fault(path: str) -> str:
    if printable(path) != path:
        return "has a name that is not UTF-8."
    try:
        check_path(path)
    except Invalid:
        return "has a name that is not safe on every file system."
    return ""


def _refusal(step: Step, files: dict[str, Item], gaps: int, sizes: dict[str, int]) -> str:
    if len(files) + gaps > settings.MAX_SKILL_FILES:
        return f"The skill has more files than the limit of {settings.MAX_SKILL_FILES:,}."
    if step.place.blob not in sizes:
        return f"SKILL.md is missing from the repository (object {step.place.blob[:12]})."
    try:
        check_limits([(path, sizes[item.oid]) for path, item in files.items()])
    except TooLarge as error:
        return str(error)
    return ""


def _assemble(
    track: Track, outlines: list[_Outline], blobs: Iterator[bytes], root_name: str, keep: Callable[[str, bytes], None]
) -> Iterator[Version]:
    entries: dict[str, Entry] = {}
    warnings: dict[str, str] = {}
    mains: dict[str, bytes] = {}
    for step, load, drop, gaps, refusal in outlines:
        for path in [*drop, *(path for path, _ in load)]:
            for held in (entries, warnings, mains):
                held.pop(path, None)
        for path, item in load:
            file = File(next(blobs), item.mode)
            entries[path] = entry_for(path, file)
            keep(entries[path].sha256, file.data)
            if warning := file_warning(path, file):
                warnings[path] = warning
            if is_main(path):
                mains[path] = file.data
        name = root_name if step.place.path == "." else step.place.folder_name
        main = main_path(mains)
        manifest = read_manifest(mains[main], name) if main else Manifest(name, problem=refusal)
        notes = [*manifest.warnings, *sorted(warnings.values()), *gaps]
        yield Version(track, step, list(entries.values()), manifest, notes)
