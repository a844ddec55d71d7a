"""Select and roll back, each behind a page that shows what is live against the target."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from genes.actions.policy import accept_recommendation
from genes.actions.rollback import rollback, rollback_target
from genes.actions.select import select
from genes.evidence.gate import gate_refusal
from genes.lineage import drops_live
from genes.lookup import find_gene, find_revision
from genes.models import Gene, GeneRevision
from genes.pages.base import PageRequest, project_page, show
from genes.pages.forms import ReasonForm, submit
from skills.access import Role
from skills.errors import Conflict


class SelectForm(ReasonForm):
    expected_selection_id = forms.CharField(widget=forms.HiddenInput, required=False, empty_value=None)


class GatedForm(SelectForm):
    override_gate = forms.BooleanField(
        label="Override the gate", required=False, help_text="The override is recorded with your reason."
    )


class AcceptForm(forms.Form):
    expected_selection_id = forms.CharField(required=False, empty_value=None)
    policy = forms.CharField()


class RollbackForm(SelectForm):
    expected_target_id = forms.CharField(widget=forms.HiddenInput, required=False, empty_value=None)


@project_page(Role.REVIEWER, post=Role.REVIEWER)
def select_page(request: PageRequest, gene: Gene, version: int) -> HttpResponse:
    revision = find_revision(gene, version)
    action = partial(select, revision=revision)
    objection = gate_refusal(gene, revision)
    form_class = GatedForm if objection and request.actor.has(Role.OWNER) else SelectForm
    return _decide(request, gene, form_class, action, lambda _: revision, "Select v{}", objection)


@project_page(Role.REVIEWER, post=Role.REVIEWER)
def accept_page(request: PageRequest, gene: Gene, version: int) -> HttpResponse:
    """Takes the click on a recommendation that was shown beside its diff against live."""
    revision = find_revision(gene, version)
    form = AcceptForm(request.POST if request.method == "POST" else None)
    if submit(form, partial(accept_recommendation, gene=gene, revision=revision, actor=request.actor)) is None:
        messages.success(request, f"{revision} is live.")
    for refusal in form.non_field_errors():
        messages.error(request, str(refusal))
    return redirect("evolution", request.project.slug, gene.skill_slug)


@project_page(Role.REVIEWER, post=Role.REVIEWER)
def rollback_page(request: PageRequest, gene: Gene) -> HttpResponse:
    return _decide(request, gene, RollbackForm, rollback, _rollback_revision, "Roll back to v{}")


def _rollback_revision(gene: Gene) -> GeneRevision:
    if not (target := rollback_target(gene)):
        live = f"v{gene.live_revision.version} is live" if gene.live_revision else "Nothing is live"
        raise Conflict(f"{live}, and there is no earlier selection to roll back to.")
    return target.selected_revision


def _decide(
    request: PageRequest,
    gene: Gene,
    form_class: type[SelectForm],
    action: Callable[..., Any],
    find_target: Callable[[Gene], GeneRevision],
    button: str,
    objection: str = "",
) -> HttpResponse:
    form = form_class(request.POST if request.method == "POST" else None)
    status = submit(form, partial(action, gene=gene, actor=request.actor))
    if form.is_bound:
        gene = find_gene(request.project, gene.skill_slug)
    if status is None:
        messages.success(request, f"{gene.live_revision} is live.")
        return redirect("evolution", request.project.slug, gene.skill_slug)

    target = find_target(gene)
    # The form vouches for what this page shows, also when it is shown again after a refusal.
    form.initial = {"expected_selection_id": gene.selection_id, "expected_target_id": target.pk}
    form.data = {**request.POST.dict(), **form.initial}
    context = {"tab": "evolution", "gene": gene, "old": gene.live_revision, "new": target, "form": form}
    context |= {"button": button.format(target.version), "drops_live": drops_live(gene, target)}
    return show(request, "evolution/confirm.html", {**context, "objection": objection}, status)


urlpatterns = [
    path("select/<int:version>/", select_page, name="select"),
    path("accept/<int:version>/", accept_page, name="accept"),
    path("rollback/", rollback_page, name="rollback"),
]
