import pytest

from tools.plant_slips import outcome, planted
from tools.slips import SLIPS


def test_every_slip_can_still_be_planted():
    assert len(SLIPS) >= 25
    for slip in SLIPS:
        assert slip.wrong in planted(slip)
        compile(planted(slip), slip.file, "exec")


@pytest.mark.needs_octave
@pytest.mark.parametrize("name", ["unstable sort", "pairwise sum", "samples go to a fold's back"])
def test_verify_catches_a_slip(name):
    assert outcome(next(slip for slip in SLIPS if slip.name == name))
