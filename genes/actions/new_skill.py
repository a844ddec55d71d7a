"""Three ways to start a skill by hand. Each makes revision 1, which waits for review."""

import posixpath
from collections.abc import Mapping

import yaml
from django.db import transaction

from genes.actions.create_skill import SlugLookup, create_skill
from genes.builtin import SOURCE_PREFIX, template_folder
from genes.models import GeneRevision, Origin
from skills.access import Actor, Role
from skills.errors import Conflict, Refused
from skills.folders import MAIN_FILE, File, Folder, main_path
from skills.frontmatter import read_manifest
from skills.models import Project
from skills.slugs import make_slug

OUTLINE = """
# {name}

## Steps

1. Say what to do first.

## Before you finish

- Say how to check the result.
"""


@transaction.atomic
def create_blank(*, project: Project, name: str, description: str, actor: Actor) -> GeneRevision:
    fields = {"name": name, "description": " ".join(description.split())}
    frontmatter = yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=float("inf"))
    folder = {MAIN_FILE: File(f"---\n{frontmatter}---\n{OUTLINE.format(name=name)}".encode())}
    return create_skill(
        project=project, folder=folder, slug=_free(project, name, actor), reason="New skill", actor=actor
    )


@transaction.atomic
def create_from_template(*, project: Project, template: str, name: str = "", actor: Actor) -> GeneRevision:
    slug = _free(project, name or template, actor)
    return create_skill(
        project=project,
        folder=template_folder(template, slug),
        slug=slug,
        origin=Origin.BUILTIN_TEMPLATE,
        source=SOURCE_PREFIX + template,
        reason=f"From the built-in template {template}",
        actor=actor,
    )


@transaction.atomic
def import_folders(
    *, project: Project, folders: Mapping[str, Folder], archive: str, name: str = "", actor: Actor
) -> list[GeneRevision]:
    """Make a skill of each folder, or of none. `name` replaces the folder's name when there is only one."""
    if name and len(folders) > 1:
        raise Conflict(f"The zip holds {len(folders)} skills, which keep their folders' names. Leave the name empty.")
    revisions = []
    for root, folder in folders.items():
        main = folder[main_path(folder) or MAIN_FILE]
        wanted = name or posixpath.basename(root) or read_manifest(main.data, posixpath.splitext(archive)[0]).name
        try:
            slug = _free(project, wanted, actor)
            reason = f"Imported from {archive}"
            revisions.append(create_skill(project=project, folder=folder, slug=slug, reason=reason, actor=actor))
        except Refused as refusal:
            cause = str(refusal).removeprefix("content: ")
            raise type(refusal)(f"{root or archive}: {cause} Nothing was imported.") from None
    return revisions


def _free(project: Project, name: str, actor: Actor) -> str:
    actor.require(Role.EDITOR, project.pk)
    slug = make_slug(name)
    if slug.casefold() in SlugLookup(project):
        raise Conflict(f"There is already a skill called {slug}. Choose another name, or edit that skill.")
    return slug
