"""What the management commands share."""

import os
import sys
from contextlib import nullcontext
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import Error

from config.schema import ensure_schema
from skills.errors import Invalid, NotFound, Refused
from skills.models import Project
from skills.outages import explain, outage


class SkillgeneCommand(BaseCommand):
    """Subclasses implement `run`. The database is ready by then, and a refusal or an outage is a one-line error."""

    # Django's checks import every page and route, which would double the start-up time.
    requires_system_checks = []

    def needs_database(self, options: dict[str, Any]) -> bool:
        return True

    def run(self, **options: Any) -> None:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            if self.needs_database(options):
                ensure_schema()
            self.run(**options)
        except Refused as refusal:
            raise CommandError(refusal) from refusal
        except Error as error:
            if not outage(error):
                raise
            raise CommandError(explain(error)) from error
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough. Python would fail again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)


def add_project_option(parser: CommandParser) -> None:
    parser.add_argument("--project", default="default", help="the project's slug (default: default)")


def find_project(slug: str) -> Project:
    if project := Project.objects.filter(slug=slug).first():
        return project
    known = ", ".join(Project.objects.values_list("slug", flat=True)[:20]) or "none yet"
    raise NotFound(f"There is no project {slug!r}. Projects: {known}.")


def read_input(name: str, most: int = -1) -> bytes:
    """A FILE argument, where - is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
            return file.read(most)
    except OSError as error:
        raise Invalid(f"Cannot read {name}: {error.strerror}.") from None
