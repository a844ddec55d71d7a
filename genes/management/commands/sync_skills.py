import json
from argparse import BooleanOptionalAction
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.base import CommandError, CommandParser

from genes.actions.connect import connect_repository
from genes.actions.sync import sync_repository
from genes.actions.update_templates import update_templates
from genes.sync.report import describe
from genes.sync.result import Progress, SyncResult
from skills.access import OPERATOR
from skills.commands import SkillgeneCommand, find_project
from skills.errors import Invalid, Refused
from skills.git.sources import parse_source, safe_to_show
from skills.models import Project, Repository
from skills.text import plain

SETTINGS = ("branch", "include", "exclude", "credential", "adopt")


class Command(SkillgeneCommand):
    help = "Turn new commits into revisions. A path or URL is connected the first time that it is named."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("sources", nargs="*", metavar="REPO", help="a path or URL (default: every connected repository)")
        add("--project", help="the project's slug (default: default; with no REPO, every project)")
        add("--branch", help="the branch to follow from now on (default: the repository's own)")
        add("--include", action="append", metavar="PATTERN", help="sync only the skills that match; may be repeated")
        add("--exclude", action="append", metavar="PATTERN", help="leave out the skills that match; may be repeated")
        add("--credential", metavar="REFERENCE", help="where the secret is: NAME, env:VARIABLE or file:/PATH")
        add(
            "--adopt",
            action=BooleanOptionalAction,
            help="at connection, make its skills live (default: if it is first)",
        )
        add("--dry-run", action="store_true", help="report what would happen and store nothing")
        add("--json", action="store_true", help="print the results as JSON")

    def run(self, **options: Any) -> None:
        for revision in [] if options["dry_run"] else update_templates():
            if not options["json"]:
                self.stdout.write(f"{revision}: {revision.mutation_reason}")
        results = []
        for result in self._sync_all(options):
            results.append(result)
            if not options["json"]:
                for line in describe(result, dry_run=options["dry_run"]):
                    self.stdout.write(line)
            if result.error:
                self.stderr.write(plain(f"{result.source}: {result.error}"))
        if options["json"]:
            self.stdout.write(json.dumps({"repositories": [result.as_json() for result in results]}))
        elif self.stdout.isatty() and not results:
            self.stdout.write("No repository is connected. Name one: sync_skills PATH-OR-URL")
        if failed := sum(bool(result.error) for result in results):
            raise CommandError(f"{failed} of {len(results)} repositories failed.")

    def _sync_all(self, options: dict[str, Any]) -> Iterator[SyncResult]:
        if options["sources"]:
            for source in options["sources"]:
                yield self._connect_and_sync(source, options)
            return
        if given := [name for name in SETTINGS if options[name] is not None]:
            raise Invalid(f"--{given[0]} belongs to one repository, so name it: sync_skills REPO --{given[0]} ...")
        repositories = Repository.objects.filter(connected=True).select_related("project").order_by("pk")
        if options["project"]:
            repositories = repositories.filter(project=find_project(options["project"]))
        for repository in repositories:
            yield self._sync(repository, options, None)

    def _connect_and_sync(self, source: str, options: dict[str, Any]) -> SyncResult:
        slug = options["project"] or "default"
        try:
            repository = connect_repository(
                project=Project.objects.filter(slug=slug).first() or Project(slug=slug),
                source=source,
                actor=OPERATOR,
                accept_login=True,
                dry_run=options["dry_run"],
                **{name: options[name] for name in SETTINGS},
            )
        except Refused as refusal:
            return SyncResult(safe_to_show(source), error=str(refusal))
        return self._sync(repository, options, parse_source(source).login)

    def _sync(self, repository: Repository, options: dict[str, Any], login: tuple[str, str] | None) -> SyncResult:
        with self._progress_bar(repository.name) as progress:
            result = sync_repository(
                repository=repository, actor=OPERATOR, dry_run=options["dry_run"], login=login, progress=progress
            )
        if self.stdout.isatty() and not (options["json"] or result.error or result.has_news):
            self.stdout.write(plain(f"{result.source}: nothing new."))
        return result

    @contextmanager
    def _progress_bar(self, name: str) -> Iterator[Progress]:
        if not self.stderr.isatty():
            yield lambda done, total: None
            return
        from tqdm import tqdm

        with tqdm(desc=plain(name), unit=" versions", leave=False) as bar:

            def progress(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            yield progress
