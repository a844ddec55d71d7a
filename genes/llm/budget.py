"""What a run may spend, and the switch that stops it."""

import threading
import time
from dataclasses import dataclass, field

from django.conf import settings


class Stopped(Exception):
    """Someone asked the run to stop."""


class OverBudget(Exception):
    """The run has used up its tokens or its time."""


@dataclass(frozen=True)
class Usage:
    """Tokens, and the seconds spent waiting for the model."""

    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.seconds + other.seconds,
        )


@dataclass
class Budget:
    """Shared by all the calls of one run. The clock starts when it is made."""

    tokens: int = field(default_factory=lambda: settings.RUN_TOKENS)
    seconds: float = field(default_factory=lambda: settings.RUN_SECONDS)
    stop: threading.Event = field(default_factory=threading.Event)
    used: Usage = Usage()
    _started: float = field(default_factory=time.monotonic, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def spend(self, usage: Usage) -> None:
        with self._lock:
            self.used += usage

    def check(self) -> None:
        """Raise if the work must end now. Pass it to the sandbox as `checkpoint`."""
        if self.stop.is_set():
            raise Stopped("The run was stopped.")
        if time.monotonic() - self._started > self.seconds:
            raise OverBudget(f"The run used its {self.seconds:,g} seconds. SKILLGENE_RUN_SECONDS allows more.")

    def check_tokens(self) -> None:
        """Raise unless another call may start. An answer that is already paid for is still used."""
        if self.used.tokens >= self.tokens:
            raise OverBudget(f"The run used its {self.tokens:,} tokens. SKILLGENE_RUN_TOKENS allows more.")
