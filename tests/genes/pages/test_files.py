import io
import re
import zipfile
from html import unescape

import pytest
from django.core.management import call_command
from django.urls import reverse

from genes.actions.projects import ensure_project
from genes.models import Gene
from skills.folders import EXECUTABLE, File
from tests.factories import make_gene, make_member, revise, skill_md
from tests.gitrepo import GitRepo


def url(name, *arguments):
    return reverse(name, args=["default", "tide-table", *arguments])


def blamed(page):
    runs = re.findall(r'dv-run">.*?<b>v(\d+)</b>(.*?)</div></div></div>', page, re.S)
    return [(line, int(version)) for version, rows in runs for line in re.findall(r"<code>(.*?)</code>", rows)]


def test_source_is_the_default_and_rendering_is_the_second_view(gene, client_as):
    revise(gene, "**Bold** <!-- unseen -->")
    client = client_as("viewer")
    assert 'id="L6"' in (source := client.get(url("file", 2, "SKILL.md")).text)
    assert "**Bold** &lt;!-- unseen --&gt;" in source
    assert "<strong>Bold</strong>" in client.get(url("file", 2, "SKILL.md") + "?view=rendered").text


def test_a_file_downloads_as_an_attachment_with_its_exact_bytes(gene, client_as):
    revise(gene, files={"页\n.html": b"<script>\xff\r\n"})
    response = client_as("viewer").get(url("file-download", 2, "页\n.html"))
    assert response.content == b"<script>\xff\r\n"
    assert response["Content-Disposition"].startswith("attachment;")
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")


def test_only_the_projects_viewers_read_its_revisions(gene, client, client_as):
    urls = [url(name, 1, "SKILL.md") for name in ("file", "file-download", "blame")]
    urls += [url("revision-zip", 1), url("revision-patch", 1), url("diff-part", 0, 1) + "?new=SKILL.md"]
    assert {client.get(address).status_code for address in urls} == {302}
    client.force_login(make_member(ensure_project(slug="other"), "owner"))
    assert {client.get(address).status_code for address in urls} == {404}
    assert {client_as("agent").get(urls[0]).status_code, *(client.get(address).status_code for address in urls)} == {
        403
    }
    client_as("viewer")
    assert {client.get(address).status_code for address in urls} == {200}
    assert client.get(url("file", 1, "missing.md")).status_code == 404


def test_a_zip_holds_the_folder_under_its_slug(gene, client_as):
    with zipfile.ZipFile(io.BytesIO(client_as("viewer").get(url("revision-zip", 1)).content)) as archive:
        assert archive.read("tide-table/SKILL.md") == skill_md().encode()


@pytest.mark.parametrize("folder", ["skills/tide-table/", ""])
def test_a_patch_takes_an_edit_back_to_git_past_a_later_commit(client_as, tmp_path, folder):
    repo = GitRepo(tmp_path / "tide-table")
    repo.commit({f"{folder}SKILL.md": skill_md()})
    call_command("sync_skills", str(repo))
    edit = revise(Gene.objects.get(), "A hotfix.", {"run.sh": File(b"echo\r\n", EXECUTABLE), "logo.png": b"\0\1"})
    repo.commit({f"{folder}SKILL.md": skill_md("Changed in git.")})
    call_command("sync_skills")
    client = client_as("viewer")

    repo.git("apply", input=client.get(url("revision-patch", edit.version)).content)
    repo.commit()
    call_command("sync_skills")

    assert Gene.objects.get().git_revision.content_hash == edit.content_hash
    repo.git("apply", "--check", "--reverse", input=client.get(url("revision-patch", edit.version)).content)
    refusal = client.get(url("revision-patch", edit.version), {"from": 4})
    assert (refusal.status_code, "nothing to patch" in refusal.text) == (409, True)


def test_blame_follows_parents_and_renames_but_not_siblings(project, client_as):
    gene = make_gene(project, files={"a.md": "one\ntwo\nthree\n"})
    second = revise(gene, files={"a.md": "one\ntwo\nthree\nfour\n"})
    revise(gene, files={"a.md": "one\ntwo\nthree\nfour\nfive\n"})
    revise(gene, files={"a.md": None, "b.md": "one\ntwo\nthree\nfour\nfive\n"}, parent=second)
    page = client_as("viewer").get(url("blame", 4, "b.md")).text
    assert blamed(page) == [("one", 1), ("two", 1), ("three", 1), ("four", 2), ("five", 4)]


def test_blame_reads_a_long_history_in_batches(gene, client_as, django_assert_max_num_queries):
    revision = gene.live_revision
    for count in range(1, 41):
        revision = revise(gene, files={"a.md": "".join(f"{n}\n" for n in range(count))}, parent=revision)
    client = client_as("viewer")
    with django_assert_max_num_queries(18):
        page = client.get(url("blame", 41, "a.md")).text
    assert blamed(page) == [(str(n), n + 2) for n in range(40)]


@pytest.mark.parametrize(
    ("page", "link", "target"),
    [
        ("", "./refs/a%20&%20潮.md#top", "refs/a%20&amp;%20%E6%BD%AE.md?view=rendered#md-top"),
        ("revisions/1/files/refs/b.md?view=rendered", "../SKILL.md", "SKILL.md?view=rendered"),
    ],
)
def test_a_rendered_link_leads_to_the_revisions_file_or_nowhere(client_as, project, page, link, target):
    text = f'[in]({link}) [out](../../other/x.md) [app](/admin/) [web](https://example.com/a.md) `<a href="x"`'
    make_gene(project, body=text, files={"refs/a & 潮.md": "Tides.", "refs/b.md": text})
    viewer, skill = client_as("viewer"), "/p/default/skills/tide-table/"

    shown = viewer.get(skill + page).text.partition('prose">')[2].partition("</p>")[0]

    inside, outside = re.findall(r'href="([^"]*)"', shown)
    assert (inside, outside) == (f"{skill}revisions/1/files/{target}", "https://example.com/a.md")
    assert viewer.get(unescape(inside)).status_code == 200
