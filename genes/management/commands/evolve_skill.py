from typing import Any

from django.core.management.base import CommandError, CommandParser

from genes.actions.projects import ensure_project
from genes.commits import find_by_version_or_commit
from genes.evolver.report import build_report
from genes.evolver.start import start_evolution
from genes.evolver.state import LOGIC_CHECK_MAX, MAX_ITER
from genes.llm import require_ready
from genes.lookup import find_gene
from genes.management.runs import RESUME_HELP, RunCommand, resumed
from genes.models import Run
from skills.access import OPERATOR
from skills.commands import find_project
from skills.text import storable


class Command(RunCommand):
    help = "Draft a skill, or a better revision of one, and really test it. Exits 0 only if it passed."

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--task", help="what a new skill should do")
        what.add_argument("--skill", metavar="SLUG", help="the skill to evolve")
        what.add_argument("--resume", metavar="RUN", help=RESUME_HELP)
        parser.add_argument("--problem", help="what is wrong with the skill, or what it should gain")
        parser.add_argument(
            "--revision", metavar="V", help="the version or commit to start from (default: the live one)"
        )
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
        super().add_arguments(parser)

    def run(self, **options: Any) -> None:
        run = self._resume(options) if options["resume"] else self._start(options)
        self.carry_out(run)
        report = build_report(run)
        if options["json"]:
            self.print_json(report)
        else:
            self.print_lines(report["markdown"].split("\n"))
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
            revision=find_by_version_or_commit(gene, options["revision"]) if gene and options["revision"] else None,
            constraints=options["constraint"],
            accept=options["accept"],
            max_iter=options["max_iter"],
            logic_check_max=options["logic_check_max"],
            background=False,
        )

    def _resume(self, options: dict[str, Any]) -> Run:
        if given := [name for name in ("problem", "revision", "constraint", "accept") if options[name]]:
            raise CommandError(f"--{given[0]}: a run keeps what it was asked. Start a new one to change that.")
        project = find_project(options["project"])
        return resumed(project.runs.filter(kind=Run.Kind.EVOLVE), options["resume"], f"Project {project.slug}")
