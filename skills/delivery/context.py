"""An agent's context as JSON, joined from pieces that are serialised once for each skill."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson

from skills.delivery.cache import MB, Cache
from skills.delivery.catalog import CLOSING, OPENING, catalog_entry
from skills.delivery.listing import BATCH, Listed, Listing, batches, with_mains


class Piece(NamedTuple):
    skill: bytes
    catalog: bytes


_pieces: Cache[Piece] = Cache(32 * MB)
_stretches: Cache[Piece] = Cache(16 * MB)


def context_chunks(listing: Listing) -> Iterator[bytes]:
    catalog = [_inside_string(OPENING)]
    yield b'{"skills":['
    parts = _around_arms(listing, listing.shared) if listing.shared else map(_joined, batches(listing.skills))
    for number, part in enumerate(parts):
        catalog.append(part.catalog)
        if number:
            yield b","
        yield part.skill
    yield b'],"catalog":"'
    yield from catalog
    yield _inside_string(CLOSING) + b'"}'


def _around_arms(listing: Listing, shared: Listing) -> Iterator[Piece]:
    """The stretches between experiments are the same for every subject, so they are joined once."""
    start = 0
    for trials in batches(shared.trials):
        for trial, arm in zip(trials, _pieces_of([listing.skills[trial.place] for trial in trials]), strict=True):
            yield from _stretch(shared, start, trial.place)
            yield arm
            start = trial.place + 1
    yield from _stretch(shared, start, len(shared.skills))


def _stretch(listing: Listing, start: int, end: int) -> Iterator[Piece]:
    for first in range(start, end, BATCH):
        last = min(first + BATCH, end)
        if not (piece := _stretches.get(key := (listing.project_id, first, last), listing.digest)):
            piece = _joined(listing.skills[first:last])
            _stretches.put(key, piece, len(piece.skill) + len(piece.catalog), listing.digest)
        yield piece


def _joined(skills: Sequence[Listed]) -> Piece:
    pieces = _pieces_of(skills)
    return Piece(b",".join([piece.skill for piece in pieces]), b"".join([piece.catalog for piece in pieces]))


def _pieces_of(skills: Sequence[Listed]) -> list[Piece]:
    known = [_pieces.get(skill) for skill in skills]
    missing = with_mains([skill for skill, piece in zip(skills, known, strict=True) if not piece])
    made = (_serialise(skill, main) for skill, _, main in missing)
    return [piece or next(made) for piece in known]


def _serialise(skill: Listed, main: bytes) -> Piece:
    # orjson's result keeps its whole working buffer, several times the size of the text; a copy does not.
    fields = bytes(memoryview(orjson.dumps({**skill._asdict(), "content": main.decode()})))
    piece = Piece(fields, _inside_string(catalog_entry(skill)))
    return _pieces.put(skill, piece, len(piece.skill) + 2 * len(piece.catalog))


def _inside_string(text: str) -> bytes:
    return orjson.dumps(text)[1:-1]
