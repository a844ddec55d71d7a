from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.http import HttpResponse
from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from genes.actions.base import load_revision
from genes.actions.rollback import rollback
from genes.actions.select import UNCHECKED, select
from genes.api.base import G, Reason, find_gene, shaped
from genes.evidence.cache import ledger_of
from genes.evidence.grounds import recommended
from genes.evidence.policies import MANUAL
from genes.models import GeneSelection
from skills.access import Role
from skills.api.auth import ApiRequest, needs
from skills.api.bodies import answer
from skills.api.paging import Page, PagingQuery, answer_page, page_of
from skills.errors import NotFound

router = Router(tags=["Selections"])

# `migration` and `rollback` are not here: only the actions that they name record them.
Policy = Literal[
    "manual", "latest_passed", "best_score", "stable_low_cost", "lowest_latency", "highest_acceptance_rate"
]


class SelectionOut(TypedDict):
    selection_id: str
    gene_id: str
    selected_revision_id: str
    project_uuid: UUID
    policy: str
    reason: str
    selected_by: str
    selected_at: datetime
    active: bool
    evidence: Annotated[dict[str, Any], Field(description="What was known of the revision when it was selected.")]


class SelectIn(Reason):
    selected_revision_id: str
    policy: Policy = "manual"
    """The rule that the caller followed. What that policy really picks is kept in `evidence`."""
    expected_selection_id: str | None = None
    """Refuse unless this selection is still the active one. Null expects none; left out, nothing is checked."""
    override_gate: bool = False
    """An owner selects although the gate objects. The objection is recorded with the reason."""


class RollbackIn(Reason):
    expected_selection_id: str
    """The selection to undo, so that a retry cannot go back twice."""


def _out(selection: GeneSelection) -> dict[str, Any]:
    return shaped(selection, SelectionOut, project_uuid=selection.project_id)


@router.get(G + "/selection", auth=needs(Role.VIEWER), response=SelectionOut)
def get_selection(request: ApiRequest, project_uuid: str, gene_id: str) -> HttpResponse:
    """The active selection; 404 if there is none."""
    gene = find_gene(request, gene_id)
    if not (selection := gene.selections.filter(active=True).first()):
        raise NotFound(f"Nothing is selected for {gene.skill_slug} yet.")
    return answer(_out(selection))


@router.get(G + "/selections", auth=needs(Role.VIEWER), response=Page[SelectionOut])
def list_selections(request: ApiRequest, project_uuid: str, gene_id: str, paging: PagingQuery) -> HttpResponse:
    """Every selection and rollback."""
    rows = page_of(find_gene(request, gene_id).selections.all(), paging, by="selected_at", ties=True)
    return answer_page(request, [_out(row) for row in rows], paging, key="selection_id")


@router.post(G + "/select", auth=needs(Role.REVIEWER), response={200: SelectionOut, 201: SelectionOut})
def select_revision(request: ApiRequest, project_uuid: str, gene_id: str, body: SelectIn) -> HttpResponse:
    """Makes a revision live. Selecting what is live changes nothing and answers 200."""
    gene, checks = find_gene(request, gene_id), "expected_selection_id" in body.model_fields_set
    selection, made = select(
        gene=gene,
        revision=load_revision(gene, body.selected_revision_id, "selected_revision_id"),
        policy=body.policy,
        reason=body.reason,
        actor=request.auth.actor,
        expected_selection_id=body.expected_selection_id if checks else UNCHECKED,
        override_gate=body.override_gate,
        grounds=None if body.policy == MANUAL else recommended(ledger_of(gene).recommend(body.policy)),
    )
    return answer(_out(selection), 201 if made else 200)


@router.post(G + "/rollback", auth=needs(Role.REVIEWER), response={201: SelectionOut})
def roll_back(request: ApiRequest, project_uuid: str, gene_id: str, body: RollbackIn) -> HttpResponse:
    """Goes back one selection, and records that as a new one."""
    gene, expected = find_gene(request, gene_id), body.expected_selection_id
    selection = rollback(gene=gene, reason=body.reason, actor=request.auth.actor, expected_selection_id=expected)
    return answer(_out(selection), 201)
