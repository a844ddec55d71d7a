"""The parts of a diff that load on demand."""

from django.http import HttpResponse
from django.urls import path, reverse

from genes.changes import compare_file
from genes.diff import opens
from genes.lookup import find_revision
from genes.models import Gene
from genes.pages.base import PageRequest, project_page, show
from genes.pages.source import find_entry
from genes.pages.viewer import Viewer
from skills.errors import NotFound


@project_page()
def part(request: PageRequest, gene: Gene, old_version: int, new_version: int) -> HttpResponse:
    old, new = find_revision(gene, old_version) if old_version else None, find_revision(gene, new_version)
    before = find_entry(old, request.GET["old"]) if old and "old" in request.GET else None
    after = find_entry(new, request.GET["new"]) if "new" in request.GET else None
    if not (before or after):
        raise NotFound("The address names no file.")
    tab = reverse("evolution", args=[request.project.slug, gene.skill_slug])
    page_url = f"{tab}?from={old_version}&to={new_version}&"
    viewer = Viewer(request.project.slug, old, new, page_url, opens.by_file(request.GET.getlist("open")))
    return show(
        request, "diff/body.html", {"body": viewer.body(compare_file(before, after), request.GET.get("rows", ""))}
    )


urlpatterns = [path("diff/<int:old_version>/<int:new_version>/", part, name="diff-part")]
