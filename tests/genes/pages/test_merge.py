import pytest

from genes.actions.projects import ensure_project
from genes.actions.rollback import rollback
from genes.actions.switch import set_archived
from genes.models import Gene, Webhook, WebhookDelivery
from skills.access import OPERATOR
from skills.models import Member
from tests.factories import fresh, make_gene, make_live, make_member, revise, skill_md
from tests.syncing import files, revisions

SKILL, FORK = "/p/default/skills/tide-table", "/p/elsewhere/skills/moon"


def diverge(gene, ours, theirs):
    """v2 is live, and v3 would drop it."""
    start = gene.live_revision
    make_live(revise(gene, files=ours))
    revise(gene, files=theirs, parent=start)


def test_every_warning_offers_the_merge_in_one_click(client_as, gene):
    diverge(gene, {"a": "a"}, {"b": "b"})
    client, offer = client_as("reviewer"), f'formaction="{SKILL}/merge/2/3/"'
    for address in (f"{SKILL}/evolution/", f"{SKILL}/select/3/", "/p/default/review/skills/tide-table/"):
        page = client.get(address).text
        assert offer in page and 'id="one-click"' in page

    done = client.post(f"{SKILL}/merge/2/3/", follow=True)

    assert "Merged as v4" in done.text
    assert files(fresh(gene).waiting_revision).keys() == {"SKILL.md", "a", "b"}
    assert "See their merge, v4" in client.get(f"{SKILL}/evolution/?to=3").text
    assert "already merged" in client.get(f"{SKILL}/merge/2/3/").text


def test_a_viewer_is_warned_but_offered_nothing(client_as, gene):
    diverge(gene, {"a": "a"}, {"b": "b"})

    page = client_as("viewer").get(f"{SKILL}/evolution/").text

    assert "does not descend" in page and "/merge/" not in page


def test_conflicts_are_resolved_in_the_page_and_typed_text_survives_errors(client_as, gene):
    diverge(gene, {"a": "<b>ours\r\n", "b": "1\n"}, {"a": "theirs\r\n", "b": "2\n"})
    client, address = client_as("editor"), f"{SKILL}/merge/2/3/"
    asked = client.post(address, follow=True)
    assert "2 conflicts" in asked.text and "<b>ours" not in asked.text
    form = {"reason": "Join", "take-1": "typed", "text-1": "my <work>\n=======\n"}

    refused = client.post(address, form)

    assert (refused.status_code, fresh(gene).latest_version) == (422, 3)
    for kept in ("my &lt;work&gt;\n=======\n", 'value="typed" required checked', "conflict marker", "Choose what"):
        assert kept in refused.text
    client.post(address, form | {"text-1": "my\nwork", "take-2": "both"})
    merged = files(fresh(gene).waiting_revision)
    assert (merged["a"], merged["b"]) == (b"my\r\nwork\r\n", b"1\n2\n")


def test_typed_text_survives_the_skill_being_archived_meanwhile(client_as, gene):
    diverge(gene, {"a": "1"}, {"a": "2"})
    set_archived(gene=gene, archived=True, reason="Done", actor=OPERATOR)

    refused = client_as("editor").post(f"{SKILL}/merge/2/3/", {"reason": "Join", "take-1": "typed", "text-1": "mine!"})

    assert refused.status_code == 409
    assert "is archived" in refused.text and "mine!" in refused.text


