"""A slip in a log is refused, and a key of the user's own is not."""

import json

import pytest
from conftest import lines
from hypothesis import given
from hypothesis import strategies as st

from realmcheck.errors import BadFile
from realmcheck.formats import log

PA = "0x80003000"
HEADER = {
    "log": "realmcheck/1",
    "rmi": "1.0",
    "memory": [{"base": "0x80000000", "size": "0x1000000"}],
    "features": "0x283fc104130",
    "rec_aux": 16,
    "vmid_bits": 8,
}
DELEGATED = (
    {"event": "call", "cpu": 0, "x": ["0xc4000151", PA]},
    {"event": "return", "cpu": 0, "x": ["0x0"]},
)
READ = {"event": "read", "pa": PA}
RUNS = {"event": "realm", "cpu": 0}
OWN = ("ts", "time", "note", "seq", "id", "event_id", "cpu_id", "board", "name", "tag", "t", "el")


def event(fields):
    return log.parse_event("run.jsonl", 7, json.dumps(fields))


def header(fields):
    return log.parse_header("run.jsonl", 1, json.dumps(fields))


@pytest.mark.parametrize(
    ("fields", "key", "value"),
    [
        *((READ, key, "0x5") for key in ("val", "Value", "vlaue", "value ", "data", "read_value")),
        *((READ, key, "0x5") for key in ("values", "value0", "x", "v")),
        *((READ, key, True) for key in ("Fault", "faulted", "falt", "is_fault", "gpf")),
        (READ | {"value": 0}, "VALUE", 5),
        (DELEGATED[1], "x1", "0x5"),
        *((RUNS, key, ["0x5"]) for key in ("X", "EL1", "el_1", "ell", "regs")),
        *((RUNS, key, "0x5") for key in ("PC", "cp", "realm_pc")),
        ({"pa": PA}, "Event", "read"),
        ({"event": "race"}, "sched", "01"),
    ],
)
def test_a_near_miss_is_refused_with_its_line_and_key(fields, key, value):
    with pytest.raises(BadFile, match=f"run.jsonl:7: unknown key `{key}`"):
        event(fields | {key: value})


@given(st.sampled_from(["value", "fault"]), st.integers(0, 4), st.sampled_from(["", "q", "qq"]))
def test_no_slip_of_one_letter_gets_through(key, at, instead):
    slip = key[:at] + (instead if len(instead) < 2 else "q" + key[at]) + key[at + 1 :]
    with pytest.raises(BadFile, match=f"`{slip}`"):
        event(READ | {slip: True})


@pytest.mark.parametrize(
    "changes",
    [
        {"event": ["flush"]},
        {"Events": ["flush"]},
        {"keepsRegisters": True},
        {"keep_registers": True},
        {"desing": "portal"},
        {"memory": [{"base": 0, "size": 4096, "PAS": "secure"}]},
    ],
)
def test_a_near_miss_in_the_header_is_refused(changes):
    with pytest.raises(BadFile, match=r"run\.jsonl:1: unknown key"):
        header(HEADER | changes)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (json.dumps(READ | {"fault": True, "value": 5}), "`value`, though `fault`"),
        ('{"event":"read","pa":0,"value":5,"value":0}', "`value` is given twice"),
        (json.dumps(READ | {"size": 4}), "`size` is 4"),
        (json.dumps(READ | {"pas": "realm"}), "`pas` is 'realm'"),
        (json.dumps(DELEGATED[1] | {"fault": True}), "cannot have a `fault`"),
    ],
)
def test_an_event_that_contradicts_itself_is_refused(text, complaint):
    with pytest.raises(BadFile, match=complaint):
        log.parse_event("run.jsonl", 7, text)


def test_a_header_cannot_lose_its_rmm_or_an_event():
    with pytest.raises(BadFile, match="no `rmi`"):
        header({key: HEADER[key] for key in HEADER if key != "rmi"})
    with pytest.raises(BadFile, match="did you mean gpt_tlbi"):
        header(HEADER | {"events": ["GPT_TLBI"]})


def test_a_read_that_says_it_did_not_fault_is_judged(judged):
    divergence, _ = judged(*DELEGATED, READ | {"fault": False})
    assert divergence.line == 4 and "allowed: a fault" in divergence.explanation
    divergence, tally = judged(READ | {"fault": False})
    assert (divergence, tally.unjudged) == (None, 1)


def test_keys_of_the_user_s_own_are_listed_and_change_nothing(cli, tmp_path):
    events = [each | dict.fromkeys(OWN, 1) for each in (*DELEGATED, READ | {"fault": True}, READ)]
    (tmp_path / "run.jsonl").write_text(lines(HEADER | {"rmm": "v0.5", "log_level": 3}, *events))
    run = cli("validate", "run.jsonl", "--json")
    assert (run.status, run.result["ignored_keys"]) == (0, sorted([*OWN, "rmm", "log_level"]))
    assert "'board'" in cli("validate", "run.jsonl").stdout
