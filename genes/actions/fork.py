from django.db import transaction

from genes.actions.create_skill import SlugLookup, create_skill
from genes.forks import SOURCE
from genes.merge.naming import renamed
from genes.models import GeneEdge, GeneRevision, Origin
from skills.access import Actor, Role
from skills.errors import Conflict
from skills.models import Project
from skills.slugs import make_slug
from skills.store import read_folder
from skills.text import required


def fork(
    *, revision: GeneRevision, reader: Actor, project: Project, actor: Actor, name: str, reason: str = ""
) -> GeneRevision:
    """Start a skill in `project` from `revision`. `reader` is the caller in the revision's project, `actor` in that."""
    reader.require(Role.VIEWER, revision.gene.project_id)
    actor.require(Role.EDITOR, project.pk)
    if revision.problem:
        raise Conflict(f"v{revision.version} cannot be forked: {revision.problem}")
    slug = make_slug(required(name, "name"))
    folder = renamed(read_folder(revision.snapshot), slug)
    # Every member of the new project reads the reason, and so do its webhooks.
    origin = revision if revision.gene.project_id == project.pk else "a skill in another project"
    with transaction.atomic():
        if slug.casefold() in SlugLookup(project):
            raise Conflict(f"{project.name} already has a skill called {slug}. Choose another name.")
        return create_skill(
            project=project,
            folder=folder,
            slug=slug,
            reason=reason.strip() or f"Fork of {origin}",
            actor=actor,
            origin=Origin.FORK,
            source=SOURCE,
            joins=[(revision, GeneEdge.Type.FORK)],
        )
