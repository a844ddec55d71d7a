"""Everything that needs pydantic-ai, which takes a second to import."""

import warnings
from typing import Generic

import pydantic_ai
from django.conf import settings
from pydantic_ai import (
    Agent,
    ModelResponse,
    ModelSettings,
    NativeOutput,
    PromptedOutput,
    RunUsage,
    ToolOutput,
    capture_run_messages,
    exceptions,
)
from pydantic_ai.models import Model

from genes.llm.client import Answer, BadAnswer, ModelFault

# The banner would write to our output and look for updates on the internet.
pydantic_ai.BANNER_ENABLED = False
warnings.filterwarnings("ignore", category=exceptions.UnsupportedSettingWarning)

RETRIES = 2
RETRY_TEMPERATURE = 0.7
FAULTS = (
    (exceptions.ModelAuthenticationError, "The provider refused the key in SKILLGENE_MODEL_KEY"),
    (exceptions.ModelNotFoundError, "The provider does not know SKILLGENE_MODEL, or SKILLGENE_MODEL_URL is wrong"),
    (exceptions.ModelRateLimitError, "The provider is limiting requests; try again later"),
    (exceptions.ModelContextWindowExceededError, "The prompt does not fit the model's context"),
    ((exceptions.ModelTimeoutError, exceptions.ModelRequestTimeout), "No answer came within SKILLGENE_MODEL_TIMEOUT"),
    (exceptions.ModelConnectionError, "The model's server cannot be reached; check SKILLGENE_MODEL_URL"),
    (Exception, "The model call failed"),
)


class Call(Generic[Answer]):
    """One question. `usage` holds what it cost even if it fails."""

    def __init__(self, schema: type[Answer], instructions: str, prompt: str, *, max_tokens: int, attempt: int) -> None:
        modes = {"native": NativeOutput, "tool": ToolOutput, "prompted": PromptedOutput}
        output = modes[settings.MODEL_OUTPUT or ("tool" if _is_anthropic() else "native")](schema)
        self.agent: Agent[None, Answer] = Agent(_model(), output_type=output, instructions=instructions, retries=1)
        self.prompt = prompt
        self.usage = RunUsage()
        self.options = ModelSettings(max_tokens=max_tokens, timeout=settings.MODEL_TIMEOUT, max_retries=RETRIES)
        # Anthropic's API takes neither.
        if not _is_anthropic():
            self.options.update({"temperature": RETRY_TEMPERATURE if attempt else 0, "seed": attempt})

    async def send(self) -> Answer:
        try:
            with capture_run_messages() as messages:
                async with self.agent:
                    return (await self.agent.run(self.prompt, model_settings=self.options, usage=self.usage)).output
        except (exceptions.ModelAPIError, exceptions.UserError) as error:
            advice = next(text for kind, text in FAULTS if isinstance(error, kind))
            raise ModelFault(f"{advice}: {_without_key(error)}") from None
        except exceptions.AgentRunError as error:
            text = "".join(message.text or "" for message in messages if isinstance(message, ModelResponse))
            raise BadAnswer(f"The model's answer was cut off or not valid: {_without_key(error)}", text) from None


def _is_anthropic() -> bool:
    name: str = settings.MODEL
    return name.startswith("anthropic:") or (name.startswith("claude") and not settings.MODEL_URL)


def _model() -> Model:
    name = settings.MODEL.removeprefix("anthropic:").removeprefix("openai:")
    # Never None: the SDKs would then send a key from the environment to whatever server is configured.
    key, url = settings.MODEL_KEY or "none", settings.MODEL_URL or None
    if _is_anthropic():
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(name, provider=AnthropicProvider(api_key=key, base_url=url))
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    return OpenAIChatModel(name, provider=OpenAIProvider(api_key=key, base_url=url))


def _without_key(error: Exception) -> str:
    text = str(error).replace(settings.MODEL_KEY, "[key]") if settings.MODEL_KEY else str(error)
    return text.replace("\0", "")[:400]
