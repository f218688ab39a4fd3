"""A replayed log that no longer tests what it was recorded for is undecided."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from conftest import lines

from realmcheck import paths
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmm2 import host
from realmcheck.designs.rmm2.drills.scene import Scene
from realmcheck.formats import log
from realmcheck.formats.results import Result
from realmcheck.judging.judge import Judge
from realmcheck.targets.builds import command_of
from realmcheck.targets.target import Target
from realmcheck.testing.conversation import Rehearsals
from realmcheck.testing.replay import Replayer

REGRESSIONS = paths.PROJECT / "traces/regressions/tf-rmm"
# Its Realm is part of the set-up; and its creation is the defect.
IN_SET_UP, AT_DEFECT = "rel0-stale-block-after-rtt-fold", "rel0-unaligned-root-tables"
REALM_CREATE = hex(interface().commands["REALM_CREATE"].id)

Lines = list[dict[str, Any]]


def with_wide_vmids(name: str, vmid: int) -> Lines:
    """The log as a machine with more VMIDs than the reference would have recorded it."""
    header, *events = map(json.loads, (REGRESSIONS / f"{name}.jsonl").read_text().splitlines())
    at = next(n for n, event in enumerate(events) if event.get("x", [0])[0] == REALM_CREATE)
    place = int(events[at]["x"][2], 16) + interface().offsets["vmid"]
    events.insert(at, {"event": "write", "pa": place, "value": vmid})
    return [header | {"vmid_bits": 16}, *events]


def replayed(target: Target, judge: Judge, folder: Path, recorded: Lines) -> Result:
    (folder / "log.jsonl").write_text(lines(*recorded))
    return Replayer(target, judge, folder).replay_file(folder / "log.jsonl", print)


def assert_undecided(result: Result, *mentions: str) -> None:
    assert (result.verdict, result.exit_status) == ("undecided", 3)
    assert all(mention in str(result.reason) for mention in mentions), result.reason


@pytest.mark.parametrize("name", [IN_SET_UP, AT_DEFECT])
def test_another_machine_matters_only_if_the_log_needs_it(
    name: str, reference: Target, judge: Judge, tmp_path: Path
) -> None:
    assert replayed(reference, judge, tmp_path, with_wide_vmids(name, 5)).verdict == "conforms"
    result = replayed(reference, judge, tmp_path, with_wide_vmids(name, 256))
    assert_undecided(result, "REALM_CREATE", "vmid_valid", "`vmid_bits`")


def test_a_defect_that_needs_a_poorer_machine(
    reference: Target, judge: Judge, tmp_path: Path
) -> None:
    header, *events = with_wide_vmids(AT_DEFECT, 200)
    result = replayed(reference, judge, tmp_path, [header | {"vmid_bits": 7}, *events])
    assert_undecided(result, "vmid_valid", "on the log's machine")


def test_a_racer_that_the_target_must_refuse(
    reference: Target, judge: Judge, tmp_path: Path
) -> None:
    *set_up, call, answer = with_wide_vmids(AT_DEFECT, 256)
    race = [{"event": "race", "schedule": "0"}, call, answer, {"event": "join"}]
    assert_undecided(replayed(reference, judge, tmp_path, set_up + race), "vmid_valid")


def test_a_repair_may_change_all_that_follows_it(
    reference: Target, judge: Judge, tmp_path: Path
) -> None:
    recorded = with_wide_vmids(AT_DEFECT, 5)
    activation = [interface().commands["REALM_ACTIVATE"].id, recorded[-2]["x"][1]]
    recorded += [{"event": "call", "cpu": 0, "x": activation}, recorded[-1]]
    assert replayed(reference, judge, tmp_path, recorded).verdict == "conforms"


@pytest.fixture(scope="module")
def long() -> Iterator[tuple[Target, Judge]]:
    name = "reference-2.0-long"
    with Target(name, command_of(name)) as target, Judge(target.dialect()) as judge:
        yield target, judge


def a_realm_on(target: Target) -> Lines:
    with Rehearsals(target) as rehearsals:
        stimuli = rehearsals.played(host.react, Scene(target.header, running=True).plan)
    recorded: list[log.Header | log.Event] = [target.header, *target.run(stimuli).events]
    return [json.loads(each.json_line()) for each in recorded]


def first_incomplete(recorded: Lines) -> int:
    status = interface("bet1").codes["status"]["INCOMPLETE"]
    answers = ((n, each) for n, each in enumerate(recorded) if each.get("event") == "return")
    return next(n for n, answer in answers if int(answer["x"][0], 16) & 0xFF == status)


def test_a_dialogue_of_another_form(long: tuple[Target, Judge], tmp_path: Path) -> None:
    assert replayed(*long, tmp_path, a_realm_on(long[0])).verdict == "conforms"
    with Target("short", command_of("reference-2.0")) as short:
        assert_undecided(replayed(*long, tmp_path, a_realm_on(short)), "is INCOMPLETE")


def test_a_last_call_with_another_handle(long: tuple[Target, Judge], tmp_path: Path) -> None:
    recorded = a_realm_on(long[0])
    at = first_incomplete(recorded)
    recorded[at]["x"][1] = "0x77"
    carry_on = [interface("bet1").commands["OP_CONTINUE"].id, "0x77", "0x77"]
    crash = [{"event": "call", "cpu": 0, "x": carry_on}, {"event": "crash", "cpu": 0}]
    assert_undecided(replayed(*long, tmp_path, recorded[: at + 1] + crash), "x1=0x77")


def test_a_defect_whose_command_is_put_off(long: tuple[Target, Judge], tmp_path: Path) -> None:
    recorded = a_realm_on(long[0])
    crashed = [*recorded[: first_incomplete(recorded)], {"event": "crash", "cpu": 0}]
    assert_undecided(replayed(*long, tmp_path, crashed), "is INCOMPLETE", "crash")
