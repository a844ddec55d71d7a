"""An agent's context as JSON, joined from pieces that are serialised once for each skill."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson

from skills.delivery.cache import MB, Cache
from skills.delivery.catalog import CLOSING, OPENING, catalog_entry
from skills.delivery.listing import Listed, Listing, batches, with_mains


class Piece(NamedTuple):
    skill: bytes
    catalog: bytes


_pieces: Cache[Piece] = Cache(32 * MB)


def context_chunks(listing: Listing) -> Iterator[bytes]:
    catalog = [_inside_string(OPENING)]
    yield b'{"skills":['
    for number, batch in enumerate(batches(listing.skills)):
        pieces = _pieces_of(batch)
        catalog.append(b"".join([piece.catalog for piece in pieces]))
        if number:
            yield b","
        yield b",".join([piece.skill for piece in pieces])
    yield b'],"catalog":"'
    yield from catalog
    yield _inside_string(CLOSING) + b'"}'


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
