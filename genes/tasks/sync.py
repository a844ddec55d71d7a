"""The job behind "Scan now". Pages read its progress and result from the Repository."""

import time

from django.db import transaction
from django.utils import timezone
from django_tasks import task

from genes.actions.sync import require_syncable, sync_repository
from skills.access import OPERATOR, Actor
from skills.models import Repository

PROGRESS_SECONDS = 0.5


@transaction.atomic
def request_scan(*, repository: Repository, actor: Actor) -> None:
    """Queue a sync, unless one is already waiting. One that is running may have missed a push, so it does not count."""
    require_syncable(repository, actor)
    current = Repository.objects.select_for_update(no_key=True).get(pk=repository.pk)
    if not (current.is_scanning and current.scan_state == Repository.Scan.QUEUED):
        _note(repository.pk, scan_state=Repository.Scan.QUEUED, scan_done=0, scan_total=0)
        scan_repository.enqueue(repository.pk)
    repository.refresh_from_db()


@task()
def scan_repository(repository_id: int) -> None:
    _note(repository_id, scan_state=Repository.Scan.RUNNING, scan_done=0, scan_total=0)
    noted = -PROGRESS_SECONDS

    def progress(done: int, total: int) -> None:
        nonlocal noted
        if done == total or time.monotonic() - noted >= PROGRESS_SECONDS:
            _note(repository_id, scan_done=done, scan_total=total)
            noted = time.monotonic()

    try:
        if repository := Repository.objects.filter(pk=repository_id, connected=True).first():
            result = sync_repository(repository=repository, actor=OPERATOR, progress=progress)
            _note(repository_id, scan_result=result.as_json())
    finally:
        running = Repository.objects.filter(pk=repository_id, scan_state=Repository.Scan.RUNNING)
        running.update(scan_state=Repository.Scan.IDLE)


def _note(repository_id: int, **fields: object) -> None:
    Repository.objects.filter(pk=repository_id).update(scan_updated_at=timezone.now(), **fields)
