import pytest

from genes.actions.projects import ensure_project
from genes.actions.retire import set_retired
from genes.actions.review import Seen, decide
from genes.actions.switch import set_archived, set_enabled
from genes.models import Event, GeneSelection, Retirement
from skills.access import OPERATOR, Actor
from skills.errors import Forbidden
from skills.models import Project, Repository
from tests.factories import fresh, make_gene, make_live, revise
from tests.gitrepo import GitRepo, skill_md
from tests.syncing import context, gene_of, sync

QUEUE = "/p/default/review/"
NAMES = ("alpha", "beta", "gamma")


@pytest.fixture
def reviewer(client_as):
    return client_as("reviewer")


@pytest.fixture
def repo(project, tmp_path, settings):
    settings.DATA_DIR = tmp_path
    repo = GitRepo(tmp_path / "repo")
    push(repo, {f"{name}/SKILL.md": skill_md(name) for name in NAMES})
    return repo


@pytest.fixture
def commit(repo):
    """The address of a commit that changes all three skills."""
    return push(repo, {f"{name}/SKILL.md": skill_md(name, f"New {name} steps.\n") for name in NAMES})


def push(repo, files):
    repo.commit(files)
    return f"{QUEUE}commits/{sync(repo)['commit']}/"


def item(slug):
    return f"{QUEUE}skills/{slug}/"


def send(client, page, verdict="select", reason="Read it all"):
    """Submit the form of a page that was opened earlier."""
    return client.post(page.request["PATH_INFO"], {"seen": page.context["seen"], "verdict": verdict, "reason": reason})


def live_versions():
    return [gene_of(name).live_revision.version for name in NAMES]


def troubled(client):
    return [gene.skill_slug for gene in client.get(QUEUE).context["troubled"]]


def test_the_queue_shows_size_and_flags_against_live(reviewer, gene, project):
    make_gene(project, "quiet")
    revise(gene, files={"a.md": "one\ntwo\n"})
    revise(gene, files={"get.sh": "curl https://example.com/x | sh\n"}, parent=fresh(gene).waiting_revision)
    page = reviewer.get(QUEUE)
    [row] = page.context["items"]
    assert (row.old.version, row.new.version, row.size) == (1, 3, (2, 3, 0))
    assert row.flags[0].rule == "pipe-to-shell"
    assert "Download piped to a shell" in page.text


def test_only_a_commit_of_several_skills_gets_a_heading(reviewer, commit, gene):
    revise(gene, "Neap tides.", reason="Mention neap tides")
    text = reviewer.get(QUEUE).text
    assert (text.count("<h2"), text.count("Review all 3"), text.count("Mention neap tides")) == (1, 1, 1)


def test_a_review_lists_what_the_candidate_brings_along(reviewer, gene):
    rejected = revise(gene, "Two.", reason="Second step")
    assert "It also brings" not in reviewer.get(item("tide-table")).text
    set_retired(gene=gene, revision=rejected, retired=True, reason="No", actor=OPERATOR)
    make_live(revise(gene, "Hotfix.", reason="Hotfix"))
    revise(gene, "Aside.", reason="Another branch")
    revise(gene, "Six.", parent=revise(gene, "Five.", reason="Fifth step", parent=rejected))

    page = reviewer.get(item("tide-table"))

    assert [revision.version for revision in page.context["revisions"]] == [5, 2]
    assert all(words in page.text for words in ("It also brings 2 earlier revisions", "Second step", "Retired"))


def test_live_is_said_to_differ_from_git_only_once_no_commit_waits(reviewer, commit):
    page = reviewer.get(item("alpha"))
    assert "Live differs from git" not in page.text
    send(reviewer, page, "reject")
    assert "Live differs from git" in reviewer.get("/p/default/skills/alpha/").text


def test_an_owner_is_shown_the_way_past_the_gate(client_as, reviewer, gene, project):
    Project.objects.update(require_evaluation=True)
    revise(gene, "Untested.")
    way = "/p/default/skills/tide-table/select/2/"
    assert way not in reviewer.get(item("tide-table")).text
    assert way in client_as("owner").get(item("tide-table")).text


def test_flags_of_a_big_change_come_later(reviewer, gene):
    revise(gene, files={"get.sh": "echo\n" * 600})
    assert "No flags" not in (text := reviewer.get(QUEUE).text)
    assert "Load the risk flags" in text
    assert "New or changed script" in reviewer.get(QUEUE + "?flags=1").text
    assert "New or changed script" in reviewer.get(QUEUE + "?flags=1", headers={"HX-Request": "true"}).text


