"""What `promptfoo eval --output results.json` writes."""

import hashlib
from typing import Any

from pydantic import BaseModel, Field

from genes.importers.report import Report, Sample, kept
from genes.importers.shapes import LARGEST, Amount, parse

ERROR = 2
SHOWN_VARIABLES = 120


class Named(BaseModel):
    id: str | None = None
    label: str | None = None
    description: str | None = None


class Assertion(BaseModel):
    type: str = ""
    metric: str | None = None


class Grading(BaseModel):
    passed: bool = Field(True, alias="pass")
    reason: str | None = None
    assertion: Assertion | None = None
    parts: list["Grading | None"] | None = Field(None, alias="componentResults")


class Tokens(BaseModel):
    total: Amount | None = None


class Response(BaseModel):
    cached: bool | None = None
    tokens: Tokens | None = Field(None, alias="tokenUsage")


class Row(BaseModel):
    success: bool
    error: str | None = None
    reason: int | None = Field(None, alias="failureReason")
    column: int | None = Field(None, alias="promptIdx")
    index: int | None = Field(None, alias="testIdx", ge=0, le=LARGEST)
    prompt: Named = Named()
    provider: Named = Named()
    test: Named = Field(Named(), alias="testCase")
    vars: dict[str, Any] | None = None
    grading: Grading | None = Field(None, alias="gradingResult")
    response: Response | None = None
    latency_ms: Amount | None = Field(None, alias="latencyMs")
    cost: Amount | None = None
    tokens: Tokens | None = Field(None, alias="tokenUsage")


class Results(BaseModel):
    timestamp: str = ""
    results: list[Row]


class Output(BaseModel):
    results: Results
    config: Named | None = None


def read_promptfoo(document: dict[str, Any]) -> list[Report]:
    """A report for each pair of prompt and provider, in the order of promptfoo's own columns."""
    output = parse(Output, document, "promptfoo file")
    suite = (output.config and output.config.description) or "promptfoo"
    reports: dict[tuple[int | None, str | None], Report] = {}
    for row in sorted(output.results.results, key=lambda row: (row.column or 0, row.index or 0)):
        label = f"{row.provider.label or row.provider.id}: {' '.join((row.prompt.label or '').split())}"
        if (key := (row.column, label if row.column is None else row.provider.id)) not in reports:
            reports[key] = Report("promptfoo", suite, kept(label, 100), ran_at=output.results.timestamp)
        reports[key].samples.append(_sample(row))
    return list(reports.values())


def _sample(row: Row) -> Sample:
    grading, response = row.grading or Grading.model_construct(), row.response or Response.model_construct()
    failed = next((part.assertion for part in grading.parts or [] if part and not part.passed), None)
    failure_class = "error" if row.reason == ERROR or not row.grading else failed and (failed.metric or failed.type)
    tokens = row.tokens or response.tokens
    return Sample(
        _name(row),
        row.success,
        failure_class or "assertion",
        row.error or grading.reason or "",
        # An answer from promptfoo's cache says nothing of how long the model takes or what it costs.
        latency_ms=None if response.cached else row.latency_ms,
        cost=None if response.cached else row.cost or None,
        tokens=(tokens and tokens.total) or None,
    )


def _name(row: Row) -> str:
    """Not its index, which moves when a test is added and differs between repeats."""
    variables = ", ".join(f"{name}={value}" for name, value in sorted((row.vars or {}).items()))
    if len(variables) > SHOWN_VARIABLES:
        mark = hashlib.sha256(variables.encode(errors="replace")).hexdigest()[:6]
        variables = f"{variables[:SHOWN_VARIABLES]}… {mark}"
    return ": ".join(filter(None, [row.test.description, variables])) or f"Test {(row.index or 0) + 1}"
