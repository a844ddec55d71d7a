"""What agents read, and each gene's derived columns, follow from history."""

import hashlib
from collections.abc import Iterator

from django.db.models import BooleanField, Exists, F, OuterRef, Q, Subquery
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce

from genes.models import Event, Gene, GeneRevision, GeneSelection, Origin
from genes.verify.base import Rules, broken, differs
from genes.waiting import IS_OUTDATED
from skills.models import Skill, Snapshot


def _broken_genes(rules: Rules) -> Iterator[str]:
    return broken(Gene.objects.all(), "Gene {}/{}", ["project__slug", "skill_slug"], rules)


def check_genes() -> Iterator[str]:
    newest = GeneRevision.objects.filter(gene=OuterRef("pk")).order_by("-version")
    selections = GeneSelection.objects.filter(gene=OuterRef("pk"))
    audited = Event.objects.filter(gene=OuterRef("pk"), kind__in=[Event.Kind.SELECT, Event.Kind.ROLLBACK])
    in_git = Subquery(newest.filter(origin=Origin.GIT_SYNC).values("pk")[:1])
    live, archived = Q(live_revision__isnull=False), Q(status=Gene.Status.ARCHIVED)
    rules = {
        "its project or slug is not its skill's": ~Q(project=F("skill__project"))
        | differs("skill_slug", "skill__slug"),
        "latest_version is not its newest revision's": ~Q(latest_version=Coalesce(newest.values("version")[:1], 0)),
        "it has selections, but none is active": Q(Exists(selections)) & ~Exists(selections.filter(active=True)),
        "its selection is not the active one": differs("selection", selections.filter(active=True).values("pk")[:1]),
        "live_revision is not the selected one": differs("live_revision", "selection__selected_revision"),
        "its live revision is retired": Q(live_revision__retirement__isnull=False),
        "the audit log does not end with its live revision": differs(
            "live_revision", audited.order_by("-pk").values("revision")[:1]
        ),
        "its name is not its live revision's": live & differs("name", "live_revision__name"),
        "git_revision is not its newest revision from git": differs("git_revision", in_git),
        "it and its skill disagree on being archived": archived ^ Q(skill__archived=True),
    }
    return _broken_genes(rules)


def check_waiting() -> Iterator[str]:
    return _broken_genes({"waiting_revision is not the tip that waits": RawSQL(IS_OUTDATED, [], BooleanField())})


def check_skills() -> Iterator[str]:
    label, naming = "Skill {}/{}", ["project__slug", "slug"]
    rules = {
        "has no gene; `skillgene migrate_skills` gives it one": Q(gene__isnull=True),
        "its live snapshot is not the selected one": Q(gene__isnull=False)
        & differs("snapshot", "gene__live_revision__snapshot"),
    }
    yield from broken(Skill.objects.all(), label, naming, rules)

    copied = ("name", "description", "metadata")
    fields = [*naming, "content", "snapshot__files", *copied, *(f"gene__live_revision__{name}" for name in copied)]
    live = Skill.objects.filter(snapshot__isnull=False, gene__live_revision__isnull=False)
    for row in live.values(*fields).iterator(25):
        main = Snapshot(files=row["snapshot__files"]).main
        changed = [name for name in copied if row[name] != row[f"gene__live_revision__{name}"]]
        if not main or hashlib.sha256(row["content"].encode()).hexdigest() != main.sha256:
            changed.append("content")
        for name in changed:
            yield f"{label.format(*map(row.get, naming))}: its live {name} is not the selected revision's."
