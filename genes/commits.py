"""Which revision a skill's folder held at a commit."""

import os
import re
from contextlib import suppress

from genes.lookup import find_revision
from genes.models import Gene, GeneRevision
from skills.errors import Invalid, NotFound
from skills.git.access import git_for
from skills.git.lock import sync_lock
from skills.git.objects import read_sizes
from skills.git.process import Git, GitError
from skills.git.remote import cache_of, find_head, read_objects
from skills.git.sources import stored_source
from skills.models import Repository

COMMIT = re.compile(r"[0-9a-f]{7,64}")
BY_VERSION = "or name the revision by its version"


def find_by_version_or_commit(gene: Gene, name: str) -> GeneRevision:
    """`name` is 3, v3, or at least seven digits of a commit's id."""
    commit = name.strip().lower()
    if not COMMIT.fullmatch(commit):
        return find_revision(gene, commit)
    made = list(gene.revisions.filter(commit_sha__startswith=commit).order_by("-version"))
    if len({revision.commit_sha for revision in made}) > 1:
        raise Invalid(f"More than one commit starts with {commit}. Give more of its id.")
    return made[0] if made else _held_at(gene, commit)


def _held_at(gene: Gene, commit: str) -> GeneRevision:
    if not (repository := gene.skill.repository):
        raise NotFound(f"{gene.skill_slug} is not synced from git, so name the revision by its version.")
    path = gene.skill.path
    git, inside = _objects(repository), "" if path == "." else path
    try:
        commit = git.run("rev-parse", "--verify", f"{commit}^{{commit}}").decode().strip()
    except GitError:
        raise NotFound(
            f"Commit {commit[:12]} is not among those synced from {repository.name}. Sync first, {BY_VERSION}."
        ) from None
    made = list(gene.revisions.exclude(commit_sha="").order_by("-version").values_list("commit_sha", "pk", "blob_hash"))
    tree, *trees = _ids(git, [f"{sha}:{inside}" for sha in [commit, *(sha for sha, *_ in made)]])
    if not tree:
        raise NotFound(f"Commit {commit[:12]} has no folder {path}. Give a later commit, {BY_VERSION}.")
    # Before a move, the same path may have been another skill's.
    listing = git.run("ls-tree", tree).decode(errors="replace")
    same = [(sha, pk) for (sha, pk, blob), then in zip(made, trees, strict=True) if then == tree and blob in listing]
    if not same:
        raise NotFound(f"No revision holds {path} as it is at commit {commit[:12]}. Merge and sync it, {BY_VERSION}.")
    # A folder that was changed and changed back has two revisions: the one in force then is meant.
    return gene.revisions.get(pk=next((pk for sha, pk in same if _leads_to(git, sha, commit)), same[0][1]))


def _objects(repository: Repository) -> Git:
    source = stored_source(repository.source)
    git = git_for(source, project=repository.project.slug, credential="", trusted=repository.trusted)
    if source.is_local and os.path.isdir(source.location):
        return git.at(source.location)
    cache = cache_of(repository.pk)
    cached = Git({**git.environment, "GIT_DIR": str(cache)})
    with suppress(GitError):
        if not repository.connected or read_sizes(cached, [repository.last_commit]):
            return cached
    # Another server made the last sync, or the cache was deleted. A sync would find nothing new, and not fetch.
    git = git_for(source, project=repository.project.slug, credential=repository.credential, trusted=repository.trusted)
    with sync_lock(repository.pk):
        read_objects(git, source, find_head(git, source, repository.branch), cache, lambda *_: None)
    return cached


def _ids(git: Git, names: list[str]) -> list[str]:
    """Empty for one that is not a folder."""
    with git.stream("cat-file", "--batch-check=%(objectname) %(objecttype)", lines=names) as output:
        answers = [output.readline().decode(errors="replace") for _ in names]
    return [answer.split()[0] if answer.endswith(" tree\n") else "" for answer in answers]


def _leads_to(git: Git, earlier: str, later: str) -> bool:
    return not git.run("rev-list", "--max-count=1", earlier, f"^{later}", "--")
