import json
from typing import Any

from django.core.management.base import CommandError, CommandParser

from genes.actions.projects import ensure_project
from genes.actions.runs import reap, resume_run
from genes.evolver.report import build_report
from genes.evolver.start import LOGIC_CHECK_MAX, MAX_ITER, start_evolution
from genes.jobs import execute
from genes.llm import require_ready
from genes.lookup import find_gene, find_revision
from genes.models import Run
from skills.access import OPERATOR
from skills.commands import SkillgeneCommand, add_project_option, find_project
from skills.errors import NotFound
from skills.text import storable


class Command(SkillgeneCommand):
    help = "Draft a skill, or a better revision of one, and really test it. Exits 0 only if it passed."

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--task", help="what a new skill should do")
        what.add_argument("--skill", metavar="SLUG", help="the skill to evolve")
        what.add_argument("--resume", metavar="RUN", help="go on with a stopped, paused or interrupted run")
        parser.add_argument("--problem", help="what is wrong with the skill, or what it should gain")
        parser.add_argument("--revision", metavar="V", help="the revision to start from (default: the live one)")
        parser.add_argument("--constraint", action="append", default=[], help="a rule for the drafts; repeatable")
        parser.add_argument("--accept", action="append", default=[], help="an acceptance criterion; repeatable")
        parser.add_argument("--max-iter", type=int, default=MAX_ITER, metavar="N", help="rounds (default: %(default)s)")
        parser.add_argument(
            "--logic-check-max",
            type=int,
            default=LOGIC_CHECK_MAX,
            metavar="N",
            help="drafts in a row that may fail the self-check (default: %(default)s)",
        )
        add_project_option(parser)
        parser.add_argument("--json", action="store_true", help="print the report as JSON")

    def run(self, **options: Any) -> None:
        run = self._resume(options) if options["resume"] else self._start(options)
        execute(run, lambda message: self.stderr.write(message, style_func=str))
        report = build_report(run)
        self.stdout.write(json.dumps(report, ensure_ascii=False, indent=2) if options["json"] else report["markdown"])
        if not report["passed"]:
            again = f" Go on with: evolve_skill --resume {run.pk} --project {run.project.slug}" if run.resumable else ""
            raise CommandError(f"Not passed. {run.message}{again}")

    def _start(self, options: dict[str, Any]) -> Run:
        slug = options["skill"]
        if (slug is None) != (options["problem"] is None) or (options["revision"] and slug is None):
            raise CommandError("Give either --task, or --skill with --problem.")
        require_ready()
        project = ensure_project(slug=options["project"]) if slug is None else find_project(options["project"])
        gene = None if slug is None else find_gene(project, storable(slug, "skill"))
        return start_evolution(
            project=project,
            actor=OPERATOR,
            goal=options["problem"] if gene else options["task"],
            gene=gene,
            revision=find_revision(gene, options["revision"]) if gene and options["revision"] else None,
            constraints=options["constraint"],
            accept=options["accept"],
            max_iter=options["max_iter"],
            logic_check_max=options["logic_check_max"],
            background=False,
        )

    def _resume(self, options: dict[str, Any]) -> Run:
        runs = find_project(options["project"]).runs.filter(kind=Run.Kind.EVOLVE)
        if not (run := runs.filter(pk=storable(options["resume"], "resume")).first()):
            raise NotFound(f"Project {options['project']} has no run {options['resume']!r}.")
        reap(run)
        resume_run(run=run, actor=OPERATOR, background=False)
        return run
