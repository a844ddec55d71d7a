"""Asks the configured model for a structured answer."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, TypeVar

from django.conf import settings

from genes.llm.budget import Budget, Usage
from skills import sandbox
from skills.errors import Conflict, Refused

if TYPE_CHECKING:
    from pydantic import BaseModel

Answer = TypeVar("Answer", bound="BaseModel")

OUTPUT_MODES = ("", "native", "tool", "prompted")
WATCH_SECONDS = 0.1


class ModelNotConfigured(Conflict):
    """The message says which variable to set."""


class ModelFault(Exception):
    """The provider timed out, refused or could not be reached, even after retries. The message never holds the key."""


class BadAnswer(ModelFault):
    """The provider works, but this answer was cut off, or twice did not fit the schema."""

    def __init__(self, message: str, text: str = "") -> None:
        super().__init__(message)
        self.text = text


def require_ready() -> None:
    """Raise a Refused unless both a model and the sandbox can be used. Calls no model."""
    if not settings.MODEL:
        raise ModelNotConfigured(
            "No model is configured. Set SKILLGENE_MODEL to its name, and either SKILLGENE_MODEL_URL (any "
            "OpenAI-compatible server, such as http://127.0.0.1:8080/v1) or SKILLGENE_MODEL_KEY (Anthropic or OpenAI)."
        )
    if not (settings.MODEL_URL or settings.MODEL_KEY):
        raise ModelNotConfigured("Set SKILLGENE_MODEL_KEY to the provider's key, or SKILLGENE_MODEL_URL to a server.")
    if settings.MODEL_URL and not settings.MODEL_URL.lower().startswith(("http://", "https://")):
        raise ModelNotConfigured("SKILLGENE_MODEL_URL must start with http:// or https://.")
    if settings.MODEL_OUTPUT not in OUTPUT_MODES:
        raise ModelNotConfigured("SKILLGENE_MODEL_OUTPUT must be native, tool or prompted.")
    sandbox.probe()


def missing_setup() -> str:
    """What `require_ready` would refuse with, for a page to show. Empty if nothing is missing."""
    try:
        require_ready()
    except Refused as refusal:
        return str(refusal)
    return ""


class Client:
    """`used` counts this client's calls, failed ones too. For a count per case, give each a client on one budget."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.used = Usage()

    def ask(
        self, schema: type[Answer], instructions: str, prompt: str, *, max_tokens: int = 2000, attempt: int = 0
    ) -> Answer:
        """Raises ModelFault, Stopped or OverBudget.

        Name the schema's fields in `instructions`: a local server enforces a schema without showing it to the model.
        Attempt 0 takes the likeliest answer; each later one samples with a fixed seed of its own.
        """
        from genes.llm.provider import Call

        self.budget.check()
        self.budget.check_tokens()
        call = Call(schema, instructions, prompt, max_tokens=max_tokens, attempt=attempt)
        started = time.monotonic()
        try:
            return asyncio.run(self._unless_stopped(call.send))
        finally:
            usage = Usage(call.usage.input_tokens, call.usage.output_tokens, time.monotonic() - started)
            self.used += usage
            self.budget.spend(usage)

    async def _unless_stopped(self, send: Callable[[], Coroutine[None, None, Answer]]) -> Answer:
        # When check() raises, asyncio.run cancels the task, which closes the connection.
        task = asyncio.create_task(send())
        while not (await asyncio.wait([task], timeout=WATCH_SECONDS))[0]:
            self.budget.check()
        return task.result()
