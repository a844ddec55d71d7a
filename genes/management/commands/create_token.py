from datetime import timedelta
from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction
from django.utils import timezone

from genes.actions.projects import ensure_project
from genes.actions.tokens import create_token
from skills.access import OPERATOR, Role
from skills.commands import SkillgeneCommand, add_project_option
from skills.errors import Invalid

MAX_DAYS = 36_500


class Command(SkillgeneCommand):
    help = "Print a new API token. It is stored only as a hash, so it cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="what history calls it")
        parser.add_argument("--role", required=True, choices=Role.values)
        parser.add_argument("--days", type=int, help="expire after this many days (default: never)")
        add_project_option(parser)

    def run(self, **options: Any) -> None:
        days = options["days"]
        if days is not None and not 1 <= days <= MAX_DAYS:
            raise Invalid(f"--days: must be from 1 to {MAX_DAYS:,}.")
        with transaction.atomic():
            _, secret = create_token(
                project=ensure_project(slug=options["project"]),
                name=options["name"],
                role=options["role"],
                actor=OPERATOR,
                expires_at=timezone.now() + timedelta(days=days) if days else None,
            )
        self.stdout.write(secret)
