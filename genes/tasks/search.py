"""Indexing after a large import, which the next search would otherwise wait for."""

from uuid import UUID

from django_tasks import task

from genes.actions.index import refresh_index

# A search reads fewer changed skills than this in a moment.
MANY_SKILLS = 100


def index_if_many(project_id: UUID, changed_skills: int) -> None:
    if changed_skills >= MANY_SKILLS:
        index_project.enqueue(project_id.hex)


@task()
def index_project(project_id: str) -> None:
    refresh_index(UUID(project_id))
