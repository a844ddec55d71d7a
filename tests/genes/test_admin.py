import hashlib
import re
import uuid

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection, models
from django.test.utils import CaptureQueriesContext, isolate_apps
from django.urls import reverse
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from genes.actions.index import refresh_index
from genes.admin import site
from genes.models import Event, Gene, GeneRevision, Retirement, SearchText
from skills.admin.base import TableAdmin
from skills.admin.lists import NearPaginator, TableList
from skills.models import Blob, Member, Project, Repository, Skill
from skills.store import read_blobs
from tests.factories import fresh, make_gene, make_live, make_member, revise

TABLES = [model for label in ("skills", "genes") for model in apps.get_app_config(label).get_models()]
MARKUP = "<b>x</b>"
FILLERS = {
    models.UUIDField: uuid.uuid4,
    models.DateField: timezone.now,
    models.JSONField: dict,
    models.BinaryField: bytes,
    (models.CharField, models.TextField): lambda: MARKUP,
}


def url(model, page="changelist", *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=args)


def any_row(model):
    """An existing row, or one with a filler in each required field, so that a new table is covered at once."""
    if row := model._default_manager.first():
        return row
    values = {}
    for field in model._meta.fields:
        if field.has_default() or field.null or field.auto_created or field.generated:
            continue
        fill = next((fill for kind, fill in FILLERS.items() if isinstance(field, kind)), lambda: 1)
        choice = field.choices[0][0] if field.choices else fill()
        values[field.name] = any_row(field.related_model) if field.is_relation else choice
    return model._default_manager.create(**values)


def ask(client, row, action):
    return client.post(url(type(row)), {"action": action, "_selected_action": row.pk})


