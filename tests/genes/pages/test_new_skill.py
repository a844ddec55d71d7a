import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from genes.models import Gene
from tests.factories import skill_md
from tests.zips import make_zip

URL = "/p/default/new/"


@pytest.fixture
def editor(client_as):
    return client_as("editor")


def upload(client, files, **fields):
    archive = SimpleUploadedFile("bundle.zip", make_zip(files))
    return client.post(URL, {"way": "zip", "archive": archive, **fields}, follow=True)


def slugs():
    return sorted(Gene.objects.values_list("skill_slug", flat=True))


def test_a_blank_skill_opens_in_the_editor(editor):
    response = editor.post(URL, {"way": "blank", "name": "Tide Table", "description": 'Use when: "潮" #1\r\nis asked'})
    revision = Gene.objects.get(live_revision=None).waiting_revision
    assert response.url == "/p/default/skills/tide-table/edit/"
    assert (revision.description, revision.warnings) == ('Use when: "潮" #1 is asked', [])


def test_a_taken_name_is_refused_and_the_text_kept(editor, gene):
    response = editor.post(URL, {"way": "blank", "name": "tide-table", "description": "My words"})
    assert response.status_code == 409
    assert "already a skill called tide-table" in response.text and "My words" in response.text
    assert slugs() == ["tide-table"]


def test_a_template_by_its_name_only(editor):
    assert editor.post(URL, {"way": "template", "template": "../sample"}).status_code == 404
    editor.post(URL, {"way": "template", "template": "code-review"})
    assert slugs() == ["code-review"]


@pytest.mark.parametrize(
    ("files", "fields", "slug"),
    [
        ({"folder/SKILL.md": skill_md()}, {}, "folder"),
        ({"SKILL.md": skill_md()}, {}, "tide-table"),
        ({"SKILL.md": "No frontmatter"}, {}, "bundle"),
        ({"folder/SKILL.md": skill_md()}, {"name": "mine"}, "mine"),
    ],
)
def test_the_name_of_an_imported_skill(editor, files, fields, slug):
    upload(editor, files, **fields)
    assert slugs() == [slug]


def test_several_skills_are_imported_and_other_files_named(editor):
    page = upload(editor, {"r/README.md": "", "r/a/SKILL.md": skill_md(), "r/b/SKILL.md": skill_md()}).text
    assert "Imported 2 skills" in page and "r/README.md" in page
    assert slugs() == ["a", "b"]


def test_one_broken_skill_stops_the_import(editor):
    response = upload(editor, {"a/SKILL.md": skill_md(), "b/SKILL.md": "---\nname: b\n"})
    assert response.status_code == 422 and "b: The frontmatter is unclosed" in response.text
    assert slugs() == []


def test_a_viewer_cannot_add_a_skill(client_as):
    assert client_as("viewer").post(URL, {"way": "template", "template": "code-review"}).status_code == 403
    assert slugs() == []
