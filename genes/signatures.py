"""A text index that needs nothing of the database: a Bloom filter of a text's runs of one to three bytes.

A text can hold a word only if its signature has each of the word's bits, so a search reads few texts but those that
match. The layout is stored: to change it, a migration must have every skill indexed again.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from django.db.models import BooleanField, Func, Q

# Three rows fit a page of SQLite, and PostgreSQL keeps a row of this size in one piece.
BYTES = 1100
# Each byte has a bit of its own. Longer runs share this many, a prime.
SHARED_BITS = 8543
# Each test is made on every skill that passed those before it, and more of them would hardly rule out another.
MOST_TESTS = 8


def _runs(text: str) -> set[int]:
    data = text.encode()
    pairs = [first << 8 | second for first, second in pairwise(data)]
    return {pair << 8 | third for pair, third in zip(pairs, data[2:], strict=False)}.union(pairs, data)


def _bits(runs: Iterable[int]) -> list[int]:
    return [run if run < 256 else 256 + run % SHARED_BITS for run in runs]


def signature(text: str) -> bytes:
    bits = bytearray(BYTES)
    for bit in _bits(_runs(text)):
        bits[bit >> 3] |= 1 << (bit & 7)
    return bytes(bits)


def may_hold(field: str, words: Iterable[str]) -> Q:
    """True for every signature whose text holds all the words, and for a few others."""
    longest_first = sorted({run for word in words for run in _runs(word)}, reverse=True)
    return Q(*(_HasBit(field, bit=bit) for bit in _bits(longest_first[:MOST_TESTS])))


class _HasBit(Func):
    output_field = BooleanField()
    template = "GET_BIT(%(expressions)s, %(bit)d) = 1"

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        """SQLite cannot take a byte as a number, so it is looked for among those that have the bit."""
        place, bit = divmod(self.extra["bit"], 8)
        having = bytes(byte for byte in range(256) if byte >> bit & 1).hex()
        template = f"INSTR(X'{having}', SUBSTR(%(expressions)s, {place + 1}, 1)) > 0"
        return self.as_sql(compiler, connection, template=template, **extra)
