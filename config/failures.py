"""The answer to a request that raised an exception, in a view or in any middleware."""

import sys

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers
from django.utils.log import log_response
from django.views import defaults

from config.api.handler import ApiHandler
from skills.api.errors import error
from skills.outages import explain, outage

RETRY_SECONDS = 5


def server_error(request: HttpRequest) -> HttpResponse:
    failure = sys.exception()
    if not (failure and (summary := outage(failure))):
        return defaults.server_error(request)
    message = f"{summary} Try again shortly."
    if ApiHandler.serves(request.path_info) or request.path_info in ("/evaluations/import", "/mcp"):
        response = error(503, message)
    else:
        # Without the request, because showing who is signed in would need the database.
        response = HttpResponse(render_to_string("503.html", {"message": message}), status=503)
    response["Retry-After"] = RETRY_SECONDS
    add_never_cache_headers(response)
    # One line in place of Django's traceback, which every request of an outage would repeat.
    log_response("%s", explain(failure), response=response, request=request)
    return response
