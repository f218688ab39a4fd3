"""A wipe may leave any pattern, but none that depends on what was there."""

import pytest
from conftest import generated
from test_overlaps import INPUT, PARAMS, PREPARED, RD, alone

from realmcheck.errors import Undecided
from realmcheck.targets.target import Target
from realmcheck.testing.replay import Options, Replayer

WIPE = "memset(granule_contents(granule), 0, GRANULE_SIZE);"


@pytest.mark.parametrize(
    ("left", "verdict"),
    [
        ("*word * 0x9e3779b97f4a7c15", "diverges"),
        ("~*word", "diverges"),
        ("++wipes * 0x9e3779b97f4a7c15", "conforms"),
        ("++wipes % 2 ? 0xa5a5a5a5a5a5a5a5 : 0x3c3c3c3c3c3c3c3c", "conforms"),
    ],
)
def test_a_scramble_is_told_from_a_fill(left, verdict, faulty, judge, reference, tmp_path):
    edited = (
        "static uint64_t wipes; uint64_t *word = granule_contents(granule);"
        f"const uint64_t left = granule->state == GRANULE_DATA ? ({left}) : 0; {WIPE} *word = left;"
    )
    with Target("wiping", faulty(("rmm/granule.c", WIPE, edited))) as target:
        replayer = Replayer(target, judge, tmp_path, Options(investigate=False))
        result = replayer.replay_file(generated(reference.header, tmp_path, "wipes"), print)
    assert result.verdict == verdict


def test_parameters_that_a_wipe_may_have_left_are_no_ground_for_blame(judged):
    wiped = [*alone("GRANULE_DELEGATE", PARAMS), *alone("GRANULE_UNDELEGATE", PARAMS)]
    shown = {"event": "read", "pa": PARAMS + 0x30, "value": 2**64 - 1}
    refused = alone("REALM_CREATE", RD, PARAMS, status=INPUT)
    assert judged(*wiped, *PREPARED, *refused)[0] is not None
    with pytest.raises(Undecided, match="what a wipe left"):
        judged(*wiped, shown, *PREPARED, *refused)