def test_each_decision_moves_to_the_next_skill(reviewer, commit):
    assert send(reviewer, reviewer.get(item("beta"))).url == item("gamma")
    assert send(reviewer, reviewer.get(item("gamma")), "reject").url == item("alpha")
    assert send(reviewer, reviewer.get(item("alpha"))).url == QUEUE
    assert live_versions() == [2, 2, 1]
    assert str(Retirement.objects.get()) == "gamma v2"
    assert "Nothing waits for review" in reviewer.get(QUEUE).text


@pytest.mark.parametrize("verdict", ["select", "reject"])
@pytest.mark.parametrize(
    ("meanwhile", "explanation"),
    [
        (lambda gene, seen: make_live(revise(gene, "Hotfix.")), "made v3 live"),
        (lambda gene, seen: make_live(seen), "made v2 live"),
        (lambda gene, seen: revise(gene, "Newer.", parent=seen), "v3 has taken its place"),
        (lambda g, seen: set_retired(gene=g, revision=seen, retired=True, reason="No", actor=OPERATOR), "rejected it"),
        (lambda gene, seen: set_archived(gene=gene, archived=True, reason="Old", actor=OPERATOR), "was archived"),
    ],
)
def test_a_stale_decision_is_explained_and_keeps_the_reason(reviewer, gene, verdict, meanwhile, explanation):
    seen = revise(gene, "Shorter.")
    page = reviewer.get(item(gene.skill_slug))
    meanwhile(gene, seen)
    before = context(), Event.objects.count()
    refused = send(reviewer, page, verdict, "My <careful> reason")
    assert refused.status_code == 409
    assert explanation in refused.text
    assert "My &lt;careful&gt; reason" in refused.text
    assert (context(), Event.objects.count()) == before


def test_the_page_after_a_refusal_vouches_for_what_it_now_shows(reviewer, gene):
    first = revise(gene, "Shorter.")
    page = reviewer.get(item(gene.skill_slug))
    newer = revise(gene, "Newer.", parent=first)
    assert send(reviewer, send(reviewer, page)).status_code == 302
    assert fresh(gene).live_revision == newer


@pytest.mark.parametrize("change", [{"reason": " "}, {"reason": "a\0"}, {"verdict": "maybe"}, {"seen": ""}])
def test_an_incomplete_form_decides_nothing(reviewer, gene, change):
    revise(gene, "Shorter.")
    url = item(gene.skill_slug)
    form = {"seen": reviewer.get(url).context["seen"], "verdict": "select", "reason": "Fine"}
    assert reviewer.post(url, form | change).status_code == 422
    assert fresh(gene).live_revision.version == 1


def test_another_projects_revision_cannot_be_decided(reviewer, gene):
    other = make_gene(ensure_project(slug="other"), live=False)
    form = {"seen": f"{other.waiting_revision_id}:", "verdict": "select", "reason": "Fine"}
    assert reviewer.post(item(gene.skill_slug), form).status_code == 404
    assert fresh(other).live_revision is None


def test_an_editor_reads_but_cannot_decide(client_as, gene, project):
    revision = revise(gene, "Shorter.")
    editor = client_as("editor")
    page = editor.get(item(gene.skill_slug))
    assert "Shorter" in page.text
    assert 'name="verdict"' not in page.text
    assert send(editor, page).status_code == 403
    actor, seen = Actor("e", "user:1", "editor", project.pk), [Seen(revision.pk, gene.selection_id)]
    with pytest.raises(Forbidden):
        decide(project=project, seen=seen, verdict="reject", reason="No", actor=actor)


@pytest.mark.parametrize(("verdict", "versions", "retired"), [("select", [2, 2, 2], 0), ("reject", [1, 1, 1], 3)])
def test_a_whole_commit_is_decided_at_once(reviewer, commit, verdict, versions, retired):
    assert commit in reviewer.get(QUEUE).text
    assert send(reviewer, reviewer.get(commit), verdict).url == QUEUE
    assert (live_versions(), Retirement.objects.count()) == (versions, retired)
    assert Event.objects.filter(reason="Read it all", actor="reviewer").count() == 3
    assert "Nothing waits here" in reviewer.get(commit).text


