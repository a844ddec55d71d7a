"""What happened to a repository's skills, up to a commit."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from skills.git.log import Commit, read_changes, read_commits, read_tree
from skills.git.process import Git, GitError, printable
from skills.git.tracks import Track, Tracker
from skills.git.tree import parent


class History(NamedTuple):
    tracks: list[Track]
    since: str  # Where it starts, with a step for each folder that was there. Empty for the whole history.
    submodules: list[str]  # Those outside every skill.


def read_history(
    git: Git, head: str, wanted: Callable[[str], bool], since: str = "", gone: Iterable[Track] = ()
) -> History:
    """Only what follows `since`, if `head` grew from it. After a force-push it did not, and all is read."""
    commits: list[Commit] = []
    if since:
        with suppress(GitError):
            commits = read_commits(git, head, since)
    if commits and commits[0].parent == since:
        tracker = Tracker(git, wanted, gone)
        tracker.apply(Commit(since), read_tree(git, since), may_revive=False)
    else:
        since, commits, tracker = "", read_commits(git, head), Tracker(git, wanted)
    for commit, changes in read_changes(git, commits):
        tracker.apply(commit, changes)
    outside = (path for path in tracker.tree.submodules if tracker.owner(parent(path)) is None)
    return History(tracker.tracks, since, sorted(map(printable, outside)))
