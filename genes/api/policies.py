from typing import Any

from django.http import HttpResponse
from ninja import Router
from typing_extensions import TypedDict

from genes.actions.policy import describe_rules, set_policy
from genes.api.base import G, Reason, find_gene
from genes.api.selections import Policy
from genes.evidence.automatic import outlook
from genes.evidence.cache import ledger_of
from genes.evidence.metrics import SUCCESS
from genes.evidence.people import submitters
from genes.evidence.rules import Suite
from genes.models import Gene
from skills.access import Role
from skills.api.auth import ApiRequest, needs
from skills.api.bodies import Body, answer

router = Router(tags=["Policies"])


class SuiteIn(Body):
    dataset_ref: str = ""
    dataset_version: str = ""
    metric_name: str = SUCCESS


class PolicyIn(Reason):
    """What is left out stays as it is."""

    policy: Policy | None = None
    suite: SuiteIn | None = None
    """Pins the deciding suite. Null follows the suite evaluated last."""
    gate: bool | None = None
    automatic: bool | None = None
    guard: bool | None = None
    min_samples: int | None = None
    trusted: list[str] | None = None
    """Keys from `submitters`. Once any is named, only their results count."""


class SuiteOut(TypedDict):
    dataset_ref: str
    dataset_version: str
    metric_name: str


class ConditionOut(TypedDict):
    name: str
    met: bool
    detail: str


class PolicyOut(TypedDict):
    policy: str
    suite: SuiteOut | None
    gate: bool
    project_gate: bool
    automatic: bool
    guard: bool
    min_samples: int
    trusted: list[str]
    submitters: dict[str, str]
    conditions: list[ConditionOut]


class RecommendationOut(TypedDict):
    policy: str
    revision_id: str | None
    suite: SuiteOut | None
    reasons: list[str]


@router.get(G + "/recommendation", auth=needs(Role.VIEWER), response=RecommendationOut)
def get_recommendation(
    request: ApiRequest, project_uuid: str, gene_id: str, policy: Policy | None = None
) -> HttpResponse:
    """What `policy` picks, by default the gene's own. The first reason says why; the rest, why the others lost."""
    ledger = ledger_of(find_gene(request, gene_id))
    advice = ledger.recommend(policy or "")
    pick, suite = advice.pick and advice.pick.revision_id, ledger.suite and ledger.suite._asdict()
    return answer({"policy": advice.policy, "revision_id": pick, "suite": suite, "reasons": advice.reasons})


def _out(gene: Gene) -> dict[str, Any]:
    ledger = ledger_of(gene)
    rules = ledger.rules
    return {
        **describe_rules(rules),
        "project_gate": rules.project_gate,
        "submitters": submitters(gene.project_id, rules.trusted),
        "conditions": [condition._asdict() for condition in outlook(gene, ledger).conditions],
    }


@router.get(G + "/policy", auth=needs(Role.VIEWER), response=PolicyOut)
def get_policy(request: ApiRequest, project_uuid: str, gene_id: str) -> HttpResponse:
    """The gene's settings, and where the five conditions of automatic selection stand."""
    return answer(_out(find_gene(request, gene_id)))


@router.post(G + "/policy", auth=needs(Role.REVIEWER), response=PolicyOut)
def change_policy(request: ApiRequest, project_uuid: str, gene_id: str, body: PolicyIn) -> HttpResponse:
    """Only an owner switches the gate off."""
    fields = {name: value for name, value in body if value is not None}
    if "suite" in body.model_fields_set:
        fields["suite"] = body.suite and Suite(**body.suite.model_dump())
    set_policy(gene=find_gene(request, gene_id), actor=request.auth.actor, **fields)
    return answer(_out(find_gene(request, gene_id)))
