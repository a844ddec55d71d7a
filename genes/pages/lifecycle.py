"""The decisions that only need a reason: on and off, archiving, retiring, and a gene's owner and status."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, re_path, reverse

from genes.actions.describe import describe_gene
from genes.actions.retire import set_retired
from genes.actions.switch import set_archived, set_enabled
from genes.lookup import find_revision
from genes.models import Gene
from genes.pages.base import PageRequest, project_page, show
from genes.pages.forms import ReasonForm, submit
from skills.access import Role


class Decision(NamedTuple):
    action: Callable[..., Any]
    button: str
    done: str
    effect: str


SWITCHES = {
    "enable": Decision(
        partial(set_enabled, enabled=True), "Switch on", "switched on", "Agents get its live revision again."
    ),
    "disable": Decision(
        partial(set_enabled, enabled=False),
        "Switch off",
        "switched off",
        "Agents stop getting this skill on their next read. Its live revision stays selected.",
    ),
    "archive": Decision(
        partial(set_archived, archived=True),
        "Archive",
        "archived",
        "It leaves the agents, the skill list and the review queue. Its history stays, and you can restore it.",
    ),
    "restore": Decision(
        partial(set_archived, archived=False),
        "Restore",
        "restored",
        "It returns to the skill list and, if it is switched on, agents get its live revision again.",
    ),
}
RETIREMENTS = {
    "retire": Decision(
        partial(set_retired, retired=True),
        "Retire",
        "retired",
        "It leaves the review queue, cannot be selected, and rollbacks skip it. You can restore it.",
    ),
    "restore": Decision(partial(set_retired, retired=False), "Restore", "restored", "It can be selected again."),
}
DETAILS = Decision(describe_gene, "Update", "updated", "Neither the owner nor the status changes what agents get.")


class DetailsForm(ReasonForm):
    owner = forms.CharField(max_length=200, required=False, help_text="The person or team that answers for it.")
    status = forms.ChoiceField(choices=[choice for choice in Gene.Status.choices if choice[0] != Gene.Status.ARCHIVED])
    field_order = ["owner", "status", "reason"]


@project_page(Role.REVIEWER, post=Role.REVIEWER)
def switch(request: PageRequest, gene: Gene, change: str) -> HttpResponse:
    return _ask(request, gene, SWITCHES[change], gene.skill_slug)


@project_page(Role.REVIEWER, post=Role.REVIEWER)
def retire(request: PageRequest, gene: Gene, version: str, change: str) -> HttpResponse:
    revision = find_revision(gene, version)
    return _ask(request, gene, RETIREMENTS[change], str(revision), revision=revision)


@project_page(Role.REVIEWER, post=Role.REVIEWER)
def details(request: PageRequest, gene: Gene) -> HttpResponse:
    return _ask(request, gene, DETAILS, gene.skill_slug, DetailsForm)


def _ask(
    request: PageRequest,
    gene: Gene,
    decision: Decision,
    subject: str,
    form_class: type[ReasonForm] = ReasonForm,
    **arguments: Any,
) -> HttpResponse:
    form = form_class(request.POST or None, initial={"owner": gene.owner, "status": gene.status})
    back = reverse("evolution", args=[request.project.slug, gene.skill_slug])
    if request.GET.get("back") == "review":
        back = reverse("review", args=[request.project.slug])
    if status := submit(form, partial(decision.action, gene=gene, actor=request.actor, **arguments)):
        wording = {"question": f"{decision.button} {subject}?", "effect": decision.effect, "button": decision.button}
        return show(request, "skill/ask.html", {"gene": gene, "form": form, "back": back, **wording}, status)
    messages.success(request, f"{subject} is {decision.done}.")
    return redirect(back)


urlpatterns = [
    re_path(r"^(?P<change>enable|disable|archive|restore)/$", switch, name="switch"),
    re_path(r"^revisions/(?P<version>[0-9]+)/(?P<change>retire|restore)/$", retire, name="retire"),
    path("details/", details, name="gene-details"),
]
