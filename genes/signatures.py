"""Finding text without reading it, the same way on any database.

A signature is a Bloom filter of a text's runs of one to three bytes: a text can hold a word only if its signature has
each of the word's bits. A sheet holds many signatures, place by place, so a search reads only the places that it tests.
Sheets are stored: to change anything here, a migration must have every skill indexed again.
"""

from collections.abc import Iterable, Mapping
from itertools import chain, compress, pairwise
from typing import NamedTuple

# A sheet is stored in parts of this many places. Its part KEYS says whose signatures it holds.
PLACES, KEYS = 8, 0
SCATTER = 2654435761  # Knuth's multiplier.


class Section(NamedTuple):
    """The bytes of a signature that stand for one text."""

    start: int
    size: int
    # Each byte of text has a bit of its own. Longer runs share this many, a prime.
    shared: int
    # Each test reads a part of every sheet, and more would hardly rule out another text.
    most_tests: int

    def bits(self, texts: Iterable[str]) -> list[int]:
        """The most telling first. A run of three gets two, lest it share its only one with a common run."""
        singles: set[int] = set()
        pairs: set[int] = set()
        triples: set[int] = set()
        for data in map(str.encode, texts):
            singles.update(data)
            pairs.update(own := [first << 8 | second for first, second in pairwise(data)])
            triples.update([pair << 8 | third for pair, third in zip(own, data[2:], strict=False)])
        first, shared = self.start * 8, self.shared
        runs = chain(triples, [run * SCATTER >> 16 for run in triples], pairs)
        return [first + 256 + run % shared for run in runs] + [first + byte for byte in singles]

    def tests(self, words: Iterable[str]) -> list[int]:
        """Bits that are set for every text with all of these words."""
        return self.bits(words)[: self.most_tests]


# By SearchText's column, best match first. An ordinary skill sets about a fifth of each.
SECTIONS = {
    "in_name": Section(0, 128, 761, 3),
    "in_description": Section(128, 512, 3833, 4),
    "in_content": Section(640, 3456, 27367, 8),
}
BYTES = sum(section.size for section in SECTIONS.values())

Sheet = Mapping[int, bytes]


def signature(texts: Mapping[str, str]) -> bytes:
    bits = bytearray(BYTES)
    for column, section in SECTIONS.items():
        for bit in section.bits([texts[column]]):
            bits[bit >> 3] |= 1 << (bit & 7)
    return bytes(bits)


def to_sheet(signatures: Mapping[str, bytes]) -> Sheet:
    joined = b"".join(signatures.values())
    places = [joined[place::BYTES] for place in range(BYTES)]
    parts = [b"".join(places[start : start + PLACES]) for start in range(0, BYTES, PLACES)]
    return dict(enumerate([" ".join(signatures).encode(), *parts]))


def from_sheet(sheet: Sheet) -> dict[str, bytes]:
    keys = sheet.get(KEYS, b"").decode().split()
    joined = b"".join(sheet[part] for part in range(1, len(sheet)))
    return {key: joined[number :: len(keys)] for number, key in enumerate(keys)}


def part_of(bit: int) -> int:
    return 1 + bit // 8 // PLACES


def passing(sheet: Sheet, bits: Iterable[int]) -> Iterable[str]:
    """The keys whose signatures have all these bits. Only their parts of the sheet are needed, and KEYS."""
    keys = sheet[KEYS].decode().split()
    # One byte for each key, all tested at once.
    passed = int.from_bytes(b"\1" * len(keys))
    for bit in bits:
        start = bit // 8 % PLACES * len(keys)
        passed &= int.from_bytes(sheet[part_of(bit)][start : start + len(keys)]) >> bit % 8
    return compress(keys, passed.to_bytes(len(keys)))
