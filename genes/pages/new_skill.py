"""A new skill: from a template, blank, or from a zip."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.core.validators import RegexValidator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from genes.actions.new_skill import create_blank, create_from_template, import_folders
from genes.builtin import template_folder, template_names
from genes.models import GeneRevision
from genes.pages.base import PageRequest, project_page, show
from genes.pages.edit_rescue import RETURN, keeps_typed_text
from genes.pages.forms import submit
from skills.access import Role
from skills.folders import MAIN_FILE
from skills.frontmatter import LENGTH_LIMITS, read_manifest
from skills.slugs import MAX_LENGTH
from skills.unzip import check_zip_size, read_skills

NAME = RegexValidator(r"\A[^\W_]+(-[^\W_]+)*\Z", "Use letters and digits, joined by single hyphens.")
CODE_PAGES = [
    ("", "Any (macOS, Linux, most of Windows)"),
    ("gbk", "Windows in simplified Chinese"),
    ("cp950", "Windows in traditional Chinese"),
    ("cp932", "Windows in Japanese"),
    ("cp949", "Windows in Korean"),
    ("cp866", "Windows in Russian"),
    ("cp852", "Windows in a Central European language"),
    ("cp850", "Windows in a Western European language"),
]
MAX_LISTED = 8


class NameField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_LENGTH, validators=[NAME], **options)

    def to_python(self, value: Any) -> str:
        return "-".join((super().to_python(value) or "").lower().split())


class BlankForm(forms.Form):
    name = NameField(help_text="Also its folder's name, such as release-notes.")
    description = forms.CharField(
        max_length=LENGTH_LIMITS["description"],
        widget=forms.Textarea({"rows": 3}),
        help_text="What it does and when to use it. Agents choose a skill by this text.",
    )


class TemplateForm(forms.Form):
    template = forms.CharField(error_messages={"required": "Choose a template."})
    name = NameField(required=False, label="Name (optional)")


class ZipForm(forms.Form):
    archive = forms.FileField(label="Zip file", widget=forms.FileInput({"accept": ".zip,.skill"}))
    name = NameField(required=False, label="Name (optional)", help_text="By default, its folder's name.")
    name_encoding = forms.ChoiceField(choices=CODE_PAGES, required=False, label="Made on")


def _blank(request: PageRequest, made: list[GeneRevision], **fields: Any) -> None:
    made.append(create_blank(project=request.project, actor=request.actor, **fields))


def _template(request: PageRequest, made: list[GeneRevision], **fields: Any) -> None:
    made.append(create_from_template(project=request.project, actor=request.actor, **fields))


def _zip(request: PageRequest, made: list[GeneRevision], archive: UploadedFile, name: str, name_encoding: str) -> None:
    check_zip_size(archive.size or 0)
    skills, left_out = read_skills(archive.read(), name_encoding)
    made += import_folders(
        project=request.project, folders=skills, archive=archive.name or "a zip", name=name, actor=request.actor
    )
    if left_out:
        messages.warning(request, f"Left out, since they are in no skill's folder: {_listed(left_out)}.")


WAYS: dict[str, tuple[type[forms.Form], Any]] = {
    "template": (TemplateForm, _template),
    "blank": (BlankForm, _blank),
    "zip": (ZipForm, _zip),
}


@keeps_typed_text
@project_page(Role.EDITOR, post=Role.EDITOR)
def new_skill(request: PageRequest) -> HttpResponse:
    shown = {way: form_class(auto_id=f"{way}_%s") for way, (form_class, _) in WAYS.items()}
    status: int | None = 200
    if (way := request.POST.get("way", "")) in WAYS:
        form_class, action = WAYS[way]
        shown[way] = form_class(request.POST, request.FILES, auto_id=f"{way}_%s")
        made: list[GeneRevision] = []
        if request.POST.get("step") != RETURN and not (status := submit(shown[way], partial(action, request, made))):
            return _created(request, made, "edit" if way == "blank" else "skill")
    templates = [(name, read_manifest(template_folder(name)[MAIN_FILE].data, name)) for name in template_names()]
    return show(request, "editor/new.html", {"forms": shown, "templates": templates}, status or 200)


def _created(request: PageRequest, made: list[GeneRevision], page: str) -> HttpResponse:
    slugs = [revision.skill_slug for revision in made]
    if len(made) > 1:
        messages.success(request, f"Imported {len(made)} skills, which wait for review: {_listed(slugs)}.")
        return redirect("skills", request.project.slug)
    messages.success(request, f"Created {slugs[0]}. Agents see it once a reviewer selects it.")
    return redirect(page, request.project.slug, slugs[0])


def _listed(names: list[str]) -> str:
    rest = len(names) - MAX_LISTED
    return ", ".join(names[:MAX_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


urlpatterns = [path("new/", new_skill, name="new_skill")]
