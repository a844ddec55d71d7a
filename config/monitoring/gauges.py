"""Figures read from the database at each scrape, so every server gives the same."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone
from django_tasks_db.models import DBTaskResult
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from config.serving.jobs import QUEUES
from genes.models import Gene, WebhookDelivery
from skills.models import Project, Repository, Skill


class Gauges(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield from _repositories()
        yield from _projects()
        yield from _jobs()


def _gauge(name: str, meaning: str, labels: Sequence[str], rows: Iterable[Sequence[Any]]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"skillgene_{name}", meaning, labels=labels)
    for *values, number in rows:
        gauge.add_metric(values, number)
    return gauge


def _repositories() -> Iterator[GaugeMetricFamily]:
    now, labels = timezone.now(), ["project", "repository"]
    repositories = Repository.objects.filter(connected=True).select_related("project")
    ages = [
        (r.project.slug, r.source, (now - (r.last_synced_at or r.created_at)).total_seconds()) for r in repositories
    ]
    yield _gauge("sync_age_seconds", "Time since the last sync that succeeded.", labels, ages)
    failing = [(r.project.slug, r.source, int(bool(r.last_error))) for r in repositories]
    yield _gauge("sync_failing", "1 if the last sync failed.", labels, failing)


def _projects() -> Iterator[GaugeMetricFamily]:
    slugs = list(Project.objects.values_list("slug", flat=True))
    waiting = Gene.objects.filter(waiting_revision__isnull=False)
    broken = Skill.objects.filter(archived=False).exclude(problem="")
    undelivered = WebhookDelivery.objects.filter(state=WebhookDelivery.State.FAILED)
    for name, meaning, rows in (
        ("waiting_skills", "Skills with a revision that waits for review.", waiting.values_list("project__slug")),
        ("broken_skills", "Skills that cannot be read in git.", broken.values_list("project__slug")),
        ("failed_webhooks", "Recent messages given up on.", undelivered.values_list("webhook__project__slug")),
    ):
        yield _gauge(name, meaning, ["project"], (dict.fromkeys(slugs, 0) | dict(rows.annotate(Count("pk")))).items())


def _jobs() -> Iterator[GaugeMetricFamily]:
    jobs = DBTaskResult.objects
    states = {"ready": jobs.ready(), "running": jobs.running(), "failed": jobs.failed()}
    per_queue = {queue: Count("pk", filter=Q(queue_name=queue)) for queue in QUEUES}
    rows = [(queue, state, n) for state, found in states.items() for queue, n in found.aggregate(**per_queue).items()]
    yield _gauge("jobs", "Jobs that wait, run, or failed in the last 30 days.", ["queue", "state"], rows)
