"""Keeps `LatestResult` in step with a gene's evaluations. Whoever calls this holds the gene's lock."""

from collections.abc import Iterable, Sequence

from genes.models import GeneEvaluation, LatestResult
from skills.bulk import insert_rows

# Results that agree in these replace each other.
SAME = ("revision_id", "dataset_ref", "dataset_version", "metric_name", "submitter_key")


def add_results(evaluations: Sequence[GeneEvaluation]) -> None:
    """Count newly stored evaluations, without reading those that earlier ones have replaced."""
    kept = LatestResult.objects.filter(revision__in={evaluation.revision_id for evaluation in evaluations})
    rows = latest_rows(evaluations, kept.select_related("evaluation").defer("evaluation__result_json"))
    kept.delete()
    insert_rows(rows)


def recount_results(revision_id: str) -> None:
    """After a withdrawal, which may bring an earlier result back."""
    LatestResult.objects.filter(revision=revision_id).delete()
    insert_rows(latest_rows(GeneEvaluation.objects.filter(revision=revision_id, withdrawal=None).defer("result_json")))


def latest_rows(evaluations: Iterable[GeneEvaluation], earlier: Iterable[LatestResult] = ()) -> list[LatestResult]:
    results = [(row.evaluation, row.first_id, row.ever_failed) for row in earlier]
    results += [(evaluation, evaluation.pk, evaluation.passed is False) for evaluation in evaluations]
    latest: dict[tuple[str, ...], tuple[GeneEvaluation, str, bool]] = {}
    for evaluation, first_id, failed in sorted(results, key=lambda result: (result[0].evaluated_at, result[0].pk)):
        key = tuple(getattr(evaluation, name) for name in SAME)
        _, first_before, failed_before = latest.get(key, (None, first_id, False))
        latest[key] = evaluation, min(first_id, first_before), failed or failed_before
    return [
        LatestResult(
            gene_id=last.gene_id,
            revision_id=last.revision_id,
            evaluation_id=last.pk,
            first_id=first,
            ever_failed=failed,
        )
        for last, first, failed in latest.values()
    ]
