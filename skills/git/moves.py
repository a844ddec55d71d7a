"""Telling which vanished folder became which new one. Git's own rename detection gives up on large moves."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from django.conf import settings

from skills.frontmatter import read_manifest
from skills.git.objects import read_blobs, read_sizes
from skills.git.process import Git

MIN_SIMILARITY = 0.5
# A line that more folders than this have in common is boilerplate, and says nothing about which is which.
MAX_SHARERS = 20


class Place(NamedTuple):
    path: str
    blob: str  # SKILL.md's object id.

    @property
    def folder_name(self) -> str:
        return self.path.rpartition("/")[2]


class _Text(NamedTuple):
    name: str
    lines: dict[int, int]  # The length of each line, by its hash.


Key = Callable[[Place], Hashable]


class _Matching:
    def __init__(self, new: Sequence[Place]) -> None:
        self.new = dict(enumerate(new))
        self.pairs: dict[int, int] = {}

    def take(self, old: dict[int, Place], old_index: int, new_index: int) -> None:
        self.pairs[new_index] = old_index
        del old[old_index], self.new[new_index]

    def by(self, old: dict[int, Place], key: Key, *, only_unique: bool = False) -> None:
        if not (old and self.new):
            return
        befores = _grouped(old, key)
        for value, after in _grouped(self.new, key).items():
            before = befores.get(value, [])
            if value and (not only_unique or len(before) == len(after) == 1):
                for old_index, new_index in zip(before, after, strict=False):
                    self.take(old, old_index, new_index)


def match_folders(
    git: Git, new: Sequence[Place], vanished: Sequence[Place], gone: Sequence[Place] = ()
) -> dict[int, int]:
    """For each index of `new` that continues a skill, that skill's index in `vanished + gone`.

    `vanished` folders went in the same commit. `gone` ones went earlier, and need stronger evidence.
    """
    matching = _Matching(new)
    recent, earlier = dict(enumerate(vanished)), dict(reversed(list(enumerate(gone, len(vanished)))))

    @cache
    def texts() -> dict[str, _Text]:
        names = {place.folder_name for place in matching.new.values()}
        namesakes = [place for place in earlier.values() if place.folder_name in names]
        return _read_texts(git, [*matching.new.values(), *recent.values(), *namesakes])

    def name(place: Place) -> str:
        return texts()[place.blob].name if place.blob in texts() else ""

    matching.by(recent, lambda place: (place.path,))
    matching.by(recent, lambda place: (place.blob, place.folder_name))
    matching.by(recent, lambda place: place.blob)
    matching.by(recent, lambda place: place.folder_name, only_unique=True)
    matching.by(recent, name, only_unique=True)
    if recent and matching.new:
        for _, old_index, new_index in sorted(_similar(recent, matching.new, texts())):
            if old_index in recent and new_index in matching.new:
                matching.take(recent, old_index, new_index)
    matching.by(earlier, lambda place: (place.path,))
    matching.by(earlier, lambda place: place.blob, only_unique=True)
    if {place.folder_name for place in earlier.values()} & {place.folder_name for place in matching.new.values()}:
        matching.by(earlier, lambda place: name(place) and (place.folder_name, name(place)), only_unique=True)
    return matching.pairs


def _grouped(places: dict[int, Place], key: Key) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for index, place in places.items():
        groups[key(place)].append(index)
    return groups


def _read_texts(git: Git, places: list[Place]) -> dict[str, _Text]:
    sizes = read_sizes(git, {place.blob for place in places if place.blob})
    blobs = [blob for blob, size in sizes.items() if size <= settings.MAX_SKILL_MD_BYTES]
    texts = {}
    for blob, data in zip(blobs, read_blobs(git, blobs), strict=True):
        lines = (line.strip() for line in data.split(b"\n"))
        telling = {hash(line): len(line) for line in lines if line.strip(b"-") and not line.startswith(b"name:")}
        texts[blob] = _Text(read_manifest(data, "").name, telling)
    return texts


def _similar(old: dict[int, Place], new: dict[int, Place], texts: dict[str, _Text]) -> Iterator[tuple[float, int, int]]:
    """Pairs that share most of their text, as (difference, old index, new index)."""
    holders, sizes = defaultdict(list), {}
    for index, place in old.items():
        if text := texts.get(place.blob):
            sizes[index] = sum(text.lines.values())
            for line in text.lines:
                holders[line].append(index)
    for new_index, place in new.items():
        lines = texts[place.blob].lines if place.blob in texts else {}
        shared: Counter[int] = Counter()
        for line, length in lines.items():
            if len(sharers := holders.get(line, [])) <= MAX_SHARERS:
                shared.update(dict.fromkeys(sharers, length))
        size = sum(lines.values())
        for old_index, length in shared.items():
            if (similarity := length / max(size, sizes[old_index])) >= MIN_SIMILARITY:
                yield 1 - similarity, old_index, new_index
