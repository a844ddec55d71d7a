"""Turns a report and the user's options into evaluations' fields."""

import hashlib
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from statistics import fmean
from typing import Any, NamedTuple

from genes.evidence.metrics import HIGHER, LOWER, METRICS, SUCCESS, find_metric
from genes.importers.report import Report, Sample, kept, tally
from skills.errors import Invalid

MAX_METRICS = 200
LONGEST_SUITE = 200


class Options(NamedTuple):
    suite: str = ""
    suite_version: str = ""
    metric: str = ""
    direction: str = ""
    threshold: float | None = None
    choose: str = ""


def results_of(report: Report, options: Options) -> list[dict[str, Any]]:
    if report.metrics:
        results = _stated(report.metrics, options)
    elif report.samples:
        results = [_rate(report.samples, options)]
    else:
        results = [_mean(report.scores, options)]
    named = {"dataset_ref": options.suite.strip(), "dataset_version": options.suite_version.strip()}
    shared = {"evaluator": report.tool, "dataset_ref": kept(report.suite, LONGEST_SUITE), **_when(report.ran_at)}
    results = [shared | result | {name: value for name, value in named.items() if value} for result in results]
    _require_one_each(results)
    notes = [f"{report.skipped:,} skipped." if report.skipped else "", report.label and f"From “{report.label}”."]
    for result in results:
        result.setdefault("eval_name", result["dataset_ref"])
        result["result_summary"] = " ".join(filter(None, [result.get("result_summary"), *notes]))
    return results


def fingerprint(report: Report, results: list[dict[str, Any]]) -> str:
    """The same for the same run, however its file was named or saved."""
    undated = [sorted(item for item in result.items() if item[0] != "evaluated_at") for result in results]
    return "import:" + hashlib.sha256(ascii((report.ran_at, undated)).encode()).hexdigest()


def _direction(metric: str, stated: str) -> str:
    return find_metric(metric, stated).direction


def _require_direction(metric: str, stated: str, options: Options) -> None:
    if options.threshold is not None and not _direction(metric, stated):
        raise Invalid(f"A threshold for {metric} needs the option “direction”: is higher or lower better?")


def _rate(samples: list[Sample], options: Options) -> dict[str, Any]:
    """Without a threshold every case must pass, as in the tool that ran them."""
    name = options.metric or SUCCESS
    if name in METRICS and not METRICS[name].is_rate:
        raise Invalid(f"metric: the file holds passes and failures, which make a rate, and {name} is not one.")
    fields, direction = tally(samples), options.direction or _direction(name, HIGHER)
    perfect = 1.0
    if direction == LOWER:
        fields["score"], perfect = round(1 - fields["score"], 12), 0.0
    threshold = perfect if options.threshold is None else options.threshold
    return fields | {"metric_name": name, "direction": direction, "threshold": threshold}


def _mean(scores: list[float], options: Options) -> dict[str, Any]:
    if not options.metric:
        raise Invalid(
            "The rows have a score but no verdict. Say what the scores measure with the option “metric” "
            f"(such as {SUCCESS}), or add a column “passed”."
        )
    _require_direction(options.metric, options.direction, options)
    return {
        "metric_name": options.metric,
        "direction": options.direction,
        "threshold": options.threshold,
        "score": fmean(scores),
        "sample_count": len(scores),
        "result_summary": f"The mean of {len(scores):,} scores.",
    }


def _stated(rows: list[dict[str, Any]], options: Options) -> list[dict[str, Any]]:
    if len(rows) > MAX_METRICS:
        raise Invalid(f"The file has {len(rows):,} rows of metrics; the limit is {MAX_METRICS}.")
    results = [{"metric_name": options.metric or SUCCESS} | row for row in rows]
    names = list(dict.fromkeys(result["metric_name"] for result in results))
    meant = options.metric or (names[0] if len(names) == 1 else SUCCESS)
    if meant not in names and (options.metric or options.direction or options.threshold is not None):
        raise Invalid(f"Say which metric the options are for, with the option “metric”: {', '.join(names[:12])}.")
    for result in results:
        if result["metric_name"] == meant and options.direction:
            result["direction"] = options.direction
        if result["metric_name"] == meant and options.threshold is not None:
            _require_direction(meant, result.get("direction", ""), options)
            result |= {"threshold": options.threshold, "passed": None}
    return results


def _require_one_each(results: list[dict[str, Any]]) -> None:
    """Only a metric's latest evaluation counts, so the last row would silently stand for all."""
    counts = Counter((each["metric_name"], each["dataset_ref"], each.get("dataset_version")) for each in results)
    if repeated := [name for (name, *_), count in counts.items() if count > 1]:
        raise Invalid(f"{repeated[0]} has several rows. Keep one, or tell them apart with a column “suite”.")


def _when(stamp: str) -> dict[str, datetime]:
    """A time with no zone, or from a wrong clock, gives way to the time of the import."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(stamp)
        if moment.tzinfo and 0 <= moment.timestamp() <= datetime.now(UTC).timestamp():
            return {"evaluated_at": moment.astimezone(UTC)}
    return {}
