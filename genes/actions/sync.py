import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from django.db import DatabaseError, transaction
from django.utils import timezone

from genes.sync.position import is_current
from genes.sync.result import Problem, Progress, SyncResult
from genes.webhooks.announce import announce_failed_sync, announce_synced, owe_announcement
from skills.access import Actor, Role
from skills.errors import Conflict, Refused
from skills.git.access import git_for
from skills.git.lock import sync_lock
from skills.git.process import GitError
from skills.git.remote import cache_of, find_head, read_objects
from skills.git.sources import stored_source
from skills.models import Repository
from skills.outages import explain

logger = logging.getLogger(__name__)

EMPTY = "The repository has no commits yet."


def require_syncable(repository: Repository, actor: Actor) -> None:
    actor.require(Role.EDITOR, repository.project_id)
    if not repository.connected:
        raise Conflict(f"{repository} is disconnected. Connect it again first.")


def sync_repository(
    *,
    repository: Repository,
    actor: Actor,
    dry_run: bool = False,
    login: tuple[str, str] | None = None,
    progress: Progress = lambda done, total: None,
) -> SyncResult:
    """Turn the repository's new commits into revisions. Call it outside any transaction.

    A failure is not raised: it is the result's `error`, and is recorded on the repository.
    `login` is a user name and password for this run alone.
    """
    require_syncable(repository, actor)
    result = SyncResult(repository.source)
    try:
        with nullcontext() if dry_run else _turn(repository):
            _sync(repository, result, dry_run, login, progress)
    except (Refused, OSError) as error:
        result.error = str(error)
    except DatabaseError as error:
        result.error = explain(error)
    except Exception as error:
        logger.exception("Syncing %s failed", repository)
        result.error = f"An unexpected {type(error).__name__} stopped the sync. The log has the details."
    if not dry_run:
        _record(repository, result)
    return result


@contextmanager
def _turn(repository: Repository) -> Iterator[None]:
    with sync_lock(repository.pk):
        # The sync that held the lock may have done the work.
        repository.refresh_from_db()
        try:
            yield
        finally:
            # The debt is stored, so if the database fails now, the next sync pays it.
            with suppress(DatabaseError):
                announce_synced(repository)


def _sync(
    repository: Repository, result: SyncResult, dry_run: bool, login: tuple[str, str] | None, progress: Progress
) -> None:
    broken = repository.skills.exclude(problem="").values_list("path", "problem") if repository.pk else []
    result.problems = old_problems = sorted(Problem(*row) for row in broken)
    result.warnings = old_warnings = repository.warnings

    source = replace(stored_source(repository.source), login=login)
    git = git_for(source, project=repository.project.slug, credential=repository.credential, trusted=repository.trusted)
    head = find_head(git, source, repository.branch)
    if not head.commit:
        if repository.last_commit:
            raise GitError("The repository is empty, though it had commits at the last sync.")
        result.warnings, result.new_warnings = [EMPTY], [] if EMPTY in old_warnings else [EMPTY]
        return
    if not (repository.branch or repository.last_commit or dry_run):
        Repository.objects.filter(pk=repository.pk, branch="").update(branch=head.branch)
    if is_current(repository, head.commit):
        result.commit = head.commit
        return

    # Most runs end above, and these stages take longer to import than such a run takes.
    from genes.sync.run import Run

    if not dry_run:
        owe_announcement(repository)
    run = Run(repository, result, progress, dry_run)
    with tempfile.TemporaryDirectory() if dry_run else nullcontext() as scratch:
        read_objects(git, source, head, Path(scratch, "git") if scratch else cache_of(repository.pk), run.catch_up)
    result.warnings = repository.warnings
    result.new_problems = sorted(set(result.problems) - set(old_problems))
    result.new_warnings = sorted(set(result.warnings) - set(old_warnings))


def _record(repository: Repository, result: SyncResult) -> None:
    success = {} if result.error else {"last_synced_at": timezone.now(), "warnings": result.warnings}
    # If the database is what failed, the result is the only place left for the error.
    with suppress(DatabaseError), transaction.atomic():
        Repository.objects.filter(pk=repository.pk).update(last_error=result.error or "", **success)
        if result.error and result.error != repository.last_error:
            announce_failed_sync(repository, result.error)
        repository.refresh_from_db()
