"""Stores versions in short transactions, so that reviewers can write between them."""

from collections.abc import Iterable
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field

from django.db.models import QuerySet
from django.utils import timezone

from genes.actions.create_skill import taken_slugs
from genes.models import Gene, GeneRevision, Origin
from genes.sync.plan import Known, State
from genes.sync.result import Added, SyncResult
from genes.waiting import refresh_waiting
from skills.bulk import insert_rows, update_rows
from skills.git.contents import Version
from skills.models import Blob, Repository, Skill, Snapshot
from skills.slugs import free_slug
from skills.store import make_blob, make_snapshot, save_content
from skills.text import MAX_REASON_LENGTH
from skills.turns import Turns

SOURCE = "repo"
BATCH_VERSIONS = 500
BATCH_FILES = 20_000
BATCH_BYTES = 24 << 20
# A file this large is worth handing to another core to compress.
THREADED_BYTES = 16 << 10
# Not `source`: a fork or a template that goes to git still follows what it was made from.
TRACKING = ("repository", "path", "commit_sha", "blob_hash", "removed_upstream", "problem")


@dataclass
class _Pending:
    """What one skill gains in this batch."""

    folder_name: str = ""
    revisions: list[GeneRevision] = field(default_factory=list)


class Writer:
    """With `dry_run` it does the same counting and stores nothing."""

    def __init__(self, repository: Repository, result: SyncResult, pool: Executor, *, dry_run: bool) -> None:
        self._repository, self._result, self._pool, self._dry_run = repository, result, pool, dry_run
        self._kept: set[str] = set()
        self._previewed: dict[str, Gene] = {}
        self._turns = Turns()
        self._start_batch()

    def keep(self, sha256: str, data: bytes) -> None:
        if self._dry_run or sha256 in self._kept:
            return
        self._kept.add(sha256)
        if len(data) < THREADED_BYTES:
            self._blobs.append(make_blob(sha256, data))
        else:
            self._compressing.append(self._pool.submit(make_blob, sha256, data))
        self._bytes += len(data)
        self._files += 1
        if self._bytes >= BATCH_BYTES or self._files >= BATCH_FILES:
            self.flush()

    def add(self, known: Known, version: Version) -> None:
        track, step, manifest = version.track, version.step, version.manifest
        pending = self._pending.setdefault(known, _Pending())
        pending.folder_name = manifest.name if track.place.path == "." else track.place.folder_name
        known.place, known.commit, known.removed = step.place, step.commit.sha, not track.alive
        known.name, known.problem = manifest.name, manifest.problem if track.alive else ""
        snapshot = make_snapshot(version.entries)
        state = State.of(snapshot.pk, manifest.problem, version.warnings)
        if state != known.state:
            pending.revisions.append(revision := _revision(known, version, snapshot))
            known.revision_id, known.state = revision.pk, state
            self._snapshots[snapshot.pk] = snapshot
        self._versions += 1
        self._files += len(version.entries)
        if self._versions >= BATCH_VERSIONS or self._files >= BATCH_FILES:
            self.flush()

    def flag_removed(self, skills: Iterable[Known]) -> None:
        for known in skills:
            known.removed, known.problem = True, ""
            self._pending.setdefault(known, _Pending())
            if len(self._pending) >= BATCH_VERSIONS:
                self.flush()

    def flush(self) -> None:
        self._blobs += [future.result() for future in self._compressing]
        new = [known for known in self._pending if not known.slug]
        if self._dry_run:
            self._preview(new)
        elif self._pending or self._blobs:
            with self._turns.atomic():
                self._store(new)
        self._count(new)
        self._start_batch()

    def _start_batch(self) -> None:
        self._pending: dict[Known, _Pending] = {}
        self._blobs: list[Blob] = []
        self._compressing: list[Future[Blob]] = []
        self._snapshots: dict[str, Snapshot] = {}
        self._versions = self._files = self._bytes = 0

    def _store(self, new: list[Known]) -> None:
        old = [known for known in self._pending if known.slug]
        genes = {gene.pk: gene for gene in _genes(old).select_for_update(no_key=True)}
        if new:
            genes |= self._name(new, taken_slugs(self._repository.project))
        # Until the sync ends, its repository's last commit no longer says where each skill stands.
        Repository.objects.filter(pk=self._repository.pk).update(read_with="")
        save_content(self._blobs, list(self._snapshots.values()))
        insert_rows([self._skill(known) for known in new])
        update_rows([self._skill(known) for known in old], TRACKING)
        # No row may point at one that comes later: while any does, SQLite scans whole tables at each insert.
        insert_rows([genes[known.gene_id] for known in new])
        self._number(genes)
        insert_rows([revision for pending in self._pending.values() for revision in pending.revisions])
        grown = [genes[known.gene_id] for known, pending in self._pending.items() if pending.revisions]
        update_rows(grown, ("latest_version", "git_revision", "name", "description", "updated_at"))
        refresh_waiting(list(genes))

    def _preview(self, new: list[Known]) -> None:
        unseen = [known for known in self._pending if known.slug and known.gene_id not in self._previewed]
        self._previewed |= _genes(unseen).in_bulk()
        stored = Skill.objects.filter(project=self._repository.project_id).values_list("slug", flat=True)
        slugs = [*stored, *(gene.skill_slug for gene in self._previewed.values())]
        self._previewed |= self._name(new, {slug.casefold() for slug in slugs})
        self._number(self._previewed)

    def _name(self, new: list[Known], taken: set[str]) -> dict[str, Gene]:
        for known in new:
            known.slug = free_slug(self._pending[known].folder_name, taken)
            taken.add(known.slug.casefold())
        project_id = self._repository.project_id
        return {
            known.gene_id: Gene(
                gene_id=known.gene_id, project_id=project_id, skill_id=known.skill_id, skill_slug=known.slug
            )
            for known in new
        }

    def _number(self, genes: dict[str, Gene]) -> None:
        now = timezone.now()
        for known, pending in self._pending.items():
            gene = genes[known.gene_id]
            for revision in pending.revisions:
                gene.latest_version += 1
                revision.version, revision.skill_slug = gene.latest_version, known.slug
            if pending.revisions:
                newest = pending.revisions[-1]
                gene.git_revision_id, gene.updated_at = newest.pk, now
                if not gene.live_revision_id:
                    gene.name, gene.description = newest.name, newest.description

    def _skill(self, known: Known) -> Skill:
        return Skill(
            id=known.skill_id,
            project_id=self._repository.project_id,
            slug=known.slug,
            source=SOURCE,
            repository_id=self._repository.pk,
            path=known.place.path,
            commit_sha=known.commit,
            blob_hash=known.place.blob,
            removed_upstream=known.removed,
            problem=known.problem,
        )

    def _count(self, new: list[Known]) -> None:
        result = self._result
        result.skills_created += len(new)
        for known, pending in self._pending.items():
            if revisions := pending.revisions:
                result.revisions_created += len(revisions)
                earlier = result.added.get(known.gene_id)
                first, last = earlier.first_version if earlier else revisions[0].version, revisions[-1]
                result.added[known.gene_id] = Added(known.slug, first, last.version, last.mutation_reason)


def _genes(skills: list[Known]) -> QuerySet[Gene]:
    return Gene.objects.filter(pk__in=[known.gene_id for known in skills]).order_by("pk")


def _revision(known: Known, version: Version, snapshot: Snapshot) -> GeneRevision:
    commit, manifest = version.step.commit, version.manifest
    return GeneRevision(
        gene_id=known.gene_id,
        parent_revision_id=known.revision_id,
        origin=Origin.GIT_SYNC.value,
        source=SOURCE,
        skill_id=known.skill_id,
        commit_sha=commit.sha,
        blob_hash=version.step.place.blob,
        snapshot_id=snapshot.pk,
        mutation_reason=commit.subject[:MAX_REASON_LENGTH] or "(no message)",
        created_by=(commit.author or commit.email or "unknown")[:200],
        author_key=f"git:{commit.email.lower()[:320]}",
        created_at=commit.date or timezone.now(),
        problem=manifest.problem,
        warnings=version.warnings,
        name=manifest.name,
        description=manifest.description,
        metadata=manifest.metadata,
    )
