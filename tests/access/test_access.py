"""Every route and page, against every role, an owner of another project and a stranger."""

import re
from importlib import import_module
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, resolve, reverse

from config.api.root import api
from genes.actions.projects import ensure_project
from genes.admin import site
from skills.access import RANK
from tests.access.table import ANYONE, NOBODY, SIGNED_IN, SUPERUSER, World
from tests.api_client import Api
from tests.factories import fresh, make_live, make_member, revise

FILES = sorted(Path(__file__).parent.glob("rows_*.py"))
ROWS = [row for file in FILES for row in import_module(f"tests.access.{file.stem}").ROWS]
# Both only ever answer 404.
NOT_ROUTES = {"api-root", "no_route"}


@pytest.fixture
def names(project, gene):
    """Makes what a row's address and body may name."""
    selection = make_live(revise(gene, "Second."))
    known = {"project": project.slug, "project_uuid": project.pk, "slug": gene.skill_slug, "gene_id": gene.pk}
    known |= {"skill_id": gene.skill_id, "revision_id": revise(gene, "Third.").pk, "selection_id": selection.pk}
    return lambda row: known | (row.given(World(project, fresh(gene))) if row.given else {})


def client_of(row, project, role):
    if row.by_token:
        return Api(project, role)
    client = Client()
    client.force_login(make_member(project, role, f"{project.slug}-{role}"))
    return client


def fill(value, names):
    if isinstance(value, dict):
        return {key: fill(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [fill(item, names) for item in value]
    return value.format_map(names) if isinstance(value, str) else value


def attempt(client, row, names):
    """How the request fares: "in", or the status that turned it away. Whatever it changed is undone."""
    address, body = fill(row.address, names), fill(row.body or {}, names)
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        if row.method == "GET":
            response = client.get(address)
        else:
            options = {"content_type": "application/json", "headers": {"Accept": "*/*"}} if row.by_token else {}
            response = getattr(client, row.method.lower())(address, body, **options)
        transaction.set_rollback(True)
    status = 401 if "login/?next=" in response.get("Location", "") else response.status_code
    if status < 400 or (row.method != "GET" and not (row.by_token and row.body) and status in (400, 409, 422)):
        return "in"
    writes = [
        query["sql"] for query in queries if any(verb in query["sql"][:20] for verb in ("INSERT", "UPDATE", "DELETE"))
    ]
    assert [sql for sql in writes if "last_used_at" not in sql] == []
    return status


def expected(row, caller):
    if row.role == ANYONE:
        return "in"
    if caller == "stranger" or row.role == NOBODY:
        return 401
    if row.role == SIGNED_IN:
        return "in"
    if caller == "outsider" and "{project" in row.address:
        return 404
    return "in" if row.role != SUPERUSER and RANK[caller] >= RANK[row.role] else 403


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_who_gets_in(row, project, names):
    names = names(row)
    clients = {role: client_of(row, project, role) for role in RANK}
    clients |= {"outsider": client_of(row, ensure_project(slug="elsewhere"), "owner"), "stranger": Client()}

    outcomes = {caller: attempt(client, row, names) for caller, client in clients.items()}

    assert outcomes == {caller: expected(row, caller) for caller in clients}


def names_something_inside(row):
    path = row.address.partition("?")[0]
    return "{project" in path and path.count("{") > 1


@pytest.mark.parametrize("row", [*filter(names_something_inside, ROWS)], ids=str)
def test_an_id_does_not_work_under_another_project(row, names):
    elsewhere = ensure_project(slug="elsewhere")
    mixed = names(row) | {"project": elsewhere.slug, "project_uuid": elsewhere.pk}

    assert attempt(client_of(row, elsewhere, "owner"), row, mixed) == 404


def test_the_admin_is_for_superusers(client_as):
    owner = client_as("owner")
    User.objects.update(is_staff=True)
    addresses = [
        reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist") for model in site._registry
    ]

    assert {owner.get(address).url.partition("?")[0] for address in ["/admin/", *addresses]} == {"/admin/login/"}


def patterns(resolver, above=()):
    for entry in resolver.url_patterns:
        if not isinstance(entry, URLResolver):
            yield "".join(str(each.pattern).removeprefix("^") for each in (*above, entry)), entry
        elif entry.app_name != "admin":
            yield from patterns(entry, (*above, entry))


def test_no_route_or_page_is_missing_from_the_table(names, client_as):
    listed, owner = {}, client_as("owner")
    for row in ROWS:
        with transaction.atomic():
            address = fill(row.address, names(row))
            match = resolve(address.partition("?")[0])
            methods = listed.setdefault(match.route.removeprefix("^"), set())
            methods.add(row.method)
            # A page does not declare its methods, so ask it.
            if not row.by_token and row.role != ANYONE and owner.post(address).status_code != 405:
                assert any(other.method == "POST" and other.address == row.address for other in ROWS), f"POST {address}"
            transaction.set_rollback(True)
    served = {route for route, entry in patterns(get_resolver()) if entry.name not in NOT_ROUTES}
    assert served - listed.keys() == set()

    def without_names(path):
        return re.sub(r"[<{].*?[>}]", "*", path.removeprefix("/"))

    tested = {(method, without_names(route)) for route, methods in listed.items() for method in methods}
    offered = {(method, without_names(each.path)) for each in api.operations() for method in each.methods}
    assert offered - tested == set()
