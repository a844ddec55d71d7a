"""Turns acceptance criteria into checks: the user's, else the skill's quick test, else generated ones."""

import re
import shlex
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from genes.evolver import document, questions, quick_test, scripts
from genes.evolver.checks import Bench, contains, equal
from genes.evolver.phrases import Phrase, literals, read_phrase, stated_values
from genes.evolver.state import Check, Kind, Plan, Request, Trial
from genes.evolver.wording import speaker
from genes.llm.client import Answer, BadAnswer
from skills.folders import Folder
from skills.text import one_line

TRIES = 8
EXAMPLE_TRIES = 3
# Long enough for a clock's seconds to move on.
SETTLE_SECONDS = 1.05
IS_COMMAND = re.compile(r"(?:python3?|bash|sh|node) \S|\./|scripts/|(?:echo|printf|cat) .*\|")


class NoCriteria(Exception):
    """No trustworthy check could be made. The message says for what."""


@dataclass
class CheckMaker:
    request: Request
    plan: Plan
    start: Folder
    bench: Bench

    def make(self) -> tuple[list[Check], Trial | None]:
        """The checks, and how the starting revision does on them."""
        checks = self.from_user()
        if not self.start:
            return _distinct(checks if _prove(checks) else [*checks, *self.generate()]), None
        replaced = {check.given for check in checks if check.kind == Kind.EQUALS}
        own = self._baseline([check for check in self.from_quick_test() if check.given not in replaced])
        if _prove(checks):
            # The user's criteria decide, but what works today has to keep working.
            checks += [verdict.check for verdict in own.verdicts if not verdict.failure]
            return (checks := _distinct(checks)), self._baseline(checks)
        checks += [verdict.check for verdict in own.verdicts]
        if not _prove([verdict.check for verdict in own.failures]):
            checks += self.generate()
        baseline = self._baseline(checks := _distinct(checks))
        if not _prove([verdict.check for verdict in baseline.failures]):
            raise NoCriteria("The starting revision passes every check that could be made, so none shows the problem.")
        return checks, baseline

    def _baseline(self, checks: list[Check]) -> Trial:
        return self.bench.test(self.start, checks, self.plan.script)

    def from_user(self) -> list[Check]:
        checks = [self._understand(criterion) for criterion in self.request.accept]
        written = [check for check in quick_test.parse(document.text_of(self.start)) if self._is_ours(check)]
        # What must hold for no input in particular is tested on the first example that there is.
        example = next((check.given for check in [*checks, *written] if check.given), "")
        return [self._completed(check, example) for check in checks]

    def _is_ours(self, check: Check) -> bool:
        return self.plan.script in check.given if self.plan.script else check.by_agent

    def _completed(self, check: Check, example: str) -> Check:
        if check.in_words:
            return self._by_model(self._on(check, "" if self.plan.takes_input or not self.plan.script else example))
        return self._vetted(check if check.given or check.kind == Kind.FORMAT else self._on(check, example))

    def from_quick_test(self) -> list[Check]:
        """Those of the skill's own checks that can prove something."""
        checks = []
        for check in quick_test.parse(document.text_of(self.start)):
            with suppress(NoCriteria):
                checks.append(self._by_model(check) if check.in_words else self._vetted(check))
        return checks

    def generate(self) -> list[Check]:
        if self.plan.script and self._ask(questions.Approach, f"Requirement: {self.request.goal}").kind == "value":
            checks = (not self.plan.takes_input and self._observed_value()) or self._confirmed_examples()
        else:
            checks = []
            for criterion in self._ask(questions.Criteria, self._task()).criteria[:3]:
                with suppress(NoCriteria):
                    checks.append(self._by_model(self._on(self._blank(one_line(criterion, 300), source="generated"))))
        if not checks:
            raise NoCriteria("The model proposed no check of the output's content that held up.")
        return checks

    def _understand(self, criterion: str) -> Check:
        phrase = read_phrase(criterion)
        if not phrase:
            return self._blank(criterion)
        return self._blank(criterion, kind=phrase.kind, expected=phrase.expected, given=self._stated_input(phrase))

    def _stated_input(self, phrase: Phrase) -> str:
        if not phrase.inputs or not self.plan.script:
            return " ".join(phrase.inputs)
        if IS_COMMAND.match(phrase.inputs[0]):
            return " ".join([phrase.inputs[0], *map(shlex.quote, phrase.inputs[1:])])
        return scripts.command_for(self.plan.script, shlex.join(w for each in phrase.inputs for w in _words(each)))

    def _on(self, check: Check, given: str = "") -> Check:
        """Give the check something to run."""
        prompt = f"{self._task()}\nRequirement: {check.criterion}"
        if not given and not self.plan.script:
            given = self._ask(questions.UserRequest, prompt).request or self.request.goal
        elif not given:
            wants_input = self.plan.takes_input or (check.kind == Kind.RULE and literals(check.criterion)[1:])
            if wants_input and self.start:
                prompt += f"\nThe script:\n{document.text_of(self.start, self.plan.script)[:4000]}"
            arguments = self._ask(questions.Arguments, prompt).arguments if wants_input else ""
            given = scripts.command_for(self.plan.script, _requoted(arguments))
        return check.model_copy(update={"given": given})

    def _vetted(self, check: Check) -> Check:
        if check.kind == Kind.REFERENCE and not self.bench.reference(check):
            raise NoCriteria(f"The command in this criterion fails or prints nothing: {check.criterion}")
        if check.kind == Kind.MATCHES:
            try:
                re.compile(check.expected)
            except (re.error, OverflowError, RecursionError) as error:
                raise NoCriteria(f"The pattern in this criterion is not valid ({error}): {check.criterion}") from None
        if check.on_content and self.bench.is_vacuous(check, self.start):
            raise NoCriteria(f"This criterion also holds for empty or unrelated output: {check.criterion}")
        return check

    def _by_model(self, check: Check) -> Check:
        """Have the model write a reference or a rule, until one holds up."""
        approach = "rule" if check.by_agent else self._ask(questions.Approach, f"Requirement: {check.criterion}").kind
        write: Callable[[Check, int], Check | None] = self._rule if approach == "rule" else self._reference
        for attempt in range(TRIES):
            with suppress(NoCriteria, BadAnswer):
                if written := write(check, attempt):
                    return self._vetted(written)
        raise NoCriteria(f"The model wrote no check that held up for this criterion: {check.criterion}")

    def _rule(self, check: Check, attempt: int) -> Check | None:
        prompt = f"{self._task()}\nInput: {check.given}\nRequirement: {check.criterion}"
        code = self._ask(questions.Rule, prompt, attempt).python_code
        if scripts.syntax_error(code) or not re.search(r"^def check\(", code, re.M) or not _covers(check, code):
            return None
        return check.model_copy(update={"by_model": True, "kind": Kind.RULE, "expected": scripts.with_imports(code)})

    def _reference(self, check: Check, attempt: int) -> Check | None:
        arguments = scripts.arguments_of(check.given, self.plan.script)
        code = self._reference_code(check.criterion, arguments, attempt)
        command = _as_command(code, arguments)
        first, second = self._twice(command)
        if not first or first != second or contains(code, first) or not _covers(check, first):
            return None
        return check.model_copy(update={"by_model": True, "kind": Kind.REFERENCE, "expected": command})

    def _reference_code(self, requirement: str, arguments: list[str], attempt: int) -> str:
        """Two ways of asking take turns: a small model repeats its mistake when the words stay the same."""
        prompt = f"Requirement: {requirement}"
        if arguments:
            prompt += f"\nIts command-line arguments: {shlex.join(arguments)}"
        if attempt % 2:
            code = self._ask(questions.Reference, f"{self._task()}\n{prompt}", attempt // 2).python_code
        else:
            code = self._ask(questions.ShortReference, prompt, attempt // 2).python_code
        return scripts.complete(code, [arguments])

    def _twice(self, command: str) -> tuple[str, str]:
        first = self.bench.run(command)
        if not first.ok or not first.stdout.strip():
            return "", ""
        time.sleep(SETTLE_SECONDS)
        return first.stdout.strip(), self.bench.run(command).stdout.strip()

    def _observed_value(self) -> list[Check]:
        """For a task that reports on its surroundings: compare with the words of a reference that stay the same."""
        for attempt in range(EXAMPLE_TRIES):
            with suppress(NoCriteria, BadAnswer):
                code = self._reference_code(self.request.goal, [], attempt)
                if scripts.needs_arguments(code):
                    break
                if command := self._steady_words(code):
                    criterion = speaker(self.request.goal)("The output agrees with an independent program")
                    fields = {"kind": Kind.REFERENCE, "expected": command, "source": "generated", "by_model": True}
                    return [self._vetted(self._on(self._blank(criterion, **fields)))]
        return []

    def _steady_words(self, code: str) -> str:
        """A command that prints them, unless the code has no way to look at its surroundings."""
        if not scripts.imports(scripts.without_entry(code)) - {"sys", "math", "re"}:
            return ""
        pairs = enumerate(zip(*map(str.split, self._twice(_as_command(code))), strict=False), 1)
        steady = [place for place, (first, second) in pairs if first == second and first not in code]
        picked = ";".join(f"{place}p" for place in steady[:20])
        return picked and _as_command(code, then=f" | tr -s '[:space:]' '\\n' | grep . | sed -n '{picked}'")

    def _confirmed_examples(self) -> list[Check]:
        """The last is held out."""
        for attempt in range(EXAMPLE_TRIES):
            with suppress(BadAnswer):
                examples = self._computed(self._ask(questions.Examples, self._task(), attempt).examples[:5], attempt)
                if len(examples) > 1 or any(not example.input for example in examples):
                    return [self._example(each, 0 < place == len(examples) - 1) for place, each in enumerate(examples)]
        return []

    def _computed(self, examples: list[questions.Example], attempt: int) -> list[questions.Example]:
        """One example for each stated output that a separately written function also computes."""
        prompt = f"{self._task()}\nWrite def solve that returns the result."
        code = self._ask(questions.Function, prompt, attempt).python_code
        code = scripts.complete(code, [_words(example.input) for example in examples])
        confirmed = {
            example.output: example
            for example in examples
            if example.output not in ("", example.input)
            and equal(self.bench.run(_as_command(code, _words(example.input))).stdout, example.output)
        }
        return list(confirmed.values())

    def _example(self, example: questions.Example, held_out: bool) -> Check:
        words = speaker(self.request.goal)("Given {input}, the output is {output}")
        criterion = one_line(words.format(input=f"`{example.input or ' '}`", output=f"`{example.output}`"), 300)
        given = scripts.command_for(self.plan.script, shlex.join(_words(example.input)))
        fields = {"kind": Kind.EQUALS, "given": given, "expected": example.output}
        return self._blank(criterion, source="generated", by_model=True, held_out=held_out, **fields)

    def _blank(self, criterion: str, **fields: Any) -> Check:
        return Check(**{"criterion": criterion, "kind": Kind.RULE, "by_agent": not self.plan.script, **fields})

    def _task(self) -> str:
        if self.start:
            return f"Task: {self.plan.description}\nProblem to fix: {self.request.goal}"
        return f"Task: {self.request.goal}"

    def _ask(self, question: type[Answer], prompt: str, attempt: int = 0) -> Answer:
        return questions.ask(self.bench.client, question, prompt, attempt)


def _prove(checks: list[Check]) -> bool:
    return any(check.on_content for check in checks)


def _distinct(checks: list[Check]) -> list[Check]:
    return list(dict.fromkeys(checks))


def _words(text: str) -> list[str]:
    """A row of numbers is several arguments, and any other text is one."""
    words = text.split()
    return words if all(scripts.NUMBER.fullmatch(word) for word in words) else [text]


def _requoted(arguments: str) -> str:
    try:
        return shlex.join(shlex.split(arguments))
    except ValueError:
        return shlex.quote(arguments)


def _as_command(code: str, arguments: list[str] | None = None, then: str = "") -> str:
    return f"{shlex.join(['python', '-', *(arguments or [])])} <<'PYTHON'{then}\n{code.strip()}\nPYTHON"


def _covers(check: Check, evidence: str) -> bool:
    """A check that leaves out a value which its criterion states is a check of something else."""
    return all(value in evidence or value in check.given for value in stated_values(check.criterion))
