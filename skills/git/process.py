"""Running the git program: no prompts, no hooks, and no waiting for ever."""

import fcntl
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import IO, Any

from skills.errors import Invalid

LONGEST_RUN_SECONDS = 3600
_PIPE_BYTES, _BUFFER_BYTES = 1 << 20, 1 << 17

_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_FLUSH": "0",
    "LC_ALL": "C",
}
_CONFIG = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    # These keep git's own memory bounded, however large its packs are. A smaller cache thrashes on long delta chains.
    "core.deltaBaseCacheLimit=96m",
    "core.packedGitLimit=64m",
    "core.packedGitWindowSize=16m",
)


class GitError(Invalid):
    """A repository cannot be read. The message is safe to show."""


class GitTimeout(GitError):
    pass


@dataclass(frozen=True)
class Git:
    environment: Mapping[str, str] = field(repr=False)
    config: tuple[str, ...] = ()
    secrets: tuple[str, ...] = field(default=(), repr=False)
    directory: str = os.sep

    def at(self, directory: str | os.PathLike[str]) -> "Git":
        return replace(self, directory=os.fspath(directory))

    def run(self, *args: str, patience: float = LONGEST_RUN_SECONDS) -> bytes:
        """The command's output. It is stopped once it has printed nothing for `patience` seconds."""
        deadline = time.monotonic() + LONGEST_RUN_SECONDS
        with self._start(args, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            heard = 0
            while True:
                try:
                    output, errors = process.communicate(timeout=patience)
                    break
                except subprocess.TimeoutExpired as waiting:
                    before, heard = heard, len(waiting.output or b"") + len(waiting.stderr or b"")
                    if heard == before or time.monotonic() > deadline:
                        raise GitTimeout(f"The repository timed out: no answer for {patience:g} seconds.") from None
        if process.returncode:
            raise self._failure(errors)
        return bytes(output)

    @contextmanager
    def stream(self, *args: str, lines: Iterable[str]) -> Iterator[IO[bytes]]:
        """The output of a command that reads `lines`, to be read to its end.

        The input is a file and not a pipe, so git works ahead on another core and neither side can block the other.
        """
        with tempfile.TemporaryFile() as requests, tempfile.TemporaryFile() as errors:
            requests.writelines(os.fsencode(line) + b"\n" for line in lines)
            requests.seek(0)
            with self._start(args, stdin=requests, stderr=errors) as process:
                assert process.stdout
                _widen(process.stdout)
                with suppress(EOFError):
                    yield process.stdout
                    if not process.stdout.read(1) and not process.wait():
                        return
            errors.seek(0)
            raise self._failure(errors.read())

    @contextmanager
    def _start(self, args: tuple[str, ...], **streams: Any) -> Iterator[subprocess.Popen[bytes]]:
        options = [word for setting in _CONFIG + self.config for word in ("-c", setting)]
        try:
            # A session of its own leaves ssh no terminal to prompt on, and lets one signal stop git's helpers too.
            process = subprocess.Popen(
                ["git", "-C", self.directory, *options, *args],
                env={**self.environment, **_ENVIRONMENT},
                stdout=subprocess.PIPE,
                bufsize=_BUFFER_BYTES,
                start_new_session=True,
                **streams,
            )
        except FileNotFoundError:
            raise GitError("The git program is not installed on this machine.") from None
        with process:
            try:
                yield process
            finally:
                if process.returncode is None:
                    with suppress(ProcessLookupError, PermissionError):
                        os.killpg(process.pid, signal.SIGKILL)

    def _failure(self, errors: bytes) -> GitError:
        text = errors.decode(errors="replace").replace("\0", "")
        for secret in filter(None, self.secrets):
            text = text.replace(secret, "***")
        if "terminal prompts disabled" in text:
            return GitError(
                "Authentication failed: the repository is private or does not exist, and no credential is set."
            )
        lines = [line.removeprefix("fatal: ").strip() for line in text.splitlines() if "% (" not in line]
        return GitError("git failed: " + (" ".join(filter(None, lines))[-600:] or "it stopped without saying why."))


def _widen(pipe: IO[bytes]) -> None:
    """Let git run further ahead of its reader, where the system allows it."""
    with suppress(AttributeError, OSError):
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def printable(path: str) -> str:
    """`path` with any bytes that are not UTF-8 spelled out, so that it can be stored and shown."""
    return path if path.isascii() else path.encode(errors="surrogateescape").decode(errors="backslashreplace")
