"""What wide.py times, on the database that this process is set to. Whatever a piece of work changes is undone."""

from contextlib import contextmanager
from functools import partial

import tests.benchmarks.standalone  # noqa: F401  # isort: skip

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, models
from django.test import Client
from django.test.client import ClientHandler
from django.urls import reverse

from config.schema import ensure_schema
from genes.actions.index import refresh_index
from genes.admin import site
from genes.models import Event, Gene, GeneEvaluation, GeneRevision, Outcome, Run
from genes.pages.skills import SORTS, STATES
from skills.access import OPERATOR
from skills.sql import run_sql
from tests.access.table import PROJECT, SKILL, G, World, page, route
from tests.access.test_access import ROWS, fill
from tests.api_client import make_token
from tests.benchmarks.large import WORDS, History, generate, store
from tests.benchmarks.large_use import use
from tests.benchmarks.wide_commands import commands
from tests.benchmarks.wide_item import Item, undone
from tests.evidence import SUITE, configure
from tests.factories import fresh, make_gene, make_live, revise

# The access table asks for each page once, and sends forms empty.
QUERIES = [
    *(f"/?state={state}" for state in STATES if state),
    *(f"/?sort={sort}" for sort in SORTS if sort),
    *(f"/?q={words}" for words in ("nowhere-at-all", "e", "浏", "s17", "use+abc", "qzx", WORDS[0], WORDS[-1])),
    *(f"/?q=e&{query}" for query in ("sort=changed", "state=waiting", "page=5")),
    *("/?source=none", "/?owner=nobody", "/?page=200", "/review/?page=100", "/review/skills/s100/"),
    *(f"/activity/?{query}" for query in ("kind=rollback", "skill=s1", "by=nobody", "until=2001-01-01", "format=csv")),
    *(f"/activity/live/?{query}" for query in ("after=s8", "at=2001-01-01", "format=csv")),
    "/evolver/?page=100",
]
VERDICT = {"seen": "{revision_id}:{selection_id}", "verdict": "select", "reason": "Read"}


def trusting(world):
    configure(world.gene, suite=SUITE, trusted=[OPERATOR.key], automatic=True)
    return {}


MORE_ROWS = [
    route("GET", G + "/policy?automatic", "viewer", given=trusting),
    *(page("GET", PROJECT + query, "viewer") for query in QUERIES),
    page("POST", PROJECT + "/review/skills/{slug}/?selected", "reviewer", VERDICT),
    route("GET", "/metrics?scraped", "agent", given=lambda world: {"token": settings.METRICS_TOKEN}),
]
# These answer with every skill or decision.
UNPAGED = ("/context", "/bundle", "index.json", "format=csv")
# Shared, because a new one takes longer to load its middleware than most requests take.
HANDLER = ClientHandler(enforce_csrf_checks=False)


def build(skills):
    """The generated skills, one with a long history, the one that the access table expects, and a superuser."""
    ensure_schema()
    depth = max(120, skills // 5)
    if not User.objects.exists():
        project = generate(skills)
        store([History(project, "long", skills * 2, depth, depth * 5 // 2)])
        gene = make_gene(project)
        make_live(revise(gene, "Second."))
        revise(gene, "Third.")
        User.objects.create_superuser("admin")
    if not Run.objects.exists():
        use(Gene.objects.filter(skill_slug__startswith="s"))
        use(Gene.objects.filter(skill_slug="long"), outcomes=depth * 10, experiments=depth // 4, runs=depth // 2)
    if outdated := Gene.objects.filter(in_search=False).first():
        refresh_index(outdated.project_id)
        if connection.vendor == "postgresql":
            # As autovacuum would in a while.
            run_sql("VACUUM ANALYZE")


def send(client, method, address, body=None, **options):
    response = getattr(client, method.lower())(address, body, **options)
    for _ in response:
        pass
    return response.status_code


def new_client(**options):
    client = Client(SERVER_NAME="localhost", **options)
    client.handler = HANDLER
    return client


def signed_in():
    client = new_client()
    client.force_login(User.objects.get(username="admin"))
    return client


@contextmanager
def request(row, slug):
    with undone():
        gene = Gene.objects.get(skill_slug=slug)
        project = gene.project
        names = {"project": project.slug, "project_uuid": project.pk, "slug": slug, "gene_id": gene.pk}
        names |= {"skill_id": gene.skill_id, "revision_id": gene.waiting_revision_id, "selection_id": gene.selection_id}
        names |= row.given(World(project, fresh(gene))) if row.given else {}
        client, options = signed_in(), {}
        if row.by_token:
            headers = {"Authorization": f"Bearer {names.get('token') or make_token(project, 'owner')}", "Accept": "*/*"}
            client = new_client(headers=headers)
            options = {} if row.method == "GET" else {"content_type": "application/json"}
        yield partial(send, client, row.method, fill(row.address, names), fill(row.body or {}, names), **options)


def requests():
    for row in [*ROWS, *MORE_ROWS]:
        label = str(row).replace(SKILL, "SKILL").replace(PROJECT, "PROJECT").replace(G, "GENE")
        yield Item(label, partial(request, row, "tide-table"), not row.address.endswith(UNPAGED))
        if row.address.startswith((SKILL, G)) and (row.method == "GET" or row.by_token):
            yield Item(f"{label} (long history)", partial(request, row, "long"))


@contextmanager
def admin_page(model, query):
    with undone():
        address = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        gene = Gene.objects.get(skill_slug="long")
        names = {"project": gene.project_id, "gene": gene.pk}
        if "{row}" in query:
            names["row"] = model._default_manager.values_list("pk", flat=True).first()
        yield partial(send, signed_in(), "GET", address + query.format_map(names))


def admin_filters(model, admin):
    fields = {field.name: field for field in model._meta.fields}
    yield from ["gene={gene}"] if "gene" in fields else []
    for name in admin.list_filter:
        if isinstance(name, type):
            yield f"{name.parameter_name}=yes"
        elif isinstance(name, tuple):
            yield f"{name[0]}__isempty=0"
        elif name.endswith("project"):
            yield f"{name}__project_uuid__exact={{project}}"
        elif isinstance(fields[name], models.DateField):
            yield f"{name}__lt=2001-01-01T00:00Z"
        else:
            yield f"{name}__exact={fields[name].choices[-1][0] if fields[name].choices else 0}"


def admin_pages():
    for model, admin in site._registry.items():
        queries = ["", "?q=nowhere", "?q=s17", "?q=e", "?o=2", f"?o=-{len(admin.list_display) - 1}"]
        queries += ["{row}/change/"] if model._default_manager.exists() else []
        for query in [*queries, *(f"?{each}" for each in admin_filters(model, admin))]:
            yield Item(f"admin {model._meta.model_name} {query}", partial(admin_page, model, query))
    for model in (GeneRevision, GeneEvaluation, Event, Outcome):
        query = "?q=nowhere&every_row=1"
        yield Item(f"admin {model._meta.model_name} {query}", partial(admin_page, model, query), paged=False)


@contextmanager
def first_search():
    with request(page("GET", PROJECT + "/?q=first", "viewer"), "s0") as work:
        for table in ("genes_sheetpart", "genes_searchtext"):
            run_sql(f"DELETE FROM {table}")
        Gene.objects.update(in_search=False)
        yield work


def items():
    settings.METRICS_TOKEN = "wide"
    unindexed = Item("first search, with no index", first_search, paged=False)
    return {item.label: item for item in [*requests(), *admin_pages(), *commands(), unindexed]}
