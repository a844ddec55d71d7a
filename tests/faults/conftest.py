import os
import shutil
import uuid
from contextlib import ExitStack
from functools import cache
from types import SimpleNamespace

import pytest

from tests.faults.programs import Postgres
from tests.faults.site import Site
from tests.faults.workload import Reviewer, make_history, make_rows
from tests.git_server import GitServer

ENGINE = "postgresql" if os.environ.get("DATABASE_URL") else "sqlite"


def pytest_configure(config):
    config.addinivalue_line("markers", "own_database: runs on the same database whatever DATABASE_URL says")


@pytest.fixture(scope="session")
def clean(tmp_path_factory):
    """The workload's inputs, and the state after each stage of a run without faults."""
    folder = tmp_path_factory.mktemp("clean")
    site = Site(folder)
    site.token = site.run("create_token", "reviewer", "--role", "reviewer").strip()
    clean = SimpleNamespace(folder=folder, token=site.token, repo=make_history(folder / "history.git"))
    clean.rows = make_rows(folder / "rows.json")

    def keep(stage):
        setattr(clean, stage, site.state())
        shutil.copy(site.file, folder / stage)

    keep("empty")
    site.run("sync_skills", clean.repo)
    keep("synced")
    with site, site.client() as http:
        Reviewer(site, http).finish()
    keep("selected")
    site.run("migrate_skills", clean.rows)
    keep("imported")
    return clean


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.close()


@pytest.fixture(scope="session")
def template(clean, postgres):
    """The name of a PostgreSQL database that holds a stage of the clean run."""

    @cache
    def make(stage):
        site = Site(clean.folder / f"to-{stage}", postgres.new_database())
        site.run("copy_to_postgresql", clean.folder / stage)
        return site.database.rpartition("/")[2]

    return make


@pytest.fixture
def new_site(request, clean, tmp_path):
    """Makes an installation that starts at a stage of the clean run. By default, on the suite's database."""
    with ExitStack() as stack:

        def make(stage, engine=ENGINE, folder=None, database=None, **settings):
            if engine == "postgresql" and not database:
                source = request.getfixturevalue("template")(stage)
                database = request.getfixturevalue("postgres").new_database(f"TEMPLATE {source}")
            env = {f"SKILLGENE_{name}": str(value) for name, value in settings.items()}
            site = Site(folder or tmp_path / uuid.uuid4().hex[:8], database or "", clean.token, env)
            if not database:
                shutil.copy(clean.folder / stage, site.file)
            stack.callback(site.close)
            return site

        yield make


@pytest.fixture
def remote(clean, tmp_path):
    """A copy of the workload's repository, served over HTTP at `remote.address`."""
    shutil.copytree(clean.repo.path, tmp_path / "remote" / "history.git")
    server = GitServer(tmp_path / "remote")
    server.address = f"{server.url}/history.git"
    yield server
    server.stop()
