"""Starting, stopping and resuming the jobs that call the model."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from genes.actions.base import require_open
from genes.llm import require_ready
from genes.models.evolver import Run
from genes.models.gene import Gene
from genes.tasks.runs import work_on_run
from skills.access import Actor, Role
from skills.errors import Conflict
from skills.models import Project

SILENT_FOR = timedelta(seconds=60)


def start_run(
    *,
    project: Project,
    kind: str,
    title: str,
    request: dict[str, Any],
    actor: Actor,
    gene: Gene | None = None,
    background: bool = True,
) -> Run:
    """Refuses if the model or the sandbox is missing. Without `background`, pass the run to `genes.jobs.execute`."""
    actor.require(Role.EDITOR, project.pk)
    if gene:
        require_open(gene)
    require_ready()
    with transaction.atomic():
        run = project.runs.create(
            gene=gene, kind=kind, title=title, request=request, started_by=actor.name, starter_key=actor.key
        )
        if background:
            work_on_run.enqueue(run.pk, run.attempt)
    return run


def stop_run(*, run: Run, actor: Actor) -> None:
    """A running job notices within a second. Stopping one that has ended changes nothing."""
    actor.require(Role.EDITOR, run.project_id)
    row = Run.objects.filter(pk=run.pk)
    row.filter(status=Run.Status.QUEUED).update(status=Run.Status.STOPPED, message="Stopped before it began.")
    row.filter(status=Run.Status.RUNNING).update(stop_requested=True)
    run.refresh_from_db()


def resume_run(*, run: Run, actor: Actor, background: bool = True) -> None:
    """Go on from the saved state with a new budget. Only a person does this, since calls cost money."""
    actor.require(Role.EDITOR, run.project_id)
    require_ready()
    with transaction.atomic():
        resumed = Run.objects.filter(pk=run.pk, status__in=Run.RESUMABLE).update(
            status=Run.Status.QUEUED, message="", stop_requested=False, attempt=F("attempt") + 1
        )
        run.refresh_from_db()
        if not resumed:
            raise Conflict(f"Only a stopped, paused or interrupted run resumes. This one: {run.get_status_display()}.")
        if background:
            work_on_run.enqueue(run.pk, run.attempt)


def reap(*runs: Run) -> None:
    """Mark those of `runs` whose worker has fallen silent. Call it on any run that you show."""
    deadline = timezone.now() - SILENT_FOR
    for run in runs:
        if run.status == Run.Status.RUNNING and run.heartbeat_at and run.heartbeat_at < deadline:
            Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING, heartbeat_at__lt=deadline).update(
                status=Run.Status.INTERRUPTED, message="Its worker ended. Resuming keeps the work that was finished."
            )
            run.refresh_from_db()
