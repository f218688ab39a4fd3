"""Many CPUs work on one Realm side by side."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_overlaps import INPUT, RD, REC_GRANULE, RUN, SUCCESS, WITH_REC, alone, back, call, write

from realmcheck.designs.rmm.loading import loading_log
from realmcheck.formats import log
from realmcheck.judging.validate import validate_logs

PAGE, BLOCK, SHARED = 0x1000, 0x20_0000, 1 << 38
SOURCE, *SPARE = range(0x8010_0000, 0x8010_0000 + 100 * PAGE, PAGE)
WITH_TABLES = [
    *WITH_REC,
    write(SOURCE, "s2sz", 7),
    *(event for granule in SPARE for event in alone("GRANULE_DELEGATE", granule)),
    *alone("RTT_CREATE", RD, SPARE[-1], 0, 2),
    *alone("RTT_CREATE", RD, SPARE[-2], 0, 3),
]


def test_hundreds_of_rounds_on_eight_cpus_and_a_wrong_answer_at_the_end(reference, tmp_path):
    header, events = loading_log(reference.header, pages=2400, cpus=8)
    *earlier, last = events
    wrong = last.model_copy(update={"x": (INPUT,)})
    files = [
        log.write_log(tmp_path / f"{n}.jsonl", header, [*earlier, e])
        for n, e in enumerate([last, wrong])
    ]
    right, refused = validate_logs(files)
    assert (right.verdict, refused.verdict, refused.line) == (
        "conforms",
        "diverges",
        len(earlier) + 2,
    )


def raced(pairs):
    events = list(WITH_TABLES)
    for first in range(0, 2 * pairs, 2):
        events += [
            call(n, "DATA_CREATE", RD, SPARE[first + n], (first + n) * PAGE, SOURCE, 1)
            for n in (0, 1)
        ]
        events += [back(0, SUCCESS), back(1, SUCCESS)]
    return events


def measured(*digests):
    asked = {"event": "realm_call", "cpu": 0, "x": [0xC4000192, 0]}
    events = [
        *alone("REALM_ACTIVATE", RD),
        call(0, "REC_ENTER", REC_GRANULE, RUN),
        {"event": "realm", "cpu": 0, "x": [0]},
    ]
    for word in digests:
        events += [asked, {"event": "realm", "cpu": 0, "x": [0, *[word] * 4, 0, 0, 0, 0]}]
    return events


@pytest.mark.parametrize(
    ("pairs", "digests", "is_allowed"),
    [(3, [5], False), (12, [5, 5], True), (12, [5, 6], False), (12, [0], False)],
)
def test_a_measurement_is_exact_after_a_few_races_and_consistent_after_many(
    judged, pairs, digests, is_allowed
):
    runnable = write(RUN - PAGE, "rec_flags", 1)
    divergence, tally = judged(runnable, *raced(pairs), *measured(*digests))
    assert tally.unjudged > 0 if is_allowed else "digest" in divergence.cause
    assert (divergence is None) == is_allowed


granules, pages = (
    st.sampled_from(SPARE[:3]),
    st.sampled_from([0, PAGE, BLOCK, BLOCK + PAGE, 2 * BLOCK]),
)
levels = st.sampled_from([2, 3])
CALLS = st.one_of(
    st.tuples(
        st.just("DATA_CREATE"),
        st.just(RD),
        granules,
        pages,
        st.sampled_from([SOURCE, SPARE[0]]),
        st.just(1),
    ),
    st.tuples(st.just("DATA_CREATE_UNKNOWN"), st.just(RD), granules, pages),
    st.tuples(
        st.just("RTT_CREATE"),
        st.just(RD),
        granules,
        st.sampled_from([BLOCK, 2 * BLOCK, SHARED]),
        levels,
    ),
    st.tuples(st.just("RTT_READ_ENTRY"), st.just(RD), pages, levels),
    st.tuples(
        st.just("RTT_INIT_RIPAS"),
        st.just(RD),
        pages,
        st.sampled_from([PAGE, 2 * PAGE, 2 * BLOCK, 3 * BLOCK]),
    ),
    st.tuples(
        st.just("RTT_MAP_UNPROTECTED"), st.just(RD), st.just(SHARED), levels, st.just(0x8000_00D8)
    ),
    st.tuples(st.just("DATA_DESTROY"), st.just(RD), pages),
    st.tuples(st.just("GRANULE_UNDELEGATE"), granules),
)


@settings(max_examples=150)
@given(st.lists(CALLS, min_size=2, max_size=5), st.data())
def test_whatever_some_order_gives_is_allowed_however_the_answers_come(
    reference, judged, calls, data
):
    prepared = [log.Event(**each) for each in WITH_TABLES if each["event"] != "return"]
    racers = [log.Event(**call(cpu, *each)) for cpu, each in enumerate(calls)]
    events = reference.run(prepared + racers).events
    before, answers = events[: -2 * len(calls)], events[1 - 2 * len(calls) :: 2]
    overlapped = [*before, *racers, *data.draw(st.permutations(answers))]
    assert judged(*(event.json_line() for event in overlapped))[0] is None
