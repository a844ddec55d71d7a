"""What each kind of change in git becomes."""

from datetime import UTC, datetime

import pytest

from genes.actions.retire import set_retired
from genes.actions.switch import set_archived, set_enabled
from genes.models import Gene, GeneRevision
from skills.access import OPERATOR
from skills.errors import Conflict
from skills.models import Blob
from tests.factories import make_live, revise
from tests.gitrepo import FIRST_DATE, Executable, Symlink, skill_md
from tests.syncing import context, files, gene_of, live_slugs, paths, reasons, revisions, sync

TEA, JAM = "skills/tea/SKILL.md", "skills/jam/SKILL.md"
STEPS = "".join(f"Step {number} is to warm pot number {number}.\n" for number in range(20))


@pytest.fixture
def synced(repo):
    """A connected repository whose one skill, tea, is live."""
    repo.commit({TEA: skill_md("tea", STEPS)}, "Add tea")
    sync(repo)
    return repo


def test_connecting_imports_the_first_parent_history(repo):
    first = repo.commit({TEA: skill_md("tea", "one"), "skills/old/SKILL.md": skill_md("old")}, "Add tea\n\nWhy.")
    repo.git("switch", "-c", "side")
    repo.commit({TEA: skill_md("tea", "draft")}, "Draft")
    repo.commit({TEA: skill_md("tea", "two"), "skills/old": None}, "Finish")
    repo.git("switch", "main")
    repo.commit({"README.md": "Hello"}, "Not about a skill")
    repo.git("merge", "--no-ff", "side", "-m", "Merge side", GIT_AUTHOR_NAME="Grace")

    result = sync(repo)

    assert (result["commit"], result["skills_created"], result["revisions_created"]) == (repo.head, 1, 2)
    one, two = revisions("tea")
    assert (one.commit_sha, one.created_by, one.mutation_reason, one.origin) == (first, "Ada", "Add tea", "git_sync")
    assert one.created_at == datetime.fromtimestamp(FIRST_DATE, UTC)
    assert (two.created_by, two.mutation_reason, two.parent_revision) == ("Grace", "Merge side", one)
    assert two.blob_hash == repo.git("rev-parse", f"HEAD:{TEA}") == gene_of("tea").skill.blob_hash
    assert paths() == {"tea": "skills/tea"}


def test_each_commit_to_any_file_is_a_revision_that_waits(synced):
    before = context()
    synced.commit({"skills/tea/bin/brew.sh": "boil"}, "Add a script")
    synced.commit({"skills/tea/bin/brew.sh": Executable("boil")}, "Make it executable")
    synced.commit({"skills/tea/bin": None, "skills/tea/a.png": b"\0\xff"}, "Swap it for a picture")

    assert sync()["revisions_created"] == 3

    _, plain, executable, last = revisions("tea")
    assert [entry.mode for entry in executable.snapshot.entries] == ["100644", "100755"]
    assert executable.parent_revision == plain
    assert files(last) == {"SKILL.md": skill_md("tea", STEPS).encode(), "a.png": b"\0\xff"}
    assert gene_of("tea").waiting_revision == last
    assert context() == before


def test_a_git_revision_follows_the_last_git_revision_and_not_an_edit(synced):
    revise(gene_of("tea"), "A hotfix")
    synced.commit({TEA: skill_md("tea", "two")})
    sync()
    first, _, third = revisions("tea")
    assert (third.version, third.parent_revision) == (3, first)


def test_a_later_skill_is_not_live(synced):
    synced.commit({JAM: skill_md("jam")}, "Add jam")
    synced.commit({JAM: skill_md("jam", "two")}, "Improve jam")
    assert sync()["skills_created"] == 1
    assert reasons("jam") == ["Add jam", "Improve jam"]
    assert live_slugs() == ["tea"]


