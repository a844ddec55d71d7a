"""Which stored skill each folder in git continues, and from which step on.

A skill remembers the last commit and path that it was synced at, so a sync can stop anywhere and be run again.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet

from genes.models import Gene, GeneRevision
from skills.git.contents import GAP
from skills.git.history import History, read_history
from skills.git.moves import Place, match_folders
from skills.git.process import Git
from skills.git.tracks import Track
from skills.models import Repository


class State(NamedTuple):
    """What must differ for a commit to make a revision."""

    content_hash: str
    problem: str
    gaps: tuple[str, ...]

    @classmethod
    def of(cls, content_hash: str, problem: str, warnings: Iterable[str]) -> "State":
        return cls(content_hash, problem, tuple(warning for warning in warnings if warning.startswith(GAP)))


@dataclass(eq=False)
class Known:
    """A skill as the database has it. One that git has and the database has not starts with no slug."""

    gene_id: str
    skill_id: str
    slug: str = ""
    place: Place = Place("", "")  # noqa: RUF009
    commit: str = ""
    removed: bool = False
    problem: str = ""
    revision_id: str | None = None  # The parent of its next git revision.
    state: State | None = None
    name: str = ""  # Set once this run has read its SKILL.md.


class Job(NamedTuple):
    track: Track
    known: Known | None
    start: int


class Plan(NamedTuple):
    jobs: list[Job]
    removed: list[Known]
    submodules: list[str]
    skills: list[Known]


Bound = dict[Track, tuple[Known, int]]  # With the index of the step that the skill stands at.


def make_plan(git: Git, repository: Repository, head: str, since: str, wanted: Callable[[str], bool]) -> Plan:
    skills = [] if repository.pk is None else _load(Gene.objects.filter(skill__repository=repository))
    gone = {Track(known.place): known for known in skills if known.removed}
    history = read_history(git, head, wanted, since, gone)
    bound = _bind_at_start(history, skills, gone) if history.since else _bind_by_commit(history, skills)
    _bind_at_head(git, history, skills, bound)
    if not history.since:
        skills += _bind_disconnected(repository, history, bound)
    _bind_migrated(repository, history, bound)
    _bind_made_here(repository, history, bound)

    jobs = []
    for track in history.tracks:
        known, index = bound.get(track, (None, 0 if _was_there(track, history) else -1))
        start = index + 1
        if track.alive and track.steps[-1].commit.sha != history.since:
            # The last step is always read: it tells whether the skill is usable at the head.
            start = min(start, len(track.steps) - 1)
        if start < len(track.steps) and (known or track.alive):
            jobs.append(Job(track, known, start))
    alive = {known for track, (known, _) in bound.items() if track.alive}
    removed = [known for known in skills if known not in alive and not known.removed]
    return Plan(_in_slug_order(jobs), removed, history.submodules, skills)


def _load(genes: QuerySet[Gene]) -> list[Known]:
    tracking = (f"skill__{name}" for name in ("path", "blob_hash", "commit_sha", "removed_upstream", "problem"))
    rows = genes.order_by("pk").values_list("pk", "skill", "skill_slug", *tracking)
    skills = {row[0]: Known(row[0], row[1], row[2], Place(row[3], row[4]), row[5], row[6], row[7]) for row in rows}
    # A migrated skill has no git revision until git differs from the row that it came from.
    parents = (
        GeneRevision.objects.filter(gene__in=genes.filter(git_revision=None), version=1),
        GeneRevision.objects.filter(pk__in=genes.values("git_revision")),
    )
    for revisions in parents if skills else ():
        for gene_id, revision_id, *state in revisions.values_list("gene", "pk", "snapshot", "problem", "warnings"):
            if known := skills.get(gene_id):
                known.revision_id, known.state = revision_id, State.of(*state)
    return list(skills.values())


def _was_there(track: Track, history: History) -> bool:
    return bool(track.steps) and track.steps[0].commit.sha == history.since


def _bind_at_start(history: History, skills: list[Known], gone: dict[Track, Known]) -> Bound:
    by_path = {known.place.path: known for known in skills if not known.removed}
    bound = {track: (known, -1) for track, known in gone.items()}
    for track in history.tracks:
        if _was_there(track, history) and (known := by_path.get(track.steps[0].place.path)):
            bound[track] = (known, 0)
    return bound


def _bind_by_commit(history: History, skills: list[Known]) -> Bound:
    by_position = {(known.commit, known.place.path): known for known in skills}
    return {
        track: (known, index)
        for track in history.tracks
        for index, step in enumerate(track.steps)
        if (known := by_position.get((step.commit.sha, step.place.path)))
    }


def _bind_at_head(git: Git, history: History, skills: list[Known], bound: Bound) -> None:
    """A skill whose commit was force-pushed away goes straight to what the head holds."""
    taken = {known for known, _ in bound.values()}
    lost = sorted((known for known in skills if known not in taken), key=lambda known: known.removed)
    free = [track for track in history.tracks if track.alive and track not in bound]
    places, present = [known.place for known in lost], sum(not known.removed for known in lost)
    for new, old in match_folders(git, [track.place for track in free], places[:present], places[present:]).items():
        bound[free[new]] = (lost[old], len(free[new].steps) - 1)


def _bind_disconnected(repository: Repository, history: History, bound: Bound) -> list[Known]:
    """A repository that changed its address holds the commits that its skills were last synced at."""
    genes = Gene.objects.filter(project=repository.project_id, skill__repository__connected=False)
    found = {track: pair for track, pair in _bind_by_commit(history, _load(genes)).items() if track not in bound}
    bound |= found
    return [known for known, _ in found.values()]


def _bind_migrated(repository: Repository, history: History, bound: Bound) -> None:
    """A migrated row names the SKILL.md that it was made from. The folder that once held it continues that skill."""
    free = [track for track in history.tracks if track.alive and track not in bound]
    if not free:
        return
    genes = Gene.objects.filter(project=repository.project_id, skill__repository=None).exclude(skill__blob_hash="")
    by_blob = {known.place.blob: known for known in _load(genes)}
    for track in sorted(free, key=_standing) if by_blob else ():
        for index, step in reversed(list(enumerate(track.steps))):
            if known := by_blob.pop(step.place.blob, None):
                bound[track] = (known, index)
                break


def _bind_made_here(repository: Repository, history: History, bound: Bound) -> None:
    """A skill that was made in Skillgene continues in a folder of its name that once held one of its SKILL.md files."""
    if not (free := [track for track in history.tracks if track.alive and track not in bound]):
        return
    names = {step.place.folder_name for track in free for step in track.steps}
    names -= {known.slug for known, _ in bound.values()}
    genes = Gene.objects.filter(project=repository.project_id, skill__repository=None, skill__archived=False)
    made = {
        slug: Known(gene_id, skill_id, slug)
        for gene_id, skill_id, slug in genes.values_list("pk", "skill", "skill_slug")
        if slug in names
    }
    for track in sorted(free, key=_standing) if made else ():
        for index, step in enumerate(track.steps):
            if known := made.get(step.place.folder_name):
                same = GeneRevision.objects.filter(gene=known.gene_id, blob_hash=step.place.blob)
                if parent := same.order_by("version").values_list("pk", flat=True).last():
                    known.revision_id, bound[track] = parent, (made.pop(known.slug), index - 1)
                    break


def _standing(track: Track) -> tuple[bool, int, str]:
    path = track.place.path
    return path != "." and "/." in f"/{path}", path.count("/"), path


def _in_slug_order(jobs: list[Job]) -> list[Job]:
    """Of folders with one name, the least hidden gets it as its slug. The others wait until every name is given out."""
    seen: Counter[str] = Counter()
    turns: dict[Track, tuple[int, int]] = {}
    for job in sorted(jobs, key=lambda job: _standing(job.track)):
        name = job.track.place.folder_name.casefold()
        seen[name] += 1
        turns[job.track] = (seen[name], len(turns))
    return sorted(jobs, key=lambda job: turns[job.track])
