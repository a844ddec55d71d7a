"""What a run was asked and what it has done, as stored in Run.request and Run.state."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

MAX_ITER = LOGIC_CHECK_MAX = 5


class Request(BaseModel):
    """`goal` is the task of a new skill, or the problem of the revision `start_id`."""

    goal: str
    start_id: str | None = None
    constraints: list[str] = []
    accept: list[str] = []
    max_iter: int = MAX_ITER
    logic_check_max: int = LOGIC_CHECK_MAX


class Plan(BaseModel):
    """`script` is the file that the test runs. Without one, an agent follows the skill's instructions."""

    name: str
    description: str
    script: str = ""
    takes_input: bool = False


class Kind(StrEnum):
    EQUALS = "equals"
    CONTAINS = "contains"
    MATCHES = "matches"
    REFERENCE = "reference"  # Contains each line that another command prints.
    RULE = "rule"  # Passes a Python function.
    LACKS = "lacks"
    SUCCEEDS = "succeeds"
    FORMAT = "format"  # SKILL.md has its frontmatter and sections.


class Check(BaseModel, frozen=True):
    """One criterion, made executable. `given` is a command, or with `by_agent` a request to an agent."""

    criterion: str
    kind: Kind
    given: str = ""
    expected: str = ""
    by_agent: bool = False
    source: Literal["user", "quick test", "generated"] = "user"
    by_model: bool = False
    held_out: bool = False  # Never shown to the drafting model.

    @property
    def on_content(self) -> bool:
        return self.kind not in (Kind.LACKS, Kind.SUCCEEDS, Kind.FORMAT)

    @property
    def in_words(self) -> bool:
        """Whether a program has yet to be written for it."""
        return self.kind == Kind.RULE and not self.expected

    @property
    def assertion(self) -> tuple[Kind, str, str]:
        return self.kind, self.given, self.expected


class Observation(BaseModel):
    """What really happened when `given` ran. For an agent, `stdout` is its answer."""

    given: str
    stdout: str
    stderr: str = ""
    exit_code: int = 0
    seconds: float = 0
    files: dict[str, int] = {}
    commands: list["Observation"] = []

    @property
    def made(self) -> list[tuple[str, int]]:
        """For templates, where `files.items` would find a file of that name."""
        return list(self.files.items())


class Verdict(BaseModel):
    """`failure` may be shown to the model. `wanted`, the value that a reference computed, may not."""

    check: Check
    failure: str = ""
    wanted: str = ""


class Trial(BaseModel):
    """One real execution of every check."""

    observations: list[Observation]
    verdicts: list[Verdict]
    gate: str = ""  # How the skill's own held-back cases went.
    gate_failed: bool = False

    @property
    def failures(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.failure]

    @property
    def passing(self) -> int:
        return len(self.verdicts) - len(self.failures)

    @property
    def passed(self) -> bool:
        return bool(self.verdicts) and not self.failures and not self.gate_failed


class CaseResult(BaseModel):
    met: int
    failure: str


class Cause(StrEnum):
    INSTRUCTIONS = "wrong instructions"
    SCRIPT = "script error"
    DEPENDENCY = "missing dependency"
    CREDENTIAL = "missing credential or permission"
    SERVICE = "external service unavailable"
    ENVIRONMENT = "environment or encoding"
    OUTPUT = "wrong output"
    TEST = "faulty test"


class Diagnosis(BaseModel):
    passing: int
    total: int
    step: str
    cause: Cause
    evidence: str
    file: str
    plan: str
    same_as_last: bool | None = None


class Round(BaseModel):
    """Round 0 is the starting revision. `rejected` holds the problems of each draft that the self-check sent back."""

    number: int
    rejected: list[list[str]] = []
    revision_id: str = ""
    version: int = 0
    change: str = ""
    trial: Trial | None = None
    diagnosis: Diagnosis | None = None
    tokens: int = 0
    seconds: float = 0


class Ending(StrEnum):
    PASSED = "passed"
    MAX_ITER = "max_iter"
    STALE = "stale"
    SELF_CHECK = "self_check"
    NO_CRITERIA = "no_criteria"


class State(BaseModel):
    plan: Plan | None = None
    checks: list[Check] = []
    enforced: list[str] = []  # The constraints that the self-check holds each draft to.
    rounds: list[Round] = []
    case_results: dict[str, CaseResult] = {}
    ending: Ending | None = None
    obstacle: str = ""
    final: Round | None = None

    @property
    def executed(self) -> list[Round]:
        return [each for each in self.rounds if each.number and each.trial]

    @property
    def diagnoses(self) -> list[Diagnosis]:
        return [each.diagnosis for each in self.rounds if each.diagnosis]
