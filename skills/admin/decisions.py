"""Admin actions that first show what they will do and ask why."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from skills.access import Actor, user_actor
from skills.errors import Refused
from skills.text import MAX_REASON_LENGTH

MOST_ROWS = 50


class Preview(NamedTuple):
    summary: str = ""
    # The state that the page showed. It comes back with the form, so that the action can refuse a stale click.
    seen: str = ""
    diff: str = ""


class Decision(NamedTuple):
    reason: str
    actor: Actor
    seen: str


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=MAX_REASON_LENGTH, widget=forms.Textarea({"rows": 3}))


def actor_of(request: HttpRequest) -> Actor:
    return user_actor(cast(User, request.user))


def for_each(request: HttpRequest, rows: list[Any], apply: Callable[[Any], object], done: str) -> None:
    """One row's refusal is reported and does not stop the others."""
    applied = []
    for row in rows:
        try:
            apply(row)
        except Refused as refusal:
            messages.error(request, f"{row}: {refusal}")
        else:
            applied.append(str(row))
    if applied:
        messages.success(request, f"{done}: {', '.join(applied)}.")


def decision(
    name: str,
    label: str,
    done: str,
    apply: Callable[[Any, Decision], object],
    preview: Callable[[Any], Preview] = lambda row: Preview(),
) -> Callable[[admin.ModelAdmin, HttpRequest, QuerySet], HttpResponse | None]:
    @admin.action(description=label)
    def action(model_admin: admin.ModelAdmin, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        rows = list(queryset[: MOST_ROWS + 1])
        if len(rows) > MOST_ROWS:
            messages.error(request, f"Choose at most {MOST_ROWS} rows, so that each can be checked first.")
            return None
        form = ReasonForm(request.POST if "reason" in request.POST else None)
        if form.is_valid():
            reason, actor = form.cleaned_data["reason"], actor_of(request)
            seen = {row: request.POST.get(f"seen-{row.pk}", "") for row in rows}
            for_each(request, rows, lambda row: apply(row, Decision(reason, actor, seen[row])), done)
            return None
        context = {
            **model_admin.admin_site.each_context(request),
            "title": label,
            "opts": model_admin.opts,
            "action": name,
            "form": form,
            "rows": [(row, _previewed(preview, row)) for row in rows],
        }
        return TemplateResponse(request, "admin/decision.html", context)

    action.__name__ = name
    return action


def _previewed(preview: Callable[[Any], Preview], row: Any) -> Preview:
    try:
        return preview(row)
    except Refused as refusal:
        return Preview(str(refusal))
