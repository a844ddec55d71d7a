import gc
import os
import socket
from argparse import ArgumentParser
from functools import partial
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connections
from django.template.loader import get_template
from django.urls import reverse

from config import environment
from config.accounts import links
from config.schema import ensure_schema, is_current
from config.serving import jobs, web
from config.serving.supervisor import Child, Supervisor
from genes.actions.update_templates import update_templates
from genes.tasks.search import index_outdated

# Objects, before the collector runs. A command may leave more, since it soon ends.
GARBAGE_LIMIT = 20_000


class Command(BaseCommand):
    help = "Migrate, then run the web server and the job workers."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on (default: 127.0.0.1).")
        parser.add_argument("--port", type=int, default=8000, help="0 picks a free one (default: 8000).")
        parser.add_argument(
            "--workers",
            type=int,
            default=min(2, os.cpu_count() or 1),
            help="Web server processes (default: %(default)s).",
        )

    def handle(self, *, host: str, port: int, workers: int, **options: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be 1 or more.")
        listener = web.listen(host, port)
        if host not in web.EVERY_ADDRESS:
            settings.ALLOWED_HOSTS.append(web.url_host(host))
        elif not (settings.PUBLIC_URL or environment.words("ALLOWED_HOSTS")):
            self.stderr.write("Pages open only as localhost until SKILLGENE_URL is the address that people use.")
        _migrate_apart(listener)
        update_templates()
        index_outdated()
        _preload()
        self.announce(web.address_of(listener))
        connections.close_all()
        # The collector writes to every object that it visits, which would copy the shared pages into each child.
        gc.freeze()
        gc.set_threshold(GARBAGE_LIMIT)
        servers = [Child("web server", lambda: web.WebWorker(listener).serve()) for _ in range(workers)]
        queues = [Child(f"{queue} job worker", partial(jobs.work, queue)) for queue in jobs.QUEUES]
        Supervisor(servers + queues).run()

    def announce(self, address: str) -> None:
        links.remember_address(address)
        lines = [f"Skillgene is running at {address}/"]
        if path := links.first_administrator_path():
            lines += ["", "Open this link to create the first administrator. It works once:", links.base_url() + path]
        self.stdout.write("\n".join(lines))


def _migrate_apart(listener: socket.socket) -> None:
    """Migrating leaves tens of megabytes behind, which the server would hold for as long as it runs."""
    if not is_current():
        connections.close_all()
        if not (pid := os.fork()):
            try:
                listener.close()
                ensure_schema()
            finally:
                os._exit(0)
        os.waitpid(pid, 0)
    # If that failed, this says why.
    ensure_schema()


def _preload() -> None:
    """Load the middleware, the views and the templates here, once, for every child to share."""
    import_module("config.wsgi")
    reverse("admin:index")
    folder = settings.BASE_DIR / "templates"
    for path in folder.rglob("*.html"):
        get_template(path.relative_to(folder).as_posix())
