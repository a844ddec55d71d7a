"""Brings the templates of this release to the skills that were made from earlier ones."""

from collections import defaultdict
from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet

from genes.builtin import SOURCE_PREFIX, template_folder, template_names
from genes.models import GeneRevision, Origin
from skills.access import Actor
from skills.folders import Folder, entry_for, snapshot_hash
from skills.models import Skill
from skills.store import Purged

SKILLGENE = Actor("Skillgene", "builtin")


def update_templates() -> list[GeneRevision]:
    """Returns the new revisions, which wait for review. With no skill made from a template, this is one query."""
    skills = Skill.objects.filter(source__startswith=SOURCE_PREFIX, archived=False)
    sources = dict(skills.values_list("gene", "source"))
    if not sources:
        return []
    seen, names = defaultdict(set), {}
    for gene_id, name, content_hash in _template_revisions(list(sources)).values_list("gene", "name", "snapshot"):
        seen[gene_id].add(content_hash)
        names[gene_id] = name
    shipped = template_names()
    arrived = []
    for gene_id, name in names.items():
        if (template := sources[gene_id].removeprefix(SOURCE_PREFIX)) in shipped:
            folder = template_folder(template, name)
            # Any earlier state counts, so that two releases side by side do not take turns.
            if snapshot_hash(entry_for(*item) for item in folder.items()) not in seen[gene_id]:
                arrived.append(_deliver(gene_id, template, folder))
    return list(filter(None, arrived))


def _template_revisions(gene_ids: list[str]) -> QuerySet[GeneRevision]:
    return GeneRevision.objects.filter(gene__in=gene_ids, origin=Origin.BUILTIN_TEMPLATE).order_by("version")


def _deliver(gene_id: str, template: str, folder: Folder) -> GeneRevision | None:
    from genes.actions.add_revision import append
    from genes.actions.base import lock_gene
    from genes.drafts import make_draft

    with suppress(Purged), transaction.atomic():
        gene = lock_gene(gene_id)
        draft = make_draft(folder, slug=gene.skill_slug)
        earlier = _template_revisions([gene_id])
        if earlier.filter(snapshot=draft.snapshot.pk).exists():
            return None
        reason = f"A newer version of the built-in template {template}"
        return append(
            gene, draft, parent=earlier.last(), origin=Origin.BUILTIN_TEMPLATE, reason=reason, actor=SKILLGENE
        )
    return None
