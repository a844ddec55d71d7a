"""A gene's results, reasons and policy: each a page, and a part that the Evolution tab loads when it is opened."""

import hashlib
from functools import partial
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from genes.actions.evaluate import record_evaluations
from genes.actions.policy import set_policy
from genes.actions.withdraw import find_evaluation, withdraw_evaluation
from genes.evidence.automatic import outlook
from genes.evidence.cache import ledger_of
from genes.evidence.metrics import find_metric
from genes.evidence.people import submitters
from genes.evidence.policies import POLICIES
from genes.evidence.rules import load_rules
from genes.lookup import find_revision
from genes.models import Gene
from genes.pages.base import PageRequest, project_page, show, wants_part
from genes.pages.evidence_forms import PolicyForm, ResultForm
from genes.pages.forms import ReasonForm, submit
from skills.access import Role
from skills.errors import NotFound
from skills.models.base import new_id

PER_PAGE = 20


def _part(
    request: PageRequest, gene: Gene, name: str, title: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    part = f"evidence/{name}.html"
    context = {"tab": "evolution", "gene": gene, "part": part, "title": title, **context}
    return show(request, part if wants_part(request, f"evidence-{name}") else "evidence/page.html", context, status)


def _tab(request: PageRequest, gene: Gene) -> str:
    return reverse("evolution", args=[request.project.slug, gene.skill_slug])


@project_page()
def results(request: PageRequest, gene: Gene) -> HttpResponse:
    ids = gene.evaluations.order_by("-pk").values_list("pk", flat=True)
    page, rules = Paginator(ids, PER_PAGE).get_page(request.GET.get("page")), load_rules(gene.pk)
    found = gene.evaluations.filter(pk__in=list(page)).select_related("revision", "withdrawal").defer("result_json")
    rows = []
    for each in found.order_by("-pk"):
        metric = find_metric(each.metric_name)
        threshold = "" if each.threshold is None else metric.show(each.threshold)
        rows.append((each, metric.show(each.score), threshold, rules.counts(each.submitter_key)))
    return _part(request, gene, "results", "All results", {"page": page, "rows": rows})


@project_page()
def reasons(request: PageRequest, gene: Gene) -> HttpResponse:
    if (policy := request.GET.get("policy", "")) and policy not in POLICIES:
        raise NotFound(f"There is no policy {policy!r}.")
    advice = ledger_of(gene).recommend(policy)
    page = Paginator(advice.losses, PER_PAGE).get_page(request.GET.get("page"))
    return _part(
        request, gene, "reasons", "What each policy picks", {"advice": advice, "page": page, "policies": POLICIES}
    )


@project_page(post=Role.REVIEWER)
def policy(request: PageRequest, gene: Gene) -> HttpResponse:
    ledger = ledger_of(gene)
    names = submitters(gene.project_id, ledger.rules.trusted)
    form = PolicyForm(request.POST if request.method == "POST" else None, ledger, names)
    if (status := submit(form, partial(set_policy, gene=gene, actor=request.actor))) is None:
        messages.success(request, "The policy is saved.")
        return redirect(_tab(request, gene))
    context = {"form": form, "rules": ledger.rules, "suite": ledger.suite, "outlook": outlook(gene, ledger)}
    context["trusted"] = [names[key] for key in sorted(ledger.rules.trusted)]
    return _part(request, gene, "policy", "Policy, gate and automatic selection", context, status)


@project_page(Role.EDITOR, post=Role.EDITOR)
def new_result(request: PageRequest, gene: Gene) -> HttpResponse:
    def record(version: int, key: str, **fields: Any) -> None:
        result = {"revision": find_revision(gene, version), "evaluator": "entered by hand", **fields}
        # Going back and entering another result reuses the form, so what it says is part of its key.
        again = key and hashlib.sha256(repr((key, fields)).encode()).hexdigest()
        record_evaluations(gene=gene, results=[result], actor=request.actor, key=again)

    suite = ledger_of(gene).suite
    version = find_revision(gene, request.GET.get("revision") or gene.latest_version).version
    initial = {"version": version, "key": new_id(), **(suite._asdict() if suite else {})}
    form = ResultForm(request.POST if request.method == "POST" else None, initial=initial)
    if (status := submit(form, record)) is None:
        messages.success(request, "The result is recorded.")
        return redirect(f"{_tab(request, gene)}?to={form.cleaned_data['version']}")
    return _part(request, gene, "new_result", "Enter a result", {"form": form}, status)


@project_page(Role.REVIEWER, post=Role.REVIEWER)
def withdraw(request: PageRequest, gene: Gene, evaluation_id: str) -> HttpResponse:
    evaluation = find_evaluation(gene, evaluation_id)
    back = f"{_tab(request, gene)}?to={evaluation.revision.version}"
    form = ReasonForm(request.POST if request.method == "POST" else None)
    action = partial(withdraw_evaluation, gene=gene, evaluation_id=evaluation_id, actor=request.actor)
    if (status := submit(form, action)) is None:
        messages.success(request, "The result is withdrawn.")
        return redirect(back)
    context = {
        "question": f"Withdraw {evaluation} from v{evaluation.revision.version}?",
        "effect": "It stays in the history and stops counting, for good. What is live does not change.",
    }
    return show(
        request, "skill/ask.html", {**context, "gene": gene, "form": form, "button": "Withdraw", "back": back}, status
    )


urlpatterns = [
    path("results/", results, name="results"),
    path("results/new/", new_result, name="new-result"),
    path("results/<str:evaluation_id>/withdraw/", withdraw, name="withdraw"),
    path("recommendation/", reasons, name="reasons"),
    path("policy/", policy, name="policy"),
]
