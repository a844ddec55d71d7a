"""Recognising an API token."""

import hashlib
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, OperationalError, connections
from django.utils import timezone

from skills.access import RANK, Actor, Role
from skills.errors import Refused
from skills.models import Token
from skills.sql import run_on, run_sql

LAST_USE_PRECISION = timedelta(minutes=1)

# SQL, because it runs for every request, and the ORM takes longer to build it than the database to answer.
LOOK_UP = """
    SELECT token.id, token.name, token.role, token.project_id, project.decisions,
        token.revoked_at IS NOT NULL, token.expires_at <= %s, token.last_used_at > %s, token.creator_key
    FROM skills_token token JOIN skills_project project ON project.project_uuid = token.project_id
    WHERE token.digest = %s
"""
MAKER = """
    SELECT maker.is_superuser, membership.role FROM auth_user maker
    LEFT JOIN skills_member membership ON membership.user_id = maker.id AND membership.project_id = %s
    WHERE maker.id = %s AND maker.is_active
"""


class Unauthorized(Refused):
    status = 401


class Caller(NamedTuple):
    actor: Actor
    project_id: UUID
    decisions: int  # The project's counter, as it stood when the token was checked.


def digest_of(secret: str) -> str:
    """A fast hash is enough: a secret is random, so there is nothing to guess from."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def authenticate(authorization: str) -> Caller:
    """Who sent this `Authorization` header. One query, or two if a user made the token for more than an agent."""
    scheme, _, secret = authorization.strip().partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthorized("Send an API token in the header `Authorization: Bearer TOKEN`.")
    connection, now = connections[DEFAULT_DB_ALIAS], timezone.now()
    moments = map(connection.ops.adapt_datetimefield_value, (now, now - LAST_USE_PRECISION))
    if not (rows := run_on(connection, LOOK_UP, (*moments, digest_of(secret.strip())))):
        raise Unauthorized("This token is not known.")
    token_id, name, role, project, decisions, revoked, expired, used_lately, creator_key = rows[0]
    if revoked or expired:
        raise Unauthorized("This token was revoked." if revoked else "This token has expired.")
    project_id = project if isinstance(project, UUID) else UUID(project)
    if not still_vouched_for(creator_key, role, project_id):
        raise Unauthorized(f"Whoever made this token no longer has the {role} role here. Ask an owner for a new one.")
    if not used_lately:
        _note_use(token_id, now)
    return Caller(Actor(name, f"token:{token_id}", role, project_id), project_id, decisions)


def still_vouched_for(creator_key: str, role: str, project_id: UUID) -> bool:
    """A person keeps no role through a token that they made. Agents' tokens are shared, and outlast their maker."""
    kind, _, user_id = creator_key.partition(":")
    if kind != "user" or role == Role.AGENT:
        return True
    held = run_sql(MAKER, project_id.hex, int(user_id))
    return any(is_superuser or (own and RANK[own] >= RANK[role]) for is_superuser, own in held)


def _note_use(token_id: int, now: datetime) -> None:
    """A read never waits for SQLite's one write lock: if it is taken, a later request notes the use."""
    connection, token = connections[DEFAULT_DB_ALIAS], Token.objects.filter(pk=token_id)
    if connection.vendor != "sqlite":
        token.update(last_used_at=now)
        return
    sqlite = connection.connection
    (patience,) = sqlite.execute("PRAGMA busy_timeout").fetchone()
    sqlite.execute("PRAGMA busy_timeout = 0")
    try:
        with suppress(OperationalError):
            token.update(last_used_at=now)
    finally:
        sqlite.execute(f"PRAGMA busy_timeout = {patience}")
