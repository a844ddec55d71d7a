import secrets
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from genes.actions.settings import record_setting
from skills.access import Actor, Role
from skills.errors import Invalid
from skills.models import Project, Token
from skills.text import required
from skills.tokens import digest_of

# Lets people and secret scanners recognise one.
PREFIX = "sg_"


def create_token(
    *, project: Project, name: str, role: str, actor: Actor, expires_at: datetime | None = None
) -> tuple[Token, str]:
    """Returns the token and its secret, which is stored nowhere."""
    actor.require(Role.OWNER, project.pk)
    name = required(name, "name", 100)
    if role not in Role.values:
        raise Invalid(f"role: choose one of {', '.join(Role.values)}.")
    if expires_at and expires_at <= timezone.now():
        raise Invalid("expires_at: must be in the future.")
    secret = PREFIX + secrets.token_hex(24)
    with transaction.atomic():
        token = project.tokens.create(
            name=name,
            role=role,
            digest=digest_of(secret),
            hint=secret[: len(PREFIX) + 4],
            created_by=actor.name,
            creator_key=actor.key,
            expires_at=expires_at,
        )
        record_setting(token.project_id, actor, f"Created the {role} token {name}.")
    return token, secret


def revoke_token(*, token: Token, actor: Actor) -> None:
    actor.require(Role.OWNER, token.project_id)
    with transaction.atomic():
        if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
            record_setting(token.project_id, actor, f"Revoked the {token.role} token {token.name}.")
