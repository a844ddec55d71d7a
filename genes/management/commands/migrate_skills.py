from collections import Counter
from typing import Any

from django.core.management.base import CommandParser
from django.template.defaultfilters import pluralize
from tqdm import tqdm

from genes.actions.load_skills import check_skills, load_skills
from genes.actions.migrate import give_genes, read_content, skills_without_genes
from genes.legacy import Export, read_export
from genes.tasks.search import index_if_many
from skills.access import OPERATOR
from skills.commands import SkillgeneCommand, add_project_option, read_input
from skills.models import Skill
from skills.text import counted
from skills.turns import Turns


class Command(SkillgeneCommand):
    help = "Load project_skill rows, and give every skill without a gene its gene, first revision and selection."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", nargs="?", help="JSON, JSON Lines or CSV; - is standard input")
        add_project_option(parser)
        parser.add_argument("--dry-run", action="store_true", help="check everything and change nothing")

    def run(self, **options: Any) -> None:
        export = read_export(read_input(options["file"])) if options["file"] is not None else Export([], [])
        reading = tqdm(export.rows, "Reading", unit=" rows", disable=None, leave=False)
        contents = [read_content(row.values["slug"], row.values["content"]) for row in reading]
        given = {"rows": export.rows, "contents": contents, "project_slug": options["project"], "actor": OPERATOR}
        found, loaded = skills_without_genes(actor=OPERATOR), check_skills(**given)
        if not options["dry_run"]:
            found, loaded = _store(given, len(loaded))

        if export.other_columns:
            self.stderr.write(f"Columns that are not loaded: {', '.join(map(repr, export.other_columns))}.")
        verb = "Would migrate" if options["dry_run"] else "Migrated"
        for project, count in Counter(skill.project for skill in [*found, *loaded]).items():
            self.stdout.write(f"{verb} {counted(count, 'skill')} into project {project.slug}.")
            if not options["dry_run"]:
                index_if_many(project.pk, count)
        if before := len(export.rows) - len(loaded):
            self.stdout.write(f"{before:,} row{pluralize(before, ' was,s were')} migrated before.")
        elif not (found or loaded):
            self.stdout.write("Nothing to migrate: every skill has its gene.")


def _store(given: dict[str, Any], count: int) -> tuple[list[Skill], list[Skill]]:
    turns, loaded = Turns(), []
    found = give_genes(actor=OPERATOR, turns=turns)
    with tqdm(desc="Storing", total=count, unit=" rows", disable=None, leave=False) as storing:
        for batch in load_skills(**given, turns=turns) if count else ():
            loaded += batch
            storing.update(len(batch))
    return found, loaded
