from genes.actions.select import Choice, go_live_all
from genes.evidence.gate import gate_refusal
from genes.evidence.rules import rules_and_counts
from genes.models import Gene, GeneRevision
from skills.access import Actor
from skills.models import Repository
from skills.store import purged_hashes
from skills.turns import Turns

BATCH = 200


def adopt_skills(repository: Repository) -> int:
    """Select each usable skill's git revision, unless a person has decided anything about it, or a gate objects."""
    actor = Actor(repository.connected_by, repository.connector_key)
    reason = f"Adopted at {repository.connected_commit[:12]}, when {repository.source} was connected."
    undecided = Gene.objects.filter(
        skill__repository=repository, skill__removed_upstream=False, skill__archived=False, selection=None
    )
    gene_ids, adopted = list(undecided.order_by("pk").values_list("pk", flat=True)), 0
    turns = Turns()
    for start in range(0, len(gene_ids), BATCH):
        with turns.atomic():
            locked = Gene.objects.select_for_update(no_key=True).filter(pk__in=gene_ids[start : start + BATCH])
            genes = {
                gene.git_revision_id: gene
                for gene in locked.order_by("pk")
                if not gene.selection_id and gene.status != Gene.Status.ARCHIVED
            }
            usable = GeneRevision.objects.filter(pk__in=list(genes), problem="", retirement=None)
            choices = [Choice(genes[revision.pk], revision) for revision in usable.select_related("snapshot")]
            if choices := _past_the_gate(_whole(choices)):
                adopted += len(go_live_all(choices, policy="migration", reason=reason, actor=actor))
    return adopted


def _whole(choices: list[Choice]) -> list[Choice]:
    if not (purged := purged_hashes()):
        return choices
    return [each for each in choices if purged.isdisjoint(entry.sha256 for entry in each.revision.snapshot.entries)]


def _past_the_gate(choices: list[Choice]) -> list[Choice]:
    states = rules_and_counts([choice.gene.pk for choice in choices]) if choices else {}
    return [each for each in choices if not (states[each.gene.pk][0].gated and gate_refusal(each.gene, each.revision))]
