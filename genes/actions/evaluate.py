import json
import math
from datetime import UTC, datetime, timedelta
from typing import Any

from django.utils import timezone

from genes.actions.base import require_own
from genes.models import Gene, GeneEvaluation, GeneRevision
from skills.access import Actor, Role
from skills.bulk import insert_rows
from skills.errors import Invalid, TooLarge
from skills.json_values import check_json
from skills.text import MAX_REASON_LENGTH, required, storable

MAX_NAME_LENGTH = 500
MAX_COUNT = 2**31 - 1
MAX_RESULT_BYTES = 5 * 1024 * 1024
EARLIEST = datetime(1970, 1, 1, tzinfo=UTC)
CLOCK_DRIFT = timedelta(minutes=5)


def record_evaluation(*, gene: Gene, revision: GeneRevision, actor: Actor, **fields: Any) -> GeneEvaluation:
    """Record one metric's result. `fields` are GeneEvaluation's."""
    actor.require(Role.EDITOR, gene.project_id)
    require_own(gene, revision)
    evaluation = GeneEvaluation(
        gene=gene, revision=revision, submitted_by=actor.name, submitter_key=actor.key, **fields
    )
    evaluation.metric_name = required(evaluation.metric_name, "metric_name", MAX_NAME_LENGTH)
    evaluation.eval_name = evaluation.eval_name.strip() or evaluation.metric_name
    _check_text(evaluation)
    _check_numbers(evaluation)
    # One dated in the future would stay the latest, whatever is measured after it.
    if not EARLIEST <= evaluation.evaluated_at <= timezone.now() + CLOCK_DRIFT:
        raise Invalid("evaluated_at: must be between 1970 and now.")
    if evaluation.passed is None and evaluation.threshold is not None:
        evaluation.passed = evaluation.score >= evaluation.threshold
    insert_rows([evaluation])
    return evaluation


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
