"""What the commands that call the model share."""

import json
from collections.abc import Iterable
from typing import Any

from django.core.management.base import CommandParser
from django.db.models import QuerySet

from genes.actions.runs import reap, resume_run
from genes.jobs import execute
from genes.models import Run
from skills.access import OPERATOR
from skills.commands import SkillgeneCommand, add_project_option
from skills.errors import NotFound
from skills.text import plain, storable

RESUME_HELP = "go on with a stopped, paused or interrupted run"


class RunCommand(SkillgeneCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        add_project_option(parser)
        parser.add_argument("--json", action="store_true", help="print the report as JSON")

    def carry_out(self, run: Run) -> None:
        execute(run, lambda message: self.stderr.write(plain(message), style_func=str))

    def print_json(self, report: dict[str, Any]) -> None:
        self.stdout.write(json.dumps(report, ensure_ascii=False, indent=2))

    def print_lines(self, lines: Iterable[str]) -> None:
        """A report quotes what a skill printed."""
        self.stdout.write("\n".join(map(plain, lines)))


def resumed(runs: QuerySet[Run], run_id: str, owner: str) -> Run:
    if not (run := runs.filter(pk=storable(run_id, "resume")).first()):
        raise NotFound(f"{owner} has no run {run_id!r}.")
    reap(run)
    resume_run(run=run, actor=OPERATOR, background=False)
    return run
