from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.template.defaultfilters import pluralize

from skills.commands import SkillgeneCommand
from skills.transfer import copy_database


class Command(SkillgeneCommand):
    help = "Copy a SQLite database, whole, into the empty PostgreSQL database that DATABASE_URL names."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="skillgene.sqlite3 in the data folder, or a backup")

    def run(self, **options: Any) -> None:
        copy_database(options["file"], self._report)
        self.stdout.write("Copied everything. Check it with `verify`.")

    def _report(self, table: str, rows: int) -> None:
        if rows:
            self.stdout.write(f"{table}: {rows:,} row{pluralize(rows)}")
