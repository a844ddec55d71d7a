import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genes import search
from genes.actions import index
from genes.actions.describe import describe_gene
from genes.actions.projects import ensure_project
from genes.actions.purge import purge_blob
from genes.actions.retire import set_retired
from genes.actions.switch import set_archived, set_enabled
from genes.models import SearchText, SheetPart
from genes.pages import skills
from genes.signatures import SECTIONS, from_sheet, passing, signature, to_sheet
from skills.access import OPERATOR
from tests.factories import make_gene, make_live, revise, skill_md

LIST = "/p/default/"


@pytest.fixture
def viewer(client_as):
    return client_as("viewer")


@pytest.fixture
def find(viewer):
    return lambda q="", **more: [gene.skill_slug for gene, _ in viewer.get(LIST, {"q": q, **more}).context["rows"]]


def test_search_reads_any_text_as_plain_text(project, find):
    bodies = {
        "chinese": "使用浏览器自动化。",
        "german": "Die GRÖSSE der Straße. ПРИВЕТ İzmir",
        "signs": '100% of a_b, "quoted" it\'s C:\\dir [x]*',
        "plain": "100 of axb, quoted its cafe\N{COMBINING ACUTE ACCENT}",
    }
    for name, body in bodies.items():
        make_gene(project, name, body, live=name != "chinese")
    make_gene(ensure_project(slug="other"), "foreign", " ".join(bodies.values()))
    expected = {
        "chinese": ["浏", "浏览", "浏览器自动", "自动 使用"],
        "german": ["größe", "STRASSE", "привет", "izmir", "\N{FULLWIDTH LATIN SMALL LETTER G}erman"],
        "signs": ["%", "_", "a_b", '"quoted"', "'", "\\", "[x]*", "0% OF"],
        "plain": ["CAFÉ", "axb"],
    }
    for name, queries in expected.items():
        assert {query: find(query) for query in queries} == {query: [name] for query in queries}
    assert find("览浏") == find("axb 浏") == find("a%b") == []


@pytest.mark.parametrize("batch", [1, search.BATCH])
def test_names_rank_before_descriptions_and_content(project, find, viewer, monkeypatch, batch):
    monkeypatch.setattr(search, "BATCH", batch)
    make_gene(project, "a-body", "Mind the <Anchor> chain.")
    make_gene(project, "b-described", files={"SKILL.md": skill_md(name="b-described", description="Drop anchor.")})
    make_gene(project, "c-anchor")
    assert find("anchor") == ["c-anchor", "b-described", "a-body"]
    assert find("anchor", sort="name") == ["a-body", "b-described", "c-anchor"]
    assert "Mind the &lt;<mark>Anchor</mark>&gt; chain." in viewer.get(LIST, {"q": "anchor"}).text


def test_search_follows_what_is_live_and_what_waits(gene, find):
    assert (find("follow"), find("compass")) == (["tide-table"], [])
    second = revise(gene, "Use a compass.")
    assert find("follow") == find("compass") == ["tide-table"]
    make_live(second)
    assert find("follow") == []
    third = revise(gene, "Use a sextant.")
    assert find("sextant") == ["tide-table"]
    set_retired(gene=gene, revision=third, retired=True, reason="No", actor=OPERATOR)
    assert find("sextant") == []


def test_a_purged_file_leaves_the_search(project, find):
    revision = make_gene(project, body="hunter2", live=False).waiting_revision
    set_retired(gene=revision.gene, revision=revision, retired=True, reason="Secret", actor=OPERATOR)
    assert find("hunter2") == ["tide-table"]
    purge_blob(sha256=revision.snapshot.main.sha256, reason="Secret", actor=OPERATOR)
    assert not SearchText.objects.filter(in_content__contains="hunter2")
    assert (find("hunter2"), find("tide")) == ([], ["tide-table"])


