"""CSV with a row for each case, or a row for each metric."""

import re
from collections.abc import Callable
from math import isclose
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from genes.importers import cells
from genes.importers.report import Report, Sample, kept
from skills.errors import Invalid
from skills.tables import Row, csv_rows, find_header

T = TypeVar("T")

# Each field, and the headings under which it is found, the likeliest first.
HEADINGS = {
    "name": ("case", "case_name", "test", "test_name", "test_case", "name", "case_id", "test_id", "id"),
    "passed": ("passed", "pass", "success", "result", "status", "outcome"),
    "failure_class": ("failure_class", "error_type"),
    "message": ("message", "reason", "error"),
    "latency_ms": ("latency_ms", "latency_ms_avg", "duration_ms"),
    "cost": ("cost",),
    "tokens": ("tokens", "total_tokens"),
    "metric_name": ("metric", "metric_name"),
    "score": ("score", "value"),
    "threshold": ("threshold",),
    "direction": ("direction",),
    "sample_count": ("sample_count", "samples"),
    "failure_count": ("failure_count", "failures"),
    "dataset_ref": ("suite", "dataset_ref", "dataset"),
    "dataset_version": ("suite_version", "dataset_version"),
    "eval_name": ("eval_name",),
    "evaluator": ("evaluator",),
    "result_summary": ("result_summary", "summary"),
}
# Rows that differ in one of these measured different things, and are never added together.
SUBJECTS = ("skill", "revision", "revision_id", "version", "commit", "model", "provider", "configuration", "variant")
COLUMNS = [*(heading for headings in HEADINGS.values() for heading in headings), *SUBJECTS]
TEXT_FIELDS = ("dataset_ref", "dataset_version", "eval_name", "evaluator", "result_summary")
NUMBER_FIELDS = ("latency_ms", "cost", "tokens", "score", "threshold", "sample_count", "failure_count")
TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|average|avg|mean|overall|合计|总计|平均值?)[:：]?", re.I)
# A spreadsheet rounds the total that it shows.
ROUNDING = 0.005


class Line(NamedTuple):
    row: Row
    headings: dict[str, str]
    numbers: cells.Numbers

    def text(self, field: str) -> str:
        return str(self.row.values.get(self.headings.get(field, ""), "")).strip()

    @property
    def title(self) -> str:
        return self.text("name") or str(next(iter(self.row.values.values()))).strip()

    def read(self, field: str, convert: Callable[[str], T]) -> T:
        try:
            return convert(self.text(field))
        except ValueError as fault:
            cell = kept(self.text(field), 40)
            raise Invalid(f"Line {self.row.line}, column {self.headings[field]}: “{cell}” {fault}.") from None

    def score(self) -> float:
        if (score := self.read("score", self.numbers.number)) is None:
            raise Invalid(f"Line {self.row.line}: the score is missing.")
        return score


def read_table(text: str) -> list[Report]:
    if not (lines := _lines(text)):
        return []
    add = _row_reader(lines[0].headings)
    subjects = [*SUBJECTS]
    # A metric's row names its own suite, and may well be called Total.
    if add is not _add_metric:
        subjects += [*HEADINGS["dataset_ref"], *HEADINGS["dataset_version"]]
        lines = _without_totals(lines)
    varying = [name for name in subjects if len({line.row.values.get(name, "").strip() for line in lines}) > 1]

    reports: dict[str, Report] = {}
    for line in lines:
        label = ", ".join(line.row.values[name].strip() for name in varying)
        if label not in reports:
            reports[label] = Report("CSV", line.text("dataset_ref") or "CSV", kept(label, 100))
        add(reports[label], line)
    return list(reports.values())


def _lines(text: str) -> list[Line]:
    if not (header := find_header(text, COLUMNS)):
        raise Invalid(
            "This is not JUnit XML, promptfoo's or skill-creator's JSON, or CSV with a header such as "
            "“case,passed” or “metric,score”."
        )
    rows = list(csv_rows(text, COLUMNS))
    present = rows[0].values if rows else {}
    headings = {field: name for field, names in HEADINGS.items() for name in names[::-1] if name in present}
    numeric = [headings[field] for field in NUMBER_FIELDS if field in headings]
    numbers = cells.Numbers.of((row.values[name] for row in rows for name in numeric), header.separator)
    return [Line(row, headings, numbers) for row in rows]


def _without_totals(lines: list[Line]) -> list[Line]:
    """Leave out the rows that add up the others. A case that is merely called Total or Mean stays."""
    named = {line.row.line: line for line in lines if TOTAL.fullmatch(line.title)}
    if "passed" in lines[0].headings:
        totals = {at for at, line in named.items() if line.text("passed").casefold() not in cells.VERDICTS}
    else:
        scores = [line.score() for line in lines if line.row.line not in named] if named else []
        figures = (sum(scores), fmean(scores)) if len(scores) > 1 else ()
        totals = {at for at, line in named.items() if any(isclose(line.score(), x, rel_tol=ROUNDING) for x in figures)}
    return [line for line in lines if line.row.line not in totals]


def _row_reader(headings: dict[str, str]) -> Callable[[Report, Line], None]:
    if "score" in headings and headings.keys() & {"metric_name", "sample_count"}:
        return _add_metric
    if "passed" in headings:
        return _add_case
    if "score" in headings:
        return lambda report, line: report.scores.append(line.score())
    raise Invalid(
        "The CSV needs a column “passed” (a row for each case) or “metric” and “score” (one for each metric)."
    )


def _add_case(report: Report, line: Line) -> None:
    if (passed := line.read("passed", cells.verdict)) is None:
        report.skipped += 1
        return
    name = line.text("name") or f"Row {len(report.samples) + report.skipped + 1}"
    latency_ms, cost = line.read("latency_ms", line.numbers.milliseconds), line.read("cost", line.numbers.amount)
    failure = line.text("failure_class"), line.text("message")
    report.samples.append(Sample(name, passed, *failure, latency_ms, cost, line.read("tokens", line.numbers.whole)))


def _add_metric(report: Report, line: Line) -> None:
    fields: dict[str, Any] = {name: line.text(name) for name in TEXT_FIELDS} | {
        "metric_name": line.read("metric_name", cells.metric),
        "direction": line.text("direction").lower(),
        "score": line.score(),
        "threshold": line.read("threshold", line.numbers.number),
        "passed": line.read("passed", cells.verdict) if line.text("passed") else None,
        "sample_count": line.read("sample_count", line.numbers.whole),
        "failure_count": line.read("failure_count", line.numbers.whole),
        "latency_ms_avg": line.read("latency_ms", line.numbers.milliseconds),
        "cost": line.read("cost", line.numbers.amount),
    }
    report.metrics.append({name: value for name, value in fields.items() if value not in (None, "")})
