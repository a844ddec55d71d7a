"""What agents read: every live skill, as JSON or as folders."""

from functools import partial
from typing import Annotated, Any

from django.http import HttpResponseBase
from ninja import Query, Router, Schema

from skills.access import Role
from skills.api.auth import ApiRequest, P, needs
from skills.delivery.answers import answer
from skills.delivery.bundle import bundle_chunks
from skills.delivery.context import context_chunks
from skills.delivery.listing import current_listing, with_folders
from skills.delivery.split import MAX_SUBJECT_LENGTH

router = Router(tags=["Delivery"], auth=needs(Role.AGENT))

Subject = Annotated[
    str, Query(max_length=MAX_SUBJECT_LENGTH, description="Who the agent works for; decides experiments' arms.")
]
UNCHANGED = {304: {"description": "Unchanged since the ETag in `If-None-Match`."}}
ZIP: dict[int, Any] = {200: {"content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}}}}


class ContextSkill(Schema):
    skill_id: str
    slug: str
    name: str
    description: str
    content: str
    content_hash: str


class Context(Schema):
    skills: list[ContextSkill]
    catalog: str


@router.get(f"{P}/context", response=Context, summary="Read every live skill", openapi_extra={"responses": UNCHANGED})
def context(request: ApiRequest, project_uuid: str, subject: Subject = "") -> HttpResponseBase:
    """The enabled live skills in the order of their slugs, and the `<available_skills>` catalog for a prompt."""
    listing = current_listing(request.auth.project_id, request.auth.decisions).for_subject(subject)
    chunks = partial(context_chunks, listing)
    return answer(request, listing.cache_key("context"), listing.digest, chunks, "application/json")


@router.get(f"{P}/bundle", summary="Download every live skill", openapi_extra={"responses": ZIP | UNCHANGED})
def bundle(request: ApiRequest, project_uuid: str, subject: Subject = "") -> HttpResponseBase:
    """A zip with a folder for each enabled live skill, named by its slug."""
    listing = current_listing(request.auth.project_id, request.auth.decisions).for_subject(subject)
    folders = ((skill.slug, folder) for skill, folder in with_folders(listing.skills))
    chunks = partial(bundle_chunks, folders)
    response = answer(request, listing.cache_key("bundle"), listing.folders_digest, chunks, "application/zip")
    response["Content-Disposition"] = 'attachment; filename="skills.zip"'
    return response
