"""Loads the rows of a `project_skill` export: all of them, or none."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef

from genes.actions.create_skill import taken_slugs
from genes.actions.migrate import Content, begin_histories
from genes.actions.projects import ensure_project
from genes.legacy import refuse_faults
from genes.models import Event, GeneRevision, Origin
from skills.access import Actor, Role
from skills.errors import Forbidden
from skills.frontmatter import Manifest
from skills.models import Project, Skill
from skills.slugs import free_slug
from skills.tables import Row


@transaction.atomic
def load_skills(
    *,
    rows: Sequence[Row],
    contents: Sequence[Content],
    project_slug: str,
    actor: Actor,
    on_stored: Callable[[int], object],
) -> list[Skill]:
    """Make each row a live skill with its gene. Returns the new skills; a row that was loaded before is skipped."""
    if not (actor.is_operator and actor.has(Role.OWNER)):
        raise Forbidden("Only the operator can load skills, since rows name their own projects.")
    projects = _projects(list(dict.fromkeys(row.values.get("project_uuid") for row in rows)), project_slug)
    locked = sorted(set(projects.values()), key=lambda project: project.slug)
    taken = {project.pk: taken_slugs(project) for project in locked}
    skills = [
        _skill(row.values, content.manifest, projects[row.values.get("project_uuid")])
        for row, content in zip(rows, contents, strict=True)
    ]
    earlier = _first_revisions(locked)
    used_ids = set(Skill.objects.values_list("pk", flat=True))

    new, faults = [], list(_repeats(rows, skills))
    for (line, values), skill, content in zip(rows, skills, contents, strict=True):
        if first := earlier.get((skill.project_id, skill.slug)):
            if changed := _differences(content, first, values):
                faults.append(f"Line {line}: {skill.slug} was migrated before with another {', '.join(changed)}.")
        elif skill.slug.casefold() in taken[skill.project_id]:
            faults.append(f"Line {line}: slug: project {skill.project.slug} already has a skill {skill.slug!r}.")
        elif skill.pk in used_ids:
            faults.append(f"Line {line}: id: {skill.pk!r} already belongs to another skill.")
        else:
            new.append((skill, content))
    refuse_faults(faults)
    begin_histories(new, actor, on_stored)
    return [skill for skill, _ in new]


def _projects(uuids: list[UUID | None], slug: str) -> dict[UUID | None, Project]:
    """The project for each `project_uuid`. A new one takes `slug` if that is free and mixes no two projects' rows."""
    projects: dict[UUID | None, Project] = {project.pk: project for project in Project.objects.all()}
    slugs = {project.slug.casefold() for project in projects.values()}
    shared = None in uuids and len(uuids) > 2
    for uuid in uuids:
        if uuid and uuid not in projects:
            own = free_slug(f"{slug[:48]}-{uuid.hex[:8]}", slugs) if shared or slug.casefold() in slugs else slug
            # Nothing refers to the new project yet, so its key can still change.
            Project.objects.filter(pk=ensure_project(slug=own).pk).update(project_uuid=uuid)
            projects[uuid] = Project.objects.get(pk=uuid)
            slugs.add(own.casefold())
    return {uuid: projects[uuid] if uuid else ensure_project(slug=slug) for uuid in uuids}


def _skill(values: dict[str, Any], manifest: Manifest, project: Project) -> Skill:
    """A column that the file lacks comes from the frontmatter or the model's default."""
    fields = {column: value for column, value in values.items() if value or column not in ("id", "name", "source")}
    fields.pop("project_uuid", None)
    fields = {"name": manifest.name, "description": manifest.description, "metadata": manifest.metadata} | fields
    return Skill(project=project, **fields)


def _repeats(rows: Sequence[Row], skills: Sequence[Skill]) -> Iterator[str]:
    seen: dict[tuple[str, Any], int] = {}
    for index, (row, skill) in enumerate(zip(rows, skills, strict=True)):
        for column, key in (("slug", (skill.project_id, skill.slug.casefold())), ("id", skill.pk)):
            if (first := seen.setdefault((column, key), index)) != index:
                yield f"Line {row.line}: {column}: {getattr(skill, column)!r} is also on line {rows[first].line}."


def _first_revisions(projects: Sequence[Project]) -> dict[tuple[UUID, str], dict[str, Any]]:
    """What earlier runs loaded. It is history, so later selections and edits do not disturb a repeat."""
    switches = Event.objects.filter(gene=OuterRef("gene"), kind__in=[Event.Kind.ENABLE, Event.Kind.DISABLE])
    firsts = GeneRevision.objects.filter(gene__project__in=projects, version=1, origin=Origin.MIGRATION).values(
        *("skill_slug", "name", "description", "metadata", "source", "commit_sha", "blob_hash"),
        id=F("skill"),
        content=F("snapshot"),
        project=F("gene__project"),
        repo_id=F("skill__repo_id"),
        enabled=F("skill__enabled"),
        switched=Exists(switches),
    )
    return {(first["project"], first["skill_slug"]): dict(first) for first in firsts}


def _differences(content: Content, first: dict[str, Any], values: dict[str, Any]) -> list[str]:
    given = {column: value for column, value in values.items() if value != ""}
    given["content"] = content.snapshot.pk
    if first["switched"]:
        given.pop("enabled", None)
    return [column for column, value in given.items() if column in first and first[column] != value]
