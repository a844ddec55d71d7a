import csv
import io
from datetime import timedelta

import pytest
from django.utils import timezone

from genes.actions.projects import ensure_project
from genes.actions.rollback import rollback
from genes.actions.switch import set_archived, set_enabled
from genes.models import Event
from genes.pages import activity
from skills.access import OPERATOR, Actor
from skills.models import Skill
from tests.factories import fresh, make_gene, make_live, revise
from tests.syncing import context

LOG, LIVE = "/p/default/activity/", "/p/default/activity/live/"


@pytest.fixture
def viewer(client_as):
    return client_as("viewer")


def download(client, url, **query):
    return b"".join(client.get(url, {"format": "csv", **query}).streaming_content).decode("utf-8-sig")


def table(client, url, **query):
    return list(csv.DictReader(io.StringIO(download(client, url, **query), newline="")))


def test_filters_apply_to_the_page_and_the_download(viewer, project, gene):
    make_gene(ensure_project(slug="other"))
    set_enabled(gene=make_gene(project, "knots"), enabled=False, reason="暂停", actor=Actor("Mei", "user:9"))
    today, day = timezone.localdate(), timedelta(days=1)
    for query, reasons in [
        ({}, ["暂停", "Looks right", "Looks right"]),
        ({"kind": "disable"}, ["暂停"]),
        ({"by": "mei", "since": today - day, "until": today}, ["暂停"]),
        ({"skill": "tide-table"}, ["Looks right"]),
        ({"since": today + day}, []),
        ({"until": today - 2 * day}, []),
    ]:
        assert [event.reason for event in viewer.get(LOG, query).context["events"]] == reasons
        assert [row["reason"] for row in table(viewer, LOG, **query)] == reasons


def test_paging_and_the_download_miss_nothing(viewer, project, gene, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(activity, "CSV_BATCH", 7)
    Event.objects.bulk_create(Event(project=project, gene=gene, kind="gene", actor="a", reason="r") for _ in range(60))
    with django_assert_num_queries(5):
        first = viewer.get(LOG).context
    second = viewer.get(LOG, {"before": first["older"]}).context
    ids = list(Event.objects.order_by("-id").values_list("id", flat=True))
    assert [event.pk for event in first["events"] + second["events"]] == ids
    assert [int(row["id"]) for row in table(viewer, LOG)] == ids


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a;=1+1", "a\n=1", 'a;"=1'])
def test_no_cell_is_a_formula_whatever_the_separator(viewer, project, text):
    Event.objects.create(project=project, kind="settings", actor=text, reason=text)
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(download(viewer, LOG), newline=""), delimiter=separator)
        assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))]
    assert table(viewer, LOG)[0]["reason"].replace("'", "") == text


def test_what_was_live_is_what_agents_got(viewer, project, django_assert_num_queries):
    seen = [(timezone.now(), [])]

    def note():
        seen.append((timezone.now(), [(skill["slug"], skill["content_hash"]) for skill in context()]))

    gene, why = make_gene(project), {"reason": "Because", "actor": OPERATOR}
    make_gene(project, "never", live=False)
    for step in [
        lambda: None,
        lambda: make_live(revise(gene, "Second.")),
        lambda: set_enabled(gene=gene, enabled=False, **why),
        lambda: set_archived(gene=gene, archived=True, **why),
        lambda: set_enabled(gene=gene, enabled=True, **why),
        lambda: set_archived(gene=gene, archived=False, **why),
        lambda: rollback(gene=gene, expected_selection_id=fresh(gene).selection_id, **why),
    ]:
        step()
        note()
    states = []
    for moment, given in seen:
        rows = table(viewer, LIVE, at=moment.isoformat())
        assert [(row["skill"], row["content_hash"]) for row in rows if row["state"] == "live"] == given
        states += [row["state"] for row in rows]
    assert states == ["live", "live", "off", "archived", "archived", "live", "live"]
    with django_assert_num_queries(7):
        assert "Off, at v2" in viewer.get(LIVE, {"at": seen[3][0].isoformat()}).text


def test_a_skill_that_was_migrated_as_off_was_never_live(viewer, gene):
    Skill.objects.update(enabled=False)
    moment = timezone.now()
    set_enabled(gene=gene, enabled=True, reason="Ready", actor=OPERATOR)
    assert table(viewer, LIVE, at=moment.isoformat())[0]["state"] == "off"


@pytest.mark.parametrize(
    "url",
    [f"{LOG}?since=soon", f"{LOG}?until=9999-12-31", f"{LOG}?before={2**70}", f"{LIVE}?at=0001-01-01T00:00%2B09:00"],
)
def test_a_bad_filter_is_refused(viewer, url):
    assert viewer.get(url).status_code == 422


def test_what_was_live_is_paged_by_slug_at_one_cost(project, viewer, monkeypatch, django_assert_num_queries):
    def listed(**query):
        page = viewer.get(LIVE, query).context
        return [row.gene.skill_slug for row in page["rows"]], page["last"]

    monkeypatch.setattr(activity, "PER_PAGE", 2)
    for name in ("a", "B", "bb", "c", "D", "e"):
        make_gene(project, name, live=name != "bb")
    assert [listed(), listed(after="B")] == [(["a", "B"], "B"), (["c", "D"], "D")]
    with django_assert_num_queries(8):
        assert listed(after="D") == (["e"], None)
    assert viewer.get(LIVE, {"after": "nobody"}).status_code == 404
