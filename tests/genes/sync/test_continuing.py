"""A skill that Skillgene already has is continued by the folder that holds it, and is not imported twice."""

import pytest

from genes.actions.connect import disconnect_repository
from genes.actions.fork import fork
from genes.actions.switch import set_archived
from genes.forks import relatives
from skills.access import OPERATOR
from skills.models import Repository
from tests.factories import make_gene, make_live, revise
from tests.gitrepo import GitRepo, skill_md
from tests.syncing import context, files, gene_of, paths, reasons, revisions, sync

TEA, JAM = "skills/tea/SKILL.md", "skills/jam/SKILL.md"


@pytest.fixture
def home(repo):
    repo.commit({TEA: skill_md("tea")}, "Add tea")
    sync(repo)
    return gene_of("tea").project


@pytest.mark.parametrize("first_at", ["jam", "skills/jam"])
def test_a_skill_made_here_continues_when_it_is_committed(repo, home, first_at):
    live = revise(make_gene(home, "jam"), "Stir.")
    make_live(live)
    before = context()
    repo.commit({f"{first_at}/SKILL.md": files(live)["SKILL.md"]}, "Add jam")
    repo.commit({first_at: None, JAM: files(live)["SKILL.md"]}, "Tidy")

    assert sync(repo, "--dry-run")["skills_created"] == sync()["skills_created"] == 0

    gene = gene_of("jam")
    assert (gene.git_revision.parent_revision, gene.git_revision.content_hash) == (live, live.content_hash)
    assert (gene.waiting_revision, gene.differs_from_git, paths()["jam"]) == (None, False, "skills/jam")
    repo.commit({JAM: skill_md("jam", "Boil.")}, "Boil")
    sync()
    assert gene_of("jam").waiting_revision.parent_revision == gene.git_revision
    assert context() == before


def test_a_fork_that_goes_to_git_is_still_a_fork(repo, home):
    made = fork(revision=revisions("tea")[0], reader=OPERATOR, project=home, actor=OPERATOR, name="jam")
    repo.commit({JAM: files(made)["SKILL.md"]})
    sync()
    assert paths()["jam"] == "skills/jam"
    assert relatives(gene_of("jam"), lambda project_id: True).forked_from


@pytest.mark.parametrize("archived", [False, True])
def test_a_namesake_or_an_archived_skill_is_not_continued(repo, home, archived):
    gene = make_gene(home, "jam")
    if archived:
        set_archived(gene=gene, archived=True, reason="Goes to git", actor=OPERATOR)
    repo.commit({JAM: files(revisions("jam")[0])["SKILL.md"] if archived else skill_md("jam", "Another.")})
    sync()
    assert paths()["jam-2"] == "skills/jam"


def test_a_repository_at_a_new_address_continues_its_skills(repo, home, tmp_path):
    repo.commit({JAM: skill_md("jam"), "oat/SKILL.md": skill_md("oat")})
    sync()
    before = context()
    disconnect_repository(repository=Repository.objects.get(), actor=OPERATOR)
    moved = GitRepo(repo.path.rename(tmp_path / "moved"))
    moved.commit({"skills/tea/pot.md": "Warm it.", "oat": None}, "Add the pot")
    moved.commit({"skills/tea/cup.md": "Fill it."}, "Add the cup")

    result = sync(moved)

    assert (result["skills_created"], reasons("tea")) == (0, ["Add tea", "Add the pot", "Add the cup"])
    assert {gene_of(slug).skill.repository.source for slug in ("tea", "jam", "oat")} == {str(moved)}
    assert gene_of("oat").skill.removed_upstream
    assert context() == before
