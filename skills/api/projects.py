from uuid import UUID

from django.http import HttpResponse
from ninja import Router
from typing_extensions import TypedDict

from skills.access import Role
from skills.api.auth import ApiRequest, needs
from skills.api.bodies import answer
from skills.api.paging import Page, PagingQuery
from skills.models import Project

router = Router(tags=["Projects"])


class ProjectOut(TypedDict):
    project_uuid: UUID
    slug: str
    name: str


@router.get("/projects", auth=needs(Role.AGENT), response=Page[ProjectOut])
def list_projects(request: ApiRequest, paging: PagingQuery) -> HttpResponse:
    """The token's project. Every other route starts with its `project_uuid`."""
    projects = Project.objects.filter(pk=request.auth.project_id).values(*ProjectOut.__annotations__)
    return answer({"items": list(projects), "next": None})
