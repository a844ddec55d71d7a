from playwright.sync_api import expect

from genes.models import GeneExperiment
from tests.experimenting import play
from tests.factories import make_member, revise


def test_start_watch_and_conclude(page, sign_in, assert_accessible, project, gene):
    revise(gene, "Second.")
    revise(gene, "Third.")
    sign_in(make_member(project, "reviewer"))
    page.goto("/p/default/skills/tide-table/experiments/")
    page.get_by_role("link", name="Start an experiment").click()
    page.get_by_label("Arm 2", exact=True).select_option("2")
    expect(page.get_by_text("What v2 changes from v1")).to_be_visible()
    page.get_by_label("Name").fill("Shorter steps")
    page.get_by_label("Reason").fill("See which works")
    assert_accessible(page)
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Waiting for outcomes")).to_be_visible()

    play(GeneExperiment.objects.get(), (200, 120), (200, 170))
    page.get_by_role("link", name="Conclude").click()
    page.get_by_label("Reason").fill("Clear")
    page.get_by_role("button", name="Conclude").click()

    expect(page.get_by_role("link", name="Review and select v2")).to_be_visible()
    assert_accessible(page)
