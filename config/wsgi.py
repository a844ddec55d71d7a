"""The WSGI application. `serve` runs it; so can any other WSGI server."""

import os
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import JsonResponse
from django.utils.module_loading import import_string

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
_pages = get_wsgi_application()
# It imports models, so it can load only now that Django is set up.
_api = import_string("config.api.handler.ApiHandler")()

PROBES = {"/healthz", "/readyz"}


def application(environ: Any, start_response: Any) -> Iterable[bytes]:
    if environ["PATH_INFO"] in PROBES:
        # An orchestrator asks by whatever address it gave the container, which no list of allowed hosts can know.
        environ["HTTP_HOST"] = "localhost"
    if "HTTP_TRANSFER_ENCODING" in environ or environ.get("CONTENT_LENGTH"):
        start_response = partial(_close_if_refused, start_response)
    if "HTTP_TRANSFER_ENCODING" in environ and not _measure_body(environ):
        refusal = JsonResponse({"detail": f"The request is over {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes."})
        start_response("413 Content Too Large", list(refusal.items()))
        return [refusal.content]
    handler = _api if _api.serves(environ["PATH_INFO"]) else _pages
    response: Any = handler(environ, start_response)
    if response.streaming:
        return response  # type: ignore[no-any-return]
    # Granian sends a list in one write, and anything else through a slower channel of chunks.
    with closing(response):
        return [response.content]


def _close_if_refused(start_response: Any, status: str, headers: list[tuple[str, str]]) -> Any:
    """A refusal may leave the body unread, and granian then drops the connection. A client must not reuse it."""
    return start_response(status, [*headers, ("Connection", "close")] if status >= "400" else headers)


def _measure_body(environ: Any) -> bool:
    """Give a chunked body its length, without which Django reads it as empty. False if it is too large."""
    body = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
    environ |= {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))}
    return len(body) <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE
