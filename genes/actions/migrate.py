"""Gives skills that were live before they had a gene their gene, first revision and selection."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import OuterRef

from genes.legacy import check_content, check_slug, refuse_faults
from genes.models import Event, Gene, GeneRevision, GeneSelection, Origin
from skills.access import Actor, Role
from skills.errors import Refused
from skills.folders import MAIN_FILE, Entry, File, entry_for, git_blob_id
from skills.frontmatter import read_manifest
from skills.live import Live, count_decision, materialise
from skills.models import Project, Skill
from skills.store import make_blob, make_snapshot, save_content

POLICY = "migration"
REASON = "Initial gene selection from existing project_skill"
BATCH = 500


def main_entry(skill: Skill) -> Entry:
    return entry_for(MAIN_FILE, File(skill.content.encode()))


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
    store_contents(skills)
    for first in begin_histories(skills, actor):
        materialise([Live(first.skill_id, first.snapshot, first.name, first.description, first.metadata)])
    return skills


def store_contents(skills: Sequence[Skill]) -> None:
    """Store each skill's content as a folder of one file, and set its `snapshot` without saving it."""
    for start in range(0, len(skills), BATCH):
        blobs, snapshots = [], []
        for skill in skills[start : start + BATCH]:
            entry = main_entry(skill)
            blobs.append(make_blob(entry.sha256, skill.content.encode()))
            snapshots.append(make_snapshot([entry]))
            skill.snapshot = skill.snapshot or snapshots[-1]
        save_content(blobs, snapshots)


def begin_histories(skills: Sequence[Skill], actor: Actor) -> list[GeneRevision]:
    """Make each skill's snapshot its selected revision 1. The caller holds the projects' locks."""
    revisions: list[GeneRevision] = []
    active = GeneSelection.objects.filter(gene=OuterRef("pk"), active=True)
    for start in range(0, len(skills), BATCH):
        histories = (_history(skill, actor) for skill in skills[start : start + BATCH])
        genes, first, selections, events = zip(*histories, strict=True)
        Gene.objects.bulk_create(genes)
        revisions += GeneRevision.objects.bulk_create(first)
        GeneSelection.objects.bulk_create(selections)
        Event.objects.bulk_create(events)
        # Set last: while any reference dangles, SQLite scans the unindexed referring tables on every insert.
        Gene.objects.filter(pk__in=[gene.pk for gene in genes]).update(
            selection=active.values("pk"), live_revision=active.values("selected_revision")
        )
    for project_id in sorted({skill.project_id for skill in skills}):
        count_decision(project_id)
    return revisions


def _history(skill: Skill, actor: Actor) -> tuple[Gene, GeneRevision, GeneSelection, Event]:
    data = skill.content.encode()
    manifest = read_manifest(data, skill.slug)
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
        blob_hash=skill.blob_hash or git_blob_id(data),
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
