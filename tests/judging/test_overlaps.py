"""Logs in which calls overlap: what some order explains is accepted, and nothing else."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from realmcheck.designs.rmi.table import interface
from realmcheck.errors import BadFile
from realmcheck.judging.pairing import MAX_OVERLAPPING

SUCCESS, INPUT, REALM, REC = range(4)
PARAMS, REC_PARAMS, RUN, RD, ROOT, OTHER_RD, OTHER_ROOT, REC_GRANULE, *AUX = (
    0x8000_0000 + 0x1000 * n for n in range(24)
)


def call(cpu, name, *arguments):
    return {"event": "call", "cpu": cpu, "x": [interface().commands[name].id, *arguments]}


def back(cpu, status):
    return {"event": "return", "cpu": cpu, "x": [status]}


def alone(name, *arguments, status=SUCCESS, cpu=1):
    return [call(cpu, name, *arguments), back(cpu, status)]


def write(page, field, value, index=0):
    return {"event": "write", "pa": page + interface().offsets[field] + 8 * index, "value": value}


REALM_FIELDS = {"s2sz": 39, "num_bps": 1, "num_wps": 1, "rtt_base": ROOT}
REALM_FIELDS |= {"rtt_level_start": 1, "rtt_num_start": 1}
PREPARED = [
    *(
        e
        for g in (RD, ROOT, OTHER_RD, OTHER_ROOT, REC_GRANULE, *AUX)
        for e in alone("GRANULE_DELEGATE", g)
    ),
    *(write(PARAMS, field, value) for field, value in REALM_FIELDS.items()),
    write(REC_PARAMS, "num_aux", 16),
    *(write(REC_PARAMS, "aux", granule, n) for n, granule in enumerate(AUX)),
]
WITH_REALM = [*PREPARED, *alone("REALM_CREATE", RD, PARAMS)]
WITH_REC = [*WITH_REALM, *alone("REC_CREATE", RD, REC_GRANULE, REC_PARAMS)]

# A prepared log, a call on CPU 0 and its status, and what CPU 1 sees while that call is under way.
VISIBLE_MIDWAY = {
    "a doomed REALM_CREATE holds the VMID": (
        PREPARED,
        (call(0, "REALM_CREATE", RUN, PARAMS), INPUT),
        alone("REALM_CREATE", RD, PARAMS, status=INPUT),
    ),
    "parameters are read before the Host spoils them": (
        PREPARED,
        (call(0, "REALM_CREATE", RD, PARAMS), SUCCESS),
        [write(PARAMS, "s2sz", 0), *alone("REC_AUX_COUNT", RD, status=INPUT)],
    ),
    "a doomed REC_CREATE holds auxiliary granules": (
        WITH_REALM,
        (call(0, "REC_CREATE", RD, RUN, REC_PARAMS), INPUT),
        alone("GRANULE_UNDELEGATE", AUX[7], status=INPUT),
    ),
    "REC_DESTROY frees auxiliary granules one at a time": (
        WITH_REC,
        (call(0, "REC_DESTROY", REC_GRANULE), SUCCESS),
        [*alone("GRANULE_UNDELEGATE", AUX[0]), *alone("GRANULE_UNDELEGATE", AUX[1], status=INPUT)],
    ),
    "REC_DESTROY drops its reference last": (
        WITH_REC,
        (call(0, "REC_DESTROY", REC_GRANULE), SUCCESS),
        [*alone("GRANULE_UNDELEGATE", REC_GRANULE), *alone("REALM_DESTROY", RD, status=REALM)],
    ),
    "a doomed REC_ENTER looks as if it ran": (
        WITH_REC,
        (call(0, "REC_ENTER", REC_GRANULE, RUN), REALM),
        alone("REC_DESTROY", REC_GRANULE, status=REC),
    ),
}


@pytest.mark.parametrize("case", VISIBLE_MIDWAY)
def test_a_passing_state_shows_only_while_the_call_is_under_way(judged, case):
    prepared, (first, status), others = VISIBLE_MIDWAY[case]
    assert judged(*prepared, first, *others, back(0, status))[0] is None
    assert judged(*prepared, first, back(0, status), *others)[0] is not None
    assert judged(*prepared, *others, first, back(0, status))[0] is not None


def test_auxiliary_granules_are_freed_in_order(judged):
    others = [
        *alone("GRANULE_UNDELEGATE", AUX[1]),
        *alone("GRANULE_UNDELEGATE", AUX[0], status=INPUT),
    ]
    log = [*WITH_REC, call(0, "REC_DESTROY", REC_GRANULE), *others]
    divergence, _ = judged(*log, back(0, SUCCESS))
    assert divergence.line == len(log) + 1
    assert "no order of the overlapping calls" in divergence.explanation


def test_two_realms_cannot_both_win_one_vmid(judged):
    log = [
        *PREPARED,
        call(0, "REALM_CREATE", RD, PARAMS),
        write(PARAMS, "rtt_base", OTHER_ROOT),
        *alone("REALM_CREATE", OTHER_RD, PARAMS),
    ]
    assert judged(*log, back(0, INPUT))[0] is None
    assert judged(*log, back(0, SUCCESS))[0].line == len(log) + 2


def test_unrelated_calls_may_overlap_up_to_the_limit(judged):
    calls = [call(n, "GRANULE_DELEGATE", PARAMS + 0x1000 * n) for n in range(MAX_OVERLAPPING + 1)]
    assert judged(*calls[:-1], *(back(n, SUCCESS) for n in range(MAX_OVERLAPPING)))[0] is None
    with pytest.raises(BadFile, match=f":{MAX_OVERLAPPING + 2}: more than 32 calls overlap"):
        judged(*calls)


OPERATIONS = st.tuples(st.booleans(), st.sampled_from([RD, ROOT]), st.booleans())


@settings(max_examples=200)
@given(st.lists(OPERATIONS, min_size=2, max_size=4), st.data())
def test_the_search_agrees_with_trying_every_order(judged, operations, data):
    """Delegation is one step, so here a log is allowed just if some serial order gives it."""
    moments = data.draw(st.permutations([*range(len(operations))] * 2))
    begins = [moments.index(cpu) for cpu in range(len(operations))]
    ends = [moments.index(cpu, begin + 1) for cpu, begin in enumerate(begins)]

    def explains(order):
        delegated = set()
        for place, cpu in enumerate(order):
            delegates, granule, succeeds = operations[cpu]
            too_late = any(ends[later] < begins[cpu] for later in order[place + 1 :])
            if too_late or succeeds != (delegates != (granule in delegated)):
                return False
            delegated ^= {granule} if succeeds else set()
        return True

    log = []
    for moment, cpu in enumerate(moments):
        delegates, granule, succeeds = operations[cpu]
        name = "GRANULE_DELEGATE" if delegates else "GRANULE_UNDELEGATE"
        log.append(
            call(cpu, name, granule) if moment == begins[cpu] else back(cpu, int(not succeeds))
        )
    allowed = any(map(explains, itertools.permutations(range(len(operations)))))
    assert (judged(*log)[0] is None) == allowed
