"""Has the model plan a skill, write its first draft, and make the small change that a diagnosis asks for."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

from genes.evolver import document, questions, quick_test, scripts, structure
from genes.evolver.self_check import NAMED_FILE
from genes.evolver.state import Cause, Check, Diagnosis, Kind, Plan, Request
from genes.evolver.wording import HAN, speaker
from genes.llm import Client
from skills.folders import MAIN_FILE, SYMLINK, Folder, main_path
from skills.frontmatter import read_manifest
from skills.slugs import free_slug
from skills.text import one_line, shorten

DEFAULT_SCRIPT = "scripts/main.py"
# A script up to this long is written out again; a longer file gets edits.
SHORT_SCRIPT = 1200
SHOWN_FILE = 60_000
MAX_EDITS, MAX_CHOICES = 4, 30
ASKS_FOR_SCRIPT = re.compile(
    r"\b(?:in|with|using) python\b|python (?:script|program|实现|脚本)|\bprints?\b|用 ?python", re.I
)
BLAMES_INSTRUCTIONS = re.compile(r"instruction|skill\.md|agent|说明|指令|代理", re.I)


class Unusable(Exception):
    """The model's answer cannot be made into a draft. It counts as a failed self-check."""


def plan_new(client: Client, request: Request, taken: Container[str]) -> Plan:
    prompt = "\n".join([f"Task: {request.goal}", *request.constraints])
    outline = questions.ask(client, questions.Outline, prompt)
    words = re.findall(r"[a-z0-9]+", outline.name.lower())[:5]
    in_language = outline.description and bool(HAN.search(outline.description)) == bool(HAN.search(request.goal))
    scripted = ASKS_FOR_SCRIPT.search(prompt) or questions.ask(client, questions.Method, prompt).method == "python"
    named = [path for path in NAMED_FILE.findall(" ".join(request.accept)) if path.endswith(".py") and ".." not in path]
    return Plan(
        name=free_slug("-".join(words) or "new-skill", taken),
        description=one_line(outline.description if in_language else request.goal, 300),
        script=next(iter(named), DEFAULT_SCRIPT) if scripted else "",
        takes_input=outline.input != "nothing",
    )


def plan_repair(client: Client, request: Request, start: Folder, slug: str) -> Plan:
    """The script under test is one that the criteria or the quick test run, else the one that the problem is in."""
    text, candidates = document.text_of(start), scripts.scripts_in(start)
    manifest = read_manifest(text.encode(), slug)
    description = manifest.description or slug
    commands = " ".join([*request.accept, *(check.given for check in quick_test.parse(text) if not check.by_agent)])
    if named := [path for path in candidates if path in commands or path in request.goal]:
        candidates = named
    elif len(candidates) != 1 or BLAMES_INSTRUCTIONS.search(request.goal):
        candidates = [MAIN_FILE, *candidates]
    prompt = f"Skill: {description}\nProblem: {request.goal}"
    chosen = questions.choose_file(client, "the file that has the problem", candidates[:MAX_CHOICES], prompt)
    script = "" if chosen == MAIN_FILE else chosen
    takes_input = bool(script and scripts.READS_INPUT.search(document.text_of(start, script)))
    return Plan(name=slug, description=description, script=script, takes_input=takes_input)


def assignment(request: Request, plan: Plan) -> str:
    return f"Task: {plan.description}\nProblem: {request.goal}" if request.start_id else f"Task: {request.goal}"


def editable(folder: Folder, plan: Plan) -> list[str]:
    """The files that can decide a test's outcome, likeliest first. A skill's own cases are never among them."""
    notes = [] if plan.script else sorted(p for p, file in folder.items() if p.endswith(".md") and file.mode != SYMLINK)
    paths = dict.fromkeys([plan.script or main_path(folder) or MAIN_FILE, *scripts.scripts_in(folder), *notes])
    return [path for path in paths if not path.startswith(("evals/", "tests/")) or path == plan.script][:MAX_CHOICES]


def shown(folder: Folder, path: str) -> str:
    text = document.text_of(folder, path).replace("\r\n", "\n")
    return shorten(
        document.without_tests(text) if path == main_path(folder) else scripts.without_entry(text), SHOWN_FILE
    )


