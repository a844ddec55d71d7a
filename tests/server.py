"""Runs the real `serve` on a free port, with its own data, for tests and benchmarks.

with Server(tmp_path) as server:
    token = server.run("create_token", "ci", "--role", "editor").strip()
    httpx.get(f"{server.url}/projects", headers={"Authorization": f"Bearer {token}"})

With DATABASE_URL set, it makes a database on that PostgreSQL server and drops it afterwards.
"""

import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg

ROOT = Path(__file__).resolve().parent.parent
MANAGE = (sys.executable, str(ROOT / "manage.py"))
PATIENCE = 120
# For `shell -c`: prints the session cookie of a new administrator.
SIGN_IN = """
from django.contrib.auth.models import User
from django.test import Client
client = Client()
client.force_login(User.objects.create_superuser("admin"))
print(client.cookies["sessionid"].value)
"""


def wait_until(condition, what, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.01)
    return result


class Server:
    def __init__(self, folder, *arguments, env=None, command=MANAGE):
        """Data and the log go in `folder`. `arguments` go to `serve`. A DATABASE_URL in `env` is used as it is."""
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.arguments = arguments
        self.command = command
        self.env = {**os.environ, "SKILLGENE_DATA_DIR": str(self.folder / "data"), **(env or {})}
        self.log_file = self.folder / f"serve-{uuid.uuid4().hex[:8]}.log"
        self.process = None
        self.url = None
        self._database = None
        if (url := os.environ.get("DATABASE_URL")) and "DATABASE_URL" not in (env or {}):
            self._database = f"skillgene_{uuid.uuid4().hex}"
            _administer(f"CREATE DATABASE {self._database}")
            self.env["DATABASE_URL"] = urlsplit(url)._replace(path=f"/{self._database}").geturl()

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()

    @property
    def log(self):
        return self.log_file.read_text()

    def call(self, *arguments):
        """Run another command on the same data, and return the finished process."""
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=600)

    def run(self, *arguments):
        """Run another command on the same data, insist that it succeeds, and return what it printed."""
        result = self.call(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def launch(self):
        """Start without waiting. A restart keeps its port."""
        port = urlsplit(self.url).port if self.url else 0
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--port", str(port), *map(str, self.arguments)],
                env=self.env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        return self

    def wait(self):
        def announced():
            assert self.process.poll() is None, self.log
            return re.search(r"running at (\S+)/\n", self.log)

        self.url = wait_until(announced, "the server")[1]
        httpx.get(f"{self.url}/healthz", timeout=PATIENCE, verify=False).raise_for_status()
        return self

    def start(self):
        return self.launch().wait()

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(PATIENCE)

    def close(self):
        if self.process:
            self.stop()
        if self._database:
            _administer(f"DROP DATABASE IF EXISTS {self._database} WITH (FORCE)")

    def children(self):
        """The ids of the web servers and job workers. Linux only, as is `memory`."""
        found = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                if int(stat.read_text().rpartition(")")[2].split()[1]) == self.process.pid:
                    found.append(int(stat.parent.name))
        return sorted(found)

    def memory(self):
        """The proportional set size of all its processes, in MiB."""
        rollups = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in [self.process.pid, *self.children()]]
        return sum(int(re.search(r"^Pss:\s+(\d+)", rollup, re.M)[1]) for rollup in rollups) / 1024


def _administer(statement):
    url = urlsplit(os.environ["DATABASE_URL"])._replace(path="/postgres").geturl()
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)
