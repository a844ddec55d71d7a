"""What wide.py times, on the database that this process is set to. Whatever a piece of work changes is undone."""

import io
import json
import shutil
import tempfile
import time
from contextlib import contextmanager, nullcontext, redirect_stdout
from functools import partial
from pathlib import Path
from typing import NamedTuple

import tests.benchmarks.standalone  # noqa: F401  # isort: skip

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client
from django.test.client import ClientHandler
from django.urls import reverse

from config.schema import ensure_schema
from genes.actions.index import refresh_index
from genes.admin import site
from genes.models import Gene, SearchText
from genes.pages.skills import SORTS, STATES
from tests.access.table import PROJECT, SKILL, G, World, page, route
from tests.access.test_access import ROWS, fill
from tests.api_client import make_token
from tests.benchmarks.large import History, generate, store
from tests.factories import fresh, make_gene, make_live, revise, skill_md
from tests.gitrepo import GitRepo

# The access table asks for each page once, and sends forms empty.
QUERIES = [
    *(f"/?state={state}" for state in STATES if state),
    *(f"/?sort={sort}" for sort in SORTS if sort),
    *(f"/?q={words}" for words in ("nowhere-at-all", "e", "浏", "s17", "use+abc")),
    *("/?source=none", "/?owner=nobody", "/?page=200", "/review/?page=100", "/review/skills/s100/"),
    *(f"/activity/?{query}" for query in ("kind=rollback", "skill=s1", "by=nobody", "until=2001-01-01", "format=csv")),
    *(f"/activity/live/?{query}" for query in ("page=100", "at=2001-01-01", "format=csv")),
]
VERDICT = {"seen": "{revision_id}:{selection_id}", "verdict": "select", "reason": "Read"}
MORE_ROWS = [
    *(page("GET", PROJECT + query, "viewer") for query in QUERIES),
    page("POST", PROJECT + "/review/skills/{slug}/?selected", "reviewer", VERDICT),
    route("GET", "/metrics?scraped", "agent", given=lambda world: {"token": settings.METRICS_TOKEN}),
]
# These answer with every skill or decision.
UNPAGED = ("/context", "/bundle", "index.json", "format=csv")
# Shared, because a new one takes longer to load its middleware than most requests take.
HANDLER = ClientHandler(enforce_csrf_checks=False)


class Item(NamedTuple):
    label: str
    # A context manager that yields the work to time. The work returns a status.
    prepare: object
    paged: bool = True


def build(skills):
    """The generated skills, one with a long history, the one that the access table expects, and a superuser."""
    ensure_schema()
    if User.objects.exists():
        return
    project = generate(skills)
    depth = max(120, skills // 5)
    store([History(project, "long", skills * 2, depth, depth * 5 // 2)])
    gene = make_gene(project)
    make_live(revise(gene, "Second."))
    revise(gene, "Third.")
    refresh_index(project.pk)
    User.objects.create_superuser("admin")


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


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
        names = {"project": Gene.objects.get(skill_slug="s0").project_id}
        if "{row}" in query:
            names["row"] = model._default_manager.values_list("pk", flat=True).first()
        yield partial(send, signed_in(), "GET", address + query.format_map(names))


def admin_pages():
    for model, admin in site._registry.items():
        queries = ["", "?q=nowhere", "?q=s17", "?o=2", *(["{row}/change/"] if model._default_manager.exists() else [])]
        queries += [
            f"?{name}__project_uuid__exact={{project}}" for name in admin.list_filter if str(name).endswith("project")
        ]
        queries += [f"?{name}__lt=2001-01-01T00:00Z" for name in admin.list_filter if str(name).endswith("_at")]
        for query in queries:
            yield Item(f"admin {model._meta.model_name} {query}", partial(admin_page, model, query))


def run(*arguments):
    with redirect_stdout(io.StringIO()):
        call_command(*map(str, arguments), stderr=io.StringIO())
    return "ok"


@contextmanager
def command(*arguments, before=(), within=undone):
    """{folder} is an empty folder but for `repo`, with 50 skills, and `rows.json`, with as many as the project."""
    folder = Path(tempfile.mkdtemp(dir=settings.DATA_DIR))
    GitRepo(folder / "repo").commit({f"git-{n}/SKILL.md": skill_md(name=f"git-{n}") for n in range(50)})
    texts = (skill_md(f"Step {n}. " * 400, f"row-{n}") for n in range(Gene.objects.count()))
    (folder / "rows.json").write_text(json.dumps([{"slug": f"row-{n}", "content": t} for n, t in enumerate(texts)]))
    with within():
        if before:
            run(*fill(list(before), {"folder": folder}))
        yield partial(run, *fill(list(arguments), {"folder": folder}))
    shutil.rmtree(folder)


@contextmanager
def first_search():
    with request(page("GET", PROJECT + "/?q=first", "viewer"), "s0") as work:
        SearchText.objects.all().delete()
        Gene.objects.update(in_search=False)
        yield work


def commands():
    sync, export = ("sync_skills", "{folder}/repo"), ("export_skills", "{folder}/out")
    yield Item("command create_token", partial(command, "create_token", "ci", "--role", "agent"))
    yield Item("command create_user", partial(command, "create_user", "ada", "--role", "viewer"))
    yield Item("command sync_skills, 50 new skills", partial(command, *sync))
    yield Item("command sync_skills, unchanged", partial(command, *sync, before=sync))
    yield Item("command migrate_skills, nothing to do", partial(command, "migrate_skills"), paged=False)
    yield Item("command migrate_skills", partial(command, "migrate_skills", "{folder}/rows.json"), paged=False)
    yield Item("command export_skills", partial(command, *export), paged=False)
    yield Item("command export_skills, unchanged", partial(command, *export, before=export), paged=False)
    yield Item("command verify", partial(command, "verify", within=nullcontext), paged=False)
    if connection.vendor == "sqlite":
        yield Item("command backup", partial(command, "backup", "{folder}/copy", within=nullcontext), paged=False)
    yield Item("first search, with no index", first_search, paged=False)


def items():
    settings.METRICS_TOKEN = "wide"
    return {item.label: item for item in [*requests(), *admin_pages(), *commands()]}


def cpu_seconds():
    """This process's, and that of its PostgreSQL backend if Linux runs it on this machine."""
    seconds = time.process_time()
    if connection.vendor == "postgresql" and connection.settings_dict["HOST"] in ("", "localhost", "127.0.0.1"):
        backend = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat")
        seconds += int(backend.read_text().split()[0]) / 1e9 if backend.exists() else 0
    return seconds


def measure(item, repeats, patience=1.0):
    """The status, and each run's (wall, CPU) seconds. A read is repeated on one state, so that it meets warm caches."""
    runs, began = [], time.perf_counter()
    reads = item.label.startswith(("GET", "admin"))

    def wanted():
        return len(runs) < repeats and (len(runs) < 1 + reads or time.perf_counter() - began < patience)

    while wanted():
        with item.prepare() as work:
            while True:
                cpu, wall = cpu_seconds(), time.perf_counter()
                status = work()
                runs.append((time.perf_counter() - wall, cpu_seconds() - cpu))
                if not (reads and wanted()):
                    break
    return status, runs
