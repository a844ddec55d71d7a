"""The main job, from a push to a rollback, in a real browser."""

import json

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from skills.models import Project
from tests.factories import build_context, make_member
from tests.gitrepo import GitRepo, skill_md

EVOLUTION = "/p/default/skills/tea/evolution/"


def context():
    return json.dumps(build_context(Project.objects.get().pk)).encode()


@pytest.fixture
def repo(tmp_path, transactional_db):
    repo = GitRepo(tmp_path / "repo")
    repo.commit({"skills/tea/SKILL.md": skill_md("tea", "Steep the leaves for three minutes.\n")}, "Add tea")
    call_command("sync_skills", str(repo))
    return repo


@pytest.fixture
def reviewer(repo):
    return make_member(Project.objects.get(), "reviewer")


def push(repo):
    repo.commit({"skills/tea/SKILL.md": skill_md("tea", "Steep the leaves for five minutes.\n")}, "Steep longer")
    call_command("sync_skills")


def decide(page, label, reason):
    page.get_by_role("link", name=label).click()
    page.get_by_label("Reason").fill(reason)
    page.get_by_role("button", name=label).click()


@pytest.mark.parametrize("scripts", [True, False])
def test_a_push_waits_for_review_and_a_rollback_restores_every_byte(new_page, sign_in, repo, reviewer, scripts):
    start = context()
    push(repo)
    assert context() == start

    page = sign_in(reviewer, new_page(java_script_enabled=scripts))
    page.goto("/p/default/")
    page.get_by_role("link", name="tea", exact=True).click()
    page.get_by_role("link", name="Evolution").click()
    expect(page.locator("#compare del").first).to_have_text("three")
    expect(page.locator("#compare ins").first).to_have_text("five")

    decide(page, "Select v2", "Tasted better")
    expect(page.get_by_role("status").first).to_contain_text("tea v2 is live")
    assert b"five minutes" in context()

    decide(page, "Roll back to v1", "Too bitter")
    expect(page.locator("#decisions li").first).to_contain_text("reviewer rolled back v2 → v1")
    expect(page.locator("#decisions li").first).to_contain_text("Too bitter")
    assert context() == start


def test_the_tree_swaps_the_comparison_and_the_back_button_returns(page, sign_in, repo, reviewer):
    push(repo)
    sign_in(reviewer).goto(EVOLUTION)
    page.evaluate("window.sameDocument = true")

    page.locator("#v1").click()
    expect(page.locator(".sides")).to_contain_text("From an empty folder")
    assert page.url.endswith("?from=0&to=1") and page.evaluate("window.sameDocument")

    page.go_back()
    expect(page.locator(".sides")).to_contain_text("To v2")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1360), ("dark", 390)])
def test_the_skill_pages_are_accessible_and_fit(new_page, sign_in, assert_accessible, repo, reviewer, scheme, width):
    push(repo)
    page = sign_in(reviewer, new_page(color_scheme=scheme, viewport={"width": width, "height": 800}))
    for path in ("", "evolution/", "select/2/", "disable/", "details/"):
        page.goto(f"/p/default/skills/tea/{path}")
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
