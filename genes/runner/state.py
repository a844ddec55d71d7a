"""What an evaluation run stores in its `request` and `state`."""

from pydantic import BaseModel

from genes.importers.report import Sample
from genes.runner.plan import CANDIDATE, LIVE, NO_SKILL
from genes.runner.trial import Trial
from skills.text import one_line

SHOWN_PROMPT = 80


class Side(BaseModel):
    revision_id: str | None = None
    version: int | None = None


class Task(BaseModel):
    name: str
    prompt: str

    @property
    def title(self) -> str:
        return f"{self.name}. {one_line(self.prompt, SHOWN_PROMPT)}"


class Request(BaseModel):
    sides: dict[str, Side]
    source: Side
    tasks: list[Task]
    threshold: float
    model: str

    @property
    def ordered_sides(self) -> list[tuple[str, Side]]:
        """PostgreSQL does not keep the order of an object's keys."""
        return [(name, self.sides[name]) for name in (CANDIDATE, LIVE, NO_SKILL) if name in self.sides]


class State(BaseModel):
    """By case, then by side. In place of a trial, text says why the model's answer could not be used."""

    trials: dict[str, dict[str, Trial | str]] = {}
    evaluation_ids: list[str] = []

    def graded(self, task: Task, side: str) -> Trial | None:
        trial = self.trials.get(task.name, {}).get(side)
        return trial if isinstance(trial, Trial) else None

    def counted(self, asked: Request) -> list[Task]:
        """The cases with a verdict on every revision, which alone compare like with like."""
        return [
            task for task in asked.tasks if all(self.graded(task, side) for side in asked.sides if side != NO_SKILL)
        ]

    def samples(self, asked: Request, side: str) -> list[Sample]:
        return [_sample(task, trial) for task in self.counted(asked) if (trial := self.graded(task, side))]


def _sample(task: Task, trial: Trial) -> Sample:
    verdicts = [verdict._asdict() for verdict in trial.verdicts]
    return Sample(
        task.title,
        trial.passed,
        trial.failure_class,
        trial.failure,
        trial.latency_ms,
        tokens=trial.tokens,
        extra={"verdicts": verdicts},
    )
