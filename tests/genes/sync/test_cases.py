"""Odd but real repositories, each through real git and a real sync."""

import base64
import json
import os
import subprocess
from pathlib import Path

import pytest

from genes.models import GeneRevision
from skills.folders import git_blob_id
from skills.models import Skill
from tests.gitrepo import Executable, GitRepo, Symlink, skill_md
from tests.syncing import files, gene_of, live_slugs, paths, reasons, revisions, sync

CASES = json.loads((Path(__file__).parents[2] / "data/skill_cases.json").read_text("utf-8"))
HISTORIES = os.environ.get("SKILLGENE_HISTORIES")
TEA = "skills/tea/SKILL.md"


def content(file):
    if "symlink" in file:
        return Symlink(file["symlink"])
    if "base64" in file:
        return base64.b64decode(file["base64"])
    return Executable(file["text"]) if file.get("executable") else file["text"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(repo, case):
    repo.commit({file["path"]: content(file) for file in case["files"]})
    result = sync(repo)
    live = Skill.objects.filter(snapshot__isnull=False).values_list("path", "name", "description")
    assert sorted(live) == sorted((s["path"], s["name"], s["description"].strip()) for s in case["skills"])
    assert [problem["path"] for problem in result["problems"]] == [problem["path"] for problem in case["problems"]]


@pytest.mark.skipif(not HISTORIES, reason="SKILLGENE_HISTORIES names no folder of git bundles")
@pytest.mark.parametrize("bundle", sorted(Path(HISTORIES).glob("*.bundle")) if HISTORIES else [None], ids=str)
def test_every_revision_of_a_real_history_holds_what_git_holds(tmp_path, bundle):
    subprocess.run(["git", "clone", "--quiet", bundle, tmp_path / "clone"], check=True)
    repo = GitRepo(tmp_path / "clone")
    sync(repo)
    folders = {}
    for revision in GeneRevision.objects.select_related("snapshot"):
        if revision.commit_sha not in folders:
            folders[revision.commit_sha] = folders_at(repo, revision.commit_sha)
        stored = {path: git_blob_id(data) for path, data in files(revision).items()}
        assert stored in folders[revision.commit_sha].values()
    at_head = {skill.path: skill.gene.git_revision for skill in Skill.objects.all()}
    assert folders_at(repo, "HEAD") == {
        path: {name: git_blob_id(data) for name, data in files(revision).items()} for path, revision in at_head.items()
    }


def folders_at(repo, commit):
    rows = (row.split("\t", 1) for row in repo.git("ls-tree", "-rz", commit).split("\0") if row)
    tree = {Path(path): details.split()[2] for details, path in rows}
    folders = {path.parent: {} for path in tree if path.name.lower() == "skill.md"}
    for path, oid in tree.items():
        if owner := next((parent for parent in path.parents if parent in folders), None):
            folders[owner][str(path.relative_to(owner))] = oid
    return {str(path): held for path, held in folders.items()}


def test_names_that_are_not_utf8_or_not_safe(repo):
    odd = {"skills/tea/caf\udce9.md": "x", "skills/tea/..\\up": "x", 'skills/tea/a\n"b"\t.md': "kept"}
    repo.commit({TEA: skill_md("tea"), "caf\udce9/SKILL.md": "Plain"} | odd)
    sync(repo)
    assert paths() == {"tea": "skills/tea", "caf-xe9": "caf\\xe9"}
    [revision] = revisions("tea")
    assert set(files(revision)) == {"SKILL.md", 'a\n"b"\t.md'}
    assert len(revision.warnings) == 2

    repo.commit({"caf\udce9/SKILL.md": "Changed"})
    assert sync()["skills_created"] == 0


@pytest.mark.parametrize(
    ("author", "rest", "created_by", "reason"),
    [
        (b"Ren\xe9 <r@example.com> 1 +0000", b"encoding ISO-8859-1\n\nCaf\xe9", "René", "Café"),
        (b"Ren\xe9 <r@example.com> 1 +0000", b"\nCaf\xe9", "Ren\ufffd", "Caf\ufffd"),
        (b"A <a@example.com> 99999999999999999 +0000", b"\na\x00b", "A", "a"),
        (b"A <a@example.com> -5 +9999", b"\n", "A", "(no message)"),
        (b" <> nonsense", b"\ncommit 1\nwraps\n\nBody", "unknown", "commit 1 wraps"),
    ],
)
def test_odd_commits(repo, author, rest, created_by, reason):
    repo.commit({TEA: skill_md("tea")})
    tree = repo.git("rev-parse", "HEAD^{tree}").encode()
    raw = b"tree %b\nauthor %b\ncommitter %b\n%b" % (tree, author, author, rest)
    commit = repo.git("hash-object", "-t", "commit", "-w", "--literally", "--stdin", input=raw)
    repo.git("update-ref", "refs/heads/main", commit)
    sync(repo)
    [revision] = revisions("tea")
    assert (revision.created_by, revision.mutation_reason) == (created_by, reason)


def test_a_sha256_repository(tmp_path, server):
    repo = GitRepo(tmp_path / "repo", "--object-format=sha256")
    repo.commit({TEA: skill_md("tea")})
    sync(f"{server.url}/repo")
    repo.commit({TEA: skill_md("tea", "two")})
    assert len(sync()["commit"]) == 64
    assert revisions("tea")[1].blob_hash == repo.git("rev-parse", f"HEAD:{TEA}")


def test_a_users_configuration_and_a_hooks_environment_change_nothing(repo, tmp_path, monkeypatch):
    repo.commit({TEA: skill_md("tea"), "skills/tea/é.md": "x"}, "Café")
    repo.commit({TEA: skill_md("tea", "two")}, "Two")
    repo.git("notes", "add", "-m", "A note")
    repo.git("replace", "--graft", "HEAD")
    (tmp_path / "gitconfig").write_text(
        "[log]\nshowSignature=true\nshowRoot=false\ndecorate=full\ndate=relative\n[format]\npretty=oneline\n"
        "[color]\nui=always\n[diff]\nrenames=copies\nrelative=true\nexternal=false\norderFile=/none\n"
        "[i18n]\nlogOutputEncoding=UTF-16\n[core]\nabbrev=5\npager=false\n"
    )
    monkeypatch.setenv("GIT_DIR", str(GitRepo(tmp_path / "other").path / ".git"))
    sync(repo)
    assert reasons("tea") == ["Café", "Two"]


def test_fresh_shallow_clones_at_one_path_continue_the_genes(repo, tmp_path):
    def clone_and_sync():
        GitRepo(tmp_path / "work").write({"clone": None})
        repo.git("clone", "--depth=1", f"file://{repo}", str(tmp_path / "work/clone"))
        return sync(tmp_path / "work/clone")

    repo.commit({TEA: skill_md("tea"), "jam/SKILL.md": skill_md("jam")})
    repo.commit({TEA: skill_md("tea", "two")})
    assert clone_and_sync()["revisions_created"] == 2
    repo.commit({TEA: skill_md("tea", "three")})
    assert clone_and_sync()["revisions_created"] == 1
    assert gene_of("tea").latest_version == 2


def test_a_partial_clone_imports_what_it_has(repo, tmp_path):
    repo.commit({TEA: skill_md("tea")})
    repo.commit({TEA: skill_md("tea", "two")})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--filter=blob:none", f"file://{repo}", str(tmp_path / "clone"))
    assert sync(tmp_path / "clone")["problems"] == []
    assert live_slugs() == ["tea"]


def test_a_bundle(repo, tmp_path):
    repo.commit({TEA: skill_md("tea")})
    repo.git("bundle", "create", str(tmp_path / "skills.bundle"), "HEAD", "main")
    sync(tmp_path / "skills.bundle")
    assert live_slugs() == ["tea"]
