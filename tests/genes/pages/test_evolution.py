import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.factories import make_gene, make_live, revise

URL = "/p/default/skills/tide-table/evolution/"


def chain(gene, length):
    revision = gene.live_revision
    for number in range(length - 1):
        revision = revise(gene, f"Step {number}.", parent=revision)
    return revision


def sides(response):
    old, new = response.context["old"], response.context["new"]
    return old and old.version, new.version


def test_it_opens_on_what_waits_against_what_is_live(client_as, gene):
    chain(gene, 3)
    response = client_as("viewer").get(URL)
    assert sides(response) == (1, 3)
    assert all(text in response.text for text in ("From v1", "To v3", "<ins", "<del"))
    assert "Select v3" not in response.text


def test_with_nothing_waiting_it_shows_the_live_revisions_own_change(client_as, gene):
    client = client_as("viewer")
    assert sides(client.get(URL)) == (None, 1)
    make_live(chain(gene, 3))
    assert sides(client.get(URL)) == (2, 3)


def test_with_nothing_live_it_shows_all_that_would_go_live(client_as, project):
    revise(make_gene(project, live=False), "B")
    assert sides(client_as("viewer").get(URL)) == (None, 2)


def test_any_two_revisions_have_a_url_in_either_direction(client_as, gene):
    chain(gene, 3)
    assert sides(client_as("viewer").get(URL, {"from": 3, "to": 2})) == (3, 2)


@pytest.mark.parametrize("query", ["to=9", "to=0", "from=x", "top=-1", "to=" + "9" * 5000, "from=²"])
def test_an_unknown_version_is_named(client_as, gene, query):
    response = client_as("viewer").get(f"{URL}?{query}")
    assert (response.status_code, "has no revision" in response.text) == (404, True)


def test_htmx_gets_a_part_and_a_history_restore_the_page(client_as, gene):
    client, headers = client_as("viewer"), {"HX-Request": "true", "HX-Target": "evolution"}
    part = client.get(URL, headers=headers)
    assert "<html" not in part.text and "HX-Request" in part["Vary"]
    assert "<html" in client.get(URL, headers={**headers, "HX-History-Restore-Request": "true"}).text


def test_a_return_to_earlier_content_is_marked(client_as, gene):
    revise(gene, "Follow the steps.", parent=revise(gene, "B"))
    assert "identical to v1" in client_as("viewer").get(URL).text


def test_text_stays_text(client_as, gene):
    markup = "<img src=x onerror=alert(1)>"
    make_live(revise(gene, markup, reason=markup), reason=markup)
    client = client_as("reviewer")
    for url in (URL, URL.removesuffix("evolution/"), URL.replace("evolution", "rollback")):
        assert "<img src=x" not in client.get(url).text


def test_the_tree_opens_at_the_compared_revision_and_pages_on(client_as, gene):
    chain(gene, 45)
    window = client_as("viewer").get(URL, {"to": 7}).context["window"]
    assert (window.top, window.bottom, window.newer, window.older) == (25, 6, 45, 5)


def test_the_query_count_is_the_same_at_5_revisions_and_at_500(client_as, project):
    client, counts = client_as("reviewer"), []
    for name, length in (("few", 5), ("many", 500)):
        chain(make_gene(project, name), length)
        cache.clear()
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/p/default/skills/{name}/evolution/").status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 30


@pytest.mark.parametrize(("old", "new", "offered"), [(1, 2, False), (1, 3, False), (3, 1, False), (3, 4, True)])
def test_a_merge_is_offered_only_for_revisions_that_have_parted(client_as, gene, old, new, offered):
    revise(gene, "Three.", parent=revise(gene, "Two."))
    revise(gene, "Four.")

    page = client_as("editor").get(f"/p/default/skills/tide-table/evolution/?from={old}&to={new}")

    assert (f"/merge/{old}/{new}/" in page.text) == offered
