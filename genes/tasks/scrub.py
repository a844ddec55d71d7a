"""Rewriting SQLite's files after a purge, which takes too long for a request."""

from django.db import connection
from django_tasks import task
from django_tasks_db.models import DBTaskResult

from skills.scrub import rewrite_files


def scrub_soon() -> None:
    waiting = DBTaskResult.objects.ready().filter(task_path=scrub_database.module_path)
    if connection.vendor == "sqlite" and not waiting.exists():
        scrub_database.enqueue()


@task()
def scrub_database() -> None:
    rewrite_files()
