import pytest

from genes.actions.fork import fork
from genes.actions.merge import Unresolved, merge, plan_merge
from genes.lineage import drops_live, merge_target
from genes.merge.conflicts import Take, Typed
from genes.models import Origin
from skills.access import OPERATOR
from skills.errors import Conflict, Invalid
from tests.factories import fresh, make_gene, make_live, revise, skill_md
from tests.gitrepo import GitRepo
from tests.syncing import context, files, gene_of, revisions, sync


def steps(top="top", end="end"):
    return f"{top}\n1\n2\n3\n4\n5\n{end}"


def join(ours, theirs, *answers):
    plan = plan_merge(fresh(ours.gene), ours, theirs, may_see=lambda _: True)
    numbered = {str(number): answer for number, answer in enumerate(answers, 1)}
    return merge(plan=plan, answers=numbered, reason="Join", actor=OPERATOR)[0]


def says(revision, body):
    return files(revision)["SKILL.md"].decode() == skill_md(body)


@pytest.fixture
def commit(db, tmp_path):
    """Commits a body, syncs, and returns the new revision. The first is live."""
    repo = GitRepo(tmp_path / "repo")

    def run(body):
        repo.commit({"tide-table/SKILL.md": skill_md(body), "tide-table/notes.md": "kept"})
        sync(repo)
        return revisions("tide-table")[-1]

    run(steps())
    return run


def hotfix(body):
    make_live(revision := revise(gene_of("tide-table"), body))
    return revision


def test_a_merge_has_both_parents_and_waits_for_review(commit):
    fix, moved = hotfix(steps(top="fixed")), commit(steps(end="moved"))
    before = context()

    merged = join(fix, moved)

    assert files(merged) == {"SKILL.md": skill_md(steps("fixed", "moved")).encode(), "notes.md": b"kept"}
    edge, gene = merged.parent_edges.get(), fresh(fix.gene)
    assert (merged.origin, merged.parent_revision) == (Origin.MERGE, fix)
    assert (edge.parent_revision, edge.edge_type, edge.mutation_reason) == (moved, "merge", "Join")
    assert (gene.waiting_revision, context()) == (merged, before)
    assert not drops_live(gene, merged)


def test_a_second_merge_neither_repeats_nor_undoes_the_first(commit):
    first = join(hotfix(steps(top="ours")), commit(steps(top="theirs")), Typed("agreed"))
    later = commit(steps("theirs", "moved"))

    assert merge_target(fresh(first.gene)) == first
    assert says(join(first, later), steps("agreed", "moved"))


def test_a_hotfix_that_came_back_through_git_is_the_ancestor(commit):
    hotfix(steps(top="fixed"))
    commit(steps(top="fixed"))

    assert says(join(hotfix(steps("fixed", "again")), commit(steps(top="refined"))), steps("refined", "again"))


def test_a_revert_in_git_is_a_change_like_any_other(commit):
    make_live(commit(steps(top="tried")))

    assert says(join(hotfix(steps("tried", "fixed")), commit(steps())), steps(end="fixed"))


def test_a_hotfix_that_reverts_is_not_dropped_without_a_warning(commit):
    make_live(commit(steps(top="bad")))
    fix, moved = hotfix(steps()), commit(steps("bad", "moved"))
    gene = fresh(fix.gene)

    assert drops_live(gene, moved)
    assert says(join(fix, moved), steps(end="moved"))


def test_a_criss_cross_merges_from_both_ancestors(commit):
    left, right = hotfix(steps(top="left")), commit(steps(end="right"))
    joined = join(left, right)
    other = revise(left.gene, steps("left", "right"), parent=right, joins=[(left, "merge")])
    ours = revise(left.gene, steps("left again", "right"), parent=joined)
    theirs = revise(left.gene, steps("left", "right again"), parent=other)

    assert says(join(ours, theirs), steps("left again", "right again"))


def test_a_conflict_that_was_settled_both_ways_is_asked_again(commit):
    left, right = hotfix(steps(top="left")), commit(steps(top="right"))

    with pytest.raises(Unresolved, match=r"SKILL\.md, line 6"):
        join(join(left, right, Take.OURS), join(left, right, Take.THEIRS))


def test_merging_what_is_merged_adds_nothing(commit):
    fix, moved = hotfix(steps(top="fixed")), commit(steps(end="moved"))
    merged = join(fix, moved)

    assert join(fix, moved) == join(moved, fix) == merged
    for pair in ((merged, moved), (fix, merged)):
        with pytest.raises(Conflict, match="v4 already descends from"):
            join(*pair)
    with pytest.raises(Invalid, match="two different"):
        join(fix, fix)
    assert fresh(fix.gene).latest_version == 4


def test_a_clean_merge_that_breaks_skill_md_is_a_conflict(project):
    def text(first="---\n", second="---\n"):
        return {"SKILL.md": f"---\nname: tide-table\n{first}a: 1\nb: 2\nc: 3\nd: 4\n{second}Body\n"}

    gene = make_gene(project, files=text())
    ours, theirs = revise(gene, files=text(first="")), revise(gene, files=text(second=""))

    with pytest.raises(Unresolved, match=r"unusable .*unclosed"):
        join(ours, theirs)
    with pytest.raises(Invalid, match="unclosed"):
        join(ours, theirs, Typed("---\nname: tide-table\n"))
    assert says(join(ours, theirs, Typed(skill_md("Repaired"))), "Repaired")


def test_a_broken_revision_is_neither_merged_nor_forked(commit):
    fix, broken = hotfix(steps(top="fixed")), commit("A NUL: \0")

    with pytest.raises(Conflict, match="v3 cannot be merged"):
        join(fix, broken)
    with pytest.raises(Conflict, match="v3 cannot be forked"):
        fork(revision=broken, reader=OPERATOR, project=fix.gene.project, actor=OPERATOR, name="moon")


def test_two_lines_of_a_fork_that_took_the_same_change_share_it_as_an_ancestor(project):
    parent = make_gene(project, body=steps())
    first = fork(revision=parent.live_revision, reader=OPERATOR, project=project, actor=OPERATOR, name="moon")
    change = revise(parent, steps(top="parent's"))
    left, right = (join(revise(first.gene, files={name: name}, parent=first), change) for name in "ab")

    merged = join(revise(first.gene, steps(top="own"), parent=left), right)

    assert files(merged) == {"SKILL.md": skill_md(steps(top="own"), "moon").encode(), "a": b"a", "b": b"b"}
