import shutil
import sys
from collections import Counter

import pytest
from conftest import build_reference, generated, suites_for

from realmcheck import paths
from realmcheck.checking.executors import LocalPool
from realmcheck.design.suite import coverage_in
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmm.fit import Fitter
from realmcheck.formats import itf
from realmcheck.formats.log import Range
from realmcheck.formats.values import members
from realmcheck.targets.target import Target
from realmcheck.testing import shards
from realmcheck.testing.replay import Options, Replayer
from realmcheck.testing.scripts import script_of

ATTACKS = paths.PROJECT / "traces" / "attacks"
ATTACK = ATTACKS / "scrub_on_data_destroy.itf.json"

# What a target does with each line of input, in place of running a firmware.
ROGUES = {
    "ends every trace at once": ("if end: say(line)", "no answer to"),
    "skips everything": ('say(line if end else \'{"control":"skip"}\')', "skipped a stimulus"),
    "only echoes": ("say(line)", "no answer to"),
    "answers other calls": (
        'say(line if end else \'{"event":"read","pa":"0x80000000","value":0}\')',
        "answers no stimulus",
    ),
    "prints nonsense": ("say('booting')", "booting"),
    "dies": ("sys.exit(0)", "a crash"),
}


@pytest.fixture(scope="module")
def generated_labels(reference):
    files = suites_for(reference.header).files("rmm")
    return [label for file in files for label in itf.read_trace(file).labels]


def test_the_catalogue_has_the_specification_s_counts():
    commands = interface().commands.values()
    callers = Counter("psci" if c.is_psci else c.caller for c in commands)
    assert callers == {"host": 23, "realm": 10, "psci": 8}
    assert sum(len(command.conditions) for command in commands) == 215
    assert len({(name, p) for name, c in interface().commands.items() for p in c.pairs}) == 135
    assert all({*pair.split(" < ")} <= {*c.conditions} for c in commands for pair in c.pairs)


def test_the_suite_has_every_success_condition_and_ordering(generated_labels):
    hit = coverage_in(
        [itf.Trace("rmm", "all", [itf.Step(each, {}) for each in [{}, *generated_labels]])]
    )
    table = interface()
    assert hit >= {*table.commands, *table.orderings}
    assert {name for name in hit if "." in name and "<" not in name} == set(table.conditions)


def test_each_condition_is_hit_alone_unless_the_catalogue_says_why_not(generated_labels):
    alone = {
        f"{label['action']}.{c[0]}"
        for label in generated_labels
        if len(c := members(label["failed"])) == 1
    }
    excused = {
        f"{name}.{c}" for name, command in interface().commands.items() for c in command.never_alone
    }
    assert set(interface().conditions) - alone == excused


def test_the_reference_conforms_and_its_log_shows_every_condition(reference, judge, tmp_path):
    result = Replayer(reference, judge, tmp_path, Options(remember=True)).replay_suite("rmm", print)
    assert (result.verdict, result.conditions_missed) == ("conforms", [])


def test_stored_attacks_fail_on_the_reference(reference, judge, tmp_path):
    for file in sorted(ATTACKS.iterdir()):
        model = itf.read_trace(file).model
        if model in ("rmm", "rmm-locks", "ideal", "delegation"):
            result = Replayer(reference, judge, tmp_path).replay_file(file, print)
            assert result.verdict == "conforms", result.reason
            assert bool(result.schedules) == (model == "rmm-locks")


def test_generated_traces_can_be_replayed_by_name(cli):
    generated = cli("generate", "delegation", "--json").result
    run = cli("replay", generated["trace"], "--target", "tf-a", "--json")
    assert (run.status, run.result["traces"]) == (0, generated["traces"])


def test_a_trace_s_own_results_are_not_trusted(reference, judge, tmp_path):
    forged = tmp_path / "forged.itf.json"
    forged.write_text(
        ATTACK.read_text().replace('"failed":{"#set":[]}', '"failed":{"#set":["rd_state"]}')
    )
    result = Replayer(reference, judge, tmp_path).replay_file(forged, print)
    assert (result.verdict, result.conditions_hit) == ("conforms", 0)


def test_a_trace_with_an_unknown_step_is_bad_input(cli, tmp_path):
    broken = tmp_path / "broken.itf.json"
    broken.write_text(
        ATTACK.read_text().replace('"action":"REALM_ACTIVATE"', '"action":"REALM_START"')
    )
    run = cli("replay", broken)
    assert run.status == 2
    assert "broken.itf.json:14: " in run.stderr and "REALM_START" in run.stderr


def test_a_target_that_lacks_the_calls_is_undecided(cli):
    run = cli("replay", ATTACK, "--target", "tf-a", "--json")
    assert (run.status, run.result["verdict"]) == (3, "undecided")


def rogue_that(behaviour, header, folder):
    script = folder / "rogue"
    script.write_text(
        f"#!{sys.executable}\nimport sys\n"
        "def say(text): print(text.strip(), flush=True)\n"
        f"say({header.json_line()!r})\n"
        f"for line in sys.stdin:\n    end = 'control' in line\n    {behaviour}\n"
    )
    script.chmod(0o755)
    return script