def test_more_conflicts_than_a_form_can_send_are_refused_before_any_is_answered(client_as, gene, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FIELDS = 6
    diverge(gene, dict.fromkeys("abc", "1"), dict.fromkeys("abc", "2"))

    assert client_as("editor").get(f"{SKILL}/merge/2/3/").status_code == 413


@pytest.fixture
def elsewhere(db):
    return ensure_project(slug="elsewhere")


@pytest.fixture
def forker(client, project, elsewhere):
    """Signed in as someone who reads this project and edits the other."""
    user = make_member(project, "viewer", "forker")
    Member.objects.create(project=elsewhere, user=user, role="editor")
    client.force_login(user)
    return client


def fork_as_moon(client, project="elsewhere"):
    return client.post(f"{SKILL}/revisions/1/fork/", {"project": project, "name": "moon"})


def test_a_fork_goes_only_where_the_user_may_edit(forker, gene):
    assert fork_as_moon(forker, "default").status_code == 422
    assert Gene.objects.count() == 1

    assert fork_as_moon(forker).url == f"{FORK}/"
    assert files(revisions("moon")[0]) == {"SKILL.md": skill_md(name="moon").encode()}
    assert f"{FORK}/" in forker.get(f"{SKILL}/").text
    assert "tide-table v1" in forker.get(f"{FORK}/").text


def test_a_fork_takes_change_after_change_and_keeps_its_name(forker, project):
    gene = make_gene(project, body="One.")
    fork_as_moon(forker)
    make_live(revise(revisions("moon")[0].gene, files={"own.md": "own"}))
    assert "parent skill has changed" not in forker.get(f"{FORK}/").text

    for version, description in ((2, "Second."), (3, "Third.")):
        make_live(revise(gene, files={"SKILL.md": skill_md("One.", f"tide-{version}", description)}))
        address = f"{FORK}/merge/{version}/parent/{version}/"
        assert address in forker.get(f"{FORK}/evolution/").text

        assert "parent skill has changed" not in forker.post(address, follow=True).text
        expected = {"SKILL.md": skill_md("One.", "moon", description).encode(), "own.md": b"own"}
        assert files(revisions("moon")[-1]) == expected


def test_a_fork_follows_its_parent_back_and_forward_again(forker, gene):
    fork_as_moon(forker)

    def take(ours, theirs):
        address = f"{FORK}/merge/{ours}/parent/{theirs}/"
        assert address in forker.get(f"{FORK}/").text
        assert "parent skill has changed" not in forker.post(address, follow=True).text
        return files(revisions("moon")[-1]).keys() - {"SKILL.md"}

    make_live(second := revise(gene, files={"risky": "1"}))
    assert take(1, 2) == {"risky"}
    rollback(gene=gene, reason="Broke", actor=OPERATOR, expected_selection_id=fresh(gene).selection_id)
    assert take(2, 1) == set()
    make_live(revise(gene, files={"fix": "1"}, parent=second))
    assert take(3, 3) == {"risky", "fix"}


def test_a_fork_of_a_waiting_revision_is_not_offered_the_older_live_one(forker, gene):
    revise(gene, "Waiting.")
    forker.post(f"{SKILL}/revisions/2/fork/", {"project": "elsewhere", "name": "moon"})

    page = forker.get(f"{FORK}/").text

    assert "tide-table v2" in page and "parent skill has changed" not in page


def test_neither_side_learns_of_a_project_that_it_may_not_see(forker, gene, project, elsewhere):
    Webhook.objects.create(project=elsewhere, url="http://127.0.0.1/hook", secret="s", topics=["revision.waiting"])
    fork_as_moon(forker)
    make_live(revise(gene, "Shared.", reason="Secret plan"))
    forker.post(f"{FORK}/merge/1/parent/2/")
    make_live(revise(gene, "Secret text."))

    forker.force_login(make_member(elsewhere, "owner"))
    pages = [
        f"{FORK}/",
        f"{FORK}/evolution/",
        f"{FORK}/evolution/?to=1",
        "/p/elsewhere/review/",
        "/p/elsewhere/activity/",
    ]
    payloads = [str(delivery.payload) for delivery in WebhookDelivery.objects.all()]
    seen = "".join([*(forker.get(address).text for address in pages), *payloads])
    assert len(payloads) == 2 and "a project that you cannot see" in seen
    assert [word for word in ("tide-table", "/p/default", "Secret", "parent skill has changed") if word in seen] == []
    assert {forker.post(f"{FORK}/merge/2/parent/{version}/").status_code for version in (3, 9)} == {404}

    forker.force_login(make_member(project, "reviewer"))
    seen = forker.get(f"{SKILL}/").text
    assert "1 fork in a project that you cannot see" in seen
    assert "moon" not in seen and "elsewhere" not in seen
