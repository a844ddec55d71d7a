from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction

from genes.actions.base import lock_gene, record, require_own, update_gene
from genes.actions.select import UNCHECKED, require_selectable, require_unchanged
from genes.models import Event, Gene, GeneExperiment, GeneRevision, GeneVariant
from skills.access import Actor, Role
from skills.errors import Conflict, Invalid
from skills.live import count_decision
from skills.models import Arm
from skills.store import check_whole
from skills.text import required

MAX_ARMS = 10
MAX_NAME_LENGTH = 200
MIN_WEIGHT, MAX_WEIGHT = 0.000_001, 1_000_000


class Entrant(NamedTuple):
    revision: GeneRevision
    weight: float = 1


def start_experiment(
    *,
    gene: Gene,
    name: str,
    arms: Sequence[Entrant],
    reason: str,
    actor: Actor,
    expected_selection_id: str | None = UNCHECKED,
) -> GeneExperiment:
    """Give each subject one of `arms`, in proportion to the weights. Other callers keep the live revision."""
    actor.require(Role.REVIEWER, gene.project_id)
    name, reason = required(name, "name", MAX_NAME_LENGTH), required(reason)
    _check_arms(gene, arms)
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        require_unchanged(gene, expected_selection_id)
        require_free(gene)
        for arm in arms:
            require_selectable(gene, arm.revision)
        check_whole(*(arm.revision.snapshot for arm in arms))
        experiment = GeneExperiment.objects.create(
            gene=gene, name=name, reason=reason, started_by=actor.name, started_at=actor.now()
        )
        for position, (revision, weight) in enumerate(arms):
            place = {"experiment_id": experiment.pk, "position": position, "weight": weight}
            GeneVariant.objects.create(revision=revision, **place)
            shown = {"snapshot_id": revision.content_hash, "name": revision.name, "description": revision.description}
            Arm.objects.create(skill_id=gene.skill_id, **place, **shown)
        count_decision(gene.project_id)
        listed = [{"revision_id": each.pk, "version": each.version, "weight": weight} for each, weight in arms]
        details = {"experiment_id": experiment.pk, "name": name, "arms": listed}
        record(Event.Kind.START_EXPERIMENT, gene, actor, reason, data=details)
        update_gene(gene, experiment=experiment)
    return experiment


def require_free(gene: Gene) -> None:
    if gene.experiment:
        raise Conflict(f"{gene.skill_slug} already has an experiment running, {gene.experiment.name!r}. Stop it first.")
    if not gene.live_revision_id:
        raise Conflict(f"{gene.skill_slug} is not live. First select the revision for callers that name no subject.")


def check_arm_count(count: int) -> None:
    if not 2 <= count <= MAX_ARMS:
        raise Invalid(f"arms: an experiment needs from 2 to {MAX_ARMS} revisions, not {count:,}.")


def _check_arms(gene: Gene, arms: Sequence[Entrant]) -> None:
    check_arm_count(len(arms))
    versions: dict[str, int] = {}
    for position, (revision, weight) in enumerate(arms):
        require_own(gene, revision, f"arms.{position}.revision_id")
        if not MIN_WEIGHT <= weight <= MAX_WEIGHT:
            raise Invalid(f"arms.{position}.weight: must be from {MIN_WEIGHT:f} to {MAX_WEIGHT:,}.")
        if (twin := versions.get(revision.content_hash)) == revision.version:
            raise Invalid(f"arms: v{twin} is given twice.")
        if twin:
            raise Invalid(f"arms: v{twin} and v{revision.version} hold the same content, so nothing would be compared.")
        versions[revision.content_hash] = revision.version
