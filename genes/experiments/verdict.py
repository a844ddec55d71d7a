"""What an experiment shows, in plain words."""

from collections.abc import Sequence
from typing import NamedTuple

from genes.evidence.metrics import METRICS, SUCCESS
from genes.experiments.sequential import Count, behind, leader, split_is_off, winner

percent = METRICS[SUCCESS].show


class Verdict(NamedTuple):
    winner: int | None
    behind: list[int]
    split_is_off: bool
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline}. {self.detail}"


def judge(names: Sequence[str], counts: Sequence[Count], weights: Sequence[float], *, running: bool) -> Verdict:
    best, skewed = winner(counts), split_is_off([count.samples for count in counts], weights)
    if best is None:
        beaten = behind(counts)
        headline = "No winner yet" if running else "No winner"
        return Verdict(None, beaten, skewed, headline, _undecided(names, counts, beaten, running))
    others = [position for position in range(len(counts)) if position != best]
    rivals = _listed([f"{percent(counts[position].rate)} with {names[position]}" for position in others])
    detail = f"It succeeds for {percent(counts[best].rate)} of subjects, against {rivals}. "
    detail += "But the split is off, so this may be biased." if skewed else "That is more than chance explains."
    return Verdict(best, others, skewed, f"{names[best]} wins", detail)


def _undecided(names: Sequence[str], counts: Sequence[Count], beaten: list[int], running: bool) -> str:
    if silent := [name for name, count in zip(names, counts, strict=True) if not count.samples]:
        whose = "" if len(silent) == len(names) else f" of {_listed(silent)}"
        return f"No subject{whose} has reported an outcome{' so far' if running else ''}."
    first = leader(counts)
    rest = [position for position in range(len(counts)) if position != first and position not in beaten]
    second = max(rest, key=lambda position: counts[position].rate)
    ours, theirs = percent(counts[first].rate), percent(counts[second].rate)
    if ours == theirs:
        sentences = [f"{names[first]} and {names[second]} are level at {ours}."]
    else:
        sentences = [f"{names[first]} leads {names[second]}, {ours} to {theirs}, but that could be chance."]
    if beaten:
        verb = "is" if len(beaten) == 1 else "are"
        sentences.append(f"{_listed([names[position] for position in beaten])} {verb} clearly behind.")
    return " ".join(sentences)


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