@dataclass
class Drafter:
    client: Client
    request: Request
    plan: Plan
    checks: Sequence[Check]

    def first(self, notes: Sequence[str], attempt: int) -> Folder:
        say, prompt = speaker(self.request.goal), self._prompt(notes)
        steps = [] if self.plan.script else questions.ask(self.client, questions.Procedure, prompt, attempt).steps
        folder = structure.new_skill(self.plan, self.checks, steps, say)
        if self.plan.script:
            folder = document.with_text(folder, self._write_script(prompt, attempt), self.plan.script)
        return self.conformed(folder)

    def revise(self, base: Folder, diagnosis: Diagnosis, notes: Sequence[str], attempt: int) -> Folder:
        base, path = self.conformed(base), diagnosis.file
        before, text = document.text_of(base, path), shown(base, path)
        if before.encode() != base[path].data:
            raise Unusable(f"7. {path} is not UTF-8, so an edit would damage it.")
        failure = [f"It failed: {diagnosis.evidence}", f"Plan: {diagnosis.plan}", *notes]
        if path.endswith(".py") and len(text) <= SHORT_SCRIPT:
            # Shown its own code, a small model copies it. So every other retry of a new skill starts afresh.
            afresh = attempt % 2 and not self.request.start_id
            prompt = self._prompt([] if afresh else [f"The code now:\n{text}", *failure])
            after = document.same_endings(self._write_script(prompt, attempt), before)
        else:
            prompt = self._prompt([f"The file {path}:\n{text}", *failure])
            after = self._apply(questions.ask(self.client, questions.Edits, prompt, attempt).edits, before, text, path)
        return self.conformed(document.with_text(base, after, path))

    def from_problem(self, start: Folder) -> Diagnosis:
        """What to work from when the starting revision fails no check."""
        goal, total = self.request.goal, len(self.checks)
        path = editable(start, self.plan)[0]
        return Diagnosis(passing=total, total=total, step=path, cause=Cause.OUTPUT, evidence=goal, file=path, plan=goal)

    def conformed(self, folder: Folder) -> Folder:
        return structure.conform(folder, self.plan, self.checks, speaker(self.request.goal))

    def _write_script(self, prompt: str, attempt: int) -> str:
        examples = [scripts.arguments_of(check.given, self.plan.script) for check in self.checks if check.given]
        calls = [call for check in self.checks if (call := self._as_call(check))]
        if calls and not self.request.start_id:
            prompt += "\nWrite def solve that returns the result.\n" + "\n".join(dict.fromkeys(calls))
            return scripts.complete(
                questions.ask(self.client, questions.Function, prompt, attempt).python_code, examples
            )
        prompt += "".join(f"\nIt is run as: {given}" for given in self._commands_with_input())
        return scripts.complete(questions.ask(self.client, questions.Script, prompt, attempt).python_code, examples)

    def _commands_with_input(self) -> list[str]:
        bare = ("", scripts.command_for(self.plan.script) if self.plan.script else "")
        commands = (check.given for check in self.checks if not check.held_out and not check.by_agent)
        return [given for given in dict.fromkeys(commands) if given not in bare]

    def _as_call(self, check: Check) -> str:
        words = scripts.arguments_of(check.given, self.plan.script)
        if check.held_out or not words or any(re.match(r"--?[a-z]", word) for word in words):
            return ""
        call = f"solve({', '.join(word if scripts.NUMBER.fullmatch(word) else repr(word) for word in words)})"
        return f"{call} returns {check.expected}" if check.kind == Kind.EQUALS else f"It is called as {call}"

    def _apply(self, edits: Sequence[questions.Edit], text: str, seen: str, path: str) -> str:
        if not 0 < len(edits) <= MAX_EDITS:
            raise Unusable(f"7. A round makes between 1 and {MAX_EDITS} edits.")
        for edit in edits:
            old, new = (document.same_endings(part, text) for part in (edit.old, edit.new))
            if not old.strip() and path.lower() == MAIN_FILE.lower():
                text = document.append(text, document.PROCEDURE, new, speaker(self.request.goal), gap="\n\n")
            elif not old.strip():
                text += new
            elif seen.count(edit.old) == 1 and old in text:
                text = text.replace(old, new, 1)
            else:
                raise Unusable(f"7. This passage does not occur exactly once in {path}: {one_line(edit.old, 100)}")
        return text

    def _prompt(self, notes: Sequence[str]) -> str:
        request, lines = self.request, [assignment(self.request, self.plan)]
        wanted = [
            c.criterion for c in self.checks if not c.held_out and c.kind != Kind.FORMAT and not self._is_example(c)
        ]
        if wanted or request.constraints:
            lines += ["Requirements:", *(f"- {each}" for each in dict.fromkeys([*wanted, *request.constraints]))]
        return "\n".join([*lines, *notes])

    def _is_example(self, check: Check) -> bool:
        """Whether `_as_call` says all that the criterion does."""
        return check.kind == Kind.EQUALS and not self.request.start_id and bool(self._as_call(check))
