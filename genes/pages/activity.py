"""A project's decisions, and what was live at any time."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.urls import path
from django.utils import timezone

from genes.lookup import find_gene
from genes.models import Event
from genes.pages.base import PageRequest, project_page, show
from genes.pages.filters import FilterForm
from genes.pages.spreadsheet import Batch, csv_download
from genes.past import selected_by, standings
from skills.models import Project

PER_PAGE = 50
CSV_BATCH = 500
MAX_ID = 2**63 - 1
FIRST, LAST = datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)
EVENT_COLUMNS = {
    "id": "id",
    "time": "at",
    "actor": "actor",
    "decision": "kind",
    "skill": "gene__skill_slug",
    "version": "revision__version",
    "previous_version": "previous__version",
    "reason": "reason",
    "policy": "data__policy",
    "content_hash": "revision__snapshot",
    "commit": "revision__commit_sha",
}
LIVE_COLUMNS = ("skill", "state", "version", "selected_at", "selected_by", "reason", "content_hash", "in_experiment")


def _day(label: str) -> forms.DateField:
    limits = [MinValueValidator(FIRST.date()), MaxValueValidator(LAST.date())]
    return forms.DateField(label=label, required=False, validators=limits, widget=forms.DateInput({"type": "date"}))


class EventFilter(FilterForm):
    kind = forms.ChoiceField(
        label="Decision",
        required=False,
        choices=[("", "Any"), *((kind, str(label).capitalize()) for kind, label in Event.Kind.choices)],
    )
    skill = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "Any"}))
    by = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "Anyone"}))
    since = _day("From")
    until = _day("To")
    before = forms.IntegerField(required=False, min_value=0, max_value=MAX_ID, widget=forms.HiddenInput)


class MomentFilter(FilterForm):
    at = forms.DateTimeField(
        label="Time", required=False, validators=[MinValueValidator(FIRST), MaxValueValidator(LAST)]
    )
    after = forms.CharField(required=False)


@project_page()
def activity(request: PageRequest) -> HttpResponseBase:
    form = EventFilter(request.GET)
    chosen = form.values()
    events = _events(request.project, chosen)
    if request.GET.get("format") == "csv":
        return csv_download(f"{request.project.slug}-activity.csv", list(EVENT_COLUMNS), _event_batches(events))
    # Paged by id and never counted, so that a long history costs nothing.
    older = events.filter(id__lte=chosen["before"] - 1) if "before" in chosen else events
    rows = list(older.select_related("gene", "revision", "previous")[: PER_PAGE + 1])
    context = {
        "form": form,
        "chosen": chosen,
        "events": rows[:PER_PAGE],
        "older": rows[PER_PAGE - 1].pk if len(rows) > PER_PAGE else None,
    }
    return show(request, "activity/log.html", context)


def _events(project: Project, chosen: dict[str, Any]) -> QuerySet[Event]:
    events = project.events.order_by("-id")
    if "skill" in chosen:
        named = project.skills.filter(folded_slug=chosen["skill"].casefold())
        events = Event.objects.filter(gene__skill__in=named).order_by("-id")
    if "kind" in chosen:
        events = events.filter(kind=chosen["kind"])
    if "by" in chosen:
        events = events.filter(actor__iexact=chosen["by"])
    if "since" in chosen:
        events = events.filter(at__gte=_local(chosen["since"], time.min))
    if "until" in chosen:
        events = events.filter(at__lte=_local(chosen["until"], time.max))
    return events


def _local(day: date, clock: time) -> datetime:
    return timezone.make_aware(datetime.combine(day, clock))


def _event_batches(events: QuerySet[Event]) -> Iterator[Batch]:
    """A query for each batch, so that a slow download holds no cursor open."""
    rows, below = events.values_list(*EVENT_COLUMNS.values()), MAX_ID
    while batch := list(rows.filter(id__lt=below)[:CSV_BATCH]):
        yield [(pk, at.isoformat(), *rest) for pk, at, *rest in batch]
        below = batch[-1][0]


@project_page()
def live_at(request: PageRequest) -> HttpResponseBase:
    chosen = MomentFilter(request.GET).values()
    moment = chosen.get("at") or timezone.now()
    # Times are shown and typed in whole seconds, so a second includes all that was decided during it.
    moment = moment.replace(microsecond=moment.microsecond or 999_999)
    if request.GET.get("format") == "csv":
        name = f"{request.project.slug}-live-{moment:%Y%m%d-%H%M%S}.csv"
        return csv_download(name, LIVE_COLUMNS, _live_batches(list(selected_by(request.project, moment)), moment))
    after = find_gene(request.project, chosen["after"]) if "after" in chosen else None
    gene_ids = list(selected_by(request.project, moment, after)[: PER_PAGE + 1])
    rows = standings(gene_ids[:PER_PAGE], moment)
    last = rows[-1].gene.skill_slug if len(gene_ids) > PER_PAGE else None
    return show(request, "activity/live.html", {"moment": moment, "rows": rows, "after": after, "last": last})


def _live_batches(gene_ids: list[str], moment: datetime) -> Iterator[Batch]:
    for start in range(0, len(gene_ids), CSV_BATCH):
        rows = []
        for gene, selection, state, in_experiment in standings(gene_ids[start : start + CSV_BATCH], moment):
            revision = selection.selected_revision
            decision = (selection.selected_at.isoformat(), selection.selected_by, selection.reason)
            rows.append((gene.skill_slug, state, revision.version, *decision, revision.content_hash, in_experiment))
        yield rows


urlpatterns = [path("activity/", activity, name="activity"), path("activity/live/", live_at, name="live-at")]
