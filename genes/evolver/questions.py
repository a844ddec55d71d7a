"""Everything that the evolver asks a model. Each question is small, so that a small model can answer it too."""

import re
import zlib
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, create_model

from genes.llm import BadAnswer, Client
from genes.llm.client import Answer

# Most answers are short, and a small model that rambles is best cut off early. A model that reasons needs the room.
ROOM, MORE_ROOM, TRIES = 400, 5, 3
# Even given the text before it, prose or code compresses by a factor of five at most.
RAMBLING_RATIO = 7
IN_LANGUAGE = "Write in the language of the task."

Text = Annotated[str, AfterValidator(lambda text: text.replace("\0", "").replace("\r\n", "\n").strip())]
Verbatim = Annotated[str, AfterValidator(lambda text: text.replace("\0", ""))]


class Question(BaseModel):
    @classmethod
    def asks(cls) -> str:
        return f"Reply in JSON. {' '.join(f'{name}: {field.description}' for name, field in cls.model_fields.items())}"


def about(description: str, length: int | None = None) -> Any:
    """A server that enforces the schema cuts an answer off at `length`. A longer one is no error."""
    return Field(description=description, json_schema_extra={"maxLength": length} if length else None)


class Outline(Question):
    name: Text = about("a short-hyphenated-name.", 60)
    description: Text = about("one sentence.", 300)
    input: Literal["nothing", "text", "numbers"] = about("what the user must give the program, or 'nothing'.")


class Method(Question):
    method: Literal["python", "writing"] = about(
        "'python' if a Python program can compute the result, 'writing' if it needs a writer's judgement."
    )


class Approach(Question):
    kind: Literal["value", "rule"] = about(
        "'value' if a program can compute what the output must contain, 'rule' if the output can only be tested."
    )


class Arguments(Question):
    arguments: Text = about("the command-line arguments for a test of the requirement, quoted as in a shell.")


class UserRequest(Question):
    request: Text = about(
        f"a realistic message from a user that tests the requirement, with all it needs. {IN_LANGUAGE}"
    )


class Reference(Question):
    python_code: Text = about(
        "the full source of a Python script, with its imports, that prints the value that the requirement expects."
    )


class ShortReference(Question):
    python_code: Text = about(
        "a short Python script, with its imports, that prints only the value that the requirement expects."
    )


class Rule(Question):
    python_code: Text = about(
        "Python source, with its imports, of def check(output), which returns True only if the text `output` meets "
        "the requirement, and False for empty or unrelated text. Files that were made are in the current folder."
    )


class Example(BaseModel):
    input: Text
    output: Text


class Examples(Question):
    examples: list[Example] = about("three different tests, each with a small input and the exact output for it.")


class Criteria(Question):
    criteria: list[Text] = about(
        f"one to three sentences, each a fact about the content of a correct output that code can test. {IN_LANGUAGE}"
    )


class Script(Question):
    python_code: Text = about("the full source of a Python script, with its imports.")


class Function(Question):
    python_code: Text = about("the full source of a Python function, with its imports.")


class Procedure(Question):
    steps: list[Text] = about(f"two to eight instructions that an assistant follows for any such task. {IN_LANGUAGE}")


class Edit(BaseModel):
    old: Verbatim
    new: Verbatim


class Edits(Question):
    edits: list[Edit] = about(
        "at most four small changes. Each replaces old, a passage that occurs once in the file, with new. "
        "An empty old adds new to the instructions. Keep whatever works."
    )


class Finding(Question):
    cause: Literal["wrong output", "wrong instructions", "faulty test"] = about("the root cause of the failure.")
    plan: Text = about(f"one sentence that says what to change. {IN_LANGUAGE}", 240)


def ask(client: Client, question: type[Answer], prompt: str, attempt: int = 0) -> Answer:
    """Ask again when an answer is invalid or cut off: with more room, unless it was going round in circles."""
    assert issubclass(question, Question)
    room, retry = ROOM, 0
    while True:
        try:
            return client.ask(question, question.asks(), prompt, max_tokens=room, attempt=attempt + 100 * retry)
        except BadAnswer as fault:
            if (retry := retry + 1) == TRIES:
                raise
            room *= 1 if _repeats_itself(fault.text) else MORE_ROOM


def _repeats_itself(text: str) -> bool:
    """Whether its last third says next to nothing new. Without numbers, counting up is repetition too."""
    whole = re.sub(r"\d+", "0", text).encode(errors="replace")
    start = whole[: len(whole) * 2 // 3]
    news = max(1, len(zlib.compress(whole)) - len(zlib.compress(start)))
    return len(whole) - len(start) > news * RAMBLING_RATIO


def choose_file(client: Client, purpose: str, paths: Sequence[str], prompt: str) -> str:
    if len(paths) == 1:
        return paths[0]
    field: Any = (Literal[tuple(paths)], about(f"{purpose}, one of: {', '.join(paths)}"))
    answer = ask(client, create_model("FileChoice", __base__=Question, file=field), prompt)
    return str(answer.model_dump()["file"])
