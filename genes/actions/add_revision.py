from collections.abc import Sequence

from django.db import transaction

from genes.actions.base import load_revision, lock_gene, require_open, require_own, update_gene
from genes.drafts import Changes, Draft, make_draft
from genes.models import Gene, GeneEdge, GeneRevision, Origin
from genes.webhooks.announce import announce_waiting
from skills.access import Actor, Role
from skills.bulk import insert_rows
from skills.sql import run_sql
from skills.store import check_whole, save_content
from skills.text import required

# A further parent, and the type of the edge from it.
Join = tuple[GeneRevision, str]

NEWEST = "SELECT revision_id FROM genes_generevision WHERE gene_id = %s AND NOT trial ORDER BY version DESC LIMIT 1"


def default_parent(gene: Gene) -> GeneRevision | None:
    """What an edit starts from: the live revision, else the newest."""
    if gene.live_revision_id:
        return load_revision(gene, gene.live_revision_id)
    newest = run_sql(NEWEST, gene.pk)
    return load_revision(gene, newest[0][0]) if newest else None


def add_revision(
    *,
    gene: Gene,
    changes: Changes,
    reason: str,
    actor: Actor,
    parent: GeneRevision | None = None,
    whole: bool = False,
    origin: str = Origin.MANUAL_EDIT,
    trial: bool = False,
    joins: Sequence[Join] = (),
) -> GeneRevision:
    """Add a revision: `changes` applied to the parent's files, or the `whole` folder. Nothing live changes."""
    actor.require(Role.EDITOR, gene.project_id)
    reason = required(reason, "mutation_reason")
    if parent := parent or default_parent(gene):
        require_own(gene, parent, "parent_revision_id")
    draft = make_draft(changes, slug=gene.skill_slug, base=parent.snapshot if parent and not whole else None)
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        require_open(gene)
        return append(gene, draft, parent=parent, origin=origin, reason=reason, actor=actor, trial=trial, joins=joins)


def append(
    gene: Gene,
    draft: Draft,
    *,
    parent: GeneRevision | None,
    origin: str,
    reason: str,
    actor: Actor,
    trial: bool = False,
    joins: Sequence[Join] = (),
) -> GeneRevision:
    """Store a draft as the next version of a locked gene."""
    check_whole(draft.snapshot)
    save_content(draft.blobs, [draft.snapshot])
    revision = GeneRevision(
        gene=gene,
        version=gene.latest_version + 1,
        parent_revision=parent,
        origin=origin,
        trial=trial,
        source=parent.source if parent else gene.skill.source,
        skill_id=gene.skill_id,
        skill_slug=gene.skill_slug,
        blob_hash=draft.blob_hash,
        snapshot=draft.snapshot,
        mutation_reason=reason,
        created_by=actor.name,
        author_key=actor.key,
        created_at=actor.now(),
        warnings=draft.warnings,
        name=draft.manifest.name,
        description=draft.manifest.description,
        metadata=draft.manifest.metadata,
    )
    insert_rows([revision])
    for other, edge_type in joins:
        GeneEdge.objects.create(
            parent_revision=other, child_revision=revision, edge_type=edge_type, mutation_reason=reason
        )
    naming = {} if gene.live_revision_id else {"name": revision.name, "description": revision.description}
    update_gene(gene, latest_version=revision.version, **naming)
    if gene.waiting_revision_id == revision.pk:
        announce_waiting(gene.project_id, [gene.pk])
    return revision