def test_filters_and_sorts(project, find):
    genes = {name: make_gene(project, name, live=name != "new") for name in ("off", "Zed", "gone", "new", "a-z", "ab")}
    set_enabled(gene=genes["off"], enabled=False, reason="Pause", actor=OPERATOR)
    set_archived(gene=genes["gone"], archived=True, reason="Old", actor=OPERATOR)
    describe_gene(gene=genes["ab"], owner="Docs", status="deprecated", reason="Old", actor=OPERATOR)
    revise(genes["Zed"], "More.")
    assert find() == find(source="none") == ["a-z", "ab", "new", "off", "Zed"]
    expected = {
        "live": ["a-z", "ab", "Zed"],
        "waiting": ["new", "Zed"],
        "not-live": ["new"],
        "off": ["off"],
        "deprecated": ["ab"],
        "archived": ["gone"],
        "differs": [],
        "broken": [],
        "removed": [],
    }
    assert {state: find(state=state) for state in expected} == expected
    assert find(owner="Docs") == ["ab"]
    assert [find(sort=sort)[0] for sort in ("changed", "revisions", "newest")] == ["Zed", "Zed", "ab"]


@pytest.mark.parametrize("query", [{"state": "x"}, {"sort": "x"}, {"source": "9" * 30}, {"q": "x" * 201}, {"q": "\0"}])
def test_a_bad_filter_is_refused(viewer, query):
    assert viewer.get(LIST, query).status_code == 422


def test_paging_keeps_the_search_and_costs_the_same(project, viewer, find, django_assert_num_queries):
    for number in range(32):
        make_gene(project, f"skill-{number:02}", live=False)
    assert find("steps", page=2) == ["skill-30", "skill-31"]
    with django_assert_num_queries(8):
        viewer.get(LIST)
    with django_assert_num_queries(11):
        part = viewer.get(LIST, {"q": "steps"}, headers={"HX-Request": "true", "HX-Target": "results"})
    assert "?q=steps&amp;page=2" in part.text
    assert "<html" not in part.text


@settings(max_examples=30, deadline=None, derandomize=True)
@given(texts=st.lists(st.text(min_size=1), min_size=1, max_size=4), start=st.integers(0, 99), length=st.integers(1, 6))
def test_a_sheet_keeps_its_signatures_and_passes_every_part_of_a_text(texts, start, length):
    signatures = {str(key): signature(dict.fromkeys(SECTIONS, text)) for key, text in enumerate(texts)}
    sheet = to_sheet(signatures)
    assert from_sheet(sheet) == signatures
    for key, text in enumerate(texts):
        word = text[start % len(text) :][:length]
        assert all(str(key) in passing(sheet, section.tests([word])) for section in SECTIONS.values())


def test_the_stored_layout_stays_as_it_is():
    stored = to_sheet(
        {"a": signature(dict.fromkeys(SECTIONS, "tide 潮汐")), "b": signature(dict.fromkeys(SECTIONS, "x"))}
    )
    assert (len(stored), zlib.crc32(b"".join(stored.values()))) == (513, 2699925325)


def test_the_index_rules_out_other_texts_and_the_text_has_the_last_word(project, find, monkeypatch):
    monkeypatch.setattr(index, "SHEETS", 1)
    exact, alike = make_gene(project, "exact", "quiz"), make_gene(project, "alike", "qui uiz")
    assert find("quiz") == ["exact"]
    make_gene(project, "other", "harbour")
    assert (find("quiz"), find("harbour")) == (["exact"], ["other"])
    sheet = dict(SheetPart.objects.values_list("part", "data"))
    assert set(passing(sheet, SECTIONS["in_content"].tests(["quiz"]))) == {exact.pk, alike.pk}


def test_a_search_counts_only_some_pages_ahead(project, viewer, find, monkeypatch):
    for name, value in ((skills, "PER_PAGE"), (skills, "PAGES_AHEAD"), (search, "BATCH")):
        monkeypatch.setattr(name, value, 2)
    for name in ("a", "b", "c", "d", "e", "f", "z-quiz"):
        make_gene(project, name, "quiz")
    make_gene(project, "alike", "qui uiz")
    assert "More than 6 skills" in viewer.get(LIST, {"q": "quiz"}).text
    assert [find("quiz", page=n) for n in (1, 2, 3, 4)] == [["z-quiz", "a"], ["b", "c"], ["d", "e"], ["f"]]
    assert "More than" not in viewer.get(LIST, {"q": "quiz", "page": 2}).text
