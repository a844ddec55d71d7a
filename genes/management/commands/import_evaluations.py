from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from genes.actions.import_results import describe_import, import_results
from genes.commits import find_by_version_or_commit
from genes.importers.results import Options
from genes.lookup import find_gene
from skills.access import OPERATOR
from skills.commands import SkillgeneCommand, add_project_option, find_project, read_input
from skills.text import plain, storable


class Command(SkillgeneCommand):
    help = "Record another tool's results: JUnit XML, promptfoo's JSON, benchmark.json, grading.json or CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("file", metavar="FILE", help="the results; - reads standard input")
        add("--skill", metavar="SLUG", required=True)
        add("--revision", "--commit", metavar="V", required=True, help="a version, or the commit that was tested")
        add("--suite", default="", help="the suite's name (default: the one in the file)")
        add("--suite-version", default="", help="results are compared only within one version of a suite")
        add("--threshold", type=float, help="the score that passes, such as 0.9 (default: every case must pass)")
        add("--metric", default="", help="what the score measures (default: task_success_rate)")
        add("--direction", default="", choices=["higher", "lower"], help="which way is better for a custom metric")
        add("--choose", default="", help="which results to take from a file that compares several")
        add_project_option(parser)

    def run(self, **options: Any) -> None:
        gene = find_gene(find_project(options["project"]), storable(options["skill"], "skill"))
        revision = find_by_version_or_commit(gene, str(options["revision"]))
        chosen = Options(*(options[name] for name in Options._fields))
        data = read_input(options["file"], settings.MAX_FILE_BYTES + 1)
        recorded = import_results(gene=gene, revision=revision, data=data, options=chosen, actor=OPERATOR)
        self.stdout.write("\n  ".join(map(plain, describe_import(revision, recorded))))
