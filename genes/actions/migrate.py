"""Gives skills that were live before they had a gene their gene, first revision and selection."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import OuterRef

from genes.legacy import check_content, check_slug, refuse_faults
from genes.models import Event, Gene, GeneRevision, GeneSelection, Origin
from skills.access import Actor, Role
from skills.batches import in_batches
from skills.bulk import insert_rows
from skills.errors import Refused
from skills.folders import MAIN_FILE, File, entry_for, git_blob_id
from skills.frontmatter import Manifest, read_manifest
from skills.live import Live, count_decision, materialise
from skills.models import Blob, Project, Skill, Snapshot
from skills.store import make_blob, make_snapshot, save_content
from skills.turns import Turns

POLICY = "migration"
REASON = "Initial gene selection from existing project_skill"


class Content(NamedTuple):
    """A SKILL.md as a folder of one file. Making it is the slow part, and needs no lock."""

    blob: Blob
    snapshot: Snapshot
    git_id: str
    manifest: Manifest


def read_content(slug: str, text: str) -> Content:
    entry = entry_for(MAIN_FILE, File(data := text.encode()))
    return Content(make_blob(entry.sha256, data), make_snapshot([entry]), git_blob_id(data), read_manifest(data, slug))


def lock_projects(skills: Iterable[Skill]) -> None:
    projects = Project.objects.filter(pk__in={skill.project_id for skill in skills})
    list(projects.select_for_update(no_key=True).order_by("slug"))


def skills_without_genes(*, actor: Actor, skill_id: str | None = None) -> list[Skill]:
    """All of them, or only the one named. Raises Invalid, naming each that cannot be migrated."""
    bare = Skill.objects.filter(gene__isnull=True, **({"pk": skill_id} if skill_id else {}))
    skills, faults = list(bare.select_related("project").order_by("pk")), []
    for skill in skills:
        actor.require(Role.REVIEWER, skill.project_id)
        try:
            check_slug(skill.slug)
            check_content(skill.content)
        except Refused as refusal:
            faults.append(f"Skill {skill.pk} in {skill.project.slug}: {refusal}")
    refuse_faults(faults)
    return skills


def give_genes(*, actor: Actor, skill_id: str | None = None, turns: Turns | None = None) -> list[Skill]:
    """Migrate every skill that has no gene, or only the one named. Returns those that it migrated."""
    migrated, turns = [], turns or Turns()
    for batch in in_batches(skills_without_genes(actor=actor, skill_id=skill_id), lambda skill: len(skill.content)):
        read = [(skill, read_content(skill.slug, skill.content)) for skill in batch]
        with turns.atomic():
            lock_projects(batch)
            done = set(Gene.objects.filter(skill__in=batch).values_list("skill", flat=True))
            bare = [(skill, content) for skill, content in read if skill.pk not in done]
            firsts = begin_histories(bare, actor)
            materialise([Live(r.skill_id, r.snapshot, r.name, r.description, r.metadata) for r in firsts])
        migrated += [skill for skill, _ in bare]
    return migrated


def begin_histories(batch: Sequence[tuple[Skill, Content]], actor: Actor) -> Sequence[GeneRevision]:
    """Store each content as its skill's selected revision 1, and the skill if it is new.

    The caller holds the projects' locks.
    """
    if not batch:
        return []
    save_content([content.blob for _, content in batch], [content.snapshot for _, content in batch])
    for skill, content in batch:
        skill.snapshot = skill.snapshot or content.snapshot
    genes, firsts, selections, events = zip(*(_history(*pair, actor) for pair in batch), strict=True)
    for rows in ([skill for skill, _ in batch if skill._state.adding], genes, firsts, selections, events):
        insert_rows(rows)
    # Set last: while any reference dangles, SQLite scans the unindexed referring tables on every insert.
    active = GeneSelection.objects.filter(gene=OuterRef("pk"), active=True)
    Gene.objects.filter(pk__in=[gene.pk for gene in genes]).update(
        selection=active.values("pk"), live_revision=active.values("selected_revision")
    )
    for project_id in sorted({skill.project_id for skill, _ in batch}):
        count_decision(project_id)
    return firsts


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
