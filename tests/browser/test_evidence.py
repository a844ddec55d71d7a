from playwright.sync_api import expect

from tests.evidence import live, score
from tests.factories import make_member, revise


def test_a_reviewer_reads_the_evidence_and_accepts_the_recommendation(page, sign_in, assert_accessible, gene):
    second = revise(gene, "Check the port first.")
    for revision, passes in ((gene.live_revision, 60), (second, 96)):
        cases = [{"name": "spring tide", "passed": revision != second, "failure_class": "timeout"}]
        score(revision, passes, result_json={"cases": cases})
    sign_in(make_member(gene.project, "reviewer"))
    page.goto("/p/default/skills/tide-table/evolution/")
    expect(page.get_by_role("list", name="Newly failing")).to_contain_text("spring tide")

    for part in page.locator(".fold-out > summary").all():
        part.click()
    expect(page.locator("#evidence-policy")).to_contain_text("No submitter is trusted yet.")
    expect(page.get_by_role("link", name="Withdraw")).to_have_count(2)
    page.get_by_role("link", name="Latest passed").click()
    expect(page.locator("#evidence-reasons")).to_contain_text("v2 is the newest that passed")
    assert_accessible(page)

    page.get_by_role("button", name="Accept v2").click()
    expect(page.get_by_text("tide-table v2 is live.")).to_be_visible()
    assert live(gene) == 2
