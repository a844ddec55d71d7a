"""An agent that does a task with a skill loaded and a sandboxed shell.

Each step is a structured answer instead of a tool call, so that models without tool calling work too.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import BaseModel

from genes.llm.client import Client
from skills import sandbox
from skills.folders import Folder, main_path
from skills.text import scrubbed, shorten

MAX_STEPS = 12
STEP_TOKENS = 4000
SHOWN_OUTPUT = 4000
SHOWN_FILES = 60
INSTRUCTIONS = """Do the user's task. Reply in JSON with action and text, one step at a time.
action "answer": text is your complete final answer to the user.
action "run": text is a bash command; you will be shown its output. Use it only if the task needs it."""


class LibrarySkill(NamedTuple):
    """Another skill that the agent may load. `read` is called only if it does."""

    description: str
    read: Callable[[], Folder]


class Step(BaseModel):
    action: Literal["answer", "run", "load"]
    text: str


class FinalAnswer(BaseModel):
    text: str


@dataclass
class Transcript:
    """`commands` pairs each command with its result; `made` holds the files that the agent made or changed."""

    answer: str = ""
    commands: list[tuple[str, sandbox.Result]] = field(default_factory=list)
    made: Folder = field(default_factory=dict)


def run_agent(
    client: Client,
    task: str,
    *,
    skill: Folder | None,
    files: Folder | None = None,
    library: Mapping[str, LibrarySkill] | None = None,
) -> Transcript:
    """Work in a fresh folder that holds `skill` and the task's input `files`. The last step must be the answer.

    The agent can read every file of `skill`, so leave out any that holds expected answers. Tokens and time are in
    `client.used`. Raises what `Client.ask` raises.
    """
    library = library or {}
    given = {**(skill or {}), **(files or {})}
    instructions = _instructions(skill, given, library)
    transcript, folder, prompt = Transcript(), given, task
    for _ in range(MAX_STEPS - 1):
        step = client.ask(Step, instructions, prompt, max_tokens=STEP_TOKENS)
        if step.action == "answer":
            transcript.answer = step.text
            break
        if step.action == "run":
            result = sandbox.run(step.text, folder, checkpoint=client.budget.check)
            transcript.commands.append((step.text, result))
            folder = result.files
            prompt += f"\n\nYou ran: {step.text}\nExit code {result.exit_code}. Output:\n"
            prompt += shorten(result.stdout + result.stderr, SHOWN_OUTPUT)
        elif step.text in library:
            other = library[step.text].read()
            placed = {f"skills/{step.text}/{path}": file for path, file in other.items()}
            given, folder = given | placed, folder | placed
            prompt += f"\n\nYou loaded {step.text} into skills/{step.text}/:\n{_skill_text(other)}"
        else:
            prompt += f"\n\nThere is no skill named {shorten(step.text, 80)} to load."
    else:
        prompt += "\n\nGive your final answer now, as text."
        transcript.answer = client.ask(FinalAnswer, instructions, prompt, max_tokens=STEP_TOKENS).text
    transcript.answer = scrubbed(transcript.answer)
    transcript.made = {path: file for path, file in folder.items() if given.get(path) != file}
    return transcript


def _instructions(skill: Folder | None, folder: Folder, library: Mapping[str, LibrarySkill]) -> str:
    parts = [INSTRUCTIONS]
    if library:
        parts.append('action "load": text is the name of one of these other skills, if you need it:')
        parts += [f"- {name}: {other.description[:200]}" for name, other in library.items()]
    if folder:
        parts.append(f"Files in the current folder: {', '.join(sorted(folder)[:SHOWN_FILES])}")
    if skill:
        parts.append(f"Follow this skill:\n\n{_skill_text(skill)}")
    return "\n".join(parts)


def _skill_text(skill: Folder) -> str:
    path = main_path(skill)
    return skill[path].data.decode("utf-8-sig", errors="replace") if path else ""
