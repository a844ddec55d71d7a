"""Uploading another tool's results."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.urls import path, reverse

from genes.actions.import_results import describe_import, import_results
from genes.commits import find_by_version_or_commit
from genes.importers.results import Options
from genes.models import Gene
from genes.pages.base import PageRequest, project_page, show
from genes.pages.forms import submit
from genes.runner.plan import default_revision
from skills.access import Role

SHOWN_LINES = 4


class ImportForm(forms.Form):
    file = forms.FileField(help_text="Its format is told from its content.")
    revision = forms.CharField(max_length=64, help_text="A version, or the commit that was tested.")
    suite = forms.CharField(required=False, help_text="By default the name in the file.")
    threshold = forms.FloatField(required=False, help_text="Such as 0.9. By default every case must pass.")
    suite_version = forms.CharField(required=False, help_text="Results are compared within one version.")
    choose = forms.CharField(required=False, help_text="For a file that compares prompts or models.")
    metric = forms.CharField(required=False, help_text="By default task_success_rate.")
    direction = forms.ChoiceField(
        required=False,
        choices=[("", "As the metric says"), ("higher", "Higher is better"), ("lower", "Lower is better")],
        help_text="For a custom metric.",
    )


@project_page(Role.EDITOR, post=Role.EDITOR)
def import_page(request: PageRequest, gene: Gene) -> HttpResponseBase:
    if request.method == "POST":
        form = ImportForm(request.POST, request.FILES)
    else:
        form = ImportForm(initial={"revision": request.GET.get("revision") or default_revision(gene).version})
    versions = []

    def record(file: UploadedFile, revision: str, **options: Any) -> None:
        found, data = find_by_version_or_commit(gene, revision), file.read(settings.MAX_FILE_BYTES + 1)
        recorded = import_results(gene=gene, revision=found, data=data, options=Options(**options), actor=request.actor)
        tell = messages.success if recorded.created else messages.info
        tell(request, " ".join(describe_import(found, recorded)[:SHOWN_LINES]))
        versions.append(found.version)

    if status := submit(form, record):
        address = request.build_absolute_uri(reverse("api:import_evaluations"))
        context = {"gene": gene, "tab": "evolution", "form": form, "address": address}
        return show(request, "runner/import.html", context, status)
    return redirect(f"{reverse('evolution', args=[request.project.slug, gene.skill_slug])}?to={versions[0]}")


urlpatterns = [path("import/", import_page, name="import_results")]
