import getpass
import sys
from collections import Counter
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db import connection

from genes.actions.purge import revisions_of, snapshots_holding
from genes.actions.purge_secret import find_secret, purge_secret
from genes.leaks import Cell
from skills.access import OPERATOR
from skills.commands import SkillgeneCommand
from skills.text import counted


class Command(SkillgeneCommand):
    help = "Erase a secret from every file, message and result, for good. It is read from standard input."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--reason", default="A secret was committed by mistake", help="for the audit log")
        parser.add_argument("--dry-run", action="store_true", help="say where it is, and change nothing")

    def run(self, **options: Any) -> None:
        secret = (getpass.getpass("Secret: ") if sys.stdin.isatty() else sys.stdin.read()).lstrip("\ufeff").strip()
        if dry_run := options["dry_run"]:
            found = find_secret(secret=secret, actor=OPERATOR)
        else:
            found = purge_secret(secret=secret, reason=options["reason"], actor=OPERATOR)

        for sha256 in found.blobs:
            holders = ", ".join(map(str, revisions_of(snapshots_holding(sha256)))) or "no revision"
            self.stdout.write(f"{'Would purge' if dry_run else 'Purged'} file {sha256[:12]} of {holders}.")
        if found.erasable:
            self.stdout.write(f"{'Would erase' if dry_run else 'Erased'} it from {_places(found.erasable)}.")
        if not any(found):
            self.stdout.write("The secret is in no file and no text.")
        elif connection.vendor == "postgresql" and not dry_run:
            self.stdout.write("PostgreSQL keeps old rows in its files until you run VACUUM (FULL, ANALYZE).")
        if found.fixed:
            raise CommandError(f"It cannot be erased from {_places(found.fixed)}, which other data depends on.")


def _places(cells: list[Cell]) -> str:
    counts = Counter(f"{cell.model.__name__}.{cell.column}" for cell in cells)
    return ", ".join(f"{place} ({counted(count, 'row')})" for place, count in counts.items())
