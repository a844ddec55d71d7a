import re

from playwright.sync_api import expect

from tests.factories import PASSWORD
from tests.gitrepo import GitRepo, skill_md
from tests.server import Server


def test_from_the_printed_link_to_imported_skills(page, assert_accessible, tmp_path):
    repo = GitRepo(tmp_path / "team-skills")
    repo.commit({"tea/SKILL.md": skill_md("tea")})
    with Server(tmp_path / "server") as server:
        page.goto(re.search(r"http\S+/accounts/setup/\S+", server.log)[0])
        assert_accessible(page)
        page.fill("[name=username]", "admin")
        page.fill("[name=password1]", PASSWORD)
        page.fill("[name=password2]", PASSWORD)
        page.get_by_role("button", name="Create the account").click()

        page.get_by_label("Repository").fill(str(repo))
        assert_accessible(page)
        page.get_by_role("button", name="Connect and import").click()
        expect(page.get_by_text("1 new skill and 1 new revision")).to_be_visible()
        assert_accessible(page)

        repo.commit({"tea/SKILL.md": skill_md("tea", "Steep.\n")})
        page.get_by_role("button", name="Scan now").click()
        expect(page.get_by_text("The last scan found 1 new revision")).to_be_visible()
        expect(page.locator("#review-link .count")).to_have_text("1")
        page.get_by_role("link", name="Review what waits").click()
        page.locator(".rows > li").click()
        expect(page.get_by_role("button", name="Select v2")).to_be_visible()

        for path in ["/projects/", "/p/default/settings/repositories/new/", "/accounts/password/", "/accounts/login/"]:
            page.goto(server.url + path)
            assert_accessible(page)
        page.close()
