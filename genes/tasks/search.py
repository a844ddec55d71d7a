"""Indexing after a large import, which the next search would otherwise wait for."""

from uuid import UUID

from django.db.models import Count
from django_tasks import task

from genes.actions.index import refresh_index
from genes.models import Gene

# A search reads fewer changed skills than this in a moment.
MANY_SKILLS = 100


def index_if_many(project_id: UUID, changed_skills: int) -> None:
    if changed_skills >= MANY_SKILLS:
        index_project.enqueue(project_id.hex)


def index_outdated() -> None:
    """An upgrade may have emptied the index, and a search should not have to wait for all of it."""
    for project_id, count in Gene.objects.filter(in_search=False).values_list("project").annotate(Count("pk")):
        index_if_many(project_id, count)


@task()
def index_project(project_id: str) -> None:
    refresh_index(UUID(project_id))
