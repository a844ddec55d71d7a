from skills.models.feed import Feed
from tests.access.table import ANYONE, PROJECT, SIGNED_IN, P, form, page, route

FEED = "{feed}/.well-known/agent-skills/"


def feed(world):
    return {"feed": Feed.objects.get_or_create(project=world.project)[0].get_absolute_url()}


ROWS = [
    route("GET", P + "/context", "agent"),
    route("GET", P + "/bundle", "agent"),
    route("POST", "/mcp", SIGNED_IN, {"jsonrpc": "2.0", "id": 1, "method": "ping"}),
    # The secret is in the address.
    page("GET", FEED + "index.json", ANYONE, given=feed),
    page("GET", FEED + "{slug}.zip", ANYONE, given=feed),
    page("GET", PROJECT + "/connect/", "viewer"),
    *form(PROJECT + "/connect/feed/create/", "owner"),
    *form(PROJECT + "/connect/feed/revoke/", "owner", feed),
]
