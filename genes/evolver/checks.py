"""Runs checks for real, and judges them on what was captured. No model has a say in a verdict."""

import re
import shlex
import string
import time
from collections.abc import Mapping, Sequence
from decimal import Decimal

from genes.evolver import document, scripts
from genes.evolver.self_check import format_problems
from genes.evolver.state import Check, Kind, Observation, Trial, Verdict
from genes.llm import BadAnswer, Client, run_agent
from genes.llm.agent import LibrarySkill
from genes.runner.cases import without_answers
from skills import sandbox
from skills.folders import File, Folder
from skills.text import one_line, shorten

KEPT_OUTPUT, KEPT_FILES = 20_000, 100
OUTPUT_FILE, RULE_FILE = ".output", ".rule.py"
UNRELATED = ("", "Lorem ipsum dolor sit amet.\n", "Sorry, something went wrong: 8051 unknown items\nTry again later\n")
# A word rather than the exit code, which a rule that merely exits would also give.
APPLY_RULE = f"""python -P -c "import runpy
if runpy.run_path('{RULE_FILE}')['check'](open('{OUTPUT_FILE}').read().strip()): print('\\nholds')" """
SHIFT = str.maketrans(
    string.digits + string.ascii_letters, "1234567891" + string.ascii_letters[1:] + string.ascii_letters[0]
)
SHAPE = str.maketrans(string.digits + string.ascii_letters, "9" * 10 + "a" * 26 + "A" * 26)


class Bench:
    """The sandbox and the agent of one run."""

    def __init__(self, client: Client, library: Mapping[str, LibrarySkill] | None = None) -> None:
        self.client = client
        self.library = library

    def run(self, command: str, folder: Folder | None = None) -> sandbox.Result:
        return sandbox.run(f"set -e\n{command}", folder, checkpoint=self.client.budget.check)

    def test(self, folder: Folder, checks: Sequence[Check], script: str) -> Trial:
        """Each command or request runs once, in a fresh copy of the folder."""
        verdicts = {c: Verdict(check=c, failure=" ".join(format_problems(folder))) for c in checks if not c.given}
        observations = []
        for given, by_agent in dict.fromkeys((check.given, check.by_agent) for check in checks if check.given):
            group = [check for check in checks if check.given == given]
            # Before and after, since a value that follows the clock may change meanwhile.
            before = {check: self.reference(check) for check in group if check.kind == Kind.REFERENCE}
            seen, files = self._ask_agent(given, folder) if by_agent else self._run_command(given, folder)
            verdicts |= {check: self._judge(check, seen, files, before.get(check, "")) for check in group}
            observations.append(seen.model_copy(update={"stdout": shorten(seen.stdout, KEPT_OUTPUT)}))
        trial = Trial(observations=observations, verdicts=[verdicts[check] for check in checks])
        if trial.passed:
            self._catch_fixed_answer(trial, folder, script)
        return trial

    def reference(self, check: Check) -> str:
        """What the reference prints now. It runs without the skill's files, so it cannot lean on them."""
        result = self.run(check.expected)
        return result.stdout.strip() if result.ok else ""

    def is_vacuous(self, check: Check, folder: Folder) -> bool:
        """Whether the check would also pass on empty or unrelated output, or on an agent repeating the request."""
        wanted = self.reference(check) if check.kind == Kind.REFERENCE else ""
        echo = [check.given] if check.by_agent and check.source == "generated" else []
        return any(self._holds(check, output, folder, wanted) for output in (*UNRELATED, *echo))

    def _run_command(self, command: str, folder: Folder) -> tuple[Observation, Folder]:
        result = self.run(command, folder)
        return _observed(command, result, result.stdout), result.files

    def _ask_agent(self, request: str, folder: Folder) -> tuple[Observation, Folder]:
        skill = document.with_text(folder, document.without_tests(document.text_of(folder)))
        started = time.monotonic()
        try:
            transcript = run_agent(self.client, request, skill=without_answers(skill), library=self.library)
        except BadAnswer as fault:
            return Observation(given=request, stdout="", stderr=str(fault), exit_code=1), folder
        seen = Observation(
            given=request,
            stdout=transcript.answer,
            seconds=time.monotonic() - started,
            files=_sizes(transcript.made),
            commands=[_observed(line, result, shorten(result.stdout, 2000)) for line, result in transcript.commands],
        )
        return seen, folder | transcript.made

    def _judge(self, check: Check, seen: Observation, files: Folder, wanted: str) -> Verdict:
        if seen.exit_code:
            last_line = seen.stderr.strip().rpartition("\n")[2]
            return Verdict(check=check, failure=f"Exit code {seen.exit_code}. {one_line(last_line, 300)}".strip())
        holds = self._holds(check, seen.stdout, files, wanted)
        if not holds and check.kind == Kind.REFERENCE:
            holds = self._holds(check, seen.stdout, files, wanted := self.reference(check))
        return Verdict(
            check=check, failure="" if holds else _mismatch(check, seen.stdout, wanted), wanted=wanted[:1000]
        )

    def _holds(self, check: Check, output: str, files: Folder, wanted: str) -> bool:
        match check.kind:
            case Kind.EQUALS:
                return equal(output, check.expected)
            case Kind.CONTAINS:
                return contains(output, check.expected)
            case Kind.LACKS:
                return check.expected not in output
            case Kind.REFERENCE:
                return bool(wanted) and all(contains(output, line) for line in wanted.split("\n") if line.strip())
            case Kind.MATCHES:
                rule = f"import re\ndef check(output): return re.search({check.expected!r}, output, re.M)"
                return self._passes(rule, output, {})
            case Kind.RULE:
                return self._passes(check.expected, output, files)
        return check.kind == Kind.SUCCEEDS

    def _passes(self, rule: str, output: str, files: Folder) -> bool:
        result = self.run(APPLY_RULE, files | {RULE_FILE: File(rule.encode()), OUTPUT_FILE: File(output.encode())})
        return result.ok and result.stdout.endswith("\nholds\n")

    def _catch_fixed_answer(self, trial: Trial, folder: Folder, script: str) -> None:
        """Fail a script that passes by printing the example's answer whatever its input."""
        examples = [seen for seen in trial.observations if scripts.arguments_of(seen.given, script)]
        if len({(seen.stdout, *seen.files.items()) for seen in examples}) != 1 or examples[0].files:
            return
        seen = examples[0]
        words = scripts.arguments_of(seen.given, script)
        others = [[word.translate(SHIFT) for word in words], *([filler] * len(words) for filler in ("0", "2", "a"))]
        results = [self.run(scripts.command_for(script, shlex.join(each)), folder) for each in others]
        if {result.stdout for result in results if result.ok} == {seen.stdout}:
            for verdict in trial.verdicts:
                if verdict.check.given == seen.given:
                    verdict.failure = "The script prints the same whatever its arguments are."


