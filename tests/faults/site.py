"""An installation to hurt: its processes, and a view of its database from outside."""

import os
import re
import signal
import sqlite3
from contextlib import closing, suppress
from urllib.parse import urlsplit

import httpx
import psycopg

from tests.faults.programs import is_listening
from tests.server import PATIENCE, Server, wait_until

REVISION = "genes_generevision r"
# All that two runs of the same work have in common. Ids and the times of decisions differ.
STATE = {
    "blobs": "SELECT sha256, size FROM skills_blob",
    "snapshots": "SELECT content_hash FROM skills_snapshot",
    "skills": "SELECT slug, name, content, snapshot_id, path, commit_sha, enabled, removed_upstream, problem "
    "FROM skills_skill",
    "revisions": "SELECT r.skill_slug, r.version, r.content_hash, r.commit_sha, r.mutation_reason, parent.version "
    f"FROM {REVISION} LEFT JOIN genes_generevision parent ON parent.revision_id = r.parent_revision_id",
    "selections": "SELECT skill_slug, version, policy, active FROM genes_geneselection "
    f"JOIN {REVISION} ON revision_id = selected_revision_id",
    "decisions": f"SELECT kind, skill_slug, version, actor FROM genes_event JOIN {REVISION} USING (revision_id)",
    "waiting": f"SELECT r.skill_slug, version FROM genes_gene JOIN {REVISION} ON revision_id = waiting_revision_id",
    "evaluations": "SELECT skill_slug, version, metric_name, score, sample_count FROM genes_geneevaluation "
    f"JOIN {REVISION} USING (revision_id)",
}


class Site(Server):
    """`database` is a PostgreSQL URL, or empty for SQLite. The workload's reviewer uses `token`."""

    def __init__(self, folder, database="", token="", env=None):
        super().__init__(folder, "--workers", 1, env={"DATABASE_URL": database, **(env or {})})
        self.database, self.token = database, token
        self.data = self.folder / "data"
        self.data.mkdir(exist_ok=True)
        self.file = self.data / "skillgene.sqlite3"

    def connect(self):
        if self.database:
            return closing(psycopg.connect(self.database, autocommit=True))
        return closing(sqlite3.connect(self.file, timeout=PATIENCE, isolation_level=None))

    def query(self, sql):
        with self.connect() as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def count(self, rows):
        return self.query(f"SELECT count(*) FROM {rows}")[0][0]

    def state(self):
        return {name: sorted(self.query(sql), key=lambda row: list(map(_sortable, row))) for name, sql in STATE.items()}

    def check(self, clean):
        """How every test ends."""
        assert self.run("verify").startswith("No faults")
        for name, rows in self.state().items():
            assert rows == clean[name], name

    def client(self, url=None, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        return httpx.Client(**{"verify": False, **options}, base_url=url or self.url, headers=headers, timeout=PATIENCE)

    def sign_in(self, http):
        """Follows the link that makes the first administrator."""
        path = re.search(r"https?://[^/\s]+(/accounts/\S+)", self.log)[1]
        http.get(path).raise_for_status()
        password = "correct horse battery"
        assert post_form(http, path, username="root", password1=password, password2=password).status_code == 302

    def kill(self):
        """SIGKILL for every process."""
        for pid in [self.process.pid, *self.children()]:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.wait()
        wait_until(lambda: not is_listening(urlsplit(self.url).port), "the port to be free")

    def refusal(self, *arguments):
        """The first line that a failing command prints. None may be part of a traceback or of a longer message."""
        done = self.call(*arguments)
        lines = done.stderr.splitlines()
        assert done.returncode == 1, done.stdout + done.stderr
        assert lines[1:] in ([], ["CommandError: 1 of 1 repositories failed."]), done.stderr
        return lines[0]


def post_form(http, path, files=None, **fields):
    origin = str(http.base_url).rstrip("/")
    headers = {"X-CSRFToken": http.cookies["csrftoken"], "Origin": origin}
    return http.post(path, data=fields, files=files, headers=headers)


def scan(site, http):
    """Presses "Scan now"."""
    [(number,)] = site.query("SELECT id FROM skills_repository")
    assert post_form(http, f"/p/default/settings/repositories/{number}/scan/").status_code == 302


def _sortable(value):
    """SQLite gives 1 for True."""
    return str(int(value) if isinstance(value, bool) else value)
