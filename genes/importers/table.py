"""CSV with a row for each case, or a row for each metric."""

from collections.abc import Callable
from typing import Any, TypeVar

from genes.importers import cells
from genes.importers.report import Report, Sample, kept
from skills.errors import Invalid
from skills.tables import Row, csv_rows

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


class Line:
    def __init__(self, row: Row, headings: dict[str, str]) -> None:
        self.number, self._values, self._headings = row.line, row.values, headings

    def text(self, field: str) -> str:
        return str(self._values.get(self._headings.get(field, ""), "")).strip()

    def read(self, field: str, convert: Callable[[str], T]) -> T:
        try:
            return convert(self.text(field))
        except ValueError as fault:
            cell = kept(self.text(field), 40)
            raise Invalid(f"Line {self.number}, column {self._headings[field]}: “{cell}” {fault}.") from None

    def score(self) -> float:
        if (score := self.read("score", cells.number)) is None:
            raise Invalid(f"Line {self.number}: the score is missing.")
        return score


def read_table(text: str) -> list[Report]:
    try:
        rows = list(csv_rows(text, COLUMNS))
    except Invalid as fault:
        if "neither JSON nor CSV" not in str(fault):
            raise
        raise Invalid(
            "This is not JUnit XML, promptfoo's or skill-creator's JSON, or CSV with a header such as "
            "“case,passed” or “metric,score”."
        ) from None
    if not rows:
        return []
    headings = {field: name for field, names in HEADINGS.items() for name in names[::-1] if name in rows[0].values}
    add = _row_reader(headings)
    columns = [*SUBJECTS, *([] if add is _add_metric else HEADINGS["dataset_ref"])]
    varying = [name for name in columns if len({row.values.get(name, "").strip() for row in rows}) > 1]
    reports: dict[str, Report] = {}
    for row in rows:
        line, label = Line(row, headings), ", ".join(row.values[name].strip() for name in varying)
        if label not in reports:
            reports[label] = Report("CSV", line.text("dataset_ref") or "CSV", kept(label, 100))
        add(reports[label], line)
    return list(reports.values())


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
    latency_ms, cost = line.read("latency_ms", cells.amount), line.read("cost", cells.amount)
    failure = line.text("failure_class"), line.text("message")
    report.samples.append(Sample(name, passed, *failure, latency_ms, cost, line.read("tokens", cells.count)))


def _add_metric(report: Report, line: Line) -> None:
    fields: dict[str, Any] = {name: line.text(name) for name in TEXT_FIELDS} | {
        "metric_name": line.read("metric_name", cells.metric),
        "direction": line.text("direction").lower(),
        "score": line.score(),
        "threshold": line.read("threshold", cells.number),
        "passed": line.read("passed", cells.verdict) if line.text("passed") else None,
        "sample_count": line.read("sample_count", cells.count),
        "failure_count": line.read("failure_count", cells.count),
        "latency_ms_avg": line.read("latency_ms", cells.amount),
        "cost": line.read("cost", cells.amount),
    }
    report.metrics.append({name: value for name, value in fields.items() if value not in (None, "")})
