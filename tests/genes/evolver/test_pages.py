from datetime import timedelta

import pytest
from django.utils import timezone

from genes.actions.projects import ensure_project
from genes.evolver.start import start_evolution
from genes.jobs import execute
from genes.models import Run
from skills.access import OPERATOR
from tests.factories import revise
from tests.model_server import needs_sandbox

pytestmark = needs_sandbox
FORM = {
    "goal": "Print <b>twice</b> a number",
    "accept": "- Given 21, prints 42\r\n\r\nGiven 1, prints 2",
    "max_iter": 1,
}


@pytest.fixture
def run(model, project):
    return start_evolution(project=project, actor=OPERATOR, goal=FORM["goal"], accept=[FORM["accept"]], max_iter=1)


def test_an_editor_starts_a_run_from_a_task(model, client_as):
    response = client_as("editor").post("/p/default/evolver/new/", FORM)
    run = Run.objects.get()
    assert response.url == f"/p/default/evolver/{run.pk}/"
    assert (run.status, run.started_by) == ("queued", "editor")
    assert run.request["accept"] == ["Given 21, prints 42", "Given 1, prints 2"]


def test_evolve_starts_from_the_live_revision_or_the_one_asked_for(model, gene, client_as):
    newer, client = revise(gene, "Newer"), client_as("editor")
    for query in ("", "?from=2"):
        client.post(f"/p/default/skills/tide-table/evolve/{query}", FORM)
    assert [run.request["start_id"] for run in Run.objects.order_by("run_id")] == [gene.live_revision_id, newer.pk]


def test_without_a_model_the_form_says_what_to_set_and_keeps_the_text(client_as):
    client = client_as("editor")
    assert "Set SKILLGENE_MODEL to" in client.get("/p/default/evolver/new/").text
    response = client.post("/p/default/evolver/new/", FORM)
    assert (response.status_code, Run.objects.count()) == (409, 0)
    assert "Print &lt;b&gt;twice" in response.text


def test_a_viewer_watches_but_cannot_act(run, client_as):
    client = client_as("viewer")
    assert "Stop" not in client.get(f"/p/default/evolver/{run.pk}/").text
    for path in ("evolver/new/", f"runs/{run.pk}/stop/", f"runs/{run.pk}/resume/"):
        assert client.post(f"/p/default/{path}", FORM).status_code == 403
    assert Run.objects.get().status == "queued"


def test_another_projects_run_is_not_found(model, client_as):
    run = start_evolution(project=ensure_project(slug="other"), actor=OPERATOR, goal="Secret")
    client = client_as("owner")
    for path in (f"evolver/{run.pk}/", f"evolver/new/?again={run.pk}"):
        assert client.get(f"/p/default/{path}").status_code == 404
    assert client.post(f"/p/default/runs/{run.pk}/stop/").status_code == 404


def test_stop_and_resume_return_only_to_our_own_pages(run, client_as):
    client = client_as("editor")
    assert client.post(f"/p/default/runs/{run.pk}/stop/", {"next": "/p/default/"}).url == "/p/default/"
    assert Run.objects.get().status == "stopped"
    assert client.post(f"/p/default/runs/{run.pk}/resume/", {"next": "//example.com"}).url.endswith(f"{run.pk}/")
    assert Run.objects.get().status == "queued"


def test_a_round_shows_its_output_as_text(model, run, client_as):
    model.script(
        Outline={"name": "double", "description": "Doubles.", "input": "numbers"},
        Function={"python_code": "def solve(n): return '<script>x</script>'"},
        Finding={"cause": "wrong output", "plan": "<i>Multiply</i>"},
    )
    execute(run)
    client = client_as("editor")
    page = client.get(f"/p/default/evolver/{run.pk}/").text
    assert all(part in page for part in ("limit on rounds", "&lt;script&gt;x", "&lt;i&gt;Multiply", "scripts/main.py"))
    assert not any(tag in page for tag in ("<script>x", "<i>Multiply", "<b>twice"))
    assert "Given 1, prints 2</textarea>" in client.get(f"/p/default/evolver/new/?again={run.pk}").text
    for path in ("", "skills/double/", "skills/double/evolution/", "skills/double/evolve/"):
        assert client.get(f"/p/default/{path}").status_code == 200


def test_a_run_that_ended_without_a_message_says_how_it_ended(run, client_as):
    Run.objects.update(status=Run.Status.PAUSED, message="")
    viewer = client_as("viewer")
    assert 'id="report">Paused</h2>' in viewer.get(f"/p/default/evolver/{run.pk}/").text
    assert "Waiting for a worker" not in viewer.get("/p/default/evolver/").text


def test_polling_sends_nothing_until_the_run_changes(run, client_as):
    client, url = client_as("viewer"), f"/p/default/evolver/{run.pk}/"
    headers = {"HX-Request": "true", "HX-Target": "run", "X-Seen": client.get(url).context["stamp"]}
    assert client.get(url, headers=headers).status_code == 204
    Run.objects.update(status="running", heartbeat_at=timezone.now() - timedelta(hours=1))
    assert "Interrupted" in client.get(url, headers=headers).text


def test_the_list_takes_the_same_queries_for_any_number_of_runs(gene, client_as, django_assert_max_num_queries):
    Run.objects.bulk_create(Run(project=gene.project, gene=gene, kind="evolve", title=f"Run {n}") for n in range(40))
    client = client_as("viewer")
    with django_assert_max_num_queries(7):
        assert "1–30 of 40" in client.get("/p/default/evolver/").text
