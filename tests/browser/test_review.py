import re

import pytest
from playwright.sync_api import expect

from genes.actions.projects import ensure_project
from genes.models import Event
from tests.factories import make_member
from tests.gitrepo import GitRepo, skill_md
from tests.syncing import gene_of, sync

NAMES = ("alpha", "beta", "gamma")


@pytest.fixture
def reviewer(transactional_db, tmp_path, settings):
    """One commit waits: it changes three skills, one of them a lot, and removes a fourth."""
    settings.DATA_DIR = tmp_path
    user = make_member(ensure_project(slug="default"), "reviewer")
    repo = GitRepo(tmp_path / "repo")
    repo.commit({f"{name}/SKILL.md": skill_md(name) for name in (*NAMES, "old")})
    sync(repo)
    changes = {f"{name}/SKILL.md": skill_md(name, f"Steps for {name}.\n") for name in NAMES}
    repo.commit(changes | {"old": None, "beta/zh.md": "一\n", "gamma/run.sh": "echo\n" * 520})
    repo.commit({"README.md": "Skills"})
    sync(repo)
    return user


def decisions():
    return list(Event.objects.filter(actor="reviewer").order_by("id").values_list("kind", "gene__skill_slug", "reason"))


def heading(page, text):
    expect(page.get_by_role("heading", level=1)).to_have_text(text)
    page.wait_for_load_state()


def test_reviewing_by_keyboard(page, sign_in, reviewer, assert_accessible):
    sign_in(reviewer).goto("/p/default/review/")
    expect(page.get_by_text("New or changed script")).to_be_visible()
    assert_accessible(page)
    page.keyboard.type("jjjj\n")
    heading(page, "alpha")
    assert_accessible(page)
    page.keyboard.type("sjust right\n")
    heading(page, "beta")
    page.keyboard.type("sno")
    page.keyboard.press("Escape")
    page.keyboard.type("r, sorry\n")
    heading(page, "gamma")
    assert decisions() == [("select", "alpha", "just right"), ("retire", "beta", "no, sorry")]


def test_a_commit_keeps_the_reason_while_its_skills_are_read(page, sign_in, reviewer, assert_accessible):
    sign_in(reviewer).goto("/p/default/review/")
    page.get_by_role("link", name="Review all 3").click()
    expect(page.locator("#overview")).to_contain_text("gamma")
    page.get_by_label("Reason").fill("All read")
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    expect(page.locator("[data-diff]")).to_contain_text("Steps for beta")
    expect(page.locator("#overview")).to_contain_text("gamma")
    assert_accessible(page)
    page.keyboard.type("s\n")
    expect(page.get_by_text("3 revisions are live.")).to_be_visible()
    assert sorted(decisions()) == [("select", name, "All read") for name in NAMES]


def test_reviewing_without_javascript(new_page, sign_in, reviewer):
    page = sign_in(reviewer, new_page(java_script_enabled=False))
    page.goto("/p/default/review/")
    page.get_by_role("link", name="Load the risk flags").click()
    expect(page.get_by_text("New or changed script")).to_be_visible()
    page.get_by_role("link", name="Acknowledge").click()
    page.get_by_label("Reason").fill("Still used")
    page.get_by_role("button", name="Acknowledge").click()
    page.get_by_role("link", name="Start reviewing").click()
    page.get_by_label("Reason").fill("Fine")
    page.get_by_role("button", name="Select v2").click()
    heading(page, "beta")
    assert gene_of("alpha").live_revision.version == 2
    assert decisions()[0] == ("acknowledge", "old", "Still used")


def test_search_as_you_type(page, sign_in, reviewer, assert_accessible):
    sign_in(reviewer).goto("/p/default/")
    page.keyboard.type("/STEPS bet")
    expect(page).to_have_url(re.compile("q=STEPS(%20|\\+)bet&"))
    expect(page.locator("[data-row]")).to_have_text(["beta"])
    assert_accessible(page)
    page.reload()
    expect(page.locator("[data-row]")).to_have_text(["beta"])
    page.get_by_label("State").select_option("removed")
    expect(page.get_by_text("No skill matches")).to_be_visible()


def test_dark_pages_fit_a_phone(new_page, sign_in, reviewer, assert_accessible):
    page = sign_in(reviewer, new_page(viewport={"width": 375, "height": 740}, color_scheme="dark"))
    for url in ("", "review/", "activity/", "activity/live/"):
        page.goto(f"/p/default/{url}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert_accessible(page)
