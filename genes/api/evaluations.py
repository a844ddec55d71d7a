from datetime import datetime
from typing import Annotated, Any

from django.http import HttpResponse
from ninja import Router
from pydantic import AwareDatetime, Field
from typing_extensions import TypedDict

from genes.actions.base import load_revision
from genes.actions.evaluate import record_evaluation
from genes.api.base import G, find_gene, shaped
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


class EvaluationOut(TypedDict):
    evaluation_id: str
    gene_id: str
    revision_id: str
    eval_name: str
    evaluator: str
    dataset_ref: str
    dataset_version: str
    metric_name: str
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


@router.get(G + "/evaluations", auth=needs(Role.VIEWER), response=Page[EvaluationOut])
def list_evaluations(
    request: ApiRequest, project_uuid: str, gene_id: str, paging: PagingQuery, revision_id: str = ""
) -> HttpResponse:
    """The last recorded comes first. `revision_id` keeps those of one revision."""
    gene = find_gene(request, gene_id)
    evaluations = (load_revision(gene, revision_id) if revision_id else gene).evaluations
    rows = page_of(evaluations.values(*EvaluationOut.__annotations__), paging)
    return answer_page(request, list(rows), paging, key="evaluation_id")


@router.post(G + "/evaluations", auth=needs(Role.EDITOR), response={201: EvaluationOut})
def create_evaluation(request: ApiRequest, project_uuid: str, gene_id: str, body: EvaluationIn) -> HttpResponse:
    """Records one metric, measured on one revision."""
    gene = find_gene(request, gene_id)
    fields = {name: value for name, value in body if value is not None}
    revision = load_revision(gene, fields.pop("revision_id"))
    evaluation = record_evaluation(gene=gene, revision=revision, actor=request.auth.actor, **fields)
    return answer(shaped(evaluation, EvaluationOut), 201)
