"""Throw-away PostgreSQL and nginx servers on loopback, and a tiny disk. Each skips the test where it cannot be had."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from tests.server import PATIENCE, wait_until


def need(program):
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1])]
    return shutil.which(program, path=os.pathsep.join(folders)) or pytest.skip(f"{program} is not installed.")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self):
        self.pg_ctl, self.user = need("pg_ctl"), None
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root, and no other user can enter pytest's folders.
            self.user = pwd.getpwnam("nobody").pw_uid
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="skillgene-postgres-")), free_port()
        self.own(self.folder)
        self._control("initdb", "-o", "--username postgres --auth trust --encoding UTF8 --locale C --no-sync")
        self.start()

    def own(self, folder):
        os.chown(folder, self.user or os.geteuid(), -1)

    def _control(self, *arguments):
        run(self.pg_ctl, *arguments, "-D", self.folder / "data", user=self.user, cwd=self.folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -c unix_socket_directories= -c shared_buffers=16MB -c fsync=off"
        self._control("start", "-w", "-t", PATIENCE, "-l", self.folder / "log", "-o", options)

    def stop(self, mode="immediate"):
        """`immediate` is a crash: the next start recovers from the log."""
        self._control("stop", "-w", "-t", PATIENCE, "-m", mode)

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def url(self, database):
        return f"postgres://postgres@127.0.0.1:{self.port}/{database}"

    def administer(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, options=""):
        name = f"site_{uuid.uuid4().hex}"
        self.administer(f"CREATE DATABASE {name} {options}")
        return self.url(name)


@contextmanager
def nginx(folder, site, port):
    """Runs nginx with `site` where a distribution includes it."""
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ {paths} access_log off; {site} }}"
    )
    log = folder / "error.log"
    process = subprocess.Popen([need("nginx"), "-e", log, "-c", folder / "nginx.conf"])

    def listening():
        assert process.poll() is None, log.read_text()
        return is_listening(port)

    try:
        wait_until(listening, "nginx")
        yield
    finally:
        process.terminate()
        process.wait(PATIENCE)


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir()
    mount = [need("mount"), "-t", "tmpfs", "-o", f"size={megabytes}m,mode=700", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("Mounting a small tmpfs needs root.")
    try:
        yield folder
    finally:
        run("umount", "--lazy", folder)
        folder.rmdir()


@contextmanager
def filled(disk, spare=0):
    assert disk.is_mount()
    with (disk / "ballast").open("wb", buffering=0) as ballast, suppress(OSError):
        while True:
            ballast.write(bytes(1 << 20))
    os.truncate(disk / "ballast", (disk / "ballast").stat().st_size - spare)
    try:
        yield
    finally:
        (disk / "ballast").unlink()


@contextmanager
def capped(site, megabytes):
    """Each process that the site starts meanwhile, git included, can have only this much memory."""
    command = site.command
    site.command = (need("prlimit"), f"--data={megabytes << 20}", *command)
    try:
        yield site
    finally:
        site.command = command
