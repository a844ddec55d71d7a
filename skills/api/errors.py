"""Every refusal is JSON with one sentence in `detail`."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from skills.api.bodies import answer
from skills.errors import Refused

MAX_DETAIL, MAX_FAULTS = 2000, 10


def error(status: int, detail: str) -> HttpResponse:
    response = answer({"detail": detail[:MAX_DETAIL]}, status)
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def _refused(request: HttpRequest, refusal: Any) -> HttpResponse:
    return error(refusal.status, str(refusal))


def _not_found(request: HttpRequest, missing: Any) -> HttpResponse:
    return error(404, str(missing) or "Not found.")


def _too_large(request: HttpRequest, _: Any) -> HttpResponse:
    return error(413, f"body: is larger than {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes.")


def _unreadable(request: HttpRequest, failure: Any) -> HttpResponse:
    if failure.status_code == 400 and failure.__cause__:
        return error(422, f"body: is not JSON in UTF-8 ({failure.__cause__}).")
    return error(failure.status_code, str(failure))


def _invalid(request: HttpRequest, failure: Any) -> HttpResponse:
    return error(422, " ".join(map(_describe, failure.errors[:MAX_FAULTS])))


def _describe(fault: Mapping[str, Any]) -> str:
    # A location starts with where the value came from and, for a body, the name of the route's argument.
    source, *place = fault["loc"]
    field = ".".join(map(str, place[1:] if source == "body" else place)) or source
    causes = {"missing": "is required", "extra_forbidden": "is not a known field", "model_type": "must be an object"}
    cause = causes.get(fault["type"]) or fault["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return f"{field}: {cause.rstrip('.')}."


def handle_errors(api: NinjaAPI) -> None:
    api.add_exception_handler(Refused, _refused)
    api.add_exception_handler(Http404, _not_found)
    api.add_exception_handler(RequestDataTooBig, _too_large)
    api.add_exception_handler(HttpError, _unreadable)
    api.add_exception_handler(ValidationError, _invalid)
