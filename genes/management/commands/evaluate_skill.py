from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandError, CommandParser

from genes.commits import find_by_version_or_commit
from genes.evidence.metrics import METRICS
from genes.lookup import find_gene
from genes.management.runs import RESUME_HELP, RunCommand, resumed
from genes.models import Gene, Run
from genes.runner.plan import CANDIDATE, THRESHOLD, default_revision
from genes.runner.report import build_report
from genes.runner.start import start_evaluation
from skills.access import OPERATOR
from skills.commands import find_project
from skills.text import storable


class Command(RunCommand):
    help = "Run a skill's evals/evals.json on a revision, on the live one and with no skill, and record the results."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("skill", metavar="SLUG")
        what = parser.add_mutually_exclusive_group()
        what.add_argument(
            "--revision", metavar="V", help="a version or commit (default: what waits, else what is live)"
        )
        what.add_argument("--resume", metavar="RUN", help=RESUME_HELP)
        parser.add_argument(
            "--threshold", type=float, default=THRESHOLD, help="the share of cases to pass (default: %(default)s)"
        )
        parser.add_argument("--check", action="store_true", help="exit 1 unless the revision passed")
        super().add_arguments(parser)

    def run(self, **options: Any) -> None:
        gene = find_gene(find_project(options["project"]), storable(options["skill"], "skill"))
        runs = gene.runs.filter(kind=Run.Kind.EVALUATE)
        run = resumed(runs, options["resume"], gene.skill_slug) if options["resume"] else _start(gene, options)
        self.carry_out(run)
        report = build_report(run)
        if options["json"]:
            self.print_json(report)
        elif not run.resumable:
            self.print_lines(_lines(report))
        if run.resumable:
            again = f"evaluate_skill {gene.skill_slug} --resume {run.pk} --project {gene.project.slug}"
            raise CommandError(f"{run.message} Go on with: {again}")
        if options["check"] and not report["passed"]:
            raise CommandError("Not passed.")


def _start(gene: Gene, options: dict[str, Any]) -> Run:
    named = options["revision"]
    revision = default_revision(gene) if named is None else find_by_version_or_commit(gene, str(named))
    return start_evaluation(
        gene=gene, revision=revision, actor=OPERATOR, threshold=options["threshold"], background=False
    )


def _lines(report: dict[str, Any]) -> Iterator[str]:
    yield f"{'':14}{'Cases':>8}{'Expectations':>14}{'Model-judged':>14}{'Latency':>12}{'Tokens':>10}"
    for side in report["sides"].values():
        cases, met = f"{side['passed']}/{side['cases']}", f"{side['expectations_met']}/{side['expectations']}"
        latency = METRICS["latency_ms"].show(side["latency_ms_avg"]) if side["cases"] else "-"
        yield f"{side['label']:14}{cases:>8}{met:>14}{side['verdicts_by_model']:>14}{latency:>12}{side['tokens']:>10,}"
    for case in report["cases"]:
        if not (trial := case["sides"][CANDIDATE])["passed"]:
            yield ""
            yield f"Case {case['name']}: {trial.get('failure_class') or trial['fault']}"
            yield from (f"  unmet: {each['expectation']}" for each in trial.get("verdicts", ()) if not each["met"])
    yield ""
    yield f"{'Passed' if report['passed'] else 'Not passed'}: {report['message']}"
