"""A repository's files at one commit, kept up to date change by change."""

from collections.abc import Container

from skills.folders import main_path
from skills.git.log import SUBMODULE, Changes, Item

ROOT = ""


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


class Tree:
    def __init__(self) -> None:
        self._files: dict[str, dict[str, Item]] = {ROOT: {}}
        self._children: dict[str, set[str]] = {ROOT: set()}
        self.submodules: set[str] = set()

    def apply(self, changes: Changes) -> tuple[set[str], set[str]]:
        """The folders whose own files changed, and those among them whose SKILL.md did."""
        touched, marked = set(), set()
        for path, item in changes.items():
            folder, _, name = path.rpartition("/")
            self._make(folder)
            self.submodules.discard(path)
            if item is None:
                self._files[folder].pop(name, None)
            else:
                self._files[folder][name] = item
                if item.mode == SUBMODULE:
                    self.submodules.add(path)
            touched.add(folder)
            if name.lower() == "skill.md" and "node_modules" not in folder.split("/"):
                marked.add(folder)
        return touched, marked

    def main(self, folder: str) -> tuple[str, Item] | None:
        """The path and content of the folder's SKILL.md."""
        files = self._files[folder]
        name = main_path([name for name, item in files.items() if item.mode != SUBMODULE])
        return (join(folder, name), files[name]) if name else None

    def listing(self, root: str, other_roots: Container[str], enough: int) -> dict[str, Item]:
        """The files that belong to `root`, by their path inside it. It may stop short once it has over `enough`."""
        found = dict(self._files[root])
        start = len(root) + 1 if root else 0
        pending = list(self._children[root])
        while pending and len(found) <= enough:
            folder = pending.pop()
            if folder not in other_roots:
                found.update((f"{folder[start:]}/{name}", item) for name, item in self._files[folder].items())
                pending.extend(self._children[folder])
        return found

    def _make(self, folder: str) -> None:
        missing = []
        while folder not in self._files:
            missing.append(folder)
            folder = parent(folder)
        for folder in reversed(missing):
            self._files[folder], self._children[folder] = {}, set()
            self._children[parent(folder)].add(folder)
