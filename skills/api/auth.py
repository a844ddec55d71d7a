"""A route names its lowest role with `auth=needs(Role.VIEWER)`, and finds its caller in `request.auth`."""

from django.http import HttpRequest
from ninja.security.base import AuthBase

from skills.errors import Invalid, NotFound
from skills.tokens import Caller, authenticate

P = "/projects/{project_uuid}"


class ApiRequest(HttpRequest):
    auth: Caller


class BearerToken(AuthBase):
    """Checks the token, the project in the path and the role, all before the body is read."""

    openapi_type = "http"
    openapi_scheme = "bearer"

    def __init__(self, role: str) -> None:
        super().__init__()
        self.role = role

    def __call__(self, request: HttpRequest) -> Caller:
        caller = authenticate(request.META.get("HTTP_AUTHORIZATION", ""))
        named = request.resolver_match.kwargs.get("project_uuid") if request.resolver_match else None
        if named is not None and str(named).lower().replace("-", "") != caller.project_id.hex:
            raise NotFound("project_uuid: no such project.")
        caller.actor.require(self.role, caller.project_id)
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            raise Invalid("The address holds a NUL character.")
        return caller


def needs(role: str) -> BearerToken:
    return BearerToken(role)
