import json
import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from genes.actions.automate import automate
from genes.actions.base import lock_gene, require_own
from genes.actions.policy import hold_suite
from genes.evidence.latest import add_results
from genes.evidence.metrics import HIGHER, LOWER, METRICS, Kind, find_metric
from genes.evidence.rules import Rules, load_rules
from genes.models import Gene, GeneEvaluation, GeneRevision
from genes.models.evaluation import MAX_COUNT, MAX_NAME_LENGTH
from skills.access import Actor, Role
from skills.bulk import insert_rows
from skills.errors import Invalid, TooLarge
from skills.json_values import check_json
from skills.text import MAX_REASON_LENGTH, required, storable

MAX_RESULT_BYTES = 5 * 1024 * 1024
EARLIEST = datetime(1970, 1, 1, tzinfo=UTC)
CLOCK_DRIFT = timedelta(minutes=5)


class Recorded(NamedTuple):
    evaluations: list[GeneEvaluation]
    created: bool  # False if the key was known: these are then the evaluations recorded under it before.


def record_evaluation(*, gene: Gene, revision: GeneRevision, actor: Actor, **fields: Any) -> GeneEvaluation:
    """Record one metric's result. `fields` are GeneEvaluation's."""
    return record_evaluations(gene=gene, results=[{"revision": revision, **fields}], actor=actor).evaluations[0]


def record_evaluations(*, gene: Gene, results: Sequence[Mapping[str, Any]], actor: Actor, key: str = "") -> Recorded:
    """Record all of `results` or none. Each holds GeneEvaluation's fields, its `revision` among them.

    Results sent again for the same revisions under the same `key` count once. genes.evidence.cases describes
    `result_json`.
    """
    actor.require(Role.EDITOR, gene.project_id)
    if not results:
        raise Invalid("There are no results to record.")
    storable(key, "dedupe_key", MAX_NAME_LENGTH)
    evaluations = [_checked(gene, actor, key, fields) for fields in results]
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        rules = load_rules(gene.pk)
        if key and (earlier := _recorded_before(evaluations, key, rules, actor)):
            return Recorded(earlier, created=False)
        _check_directions(gene, evaluations)
        rules = hold_suite(gene, rules)
        insert_rows(evaluations)
        add_results(evaluations)
        # A gene's first result gives the project's gate its suite.
        rules = hold_suite(gene, rules)
        if actor.key in rules.trusted:
            automate(gene, rules)
    return Recorded(evaluations, created=True)


def _recorded_before(evaluations: list[GeneEvaluation], key: str, rules: Rules, actor: Actor) -> list[GeneEvaluation]:
    revisions = {evaluation.revision_id for evaluation in evaluations}
    same = GeneEvaluation.objects.filter(revision__in=revisions, dedupe_key=key).select_related("withdrawal")
    # A copy that does not count must not stand in for one that would.
    earlier = [each for each in same.order_by("pk") if rules.counts(each.submitter_key) or not rules.counts(actor.key)]
    return earlier if {evaluation.revision_id for evaluation in earlier} == revisions else []


def _checked(gene: Gene, actor: Actor, key: str, fields: Mapping[str, Any]) -> GeneEvaluation:
    require_own(gene, fields["revision"])
    evaluation = GeneEvaluation(gene=gene, submitted_by=actor.name, submitter_key=actor.key, dedupe_key=key, **fields)
    evaluation.metric_name = required(evaluation.metric_name, "metric_name", MAX_NAME_LENGTH)
    evaluation.eval_name = evaluation.eval_name.strip() or evaluation.metric_name
    _check_text(evaluation)
    _check_numbers(evaluation)
    _judge(evaluation)
    now = timezone.now()
    if not EARLIEST <= evaluation.evaluated_at <= now + CLOCK_DRIFT:
        raise Invalid("evaluated_at: must be between 1970 and now.")
    # One dated ahead, even by a clock's drift, would stay the latest whatever is measured after it.
    evaluation.evaluated_at = min(evaluation.evaluated_at, now)
    return evaluation


def _judge(evaluation: GeneEvaluation) -> None:
    """Settle `direction` and `passed`."""
    if evaluation.direction not in ("", HIGHER, LOWER):
        raise Invalid(f"direction: must be {HIGHER} or {LOWER}.")
    metric = find_metric(evaluation.metric_name, evaluation.direction)
    if evaluation.direction not in ("", metric.direction):
        raise Invalid(f"direction: for {metric.name}, {metric.direction} is better.")
    evaluation.direction = metric.direction
    for name in ("score", "threshold"):
        value = getattr(evaluation, name) or 0
        if metric.is_rate and not 0 <= value <= 1:
            raise Invalid(f"{name}: {metric.name} is a rate from 0 to 1, not {value:g}. Write 92% as 0.92.")
        if metric.kind == Kind.AMOUNT and value < 0:
            raise Invalid(f"{name}: {metric.name} must not be negative.")
    meets = metric.meets(evaluation.score, evaluation.threshold)
    if evaluation.passed is None:
        evaluation.passed = meets
    elif evaluation.passed and meets is False:
        raise Invalid(
            f"passed: {evaluation.score:g} misses the threshold {evaluation.threshold:g}; "
            f"for {metric.name}, {metric.direction} is better."
        )


def _check_directions(gene: Gene, evaluations: list[GeneEvaluation]) -> None:
    """A custom metric keeps one direction within a gene, or its scores could not be ranked."""
    stated = {(each.metric_name, each.direction) for each in evaluations if each.metric_name not in METRICS}
    for name, direction in stated:
        opposite = {HIGHER: LOWER, LOWER: HIGHER}.get(direction)
        earlier = gene.evaluations.filter(metric_name=name, direction=opposite or "", withdrawal=None)
        if opposite and ((name, opposite) in stated or earlier.exists()):
            raise Invalid(f"direction: other results of {name} say that {opposite} is better.")


def _check_text(evaluation: GeneEvaluation) -> None:
    for name in ("eval_name", "evaluator", "dataset_ref", "dataset_version"):
        storable(getattr(evaluation, name), name, MAX_NAME_LENGTH)
    storable(evaluation.result_summary, "result_summary", MAX_REASON_LENGTH)
    check_json(evaluation.result_json, "result_json")
    if (size := len(json.dumps(evaluation.result_json, ensure_ascii=False).encode())) > MAX_RESULT_BYTES:
        raise TooLarge(f"result_json: has {size:,} bytes; the limit is {MAX_RESULT_BYTES:,}.")


def _check_numbers(evaluation: GeneEvaluation) -> None:
    for name in ("score", "threshold", "latency_ms_avg", "cost"):
        if not math.isfinite(getattr(evaluation, name) or 0):
            raise Invalid(f"{name}: must be a finite number.")
    for name in ("latency_ms_avg", "cost"):
        if (getattr(evaluation, name) or 0) < 0:
            raise Invalid(f"{name}: must not be negative.")
    for name in ("sample_count", "failure_count"):
        if not 0 <= (getattr(evaluation, name) or 0) <= MAX_COUNT:
            raise Invalid(f"{name}: must be from 0 to {MAX_COUNT:,}.")
    samples, failures = evaluation.sample_count, evaluation.failure_count
    if samples is not None and failures is not None and failures > samples:
        raise Invalid(f"failure_count: {failures:,} is more than sample_count, {samples:,}.")
