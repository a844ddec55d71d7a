"""Starting a run of a skill's own cases, and watching it."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path

from genes.actions.runs import reap
from genes.evidence.metrics import METRICS
from genes.llm import missing_setup
from genes.lookup import find_revision
from genes.models import Gene, GeneRevision, Run
from genes.pages.base import PageRequest, project_page, show, wants_part
from genes.pages.forms import submit
from genes.runner.plan import THRESHOLD, NoCases, default_revision, make_plan
from genes.runner.report import build_report, side_label
from genes.runner.start import start_evaluation
from skills.access import Role
from skills.errors import NotFound, Refused

PAGE_SIZE = 10


class RunForm(forms.Form):
    threshold = forms.FloatField(
        initial=THRESHOLD, min_value=0, max_value=1, help_text="The share of the cases that must pass."
    )


@project_page(post=Role.EDITOR)
def start_page(request: PageRequest, gene: Gene) -> HttpResponseBase:
    version = request.GET.get("revision")
    revision = find_revision(gene, version) if version else default_revision(gene)
    form = RunForm(request.POST if request.method == "POST" else None)
    runs = []

    def begin(threshold: float) -> None:
        runs.append(start_evaluation(gene=gene, revision=revision, actor=request.actor, threshold=threshold))

    if not (status := submit(form, begin)):
        return redirect("evaluation_run", request.project.slug, gene.skill_slug, runs[0].pk)
    earlier = gene.runs.filter(kind=Run.Kind.EVALUATE).defer("state", "request").order_by("-run_id")
    page = Paginator(earlier, PAGE_SIZE).get_page(request.GET.get("page"))
    reap(*page)
    context = {
        "gene": gene,
        "tab": "evolution",
        "revision": revision,
        "form": form,
        "page": page,
        **_preview(gene, revision),
    }
    return show(request, "runner/start.html", context, status)


def _preview(gene: Gene, revision: GeneRevision) -> dict[str, Any]:
    try:
        plan = make_plan(gene, revision)
    except NoCases:
        return {}
    except Refused as refusal:
        return {"obstacle": str(refusal)}
    labels = [side_label(name, each.version if each else None) for name, each in plan.sides.items()]
    return {"plan": plan, "labels": labels, "trials": len(labels) * len(plan.cases), "missing": missing_setup()}


@project_page()
def run_page(request: PageRequest, gene: Gene, run_id: str) -> HttpResponse:
    if not (run := gene.runs.filter(kind=Run.Kind.EVALUATE, pk=run_id).first()):
        raise NotFound(f"{gene.skill_slug} has no such run.")
    reap(run)
    report = build_report(run)
    stamp = f"{run.status}-{run.attempt}-{run.stop_requested}-{report['trials_done']}-{len(run.message)}"
    if wants_part(request, "run") and request.headers.get("X-Seen") == stamp:
        return HttpResponse(status=204)
    for side in report["sides"].values():
        side["latency"] = METRICS["latency_ms"].show(round(side["latency_ms_avg"] or 0))
    for case in report["cases"]:
        case["trials"] = [(report["sides"][name]["label"], trial) for name, trial in case["sides"].items()]
        case["graded"] = sum(bool(trial and "fault" not in trial) for trial in case["sides"].values())
    context = {"gene": gene, "tab": "evolution", "run": run, "report": report, "stamp": stamp}
    return show(request, "runner/live.html" if wants_part(request, "run") else "runner/run.html", context)


urlpatterns = [
    path("cases/", start_page, name="run_cases"),
    path("cases/<str:run_id>/", run_page, name="evaluation_run"),
]
