"""Two whole folders, and what differs between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from genes.diff.files import Blobs, FileChange, Pair, changed_entries, file_changes
from genes.diff.text import MAX_TEXT_BYTES
from skills.folders import Entry, main_path
from skills.frontmatter import Manifest, read_manifest

# Files past this are listed and open on demand, but are neither counted nor scanned.
MAX_COMPARED_BYTES = 32 * 1024 * 1024


class Summary(NamedTuple):
    files: int
    added: int
    removed: int


@dataclass(frozen=True)
class Comparison:
    old: list[Entry]
    new: list[Entry]
    blobs: Blobs

    @cached_property
    def files(self) -> list[FileChange]:
        return file_changes(changed_entries(self.old, self.new), self.blobs)

    @cached_property
    def summary(self) -> Summary:
        counts = [file.counts for file in self.files]
        return Summary(len(counts), sum(added for added, _ in counts), sum(removed for _, removed in counts))

    @cached_property
    def main(self) -> FileChange | None:
        """SKILL.md, if it changed."""
        path = main_path([entry.path for entry in self.new])
        return next((file for file in self.files if file.path == path and not file.unread), None)

    @cached_property
    def manifests(self) -> tuple[Manifest, Manifest] | None:
        if not self.main:
            return None
        old, new = (
            read_manifest(self.blobs[entry.sha256], "") if entry else Manifest(name="")
            for entry in (self.main.old, self.main.new)
        )
        return old, new


def blobs_to_read(pairs: list[Pair]) -> dict[str, int]:
    """The hashes and sizes of the content that a comparison of these files needs."""
    sizes: dict[str, int] = {}
    total = 0
    for pair in pairs:
        readable = {entry.sha256: entry.size for entry in pair if entry and entry.size <= MAX_TEXT_BYTES}
        if total + sum(readable.values()) <= MAX_COMPARED_BYTES:
            total += sum(readable.values())
            sizes |= readable
    return sizes
