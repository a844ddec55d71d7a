"""Static files whose addresses change with their content, so that a browser fetches each of them once."""

import hashlib
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware

FOREVER = "max-age=31536000, public, immutable"


@cache
def version(name: str) -> str:
    found = finders.find(name)
    return hashlib.sha256(Path(found).read_bytes()).hexdigest()[:10] if found else ""


class Storage(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        return f"{super().url(name)}?v={version(name or '')}"


class Middleware(WhiteNoiseMiddleware):  # type: ignore[misc]
    def serve(self, static_file: object, request: HttpRequest) -> HttpResponseBase:
        response: HttpResponseBase = super().serve(static_file, request)
        # During an upgrade, another server may have named a version that this one does not have.
        if request.GET.get("v") == version(request.path_info.removeprefix(self.static_prefix)):
            response["Cache-Control"] = FOREVER
        return response