def confirm(client, page, reason="Checked"):
    hidden = dict(re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', page.text))
    return client.post(page.request["PATH_INFO"], {**hidden, "reason": reason}, follow=True).text


def decide(client, row, action):
    return confirm(client, ask(client, row, action))


@pytest.mark.parametrize("model", [*TABLES, User], ids=lambda model: model.__name__)
def test_every_table_lists_searches_filters_and_opens(admin_client, gene, model):
    row = any_row(model)
    listing, detail = admin_client.get(url(model)), admin_client.get(url(model, "change", row.pk))
    assert (listing.status_code, detail.status_code) == (200, 200)
    assert MARKUP not in listing.text + detail.text
    changes = listing.context["cl"]
    assert changes.result_count > 0
    assert admin_client.get(url(model), {"q": "no-such-thing"}).context["cl"].result_count == 0
    filtered = [url(model) + list(spec.choices(changes))[-1]["query_string"] for spec in changes.filter_specs]
    for address in [*filtered, *(address for _, address in detail.context.get("related_lists", []))]:
        assert admin_client.get(address).status_code == 200, address

    if model not in (User, Member):
        writes = [url(model, "add"), url(model, "change", row.pk), url(model, "delete", row.pk)]
        assert {admin_client.post(address, {"post": "yes"}).status_code for address in writes} == {403}


def test_only_superusers_get_in(client, project):
    assert client.get("/admin/login/?next=/admin/").url == "/accounts/login/?next=/admin/"
    owner = make_member(project, "owner")
    User.objects.update(is_staff=True)
    client.force_login(owner)
    assert client.get(url(Project), follow=True).status_code == 403
    User.objects.update(is_staff=False, is_superuser=True)
    assert client.get(url(Project)).status_code == 200


@isolate_apps("skills")
def test_a_new_table_shows_no_secret():
    class Hook(models.Model):  # noqa: DJ008
        name, url, signing_secret, token_hash = (models.TextField() for _ in range(4))
        tokens = models.IntegerField()
        active = models.BooleanField()

        class Meta:
            app_label = "skills"

    made = TableAdmin(Hook, site)
    assert made.fields == ["id", "name", "tokens", "active"]
    assert (made.search_fields, made.list_filter) == (["name"], ["active"])


def test_select_shows_the_change_then_rollback_undoes_it(admin_client, gene):
    page = ask(admin_client, revise(gene, MARKUP), "select")
    assert "v1 is live; v2 will be." in page.text
    assert "+&lt;b&gt;x" in page.text
    assert "This field is required" in confirm(admin_client, page, reason=" ")
    assert fresh(gene).live_revision.version == 1

    confirm(admin_client, page)
    selection = fresh(gene).selection
    assert (selection.selected_revision.version, selection.selected_by, selection.reason) == (2, "admin", "Checked")
    decide(admin_client, gene.skill, "rollback")
    assert fresh(gene).live_revision.version == 1
    assert "no earlier selection" in decide(admin_client, gene, "rollback")


@pytest.mark.parametrize("action", ["select", "rollback"])
def test_a_stale_click_keeps_the_teammates_choice(admin_client, gene, action):
    make_live(revise(gene, "B"))
    page = ask(admin_client, revise(gene, "C") if action == "select" else gene, action)
    theirs = make_live(revise(gene, "D"))
    assert "The live revision has changed" in confirm(admin_client, page)
    assert fresh(gene).selection == theirs


def test_switches_are_audited(admin_client, gene):
    revision = revise(gene, "B")
    steps = {"disable": gene.skill, "enable": gene, "archive": gene, "unarchive": gene.skill}
    for action, row in {**steps, "retire": revision, "restore": revision}.items():
        decide(admin_client, row, action)
    kinds = Event.objects.filter(actor="admin").order_by("pk").values_list("kind", flat=True)
    assert list(kinds) == ["disable", "enable", "archive", "restore_skill", "retire", "restore_revision"]


def test_purge_is_reached_from_a_revisions_files(admin_client, gene):
    leak, sha256 = revise(gene, files={".env": "KEY=1"}), hashlib.sha256(b"KEY=1").hexdigest()
    assert url(Blob, "change", sha256) in admin_client.get(url(GeneRevision, "change", leak.pk)).text
    page = ask(admin_client, Blob(pk=sha256), "purge")
    assert "a file of tide-table v2" in page.text
    confirm(admin_client, page)
    assert read_blobs([sha256]) == {}
    assert "is live in tide-table" in decide(admin_client, Blob.objects.get(data__isnull=False), "purge")


def test_sync_now_queues_the_job(admin_client, project):
    repository = Repository.objects.create(project=project, source="/srv/skills", trusted=True)
    ask(admin_client, repository, "sync_now")
    assert Repository.objects.get().scan_state == "queued"
    assert admin_client.get(url(DBTaskResult, "change", DBTaskResult.objects.get().pk)).status_code == 200


def test_lists_make_no_query_per_row(admin_client, gene):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for model in TABLES:
                admin_client.get(url(model))
        return len(captured)

    def add(name):
        other = make_gene(gene.project, name)
        make_live(revise(other, "B"))
        revise(other, "C")

    add("a")
    few = queries()
    for name in "bcd":
        add(name)
    assert queries() == few


def test_counting_stops_but_paging_goes_on(admin_client, project, monkeypatch):
    monkeypatch.setattr(NearPaginator, "horizon", 100)
    Skill.objects.bulk_create(Skill(project=project, slug=f"s{n}") for n in range(160))
    assert "Counting stopped" in admin_client.get(url(Skill)).text
    assert len(admin_client.get(url(Skill), {"p": 4}).context["cl"].result_list) == 10


def test_a_scan_covers_the_newest_rows_and_says_so_until_every_row_is_asked_for(admin_client, gene, monkeypatch):
    def listed(**query):
        page = admin_client.get(url(GeneRevision), query)
        return sorted(row.version for row in page.context["cl"].result_list), "only the newest 2 rows" in page.text

    monkeypatch.setattr(TableList, "most", 2)
    first, *_ = gene.live_revision, revise(gene, "B"), revise(gene, "C")
    for query in ({"q": "tide"}, {"o": "3"}, {"trial__exact": "0"}):
        assert listed(**query) == ([2, 3], True)
        assert listed(**query, every_row=1) == listed(**query, gene=gene.pk) == ([1, 2, 3], False)
    whole = [{}, {"q": "tide-table", "o": "3"}, {"gene__project__project_uuid__exact": gene.project_id}]
    assert [listed(**query) for query in whole] == [([1, 2, 3], False)] * 3
    assert listed(q=first.pk) == ([1], False)
    assert 'href="?every_row=1&amp;q=tide"' in admin_client.get(url(GeneRevision), {"q": "tide"}).text


def test_a_slug_finds_only_its_own_rows(admin_client, gene):
    for each in (gene, make_gene(gene.project, "tide-table-2")):
        Retirement.objects.create(revision=revise(each, "B"))
    refresh_index(gene.project_id)
    for model in (Skill, Gene, Retirement, SearchText):
        assert admin_client.get(url(model), {"q": "tide-table"}).context["cl"].result_count == 1
