import json

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.urls import path

from genes.lookup import find_revision
from genes.models import Gene, GeneRevision
from genes.pages.base import PageRequest, project_page, show
from genes.pages.prose import prose
from skills.frontmatter import read_manifest
from skills.store import Purged, read_main

FILES_PER_PAGE = 30


@project_page()
def overview(request: PageRequest, gene: Gene) -> HttpResponse:
    revision = gene.live_revision or find_revision(gene, gene.latest_version)
    metadata = revision.metadata.items() if isinstance(revision.metadata, dict) else [("metadata", revision.metadata)]
    context = {
        "tab": "overview",
        "gene": gene,
        "revision": revision,
        "fields": [(key, _as_text(value)) for key, value in metadata],
        "page": Paginator(revision.snapshot.entries, FILES_PER_PAGE).get_page(request.GET.get("page")),
    }
    return show(request, "skill/overview.html", context | _instructions(gene, revision))


def _instructions(gene: Gene, revision: GeneRevision) -> dict[str, str]:
    if revision.problem:
        return {"unshown": revision.problem}
    try:
        return {"body": prose(read_manifest(read_main(revision.snapshot), revision.skill_slug).body, gene, revision)}
    except Purged as purged:
        return {"unshown": str(purged)}


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


urlpatterns = [path("", overview, name="skill")]
