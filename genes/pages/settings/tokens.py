from datetime import timedelta

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils import timezone

from genes.actions.tokens import create_token, revoke_token
from genes.pages.base import PageRequest, owners_only, show
from genes.pages.forms import RoleField, submit
from skills.access import Role
from skills.errors import NotFound
from skills.tokens import still_vouched_for

PER_PAGE = 50


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it. History shows this name.")
    role = RoleField(initial=Role.AGENT)
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(30, "In 30 days"), (90, "In 90 days"), (365, "In a year"), (0, "Never")],
        coerce=int,
        initial=90,
    )


@owners_only
def tokens(request: PageRequest) -> HttpResponse:
    form, created = TokenForm(request.POST or None), {}

    def create(name: str, role: str, days: int) -> None:
        expiry = timezone.now() + timedelta(days=days) if days else None
        created["name"] = name
        _, created["secret"] = create_token(
            project=request.project, name=name, role=role, expires_at=expiry, actor=request.actor
        )

    # The secret is shown in this answer: a redirect would have to keep it somewhere.
    status = submit(form, create)
    rows = request.project.tokens.order_by(F("revoked_at").desc(nulls_first=True), "-created_at")
    page = Paginator(rows, PER_PAGE).get_page(request.GET.get("page"))
    context = {"tab": "tokens", "form": form if status else TokenForm(), "page": page, "created": created}
    lapsed = [token for token in page if not still_vouched_for(token.creator_key, token.role, token.project_id)]
    return show(request, "settings/tokens.html", {**context, "lapsed": lapsed}, status or 200)


@owners_only
def revoke(request: PageRequest, number: int) -> HttpResponse:
    if not (token := request.project.tokens.filter(pk=number).first()):
        raise NotFound(f"{request.project.name} has no such token.")
    if request.method == "POST":
        revoke_token(token=token, actor=request.actor)
        messages.success(request, f"The token {token.name} is revoked.")
    return redirect("tokens", request.project.slug)


urlpatterns = [
    path("settings/tokens/", tokens, name="tokens"),
    path("settings/tokens/<int:number>/revoke/", revoke, name="revoke_token"),
]
