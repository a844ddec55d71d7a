"""How to give an agent this project's live skills."""

from shlex import quote

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from genes.actions.feed import create_feed, revoke_feed
from genes.pages.base import PageRequest, project_page, show
from skills.access import Role
from skills.delivery.feed import dropped_skills
from skills.delivery.listing import current_listing
from skills.models.feed import Feed

CLIENTS = {"claude-code": "Claude Code", "codex": "Codex", "http": "Plain HTTP"}
FOLDERS = {"claude-code": ".claude/skills", "codex": ".agents/skills"}
DROPPED_SHOWN = 200
BEARER = '"Authorization: Bearer $SKILLGENE_TOKEN"'


@project_page()
def connect(request: PageRequest) -> HttpResponse:
    project, client = request.project, _client(request)
    listing = current_listing(project.pk, project.decisions)
    feed = Feed.objects.filter(project=project).first()
    dropped = dropped_skills(listing) if client in FOLDERS else {}
    context = {
        "clients": CLIENTS,
        "client": client,
        "folder": FOLDERS.get(client),
        "commands": _commands(request, client, feed),
        "live_count": len(listing.skills),
        "feed": feed,
        "dropped": list(dropped.items())[:DROPPED_SHOWN],
        "dropped_count": len(dropped),
    }
    return show(request, "connect/page.html", context)


@project_page(Role.OWNER, post=Role.OWNER)
def turn_feed_on(request: PageRequest) -> HttpResponse:
    if request.method == "POST":
        create_feed(project=request.project, actor=request.actor)
    return _back(request, "#feed")


@project_page(Role.OWNER, post=Role.OWNER)
def turn_feed_off(request: PageRequest) -> HttpResponse:
    if request.method == "POST":
        revoke_feed(project=request.project, actor=request.actor)
        messages.success(request, "The feed's address no longer works. Skills that were installed from it stay.")
    return _back(request)


def _client(request: PageRequest) -> str:
    client = request.GET.get("client", "")
    return client if client in CLIENTS else "claude-code"


def _back(request: PageRequest, fragment: str = "") -> HttpResponse:
    return redirect(f"{reverse('connect', args=[request.project.slug])}?client={_client(request)}{fragment}")


def _commands(request: PageRequest, client: str, feed: Feed | None) -> dict[str, str]:
    server = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    api, mcp = f"{server}/projects/{request.project.pk}", quote(server + reverse("mcp"))
    commands = {
        "token": "export SKILLGENE_TOKEN=paste-it-here",
        "mcp_url": server + reverse("mcp"),
        "context": f"curl --fail -H {BEARER} {quote(f'{api}/context')}",
        "bundle": f"curl --fail -H {BEARER} -o skills.zip {quote(f'{api}/bundle')}",
    }
    if client not in FOLDERS:
        return commands
    commands["export"] = f"skillgene export_skills {FOLDERS[client]} --url {quote(server)}"
    commands["mcp"] = (
        f"codex mcp add skillgene --url {mcp} --bearer-token-env-var SKILLGENE_TOKEN"
        if client == "codex"
        else f"claude mcp add --transport http skillgene {mcp} --header {BEARER}"
    )
    # The address outlasts a membership, so only those who can revoke it see it.
    if feed and request.actor.has(Role.OWNER):
        address = quote(server + feed.get_absolute_url())
        commands["feed"] = f"DISABLE_TELEMETRY=1 DO_NOT_TRACK=1 npx skills add {address} --agent {client}"
    return commands


urlpatterns = [
    path("connect/", connect, name="connect"),
    path("connect/feed/create/", turn_feed_on, name="create_feed"),
    path("connect/feed/revoke/", turn_feed_off, name="revoke_feed"),
]
