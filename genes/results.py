"""What outcomes add up to: an experiment's result, and each revision's record in production."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Prefetch, QuerySet

from genes.evidence.statistics import Interval, wilson
from genes.experiments.sequential import Count, shares_of
from genes.experiments.verdict import Verdict, judge
from genes.models import Gene, GeneExperiment, GeneRevision, GeneVariant, Usage
from skills.errors import NotFound


class ArmResult(NamedTuple):
    variant: GeneVariant
    name: str
    share: float
    observed_share: float | None
    interval: Interval | None
    wins: bool
    is_behind: bool


class Result(NamedTuple):
    experiment: GeneExperiment
    arms: list[ArmResult]
    verdict: Verdict
    samples: int

    @property
    def winner(self) -> GeneRevision | None:
        return next((arm.variant.revision for arm in self.arms if arm.wins), None)


def experiments_of(gene: Gene) -> QuerySet[GeneExperiment]:
    """With all that `result_of` reads."""
    variants = GeneVariant.objects.select_related("revision__retirement").defer("revision__metadata")
    return GeneExperiment.objects.filter(gene=gene).prefetch_related(Prefetch("variants", variants))


def find_experiment(gene: Gene, experiment_id: str) -> GeneExperiment:
    if not (experiment := experiments_of(gene).filter(pk=experiment_id).first()):
        raise NotFound(f"experiment_id: {gene.skill_slug} has no such experiment.")
    return experiment


def result_of(experiment: GeneExperiment) -> Result:
    variants = list(experiment.variants.all())
    names = [f"v{variant.revision.version}" for variant in variants]
    counts = [Count(variant.samples, variant.successes) for variant in variants]
    weights, samples = [variant.weight for variant in variants], sum(count.samples for count in counts)
    verdict = judge(names, counts, weights, running=experiment.running)
    arms = [
        ArmResult(
            variant=variant,
            name=name,
            share=share,
            observed_share=count.samples / samples if samples else None,
            interval=wilson(count.rate, count.samples) if count.samples else None,
            wins=variant.position == verdict.winner,
            is_behind=variant.position in verdict.behind,
        )
        for variant, name, count, share in zip(variants, names, counts, shares_of(weights), strict=True)
    ]
    return Result(experiment, arms, verdict, samples)


def usage_of(gene: Gene, revisions: Sequence[GeneRevision]) -> dict[str, Usage]:
    """By content hash, for those that have an outcome."""
    usages = Usage.objects.filter(gene=gene, snapshot__in=[revision.content_hash for revision in revisions])
    return {usage.snapshot_id: usage for usage in usages if usage.samples}
