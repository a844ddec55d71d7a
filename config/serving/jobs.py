"""One django-tasks-db worker for one queue."""

import itertools
import logging
import time
from collections.abc import Callable
from datetime import timedelta

from django.db import Error, connection
from django.utils import timezone
from django_tasks_db.management.commands.db_worker import Worker
from django_tasks_db.models import DBTaskResult

from config.schema import is_current
from config.serving.seats import is_seated, take_seat
from skills.outages import explain, outage

# Each queue has its own worker, so an evolver run never holds up a sync. The numbers are seconds between polls.
QUEUES = {"default": 0.2, "long": 0.5}
KEEP_RESULTS = timedelta(days=30)
OUTAGE_SECONDS = 1.0
POLLS_PER_ROLL_CALL = 25

logger = logging.getLogger(__name__)


class Interrupted(Exception):
    """The process that ran a job ended before the job did."""


def work(queue: str) -> None:
    try:
        _run_jobs(queue)
    except Error as error:
        if not outage(error):
            raise
        logger.warning("The %s job worker is waiting. %s", queue, explain(error))
        _wait_for_database()


def _wait_for_database() -> None:
    while True:
        connection.close()
        time.sleep(OUTAGE_SECONDS)
        if is_current():
            return


def _run_jobs(queue: str) -> None:
    """Wait for a job, run all that are ready, and return: ending the process gives back the memory that they took."""
    # It would announce every ordinary stop as a warning. A job's failure goes to another logger.
    logging.getLogger("django_tasks_db").setLevel(logging.ERROR)
    with take_seat(queue) as worker_id:
        _fail_jobs(lambda holder: holder == worker_id)
        DBTaskResult.objects.filter(finished_at__lt=timezone.now() - KEEP_RESULTS).delete()
        worker = Worker(
            queue_names=[queue],
            excluded_queue_names=[],
            interval=QUEUES[queue],
            backend_name="default",
            worker_id=worker_id,
            startup_delay=False,
            batch=True,
            max_tasks=None,
        )
        worker.configure_signals()
        _wait_for_job(queue)
        worker.run()


def _wait_for_job(queue: str) -> None:
    """It only reads, so an idle worker never takes SQLite's write lock."""
    for poll in itertools.count():
        if poll % POLLS_PER_ROLL_CALL == 0:
            _fail_jobs(lambda holder: not is_seated(holder))
        if DBTaskResult.objects.ready().filter(queue_name=queue).exists():
            return
        time.sleep(QUEUES[queue])


def _fail_jobs(is_gone: Callable[[str], bool]) -> None:
    # An interrupted job is not run again: it may have paid for model calls, or be what killed the worker.
    running = DBTaskResult.objects.running()
    for job in running.all():
        # Asked again, because a worker also leaves its seat when it has finished.
        if is_gone(job.worker_ids[-1] if job.worker_ids else "") and running.filter(pk=job.pk).exists():
            job.set_failed(Interrupted("The server stopped before this job finished."))