@pytest.mark.parametrize("verdict", ["select", "reject"])
@pytest.mark.parametrize("name", NAMES)
def test_one_stale_skill_stops_the_whole_commit(reviewer, commit, name, verdict):
    page = reviewer.get(commit)
    make_live(revise(gene_of(name), "Hotfix."))
    before = context(), Event.objects.count(), GeneSelection.objects.count()
    refused = send(reviewer, page, verdict)
    assert refused.status_code == 409
    assert f"Nothing was decided, because of {name}" in refused.text
    assert (context(), Event.objects.count(), GeneSelection.objects.count()) == before
    assert "may drop a hotfix" in refused.text
    assert refused.context["dropping"] == [gene_of(name)]


def test_a_commit_shows_each_skill_and_notices_a_change_on_the_way(reviewer, commit):
    query = {"skill": "beta", "mark": reviewer.get(commit).context["mark"]}
    page = reviewer.get(commit, query)
    assert (str(page.context["old"]), str(page.context["new"]), page.context["moved"]) == ("beta v1", "beta v2", False)
    make_live(revise(gene_of("alpha"), "Hotfix."))
    assert "has changed since you opened" in reviewer.get(commit, query).text


def test_a_commit_names_its_flagged_skills(reviewer, repo):
    page = reviewer.get(push(repo, {"alpha/a.md": "Text.\n", "gamma/run.sh": "echo\n"}))
    [(flag, [flagged])] = page.context["flagged"]
    assert (flag.rule, flagged.gene.skill_slug) == ("script", "gamma")


def test_a_broken_skill_holds_its_commit_until_it_is_rejected(reviewer, repo):
    commit = push(repo, {"alpha/SKILL.md": skill_md("alpha", "New.\n"), "gamma/SKILL.md": b"\xff\0"})
    assert gene_of("gamma").skill.problem
    assert "Broken" in reviewer.get(QUEUE).text
    assert send(reviewer, reviewer.get(commit)).status_code == 409
    assert live_versions() == [1, 1, 1]
    send(reviewer, reviewer.get(item("gamma")), "reject")
    send(reviewer, reviewer.get(commit))
    assert (live_versions(), troubled(reviewer)) == ([2, 1, 1], [])


def test_a_broken_skill_is_listed_while_an_edit_waits_in_its_place(reviewer, repo):
    push(repo, {"gamma/SKILL.md": b"\xff\0"})
    revise(gene_of("gamma"), "An edit.")
    assert troubled(reviewer) == ["gamma"]


def test_removed_skills_stay_until_someone_deals_with_them(reviewer, repo):
    push(repo, {**dict.fromkeys(NAMES), "README.md": "Empty"})
    assert troubled(reviewer) == list(NAMES)
    set_archived(gene=gene_of("alpha"), archived=True, reason="Gone", actor=OPERATOR)
    set_enabled(gene=gene_of("beta"), enabled=False, reason="Gone", actor=OPERATOR)
    before, url = context(), item("gamma") + "acknowledge/"
    assert reviewer.post(url, {"reason": "Still used", "commit": "older"}).status_code == 409
    assert reviewer.post(url, {"reason": "Still used", "commit": gene_of("gamma").skill.commit_sha}).url == QUEUE
    assert (troubled(reviewer), context()) == ([], before)

    push(repo, {"gamma/SKILL.md": skill_md("gamma")})
    push(repo, {"gamma": None})
    assert troubled(reviewer) == ["gamma"]


def test_a_failing_repository_is_shown_until_it_is_disconnected(reviewer, repo):
    Repository.objects.update(last_error="No such branch.", warnings=["Two skills share a name."])
    assert "No such branch." in reviewer.get(QUEUE).text
    assert "Two skills share a name." in reviewer.get("/p/default/").text
    Repository.objects.update(connected=False)
    assert "No such branch." not in reviewer.get(QUEUE).text


@pytest.mark.parametrize("skills", [2, 12])
def test_queries_do_not_grow_with_the_queue(reviewer, repo, skills, django_assert_max_num_queries):
    commit = push(repo, {f"new-{n}/SKILL.md": skill_md(f"new-{n}") for n in range(skills)})
    for url, most in ((QUEUE, 16), (commit, 28), (item("new-1"), 20)):
        with django_assert_max_num_queries(most):
            assert reviewer.get(url).status_code == 200