def test_a_revert_is_a_third_revision_identical_to_the_first(synced):
    synced.commit({TEA: skill_md("tea", "B")})
    synced.commit({TEA: skill_md("tea", STEPS)})
    sync()
    a, b, again = revisions("tea")
    assert a.content_hash == again.content_hash != b.content_hash
    assert gene_of("tea").waiting_revision is None


def test_a_pure_move_makes_no_revision_and_keeps_the_slug(synced):
    synced.move("skills/tea", "drinks/chai")
    synced.commit()
    assert sync()["revisions_created"] == 0
    assert paths() == {"tea": "drinks/chai"}
    assert not gene_of("tea").skill.removed_upstream

    synced.commit({"drinks/chai/notes.md": "Milk"})
    sync()
    assert len(revisions("tea")) == 2


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("skills/tea", skill_md("chai", STEPS)),
        ("drinks/tea", skill_md("other", "Rewritten")),
        ("drinks/chai", skill_md("tea", "Rewritten", "Changed too.")),
        ("drinks/chai", skill_md("chai", STEPS + "One more step.\n")),
        (".", skill_md("tea", STEPS + "One more step.\n")),
    ],
)
def test_a_rename_with_an_edit_continues_the_gene(synced, path, text):
    synced.commit({"skills/tea": None, f"{path}/SKILL.md": text})
    sync()
    assert paths() == {"tea": path}
    assert len(revisions("tea")) == 2


def test_an_unrelated_skill_does_not_inherit_a_deleted_ones_history(repo):
    repo.commit({TEA: skill_md("tea")})
    sync(repo)
    repo.commit({"skills/tea": None, JAM: skill_md("jam")})
    sync()
    assert paths() == {"tea": "skills/tea", "jam": "skills/jam"}


def test_a_copy_is_a_new_skill(synced):
    synced.commit({JAM: skill_md("tea", STEPS)})
    sync()
    assert paths() == {"tea": "skills/tea", "jam": "skills/jam"}


def test_832_folders_move_in_one_commit(repo):
    def text(number, name):
        return skill_md(name, f"Shared advice.\nThe steps that only number {number} has.\n", f"Task {number}.")

    repo.commit({f"old/s{n}/SKILL.md": text(n, f"s{n}") for n in range(832)})
    sync(repo, "--no-adopt")
    repo.commit({"old": None} | {f"new/t{n}/SKILL.md": text(n, f"t{n}" if n % 2 else f"s{n}") for n in range(832)})
    result = sync()
    assert (result["skills_created"], result["revisions_created"]) == (0, 416)
    assert paths() == {f"s{n}": f"new/t{n}" for n in range(832)}


def test_a_move_that_leaves_an_alias_behind_is_a_move(synced):
    synced.move("skills/tea", "drinks/tea")
    synced.commit({TEA: Symlink("../../drinks/tea/SKILL.md")})
    assert sync()["problems"] == []
    assert paths() == {"tea": "drinks/tea"}


@pytest.mark.parametrize("returns_at", ["skills/tea", "drinks/tea"])
def test_a_deleted_skill_stays_live_and_continues_when_it_returns(synced, returns_at):
    before = context()
    synced.commit({TEA: skill_md("tea", "last words")}, "Edit")
    synced.commit({"skills/tea": None})
    assert sync()["skills_removed"] == 1
    assert gene_of("tea").skill.removed_upstream
    assert context() == before

    synced.commit({f"{returns_at}/SKILL.md": skill_md("tea", "back")}, "Bring it back")
    sync()
    assert not gene_of("tea").skill.removed_upstream
    assert reasons("tea") == ["Add tea", "Edit", "Bring it back"]


@pytest.mark.parametrize(("content", "cause"), [(b"caf\xe9", "UTF-8"), (Symlink("gone.md"), "dangling")])
def test_an_unreadable_skill_md_is_recorded_and_cannot_be_selected(synced, content, cause):
    before = context()
    synced.commit({TEA: content})
    [problem] = sync()["problems"]
    assert problem["path"] == "skills/tea" and cause in problem["cause"]
    with pytest.raises(Conflict, match=cause):
        make_live(revisions("tea")[-1])
    assert context() == before
    assert sync()["problems"] == [problem]

    synced.commit({JAM: skill_md("jam")})
    assert sync()["problems"] == [problem]
    synced.commit({TEA: skill_md("tea", "mended")})
    assert sync()["problems"] == []


