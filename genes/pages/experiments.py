"""A skill's Experiments tab: the list, the form that starts one, and each one's result."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils import timezone
from django.utils.text import Truncator

from genes.actions.base import require_open
from genes.actions.start_experiment import (
    MAX_ARMS,
    MAX_NAME_LENGTH,
    MAX_WEIGHT,
    MIN_WEIGHT,
    Entrant,
    require_free,
    start_experiment,
)
from genes.actions.stop_experiment import stop_experiment
from genes.experiments.chart import draw
from genes.lookup import find_revision
from genes.models import Gene
from genes.pages.base import PageRequest, project_page, show, wants_part
from genes.pages.forms import ReasonForm, submit
from genes.results import experiments_of, find_experiment, result_of
from skills.access import Role

PER_PAGE = 20
OFFERED_REVISIONS = 30
STOPPING = (
    "Every subject gets the live revision again, and each arm's result is recorded as an evaluation. "
    "A winner does not go live until you select it."
)


class StartForm(ReasonForm):
    name = forms.CharField(max_length=MAX_NAME_LENGTH, widget=forms.TextInput({"placeholder": "Shorter instructions"}))
    expected_selection_id = forms.CharField(widget=forms.HiddenInput, required=False, empty_value=None)

    def __init__(self, data: Any, gene: Gene, challenger: int | None) -> None:
        """`challenger` is the version that the second arm starts with."""
        super().__init__(data, initial={"expected_selection_id": gene.selection_id})
        self.fields["reason"].widget.attrs.pop("autofocus")
        self.choices = _offered(gene, challenger)
        live = gene.live_revision.version if gene.live_revision else None
        others = (version for version in (challenger, *self.choices) if version and version != live)
        self.initial.update(revision_0=live, revision_1=next(others, None))
        for arm in range(MAX_ARMS):
            self.fields[f"revision_{arm}"] = forms.TypedChoiceField(
                choices=[("", "None"), *self.choices.items()], coerce=int, empty_value=None, required=False
            )
            self.fields[f"weight_{arm}"] = forms.FloatField(
                min_value=MIN_WEIGHT, max_value=MAX_WEIGHT, initial=50, required=False
            )

    @property
    def arm_rows(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"revision_{arm}"], self[f"weight_{arm}"]) for arm in range(MAX_ARMS)]

    @property
    def versions(self) -> list[str]:
        """Those now chosen, whether or not the rest of the form is valid."""
        chosen, offered = (str(field.value()) for field, _ in self.arm_rows), set(map(str, self.choices))
        return [version for version in dict.fromkeys(chosen) if version in offered]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        rows = [(data.pop(f"revision_{arm}", None), data.pop(f"weight_{arm}", None)) for arm in range(MAX_ARMS)]
        for arm, (version, weight) in enumerate(rows):
            if version and weight is None and not self.has_error(f"weight_{arm}"):
                self.add_error(f"weight_{arm}", "Give a weight.")
        return {**data, "arms": [row for row in rows if row[0]]}


def _offered(gene: Gene, challenger: int | None) -> dict[int, str]:
    """Labels by version, of the newest revisions, the live one and the challenger."""
    usable = gene.revisions.filter(problem="", retirement=None).order_by("-version")
    wanted = Q(pk__in=usable.values("pk")[:OFFERED_REVISIONS]) | Q(pk=gene.live_revision_id) | Q(version=challenger)
    return {
        version: f"v{version}{' (live)' if pk == gene.live_revision_id else ''}: {Truncator(why).chars(70)}"
        for version, pk, why in usable.filter(wanted).values_list("version", "pk", "mutation_reason")
    }


@project_page()
def experiments(request: PageRequest, gene: Gene) -> HttpResponse:
    rows = experiments_of(gene).defer("timeline").order_by("-started_at")
    page = Paginator(rows, PER_PAGE).get_page(request.GET.get("page"))
    context = {"tab": "experiments", "gene": gene, "page": page, "results": [result_of(row) for row in page]}
    return show(request, "experiments/list.html", context)


@project_page(Role.REVIEWER, post=Role.REVIEWER)
def start(request: PageRequest, gene: Gene) -> HttpResponse:
    require_open(gene)
    require_free(gene)
    challenger = find_revision(gene, request.GET["with"]).version if "with" in request.GET else None
    previewing = wants_part(request, "changes")
    form = StartForm(
        request.POST if request.method == "POST" else request.GET if previewing else None, gene, challenger
    )
    started = []

    def begin(arms: list[tuple[int, float]], **fields: Any) -> None:
        entrants = [Entrant(find_revision(gene, version), weight) for version, weight in arms]
        started.append(start_experiment(gene=gene, arms=entrants, actor=request.actor, **fields))

    if not (status := submit(form, begin) if request.method == "POST" else 200):
        messages.success(request, "The experiment is running.")
        return redirect("experiment", request.project.slug, gene.skill_slug, started[0].pk)
    # The form vouches for what this page shows, also when it is shown again after a refusal.
    form.data = {**dict(form.data.items()), "expected_selection_id": gene.selection_id}
    revisions = [find_revision(gene, version) for version in form.versions]
    challengers = [revision for revision in revisions if revision.pk != gene.live_revision_id]
    context = {"tab": "experiments", "gene": gene, "form": form, "challengers": challengers}
    return show(request, f"experiments/{'changes' if previewing else 'start'}.html", context, status)


@project_page()
def experiment(request: PageRequest, gene: Gene, experiment_id: str) -> HttpResponse:
    result = result_of(find_experiment(gene, experiment_id))
    chart = draw(result.experiment.timeline, [arm.name for arm in result.arms], timezone.get_current_timezone())
    context = {"tab": "experiments", "gene": gene, "result": result, "experiment": result.experiment, "chart": chart}
    if not result.samples:
        context["api"] = request.build_absolute_uri(f"/projects/{gene.project_id}")
    return show(request, "experiments/experiment.html", context)


@project_page(Role.REVIEWER, post=Role.REVIEWER)
def stop(request: PageRequest, gene: Gene, experiment_id: str) -> HttpResponse:
    result, form = result_of(find_experiment(gene, experiment_id)), ReasonForm(request.POST or None)
    back = reverse("experiment", args=[request.project.slug, gene.skill_slug, experiment_id])
    if status := submit(form, partial(stop_experiment, gene=gene, experiment_id=experiment_id, actor=request.actor)):
        wording = {"question": f"Conclude {result.experiment}?", "effect": f"{result.verdict} {STOPPING}"}
        context = {"tab": "experiments", "gene": gene, "form": form, "back": back, "button": "Conclude", **wording}
        return show(request, "skill/ask.html", context, status)
    messages.success(request, "The experiment has ended.")
    return redirect(back)


urlpatterns = [
    path("experiments/", experiments, name="experiments"),
    path("experiments/new/", start, name="start-experiment"),
    path("experiments/<str:experiment_id>/", experiment, name="experiment"),
    path("experiments/<str:experiment_id>/stop/", stop, name="stop-experiment"),
]
