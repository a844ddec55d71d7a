"""skill-creator's benchmark.json (many runs) and grading.json (the expectations of one run)."""

from typing import Any

from pydantic import BaseModel, Field

from genes.importers.report import Report, Sample, kept
from genes.importers.shapes import Amount, parse

TOOL = "skill-creator"
UNMET = "unmet expectation"
BASELINES = {"without_skill", "old_skill"}


class Expectation(BaseModel):
    text: str
    passed: bool
    evidence: str | None = None


class Result(BaseModel):
    pass_rate: float = Field(ge=0, le=1)
    passed: Amount | None = None
    total: Amount | None = None
    time_seconds: Amount | None = None
    tokens: Amount | None = None


class Run(BaseModel):
    eval_id: int | str
    eval_name: str | None = None
    configuration: str
    result: Result
    expectations: list[Expectation] = []


class Metadata(BaseModel):
    timestamp: str = ""


class Benchmark(BaseModel):
    metadata: Metadata = Metadata()
    runs: list[Run]


class Timing(BaseModel):
    executor_duration_seconds: Amount | None = None


class Grading(BaseModel):
    expectations: list[Expectation]
    timing: Timing | None = None


def read_benchmark(document: dict[str, Any]) -> list[Report]:
    """From the runs themselves: the sign of the file's own deltas depends on how its folders were named."""
    benchmark = parse(Benchmark, document, "benchmark.json")
    reports = {
        name: Report(TOOL, f"{TOOL} benchmark", kept(name, 100), name in BASELINES, benchmark.metadata.timestamp)
        for name in dict.fromkeys(run.configuration for run in benchmark.runs)
    }
    for run in benchmark.runs:
        reports[run.configuration].samples.append(_run_sample(run))
    return list(reports.values())


def _run_sample(run: Run) -> Sample:
    result = run.result
    # The stated rate is rounded.
    credit = min(result.passed / result.total, 1) if result.total and result.passed is not None else result.pass_rate
    return Sample(
        run.eval_name or f"Eval {run.eval_id}",
        credit == 1,
        UNMET,
        "\n".join(each.text for each in run.expectations if not each.passed),
        latency_ms=_milliseconds(result.time_seconds),
        tokens=result.tokens or None,
        credit=credit,
    )


def read_grading(document: dict[str, Any]) -> list[Report]:
    grading = parse(Grading, document, "grading.json")
    latency_ms = _milliseconds(grading.timing.executor_duration_seconds if grading.timing else None)
    samples = [Sample(each.text, each.passed, UNMET, each.evidence or "", latency_ms) for each in grading.expectations]
    return [Report(TOOL, f"{TOOL} grading", samples=samples)]


def _milliseconds(seconds: float | None) -> float | None:
    """skill-creator writes 0 for a time that it does not have."""
    return seconds * 1000 if seconds else None
