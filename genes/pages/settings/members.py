from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from genes.actions.members import add_member, remove_member
from genes.pages.base import PageRequest, owners_only, show
from genes.pages.forms import RoleField, submit
from skills.access import Role

PER_PAGE = 50


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150, help_text="A new name gets an account, and a link to set a password.")
    role = RoleField(initial=Role.VIEWER)


@owners_only
def members(request: PageRequest) -> HttpResponse:
    form = MemberForm(request.POST or None)
    context: dict[str, str] = {}

    def add(**fields: Any) -> None:
        invitation = add_member(project=request.project, actor=request.actor, **fields)
        user = invitation.member.user
        messages.success(request, f"{user} has the {invitation.member.role} role.")
        if invitation.path and not user.has_usable_password():
            context.update(invited=user.username, link=request.build_absolute_uri(invitation.path))

    status = submit(form, add)
    if not status and not context:
        return _back(request)
    people = request.project.members.select_related("user").order_by("user__username")
    page = Paginator(people, PER_PAGE).get_page(request.GET.get("page"))
    shown = {"tab": "members", "form": form if status else MemberForm(), "page": page, "roles": Role.values}
    return show(request, "settings/members.html", shown | context, status or 200)


@owners_only
def remove(request: PageRequest) -> HttpResponse:
    if request.method == "POST":
        username = request.POST.get("username", "")
        remove_member(project=request.project, username=username, actor=request.actor)
        messages.success(request, f"{username} is no longer a member.")
    return _back(request)


def _back(request: PageRequest) -> HttpResponse:
    """Owners who have just stepped down can no longer open this page."""
    if request.actor.is_operator or request.project.members.filter(user=request.user, role=Role.OWNER).exists():
        return redirect("members", request.project.slug)
    return redirect("home")


urlpatterns = [
    path("settings/members/", members, name="members"),
    path("settings/members/remove/", remove, name="remove_member"),
]
