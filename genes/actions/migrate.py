"""Gives skills that were live before they had a gene their gene, first revision and selection."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import OuterRef

from genes.legacy import check_content, check_slug, refuse_faults
from genes.models import Event, Gene, GeneRevision, GeneSelection, Origin
from skills.access import Actor, Role
from skills.bulk import insert_rows
from skills.errors import Refused
from skills.folders import MAIN_FILE, File, entry_for, git_blob_id
from skills.frontmatter import Manifest, read_manifest
from skills.live import Live, count_decision, materialise
from skills.models import Blob, Project, Skill, Snapshot
from skills.store import make_blob, make_snapshot, save_content

POLICY = "migration"
REASON = "Initial gene selection from existing project_skill"
BATCH = 500


class Content(NamedTuple):
    """A SKILL.md as a folder of one file. Making it is the slow part, and needs no lock."""

    blob: Blob
    snapshot: Snapshot
    git_id: str
    manifest: Manifest


def read_content(slug: str, text: str) -> Content:
    entry = entry_for(MAIN_FILE, File(data := text.encode()))
    return Content(make_blob(entry.sha256, data), make_snapshot([entry]), git_blob_id(data), read_manifest(data, slug))


@transaction.atomic
def give_genes(*, actor: Actor, skill_id: str | None = None) -> list[Skill]:
    """Migrate every skill that has no gene, or only the one named. Returns those that it migrated."""
    bare = Skill.objects.filter(gene__isnull=True, **({"pk": skill_id} if skill_id else {}))
    list(Project.objects.select_for_update(no_key=True).filter(pk__in=bare.values("project")))
    skills, faults = list(bare.select_related("project").order_by("pk")), []
    for skill in skills:
        actor.require(Role.REVIEWER, skill.project_id)
        try:
            check_slug(skill.slug)
            check_content(skill.content)
        except Refused as refusal:
            faults.append(f"Skill {skill.pk} in {skill.project.slug}: {refusal}")
    refuse_faults(faults)
    for first in begin_histories([(skill, read_content(skill.slug, skill.content)) for skill in skills], actor):
        materialise([Live(first.skill_id, first.snapshot, first.name, first.description, first.metadata)])
    return skills


def begin_histories(
    skills: Sequence[tuple[Skill, Content]], actor: Actor, on_stored: Callable[[int], object] = lambda count: None
) -> list[GeneRevision]:
    """Store each content as its skill's selected revision 1, and the skill if it is new.

    The caller holds the projects' locks.
    """
    revisions: list[GeneRevision] = []
    active = GeneSelection.objects.filter(gene=OuterRef("pk"), active=True)
    for start in range(0, len(skills), BATCH):
        batch = skills[start : start + BATCH]
        save_content([content.blob for _, content in batch], [content.snapshot for _, content in batch])
        for skill, content in batch:
            skill.snapshot = skill.snapshot or content.snapshot
        genes, first, selections, events = zip(*(_history(*pair, actor) for pair in batch), strict=True)
        for rows in ([skill for skill, _ in batch if skill._state.adding], genes, first, selections, events):
            insert_rows(rows)
        revisions += first
        # Set last: while any reference dangles, SQLite scans the unindexed referring tables on every insert.
        Gene.objects.filter(pk__in=[gene.pk for gene in genes]).update(
            selection=active.values("pk"), live_revision=active.values("selected_revision")
        )
        on_stored(len(batch))
    for project_id in sorted({skill.project_id for skill, _ in skills}):
        count_decision(project_id)
    return revisions


def _history(skill: Skill, content: Content, actor: Actor) -> tuple[Gene, GeneRevision, GeneSelection, Event]:
    manifest = content.manifest
    own = {
        "skill_id": skill.pk,
        "skill_slug": skill.slug,
        "name": skill.name or manifest.name,
        "description": skill.description,
    }
    status = Gene.Status.ARCHIVED if skill.archived else Gene.Status.ACTIVE
    gene = Gene(project_id=skill.project_id, status=status, latest_version=1, **own)
    revision = GeneRevision(
        gene_id=gene.pk,
        version=1,
        origin=Origin.MIGRATION,
        source=skill.source,
        commit_sha=skill.commit_sha,
        blob_hash=skill.blob_hash or content.git_id,
        snapshot=skill.snapshot,
        mutation_reason="Migrated from an existing project_skill",
        created_by=actor.name,
        author_key=actor.key,
        # Agents already use this text under the row's own name, so unreadable frontmatter does not keep it from them.
        warnings=[manifest.problem] if manifest.problem else manifest.warnings,
        metadata=skill.metadata,
        **own,
    )
    decision = {"project_id": skill.project_id, "gene_id": gene.pk, "reason": REASON}
    selection = GeneSelection(
        selected_revision_id=revision.pk, policy=POLICY, selected_by=actor.name, selector_key=actor.key, **decision
    )
    details = {"selection_id": selection.pk, "policy": POLICY, "evidence": selection.evidence}
    event = Event(kind=Event.Kind.SELECT, revision_id=revision.pk, actor=actor.name, data=details, **decision)
    return gene, revision, selection, event
