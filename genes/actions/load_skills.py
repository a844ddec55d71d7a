"""Loads the rows of a `project_skill` export. Every row is checked before the first is stored."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from genes.actions.migrate import Content, begin_histories, lock_projects, read_content
from genes.actions.projects import ensure_project
from genes.legacy import refuse_faults
from genes.models import Event, GeneRevision, Origin
from skills.access import Actor, Role
from skills.batches import in_batches
from skills.errors import Forbidden
from skills.frontmatter import Manifest
from skills.models import Project, Skill
from skills.slugs import free_slug
from skills.store import purged_hashes
from skills.tables import Row
from skills.turns import Turns

INTERRUPTED = "Another writer got in the way. The skills stored so far are whole, and a repeat skips them."
KEPT = ("name", "description", "metadata", "source", "commit_sha", "blob_hash")


class Incoming(NamedTuple):
    row: Row
    content: Content
    skill: Skill


def check_skills(*, rows: Sequence[Row], contents: Sequence[Content], project_slug: str, actor: Actor) -> list[Skill]:
    """The skills that `load_skills` would add, or Invalid naming each bad row. It changes nothing."""
    _require_operator(actor)
    with transaction.atomic():
        projects = _projects(rows, project_slug)
        transaction.set_rollback(True)
    incoming = _incoming(rows, contents, projects)
    new, faults = [], list(_repeats(incoming))
    for batch in _batches(incoming):
        new += _new(batch, faults)
    refuse_faults(faults)
    return [each.skill for each in new]


def load_skills(
    *, rows: Sequence[Row], contents: Sequence[Content], project_slug: str, actor: Actor, turns: Turns
) -> Iterator[list[Skill]]:
    """Make each row that passed `check_skills` a live skill with its gene, unless it was loaded before.

    Yields the new skills of each transaction. These are short, so that reviewers can write between them.
    """
    _require_operator(actor)
    with turns.atomic():
        projects = _projects(rows, project_slug)
    for batch in _batches(_incoming(rows, contents, projects)):
        with turns.atomic():
            lock_projects(each.skill for each in batch)
            faults: list[str] = []
            new = _new(batch, faults)
            refuse_faults(faults, INTERRUPTED)
            begin_histories([(each.skill, each.content) for each in new], actor)
        yield [each.skill for each in new]


def _require_operator(actor: Actor) -> None:
    if not (actor.is_operator and actor.has(Role.OWNER)):
        raise Forbidden("Only the operator can load skills, since rows name their own projects.")


def _incoming(rows: Sequence[Row], contents: Sequence[Content], projects: dict[UUID | None, Project]) -> list[Incoming]:
    return [
        Incoming(row, content, _skill(row.values, content.manifest, projects[row.values.get("project_uuid")]))
        for row, content in zip(rows, contents, strict=True)
    ]


def _batches(incoming: list[Incoming]) -> Iterator[list[Incoming]]:
    return in_batches(incoming, lambda each: each.content.blob.size)


def _new(batch: list[Incoming], faults: list[str]) -> list[Incoming]:
    """The rows that are not stored yet. Those that clash with what is stored go to `faults`."""
    skills = [each.skill for each in batch]
    namesakes = Skill.objects.filter(
        project__in={skill.project_id for skill in skills}, folded_slug__in={skill.slug.casefold() for skill in skills}
    )
    taken = set(namesakes.values_list("project", "folded_slug"))
    earlier = _as_first_stored(namesakes) if taken else {}
    used_ids = set(Skill.objects.filter(pk__in=[skill.pk for skill in skills]).values_list("pk", flat=True))
    new, purged = [], purged_hashes()
    for each in batch:
        (line, values), content, skill = each
        if first := earlier.get((skill.project_id, skill.slug)):
            if changed := _differences(content, first, values, purged):
                faults.append(f"Line {line}: {skill.slug} was migrated before with another {', '.join(changed)}.")
        elif (skill.project_id, skill.slug.casefold()) in taken:
            faults.append(f"Line {line}: slug: project {skill.project.slug} already has a skill {skill.slug!r}.")
        elif skill.pk in used_ids:
            faults.append(f"Line {line}: id: {skill.pk!r} already belongs to another skill.")
        elif content.blob.pk in purged:
            faults.append(f"Line {line}: content: was purged, so it cannot go live.")
        else:
            new.append(each)
    return new


def _projects(rows: Sequence[Row], slug: str) -> dict[UUID | None, Project]:
    """The project for each `project_uuid`. A new one takes `slug` if that is free and mixes no two projects' rows."""
    uuids = list(dict.fromkeys(row.values.get("project_uuid") for row in rows))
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


def _repeats(incoming: Sequence[Incoming]) -> Iterator[str]:
    seen: dict[tuple[str, Any], Row] = {}
    for row, _, skill in incoming:
        for column, key in (("slug", (skill.project_id, skill.slug.casefold())), ("id", skill.pk)):
            if (first := seen.setdefault((column, key), row)) is not row:
                yield f"Line {row.line}: {column}: {getattr(skill, column)!r} is also on line {first.line}."


def _as_first_stored(skills: QuerySet[Skill]) -> dict[tuple[UUID, str], dict[str, Any]]:
    """What earlier runs loaded. It is history, so later selections and edits do not disturb a repeat."""
    switches = Event.objects.filter(gene=OuterRef("gene"), kind__in=[Event.Kind.ENABLE, Event.Kind.DISABLE])
    firsts = GeneRevision.objects.filter(gene__skill__in=skills, version=1, origin=Origin.MIGRATION).values(
        *KEPT,
        id=F("skill"),
        slug=F("skill_slug"),
        content=F("snapshot"),
        project=F("gene__project"),
        repo_id=F("skill__repo_id"),
        enabled=F("skill__enabled"),
        switched=Exists(switches),
    )
    # These get their genes in the same run.
    bare = skills.filter(gene__isnull=True).values(*KEPT, "id", "slug", "content", "project", "repo_id", "enabled")
    found: list[dict[str, Any]] = [dict(first) for first in firsts]
    found += [{**row, "content": read_content(row["slug"], row["content"]).snapshot.pk} for row in bare]
    return {(first["project"], first["slug"]): first for first in found}


def _differences(content: Content, first: dict[str, Any], values: dict[str, Any], purged: set[str]) -> list[str]:
    given = {column: value for column, value in values.items() if value != ""}
    given["content"] = content.snapshot.pk
    since_changed = ["enabled"] if first.get("switched") else []
    since_changed += ["name", "description", "metadata"] if content.blob.pk in purged else []
    compared = [column for column in given if column in first and column not in since_changed]
    return [column for column in compared if first[column] != given[column]]
