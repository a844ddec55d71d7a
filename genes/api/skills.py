from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.http import HttpResponse
from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from genes.actions.create_skill import create_skill
from genes.actions.migrate import give_genes
from genes.actions.switch import set_archived, set_enabled
from genes.api.base import G, Reason, find_gene, shaped
from genes.api.files import FileIn, read_changes
from genes.models import Gene
from skills.access import Role
from skills.api.auth import ApiRequest, P, needs
from skills.api.bodies import Body, answer
from skills.api.paging import Page, PagingQuery, answer_page, page_of
from skills.errors import NotFound
from skills.live import live_skills
from skills.models import Project, Skill
from skills.sql import run_sql

router = Router(tags=["Skills"])
S = P + "/skills/{skill_id}"

ONE_SKILL = """
    SELECT skill.id, gene.gene_id, skill.slug, skill.name, skill.description, gene.name, gene.description,
        skill.path, skill.enabled, skill.archived, skill.snapshot_id, skill.content
    FROM skills_skill skill LEFT JOIN genes_gene gene ON gene.skill_id = skill.id
    WHERE skill.id = %s AND skill.project_uuid = %s
"""
# The same columns, less the content.
COLUMNS = [
    "id",
    "gene__gene_id",
    "slug",
    "name",
    "description",
    "gene__name",
    "gene__description",
    "path",
    "enabled",
    "archived",
    "snapshot",
]


class SkillItem(TypedDict):
    skill_id: str
    gene_id: str | None
    slug: str
    name: str
    description: str
    path: Annotated[str, Field(description="Its folder in git.")]
    enabled: bool
    archived: bool
    live: Annotated[bool, Field(description="True once a revision is selected.")]
    content_hash: str | None


class SkillOut(SkillItem):
    content: Annotated[str | None, Field(description="The live SKILL.md.")]


class SkillIn(Body):
    content: str
    """SKILL.md. The slug comes from its `name`."""
    files: dict[str, FileIn] | None = None
    """The folder's other files, by path."""
    mutation_reason: str = "Created through the API"


class SkillCreated(TypedDict):
    skill_id: str
    slug: str
    gene_id: str
    revision_id: str


class GeneOut(TypedDict):
    gene_id: str
    project_uuid: UUID
    skill_id: str
    skill_slug: str
    name: str
    description: str
    owner: str
    status: str
    created_at: datetime
    updated_at: datetime
    latest_version: int
    selection_id: str | None
    live_revision_id: str | None
    waiting_revision_id: Annotated[str | None, Field(description="The revision that waits for review.")]


def _item(row: Sequence[Any]) -> SkillItem:
    skill_id, gene_id, slug, name, description, draft_name, draft_description, path, enabled, archived, snapshot = row
    if gene_id and not snapshot:
        name, description = draft_name, draft_description
    return {
        "skill_id": skill_id,
        "gene_id": gene_id,
        "slug": slug,
        "name": name,
        "description": description,
        "path": path,
        "enabled": bool(enabled),
        "archived": bool(archived),
        "live": snapshot is not None,
        "content_hash": snapshot,
    }


def _skill(request: ApiRequest, skill_id: str) -> SkillOut:
    for *row, content in run_sql(ONE_SKILL, skill_id, request.auth.project_id.hex):
        skill = _item(row)
        delivered = skill["live"] and skill["enabled"] and not skill["archived"]
        if delivered or request.auth.actor.has(Role.VIEWER):
            return {**skill, "content": content if skill["live"] else None}
    raise NotFound("skill_id: no such skill.")


def _gene_of(request: ApiRequest, skill_id: str) -> Gene:
    if not (gene_id := _skill(request, skill_id)["gene_id"]):
        raise NotFound("skill_id: this skill has no gene yet. POST to its /gene to make one.")
    return find_gene(request, gene_id)


def _gene_out(gene: Gene) -> dict[str, Any]:
    return shaped(gene, GeneOut, project_uuid=gene.project_id)


