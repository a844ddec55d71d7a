from playwright.sync_api import expect

from tests.factories import fresh, make_live, make_member, revise, skill_md
from tests.syncing import files

SKILL = "/p/default/skills/tide-table"


def test_a_conflict_is_resolved_without_javascript(new_page, sign_in, assert_accessible, project, gene):
    start, user = gene.live_revision, make_member(project, "reviewer")
    make_live(revise(gene, "Check the tide twice.", {"logo": b"\0a"}))
    revise(gene, "Check the moon first.", {"logo": b"\0b"}, parent=start)
    checked = sign_in(user, new_page())
    checked.goto(f"{SKILL}/merge/2/3/")
    checked.get_by_label("Type the result").check()
    assert_accessible(checked)
    page = sign_in(user, new_page(java_script_enabled=False))

    # Here the offer stands inside the confirmation's own form.
    page.goto(f"{SKILL}/select/3/")
    page.get_by_role("button", name="Merge v3 into v2").click()
    expect(page.get_by_label("Text for conflict 1")).to_be_hidden()
    page.get_by_label("Type the result").check()
    page.get_by_label("Text for conflict 1").fill("Check the moon,\nthen the tide.")
    page.locator("#conflict-2").get_by_label("Take v3").check()
    page.get_by_role("button", name="Save the merge").click()

    expect(page.get_by_text("Merged as v4")).to_be_visible()
    expected = {"SKILL.md": skill_md("Check the moon,\nthen the tide.").encode(), "logo": b"\0b"}
    assert (fresh(gene).live_revision.version, files(fresh(gene).waiting_revision)) == (2, expected)
