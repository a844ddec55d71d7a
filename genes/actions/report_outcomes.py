from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db import transaction

from genes.experiments.sequential import Count
from genes.experiments.timeline import extended
from genes.models import Gene, GeneExperiment, GeneRevision, GeneVariant, Outcome, Usage
from genes.models.experiment import Totals
from skills.access import Actor, Role
from skills.bulk import insert_rows, update_rows
from skills.delivery.split import MAX_SUBJECT_LENGTH, Split
from skills.errors import Invalid, NotFound, TooLarge
from skills.text import storable

MAX_OUTCOMES = 1000
MAX_ID_LENGTH = 200
# Keeps every sum finite.
MAX_AMOUNT = 1e12
TOTALS = [field.name for field in Totals._meta.fields]


class Report(NamedTuple):
    skill_id: str
    content_hash: str
    success: bool
    subject: str = ""
    id: str = ""
    latency_ms: float | None = None
    cost: float | None = None


class Receipt(NamedTuple):
    recorded: int
    duplicates: int
    in_experiments: int


def report_outcomes(*, project_id: UUID, reports: Sequence[Report], actor: Actor) -> Receipt:
    """Record all of `reports` or none. One whose `id` its skill has seen before is a retry, and is left out."""
    actor.require(Role.AGENT, project_id)
    check_batch_size(len(reports))
    for number, report in enumerate(reports):
        _check(report, f"outcomes.{number}")
    with transaction.atomic():
        # The genes' locks put retries, a subject's outcomes and the end of an experiment in one order.
        found = Gene.objects.filter(project=project_id, skill__in={report.skill_id for report in reports})
        locked = found.only("skill", "experiment").order_by("pk").select_for_update(no_key=True)
        genes = {gene.skill_id: gene for gene in locked}
        usages, now = _usages(genes, reports), actor.now()
        entries: dict[str | None, list[tuple[Report, Outcome]]] = defaultdict(list)
        for report in _without_retries(genes, reports):
            gene = genes[report.skill_id]
            usage = usages[gene.pk, report.content_hash]
            usage.add(report.success, report.latency_ms, report.cost)
            entries[gene.experiment_id].append((report, _outcome(report, usage, actor, now)))
        for experiment_id, group in entries.items():
            if experiment_id:
                _count_in_test(GeneExperiment.objects.get(pk=experiment_id), group, now)
        outcomes = [outcome for group in entries.values() for _, outcome in group]
        insert_rows(outcomes)
        update_rows(list(usages.values()), TOTALS)
    return Receipt(len(outcomes), len(reports) - len(outcomes), sum(bool(each.variant_id) for each in outcomes))


def check_batch_size(count: int) -> None:
    if count > MAX_OUTCOMES:
        raise TooLarge(f"outcomes: has {count:,} items; send at most {MAX_OUTCOMES:,} at once.")


def _check(report: Report, item: str) -> None:
    storable(report.skill_id, f"{item}.skill_id")
    storable(report.content_hash, f"{item}.content_hash")
    storable(report.subject, f"{item}.subject", MAX_SUBJECT_LENGTH)
    storable(report.id, f"{item}.id", MAX_ID_LENGTH)
    for name, amount in (("latency_ms", report.latency_ms), ("cost", report.cost)):
        if not 0 <= (amount or 0) <= MAX_AMOUNT:
            raise Invalid(f"{item}.{name}: must be from 0 to {MAX_AMOUNT:,.0f}.")


def _usages(genes: dict[str, Gene], reports: Sequence[Report]) -> dict[tuple[str, str], Usage]:
    """The totals that the reports add to, by gene and content, made where they are missing."""
    known = Usage.objects.filter(gene__in=genes.values(), snapshot__in={report.content_hash for report in reports})
    found, usages = {(usage.gene_id, usage.snapshot_id): usage for usage in known}, {}
    for number, report in enumerate(reports):
        if not (gene := genes.get(report.skill_id)):
            raise NotFound(f"outcomes.{number}.skill_id: no such skill.")
        if (key := (gene.pk, report.content_hash)) not in found:
            if not GeneRevision.objects.filter(gene=gene, snapshot=report.content_hash).exists():
                raise Invalid(f"outcomes.{number}.content_hash: no revision of this skill has it.")
            found[key] = Usage.objects.create(gene=gene, snapshot_id=report.content_hash)
        usages[key] = found[key]
    return usages


def _without_retries(genes: dict[str, Gene], reports: Sequence[Report]) -> list[Report]:
    ids: dict[str, set[str]] = defaultdict(set)
    for report in reports:
        if report.id:
            ids[report.skill_id].add(report.id)
    seen = set()
    for skill_id, given in ids.items():
        earlier = Outcome.objects.filter(gene=genes[skill_id], reported_id__in=given)
        seen |= {(skill_id, each) for each in earlier.values_list("reported_id", flat=True)}
    fresh = []
    for report in reports:
        if not report.id or (report.skill_id, report.id) not in seen:
            seen.add((report.skill_id, report.id))
            fresh.append(report)
    return fresh


def _outcome(report: Report, usage: Usage, actor: Actor, now: datetime) -> Outcome:
    return Outcome(
        gene_id=usage.gene_id,
        usage_id=usage.pk,
        reported_id=report.id or None,
        success=report.success,
        latency_ms=report.latency_ms,
        cost=report.cost,
        reported_by=actor.name,
        reported_at=now,
    )


def _count_in_test(experiment: GeneExperiment, entries: list[tuple[Report, Outcome]], now: datetime) -> None:
    """A subject's first outcome with the content of its own arm counts. Marks those outcomes as the arm's."""
    variants = list(GeneVariant.objects.filter(experiment=experiment).select_related("revision"))
    split = Split(experiment.pk, [variant.weight for variant in variants])
    digests = {report.subject: split.digest(report.subject).hex() for report, _ in entries}
    earlier = Outcome.objects.filter(variant__in=variants, subject_digest__in=digests.values())
    counted = set(earlier.values_list("subject_digest", flat=True))
    before = len(counted)
    for report, outcome in entries:
        variant, digest = variants[split.position(report.subject)], digests[report.subject]
        if not report.subject:
            experiment.anonymous += 1
        elif report.content_hash != variant.revision.content_hash:
            experiment.mismatched += 1
        elif digest in counted:
            experiment.repeated += 1
        else:
            counted.add(digest)
            outcome.variant_id, outcome.subject_digest = variant.pk, digest
            variant.add(report.success, report.latency_ms, report.cost)
    if len(counted) > before:
        counts = [Count(variant.samples, variant.successes) for variant in variants]
        experiment.timeline = extended(experiment.timeline, now.timestamp(), counts)
        update_rows(variants, TOTALS)
    update_rows([experiment], ["anonymous", "mismatched", "repeated", "timeline"])