def equal(output: str, expected: str) -> bool:
    """Ignores space at the ends of lines, and the difference between 212 and 212.0."""
    left, right = (re.sub(r"[ \t\r]+$", "", text.strip(), flags=re.M) for text in (output, expected))
    if scripts.NUMBER.fullmatch(left) and scripts.NUMBER.fullmatch(right):
        return Decimal(left) == Decimal(right)
    return left == right


def contains(output: str, expected: str) -> bool:
    """As a whole word or number: 3 is not in 13, -3 or 3.5, and "valid" is not in "invalid"."""
    expected = expected.strip()
    before = {"9": r"(?<!\d)(?<!\d\.)(?<!(?<!\w)-)", "a": r"(?<![A-Za-z])"}.get(_class_of(expected[:1]), "")
    after = {"9": r"(?!\d|\.0*[1-9])", "a": r"(?![A-Za-z])"}.get(_class_of(expected[-1:]), "")
    return bool(re.search(before + re.escape(expected) + after, output.replace("\r\n", "\n")))


def _class_of(character: str) -> str:
    return "9" if character.isdecimal() else "a" if character.isascii() and character.isalpha() else ""


def _mismatch(check: Check, output: str, wanted: str) -> str:
    got = f"The output was `{one_line(output, 300)}`" if output.strip() else "There was no output"
    should = {Kind.EQUALS: "be", Kind.CONTAINS: "contain", Kind.LACKS: "not contain", Kind.MATCHES: "match"}
    if check.kind in should:
        return f"{got}, but it should {should[check.kind]} `{one_line(check.expected, 300)}`."
    if wanted and wanted != (shape := wanted.translate(SHAPE)):
        # Only the shape: a model that is told the value can print it without computing it.
        return f"{got}, which lacks the right value. It has the shape `{one_line(shape, 100)}` (9: digit, a: letter)."
    return f"{got}, which does not meet the criterion."


def _observed(command: str, result: sandbox.Result, stdout: str) -> Observation:
    return Observation(
        given=command,
        stdout=stdout,
        stderr=shorten(result.stderr, KEPT_OUTPUT),
        exit_code=result.exit_code,
        seconds=result.seconds,
        files=_sizes(result.made),
    )


def _sizes(made: Folder) -> dict[str, int]:
    return {path: len(made[path].data) for path in sorted(made)[:KEPT_FILES]}
