from typing import Annotated, Literal

from django.http import HttpResponse
from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from genes.actions.base import load_revision
from genes.actions.fork import fork
from genes.actions.merge import Unresolved, merge, plan_merge
from genes.api.base import G, find_gene, shaped
from genes.api.revisions import RevisionCreated
from genes.forks import MaySee, pending_update, relatives
from genes.merge.conflicts import Take, Typed
from genes.models import Gene, GeneRevision
from skills.access import Role
from skills.api.auth import ApiRequest, needs
from skills.api.bodies import Body, answer
from skills.api.errors import MAX_DETAIL
from skills.bulk import get_row
from skills.errors import NotFound

router = Router(tags=["Merges and forks"])


class TextIn(Body):
    text: str


class MergeIn(Body):
    revision_ids: Annotated[list[str], Field(min_length=2, max_length=2)]
    """Ours, then theirs. Theirs may belong to the skill that this one was forked from."""
    mutation_reason: str
    resolutions: dict[str, Literal["ours", "theirs", "both"] | TextIn] | None = None
    """An answer to each conflict, by the `id` that the 409 gave it."""


class ForkIn(Body):
    revision_id: str
    name: str
    """The new skill's slug and `name`."""
    mutation_reason: str = ""


class Relative(TypedDict):
    gene_id: str
    skill_slug: str
    revision_id: Annotated[str, Field(description="The parent's revision that was forked.")]


class RelativesOut(TypedDict):
    is_fork: bool
    forked_from: Annotated[Relative | None, Field(description="Null also for a parent in another project.")]
    merge_revision_ids: Annotated[list[str] | None, Field(description="Merge these to take the parent's changes.")]
    forks: list[Relative]
    hidden_forks: Annotated[int, Field(description="How many more are in other projects.")]


def _own_project(gene: Gene) -> MaySee:
    return lambda project_id: project_id == gene.project_id


@router.post(G + "/merge", auth=needs(Role.EDITOR), response={200: RevisionCreated, 201: RevisionCreated})
def merge_revisions(request: ApiRequest, project_uuid: str, gene_id: str, body: MergeIn) -> HttpResponse:
    """Merges two revisions into a new one that waits for review. A 409 lists `conflicts`; a repeat answers 200."""
    gene = find_gene(request, gene_id)
    found = [get_row(GeneRevision, revision_id) for revision_id in body.revision_ids]
    if not (found[0] and found[1]):
        raise NotFound(f"revision_ids: {gene.skill_slug} has no such revision.")
    ours, theirs = (found[0], found[1]) if found[0].gene_id == gene.pk else (found[1], found[0])
    plan = plan_merge(gene, ours, theirs, _own_project(gene))
    given = (body.resolutions or {}).items()
    answers = {key: Take(value) if isinstance(value, str) else Typed(value.text) for key, value in given}
    try:
        revision, made = merge(plan=plan, answers=answers, reason=body.mutation_reason, actor=request.auth.actor)
    except Unresolved as refusal:
        listed = [
            {"id": key, "path": conflict.path, "line": conflict.line or None, "kind": conflict.cause.name.lower()}
            for key, conflict in refusal.left.items()
        ]
        return answer({"detail": str(refusal)[:MAX_DETAIL], "conflicts": listed}, refusal.status)
    return answer(shaped(revision, RevisionCreated, retired=False), 201 if made else 200)


@router.post(G + "/forks", auth=needs(Role.EDITOR), response={201: RevisionCreated})
def fork_revision(request: ApiRequest, project_uuid: str, gene_id: str, body: ForkIn) -> HttpResponse:
    """Starts a new skill in this project from a revision. Answers its revision 1, which is not live."""
    gene, actor = find_gene(request, gene_id), request.auth.actor
    source, reason = load_revision(gene, body.revision_id), body.mutation_reason
    revision = fork(revision=source, reader=actor, project=gene.project, actor=actor, name=body.name, reason=reason)
    return answer(shaped(revision, RevisionCreated, retired=False), 201)


@router.get(G + "/forks", auth=needs(Role.VIEWER), response=RelativesOut)
def get_relatives(request: ApiRequest, project_uuid: str, gene_id: str) -> HttpResponse:
    """The skill's parent and its forks. Those in other projects are not named."""
    gene = find_gene(request, gene_id)
    found, update = relatives(gene, _own_project(gene)), pending_update(gene, _own_project(gene))
    body = shaped(
        found,
        RelativesOut,
        forked_from=found.forked_from and shaped(found.forked_from, Relative),
        merge_revision_ids=update and [revision.pk for revision in update],
        forks=[shaped(edge.child_revision, Relative, revision_id=edge.parent_revision_id) for edge in found.forks],
    )
    return answer(body)
