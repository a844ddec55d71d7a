from datetime import datetime
from typing import Annotated, Any, Literal

from django.http import HttpResponse
from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from genes.actions.base import load_revision
from genes.actions.start_experiment import Entrant, check_arm_count, start_experiment
from genes.actions.stop_experiment import stop_experiment
from genes.api.base import G, Reason, find_gene, shaped
from genes.models import GeneExperiment
from genes.results import ArmResult, experiments_of, find_experiment, result_of
from skills.access import Role
from skills.api.auth import ApiRequest, needs
from skills.api.bodies import Body, answer
from skills.api.paging import Page, PagingQuery, answer_page, page_of

router = Router(tags=["Experiments"])


class IntervalOut(TypedDict):
    low: float
    high: float


class ArmOut(TypedDict):
    revision_id: str
    version: int
    content_hash: str
    weight: float
    samples: Annotated[int, Field(description="Subjects that count in the test.")]
    successes: int
    success_rate: float | None
    interval: Annotated[IntervalOut | None, Field(description="The rate's 95% Wilson interval.")]
    latency_ms_avg: float | None
    cost_avg: float | None


class ExperimentOut(TypedDict):
    experiment_id: str
    gene_id: str
    name: str
    status: Literal["running", "stopped"]
    reason: str
    started_by: str
    started_at: datetime
    stop_reason: str
    stopped_by: str
    stopped_at: datetime | None
    arms: list[ArmOut]
    winner_revision_id: Annotated[str | None, Field(description="Set once one arm is proven better than every other.")]
    verdict: str
    split_is_off: Annotated[bool, Field(description="The arms' samples do not fit the weights.")]
    repeated: Annotated[int, Field(description="Outcomes left out because their subject had already counted.")]
    mismatched: Annotated[int, Field(description="Outcomes left out because the content was not the subject's arm.")]
    anonymous: Annotated[int, Field(description="Outcomes left out because they named no subject.")]


class ArmIn(Body):
    revision_id: str
    weight: float = 1
    """Relative to the other arms' weights."""


class ExperimentIn(Reason):
    name: str
    arms: list[ArmIn]


def _arm_out(arm: ArmResult) -> dict[str, Any]:
    revision, interval = arm.variant.revision, arm.interval._asdict() if arm.interval else None
    return shaped(arm.variant, ArmOut, version=revision.version, content_hash=revision.content_hash, interval=interval)


def _out(experiment: GeneExperiment) -> dict[str, Any]:
    result = result_of(experiment)
    return shaped(
        experiment,
        ExperimentOut,
        status="running" if experiment.running else "stopped",
        arms=[_arm_out(arm) for arm in result.arms],
        winner_revision_id=result.winner.pk if result.winner else None,
        verdict=str(result.verdict),
        split_is_off=result.verdict.split_is_off,
    )


@router.get(G + "/experiments", auth=needs(Role.VIEWER), response=Page[ExperimentOut])
def list_experiments(request: ApiRequest, project_uuid: str, gene_id: str, paging: PagingQuery) -> HttpResponse:
    """Every experiment on this gene, with its result so far."""
    rows = page_of(experiments_of(find_gene(request, gene_id)).defer("timeline"), paging, by="started_at", ties=True)
    return answer_page(request, [_out(row) for row in rows], paging, key="experiment_id")


@router.post(G + "/experiments", auth=needs(Role.REVIEWER), response={201: ExperimentOut})
def create_experiment(request: ApiRequest, project_uuid: str, gene_id: str, body: ExperimentIn) -> HttpResponse:
    """Starts giving each `subject` one of 2 to 10 revisions. Each must be one that could be selected."""
    gene = find_gene(request, gene_id)
    check_arm_count(len(body.arms))
    arms = [
        Entrant(load_revision(gene, arm.revision_id, f"arms.{position}.revision_id"), arm.weight)
        for position, arm in enumerate(body.arms)
    ]
    experiment = start_experiment(gene=gene, name=body.name, arms=arms, reason=body.reason, actor=request.auth.actor)
    return answer(_out(find_experiment(gene, experiment.pk)), 201)


@router.get(G + "/experiments/{experiment_id}", auth=needs(Role.VIEWER), response=ExperimentOut)
def get_experiment(request: ApiRequest, project_uuid: str, gene_id: str, experiment_id: str) -> HttpResponse:
    """The result so far. The verdict stays valid however often it is read."""
    return answer(_out(find_experiment(find_gene(request, gene_id), experiment_id)))


@router.post(G + "/experiments/{experiment_id}/stop", auth=needs(Role.REVIEWER), response=ExperimentOut)
def conclude_experiment(
    request: ApiRequest, project_uuid: str, gene_id: str, experiment_id: str, body: Reason
) -> HttpResponse:
    """Stops it, and records each arm's result as an evaluation. The winner is not selected."""
    gene, actor = find_gene(request, gene_id), request.auth.actor
    return answer(_out(stop_experiment(gene=gene, experiment_id=experiment_id, reason=body.reason, actor=actor)))
