import sys
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction
from django.template.defaultfilters import pluralize
from tqdm import tqdm

from genes.actions.load_skills import load_skills
from genes.actions.migrate import give_genes, read_content
from genes.legacy import Export, read_export
from genes.tasks.search import index_if_many
from skills.access import OPERATOR
from skills.commands import SkillgeneCommand, add_project_option
from skills.errors import Invalid


class Command(SkillgeneCommand):
    help = "Load project_skill rows, and give every skill without a gene its gene, first revision and selection."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", nargs="?", help="JSON, JSON Lines or CSV; - is standard input")
        add_project_option(parser)
        parser.add_argument("--dry-run", action="store_true", help="check everything and change nothing")

    def run(self, **options: Any) -> None:
        export = read_export(_read(options["file"])) if options["file"] is not None else Export([], [])
        reading = tqdm(export.rows, "Reading", unit=" rows", disable=None, leave=False)
        contents = [read_content(row.values["slug"], row.values["content"]) for row in reading]
        storing = tqdm(desc="Storing", total=len(contents), unit=" rows", disable=None, leave=False)
        with storing, transaction.atomic():
            found = give_genes(actor=OPERATOR)
            loaded = load_skills(
                rows=export.rows,
                contents=contents,
                project_slug=options["project"],
                actor=OPERATOR,
                on_stored=storing.update,
            )
            transaction.set_rollback(options["dry_run"])

        if export.other_columns:
            self.stderr.write(f"Columns that are not loaded: {', '.join(map(repr, export.other_columns))}.")
        verb = "Would migrate" if options["dry_run"] else "Migrated"
        for project, count in Counter(skill.project for skill in [*found, *loaded]).items():
            self.stdout.write(f"{verb} {count:,} skill{pluralize(count)} into project {project.slug}.")
            if not options["dry_run"]:
                index_if_many(project.pk, count)
        if before := len(export.rows) - len(loaded):
            self.stdout.write(f"{before:,} row{pluralize(before, ' was,s were')} migrated before.")
        elif not (found or loaded):
            self.stdout.write("Nothing to migrate: every skill has its gene.")


def _read(name: str) -> bytes:
    try:
        return sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise Invalid(f"Cannot read {name}: {error.strerror}.") from error
