from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import transaction

from config.accounts.links import base_url
from genes.actions.members import add_member
from genes.actions.projects import ensure_project
from skills.access import OPERATOR, Role
from skills.commands import SkillgeneCommand, add_project_option


class Command(SkillgeneCommand):
    help = "Add a member and print a one-time link to set a password. Repeat it to change a role or reset a password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the name to sign in with")
        parser.add_argument("--role", required=True, choices=Role.values)
        add_project_option(parser)

    def run(self, **options: Any) -> None:
        with transaction.atomic():
            project = ensure_project(slug=options["project"])
            invitation = add_member(project=project, username=options["name"], role=options["role"], actor=OPERATOR)
        self.stderr.write(
            f"{invitation.member.user} has the {invitation.member.role} role in {project.slug}. "
            f"This link sets their password, once, within {settings.PASSWORD_RESET_TIMEOUT // 3600} hours:",
            style_func=str,
        )
        self.stdout.write(f"{base_url()}{invitation.path}")
