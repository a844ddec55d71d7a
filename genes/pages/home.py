"""The way in: a person's projects, and for an administrator the first steps."""

from functools import partial
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Func, IntegerField, OuterRef, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from genes.actions.projects import ensure_project
from genes.models import Gene
from genes.pages.base import PageRequest, projects_of
from genes.pages.forms import submit
from genes.pages.repositories import SourceForm, connect_and_scan
from skills.access import Actor, Role, user_actor
from skills.models import Project

FIRST_SLUG = "default"
SLUG_LENGTH = 64


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True}))
    slug = forms.SlugField(
        label="Short name",
        max_length=SLUG_LENGTH,
        allow_unicode=True,
        required=False,
        help_text="Used in addresses and with --project. Leave it empty to make one from the name.",
    )

    def clean_slug(self) -> str:
        name = self.cleaned_data.get("name", "")
        slug: str = self.cleaned_data["slug"] or slugify(name, allow_unicode=True)[:SLUG_LENGTH]
        if name and not slug:
            raise forms.ValidationError("The name has no letters or digits to make this from. Type one.")
        if Project.objects.filter(slug__iexact=slug).exists():
            raise forms.ValidationError(f"There is already a project called {slug}.")
        return slug


@login_required
@never_cache
def home(request: PageRequest) -> HttpResponse:
    visible = list(projects_of(request.user, Role.VIEWER)[:2])
    # With nothing but the sample, an administrator's next step is on the list.
    if len(visible) == 1 and not (visible[0].is_sample and request.user.is_superuser):
        return redirect(visible[0])
    return _list(request, SourceForm())


@login_required
@never_cache
def projects(request: PageRequest) -> HttpResponse:
    if request.method != "POST":
        return _list(request, SourceForm())
    actor = _administrator(request)
    project = Project.objects.filter(slug=FIRST_SLUG).first() or Project(slug=FIRST_SLUG)
    form = SourceForm(request.POST)
    if status := submit(form, partial(connect_and_scan, project=project, actor=actor)):
        return _list(request, form, status)
    return redirect("repositories", project.slug)


@login_required
@never_cache
def new_project(request: PageRequest) -> HttpResponse:
    _administrator(request)
    form = ProjectForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect("repositories", ensure_project(**form.cleaned_data).slug)
    return render(request, "home/new_project.html", {"form": form}, status=422 if form.errors else 200)


@login_required
@require_POST
def try_sample(request: PageRequest) -> HttpResponse:
    from genes.sample.history import create_sample

    _administrator(request)
    return redirect(create_sample())


def _administrator(request: PageRequest) -> Actor:
    if not request.user.is_superuser:
        raise PermissionDenied("Only an administrator can create a project.")
    return user_actor(request.user)


def _count(genes: QuerySet[Gene]) -> Subquery:
    """Each count reads an index of its own, where a join would read every gene."""
    return Subquery(
        genes.filter(project=OuterRef("pk")).values(count=Func(template="COUNT(*)", output_field=IntegerField()))
    )


def _list(request: PageRequest, form: SourceForm, status: int = 200) -> HttpResponse:
    visible = projects_of(request.user, Role.VIEWER).annotate(
        skill_count=_count(Gene.objects.exclude(status=Gene.Status.ARCHIVED)),
        waiting=_count(Gene.objects.filter(waiting_revision__isnull=False)),
    )
    rows = sorted(visible, key=lambda project: (project.is_sample, project.name.casefold()))
    context: dict[str, Any] = {"projects": rows, "has_sample": any(project.is_sample for project in rows)}
    if request.user.is_superuser and (form.errors or all(project.is_sample for project in rows)):
        context["form"] = form
    template = "home/projects.html" if rows else "home/welcome.html"
    return render(request, template, context, status=status)


urlpatterns = [
    path("", home, name="home"),
    path("projects/", projects, name="projects"),
    path("projects/new/", new_project, name="new_project"),
    path("projects/sample/", try_sample, name="try_sample"),
]
