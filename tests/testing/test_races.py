"""Forced interleavings: the kit's schedules, and the faults that only they show."""

import random
import re
import shutil

import pytest
from conftest import build_reference, suites_for

from realmcheck import paths
from realmcheck.design.port import Run
from realmcheck.designs.rmi.table import interface
from realmcheck.formats import log
from realmcheck.formats.log import Event
from realmcheck.targets.echo import protocol_breach
from realmcheck.targets.target import Target
from realmcheck.testing.replay import Replayer

ATTACKS = paths.PROJECT / "traces/attacks"
GRANULE = 0x8000_3000
RACE, JOIN = Event(event="race"), Event(event="join")
DEADLOCK = re.compile(
    r"CPU (\d) waits for the lock of (\w+), which CPU (\d) holds; "
    r"CPU \3 waits for the lock of (?!\2)\w+, which CPU \1 holds"
)


def delegate(cpu):
    return Event(event="call", cpu=cpu, x=(interface().commands["GRANULE_DELEGATE"].id, GRANULE))


def scheduled(stimuli, schedule):
    return [Event(event="race", schedule=schedule) if s == RACE else s for s in stimuli]


@pytest.fixture(scope="module")
def pairs(reference):
    return suites_for(reference.header).files("rmm-locks")


def replayed(target, judge, tmp_path, files):
    chosen = tmp_path / "chosen"
    chosen.mkdir()
    for file in files:
        shutil.copy(file, chosen)
    return Replayer(target, judge, tmp_path).replay_file(chosen, lambda _: None)


@pytest.mark.parametrize(("schedule", "winner"), [("", 0), ("11", 1), ("0011", 0), ("7-011", 1)])
def test_the_schedule_decides_who_wins(schedule, winner, reference):
    stimuli = scheduled([RACE, delegate(0), delegate(1), JOIN], schedule)
    run = reference.run(stimuli)
    assert [e.cpu for e in run.events if e.event == "return" and not e.x[0]] == [winner]
    assert protocol_breach(stimuli, run) is None


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        (['{"event":"race","schedule":"08"}'], "'schedule' is '08'"),
        (['{"event":"race","schedule":0}'], "'schedule' is 0"),
        (['{"event":"join"}'], "must follow a 'race'"),
        (['{"event":"race"}', '{"event":"join"}', '{"event":"race"}'], "must be the last"),
    ],
)
def test_a_malformed_race_costs_only_its_trace(lines, complaint, reference):
    assert complaint in reference.run_lines(lines).error
    assert reference.run([delegate(0)]).events[-1].x[0] == 0


def test_a_target_cannot_leave_a_racer_out(reference):
    stimuli = scheduled([RACE, delegate(0), delegate(1), JOIN], "")
    events = reference.run(stimuli).events
    for lost in ({"return"}, {"call", "return"}):
        kept = [event for event in events if not (event.cpu == 1 and event.event in lost)]
        assert "no answer to" in protocol_breach(stimuli, Run(kept))[1]
    assert "answers no stimulus" in protocol_breach(stimuli, Run([*events[:4], *events[3:]]))[1]


def gist(run):
    """What each CPU did and saw, and what the Host did and saw."""
    lanes = {}
    for event in run.events:
        if event.event not in log.SCHEDULING:
            lanes.setdefault(event.cpu if "cpu" in event.model_fields_set else None, []).append(
                event.json_line()
            )
    return frozenset((lane, tuple(lines)) for lane, lines in lanes.items())


def test_exploring_misses_no_outcome_that_a_random_schedule_has(pairs, reference):
    chance, varied = random.Random(1), 0
    for file in chance.sample(pairs, 25):
        stimuli = suites_for(reference.header).stimuli_of(file)
        run = reference.run(stimuli)
        explored = set(map(gist, run.outcomes()))
        assert run.exhausted
        varied += len(explored) > 1
        for _ in range(12):
            schedule = "".join(chance.choice("012-") * chance.randint(1, 4) for _ in range(40))
            assert gist(reference.run(scheduled(stimuli, schedule))) in explored, file.name
    assert varied >= 5


def test_each_outcome_is_what_its_schedule_gives(reference):
    stimuli = suites_for(reference.header).stimuli_of(ATTACKS / "keep_rd_while_mapping.itf.json")
    outcomes = reference.run(stimuli).outcomes()
    assert len(outcomes) > 2
    for outcome in outcomes:
        [race] = [event for event in outcome.events if event.event == "race"]
        again = reference.run(scheduled(stimuli, race.schedule))
        assert (again.events, again.skips) == (outcome.events, outcome.skips)


def test_races_run_under_the_sanitizers(judge, tmp_path):
    with Target("sanitized", build_reference(sanitized=True)) as target:
        result = replayed(target, judge, tmp_path, [ATTACKS / "lock_in_address_order.itf.json"])
    assert result.verdict == "conforms" and result.schedules > 2


def test_locking_out_of_address_order_deadlocks(faulty, pairs, judge, reference, tmp_path, cli):
    unordered = "rmm/granule.c", "(!lowest || claims[i].pa < lowest->pa)", "!lowest"
    with Target("faulty", faulty(unordered)) as target:
        result = replayed(target, judge, tmp_path, [f for f in pairs if "PSCI_COMPLETE-" in f.name])
        assert result.verdict == "diverges" and DEADLOCK.search(result.reason)
        [finding] = result.divergences
        assert finding.cause.endswith("deadlock") and result.reason.count("racing:") == 2

        saved = result.trace.read_text()
        again = Replayer(target, judge, tmp_path / "again").replay_file(result.trace, print)
    assert '"schedule"' in saved and again.schedules is None
    assert (again.verdict, again.line, again.trace.read_text()) == ("diverges", result.line, saved)
    assert (
        Replayer(reference, judge, tmp_path).replay_file(result.trace, print).verdict == "conforms"
    )

    validated = cli("validate", result.trace)
    assert validated.status == 1 and DEADLOCK.search(validated.stdout)


def test_a_stored_attack_works_on_firmware_that_unlocks_too_soon(faulty, judge, tmp_path):
    walk = "struct rtt_cursor leaf = rtt_walk(&realm->tree, ipa, RTT_PAGE_LEVEL);"
    relocking = "granule_unlock(claims[0].granule);\nclaims[0].granule = NULL;\n"
    with Target("faulty", faulty(("rmm/rmi_data.c", walk, relocking + walk))) as target:
        result = replayed(target, judge, tmp_path, [ATTACKS / "keep_rd_while_mapping.itf.json"])
    assert result.verdict == "diverges" and '"schedule"' in result.trace.read_text()


def test_a_fault_that_needs_no_race_is_shown_without_one(faulty, judge, tmp_path):
    aliasing = "rmm/granule.c", "has_alias(claims, count))", "has_alias(claims, 0))"
    with Target("faulty", faulty(aliasing)) as target:
        result = replayed(target, judge, tmp_path, [ATTACKS / "lock_alias_once.itf.json"])
    assert result.verdict == "diverges" and "which it holds itself" in result.reason
    assert '"race"' not in result.trace.read_text().partition("\n")[2]


def test_races_need_a_target_that_takes_them(cli):
    outcome = cli("replay", "--target", "tf-a", "--races")
    assert outcome.status == 3 and "does not offer what races need" in outcome.stdout
    assert cli("replay", "--races", ATTACKS).status == 2
