"""Following each skill folder through a history. It reads names and object ids, and content only to tell moves."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from django.conf import settings

from skills.folders import SYMLINK
from skills.git.log import Changes, Commit, Item
from skills.git.moves import Place, match_folders
from skills.git.objects import resolve_links
from skills.git.process import Git, printable
from skills.git.tree import ROOT, Tree, parent


class Step(NamedTuple):
    """One commit's effect on one skill folder."""

    commit: Commit
    place: Place
    changes: Changes  # Against the step before, by path inside the folder.
    problem: str


@dataclass(eq=False)
class Track:
    place: Place
    alive: bool = False
    steps: list[Step] = field(default_factory=list)
    files: dict[str, Item] = field(default_factory=dict)


class _Root(NamedTuple):
    blob: str
    wanted: bool
    problem: str = ""  # Why a SKILL.md that is a link leads to no skill.


class Tracker:
    """`gone` are skills deleted before the first commit that it is given, which a new folder may bring back."""

    def __init__(self, git: Git, wanted: Callable[[str], bool], gone: Iterable[Track] = ()) -> None:
        self.tree = Tree()
        self._git, self._wanted = git, wanted
        self._roots: dict[str, _Root] = {}
        self._links: dict[str, tuple[str, Item]] = {}
        self._alive: dict[str, Track] = {}
        self._gone = list(gone)

    @property
    def tracks(self) -> list[Track]:
        return [*self._alive.values(), *self._gone]

    def apply(self, commit: Commit, changes: Changes, *, may_revive: bool = True) -> None:
        touched, marked = self.tree.apply(changes)
        marked = self._find_roots(commit, marked)
        self._follow(marked, may_revive)
        # A SKILL.md that comes or goes takes files from the skill above it, or gives them back.
        dirty = {self.owner(folder) for folder in touched | marked | {parent(folder) for folder in marked}}
        for folder in dirty:
            if folder is not None and folder in self._alive:
                self._step(commit, folder, force=folder in marked)

    def owner(self, folder: str) -> str | None:
        """The nearest folder, from this one up, that holds a SKILL.md."""
        while folder not in self._roots:
            if folder == ROOT:
                return None
            folder = parent(folder)
        return folder

    def _find_roots(self, commit: Commit, marked: set[str]) -> set[str]:
        """Bring the set of skill folders up to date, and return those that changed."""
        reshaped = False
        for folder in marked:
            main, was_root = self.tree.main(folder), self._roots.pop(folder, None)
            was_link = self._links.pop(folder, None)
            if main and main[1].mode == SYMLINK:
                self._links[folder] = main
            elif main:
                self._roots[folder] = _Root(main[1].oid, self._wanted(main[0]))
            reshaped |= bool(was_link or not was_root or folder not in self._roots)
        return marked | self._resolve_links(commit) if reshaped and self._links else marked

    def _resolve_links(self, commit: Commit) -> set[str]:
        """A link to another skill's SKILL.md is an alias, and no skill of its own."""
        before = {folder: self._roots.pop(folder, None) for folder in self._links}
        skills = {root.blob for root in self._roots.values() if root.wanted}
        targets = resolve_links(self._git, commit.sha, [path for path, _ in self._links.values()])
        for folder, (path, item) in self._links.items():
            if targets[path] not in skills:
                self._roots[folder] = _Root(item.oid, self._wanted(path), _link_problem(targets[path]))
        return {folder for folder, root in before.items() if root != self._roots.get(folder)}

    def _follow(self, marked: set[str], may_revive: bool) -> None:
        """Give each new folder the track that it continues, or a new one."""
        present = {folder for folder in marked if folder in self._roots and self._roots[folder].wanted}
        vanished = [self._alive.pop(folder) for folder in sorted(marked - present) if folder in self._alive]
        new = sorted(folder for folder in present if folder not in self._alive)
        if not new and not vanished:
            return
        for track in vanished:
            track.alive = False
        candidates = vanished + (self._gone if new and may_revive else [])
        places = [track.place for track in candidates]
        # A broken link is nobody's successor, except at the very same path.
        movable = [folder for folder in new if not self._roots[folder].problem]
        pairs = match_folders(
            self._git, list(map(self._place, movable)), places[: len(vanished)], places[len(vanished) :]
        )
        continued = {movable[new_index]: candidates[old_index] for new_index, old_index in pairs.items()}
        for track in continued.values():
            track.alive = True
        unclaimed = {track.place.path: track for track in candidates if not track.alive}
        for folder in new:
            place = self._place(folder)
            self._alive[folder] = continued.get(folder) or unclaimed.get(place.path) or Track(place)
            self._alive[folder].alive = True
        self._gone = [track for track in self._gone + vanished if not track.alive]

    def _step(self, commit: Commit, folder: str, *, force: bool) -> None:
        track = self._alive[folder]
        files = self.tree.listing(folder, self._roots, settings.MAX_SKILL_FILES)
        changes: Changes = dict.fromkeys(track.files.keys() - files.keys())
        changes.update(files.items() - track.files.items())
        if changes or force:
            track.place, track.files = self._place(folder), files
            track.steps.append(Step(commit, track.place, changes, self._roots[folder].problem))

    def _place(self, folder: str) -> Place:
        return Place(printable(folder) or ".", self._roots[folder].blob)


def _link_problem(target: str) -> str:
    if target == "symlink":
        return "SKILL.md is a symbolic link that leaves the repository."
    if target in ("dangling", "loop", "notdir"):
        return "SKILL.md is a dangling symbolic link: there is no file where it points."
    return "SKILL.md is a symbolic link to a file that is no synced skill's SKILL.md. Commit the file itself."
