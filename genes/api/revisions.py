from datetime import datetime
from typing import Annotated, Any

from django.http import HttpResponse
from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from genes.actions.add_revision import add_revision, default_parent
from genes.actions.base import load_revision
from genes.actions.retire import set_retired
from genes.api.base import G, Reason, find_gene, shaped
from genes.api.files import FileIn, read_changes
from genes.models import Retirement
from skills.access import Role
from skills.api.auth import ApiRequest, needs
from skills.api.bodies import Body, answer
from skills.api.paging import Page, PagingQuery, answer_page
from skills.bulk import get_row
from skills.errors import NotFound
from skills.folders import EXECUTABLE, SYMLINK
from skills.sql import run_sql
from skills.store import Purged, read_entries, read_main

router = Router(tags=["Revisions"])
R = G + "/revisions/{revision_id}"

# The fields of RevisionItem, in its order. Through the ORM, a long history takes twice the time.
HISTORY = """
    SELECT revision_id, gene_id, version, parent_revision_id, origin, source, skill_id, skill_slug, commit_sha,
        blob_hash, content_hash, 'snapshot:' || content_hash, mutation_reason, created_by, created_at, problem,
        EXISTS (SELECT 1 FROM genes_retirement WHERE revision_id = listed.revision_id)
    FROM genes_generevision listed WHERE gene_id = %s AND version < %s ORDER BY version DESC LIMIT %s
"""


class RevisionItem(TypedDict):
    revision_id: str
    gene_id: str
    version: int
    parent_revision_id: str | None
    origin: str
    source: str
    skill_id: str
    skill_slug: str
    commit_sha: str
    blob_hash: Annotated[str, Field(description="SKILL.md's git object id.")]
    content_hash: Annotated[str, Field(description="Covers every file of the folder, and its executable bit.")]
    content_snapshot_ref: str
    mutation_reason: str
    created_by: str
    created_at: datetime
    problem: Annotated[str, Field(description="Why it cannot be selected; empty if it can.")]
    retired: bool


class RevisionCreated(RevisionItem):
    name: str
    description: str
    warnings: list[str]


class FileOut(TypedDict):
    path: str
    sha256: str
    size: int
    executable: bool
    symlink: bool


class RevisionOut(RevisionCreated):
    metadata: Any
    content: Annotated[str | None, Field(description="SKILL.md; null if it was purged.")]
    mutation_diff: Annotated[str, Field(description="A unified diff against the parent. Huge files are only named.")]
    files: list[FileOut]
    other_parent_ids: Annotated[
        list[str], Field(description="What it was merged with or forked from, in this project.")
    ]


class RevisionIn(Body):
    content: str | None = None
    """The new SKILL.md. It may be left out when only `files` change."""
    mutation_reason: str
    parent_revision_id: str | None = None
    """By default the live revision, else the newest. Its other files carry over."""
    files: dict[str, FileIn | None] | None = None
    """Files to write, by path. Null deletes one."""


@router.get(G + "/revisions", auth=needs(Role.VIEWER), response=Page[RevisionItem])
def list_revisions(request: ApiRequest, project_uuid: str, gene_id: str, paging: PagingQuery) -> HttpResponse:
    """The history, without content or diffs."""
    gene = find_gene(request, gene_id)
    below = gene.latest_version + 1
    if paging.after:
        below = load_revision(gene, paging.after, "after").version
    rows = run_sql(HISTORY, gene.pk, below, paging.limit + 1)
    items = [dict(zip(RevisionItem.__annotations__, (*row[:-1], bool(row[-1])), strict=True)) for row in rows]
    return answer_page(request, items, paging, key="revision_id")


@router.post(G + "/revisions", auth=needs(Role.EDITOR), response={201: RevisionCreated})
def create_revision(request: ApiRequest, project_uuid: str, gene_id: str, body: RevisionIn) -> HttpResponse:
    """Adds the next version. Nothing that agents read changes."""
    gene, parent_id = find_gene(request, gene_id), body.parent_revision_id
    parent = default_parent(gene) if parent_id is None else load_revision(gene, parent_id, "parent_revision_id")
    changes = read_changes(body.content, body.files, parent.snapshot if parent else None)
    revision = add_revision(
        gene=gene, changes=changes, parent=parent, reason=body.mutation_reason, actor=request.auth.actor
    )
    return answer(shaped(revision, RevisionCreated, retired=False), 201)


@router.get(R, auth=needs(Role.VIEWER), response=RevisionOut)
def get_revision(request: ApiRequest, project_uuid: str, gene_id: str, revision_id: str) -> HttpResponse:
    """A revision with its SKILL.md, its diff and the list of its files."""
    revision = load_revision(find_gene(request, gene_id), revision_id)
    try:
        content = read_main(revision.snapshot).decode(errors="replace")
    except Purged:
        content = None
    files = [
        shaped(entry, FileOut, executable=entry.mode == EXECUTABLE, symlink=entry.mode == SYMLINK)
        for entry in revision.snapshot.entries
    ]
    retired = get_row(Retirement, revision.pk) is not None
    edges = revision.parent_edges.filter(parent_revision__gene__project=request.auth.project_id).order_by("pk")
    others = [pk for pk in edges.values_list("parent_revision", flat=True) if pk != revision.parent_revision_id]
    return answer(shaped(revision, RevisionOut, content=content, files=files, retired=retired, other_parent_ids=others))


@router.get(
    R + "/file",
    auth=needs(Role.VIEWER),
    openapi_extra={"responses": {200: {"content": {"application/octet-stream": {}}}}},
)
def get_file(request: ApiRequest, project_uuid: str, gene_id: str, revision_id: str, path: str) -> HttpResponse:
    """The exact bytes of one of the revision's files."""
    revision = load_revision(find_gene(request, gene_id), revision_id)
    if not (entries := [entry for entry in revision.snapshot.entries if entry.path == path]):
        raise NotFound(f"path: v{revision.version} has no such file.")
    headers = {"Content-Type": "application/octet-stream", "Content-Disposition": "attachment"}
    return HttpResponse(read_entries(entries)[path].data, headers=headers)


@router.post(R + "/retire", auth=needs(Role.REVIEWER), response=RevisionItem)
def retire_revision(
    request: ApiRequest, project_uuid: str, gene_id: str, revision_id: str, body: Reason
) -> HttpResponse:
    """Rejects a revision: it leaves the review queue and cannot be selected. The live one cannot be retired."""
    return _set_retired(request, gene_id, revision_id, True, body.reason)


@router.post(R + "/restore", auth=needs(Role.REVIEWER), response=RevisionItem)
def restore_revision(
    request: ApiRequest, project_uuid: str, gene_id: str, revision_id: str, body: Reason
) -> HttpResponse:
    """Undoes retiring."""
    return _set_retired(request, gene_id, revision_id, False, body.reason)


def _set_retired(request: ApiRequest, gene_id: str, revision_id: str, retired: bool, reason: str) -> HttpResponse:
    revision = load_revision(find_gene(request, gene_id), revision_id)
    set_retired(gene=revision.gene, revision=revision, retired=retired, reason=reason, actor=request.auth.actor)
    return answer(shaped(revision, RevisionItem, retired=retired))
