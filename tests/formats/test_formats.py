import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from realmcheck.designs.rmi import addresses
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


@given(st.lists(VALUES, min_size=1, max_size=3))
def test_any_values_are_read_back_as_they_were_written(values):
    text = itf.text_of(itf.Trace("m", "t", [itf.Step({}, {"v": value}) for value in values]))
    read = [comparable(state["v"]) for state in itf.loads(text)["states"]]
    assert read == list(map(comparable, values))


ONE = {"#bigint": "1"}


@pytest.mark.parametrize(
    ("values", "type_", "written"),
    [
        ([set_of([]), set_of([1])], "Set(Int)", [set_of([]), set_of([ONE])]),
        ([["a"], []], "Seq(Str)", [["a"], []]),
        ([["a", 1]], "<<Str, Int>>", [{"#tup": ["a", ONE]}]),
        ([{"a": True}], "{ a: Bool }", [{"a": True}]),
        ([["a"], {"#map": []}], "Int -> Str", [{"#map": [[ONE, "a"]]}, {"#map": []}]),
        ([{"a-b": 1}], "Str -> Int", [{"#map": [["a-b", ONE]]}]),
        (
            [1, "g1"],
            "Either1(Int) | Either2(Str)",
            [{"tag": "Either1", "value": ONE}, {"tag": "Either2", "value": "g1"}],
        ),
    ],
)
def test_a_variable_has_one_type_and_values_in_its_form(values, type_, written):
    steps = [itf.Step({}, {"v": value}) for value in values]
    document = json.loads(itf.text_of(itf.Trace("m", "t", steps)))
    assert document["#meta"]["varTypes"] == {"v": type_}
    assert [state["v"] for state in document["states"]] == written


def test_a_loop_is_where_the_specification_has_it(tmp_path):
    trace = itf.Trace("m", "t", [itf.Step({}, {"n": 0})], {"loop": 0})
    assert json.loads(itf.text_of(trace))["loop"] == 0
    assert itf.read_trace(itf.write_trace(trace, tmp_path)) == trace


def test_a_trace_without_types_still_opens(tmp_path):
    path = tmp_path / "old.itf.json"
    path.write_text(
        '{"#meta":{"format":"ITF","realmcheck":1,"model":"m","name":"old","loop":0},"vars":["v"],'
        '"states":[{"#meta":{"index":0},"v":["g1",{"#bigint":"-1"},{}]}]}'
    )
    steps = [itf.Step({}, {"v": ["g1", -1, {}]})]
    assert itf.read_trace(path) == itf.Trace("m", "old", steps, {"loop": 0})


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
