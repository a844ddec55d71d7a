"""Start a new skill from a revision, here or in another project."""

from functools import cache
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from genes.actions.fork import fork
from genes.forks import MaySee
from genes.lookup import find_revision
from genes.models import Gene, GeneRevision
from genes.pages.base import PageRequest, find_membership, project_page, projects_of, show
from genes.pages.forms import submit
from skills.access import Role
from skills.errors import Forbidden
from skills.models import Project
from skills.slugs import MAX_LENGTH
from skills.text import MAX_REASON_LENGTH


def sight_of(user: User) -> MaySee:
    visible = cache(lambda: set(projects_of(user, Role.VIEWER).values_list("pk", flat=True)))
    return lambda project_id: project_id in visible()


class ForkForm(forms.Form):
    project = forms.ModelChoiceField(
        Project.objects.none(),
        to_field_name="slug",
        empty_label=None,
        help_text="Its members will be able to read every file of this revision.",
    )
    name = forms.CharField(
        max_length=MAX_LENGTH,
        widget=forms.TextInput({"autofocus": True}),
        help_text="The new skill's slug, and the name in its SKILL.md.",
    )
    reason = forms.CharField(
        label="Reason (optional)", required=False, max_length=MAX_REASON_LENGTH, widget=forms.Textarea({"rows": 2})
    )

    def __init__(self, data: Any, projects: QuerySet[Project], **options: Any) -> None:
        super().__init__(data, **options)
        field = self.fields["project"]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset = projects


# Reading this project is enough: the fork is written to one that the user may edit.
@project_page(Role.VIEWER, post=Role.VIEWER)
def fork_page(request: PageRequest, gene: Gene, version: int) -> HttpResponse:
    revision, projects = find_revision(gene, version), projects_of(request.user, Role.EDITOR).order_by("name")
    if not projects.exists():
        raise Forbidden("A fork needs a project in which you have the editor role.")
    data = request.POST if request.method == "POST" else None
    form = ForkForm(data, projects, initial={"project": request.project.slug})
    made: list[GeneRevision] = []

    def save(project: Project, **fields: str) -> None:
        actor = find_membership(request.user, project.slug)[1]
        made.append(fork(revision=revision, reader=request.actor, project=project, actor=actor, **fields))

    if (status := submit(form, save)) is None:
        messages.success(request, f"The fork is made. {made[0]} waits for review.")
        return redirect("skill", made[0].gene.project.slug, made[0].skill_slug)
    context = {
        "tab": "evolution",
        "gene": gene,
        "form": form,
        "question": f"Fork v{revision.version} into a new skill",
        "effect": "The fork has its own history, and is offered a merge when this skill's live revision changes.",
        "button": "Fork",
        "back": reverse("evolution", args=[request.project.slug, gene.skill_slug]),
    }
    return show(request, "skill/ask.html", context, status)


urlpatterns = [path("revisions/<int:version>/fork/", fork_page, name="fork")]
