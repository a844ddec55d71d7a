from playwright.sync_api import expect

from tests.factories import make_gene, make_member


def test_an_owner_creates_and_revokes_the_feed(page, sign_in, assert_accessible, project):
    make_gene(project, "Odd_Name")
    sign_in(make_member(project, "owner"))
    page.goto("/p/default/connect/")
    page.get_by_role("link", name="Codex").click()
    page.get_by_role("button", name="Create the feed's address").click()

    expect(page.locator("#feed pre")).to_contain_text("--agent codex")
    expect(page.get_by_role("link", name="Odd_Name")).to_be_visible()
    assert_accessible(page)
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.get_by_role("button", name="Revoke the address").click()
    expect(page.locator("#feed")).to_contain_text("Feed off")
