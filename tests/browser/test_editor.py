import pytest
from playwright.sync_api import expect

from skills.folders import EXECUTABLE, File
from skills.store import read_folder
from tests.factories import PASSWORD, fresh, make_gene, make_live, make_member, revise, skill_md
from tests.zips import make_zip

URL = "/p/default/skills/tide-table/edit/"
ODD = b"\xef\xbb\xbf\none\r\ntwo\nthree\r\n</textarea>"
FILES = {"odd.txt": ODD, "same.txt": b"\r\n\ra\n", "old.md": "old", "gone.md": "gone", "run.sh": "#!/bin/sh\n"}
PICTURE = {"name": "logo.png", "mimeType": "image/png", "buffer": b"\x89PNG\r\n\0\xff"}


@pytest.fixture
def gene(transactional_db, project):
    return make_gene(project, files=FILES)


@pytest.fixture
def user(project, gene):
    return make_member(project, "reviewer")


@pytest.fixture
def editor(page, sign_in, user):
    sign_in(user).goto(URL)
    return page


def press(page, name):
    page.get_by_role("button", name=name).click()


def content(page, path="SKILL.md"):
    return page.get_by_role("textbox", name=f"Content of {path}")


def open_file(page, path):
    press(page, path)
    expect(content(page, path)).to_be_visible()
    return page.locator(".ed-pane", has=content(page, path))


def save(page, version=2):
    page.get_by_label("Reason").fill("Tidy up")
    page.locator('[value="save"]').click()
    expect(page.get_by_text(f"Saved as v{version}")).to_be_visible()


def stored(gene, version=2):
    return read_folder(gene.revisions.get(version=version).snapshot)


@pytest.mark.parametrize("scripted", [True, False])
def test_many_changes_make_one_revision(new_page, sign_in, user, gene, scripted):
    page = sign_in(user, new_page(java_script_enabled=scripted))
    page.goto(URL)
    open_file(page, "same.txt")
    open_file(page, "odd.txt")
    content(page, "odd.txt").fill(content(page, "odd.txt").input_value().replace("one", "1"))
    open_file(page, "gone.md").get_by_label("Delete").check()
    open_file(page, "run.sh").get_by_label("Executable").check()
    open_file(page, "old.md").get_by_label("Path").fill("docs/new.md")
    page.get_by_label("New file").fill("潮.md")
    press(page, "Add")
    content(page, "潮.md").fill("\nhigh\n")
    page.get_by_label("Upload into").fill("assets")
    page.get_by_label("Files to upload").set_input_files(PICTURE)
    if scripted:
        expect(page.get_by_text("is not UTF-8 text")).to_be_visible()
        page.reload()
    press(page, "Changes")
    expect(page.get_by_text("6 files changed").first).to_be_visible()
    save(page)
    assert stored(gene) == {
        "SKILL.md": File(skill_md().encode()),
        "same.txt": File(FILES["same.txt"]),
        "odd.txt": File(b"\xef\xbb\xbf\n1\n" + ODD[9:]),
        "run.sh": File(b"#!/bin/sh\n", EXECUTABLE),
        "docs/new.md": File(b"old"),
        "潮.md": File(b"\nhigh\n"),
        "assets/logo.png": File(PICTURE["buffer"]),
    }
    assert fresh(gene).live_revision == gene.live_revision


def test_problems_as_you_type_and_previews(editor, assert_accessible):
    content(editor).fill("---\nname: tide-table\n")
    expect(editor.get_by_text("The frontmatter is unclosed")).to_be_visible()
    assert_accessible(editor)
    content(editor).fill(skill_md("## Slack water"))
    expect(editor.get_by_text("SKILL.md is valid")).to_be_visible()
    press(editor, "Preview")
    expect(editor.get_by_role("heading", name="Slack water")).to_be_visible()
    assert_accessible(editor)
    press(editor, "Changes")
    expect(editor.get_by_text("1 file changed")).to_be_visible()
    editor.emulate_media(color_scheme="dark")
    assert_accessible(editor)


def test_the_keyboard_indents_leaves_and_saves(editor, gene):
    open_file(editor, "old.md")
    content(editor, "old.md").fill("")
    for key in ["Tab", "a", "Enter", "b", "Enter", "c", "Shift+Tab", "Escape", "Tab"]:
        editor.keyboard.press(key)
    expect(editor.get_by_label("Reason")).to_be_focused()
    editor.keyboard.type("Indent")
    editor.keyboard.press("Control+s")
    expect(editor.get_by_text("Saved as v2")).to_be_visible()
    assert stored(gene)["old.md"].data == b"  a\n  b\nc"


def sign_in_elsewhere(page):
    tab = page.context.new_page()
    tab.goto("/accounts/login/")
    tab.get_by_label("Username").fill("reviewer")
    tab.get_by_label("Password").fill(PASSWORD)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    tab.close()


def test_text_outlives_every_failure(editor, gene, console_errors):
    press(editor, "Save revision")
    expect(editor.get_by_text("Nothing has changed since v1")).to_be_visible()
    content(editor).fill(skill_md("Precious."))
    editor.context.set_offline(True)
    press(editor, "Save revision")
    expect(editor.get_by_text("cannot be reached")).to_be_visible()
    editor.context.set_offline(False)
    editor.context.clear_cookies()
    press(editor, "Save revision")
    expect(editor.get_by_text("Your sign-in has expired")).to_be_visible()
    sign_in_elsewhere(editor)
    save(editor)
    assert stored(gene)["SKILL.md"].data == skill_md("Precious.").encode()
    editor.goto(URL)
    expect(content(editor)).to_have_value(skill_md())
    console_errors[:] = [error for error in console_errors if "Failed to load resource" not in error]


def test_text_outlives_an_expired_sign_in_without_scripts(new_page, sign_in, user, gene, console_errors):
    page = sign_in(user, new_page(java_script_enabled=False))
    page.goto(URL)
    content(page).fill("\n" + skill_md("Precious."))
    page.context.clear_cookies()
    press(page, "Save revision")
    expect(page.get_by_text("Your sign-in has expired")).to_be_visible()
    sign_in_elsewhere(page)
    press(page, "Continue")
    expect(page.get_by_text("This form had expired")).to_be_visible()
    press(page, "Continue")
    save(page)
    assert stored(gene)["SKILL.md"].data == b"\n" + skill_md("Precious.").encode()
    console_errors.clear()


def test_a_restored_draft_does_not_replace_a_newer_selection(editor, project, gene):
    project.manual_edit_auto_select = True
    project.save()
    content(editor).fill(skill_md("Mine."))
    hotfix = make_live(revise(gene, "Hotfix."))
    editor.goto(URL)
    editor.locator("#ed-other").get_by_role("link", name="v1").click()
    expect(content(editor)).to_have_value(skill_md("Mine."))
    save(editor, 3)
    expect(editor.get_by_text("v3 was not made live")).to_be_visible()
    expect(editor.get_by_text("as siblings")).to_be_visible()
    assert fresh(gene).selection == hotfix


def test_a_new_skill_from_a_zip(editor, assert_accessible):
    editor.goto("/p/default/new/")
    assert_accessible(editor)
    archive = make_zip({"moon/SKILL.md": skill_md(name="moon")})
    editor.get_by_label("Zip file").set_input_files({"name": "a.zip", "mimeType": "application/zip", "buffer": archive})
    press(editor, "Import")
    expect(editor.get_by_text("Created moon")).to_be_visible()
