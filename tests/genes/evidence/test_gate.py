import pytest

from genes.actions.edit import edit
from genes.actions.review import SELECT, Seen, decide
from genes.actions.rollback import rollback
from genes.actions.select import select
from genes.actions.settings import configure_project
from genes.actions.withdraw import withdraw_evaluation
from skills.access import OPERATOR, Actor
from skills.errors import Conflict, Forbidden, Invalid
from tests.api_client import Api
from tests.evidence import SUITE, configure, live, score, token_actor
from tests.factories import as_files, make_gene, make_live, revise, skill_md
from tests.gitrepo import GitRepo
from tests.syncing import live_slugs, sync


def close(project, **options):
    configure_project(project=project, name=project.name, actor=OPERATOR, require_evaluation=True, **options)


@pytest.fixture(params=["gene", "project"])
def gated(request, project, gene):
    """A revision that waits behind either kind of gate."""
    score(gene.live_revision, 85)
    configure(gene, suite=SUITE, gate=True) if request.param == "gene" else close(project)
    return revise(gene, "B")


def refused(revision, words):
    with pytest.raises(Conflict, match=words):
        make_live(revision)
    assert live(revision.gene) != revision.version


def test_only_a_pass_on_the_deciding_suite_opens_it(gene, gated):
    refused(gated, "has no result")
    score(gated, 100, dataset_ref="easy")
    score(gated, 100, metric_name="stability")
    refused(gated, r"on tides \(1\), and v2 has no result for task_success_rate")
    score(gated, 100, threshold=None)
    refused(gated, "no pass or fail")
    score(gated, 50)
    refused(gated, "failed on task_success_rate")
    withdraw_evaluation(gene=gene, evaluation_id=score(gated, 99).pk, reason="Typo", actor=OPERATOR)
    refused(gated, "failed on task_success_rate")
    score(gated, 90)
    assert make_live(gated).selected_revision == gated


def test_an_author_cannot_overrule_someone_elses_failure(project, gene, gated):
    score(gated, 50, actor=token_actor(project))
    score(gated, 100)
    refused(gated, "only its own author")


def test_once_submitters_are_trusted_only_they_open_it(project, gene, gated):
    ci = token_actor(project)
    configure(gene, trusted=[ci.key])
    score(gated, 100)
    refused(gated, "from a trusted submitter")
    score(gated, 100, actor=ci)
    assert make_live(gated).active


def test_reporting_first_on_an_easy_suite_does_not_hide_a_failure(project, gene):
    close(project)
    second = revise(gene, "B")
    score(second, 100, dataset_ref="easy")
    score(second, 10)
    refused(second, "until a reviewer pins")


def test_an_experiments_results_do_not_become_the_suite_of_the_projects_gate(project, gene):
    score(gene.live_revision, 85)
    score(gene.live_revision, 99, actor=Actor("Experiment", "experiment:1"), dataset_ref="experiment 1")
    close(project)
    second = revise(gene, "B")
    score(second, 90)
    assert make_live(second).active


@pytest.mark.parametrize("policy", ["manual", "best_score", "rollback", "migration", "manual_edit_auto_select"])
def test_no_claimed_policy_gets_past_it(project, gene, gated, policy):
    body = {"selected_revision_id": gated.pk, "policy": policy, "reason": "Trust me"}
    status = Api(project, "owner").post(f"genes/{gene.pk}/select", body).status_code
    assert (status, live(gene)) == (409 if policy in ("manual", "best_score") else 422, 1)


def test_a_selection_cannot_pose_as_a_rollback(gene):
    with pytest.raises(Invalid, match="policy"):
        select(gene=gene, revision=revise(gene, "B"), policy="rollback", reason="Why", actor=OPERATOR)


def test_a_claimed_policy_is_kept_with_what_it_really_picks(project, gene):
    score(gene.live_revision, 99)
    body = {"selected_revision_id": revise(gene, "B").pk, "policy": "best_score", "reason": "Trust me"}
    evidence = Api(project, "reviewer").post(f"genes/{gene.pk}/select", body).json()["evidence"]
    assert evidence["recommendation"]["revision_id"] == gene.live_revision_id


def test_only_an_owner_overrides_it_and_a_rollback_needs_nothing(project, gene, gated):
    body = {"selected_revision_id": gated.pk, "reason": "Outage", "override_gate": True}
    assert Api(project, "reviewer").post(f"genes/{gene.pk}/select", body).status_code == 403
    selection = Api(project, "owner").post(f"genes/{gene.pk}/select", body).json()
    assert "v2 has no result" in selection["evidence"]["gate_overridden"]

    score(gene.live_revision, 10)
    rollback(gene=gene, reason="Worse", actor=OPERATOR, expected_selection_id=selection["selection_id"])
    assert live(gene) == 1


def test_a_reviewer_cannot_switch_it_off(project, gene):
    reviewer = token_actor(project, "reviewer")
    configure(gene, reviewer, suite=SUITE, gate=True)
    with pytest.raises(Forbidden, match="owner"):
        configure(gene, reviewer, gate=False)


def test_it_holds_for_a_whole_commit(project, gene, gated):
    other = make_gene(project, "other", live=False)
    score(other.waiting_revision, 90)
    seen = [Seen(other.waiting_revision_id, None), Seen(gated.pk, gene.selection_id)]
    with pytest.raises(Conflict, match=r"because of tide-table\. The gate"):
        decide(project=project, seen=seen, verdict=SELECT, reason="All", actor=OPERATOR)
    assert live_slugs() == ["tide-table"]


def test_it_holds_in_the_admin(admin_client, gene, gated):
    form = {"action": "select", "_selected_action": gated.pk}
    assert "The gate needs" in admin_client.post("/admin/genes/generevision/", form, follow=True).text


def test_it_holds_for_selecting_on_edit(project, gene):
    close(project, manual_edit_auto_select=True)
    changes = as_files({"SKILL.md": skill_md("B")})
    saved = edit(
        gene=gene,
        parent=gene.live_revision,
        changes=changes,
        reason="Fix",
        actor=OPERATOR,
        expected_selection_id=gene.selection_id,
    )
    assert (saved.live, "The gate needs" in saved.refusal, live(gene)) == (False, True, 1)


def test_it_holds_for_adopting_a_repository(project, tmp_path):
    close(project)
    repo = GitRepo(tmp_path / "repo")
    repo.commit({"tea/SKILL.md": skill_md(name="tea")})
    assert (sync(repo, "--adopt")["skills_created"], live_slugs()) == (1, [])