@pytest.mark.parametrize("pruned", [False, True])
def test_after_a_force_push_the_new_head_is_a_revision_where_it_differs(synced, pruned):
    synced.commit({TEA: skill_md("tea", "two"), JAM: skill_md("jam"), "skills/gone/SKILL.md": skill_md("gone")}, "Two")
    sync()
    synced.git("reset", "--hard", "HEAD~")
    synced.commit({TEA: skill_md("tea", "draft"), "preserves/jam/SKILL.md": skill_md("jam")}, "Draft")
    synced.commit({TEA: skill_md("tea", "three")}, "Three")
    if pruned:
        synced.git("reflog", "expire", "--expire=now", "--all")
        synced.git("gc", "--prune=now")

    result = sync()

    assert (result["skills_created"], result["revisions_created"]) == (0, 1)
    assert reasons("tea") == ["Add tea", "Two", "Three"]
    assert paths()["jam"] == "preserves/jam"
    assert list(Gene.objects.filter(skill__removed_upstream=True)) == [gene_of("gone")]


def test_a_reset_to_an_older_commit_is_a_new_revision(synced):
    synced.commit({TEA: skill_md("tea", "two")})
    sync()
    synced.git("reset", "--hard", "HEAD~")
    sync()
    first, second, third = revisions("tea")
    assert (third.content_hash, third.parent_revision) == (first.content_hash, second)


def test_a_rewritten_history_with_the_same_content_adds_nothing(synced):
    synced.git("commit", "--amend", "-m", "Reworded")
    assert sync()["revisions_created"] == 0
    assert gene_of("tea").skill.commit_sha == synced.head


def test_a_merge_that_puts_the_last_sync_on_its_second_parent_repeats_nothing(synced):
    synced.git("branch", "mine")
    synced.commit({TEA: skill_md("tea", "theirs")}, "Theirs")
    sync()
    synced.git("switch", "mine")
    synced.commit({JAM: skill_md("jam")}, "Mine")
    synced.git("merge", "main", "-m", "Pull")
    synced.git("branch", "-f", "main")
    sync()
    assert (reasons("tea"), reasons("jam")) == (["Add tea", "Theirs"], ["Mine"])


def test_each_file_belongs_to_the_nearest_skill_md(repo):
    repo.commit({"SKILL.md": skill_md("top"), "a.md": "a", TEA: skill_md("tea"), "skills/tea/green/b.md": "b"})
    repo.commit({"skills/tea/green/SKILL.md": skill_md("green")})
    sync(repo)
    assert set(files(*revisions("top"))) == {"SKILL.md", "a.md"}
    assert [set(files(revision)) for revision in revisions("tea")] == [{"SKILL.md", "green/b.md"}, {"SKILL.md"}]
    assert set(files(*revisions("green"))) == {"SKILL.md", "b.md"}

    repo.commit({TEA: None, "skills/tea/c.md": "c"})
    sync()
    assert set(files(revisions("top")[-1])) == {"SKILL.md", "a.md", "skills/tea/c.md"}


def test_skills_that_share_a_name_get_distinct_slugs_and_a_warning(repo):
    folders = [".hidden/rota", "north/rota", "south/rota"]
    repo.commit({f"{f}/SKILL.md": skill_md("rota", f) for f in folders} | {"z/rota-2/SKILL.md": skill_md("rota-2")})
    assert sync(repo)["warnings"] == ["3 skills share the name rota: rota, rota-3, rota-4."]
    assert paths() == {"rota": "north/rota", "rota-2": "z/rota-2", "rota-3": "south/rota", "rota-4": ".hidden/rota"}


