"""Starting an evolver run and watching it. Stop and Resume serve every kind of run."""

import hashlib
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.utils.http import url_has_allowed_host_and_scheme

from genes.actions.runs import reap, resume_run, stop_run
from genes.evolver import start
from genes.evolver.report import SELF_CHECKS, build_report, diagnosis_rows
from genes.evolver.state import Request, Round, State
from genes.llm import missing_setup
from genes.lookup import find_revision
from genes.models import Gene, GeneRevision, Run
from genes.pages.base import PageRequest, project_page, show, wants_part
from genes.pages.forms import submit
from skills.access import Role
from skills.errors import NotFound

PAGE_SIZE = 30


def _text(rows: int, placeholder: str, **options: Any) -> forms.CharField:
    return forms.CharField(widget=forms.Textarea({"rows": rows, "placeholder": placeholder}), **options)


class TaskForm(forms.Form):
    goal = _text(3, "Convert a temperature from Celsius to Fahrenheit", label="Task", max_length=start.MAX_GOAL_LENGTH)
    accept = _text(
        3,
        "Given 100, prints 212\nGiven -40, prints -40",
        label="Acceptance criteria (optional)",
        required=False,
        help_text="One a line. They are frozen before the first draft, and examples make the strongest checks.",
    )
    constraints = _text(2, "Only Python's standard library", label="Constraints (optional)", required=False)
    max_iter = forms.IntegerField(
        label="Most rounds", initial=start.MAX_ITER, min_value=1, max_value=start.HIGHEST_LIMIT
    )


class ProblemForm(TaskForm):
    goal = _text(3, "What goes wrong, or what it should also do", label="Problem", max_length=start.MAX_GOAL_LENGTH)


@project_page()
def run_list(request: PageRequest) -> HttpResponse:
    runs = request.project.runs.filter(kind=Run.Kind.EVOLVE).select_related("gene").defer("state", "request")
    page = Paginator(runs.order_by("-run_id"), PAGE_SIZE).get_page(request.GET.get("page"))
    reap(*page)
    return show(request, "evolver/list.html", {"page": page, "live": any(run.active for run in page)})


@project_page(Role.EDITOR, post=Role.EDITOR)
def new_run(request: PageRequest, gene: Gene | None = None) -> HttpResponseBase:
    revision = None
    if gene:
        version = request.GET.get("from")
        revision = find_revision(gene, version) if version else start.starting_revision(gene)
    form_type = ProblemForm if gene else TaskForm
    form = form_type(request.POST) if request.method == "POST" else form_type(initial=_earlier_request(request))
    runs = []

    def begin(accept: str, constraints: str, **fields: Any) -> None:
        fields |= {"project": request.project, "actor": request.actor, "gene": gene, "revision": revision}
        runs.append(start.start_evolution(accept=[accept], constraints=[constraints], **fields))

    if status := submit(form, begin):
        context = {"form": form, "gene": gene, "revision": revision, "missing": "" if form.errors else missing_setup()}
        return show(request, "evolver/new.html", context, status)
    return redirect("run", request.project.slug, runs[0].pk)


def _earlier_request(request: PageRequest) -> dict[str, Any]:
    if "again" not in request.GET:
        return {}
    asked = Request.model_validate(_find_run(request, request.GET["again"], kind=Run.Kind.EVOLVE).request)
    return asked.model_dump() | {"accept": "\n".join(asked.accept), "constraints": "\n".join(asked.constraints)}


@project_page()
def run_page(request: PageRequest, run_id: str) -> HttpResponse:
    run = _find_run(request, run_id, kind=Run.Kind.EVOLVE)
    stamp = hashlib.sha256(repr((run.status, run.message, run.stop_requested, run.state)).encode()).hexdigest()[:12]
    if wants_part(request, "run") and request.headers.get("X-Seen") == stamp:
        return HttpResponse(status=204)
    asked, state = Request.model_validate(run.request), State.model_validate(run.state)
    steps = [(str(each.number), each) for each in state.rounds] + ([("final", state.final)] if state.final else [])
    context = {
        "run": run,
        "stamp": stamp,
        "asked": asked,
        "state": state,
        "steps": steps,
        "start": GeneRevision.objects.filter(pk=asked.start_id).first() if asked.start_id else None,
        "report": None if run.active else build_report(run),
    }
    if steps:
        context |= _round_context(*next((step for step in steps if step[0] == request.GET.get("round")), steps[-1]))
    return show(request, "evolver/live.html" if wants_part(request, "run") else "evolver/run.html", context)


def _round_context(key: str, shown: Round) -> dict[str, Any]:
    revisions = GeneRevision.objects.select_related("snapshot", "parent_revision__snapshot")
    revision = revisions.filter(pk=shown.revision_id).first()
    parent = revision.parent_revision if revision else None
    return {
        "key": key,
        "round": shown,
        "revision": revision,
        # A new skill's result is best read whole.
        "parent": None if key == "final" and parent and parent.trial else parent,
        "self_checks": SELF_CHECKS,
        "diagnosis": diagnosis_rows(shown.diagnosis, str) if shown.diagnosis else None,
    }


@project_page(post=Role.EDITOR)
def control(request: PageRequest, run_id: str, stop: bool) -> HttpResponseBase:
    run = _find_run(request, run_id)
    if request.method == "POST" and stop:
        stop_run(run=run, actor=request.actor)
    elif request.method == "POST":
        resume_run(run=run, actor=request.actor)
    back = request.POST.get("next", "")
    if back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None):
        return redirect(back)
    return redirect("run", request.project.slug, run.pk)


def _find_run(request: PageRequest, run_id: str, **only: str) -> Run:
    if not (run := request.project.runs.select_related("gene").filter(pk=run_id, **only).first()):
        raise NotFound(f"{request.project.name} has no such run.")
    reap(run)
    return run


urlpatterns = [
    path("evolver/", run_list, name="runs"),
    path("evolver/new/", new_run, name="new_run"),
    path("evolver/<str:run_id>/", run_page, name="run"),
    path("runs/<str:run_id>/stop/", control, {"stop": True}, name="run_stop"),
    path("runs/<str:run_id>/resume/", control, {"stop": False}, name="run_resume"),
    path("skills/<str:slug>/evolve/", new_run, name="evolve"),
]
