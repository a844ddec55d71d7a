"""Tells a result file's format from its content, and picks the one subject to import."""

import json

from django.conf import settings

from genes.importers.report import Report
from skills.errors import Invalid, TooLarge
from skills.tables import decode, is_json

SHOWN_CHOICES = 12


def read_report(data: bytes, choose: str = "") -> Report:
    if len(data) > settings.MAX_FILE_BYTES:
        raise TooLarge(f"The file is larger than the limit of {settings.MAX_FILE_BYTES:,} bytes.")
    reports = _read(data)
    if not reports:
        raise Invalid("The file holds no results.")
    report = _chosen(reports, choose.strip())
    if not (report.samples or report.scores or report.metrics):
        raise Invalid(f"The file holds no results{': every case was skipped' if report.skipped else ''}.")
    return report


def _read(data: bytes) -> list[Report]:
    from genes.importers import junit, promptfoo, skill_creator, table

    # An XML declaration names the encoding itself.
    if data.startswith(b"<?xml"):
        return junit.read_junit(data)
    if not (text := decode(data)).strip():
        raise Invalid("The file is empty.")
    if text.lstrip().startswith("<"):
        return junit.read_junit(text.lstrip())
    if not is_json(text):
        return table.read_table(text)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"The file is not valid JSON ({error}).") from None
    readers = {
        "results": promptfoo.read_promptfoo,
        "runs": skill_creator.read_benchmark,
        "expectations": skill_creator.read_grading,
    }
    keys = document.keys() if isinstance(document, dict) else set()
    if reader := next((reader for key, reader in readers.items() if key in keys), None):
        return reader(document)
    if "evals" in keys:
        raise Invalid("This file holds cases, not results. Put it in the skill as evals/evals.json, and run it there.")
    raise Invalid("This JSON is neither promptfoo's output nor skill-creator's benchmark.json or grading.json.")


def _chosen(reports: list[Report], choose: str) -> Report:
    # Labels such as versions may be numbers themselves, and then a position would be mistaken for one.
    numbered = not any(report.label.isdecimal() for report in reports)
    if choose:
        found = [report for report in reports if report.label.casefold() == choose.casefold()]
        found = found or [report for place, report in enumerate(reports, 1) if numbered and str(place) == choose]
    else:
        found = [report for report in reports if not report.baseline]
    if len(found) == 1:
        return found[0]
    if not reports[0].label and len(reports) == 1:
        raise Invalid("choose: the file holds one set of results, so leave this out.")
    shown = enumerate(reports[:SHOWN_CHOICES], 1)
    choices = "; ".join(f"{place} ({report.label})" if numbered else report.label for place, report in shown)
    more = f"; and {len(reports) - SHOWN_CHOICES:,} more" if len(reports) > SHOWN_CHOICES else ""
    raise Invalid(
        f"Say which of the file's results belong to this revision, with the option “choose”: {choices}{more}."
    )
