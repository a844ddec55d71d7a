from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from skills.backup import back_up
from skills.commands import SkillgeneCommand


class Command(SkillgeneCommand):
    help = "Write a consistent copy of the SQLite database, even while the server runs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="where to write; an earlier backup is replaced")

    def needs_database(self, options: dict[str, Any]) -> bool:
        # A backup taken before an upgrade must hold the old schema.
        return False

    def run(self, **options: Any) -> None:
        size = back_up(options["file"])
        self.stdout.write(f"Wrote {options['file']} ({size:,} bytes).")