def test_a_submodule_is_a_warning(synced):
    for path in ("skills/tea/vendor", "elsewhere"):
        synced.git("update-index", "--add", "--cacheinfo", f"160000,{'a' * 40},{path}")
    synced.git("commit", "-m", "Add submodules")
    assert sync()["warnings"] == ["elsewhere is a submodule, and submodules are not scanned."]
    [warning] = revisions("tea")[1].warnings
    assert "vendor is a submodule" in warning


def test_pointers_links_and_missing_objects_are_warnings(repo):
    repo.commit(
        {
            TEA: skill_md("tea"),
            "skills/tea/film.mp4": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n",
            "skills/tea/shared": Symlink("../../shared"),
            "skills/tea/lost.md": "lost",
            JAM: skill_md("jam"),
        }
    )
    for path in ("skills/tea/lost.md", JAM):
        oid = repo.git("rev-parse", f"HEAD:{path}")
        (repo.path / ".git/objects" / oid[:2] / oid[2:]).unlink()

    [problem] = sync(repo)["problems"]

    assert problem["path"] == "skills/jam" and "missing" in problem["cause"]
    pointer, link, missing = revisions("tea")[0].warnings
    assert "LFS" in pointer and "link out of" in link and "lost.md is missing" in missing
    assert live_slugs() == ["tea"]


@pytest.mark.parametrize(
    ("limit", "value", "extra"),
    [
        ("MAX_SKILL_MD_BYTES", 500, {JAM: skill_md("jam", "x" * 500)}),
        ("MAX_FILE_BYTES", 500, {"skills/jam/big": "x" * 501}),
        ("MAX_SKILL_BYTES", 500, {"skills/jam/a": "x" * 300, "skills/jam/b": "y" * 300}),
        ("MAX_SKILL_FILES", 3, {f"skills/jam/{n}/file": str(n) for n in range(9)}),
    ],
)
def test_a_skill_past_a_limit_is_refused_alone_until_the_limit_rises(repo, settings, limit, value, extra):
    setattr(settings, limit, value)
    repo.commit({TEA: skill_md("tea"), JAM: skill_md("jam")} | extra)
    [problem] = sync(repo)["problems"]
    assert problem["path"] == "skills/jam" and "limit" in problem["cause"]
    assert (live_slugs(), Blob.objects.count()) == (["tea"], 1)

    setattr(settings, limit, 10_000)
    result = sync()
    assert (result["problems"], result["revisions_created"]) == ([], 1)
    assert len(files(revisions("jam")[-1])) == len({JAM, *extra})


def test_a_sync_reverses_no_decision(synced):
    synced.commit({TEA: skill_md("tea", "two")})
    sync()
    decision = {"gene": gene_of("tea"), "reason": "No", "actor": OPERATOR}
    set_retired(revision=revisions("tea")[1], retired=True, **decision)
    set_enabled(enabled=False, **decision)
    set_archived(archived=True, **decision)
    synced.commit({TEA: skill_md("tea", "three")})
    sync()
    gene = gene_of("tea")
    assert (gene.skill.enabled, gene.skill.archived, gene.status, gene.latest_version) == (False, True, "archived", 3)
    assert GeneRevision.objects.filter(retirement__isnull=False).count() == 1


def test_patterns_choose_skills_and_can_be_widened(repo):
    repo.commit({TEA: skill_md("tea"), "skills/tea/drafts/SKILL.md": "x", "other/jam/SKILL.md": "one"}, "One")
    repo.commit({"other/jam/SKILL.md": "two"}, "Two")
    sync(repo, "--include", "/skills", "--exclude", "drafts")
    assert paths() == {"tea": "skills/tea"}
    assert set(files(*revisions("tea"))) == {"SKILL.md"}

    assert sync(repo, "--include", "")["revisions_created"] == 2
    assert (reasons("jam"), live_slugs()) == (["One", "Two"], ["tea"])
    assert sync(repo, "--exclude", "skills/")["skills_removed"] == 1
    assert live_slugs() == ["tea"]
