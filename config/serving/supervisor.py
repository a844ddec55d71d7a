"""Keeps a set of forked processes running, and takes them along however it ends."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

logger = logging.getLogger(__name__)

STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}
WATCHED_SIGNALS = {*STOP_SIGNALS, signal.SIGCHLD, signal.SIGALRM}
SECONDS_BETWEEN_CRASHES = 1.0
# The first SIGTERM lets work finish, and the second interrupts a job. Together they fit a container's 10 seconds.
STOP_STEPS = [(signal.SIGTERM, 6.0), (signal.SIGTERM, 2.0), (signal.SIGKILL, 1.0)]


@dataclass
class Child:
    name: str
    main: Callable[[], None]
    pid: int | None = None
    not_before: float = 0.0


class Supervisor:
    def __init__(self, children: list[Child]) -> None:
        self.children = children
        # Nothing is written to this pipe. It closes when the supervisor ends, even by SIGKILL.
        self.lifeline, self.held_end = os.pipe()

    def run(self) -> None:
        """Run every child, again and again, until SIGINT or SIGTERM."""
        signal.pthread_sigmask(signal.SIG_BLOCK, WATCHED_SIGNALS)
        for number in WATCHED_SIGNALS:
            # An ignored signal may be dropped before sigwait sees it, and a shell's `&` ignores SIGINT.
            signal.signal(number, lambda *_: None)
        while self._wait(self._start_due()) not in STOP_SIGNALS:
            for child, code in self._reap():
                if code:
                    logger.warning("The %s ended with status %d; starting another.", child.name, code)
                else:
                    child.not_before = 0.0
        self._stop()

    def _start_due(self) -> float | None:
        """Start what is not running. Returns the seconds after which to try again, if one has only just crashed."""
        for child in self.children:
            if child.pid is None and child.not_before <= time.monotonic():
                child.not_before = time.monotonic() + SECONDS_BETWEEN_CRASHES
                _flush()
                child.pid = os.fork() or self._become(child)
        return None if len(self._running()) == len(self.children) else SECONDS_BETWEEN_CRASHES / 4

    def _become(self, child: Child) -> NoReturn:
        code = 0
        try:
            # Its own session keeps Ctrl-C for the supervisor, and groups the child with any program that it starts.
            os.setsid()
            os.close(self.held_end)
            threading.Thread(target=self._end_with_supervisor, daemon=True).start()
            for number in WATCHED_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, WATCHED_SIGNALS)
            child.main()
        except SystemExit as ending:
            code = 1 if ending.code else 0
        except BaseException:
            logger.exception("The %s failed.", child.name)
            code = 1
        finally:
            _flush()
            os._exit(code)

    def _end_with_supervisor(self) -> None:
        os.read(self.lifeline, 1)
        os.killpg(os.getpid(), signal.SIGKILL)

    def _wait(self, seconds: float | None) -> int:
        signal.setitimer(signal.ITIMER_REAL, seconds or 0)
        return signal.sigwait(WATCHED_SIGNALS)

    def _running(self) -> dict[int, Child]:
        return {child.pid: child for child in self.children if child.pid is not None}

    def _reap(self) -> list[tuple[Child, int]]:
        ended = []
        with suppress(ChildProcessError):
            # Any process, because as a container's first process we also inherit other processes' orphans.
            while (result := os.waitpid(-1, os.WNOHANG))[0]:
                pid, status = result
                if child := self._running().get(pid):
                    child.pid = None
                    ended.append((child, os.waitstatus_to_exitcode(status)))
                    with suppress(ProcessLookupError, PermissionError):
                        os.killpg(pid, signal.SIGKILL)
        return ended

    def _stop(self) -> None:
        for number, seconds in STOP_STEPS:
            for pid in self._running():
                os.kill(pid, number)
            deadline = time.monotonic() + seconds
            while self._running() and (left := deadline - time.monotonic()) > 0:
                impatient = self._wait(left) == signal.SIGINT
                self._reap()
                if impatient:
                    break


def _flush() -> None:
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
