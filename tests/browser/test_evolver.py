import threading

from django.db import connection
from playwright.sync_api import expect

from genes.jobs import execute
from genes.models import Run
from tests.factories import make_member
from tests.model_server import HANG, needs_sandbox, scripted_model


def work_in_background():
    worker = threading.Thread(target=lambda: (execute(Run.objects.get()), connection.close()), daemon=True)
    worker.start()
    return worker


@needs_sandbox
def test_a_run_is_watched_stopped_resumed_and_reviewed(page, sign_in, assert_accessible, project, settings):
    with scripted_model(settings) as model:
        model.script(
            Outline={"name": "double", "description": "Doubles a number.", "input": "numbers"},
            Function=[
                {"python_code": "def solve(n): return n + 2"},
                HANG,
                {"python_code": "def solve(n): return n * 2"},
            ],
            Finding={"cause": "wrong output", "plan": "Multiply instead of adding."},
        )
        sign_in(make_member(project, "editor"))
        page.goto("/p/default/evolver/")
        page.get_by_role("link", name="New skill from a task").click()
        page.get_by_label("Task").fill("Print twice a number")
        page.get_by_label("Acceptance criteria").fill("Given 21, prints 42")
        assert_accessible(page)
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_text("Waiting for a worker")).to_be_visible()

        worker = work_in_background()
        expect(page.get_by_text("Round 2: drafting")).to_be_visible()
        assert model.hanging.wait(60)
        page.get_by_role("button", name="Stop").click()
        worker.join()
        page.get_by_role("link", name="Round 1").click()
        expect(page.get_by_text("Multiply instead of adding.")).to_be_visible()
        assert_accessible(page)

        page.get_by_role("button", name="Resume").click()
        expect(page.get_by_text("Waiting for a worker")).to_be_visible()
        work_in_background().join()
        page.get_by_role("link", name="Review v3").click()
        expect(page).to_have_url(f"{page.url.partition('/p/')[0]}/p/default/skills/double/evolution/?to=3")
