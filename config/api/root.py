"""Mounts the `router` of every module in skills.api and genes.api."""

import pkgutil
from importlib import import_module

from ninja import NinjaAPI

from skills.access import Role
from skills.api.auth import needs
from skills.api.errors import handle_errors

PACKAGES = ("skills.api", "genes.api")

# A route that names no role is for owners, so that forgetting one opens nothing.
api = NinjaAPI(title="Skillgene", version="1", urls_namespace="api", docs_url=None, auth=needs(Role.OWNER))
handle_errors(api)

for package in PACKAGES:
    for found in pkgutil.iter_modules(import_module(package).__path__, f"{package}."):
        if router := getattr(import_module(found.name), "router", None):
            api.add_router("", router)
