"""Hands one WSGI request to the SDK's ASGI application. Nothing outlives it, so any process can take the next."""

from functools import cache

import httpx
from asgiref.sync import async_to_sync
from django.http import HttpRequest, HttpResponse
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations

from skills.api.errors import error
from skills.delivery.listing import Listing
from skills.delivery.mcp.files import LISTING
from skills.delivery.mcp.resources import LiveSkills
from skills.delivery.mcp.tools import TOOLS

MAX_BODY_BYTES = 1024 * 1024
INSTRUCTIONS = (
    "This server holds the team's reviewed skills. Call list_skills to see them. When one fits the task, "
    "call load_skill and follow it; read_skill_file fetches the files that it mentions."
)


@cache
def _server() -> MCPServer:
    # A subscription would hold one of the web server's few threads for as long as its client stayed.
    server = MCPServer(
        "skillgene", instructions=INSTRUCTIONS, extensions=[LiveSkills()], subscriptions=False, log_level=None
    )
    for tool in TOOLS:
        server.add_tool(
            tool, annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False), structured_output=False
        )
    return server


def serve(request: HttpRequest, listing: Listing) -> HttpResponse:
    if len(body := request.read(MAX_BODY_BYTES + 1)) > MAX_BODY_BYTES:
        return error(413, f"body: is larger than {MAX_BODY_BYTES:,} bytes.")
    headers = [
        (name.encode("latin-1"), value.encode("latin-1"))
        for name, value in request.headers.items()
        if name.lower().startswith(("accept", "content-type", "mcp-"))
    ]
    mark = LISTING.set(listing)
    try:
        reply = async_to_sync(_forward)(body, headers)
    finally:
        LISTING.reset(mark)
    return HttpResponse(reply.content, status=reply.status_code, content_type=reply.headers.get("Content-Type"))


async def _forward(body: bytes, headers: list[tuple[bytes, bytes]]) -> httpx.Response:
    # That check guards servers that ask for no token; a page in a browser has none to send.
    security = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app = _server().streamable_http_app(stateless_http=True, json_response=True, transport_security=security)
    request = httpx.Request("POST", "http://localhost/mcp", content=body, headers=headers)
    async with app.router.lifespan_context(app):
        reply = await httpx.ASGITransport(app).handle_async_request(request)
        await reply.aread()
    return reply
