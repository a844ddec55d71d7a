import html
import re

import pytest
from django.urls import reverse

from genes.diff import comparison
from genes.diff.files import file_key
from skills.folders import EXECUTABLE, SYMLINK, File
from skills.models import Blob
from tests.factories import make_gene, revise, skill_md

TAB = "/p/default/skills/tide-table/evolution/"
BODY = "## Usage\n### Retries\n" + "".join(f"Step {number} of many.\n" for number in range(60))


@pytest.fixture
def get(client_as):
    client = client_as("viewer")

    def fetch(url=f"{TAB}?from=1&to=2"):
        response = client.get(url)
        assert response.status_code == 200
        return response.text

    return fetch


def attribute(name, element, page):
    return html.unescape(re.search(rf'<a class="[^"]*{element}"[^>]* {name}="([^"]*)"', page)[1])


@pytest.mark.parametrize("way", ["href", "data-part"])
def test_a_fold_names_its_heading_and_opens_by_link_or_as_a_part(project, get, way):
    revise(make_gene(project, body=BODY), BODY.replace("Step 50 of", "Step 50 among"))
    page = get()
    assert "Step 50 <del>of</del> many." in page
    assert "<b>Usage &gt; Retries</b>, 54 unchanged lines" in page
    assert "Step 20 of" not in page
    assert "Step 20 of" in get(attribute(way, "dv-fold", page))


def test_following_the_parts_of_a_rewrite_gives_every_line_once(gene, get):
    revise(gene, files={"long.md": "".join(f"Row {number}\n" for number in range(900))})
    pages = [get()]
    while "dv-more" in pages[-1]:
        pages.append(get(attribute("data-part", "dv-more", pages[-1])))
    assert len(pages) > 2
    assert re.findall(r">Row (\d+)<", "".join(pages)) == [str(number) for number in range(900)]


def test_every_kind_of_file_change_is_listed(project, get):
    old = {"gone.md": "x\n", "old.md": BODY, "same.md": "s\n", "run": "r\n", "logo.png": b"\0a"}
    new = {"gone.md": None, "old.md": None, "new.md": BODY + "More.\n", "same.md": None, "moved.md": "s\n"}
    new |= {"run": File(b"r\n", EXECUTABLE), "logo.png": b"\0bc", "empty": "", "link": File(b"run", SYMLINK)}
    revise(make_gene(project, files=old), files=new)
    page = get()
    assert re.findall(r'>(\w+)</span><span class="dv-path">([^<]*)', page) == [
        ("added", "empty"),
        ("deleted", "gone.md"),
        ("added", "link"),
        ("modified", "logo.png"),
        ("renamed", "moved.md"),
        ("renamed", "new.md"),
        ("mode", "run"),
    ]
    for note in ("An empty file.", "A symbolic link.", "Binary file, 2 to 3 bytes.", "regular file to executable"):
        assert note in page


def test_many_files_are_all_listed_and_each_link_leads_to_its_file(gene, get):
    revise(gene, files={f"notes/{number:03}.md": f"Note {number}\n" for number in range(100)})
    page = get()
    assert len(set(re.findall(r"notes/\d+\.md<", page))) == 100
    assert "Note 99" not in page
    assert "Note 99" in get(html.unescape(re.search(rf'href="([^"]*#{file_key("notes/099.md")})"', page)[1]))


def test_frontmatter_is_compared_by_field_and_invalid_yaml_falls_back_to_source(gene, get):
    revise(gene, files={"SKILL.md": skill_md(description="Read a tide chart.\nmetadata:\n  version: 1.10")})
    table = re.search(r'dv-fields">.*?</table>', get(), re.S)[0]
    assert "Read a tide <ins>chart</ins>." in table
    assert re.search(r"metadata\.version.*added.*1\.10", table, re.S)

    revise(gene, files={"SKILL.md": skill_md(description="Use when: tides")})
    page = get(f"{TAB}?from=1&to=3")
    assert "cannot be compared field by field" in page
    assert "dv-fields" not in page


def test_content_and_names_stay_text(gene, get):
    name, markup = '<img src=x>"\n?#%.md', "<img src=x> &amp;"
    revise(
        gene, files={name: f"{markup}\n[a](../<img/src=x)\n", "SKILL.md": skill_md(f"# {markup}", description=markup)}
    )
    urls = [reverse(page, args=["default", "tide-table", 2, name]) for page in ("file", "blame")]
    for page in (get(), get(urls[0]), get(urls[0] + "?view=rendered"), get(urls[1])):
        assert "<img src=x" not in page
        assert "<img/src" not in page
        assert "&lt;img src=x&gt;" in page


def test_a_file_past_the_comparison_limit_still_opens_and_a_purged_one_says_so(gene, get, monkeypatch):
    monkeypatch.setattr(comparison, "MAX_COMPARED_BYTES", 100)
    revise(gene, files={"a.md": "a\n" * 40, "b.md": "late\n" * 10, "key.txt": "oops\n"})
    Blob.objects.filter(size=5).update(data=None)
    page = get()
    assert ">late<" in page
    assert "not counting 2 files" in page
    assert "was purged" in page


def test_a_clipped_line_opens_whole(gene, get):
    revise(gene, files={"wide.txt": "a" * 5000 + "midpoint" + "b" * 5000})
    page = get()
    assert "midpoint" not in page
    assert "midpoint" in get(attribute("href", "dv-clip", page))
    assert "midpoint" in get(attribute("data-part", "dv-clip", page))


@pytest.mark.parametrize("value", ["", ":", "x:1-2", "{}:9-1", "{}:0-999999999", "{}:R0", "{}:whole99999", "{}:٣-٤"])
def test_a_mangled_open_parameter_is_harmless(gene, get, value):
    revise(gene, "Go.")
    assert "Go" in get(f"{TAB}?from=1&to=2&open={value.format(file_key('SKILL.md'))}")


def test_identical_revisions_say_so(gene, get):
    assert "No differences" in get(f"{TAB}?from=1&to=1")
