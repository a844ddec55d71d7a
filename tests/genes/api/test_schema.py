"""The API against its own OpenAPI description."""

import json

import pytest
import schemathesis
from django.core import signals
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from config.api.root import api as root
from config.wsgi import application
from tests.api_client import make_token
from tests.factories import make_live, revise, skill_md

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]
DESCRIPTION = json.loads(json.dumps(root.get_openapi_schema(path_prefix="/")))
ROUTES = [(path, method) for path, methods in DESCRIPTION["paths"].items() for method in methods]


@pytest.fixture(scope="module")
def schema():
    loaded = schemathesis.openapi.from_dict(DESCRIPTION)
    loaded.app = application
    loaded.config.generation.update(with_security_parameters=False, allow_extra_parameters=False)
    return loaded


@pytest.fixture
def known(gene):
    """Real values for a request's fields: with made-up ids alone, it would never get past a 404."""
    selection, revision = make_live(revise(gene, "Second.")), revise(gene, "Third.")
    gene.evaluations.create(revision=revision, eval_name="Smoke", metric_name="stability", score=1)
    ids = {"project_uuid": str(gene.project_id), "gene_id": gene.pk, "skill_id": gene.skill_id}
    ids |= dict.fromkeys(["revision_id", "parent_revision_id", "selected_revision_id"], revision.pk)
    # As Django's test client does: the test's transaction must outlive each request.
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield ids | {"expected_selection_id": selection.pk, "content": skill_md("Fourth."), "path": "SKILL.md"}
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


@pytest.mark.parametrize(("path", "method"), ROUTES)
def test_answers_keep_to_the_description(schema, project, known, path, method):
    headers, operation = {"Authorization": f"Bearer {make_token(project, 'owner')}"}, schema[path][method]
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

    @settings(max_examples=20, suppress_health_check=list(HealthCheck))
    @given(cases)
    def check(case):
        # Changing a case that was made invalid on purpose could make it valid.
        parts = [case.query, case.body] if case.meta.generation.mode.is_positive else []
        case.path_parameters = {name: known.get(name, value) for name, value in (case.path_parameters or {}).items()}
        for part in parts:
            if isinstance(part, dict):
                part.update({name: known[name] for name in part.keys() & known.keys()})
        with transaction.atomic():
            case.call_and_validate(headers=headers, checks=CHECKS)
            transaction.set_rollback(True)

    check()


def test_the_reference_page_lists_every_route_and_loads_nothing_from_elsewhere(client):
    page = client.get("/docs").text

    assert [each for each in root.operations() if f'id="{each.view_func.__name__}"' not in page] == []
    assert "files.*.base64" in page
    assert '="http' not in page
