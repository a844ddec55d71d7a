from concurrent.futures import ThreadPoolExecutor

from django.db import connections
from playwright.sync_api import expect

from genes.jobs import execute
from genes.models import GeneEvaluation, Run
from tests.factories import make_gene, make_member, revise
from tests.genes.importers.samples import JUNIT
from tests.genes.runner.test_runs import EASY, agent, evals
from tests.model_server import needs_sandbox, scripted_model

SKILL = "/p/default/skills/tide-table/"


@needs_sandbox
def test_running_the_cases(page, sign_in, assert_accessible, project, settings):
    revise(make_gene(project, files=evals(EASY)), "Name ports.")
    sign_in(make_member(project, "editor"))
    with scripted_model(settings) as model:
        model.script(Step=agent)
        page.goto(f"{SKILL}cases/")
        assert_accessible(page)
        page.get_by_role("button", name="Run evaluation").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        # The model's client needs a thread without Playwright's event loop.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(execute, Run.objects.get()).result()
            pool.submit(connections.close_all)

    expect(page.get_by_role("link", name="Review v2")).to_be_visible()
    page.locator(".rn-case summary").click()
    expect(page.get_by_text("Checked by code: It is in the answer.")).to_be_visible()
    assert_accessible(page)


def test_uploading_results(page, sign_in, assert_accessible, project, gene):
    sign_in(make_member(project, "editor")).goto(f"{SKILL}import/")
    assert_accessible(page)

    page.get_by_label("File").set_input_files({"name": "a.xml", "mimeType": "text/xml", "buffer": JUNIT.encode()})
    page.get_by_role("button", name="Import").click()

    expect(page.get_by_text("Recorded for tide-table v1")).to_be_visible()
    assert GeneEvaluation.objects.get().score == 0.5
