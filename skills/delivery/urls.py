"""Delivery in other people's protocols: the discovery feed and MCP."""

from functools import partial

from django.http import HttpRequest, HttpResponseBase
from django.urls import include, path, re_path
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from skills.api.errors import error
from skills.delivery.answers import answer
from skills.delivery.feed import archive_chunks, index_chunks
from skills.delivery.listing import Listing, current_listing
from skills.delivery.split import MAX_SUBJECT_LENGTH
from skills.errors import Refused
from skills.models.feed import Feed
from skills.text import storable
from skills.tokens import authenticate

NO_FEED = "There is no such feed. Its address may have been revoked."


def _feed_listing(feed_id: str, secret: str) -> Listing | None:
    feed = Feed.objects.select_related("project").filter(pk=feed_id).first()
    if feed and constant_time_compare(feed.secret, secret):
        return current_listing(feed.project_id, feed.project.decisions)
    return None


@require_safe
def feed_index(request: HttpRequest, feed_id: str, secret: str) -> HttpResponseBase:
    if not (listing := _feed_listing(feed_id, secret)):
        return error(404, NO_FEED)
    chunks = partial(index_chunks, listing)
    return answer(request, ("index", listing.project_id), listing.digest, chunks, "application/json")


@require_safe
def feed_archive(request: HttpRequest, feed_id: str, secret: str, slug: str) -> HttpResponseBase:
    if not (listing := _feed_listing(feed_id, secret)):
        return error(404, NO_FEED)
    if not (skill := listing.by_slug.get(slug)):
        return error(404, "No such skill is live.")
    chunks = partial(archive_chunks, skill)
    return answer(request, ("archive", skill.skill_id), skill.content_hash, chunks, "application/zip")


@csrf_exempt
@require_POST
def mcp(request: HttpRequest) -> HttpResponseBase:
    """Any role may read live skills, and the token names the project."""
    try:
        caller = authenticate(request.META.get("HTTP_AUTHORIZATION", ""))
        subject = storable(request.GET.get("subject", ""), "subject", MAX_SUBJECT_LENGTH)
    except Refused as refusal:
        return error(refusal.status, str(refusal))
    from skills.delivery.mcp.bridge import serve

    return serve(request, current_listing(caller.project_id, caller.decisions).for_subject(subject))


feed_files = [
    path("index.json", feed_index, name="feed_index"),
    path("<str:slug>.zip", feed_archive, name="feed_archive"),
]
urlpatterns = [
    re_path(r"^feeds/(?P<feed_id>[0-9a-f]+)/(?P<secret>[0-9a-f]+)/\.well-known/agent-skills/", include(feed_files)),
    path("mcp", mcp, name="mcp"),
]
