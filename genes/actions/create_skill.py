from collections.abc import Sequence

from django.db import transaction

from genes.actions.add_revision import Join, append
from genes.drafts import make_draft
from genes.models import Gene, GeneRevision, Origin
from skills.access import Actor, Role
from skills.bulk import get_row, insert_rows
from skills.folders import Folder
from skills.models import Project, Skill
from skills.slugs import free_slug, make_slug
from skills.sql import run_sql
from skills.text import required


def taken_slugs(project: Project) -> set[str]:
    """The project's slugs, case-folded. Locks the project, so that none is added before the transaction ends."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    return {slug.casefold() for slug in project.skills.values_list("slug", flat=True)}


class SlugLookup:
    """Like `taken_slugs`, for one new skill: it asks about each slug instead of reading them all."""

    def __init__(self, project: Project) -> None:
        self.project = project.pk.hex
        get_row(Project, self.project, lock=True)

    def __contains__(self, folded: object) -> bool:
        taken = "SELECT 1 FROM skills_skill WHERE project_uuid = %s AND folded_slug = %s"
        return bool(run_sql(taken, self.project, folded))


def create_skill(
    *,
    project: Project,
    folder: Folder,
    reason: str,
    actor: Actor,
    slug: str = "",
    origin: str = Origin.MANUAL_EDIT,
    source: str = "manual",
    trial: bool = False,
    joins: Sequence[Join] = (),
) -> GeneRevision:
    """Make a skill, its gene and revision 1, which is not live. The slug defaults to the skill's name."""
    actor.require(Role.EDITOR, project.pk)
    reason = required(reason, "mutation_reason")
    draft = make_draft(folder, slug=slug and make_slug(slug))
    slug = slug or make_slug(draft.manifest.name)
    with transaction.atomic():
        skill = Skill(project=project, slug=free_slug(slug, SlugLookup(project)), source=source)
        gene = Gene(project=project, skill=skill, skill_slug=skill.slug, name=draft.manifest.name)
        insert_rows([skill])
        insert_rows([gene])
        return append(gene, draft, parent=None, origin=origin, reason=reason, actor=actor, trial=trial, joins=joins)
