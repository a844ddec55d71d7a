"""Which revision brought each line of a file."""

from collections.abc import Iterator
from itertools import groupby

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.urls import path, reverse

from genes.changes import compare
from genes.diff.blame import blame
from genes.diff.files import file_key
from genes.diff.text import MAX_TEXT_BYTES, text_lines
from genes.lookup import find_revision
from genes.models import Gene, GeneRevision
from genes.pages.base import PageRequest, project_page, show
from genes.pages.source import file_context, find_entry, lines_html, page_of, read_lines
from skills.folders import Entry
from skills.models import Snapshot
from skills.store import read_blobs

ANCESTORS_PER_READ = 25

# A version, and the file's path in it.
Place = tuple[int, str]


@project_page()
def blame_file(request: PageRequest, gene: Gene, version: int, path: str) -> HttpResponse:
    revision = find_revision(gene, version)
    entry = find_entry(revision, path)
    lines = read_lines(entry)
    origins = blame((version, path), lines, _earlier_texts(revision, entry)) if lines else []
    page = page_of(request, origins)
    labels = _labels(gene, {origins[index] for index in page})
    runs = [
        {"origin": labels[place], "rows": lines_html(request, lines or [], list(indexes))}
        for place, indexes in groupby(page, key=origins.__getitem__)
    ]
    context = file_context(gene, revision, entry, lines) | {"view": "blame", "page": page, "runs": runs}
    return show(request, "diff/file.html", context)


def _labels(gene: Gene, places: set[Place]) -> dict[Place, str]:
    revisions = gene.revisions.filter(version__in={version for version, _ in places})
    by_version = {revision.version: revision for revision in revisions.select_related("parent_revision")}
    url = reverse("evolution", args=[gene.project.slug, gene.skill_slug])
    return {
        (at, name): render_to_string(
            "diff/origin.html", {"url": url, "revision": by_version[at], "key": file_key(name)}
        )
        for at, name in places
    }


def _earlier_texts(revision: GeneRevision, entry: Entry) -> Iterator[tuple[Place, list[str]]]:
    """The file in each ancestor, through renames, until it did not exist or cannot be read."""
    ancestors = _ancestors(revision)
    later, sha256, lines = revision.snapshot, "", None
    for start in range(0, len(ancestors), ANCESTORS_PER_READ):
        batch = ancestors[start : start + ANCESTORS_PER_READ]
        snapshots = Snapshot.objects.in_bulk({content_hash for _, content_hash in batch})
        found = []
        for version, content_hash in batch:
            earlier = snapshots[content_hash]
            source = _source(earlier, later, entry)
            if not source or source.size > MAX_TEXT_BYTES:
                break
            found.append((version, source))
            later, entry = earlier, source
        blobs = read_blobs(source.sha256 for _, source in found)
        for version, source in found:
            if source.sha256 != sha256:
                sha256, lines = source.sha256, text_lines(blobs.get(source.sha256, b""))
            yield (version, source.path), lines or []
        if len(found) < len(batch):
            return


def _source(earlier: Snapshot, later: Snapshot, entry: Entry) -> Entry | None:
    same_path = next((Entry(*file) for file in earlier.files if file[0] == entry.path), None)
    return same_path or next(file.old for file in compare(earlier, later).files if file.new == entry)


def _ancestors(revision: GeneRevision) -> list[tuple[int, str]]:
    """The version and content hash of the parent, of its parent, and so on."""
    older = GeneRevision.objects.filter(gene_id=revision.gene_id, version__lt=revision.version)
    rows = {row[0]: row[1:] for row in older.values_list("pk", "parent_revision_id", "version", "snapshot_id")}
    chain = []
    parent = revision.parent_revision_id
    while parent and parent in rows:
        parent, version, content_hash = rows[parent]
        chain.append((version, content_hash))
    return chain


urlpatterns = [path("revisions/<int:version>/blame/<file_path:path>", blame_file, name="blame")]
