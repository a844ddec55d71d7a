"""Numbers and verdicts as people type them in a spreadsheet."""

import re
import unicodedata

from genes.evidence.metrics import METRICS
from genes.importers.shapes import LARGEST

PASSED = {"true", "pass", "passed", "yes", "y", "ok", "success", "1", "1.0", "✓"}
FAILED = {"false", "fail", "failed", "failure", "error", "no", "n", "0", "0.0", "✗"}
SKIPPED = {"skip", "skipped"}
NOTHING = {"", "-", "n/a", "na", "null", "none"}

_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"-?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+")
_PLAIN = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?")


def verdict(cell: str) -> bool | None:
    """None for a skipped case. Raises ValueError, as do the others, with words for the user."""
    word = cell.casefold()
    if word not in PASSED | FAILED | SKIPPED:
        raise ValueError("must be pass, fail or skip (or true/false, yes/no, 1/0)")
    return None if word in SKIPPED else word in PASSED


def number(cell: str) -> float | None:
    if (text := unicodedata.normalize("NFKC", cell).casefold().replace("\u2212", "-")) in NOTHING:
        return None
    digits = re.sub(r"\s", "", text).removesuffix("%").removeprefix("$")
    grouped, decimal = _GROUPED.fullmatch(digits), _DECIMAL_COMMA.fullmatch(digits)
    if grouped and decimal:
        raise ValueError(f"could mean {digits.replace(',', '')} or {digits.replace(',', '.')}; write one of those")
    digits = digits.replace(".", "").replace(",", ".") if decimal else digits.replace(",", "") if grouped else digits
    if not _PLAIN.fullmatch(digits) or abs(float(digits)) > LARGEST:
        raise ValueError("must be a number")
    return round(float(digits) / 100, 12) if text.endswith("%") else float(digits)


def amount(cell: str) -> float | None:
    if ((value := number(cell)) or 0) < 0:
        raise ValueError("must not be negative")
    return value


def count(cell: str) -> int | None:
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", cell):
        raise ValueError("must be a whole number, written without a point")
    value = amount(cell.replace(",", "") if _GROUPED.fullmatch(cell) else cell)
    if value is not None and not value.is_integer():
        raise ValueError("must be a whole number")
    return None if value is None else int(value)


def metric(cell: str) -> str:
    """A known metric under its own name, however it is cased or spaced."""
    name = re.sub(r"[\W_]+", "_", cell.casefold()).strip("_")
    return name if name in METRICS else cell
