from dataclasses import dataclass

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from config.accounts.links import set_password_path
from genes.actions.settings import record_setting
from skills.access import Actor, Role
from skills.errors import Conflict, Invalid, NotFound
from skills.models import Member, Project
from skills.text import required


@dataclass(frozen=True)
class Invitation:
    member: Member
    # Where the person sets a password, once. None if they already have an account and it is not the actor's to reset.
    path: str | None


def add_member(*, project: Project, username: str, role: str, actor: Actor) -> Invitation:
    """Give a person a role in the project, making their account if it is new."""
    actor.require(Role.OWNER, project.pk)
    if role not in Role.values:
        raise Invalid(f"role: choose one of {', '.join(Role.values)}.")
    username = _checked_name(username)
    with transaction.atomic():
        _lock(project)
        user, is_new = User.objects.filter(username__iexact=username).first(), False
        if not user:
            user, is_new = User.objects.get_or_create(username=username, defaults={"password": make_password(None)})
        if role != Role.OWNER:
            _keep_an_owner(project, user, actor)
        member, _ = Member.objects.update_or_create(project=project, user=user, defaults={"role": role})
        record_setting(project.pk, actor, f"Gave {user} the {role} role.")
    # The link takes over the account, which may reach projects that this owner cannot.
    return Invitation(member, set_password_path(user) if is_new or actor.is_operator else None)


def remove_member(*, project: Project, username: str, actor: Actor) -> None:
    actor.require(Role.OWNER, project.pk)
    with transaction.atomic():
        _lock(project)
        if not (member := project.members.filter(user__username=required(username, "name")).first()):
            raise NotFound(f"{project.name} has no member {username!r}.")
        _keep_an_owner(project, member.user, actor)
        member.delete()
        record_setting(project.pk, actor, f"Removed the member {member.user}.")


def _checked_name(username: str) -> str:
    username = User.normalize_username(required(username, "name"))
    try:
        User._meta.get_field("username").run_validators(username)
    except ValidationError:
        raise Invalid("name: use up to 150 letters, digits and @ . + - _, without spaces.") from None
    return username


def _lock(project: Project) -> None:
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)


def _keep_an_owner(project: Project, leaving: User, actor: Actor) -> None:
    owners = project.members.filter(role=Role.OWNER).values_list("user_id", flat=True)
    if not actor.is_operator and list(owners[:2]) == [leaving.pk]:
        raise Conflict(f"{leaving} is the only owner. Make someone else an owner first.")
