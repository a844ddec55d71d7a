"""Numbers and verdicts as people type them in a spreadsheet."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from genes.evidence.metrics import METRICS
from genes.importers.shapes import LARGEST

PASSED = {"true", "pass", "passed", "yes", "y", "ok", "success", "1", "1.0", "✓", "✅", "是", "通过", "成功"}
FAILED = {"false", "fail", "failed", "failure", "error", "no", "n", "0", "0.0", "✗"}
FAILED |= {"❌", "否", "不通过", "未通过", "失败"}
SKIPPED = {"skip", "skipped", "跳过"}
VERDICTS = PASSED | FAILED | SKIPPED
NOTHING = {"", "-", "n/a", "na", "nan", "null", "none"}

# How a number is written, by its decimal mark.
_FORMS = {
    ".": re.compile(r"[-+]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)(e[-+]?\d+)?"),
    ",": re.compile(r"[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?(e[-+]?\d+)?"),
}
_TO_PYTHON = {".": str.maketrans("", "", ","), ",": str.maketrans(",", ".", ".")}


def verdict(cell: str) -> bool | None:
    """None for a skipped case. Raises ValueError, as do the others, with words for the user."""
    word = cell.casefold()
    if word not in VERDICTS:
        raise ValueError("must be pass, fail or skip (or true/false, yes/no, 1/0)")
    return None if word in SKIPPED else word in PASSED


class Numbers(NamedTuple):
    """Reads the numbers of one file. Whether 1.250 and 1,250 are fractions depends on how it writes the others."""

    marks: frozenset[str]  # The decimal marks of the cells that have only one meaning.
    separator: str

    @classmethod
    def of(cls, cells: Iterable[str], separator: str) -> "Numbers":
        meanings = (_meanings(_normal(cell)) for cell in set(cells))
        return cls(frozenset(mark for each in meanings if len(each) == 1 for mark in each), separator)

    def number(self, cell: str) -> float | None:
        if (text := _normal(cell)) in NOTHING:
            return None
        meanings = _meanings(text)
        if not meanings or abs(value := self._settled(meanings, text)) > LARGEST:
            raise ValueError("must be a number")
        return round(value / 100, 12) if text.endswith("%") else value

    def amount(self, cell: str) -> float | None:
        if ((value := self.number(cell)) or 0) < 0:
            raise ValueError("must not be negative")
        return value

    def milliseconds(self, cell: str) -> float | None:
        return self.amount(cell.removesuffix("ms"))

    def whole(self, cell: str) -> int | None:
        # With nothing else to go by, 1,200 samples are 1200, but 1.000 may be a data frame's way to write 1.
        marks = self.marks or frozenset("." if "," in cell else ".,")
        value = self._replace(marks=marks).amount(cell)
        if value is not None and not value.is_integer():
            raise ValueError("must be a whole number")
        return None if value is None else int(value)

    def _settled(self, meanings: dict[str, float], text: str) -> float:
        if len(set(meanings.values())) == 1:
            return next(iter(meanings.values()))
        if len(self.marks) == 1:
            return meanings[min(self.marks)]
        # Spreadsheets separate with semicolons where the comma is the decimal mark.
        if not self.marks and "," not in text and self.separator != ";":
            return meanings["."]
        low, high = sorted(meanings.values(), key=abs)
        raise ValueError(f"could mean {high:g} or {low:.4f}; write one of those")


def _normal(cell: str) -> str:
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", cell).casefold().replace("\u2212", "-"))


def _meanings(text: str) -> dict[str, float]:
    """The value under each decimal mark that fits."""
    digits = text.removesuffix("%").removeprefix("$")
    return {mark: float(digits.translate(_TO_PYTHON[mark])) for mark, form in _FORMS.items() if form.fullmatch(digits)}


def metric(cell: str) -> str:
    """A known metric under its own name, however it is cased or spaced."""
    name = re.sub(r"[\W_]+", "_", cell.casefold()).strip("_")
    return name if name in METRICS else cell
