from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import path, re_path

from genes.actions.webhooks import add_webhook, ping_webhook, remove_webhook
from genes.models import WebhookDelivery
from genes.models.webhook import Topic
from genes.pages.base import PageRequest, owners_only, show
from genes.pages.forms import submit
from skills.errors import NotFound

DELIVERIES_SHOWN = 5
ACTIONS = {
    "test": (ping_webhook, "A test is on its way to {}."),
    "remove": (remove_webhook, "Removed the webhook to {}."),
}


class WebhookForm(forms.Form):
    url = forms.CharField(label="URL", max_length=2000, widget=forms.URLInput)
    topics = forms.MultipleChoiceField(
        label="Send when", choices=Topic.choices, initial=Topic.values, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: QueryDict | None = None) -> None:
        super().__init__(data)
        if settings.WEBHOOK_HOSTS:
            self.fields["url"].help_text = f"This server may send to: {', '.join(settings.WEBHOOK_HOSTS)}."


@owners_only
def webhooks(request: PageRequest) -> HttpResponse:
    form, created = WebhookForm(request.POST or None), []

    def add(**fields: Any) -> None:
        created.append(add_webhook(project=request.project, actor=request.actor, **fields))

    status = submit(form, add)
    latest = WebhookDelivery.objects.defer("payload").order_by("-pk")[:DELIVERIES_SHOWN]
    context = {
        "tab": "webhooks",
        "form": form if status else WebhookForm(),
        "created": created,
        "webhooks": request.project.webhooks.order_by("pk").prefetch_related(Prefetch("deliveries", latest, "latest")),
        "hosts": settings.WEBHOOK_HOSTS,
    }
    return show(request, "settings/webhooks.html", context, status or 200)


@owners_only
def change(request: PageRequest, number: str, verb: str) -> HttpResponse:
    if not (webhook := request.project.webhooks.filter(pk=number).first()):
        raise NotFound(f"{request.project.name} has no such webhook.")
    if request.method == "POST":
        action, done = ACTIONS[verb]
        action(webhook=webhook, actor=request.actor)
        messages.success(request, done.format(webhook))
    return redirect("webhooks", request.project.slug)


urlpatterns = [
    path("settings/webhooks/", webhooks, name="webhooks"),
    re_path(r"^settings/webhooks/(?P<number>[0-9]{1,18})/(?P<verb>test|remove)/$", change, name="change_webhook"),
]
