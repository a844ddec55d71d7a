"""One django-tasks-db worker for one queue."""

import fcntl
import itertools
import logging
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone
from django_tasks_db.management.commands.db_worker import Worker
from django_tasks_db.models import DBTaskResult

from config.schema import is_current
from skills.outages import explain, outage

# Each queue has its own worker, so an evolver run never holds up a sync. The numbers are seconds between polls.
QUEUES = {"default": 0.2, "long": 0.5}
KEEP_RESULTS = timedelta(days=30)
OUTAGE_SECONDS = 1.0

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
    with _seat(queue) as worker_id:
        _tidy(worker_id)
        worker = Worker(
            queue_names=[queue],
            excluded_queue_names=[],
            interval=QUEUES[queue],
            backend_name="default",
            worker_id=worker_id,
            startup_delay=False,
            batch=False,
            max_tasks=1,
        )
        worker.configure_signals()
        worker.run()
        worker.batch, worker.max_tasks = True, None
        worker.run()


@contextmanager
def _seat(queue: str) -> Iterator[str]:
    """A worker id that no living process holds. It outlasts its holder, so the next one can finish its affairs."""
    folder = settings.DATA_DIR / "workers"
    folder.mkdir(exist_ok=True)
    for number in itertools.count():
        with (folder / f"{queue}-{number}").open("a+") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            if not file.tell():
                file.write(uuid.uuid4().hex)
            file.seek(0)
            yield file.read()
            return


def _tidy(worker_id: str) -> None:
    # An interrupted job is not run again: it may have paid for model calls, or be what killed the worker.
    for job in DBTaskResult.objects.running():
        if job.worker_ids[-1:] == [worker_id]:
            job.set_failed(Interrupted("The server stopped before this job finished."))
    DBTaskResult.objects.filter(finished_at__lt=timezone.now() - KEEP_RESULTS).delete()
