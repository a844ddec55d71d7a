"""A revision's files: to read, to download, and to take back to git."""

import posixpath

from django.http import HttpResponse
from django.urls import path
from django.utils.http import content_disposition_header

from genes.changes import changed_folders
from genes.diff.fields import changed_fields
from genes.diff.patch import write_patch
from genes.diff.text import image_type
from genes.lookup import find_revision
from genes.models import Gene, GeneRevision
from genes.pages.base import PageRequest, project_page, show
from genes.pages.prose import prose
from genes.pages.source import file_context, find_entry, lines_html, page_of, read_lines
from skills.archives import write_zip
from skills.errors import Conflict
from skills.frontmatter import read_manifest
from skills.store import read_entries, read_folder

SHA256_HEX_DIGITS = 64


@project_page()
def view_file(request: PageRequest, gene: Gene, version: int, path: str) -> HttpResponse:
    revision = find_revision(gene, version)
    entry = find_entry(revision, path)
    lines = read_lines(entry)
    context = file_context(gene, revision, entry, lines)
    if lines is not None and context["can_render"] and request.GET.get("view") == "rendered":
        text = "".join(lines).encode(errors="replace")
        manifest = read_manifest(text, "")
        context |= {
            "view": "rendered",
            "fields": list(changed_fields({}, manifest.frontmatter)),
            "rendered": prose(text.decode() if manifest.problem else manifest.body, gene, revision, entry.path),
        }
    else:
        page = page_of(request, lines or [])
        context |= {"view": "source", "page": page, "rows": lines_html(request, lines or [], page)}
    return show(request, "diff/file.html", context)


@project_page()
def download_file(request: PageRequest, gene: Gene, version: int, path: str) -> HttpResponse:
    entry = find_entry(find_revision(gene, version), path)
    return _attachment(read_entries([entry])[path].data, posixpath.basename(path), image_type(path))


@project_page()
def download_zip(request: PageRequest, gene: Gene, version: int) -> HttpResponse:
    folder = read_folder(_with_content(gene, version).snapshot)
    archive = write_zip({f"{gene.skill_slug}/{path}": file for path, file in folder.items()})
    return _attachment(archive, f"{gene.skill_slug}-v{version}.zip", "application/zip")


@project_page()
def download_patch(request: PageRequest, gene: Gene, version: int) -> HttpResponse:
    """A patch against the latest git revision, or against `?from=`, where 0 is an empty folder."""
    revision, skill = _with_content(gene, version), gene.skill
    if start := request.GET.get("from"):
        base = None if start == "0" else find_revision(gene, start)
    else:
        base = None if skill.removed_upstream else gene.git_revision
        if base and base.content_hash == revision.content_hash:
            base = revision.parent_revision
    if base:
        _require_content(base)
    if base and base.content_hash == revision.content_hash:
        raise Conflict(f"There is nothing to patch: v{version} has the same files as v{base.version}.")
    patch = write_patch(
        *changed_folders(base.snapshot if base else None, revision.snapshot),
        prefix="" if skill.path == "." else skill.path or gene.skill_slug,
        hash_name="sha256" if len(skill.commit_sha) == SHA256_HEX_DIGITS else "sha1",
    )
    return _attachment(patch, f"{gene.skill_slug}-v{version}.patch")


def _with_content(gene: Gene, version: int) -> GeneRevision:
    revision = find_revision(gene, version)
    _require_content(revision)
    return revision


def _require_content(revision: GeneRevision) -> None:
    if not revision.snapshot.entries:
        raise Conflict(f"The files of {revision} were not stored. {revision.problem}")


def _attachment(data: bytes, name: str, content_type: str | None = None) -> HttpResponse:
    printable = "".join(char if char.isprintable() else "_" for char in name)
    headers = {
        "Content-Disposition": content_disposition_header(True, printable),
        "X-Content-Type-Options": "nosniff",
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }
    return HttpResponse(data, content_type=content_type or "application/octet-stream", headers=headers)


urlpatterns = [
    path("revisions/<int:version>/files/<file_path:path>", view_file, name="file"),
    path("revisions/<int:version>/download/<file_path:path>", download_file, name="file-download"),
    path("revisions/<int:version>/zip/", download_zip, name="revision-zip"),
    path("revisions/<int:version>/patch/", download_patch, name="revision-patch"),
]
