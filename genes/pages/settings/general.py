from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from genes.actions.settings import configure_project
from genes.pages.base import PageRequest, owners_only, show
from genes.pages.forms import submit


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=200)
    require_evaluation = forms.BooleanField(
        label="Require a passing evaluation before a revision is selected",
        required=False,
        help_text="An owner can override it with a recorded reason. A rollback is never blocked.",
    )
    manual_edit_auto_select = forms.BooleanField(
        label="Make a reviewer's edit live when it is saved",
        required=False,
        help_text="It is recorded as a selection and can be rolled back. Editors' changes and commits still wait.",
    )


@owners_only
def general(request: PageRequest) -> HttpResponse:
    initial = {name: getattr(request.project, name) for name in ProjectForm.base_fields}
    form = ProjectForm(request.POST or None, initial=initial)
    if status := submit(form, partial(configure_project, project=request.project, actor=request.actor)):
        return show(request, "settings/general.html", {"tab": "general", "form": form}, status)
    messages.success(request, "The settings are saved.")
    return redirect("settings", request.project.slug)


urlpatterns = [path("settings/", general, name="settings")]
