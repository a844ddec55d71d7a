from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from config import environment
from skills.commands import SkillgeneCommand, find_project
from skills.delivery.export.run import export_skills
from skills.delivery.export.sources import Database, Source
from skills.errors import Invalid


class Command(SkillgeneCommand):
    help = "Make DIR/<slug>/ hold each live, enabled skill. Touches nothing that it did not write."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", help="such as .claude/skills")
        parser.add_argument("--project", help="the project's slug (default: default, or with --url the token's)")
        parser.add_argument("--url", metavar="SERVER", help="read from this server, with the token in SKILLGENE_TOKEN")
        parser.add_argument("--force", action="store_true", help="discard local edits to skills that it exported")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return options["url"] is None

    def run(self, **options: Any) -> None:
        if not options["folder"]:
            raise Invalid("DIR: must not be blank.")
        source = _source(options["url"], options["project"])
        report = export_skills(source, Path(options["folder"]).expanduser(), force=options["force"])
        changes = {"added": report.added, "updated": report.updated, "removed": report.removed}
        for change, slugs in changes.items():
            for slug in slugs:
                self.stdout.write(f"{change} {slug}")
        counts = [f"{len(slugs)} {change}" for change, slugs in {**changes, "unchanged": report.unchanged}.items()]
        self.stdout.write(f"{options['folder']}: {', '.join(counts)}.")
        for warning in report.warnings:
            self.stderr.write(warning)
        if report.refused:
            causes = "".join(f"\n  {slug}: {cause}" for slug, cause in sorted(report.refused.items()))
            raise CommandError(f"These were left as they are, and do not follow what is live:{causes}")


def _source(url: str | None, project: str | None) -> Source:
    if url is None:
        return Database(find_project(project or "default"))
    from skills.delivery.export.remote import Remote

    remote = Remote(url, environment.text("TOKEN"))
    if project not in (None, remote.project):
        raise Invalid(f"--project: the token belongs to {remote.project!r}, not {project!r}.")
    return remote
