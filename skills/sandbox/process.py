"""Starts a sandbox, watches it and collects what it did."""

import os
import selectors
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import IO

import psutil

from skills.folders import Folder
from skills.sandbox import archive, jail
from skills.sandbox.jail import MB, Limits, SandboxUnavailable
from skills.text import scrubbed

WATCH_SECONDS = 0.1
LONGEST_COMMAND = 100_000
KILLED = 137
# A tar header, padding, and room for a long name.
BYTES_PER_MEMBER = 2048


@dataclass(frozen=True)
class Result:
    """`files` is /work afterwards and `made` its new or changed part. `limit` names what ended the command early."""

    stdout: str
    stderr: str
    exit_code: int
    seconds: float
    files: Folder
    made: Folder
    limit: str = ""

    @property
    def ok(self) -> bool:
        return self.exit_code == 0


def run(
    command: str,
    folder: Folder | None = None,
    *,
    limits: Limits = Limits(),  # noqa: B008
    checkpoint: Callable[[], None] = lambda: None,
) -> Result:
    """Run a bash command. `checkpoint` is called ten times a second; if it raises, the sandbox ends at once."""
    folder = folder or {}
    if "\0" in command or len(command.encode(errors="replace")) > LONGEST_COMMAND:
        return Result("", f"A command holds no NUL and at most {LONGEST_COMMAND:,} bytes.", 126, 0, folder, {})
    checkpoint()
    started = time.monotonic()
    size = sum(len(file.data) + 4096 for file in folder.values())
    with ExitStack() as stack:
        process, pipes = _start(command, folder, size, limits, stack)
        room = (limits.output, limits.output, size + limits.disk + limits.files * BYTES_PER_MEMBER)
        (stdout, stderr, packed), limit = _watch(process, dict(zip(pipes, room, strict=True)), limits, checkpoint)
    ending = f"\nThe sandbox ended this command: {limit}." if limit else ""
    files = folder if limit or not packed else archive.unpack(packed)
    return Result(
        stdout=scrubbed(stdout.decode(errors="replace")),
        stderr=scrubbed(stderr.decode(errors="replace")) + ending,
        exit_code=KILLED if limit else process.returncode,
        seconds=time.monotonic() - started,
        files=files,
        made={path: file for path, file in files.items() if folder.get(path) != file},
        limit=limit,
    )


def probe() -> None:
    """Raise SandboxUnavailable, saying what to do about it, unless a command really runs here."""
    result = run("python -S -c 'print(6 * 7)'")
    if result.stdout != "42\n":
        raise SandboxUnavailable(
            f"The sandbox cannot start: {result.stderr.strip()[:300]} It needs bubblewrap 0.8 or later, util-linux, "
            "bash and GNU tar, and permission to create user namespaces, which Docker and Ubuntu's AppArmor withhold "
            "by default."
        )


def _start(
    command: str, folder: Folder, size: int, limits: Limits, stack: ExitStack
) -> tuple[subprocess.Popen[bytes], list[IO[bytes]]]:
    with ExitStack() as handed_over:
        rules, packed = (handed_over.enter_context(tempfile.TemporaryFile()) for _ in range(2))
        rules.write(jail.system_call_filter())
        archive.pack(folder, packed)
        rules.seek(0)
        packed.seek(0)
        readers, (stdout, stderr, back) = zip(*(_pipe(stack, handed_over) for _ in range(3)), strict=True)
        line = jail.command_line(command, limits, folder_size=size, filter_fd=rules.fileno(), archive_fd=back)
        # bubblewrap's own process is visible inside, so it must not hold our environment either.
        process = subprocess.Popen(
            line, stdin=packed, stdout=stdout, stderr=stderr, pass_fds=(rules.fileno(), back), env={}
        )
    stack.callback(_end, process)
    return process, list(readers)


def _pipe(reading: ExitStack, writing: ExitStack) -> tuple[IO[bytes], int]:
    read_end, write_end = os.pipe()
    writing.callback(os.close, write_end)
    # Lets the sandbox's user open it again as /dev/stdout or /dev/stderr.
    os.fchmod(write_end, 0o622)
    return reading.enter_context(open(read_end, "rb", buffering=0)), write_end


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        # Its child is the sandbox's first process, whose death takes all the others with it.
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children():
                child.kill()
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
        process.kill()
    process.wait()


def _watch(
    process: subprocess.Popen[bytes], room: dict[IO[bytes], int], limits: Limits, checkpoint: Callable[[], None]
) -> tuple[list[bytes], str]:
    """Read the pipes until the sandbox ends or passes a limit. Returns what each held, and the limit."""
    received = {pipe: bytearray() for pipe in room}
    started = watched = time.monotonic()
    limit = ""
    with selectors.DefaultSelector() as selector:
        for pipe in room:
            selector.register(pipe, selectors.EVENT_READ, pipe)
        while not limit and (selector.get_map() or process.poll() is None):
            for key, _ in selector.select(WATCH_SECONDS if selector.get_map() else 0.001):
                chunk = key.data.read(MB)
                received[key.data] += chunk
                if not chunk:
                    selector.unregister(key.data)
                elif len(received[key.data]) > room[key.data]:
                    limit = f"it wrote more than {room[key.data]:,} bytes of output"
            if not limit and time.monotonic() - watched >= WATCH_SECONDS:
                checkpoint()
                watched = time.monotonic()
                limit = _passed_limit(process.pid, watched - started, limits)
    return [bytes(data[: room[pipe]]) for pipe, data in received.items()], limit


def _passed_limit(pid: int, seconds: float, limits: Limits) -> str:
    """The limits on the whole sandbox, which the kernel enforces only for each process or not at all."""
    if seconds > limits.seconds:
        return f"it ran for more than {limits.seconds:g} seconds"
    memory = files = 0
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error, OSError):
            memory += child.memory_info().rss
            if not files and os.readlink(f"/proc/{child.pid}/cwd") == "/work":
                disks = [os.statvfs(f"/proc/{child.pid}/root{path}") for path in jail.WRITABLE]
                files = sum(disk.f_files - disk.f_ffree for disk in disks)
    if memory > limits.memory:
        return f"it used more than {limits.memory // MB} MB of memory"
    return f"it made more than {limits.files:,} files" if files > limits.files else ""