@router.get(P + "/skills", auth=needs(Role.AGENT), response=Page[SkillItem])
def list_skills(
    request: ApiRequest, project_uuid: str, paging: PagingQuery, slug: str = "", archived: bool = False
) -> HttpResponse:
    """An agent sees only those that are live and enabled. `slug` finds one; `archived` lists the archived instead."""
    project_id = request.auth.project_id
    skills = (
        Skill.objects.filter(project=project_id) if request.auth.actor.has(Role.VIEWER) else live_skills(project_id)
    )
    skills = skills.filter(archived=archived, **({"slug": slug} if slug else {}))
    rows = page_of(skills.values_list(*COLUMNS), paging, by="created_at", ties=True)
    return answer_page(request, [_item(row) for row in rows], paging, key="skill_id")


@router.post(P + "/skills", auth=needs(Role.EDITOR), response={201: SkillCreated})
def add_skill(request: ApiRequest, project_uuid: str, body: SkillIn) -> HttpResponse:
    """Makes a skill, its gene and revision 1, which is not live until it is selected."""
    changes = read_changes(body.content, body.files, None)
    revision = create_skill(
        project=Project(pk=request.auth.project_id),
        folder={path: file for path, file in changes.items() if file},
        reason=body.mutation_reason,
        actor=request.auth.actor,
    )
    return answer(shaped(revision, SkillCreated, slug=revision.skill_slug), 201)


@router.get(S, auth=needs(Role.AGENT), response=SkillOut)
def get_skill(request: ApiRequest, project_uuid: str, skill_id: str) -> HttpResponse:
    """The skill with its live content. For an agent, one that is not live and enabled does not exist."""
    return answer(_skill(request, skill_id))


@router.get(S + "/gene", auth=needs(Role.VIEWER), response=GeneOut)
def get_skill_gene(request: ApiRequest, project_uuid: str, skill_id: str) -> HttpResponse:
    """The family of the skill's revisions."""
    return answer(_gene_out(_gene_of(request, skill_id)))


@router.post(S + "/gene", auth=needs(Role.EDITOR), response={200: GeneOut, 201: GeneOut})
def ensure_skill_gene(request: ApiRequest, project_uuid: str, skill_id: str) -> HttpResponse:
    """Makes the gene if it is missing. That selects the skill's present content, so it needs a reviewer."""
    made = not _skill(request, skill_id)["gene_id"] and give_genes(actor=request.auth.actor, skill_id=skill_id)
    return answer(_gene_out(_gene_of(request, skill_id)), 201 if made else 200)


@router.get(G, auth=needs(Role.VIEWER), response=GeneOut)
def get_gene(request: ApiRequest, project_uuid: str, gene_id: str) -> HttpResponse:
    """The same gene, by its own id."""
    return answer(_gene_out(find_gene(request, gene_id)))


@router.post(S + "/enable", auth=needs(Role.REVIEWER), response=SkillOut)
def enable_skill(request: ApiRequest, project_uuid: str, skill_id: str, body: Reason) -> HttpResponse:
    """Gives the skill back to agents."""
    set_enabled(gene=_gene_of(request, skill_id), enabled=True, reason=body.reason, actor=request.auth.actor)
    return answer(_skill(request, skill_id))


@router.post(S + "/disable", auth=needs(Role.REVIEWER), response=SkillOut)
def disable_skill(request: ApiRequest, project_uuid: str, skill_id: str, body: Reason) -> HttpResponse:
    """Takes the skill from agents. Its selection stays."""
    set_enabled(gene=_gene_of(request, skill_id), enabled=False, reason=body.reason, actor=request.auth.actor)
    return answer(_skill(request, skill_id))


@router.post(S + "/archive", auth=needs(Role.REVIEWER), response=SkillOut)
def archive_skill(request: ApiRequest, project_uuid: str, skill_id: str, body: Reason) -> HttpResponse:
    """Takes the skill from agents, lists and the review queue. Its history stays."""
    set_archived(gene=_gene_of(request, skill_id), archived=True, reason=body.reason, actor=request.auth.actor)
    return answer(_skill(request, skill_id))


@router.post(S + "/restore", auth=needs(Role.REVIEWER), response=SkillOut)
def restore_skill(request: ApiRequest, project_uuid: str, skill_id: str, body: Reason) -> HttpResponse:
    """Undoes archiving."""
    set_archived(gene=_gene_of(request, skill_id), archived=False, reason=body.reason, actor=request.auth.actor)
    return answer(_skill(request, skill_id))
