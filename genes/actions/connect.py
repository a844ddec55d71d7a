from collections.abc import Sequence
from typing import Any

from django.db import transaction

from genes.actions.projects import ensure_project
from genes.actions.settings import record_setting
from skills.access import Actor, Role
from skills.errors import Invalid
from skills.git.access import git_for
from skills.git.patterns import path_filter
from skills.git.remote import find_head
from skills.git.sources import parse_source
from skills.models import Project, Repository
from skills.text import storable

SETTINGS = ("source", "branch", "include", "exclude", "credential", "trusted", "connected")


def connect_repository(
    *,
    project: Project,
    source: str,
    actor: Actor,
    branch: str | None = None,
    include: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    credential: str | None = None,
    adopt: bool | None = None,
    accept_login: bool = False,
    dry_run: bool = False,
) -> Repository:
    """Connect a repository, or change one that is connected: a setting left as None stays as it is.

    Nothing is stored unless the repository and its branch can be read, and that includes an unsaved `project`.
    `adopt` counts only at the first connection, and defaults to whether this is the project's first repository.
    `accept_login` lets the URL hold a password, which is used now and then forgotten.
    """
    actor.require(Role.OWNER, project.pk)
    where = parse_source(source)
    if where.login and not accept_login:
        raise Invalid("Leave the user name and password out of the URL, and name a stored credential instead.")
    connected = Repository.objects.filter(project=project.pk)
    repository = connected.filter(identity=where.identity).first() or Repository(identity=where.identity)
    repository.project = project
    before = _settings(repository)
    repository.source, repository.trusted, repository.connected = where.location, actor.is_operator, True
    _apply(repository, branch, include, exclude, credential)
    if repository.pk and _settings(repository) == before:
        return repository

    git = git_for(where, project=project.slug, credential=repository.credential, trusted=repository.trusted)
    head = find_head(git, where, repository.branch)
    repository.branch = head.branch
    if repository.pk is None:
        repository.connected_by, repository.connector_key = actor.name, actor.key
        repository.connected_commit = head.commit
        repository.adopt = not connected.exists() if adopt is None else adopt
    return repository if dry_run else _store(repository, adopt, actor)


def disconnect_repository(*, repository: Repository, actor: Actor) -> None:
    """Stop syncing. Its skills and their history stay, and connecting it again continues them."""
    actor.require(Role.OWNER, repository.project_id)
    with transaction.atomic():
        if Repository.objects.filter(pk=repository.pk, connected=True).update(connected=False, last_error=""):
            repository.connected = False
            _record(repository, actor, "Disconnected")


def _settings(repository: Repository) -> dict[str, Any]:
    return {name: getattr(repository, name) for name in SETTINGS}


def _apply(
    repository: Repository,
    branch: str | None,
    include: Sequence[str] | None,
    exclude: Sequence[str] | None,
    credential: str | None,
) -> None:
    if branch is not None:
        repository.branch = storable(branch.strip().removeprefix("refs/heads/"), "branch", 255)
    if credential is not None:
        repository.credential = credential.strip()
    for name, patterns in (("include", include), ("exclude", exclude)):
        if patterns is not None:
            setattr(repository, name, [pattern.strip() for pattern in patterns if pattern.strip()])
            path_filter(getattr(repository, name), [])


@transaction.atomic
def _store(repository: Repository, adopt: bool | None, actor: Actor) -> Repository:
    if repository.pk:
        repository.save(update_fields=SETTINGS)
        _record(repository, actor, "Changed the settings of")
        return repository
    project = repository.project
    if project._state.adding:
        project = ensure_project(slug=project.slug)
    # Under this lock only one of two simultaneous connections is the project's first.
    repository.project = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    if rival := project.repositories.filter(identity=repository.identity).first():
        return rival
    repository.adopt = not project.repositories.exists() if adopt is None else adopt
    repository.save()
    _record(repository, actor, "Connected")
    return repository


def _record(repository: Repository, actor: Actor, verb: str) -> None:
    data = {"repository_id": repository.pk, "branch": repository.branch, "adopt": repository.adopt}
    data |= {"include": repository.include, "exclude": repository.exclude}
    record_setting(repository.project_id, actor, f"{verb} {repository}.", **data)
