"""A project's git repositories: connecting, settings and "Scan now"."""

from functools import partial
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Prefetch, Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from genes.actions.connect import connect_repository, disconnect_repository
from genes.pages.base import PageRequest, owners_only, project_page, show
from genes.pages.forms import submit
from genes.tasks.sync import request_scan
from skills.access import Actor, Role
from skills.errors import Invalid, NotFound
from skills.git.sources import parse_source
from skills.models import Project, Repository, Skill

PROBLEMS_SHOWN = 50


def _code_input(placeholder: str = "") -> forms.TextInput:
    attributes = {"spellcheck": "false", "autocapitalize": "none", "autocomplete": "off"}
    return forms.TextInput({"placeholder": placeholder, **attributes})


class PatternsField(forms.CharField):
    def __init__(self, label: str, example: str, help_text: str) -> None:
        widget = forms.Textarea({"rows": 2, "class": "mono", "spellcheck": "false", "placeholder": example})
        super().__init__(label=label, required=False, max_length=10_000, widget=widget, help_text=help_text)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return str(super().clean(value)).splitlines()


class SourceForm(forms.Form):
    source = forms.CharField(
        label="Repository",
        widget=_code_input("https://github.com/your-team/skills"),
        help_text="A git URL, or a path on this server.",
    )


class SettingsForm(forms.Form):
    branch = forms.CharField(required=False, widget=_code_input(), help_text="Leave it empty for the default branch.")
    include = PatternsField("Only these folders", "skills/**", "One pattern a line, as in .gitignore. Empty means all.")
    exclude = PatternsField("Except these", "**/examples/**", "Skills that are already imported keep their history.")
    credential = forms.CharField(
        required=False,
        widget=_code_input(),
        help_text="For a private repository: the name of a secret that is stored on the server, not the secret itself.",
    )


class ConnectForm(SettingsForm, SourceForm):
    adopt = forms.BooleanField(
        label="Make its current skills live",
        required=False,
        help_text="Otherwise they wait for review. Later changes always wait.",
    )


def connect_and_scan(*, actor: Actor, **arguments: Any) -> None:
    request_scan(repository=connect_repository(actor=actor, **arguments), actor=actor)


@project_page(Role.OWNER)
def repositories(request: PageRequest) -> HttpResponse:
    broken = Skill.objects.exclude(problem="").only("repository", "slug", "path", "problem").order_by("path")
    rows = (
        request.project.repositories.order_by("-connected", "pk")
        .annotate(skill_count=Count("skills"), broken_count=Count("skills", filter=Q(skills__problem__gt="")))
        .prefetch_related(Prefetch("skills", broken[:PROBLEMS_SHOWN], to_attr="broken"))
    )
    return show(request, "repositories/list.html", {"tab": "repositories", "repositories": rows})


@owners_only
def connect(request: PageRequest) -> HttpResponse:
    is_first = not request.project.repositories.exists()
    form = ConnectForm(request.POST if request.method == "POST" else None, initial={"adopt": is_first})
    if not request.actor.is_operator:
        hosts = ", ".join(settings.GIT_HOSTS) or "no host yet"
        form.fields["source"].help_text = f"An https or ssh URL. This server allows: {hosts}."
    if form.is_valid() and _is_connected(request.project, form.cleaned_data["source"]):
        form.add_error("source", "This repository is already connected. Change its settings from the list.")
    return _save_or_show(request, form, {})


@owners_only
def edit(request: PageRequest, number: int) -> HttpResponse:
    repository = _find(request.project, number)
    initial = {name: getattr(repository, name) for name in SettingsForm.base_fields}
    form = SettingsForm(request.POST if request.method == "POST" else None, initial=initial)
    return _save_or_show(request, form, {"repository": repository}, source=repository.source)


@owners_only
def scan(request: PageRequest, number: int) -> HttpResponse:
    if request.method == "POST":
        request_scan(repository=_find(request.project, number), actor=request.actor)
    return redirect("repositories", request.project.slug)


@owners_only
def disconnect(request: PageRequest, number: int) -> HttpResponse:
    if request.method == "POST":
        repository = _find(request.project, number)
        disconnect_repository(repository=repository, actor=request.actor)
        messages.success(request, f"Disconnected {repository.name}. Its skills and their history stay.")
    return redirect("repositories", request.project.slug)


def _save_or_show(request: PageRequest, form: forms.Form, context: dict[str, Any], **arguments: Any) -> HttpResponse:
    if status := submit(form, partial(connect_and_scan, project=request.project, actor=request.actor, **arguments)):
        return show(request, "repositories/form.html", {"form": form, **context}, status)
    return redirect("repositories", request.project.slug)


def _is_connected(project: Project, source: str) -> bool:
    """Connecting it again would replace its patterns and credential with this form's empty ones."""
    try:
        return project.repositories.filter(identity=parse_source(source).identity, connected=True).exists()
    except Invalid:
        return False


def _find(project: Project, number: int) -> Repository:
    if repository := project.repositories.filter(pk=number).first():
        return repository
    raise NotFound(f"{project.name} has no such repository.")


urlpatterns = [
    path("settings/repositories/", repositories, name="repositories"),
    path("settings/repositories/new/", connect, name="connect_repository"),
    path("settings/repositories/<int:number>/", edit, name="edit_repository"),
    path("settings/repositories/<int:number>/scan/", scan, name="scan_repository"),
    path("settings/repositories/<int:number>/disconnect/", disconnect, name="disconnect_repository"),
]
