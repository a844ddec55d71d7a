import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_reader_survives_its_seeds_and_their_halves(name):
    check, seeds = TARGETS[name]
    assert seeds
    for seed in seeds:
        check(seed)
        check(seed[: len(seed) // 2])
