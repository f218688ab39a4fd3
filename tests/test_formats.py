import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from realmcheck.conformance import addresses
from realmcheck.errors import BadFile
from realmcheck.formats import itf, log
from realmcheck.formats.results import Result, exit_status
from realmcheck.formats.values import comparable, set_of

WORDS = st.integers(0, 2**64 - 1)
VALUES = st.recursive(
    st.booleans() | st.integers() | st.text(),
    lambda inner: (
        st.lists(inner)
        | st.lists(inner).map(set_of)
        | st.lists(st.lists(inner, min_size=2, max_size=2)).map(lambda pairs: {"#map": pairs})
        | st.dictionaries(st.sampled_from(["tag", "value", "x"]), inner)
    ),
    max_leaves=8,
)


@given(VALUES)
def test_itf_values_survive_a_round_trip(value):
    assert itf.loads(json.dumps(itf.encode(value))) == value


@given(WORDS)
def test_splitting_an_address_loses_nothing(word):
    assert addresses.pa_number(addresses.pa(word)) == word
    assert addresses.ipa_number(addresses.ipa(word)) == word


@given(WORDS, st.sampled_from([hex, lambda n: f"0X{n:016X}", int]))
def test_a_word_may_be_spelt_in_several_ways(word, spell):
    event = log.parse_event("log", 1, json.dumps({"event": "call", "cpu": 0, "x": [spell(word)]}))
    assert event.x == (word,)


def test_comparable_ignores_order_and_representation():
    assert comparable({"#map": [[2, "b"], [1, "a"]]}) == comparable(["a", "b"])
    assert comparable(set_of([1, 2])) == comparable(set_of([2, 1])) != comparable([1, 2])


def test_a_trace_survives_a_round_trip(tmp_path):
    steps = [itf.Step({}, {"n": 0}), itf.Step({"action": "UP", "args": {"by": 1}}, {"n": 1})]
    trace = itf.Trace("counter", "one", steps, {"bounds": {"N": 1}})
    assert itf.read_trace(itf.write_trace(trace, tmp_path)) == trace


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"#meta":{"model":"rmm"},\n"states":[', ":2: this is not JSON"),
        ("[]", ":1: a trace must name its model"),
        ('{"#meta":{"model":"rmm","realmcheck":2}}', "trace version 2 is unknown"),
        ('{"#meta":{"model":"rmm","realmcheck":"1"}}', 'trace version "1" is unknown'),
        ('{"#meta":{"model":"rmm"},"states":[]}', "has no `states`"),
        ('{"#meta":{"model":"rmm"},"states":[{},\n{"#meta":{"index":1}}]}', ":2: state 1 has no"),
    ],
)
def test_a_broken_trace_gets_its_line_and_cause(tmp_path, text, complaint):
    path = tmp_path / "broken.itf.json"
    path.write_text(text)
    with pytest.raises(BadFile, match=complaint):
        itf.read_trace(path)


@pytest.mark.parametrize(
    ("verdicts", "status"),
    [
        ([], 3),
        (["holds", "conforms"], 0),
        (["holds", "undecided"], 3),
        (["undecided", "diverges"], 1),
    ],
)
def test_exit_status(verdicts, status):
    assert exit_status([Result(name="", verdict=verdict) for verdict in verdicts]) == status
