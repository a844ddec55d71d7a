import pytest

from tests.api_client import Api
from tests.experimenting import start
from tests.factories import revise, skill_md


@pytest.fixture
def second(gene):
    return revise(gene, files={"SKILL.md": skill_md("Shorter.", description="Read <tides>."), "notes.md": "Neap."})


@pytest.fixture
def experiment(gene, second):
    """v1, which is live, against v2."""
    return start(gene.live_revision, second)


@pytest.fixture
def agent(project):
    return Api(project, "agent")


@pytest.fixture
def reviewer(project):
    return Api(project, "reviewer")
