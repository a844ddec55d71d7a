import pytest

from tests.factories import build_context, fresh, make_live, revise

SKILL = "/p/default/skills/tide-table"


@pytest.fixture
def reviewer(client_as):
    return client_as("reviewer")


def test_the_confirmation_shows_live_against_the_target_and_changes_nothing(reviewer, gene):
    revise(gene, "C", parent=revise(gene, "B", files={"notes.md": "Added on the way."}))
    page = reviewer.get(f"{SKILL}/select/3/").text
    assert all(text in page for text in ("From v1", "To v3", "notes.md", gene.selection_id))
    assert fresh(gene).selection_id == gene.selection_id


def test_a_selection_needs_a_reason(reviewer, gene):
    revise(gene, "B")
    response = reviewer.post(f"{SKILL}/select/2/", {"reason": " ", "expected_selection_id": gene.selection_id})
    assert (response.status_code, "Give a reason" in response.text) == (422, True)
    assert fresh(gene).live_revision.version == 1


def test_a_stale_click_is_explained_and_shows_the_new_comparison(reviewer, gene):
    theirs, _ = revise(gene, "Theirs"), revise(gene, "Mine")
    current = make_live(theirs, reason="Shorter")

    response = reviewer.post(f"{SKILL}/select/3/", {"reason": "Typed", "expected_selection_id": gene.selection_id})

    assert response.status_code == 409
    assert all(text in response.text for text in ("made v2 live", "Shorter", "From v2", "Typed", current.pk))
    assert fresh(gene).live_revision == theirs


def test_sending_a_rollback_twice_goes_back_once(reviewer, gene):
    make_live(revise(gene, "B"))
    form = {"reason": "Undo", "expected_selection_id": make_live(revise(gene, "C")).pk}
    assert [reviewer.post(f"{SKILL}/rollback/", form).status_code for _ in range(2)] == [302, 409]
    assert fresh(gene).live_revision.version == 2


def test_a_candidate_that_would_drop_a_hotfix_gets_a_warning(reviewer, gene):
    make_live(revise(gene, "Hotfix"))
    revise(gene, "From git", parent=gene.live_revision)
    caught_up = revise(gene, "Hotfix", parent=gene.live_revision)
    revise(gene, "Hotfix and more", parent=caught_up)

    warned = ["does not descend" in reviewer.get(f"{SKILL}/select/{version}/").text for version in (1, 3, 5)]

    assert warned == [False, True, False]


@pytest.mark.parametrize(("away", "back"), [("disable", "enable"), ("archive", "restore")])
def test_a_skill_leaves_the_agents_and_returns(reviewer, project, gene, away, back):
    assert reviewer.post(f"{SKILL}/{away}/", {"reason": ""}).status_code == 422
    reviewer.post(f"{SKILL}/{away}/", {"reason": "Pause"})
    assert build_context(project.pk) == []
    reviewer.post(f"{SKILL}/{back}/", {"reason": "Resume"})
    assert len(build_context(project.pk)) == 1


def test_a_rejected_revision_can_be_restored(reviewer, gene):
    revision = revise(gene, "B")
    reviewer.post(f"{SKILL}/revisions/2/retire/", {"reason": "No"})
    assert fresh(gene).waiting_revision is None
    reviewer.post(f"{SKILL}/revisions/2/restore/", {"reason": "Yes after all"})
    assert fresh(gene).waiting_revision == revision


def test_owner_and_status_are_recorded(reviewer, gene):
    reviewer.post(f"{SKILL}/details/", {"owner": "Harbour team", "status": "deprecated", "reason": "Replaced"})
    assert (fresh(gene).owner, fresh(gene).status) == ("Harbour team", "deprecated")
    assert gene.events.latest("pk").data == {"owner": "Harbour team", "status": "deprecated"}
