from django.db import transaction
from django.utils import timezone

from genes.actions.base import lock_gene, record, update_gene
from genes.actions.stop_experiment import end_any_experiment
from genes.models import Event, Gene
from skills.access import Actor, Role
from skills.live import count_decision
from skills.models import Skill
from skills.text import required


def set_enabled(*, gene: Gene, enabled: bool, reason: str, actor: Actor) -> None:
    """Switch a skill on or off for agents."""
    _switch(gene, Event.Kind.ENABLE if enabled else Event.Kind.DISABLE, reason, actor, {"enabled": enabled}, {})


def set_archived(*, gene: Gene, archived: bool, reason: str, actor: Actor) -> None:
    """Archive a skill, which takes it from agents, lists and the queue but keeps its history; or restore it."""
    kind = Event.Kind.ARCHIVE if archived else Event.Kind.RESTORE_SKILL
    status = Gene.Status.ARCHIVED if archived else _described_status(gene)
    _switch(gene, kind, reason, actor, {"archived": archived}, {"status": status})


def _described_status(gene: Gene) -> str:
    described = gene.events.filter(kind=Event.Kind.GENE).order_by("id").last()
    return str(described.data["status"]) if described else Gene.Status.ACTIVE


def _switch(
    gene: Gene, kind: str, reason: str, actor: Actor, skill_state: dict[str, bool], gene_state: dict[str, str]
) -> None:
    actor.require(Role.REVIEWER, gene.project_id)
    reason = required(reason)
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        skill = Skill.objects.filter(pk=gene.skill_id).exclude(**skill_state)
        if skill.update(**skill_state, updated_at=timezone.now()):
            if kind == Event.Kind.ARCHIVE:
                end_any_experiment(gene, "the skill was archived", actor)
            count_decision(gene.project_id)
            record(kind, gene, actor, reason)
            update_gene(gene, **gene_state)
