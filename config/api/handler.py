"""The API's way through the server. A token is all that a route needs, so the pages' middleware is left out."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from django.core.exceptions import DisallowedHost, MiddlewareNotUsed
from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpRequest, HttpResponse
from django.urls import ResolverMatch, get_resolver
from django.utils.module_loading import import_string

from config.middleware import Handler
from skills.api.errors import error

MIDDLEWARE = [
    "config.monitoring.requests.observe",
    "django.middleware.security.SecurityMiddleware",
    "config.api.handler.json_only",
]
MAX_REMEMBERED_PATH = 300


def json_only(get_response: Handler) -> Handler:
    """Turns Django's own refusals into JSON too, and checks the host."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            return error(400, "Host: this server does not answer to that name. See SKILLGENE_URL.")
        response = get_response(request)
        if response.status_code >= 400 and not response.get("Content-Type", "").startswith("application/json"):
            allowed = response.get("Allow")
            response = error(response.status_code, f"{response.reason_phrase}.")
            if allowed:
                response["Allow"] = allowed
        return response

    return middleware


@lru_cache(maxsize=2048)
def _resolve(path: str) -> ResolverMatch:
    return get_resolver("config.api.urls").resolve(path)


class ApiHandler(WSGIHandler):
    @staticmethod
    def serves(path: str) -> bool:
        """A page's address ends with a slash, and a route's does not."""
        return path == "/projects" or (path.startswith("/projects/") and not path.endswith("/"))

    def load_middleware(self, is_async: bool = False) -> None:
        self._view_middleware: list[Any] = []
        self._template_response_middleware: list[Any] = []
        self._exception_middleware: list[Any] = []
        chain: Callable[..., Any] = convert_exception_to_response(self._get_response)  # type: ignore[attr-defined]
        for name in reversed(MIDDLEWARE):
            with suppress(MiddlewareNotUsed):
                chain = convert_exception_to_response(import_string(name)(chain))
        self._middleware_chain = chain

    def resolve_request(self, request: HttpRequest) -> ResolverMatch:
        resolve = _resolve if len(request.path_info) <= MAX_REMEMBERED_PATH else _resolve.__wrapped__
        request.resolver_match = resolve(request.path_info)
        return request.resolver_match