@pytest.mark.parametrize("rogue", ROGUES)
def test_a_target_cannot_conform_by_breaking_the_protocol(rogue, reference, judge, tmp_path):
    behaviour, mention = ROGUES[rogue]
    with Target("rogue", rogue_that(behaviour, reference.header, tmp_path), 60) as target:
        replayer = Replayer(target, judge, tmp_path)
        for _ in range(2):  # The run goes on after each failure.
            result = replayer.replay_file(ATTACK, print)
            assert result.verdict == "diverges" and mention in result.reason
            assert result.trace.exists()


def test_a_target_that_never_answers_is_given_up_even_for_write_known(reference, judge, tmp_path):
    with Target("mute", rogue_that("pass", reference.header, tmp_path), timeout=2) as target:
        traces = generated(target.header, tmp_path, "lifecycle-RTT_SET_RIPAS")
        replayer = Replayer(target, judge, tmp_path, Options(exhaustive=True))
        result, later = (replayer.replay_file(path, print) for path in (traces, ATTACK))
    for each in (result, later):
        assert each.verdict == "diverges" and "a hang" in each.reason and each.trace.exists()
    assert result.traces == 1 and "flush" in result.undecided[0]
    assert "traces were not run" in result.undecided[-1]


def test_a_worker_hands_back_the_traces_after_a_hang(reference, tmp_path):
    scripts = [script_of(ATTACK, suites_for(reference.header))] * 8
    mute, pool = rogue_that("pass", reference.header, tmp_path), LocalPool()
    pool.width = 2
    with Target(str(mute), mute) as target:
        attempts = shards.attempted(pool, target, 2, [], scripts, print)
    assert [attempt and attempt.diverged for attempt in attempts] == [True, None, None, None] * 2


def test_a_changed_source_is_built_again(tmp_path):
    tree = tmp_path / "conformance"
    shutil.copytree(paths.CONFORMANCE, tree)
    assert build_reference(tree) == build_reference()
    with (tree / "firmware" / "platform.h").open("a") as header:
        header.write("/* changed */\n")
    assert build_reference(tree) != build_reference()


def test_a_target_with_only_the_basic_events_gets_a_suite_that_it_can_take(
    cli, reference, tmp_path
):
    basic = reference.header.model_copy(update={"events": None, "keeps_registers": False})
    script = tmp_path / "basic"
    script.write_text(f"#!/bin/sh\necho '{basic.json_line()}'\n'{build_reference()}' | sed -u 1d\n")
    script.chmod(0o755)
    result = cli("replay", "--target", script, "--json").result
    assert result["verdict"] == "undecided" and "realm_read, realm_write" in result["reason"]
    assert result["conditions_missed"] == ["GRANULE_DELEGATE.gran_gpt"]
    assert cli("replay", "--target", script, "--write-known", "known.json").status == 0
    accepted = cli("replay", "--target", script, "--known", "known.json", "--json")
    assert (accepted.status, accepted.result["verdict"]) == (0, "conforms")


def test_a_trace_is_fitted_to_other_memory_and_fewer_auxiliary_granules(reference, tmp_path):
    [file] = generated(reference.header, tmp_path, "lifecycle-end").iterdir()
    trace = itf.read_trace(file)
    elsewhere = reference.header.model_copy(update={"memory": [Range(base=2**33, size=2**22)]})
    there = Fitter(reference.header, elsewhere)
    steps = [itf.Step(next(there.labels(label)), {}) for label in trace.labels]
    about = {"header": elsewhere.model_dump(exclude_defaults=True)}
    moved = itf.write_trace(itf.Trace("rmm", "moved", [itf.Step({}, {}), *steps], about), tmp_path)
    stimuli = suites_for(reference.header).stimuli_of(file)
    assert (
        suites_for(elsewhere).stimuli_of(moved)
        != stimuli
        == suites_for(reference.header).stimuli_of(moved)
    )

    fewer = suites_for(reference.header.model_copy(update={"rec_aux": 2})).stimuli_of(file)
    assert len(fewer) < len(stimuli)
    for lacking in (
        {"memory": [Range(base=0, size=2**16)]},
        {"features": reference.header.features - 10},
    ):
        assert script_of(file, suites_for(reference.header.model_copy(update=lacking))).obstacle


def test_what_a_target_cannot_run_is_counted(cli, tmp_path):
    (tmp_path / "both").mkdir()
    for name in (ATTACK.name, "no_access_first.itf.json"):
        shutil.copy(ATTACKS / name, tmp_path / "both")
    result = cli("replay", "both", "--target", "tf-a", "--json").result
    assert (result["verdict"], result["traces"], result["not_run"]) == ("undecided", 1, 1)
    assert "does not take the calls of rmm" in result["untested"][0]
    assert cli("replay", "both", "--target", "tf-a", "--write-known", "known.json").status == 0
    shutil.copy(ATTACKS / "unique_vmid.itf.json", tmp_path / "both")
    assert cli("replay", "both", "--target", "tf-a", "--known", "known.json").status == 3
