"""Which arm of an experiment a subject gets. Delivery and the counting of outcomes must agree on it."""

from bisect import bisect_right
from collections.abc import Iterable
from hashlib import blake2b
from itertools import accumulate

MAX_SUBJECT_LENGTH = 1000


class Split:
    """The experiment's id is the hash's key, so a subject's arm in one experiment says nothing about another."""

    def __init__(self, experiment_id: str, weights: Iterable[float]) -> None:
        self._key = experiment_id.encode()
        *sums, total = accumulate(weights)
        self._bounds = [partial / total * 2**64 for partial in sums]

    def digest(self, subject: str) -> bytes:
        return blake2b(subject.encode(), key=self._key, digest_size=16).digest()

    def position(self, subject: str) -> int:
        return bisect_right(self._bounds, int.from_bytes(self.digest(subject)[:8]))
