"""Mounts the `router` of every module in skills.api and genes.api."""

import pkgutil
from importlib import import_module
from typing import Any

from django.http import HttpRequest
from ninja import NinjaAPI
from ninja.operation import Operation

from skills.access import Role
from skills.api.auth import needs
from skills.api.errors import handle_errors

PACKAGES = ("skills.api", "genes.api")
DESCRIPTION = (
    "JSON, with `Authorization: Bearer TOKEN`. Ids are opaque. Lists come newest first; follow `next` for more. "
    "A refusal has a `detail` that names the field and the cause, and changes nothing."
)
REFUSALS = {
    401: "No valid token.",
    403: "The token's role is too low.",
    404: "Unknown, or another project's.",
    409: "Stale, or not allowed in this state.",
    413: "Too large.",
    422: "Invalid.",
}
ERROR = {"type": "object", "title": "Error", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}


class Api(NinjaAPI):
    def operations(self) -> list[Operation]:
        views = (view for router in self._get_bound_routers() for view in router.path_operations.values())
        return [operation for view in views for operation in view.operations]

    def create_temporal_response(self, request: HttpRequest) -> Any:
        """Every route makes its own response, so Ninja need not make one for it to fill in."""

    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    def get_openapi_schema(self, **options: Any) -> Any:
        """Adds what every route shares: its lowest role, and the refusals."""
        schema = super().get_openapi_schema(**options)
        schema["components"]["schemas"]["Error"] = ERROR
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        guards = {self.get_openapi_operation_id(each): each.auth_callbacks for each in self.operations()}
        for methods in schema["paths"].values():
            for route in methods.values():
                for guard in guards.get(route["operationId"], ()):
                    route["x-role"] = getattr(guard, "role", "")
                for status, meaning in REFUSALS.items():
                    route["responses"].setdefault(status, {"description": meaning, "content": content})
        return schema


# A route that names no role is for owners, so that forgetting one opens nothing.
api = Api(
    title="Skillgene", version="1", description=DESCRIPTION, urls_namespace="api", docs_url=None, auth=needs(Role.OWNER)
)
handle_errors(api)

for package in PACKAGES:
    for found in pkgutil.iter_modules(import_module(package).__path__, f"{package}."):
        if router := getattr(import_module(found.name), "router", None):
            api.add_router("", router)
