"""JUnit XML. The cases are counted; the totals that a file states are not read."""

import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from genes.importers.report import Report, Sample
from skills.errors import Invalid

NOT_RUN = {"notrun", "disabled", "skipped"}
FAILED = {"fail", "failed", "failure", "error"}
# XML forbids the escape character, but reporters copy a terminal's colours into their messages.
COLOURS = r"(?:\x1b|&#27;|&#x0*1[bB];)(?:\[[0-9;]*[A-Za-z])?"
EXCEPTION = re.compile(r"[\w.]{0,80}(?:Error|Exception)\b")
SECONDS = re.compile(r"\d{1,9}(\.\d*)?([eE]-\d+)?", re.ASCII)


def read_junit(document: bytes | str) -> list[Report]:
    report = Report("JUnit", "JUnit")
    open_suites: list[str] = []
    names: dict[str, set[str]] = {"testsuites": set(), "testsuite": set()}
    for event, element in _elements(document):
        if element.tag in names and event == "start":
            open_suites.append(element.get("name", ""))
            names[element.tag].add(open_suites[-1])
            report.ran_at = max(report.ran_at, element.get("timestamp", ""))
        elif not open_suites:
            raise Invalid(f"This XML is not a JUnit report: it starts with <{element.tag[:40]}>, not <testsuites>.")
        elif element.tag in names:
            open_suites.pop()
        elif element.tag == "testcase" and event == "end":
            if sample := _sample(element, open_suites[-1]):
                report.samples.append(sample)
            else:
                report.skipped += 1
            element.clear()
    # pytest's outer name is fixed, and would hide the one that its junit_suite_name option sets.
    names["testsuites"].discard("pytest tests")
    # The outer name comes first: it stays the same when a project gains its second test file.
    report.suite = next((name for found in names.values() if len(found) == 1 for name in found if name), "JUnit")
    return [report]


def _elements(document: bytes | str) -> Iterator[tuple[str, Element]]:
    source = (
        io.BytesIO(re.sub(COLOURS.encode(), b"", document))
        if isinstance(document, bytes)
        else io.StringIO(re.sub(COLOURS, "", document))
    )
    try:
        for event, element in iterparse(source, ("start", "end"), forbid_dtd=True):
            element.tag = element.tag.rpartition("}")[2]
            yield event, element
    except DefusedXmlException:
        raise Invalid("The XML has a DOCTYPE, which is not accepted. Remove that line.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise Invalid(f"The XML is cut off or not well-formed ({error}).") from None


def _sample(case: Element, suite: str) -> Sample | None:
    fault = next((child for child in case if child.tag in ("failure", "error")), None)
    status = case.get("status", "").casefold()
    if fault is None and (case.find("skipped") is not None or status in NOT_RUN):
        return None
    name = "::".join(filter(None, [case.get("classname") or suite, case.get("name")]))
    seconds = SECONDS.fullmatch(case.get("time", "").strip())
    latency_ms = float(seconds[0]) * 1000 if seconds else None
    if fault is None:
        return Sample(name, passed=status not in FAILED, latency_ms=latency_ms)
    message = fault.get("message") or fault.text or ""
    named = EXCEPTION.match(message)
    failure_class = fault.get("type") or (named[0] if named else "error" if fault.tag == "error" else "AssertionError")
    return Sample(name, False, failure_class, message, latency_ms)
