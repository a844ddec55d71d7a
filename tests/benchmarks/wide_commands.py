"""The commands that wide.py times."""

import io
import json
import os
import shutil
import tempfile
from contextlib import contextmanager, nullcontext, redirect_stdout
from functools import partial
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from genes.evolver import criteria
from genes.models import Gene
from genes.runner.cases import CASES_FILE
from skills.sql import run_sql
from tests.access.test_access import fill
from tests.benchmarks.wide_item import Item, undone
from tests.factories import make_gene, revise, skill_md
from tests.gitrepo import GitRepo
from tests.model_server import scripted_model
from tests.server import Server

CASE = {"prompt": "Which port?", "expectations": [{"contains": "dover"}]}
ANSWERS = {
    "Step": {"action": "answer", "text": "Dover"},
    "Outline": {"name": "Double It", "description": "Doubles a number.", "input": "nothing"},
    "Method": {"method": "python"},
    "Approach": {"kind": "value"},
    "Function": {"python_code": "def solve(n): return n * 2"},
}


def run(*arguments):
    with redirect_stdout(io.StringIO()):
        call_command(*map(str, arguments), stderr=io.StringIO())
    return "ok"


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder:
        yield Path(folder)


@contextmanager
def command(*arguments, given=lambda folder: None, before=(), within=undone):
    """{folder} is empty but for what `given` puts there."""
    with scratch() as folder, within():
        given(folder)
        if before:
            run(*fill(list(before), {"folder": folder}))
        yield partial(run, *fill(list(arguments), {"folder": folder}))


def repository(folder):
    GitRepo(folder / "repo").commit({f"git-{n}/SKILL.md": skill_md(name=f"git-{n}") for n in range(50)})


def old_rows(folder):
    """As many as the project has skills."""
    with (folder / "rows.json").open("w") as file:
        for n in range(Gene.objects.count()):
            row = {"slug": f"row-{n}", "content": skill_md(f"Step {n}. " * 400, f"row-{n}")}
            file.write(("," if n else "[") + json.dumps(row))
        file.write("]")


def junit_report(folder):
    cases = "".join(f'<testcase name="case-{n}" time="0.1"/>' for n in range(100))
    (folder / "report.xml").write_text(f'<testsuite name="nightly">{cases}</testsuite>')


def skill_with_cases(folder):
    cases = {CASES_FILE: json.dumps({"evals": [{"id": f"case-{n}", **CASE} for n in range(3)]})}
    revise(make_gene(Gene.objects.get(skill_slug="s0").project, "ports", files=cases), "Name ports.", cases)


@contextmanager
def with_model():
    criteria.SETTLE_SECONDS = 0
    with scripted_model(settings) as model, undone():
        model.script(**ANSWERS)
        yield


def with_secret():
    return patch("sys.stdin", io.StringIO("a-secret-that-is-nowhere"))


def on_this_data(folder, **env):
    here = {"SKILLGENE_DATA_DIR": str(settings.DATA_DIR), "DATABASE_URL": os.environ.get("DATABASE_URL", "")}
    return Server(folder, env=here | env)


@contextmanager
def serve():
    def start_and_stop():
        with on_this_data(folder):
            return "ok"

    with scratch() as folder:
        yield start_and_stop


@contextmanager
def move(source):
    def copy():
        on_this_data(folder, DATABASE_URL=url).run("copy_to_postgresql", source)
        return "ok"

    name = f"{connection.settings_dict['NAME']}_copy"
    url = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()
    run_sql(f'CREATE DATABASE "{name}"')
    try:
        with scratch() as folder:
            yield copy
    finally:
        run_sql(f'DROP DATABASE "{name}"')


def commands():
    def item(label, *arguments, paged=True, **options):
        return Item(f"command {label}", partial(command, *arguments, **options), paged)

    sync, export = ("sync_skills", "{folder}/repo"), ("export_skills", "{folder}/out")
    yield Item("command serve, from its start to its first answer and its end", serve)
    yield item("create_token", "create_token", "ci", "--role", "agent")
    yield item("create_user", "create_user", "ada", "--role", "viewer")
    yield item("createsuperuser", "createsuperuser", "--username=ada", "--email=ada@example.com", "--noinput")
    yield item("sync_skills, 50 new skills", *sync, given=repository)
    yield item("sync_skills, unchanged", *sync, given=repository, before=sync)
    for label, slug in (("import_evaluations", "tide-table"), ("import_evaluations (long history)", "long")):
        report = ("{folder}/report.xml", "--skill", slug, "--revision", "2")
        yield item(label, "import_evaluations", *report, given=junit_report)
    if shutil.which("bwrap"):
        task = ("--task", "Print twice a number", "--accept", "Given 21, prints 42")
        yield item("evolve_skill", "evolve_skill", *task, within=with_model)
        yield item("evaluate_skill", "evaluate_skill", "ports", "--check", given=skill_with_cases, within=with_model)

    yield item("migrate_skills, nothing to do", "migrate_skills", paged=False)
    yield item("migrate_skills", "migrate_skills", "{folder}/rows.json", given=old_rows, paged=False)
    yield item("export_skills", *export, paged=False)
    yield item("export_skills, unchanged", *export, before=export, paged=False)
    yield item("verify", "verify", within=nullcontext, paged=False)
    yield item("purge_secret --dry-run", "purge_secret", "--dry-run", within=with_secret, paged=False)
    twin = Path(settings.DATA_DIR).with_name(Path(settings.DATA_DIR).name.replace("postgres", "sqlite"))
    if connection.vendor == "sqlite":
        yield item("backup", "backup", "{folder}/copy", within=nullcontext, paged=False)
    elif (source := twin / "skillgene.sqlite3").exists():
        yield Item("command copy_to_postgresql", partial(move, source), paged=False)
