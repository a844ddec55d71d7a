"""Whether a repository has anything left to do. Most syncs need no more than this, so it imports little."""

import hashlib

from django.conf import settings

from skills.models import Repository


def rules_mark(repository: Repository) -> str:
    """Changes with anything that makes the same commit read differently."""
    limits = (settings.MAX_SKILL_MD_BYTES, settings.MAX_FILE_BYTES, settings.MAX_SKILL_FILES, settings.MAX_SKILL_BYTES)
    return hashlib.sha256(repr((repository.include, repository.exclude, limits)).encode()).hexdigest()[:16]


def is_current(repository: Repository, head: str) -> bool:
    read = repository.last_commit == head and repository.read_with == rules_mark(repository)
    return read and not repository.adoption_pending
