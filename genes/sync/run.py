"""One sync of one repository, once its objects can be read."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from django.db.models import Case, F, OuterRef, Subquery, When
from django.db.models.functions import Coalesce

from genes.models import Gene, GeneRevision
from genes.sync.adopt import adopt_skills
from genes.sync.plan import Known, make_plan
from genes.sync.position import is_current, rules_mark
from genes.sync.purged import without_purged_text
from genes.sync.result import Problem, Progress, SyncResult
from genes.sync.writer import Writer
from genes.tasks.search import index_if_many
from skills.git.contents import read_versions
from skills.git.objects import read_sizes
from skills.git.patterns import path_filter
from skills.git.process import Git
from skills.models import Repository, Skill
from skills.models.base import new_id
from skills.models.skill import UNUSUAL

ARCHIVED = Gene.Status.ARCHIVED
NO_SKILLS = "No skill was found: no folder that is synced holds a SKILL.md."


@dataclass
class Run:
    repository: Repository
    result: SyncResult
    progress: Progress
    dry_run: bool

    def catch_up(self, git: Git, head: str, complete: bool) -> None:
        repository = self.repository
        if not self.dry_run:
            # An attempt that met a damaged cache may have stored some batches.
            repository.refresh_from_db(fields=["read_with"])
        if repository.adoption_pending:
            # What was pushed since the connection has been seen by nobody, so it must not go live.
            connected = repository.connected_commit
            target = head if self.dry_run else connected
            if connected == head or read_sizes(git, [connected]):
                usable = self._import(git, target, complete)
                self.result.skills_adopted += usable if self.dry_run else adopt_skills(repository)
            self._save(adoption_done=True)
        if not is_current(repository, head):
            self._import(git, head, complete)
        self.result.commit = head
        if not self.dry_run:
            index_if_many(repository.project_id, len(self.result.added))

    def _import(self, git: Git, head: str, complete: bool) -> int:
        """Returns how many of the skills that it read are usable."""
        repository = self.repository
        since = repository.last_commit if repository.read_with == rules_mark(repository) else ""
        plan = make_plan(git, repository, head, since, path_filter(repository.include, repository.exclude))
        skills = {job.track: job.known or Known(new_id(), new_id()) for job in plan.jobs}
        starts = [(job.track, job.start) for job in plan.jobs]
        total = sum(len(track.steps) - start for track, start in starts)
        with ThreadPoolExecutor(1) as pool:
            writer = Writer(repository, self.result, pool, dry_run=self.dry_run)
            versions = read_versions(git, starts, root_name=repository.name, complete=complete, keep=writer.keep)
            for done, version in enumerate(without_purged_text(versions, repository.name), 1):
                writer.add(skills[version.track], version)
                self.progress(done, total)
            writer.flag_removed(plan.removed)
            writer.flush()

        self.result.removed += [known.slug for known in plan.removed]
        everyone = {*plan.skills, *skills.values()}
        self.result.problems = sorted(Problem(known.place.path, known.problem) for known in everyone if known.problem)
        warnings = [f"{path} is a submodule, and submodules are not scanned." for path in plan.submodules]
        warnings += _shared_names(repository, everyone) if everyone else [NO_SKILLS]
        self._save(last_commit=head, read_with=rules_mark(repository), warnings=warnings)
        return sum(not (known.problem or known.removed) for known in skills.values())

    def _save(self, **fields: object) -> None:
        for name, value in fields.items():
            setattr(self.repository, name, value)
        if not self.dry_run:
            self.repository.save(update_fields=list(fields))


def _shared_names(repository: Repository, own: set[Known]) -> list[str]:
    """The run's own view goes over the database's, which a dry run has not changed."""
    removed = Skill.objects.filter(UNUSUAL, removed_upstream=True, project=repository.project_id)
    genes = Gene.objects.filter(project=repository.project_id).exclude(skill__in=removed)
    # A gene has its live revision's name, so git's revision is read only where it is another.
    in_git = GeneRevision.objects.filter(pk=OuterRef("git_revision")).values("name")
    latest = Case(When(git_revision=F("live_revision"), then="name"), default=Coalesce(Subquery(in_git), "name"))
    rows = genes.values_list("skill_slug", latest, "status")
    names = {slug: name for slug, name, _ in rows} | {known.slug: known.name for known in own if known.name}
    absent = {slug for slug, _, status in rows if status == ARCHIVED} | {known.slug for known in own if known.removed}
    holders = defaultdict(list)
    for slug in sorted(names.keys() - absent):
        holders[names[slug]].append(slug)
    own_slugs = {known.slug for known in own}
    return [
        f"{len(slugs)} skills share the name {name}: {', '.join(slugs)}."
        for name, slugs in sorted(holders.items())
        if len(slugs) > 1 and not own_slugs.isdisjoint(slugs)
    ]
