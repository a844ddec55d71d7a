"""Carries out a Run, in a worker or in a command: one owner, a heartbeat, Stop, and state to resume from.

The work of a kind is a function in WORK:

    def work(job: Job) -> Outcome:
        client = Client(job.budget)
        for case in cases_not_in(job.run.state):
            job.run.state[case.name] = ...
            job.save("Case 3 of 8")
        return Outcome(passed, "7 of 8 cases passed.")

It need not catch Stopped, OverBudget, ModelFault or Refused: those leave the run resumable, with their message.
"""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from genes.llm import Budget, ModelFault, OverBudget, Stopped
from genes.models.evolver import Run
from skills.access import Actor, Role
from skills.errors import Conflict, Refused

WORK = {Run.Kind.EVOLVE.value: "genes.evolver.loop.work", Run.Kind.EVALUATE.value: "genes.runner.job.work"}
LOOK_SECONDS, BEAT_SECONDS = 0.5, 5

logger = logging.getLogger(__name__)


class Outcome(NamedTuple):
    passed: bool
    message: str


class Job:
    """What the work gets. `actor` is whoever started the run, as an editor: a job can never select."""

    def __init__(self, run: Run, report: Callable[[str], None]) -> None:
        self.run = run
        self.actor = Actor(run.started_by, run.starter_key, Role.EDITOR, run.project_id)
        self.budget = Budget()
        self._report = report
        self._earlier_tokens = run.tokens

    def save(self, message: str) -> None:
        """Store `run.state` and `run.gene`, and say what happens next.

        Raises Stopped if the run is no longer ours. Call it inside the transaction that records a result, so that a
        resumed run cannot record it twice.
        """
        if not self._write(message=message, state=self.run.state, gene=self.run.gene):
            raise Stopped("The run was taken for dead.")
        self._report(message)

    def _owned(self) -> QuerySet[Run]:
        return Run.objects.filter(pk=self.run.pk, attempt=self.run.attempt, status=Run.Status.RUNNING)

    def _write(self, **fields: Any) -> bool:
        tokens = self._earlier_tokens + self.budget.used.tokens
        return bool(self._owned().update(tokens=tokens, heartbeat_at=timezone.now(), **fields))

    def _keep_alive(self, finished: threading.Event) -> None:
        told_to_end = Run.objects.filter(pk=self.run.pk).exclude(
            attempt=self.run.attempt, status=Run.Status.RUNNING, stop_requested=False
        )
        beaten = time.monotonic()
        while not finished.wait(LOOK_SECONDS):
            try:
                if told_to_end.exists():
                    self.budget.stop.set()
                if time.monotonic() - beaten > BEAT_SECONDS:
                    self._write()
                    beaten = time.monotonic()
            except DatabaseError:
                logger.warning("The heartbeat of run %s was missed.", self.run.pk, exc_info=True)
                connection.close()
        connection.close()


def execute(run: Run, report: Callable[[str], None] = lambda message: None) -> None:
    """Do a queued run to its end, unless someone else has taken it. `run` is up to date afterwards."""
    queued = Run.objects.filter(pk=run.pk, attempt=run.attempt, status=Run.Status.QUEUED)
    if queued.update(status=Run.Status.RUNNING, heartbeat_at=timezone.now()):
        job, finished = Job(run, report), threading.Event()
        heart = threading.Thread(target=job._keep_alive, args=[finished], daemon=True)
        heart.start()
        try:
            status, message = _attempt(job)
        finally:
            finished.set()
        job._write(status=status, message=message)
        heart.join(LOOK_SECONDS * 4)
    try:
        run.refresh_from_db()
    except Run.DoesNotExist:
        raise Conflict("A purge deleted this run, because it had read the purged content.") from None


def _attempt(job: Job) -> tuple[str, str]:
    try:
        outcome: Outcome = import_string(WORK[job.run.kind])(job)
    except (Stopped, KeyboardInterrupt):
        job.budget.stop.set()
        return Run.Status.STOPPED, "Stopped on request."
    except (OverBudget, ModelFault, Refused) as obstacle:
        return Run.Status.PAUSED, str(obstacle)
    except Exception:
        logger.exception("Run %s crashed.", job.run.pk)
        return Run.Status.INTERRUPTED, "An unexpected error ended the run. The server's log has the details."
    return Run.Status.PASSED if outcome.passed else Run.Status.FAILED, outcome.message
