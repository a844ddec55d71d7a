"""Who is behind an author's or a submitter's key."""

from collections.abc import Collection
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q

from skills.access import OPERATOR, Role
from skills.models import Token

SUBMITTING_ROLES = (Role.EDITOR, Role.REVIEWER, Role.OWNER)


def identities(keys: Collection[str]) -> dict[str, set[str]]:
    """Each key with all that stand for the same person. Two keys are one person if their sets overlap.

    A token stands for whoever made it, and a user for the git author with their address. A run needs nothing here:
    it acts under the key of whoever started it. The command line makes everybody's tokens, so it joins none of them.
    """
    behind: dict[str, str] = {}
    pending = set(keys)
    while pending:
        found: dict[str, str] = {}
        if ids := _ids(pending, "token:"):
            tokens = Token.objects.filter(pk__in=ids).exclude(creator_key=OPERATOR.key)
            found |= {f"token:{pk}": creator for pk, creator in tokens.values_list("pk", "creator_key")}
        if ids := _ids(pending, "user:"):
            users = User.objects.filter(pk__in=ids).exclude(email="")
            found |= {f"user:{pk}": f"git:{email.lower()}" for pk, email in users.values_list("pk", "email")}
        behind |= found
        pending = set(found.values()) - set(behind)
    return {key: _chain(key, behind) for key in keys}


def _ids(keys: set[str], prefix: str) -> list[str]:
    return [key.removeprefix(prefix) for key in keys if key.startswith(prefix)]


def _chain(key: str, behind: dict[str, str]) -> set[str]:
    return {key} | (_chain(behind[key], behind) if key in behind else set())


def submitters(project_id: UUID, also: Collection[str] = ()) -> dict[str, str]:
    """Whoever may record evaluations in a project, by key, and those of `also` who no longer may."""
    tokens = Token.objects.filter(project=project_id, role__in=SUBMITTING_ROLES, revoked_at=None).order_by("name")
    members = Q(memberships__project=project_id, memberships__role__in=SUBMITTING_ROLES)
    users = User.objects.filter(members | Q(is_superuser=True), is_active=True).distinct().order_by("username")
    names = {token.key: f"{token.name} (token made by {token.created_by})" for token in tokens}
    names |= {f"user:{user.pk}": user.get_username() for user in users} | {OPERATOR.key: "The command line"}
    return names | {key: f"{key} (no longer has access)" for key in sorted(also) if key not in names}
