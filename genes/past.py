"""What agents were given at an earlier moment, worked out from the decisions."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, Value

from genes.models import Event, Gene, GeneSelection
from genes.models.order import Alphabetical
from skills.models import Project

Kind = Event.Kind


class Standing(NamedTuple):
    gene: Gene
    selection: GeneSelection
    state: str  # "live", "off" or "archived"
    in_experiment: bool


def selected_by(project: Project, moment: datetime, after: Gene | None = None) -> "QuerySet[Gene, str]":
    """The ids of the genes that had a selection, in the order of their slugs."""
    earlier = GeneSelection.objects.filter(gene=OuterRef("pk"), selected_at__lte=moment)
    genes = project.genes.filter(Exists(earlier)).alias(place=Alphabetical("skill_slug"))
    if after:
        start = Alphabetical(Value(after.skill_slug))
        genes = genes.filter(Q(place__gt=start) | Q(pk__gt=after.pk), place__gte=start)
    return genes.order_by("place", "pk").values_list("pk", flat=True)


def standings(gene_ids: Sequence[str], moment: datetime) -> list[Standing]:
    selections = GeneSelection.objects.filter(gene=OuterRef("pk"), selected_at__lte=moment).order_by("-selected_at")
    events = Event.objects.filter(gene=OuterRef("pk")).values("kind")
    # A migrated skill may start out switched off, with no event. So the next change tells what the state was.
    later, earlier = events.filter(at__gt=moment).order_by("id"), events.filter(at__lte=moment).order_by("-id")
    deliveries = [Kind.START_EXPERIMENT, Kind.STOP_EXPERIMENT, Kind.SELECT, Kind.ROLLBACK]
    rows = Gene.objects.select_related("skill", "live_revision").defer("skill__content")
    genes = {
        gene.pk: gene
        for gene in rows.filter(pk__in=gene_ids).annotate(
            then=Subquery(selections.values("pk")[:1]),
            next_switch=Subquery(later.filter(kind__in=[Kind.ENABLE, Kind.DISABLE])[:1]),
            next_move=Subquery(later.filter(kind__in=[Kind.ARCHIVE, Kind.RESTORE_SKILL])[:1]),
            last_delivery=Subquery(earlier.filter(kind__in=deliveries)[:1]),
        )
    }
    chosen = GeneSelection.objects.select_related("selected_revision").in_bulk([gene.then for gene in genes.values()])
    found = []
    for gene in (genes[pk] for pk in gene_ids):
        enabled = gene.next_switch == Kind.DISABLE if gene.next_switch else gene.skill.enabled
        archived = gene.next_move == Kind.RESTORE_SKILL if gene.next_move else gene.skill.archived
        state = "archived" if archived else "live" if enabled else "off"
        found.append(Standing(gene, chosen[gene.then], state, gene.last_delivery == Kind.START_EXPERIMENT))
    return found
