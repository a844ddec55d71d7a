import pytest
from django.core.cache import cache
from hypothesis import settings as hypothesis_settings

from genes.actions.projects import ensure_project
from skills.triggers import drop_triggers
from tests.factories import make_gene, make_member

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _isolated(request):
    """Lets a transactional test's flush past the triggers; the flush then installs them again."""
    cache.clear()
    marker = request.node.get_closest_marker("django_db")
    flushes = {"transactional_db", "live_server"} & set(request.fixturenames) or (
        marker and marker.kwargs.get("transaction")
    )
    if flushes:
        request.getfixturevalue("transactional_db")
    yield
    if flushes:
        drop_triggers()


@pytest.fixture
def project(db):
    return ensure_project(slug="default")


@pytest.fixture
def gene(project):
    """A skill whose revision 1 is live."""
    return make_gene(project)


@pytest.fixture
def client_as(client, project):
    """`client_as("reviewer")` is the test client, signed in as a new member with that role."""

    def sign_in(role):
        client.force_login(make_member(project, role))
        return client

    return sign_in
