from datetime import datetime
from typing import Annotated, Any, Literal

from django.http import HttpResponse
from ninja import Router
from pydantic import AwareDatetime, Field
from typing_extensions import TypedDict

from genes.actions.base import load_revision
from genes.actions.evaluate import record_evaluation, record_evaluations
from genes.actions.withdraw import withdraw_evaluation
from genes.api.base import G, Reason, find_gene, shaped
from genes.models import Gene, GeneEvaluation
from genes.models.evaluation import Withdrawal
from skills.access import Role
from skills.api.auth import ApiRequest, needs
from skills.api.bodies import Body, answer
from skills.api.paging import Page, PagingQuery, answer_page, page_of

router = Router(tags=["Evaluations"])


class EvaluationIn(Body):
    revision_id: str
    eval_name: str | None = None
    """By default the metric's name."""
    evaluator: str | None = None
    dataset_ref: str | None = None
    dataset_version: str | None = None
    metric_name: str
    direction: Literal["higher", "lower"] | None = None
    """Which way is better. A custom metric without it is recorded, but never ranked."""
    score: float
    threshold: float | None = None
    passed: bool | None = None
    """Left out, it is derived from `score` and `threshold`."""
    sample_count: int | None = None
    failure_count: int | None = None
    latency_ms_avg: float | None = None
    cost: float | None = None
    """Of the whole run."""
    result_summary: str | None = None
    result_json: dict[str, Any] | None = None
    evaluated_at: Annotated[AwareDatetime, Field(strict=False)] | None = None
    """By default now."""


class BatchIn(Body):
    evaluations: Annotated[list[EvaluationIn], Field(max_length=1000)]
    dedupe_key: str = ""
    """Sent again for the same revisions under this key, the results count once."""


class WithdrawalOut(TypedDict):
    reason: str
    withdrawn_by: str
    withdrawn_at: datetime


class EvaluationOut(TypedDict):
    evaluation_id: str
    gene_id: str
    revision_id: str
    eval_name: str
    evaluator: str
    dataset_ref: str
    dataset_version: str
    metric_name: str
    direction: str
    score: float
    threshold: float | None
    passed: bool | None
    sample_count: int | None
    failure_count: int | None
    latency_ms_avg: float | None
    cost: float | None
    result_summary: str
    result_json: Any
    evaluated_at: datetime
    submitted_by: str
    submitter_key: str
    withdrawal: WithdrawalOut | None


COLUMNS = [name for name in EvaluationOut.__annotations__ if name != "withdrawal"]


class BatchOut(TypedDict):
    items: list[EvaluationOut]


def _out(evaluation: GeneEvaluation) -> dict[str, Any]:
    # Only as it was loaded: a new evaluation has none, and asking would cost a query.
    withdrawal = evaluation._state.fields_cache.get("withdrawal")
    return shaped(evaluation, EvaluationOut, withdrawal=withdrawal and shaped(withdrawal, WithdrawalOut))


def _result(gene: Gene, body: EvaluationIn) -> dict[str, Any]:
    fields = {name: value for name, value in body if value is not None}
    return {"revision": load_revision(gene, fields.pop("revision_id")), **fields}


@router.get(G + "/evaluations", auth=needs(Role.VIEWER), response=Page[EvaluationOut])
def list_evaluations(
    request: ApiRequest, project_uuid: str, gene_id: str, paging: PagingQuery, revision_id: str = ""
) -> HttpResponse:
    """The last recorded comes first. `revision_id` keeps those of one revision."""
    gene = find_gene(request, gene_id)
    evaluations = (load_revision(gene, revision_id) if revision_id else gene).evaluations
    rows = list(page_of(evaluations.values(*COLUMNS), paging))
    withdrawals = Withdrawal.objects.in_bulk([row["evaluation_id"] for row in rows])
    for row in rows:
        withdrawal = withdrawals.get(row["evaluation_id"])
        row["withdrawal"] = withdrawal and shaped(withdrawal, WithdrawalOut)
    return answer_page(request, rows, paging, key="evaluation_id")


@router.post(G + "/evaluations", auth=needs(Role.EDITOR), response={201: EvaluationOut})
def create_evaluation(request: ApiRequest, project_uuid: str, gene_id: str, body: EvaluationIn) -> HttpResponse:
    """Records one metric, measured on one revision."""
    gene = find_gene(request, gene_id)
    evaluation = record_evaluation(gene=gene, actor=request.auth.actor, **_result(gene, body))
    return answer(_out(evaluation), 201)


@router.post(G + "/evaluations/batch", auth=needs(Role.EDITOR), response={200: BatchOut, 201: BatchOut})
def create_evaluations(request: ApiRequest, project_uuid: str, gene_id: str, body: BatchIn) -> HttpResponse:
    """Records all of them or none. A known `dedupe_key` answers 200, with what was recorded under it."""
    gene = find_gene(request, gene_id)
    results = [_result(gene, each) for each in body.evaluations]
    evaluations, created = record_evaluations(gene=gene, results=results, actor=request.auth.actor, key=body.dedupe_key)
    return answer({"items": [_out(evaluation) for evaluation in evaluations]}, 201 if created else 200)


@router.post(G + "/evaluations/{evaluation_id}/withdraw", auth=needs(Role.REVIEWER), response=EvaluationOut)
def withdraw(request: ApiRequest, project_uuid: str, gene_id: str, evaluation_id: str, body: Reason) -> HttpResponse:
    """A withdrawn evaluation stays in history and stops counting."""
    gene, actor = find_gene(request, gene_id), request.auth.actor
    return answer(_out(withdraw_evaluation(gene=gene, evaluation_id=evaluation_id, reason=body.reason, actor=actor)))
