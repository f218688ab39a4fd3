"""The fuzzer: how deep it gets, that a seed repeats, and what it makes of faulty targets."""

import importlib
import json
import shutil
import sys

import pytest
from conftest import build_reference, edit
from test_seeded_faults import RMM_FAULTS

from realmcheck import paths
from realmcheck.design.catalogue import model_named
from realmcheck.designs.delegation.tf_a import TF_A_FILES, tf_a_program, tf_a_tree
from realmcheck.designs.rmm.fuzzing.depth import DEEP_STATES
from realmcheck.designs.rmm.fuzzing.examples import random_moves
from realmcheck.formats import log
from realmcheck.judging.judge import Tally
from realmcheck.targets.target import Target
from realmcheck.testing.fuzz import campaign
from realmcheck.testing.fuzz.campaign import Fuzzer, Plan
from realmcheck.testing.fuzz.examples import explore
from realmcheck.testing.mutation.workshop import Workshop
from realmcheck.testing.replay import Replayer
from realmcheck.testing.triage.known import Entry, Known, read_known, write_known
from realmcheck.testing.trials import tried

SEED = 1
REGRESSIONS = paths.PROJECT / "traces" / "regressions"
DELEGATE, REALM_CREATE = "0xc4000151", "0xc4000158"

# Passes stimuli on to the reference firmware, until one has `word` in it.
GO_BETWEEN = """#!{python}
import subprocess, sys, time
firmware = subprocess.Popen([{firmware!r}], stdin=subprocess.PIPE, text=True, bufsize=1)
for line in sys.stdin:
    if {word!r} in line:
        firmware.stdin.close()
        firmware.wait()
        {then}
    firmware.stdin.write(line)
"""


@pytest.fixture(scope="module")
def moves(reference):
    with random_moves(model_named("rmm"), reference.header) as started:
        yield started


@pytest.fixture
def fuzzed(judge, moves, tmp_path):
    def run(executable, timeout=30, **plan):
        with Target("target", executable, timeout) as target:
            fuzzer = Fuzzer(target, judge, moves, Plan(**{"seed": SEED} | plan), tmp_path, print)
            result, known = fuzzer.run(), Known(known="realmcheck/1")
        known.add(fuzzer.triage.new)
        return result, known

    return run


def replayed(executable, judge, path, out):
    with Target("again", executable) as target:
        return Replayer(target, judge, out).replay_file(path, print)


def seeded(fault):
    _, file, old, new, _ = RMM_FAULTS[fault]
    return f"rmm/{file}", old, new


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_a_short_run_reaches_every_deep_state(fuzzed):
    result, _ = fuzzed(build_reference(), examples=10)
    assert (result.verdict, result.traces, result.stimuli_dropped) == ("conforms", 10, 0)
    assert [state for state in DEEP_STATES if not result.deep_states[state]] == []
    assert result.conditions_hit > 0.7 * result.conditions_total


def test_a_seed_gives_the_same_run_in_another_process(fuzzed, cli, tmp_path):
    options = ["--seed", SEED, "--examples", 2, "--json"]
    outcome = cli("fuzz", *options, env={"PYTHONHASHSEED": "7"})
    assert outcome.status == 0
    assert [file.name for file in tmp_path.iterdir()] == ["realmcheck-out"]
    here, _ = fuzzed(build_reference(), examples=2)
    for key in ("stimuli_digest", "calls", "deep_states", "conditions_missed"):
        assert outcome.result[key] == getattr(here, key)
    other, _ = fuzzed(build_reference(), examples=2, seed=SEED + 1)
    assert other.stimuli_digest != here.stimuli_digest


def test_the_modules_that_are_loaded_do_not_change_the_examples(reference, tmp_path, monkeypatch):
    monitor = reference.header.model_copy(update={"rmi": None, "events": ["el3_call", "read"]})

    def examples():
        made = []
        with random_moves(model_named("rmm"), monitor) as fuzzing:

            def examine(dice):
                made.append(fuzzing.example(dice.tape.number, dice, 2))
                return len(made) < 150

            explore(SEED, examine)
        return made

    before = examples()
    (tmp_path / "numbers_to_draw.py").write_text(f"NUMBERS = {list(range(255))}")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("numbers_to_draw")
    assert examples() == before


def test_a_build_for_coverage_guides_the_run_unless_it_is_told_not_to(
    fuzzed, tmp_path, monkeypatch
):
    monkeypatch.setattr(campaign, "NEW_AT_FIRST", 2)
    build = tmp_path / "build"
    counted = Workshop(build, flags=["--coverage", "-O0"]).linked({}, tmp_path / "counted")

    def run(executable, **plan):
        return fuzzed(executable, examples=5, moves=3, **plan)[0]

    plain, guided, again = run(build_reference()), run(counted), run(counted)
    assert (guided.verdict, guided.guidance.examples_derived) == ("conforms", 2)
    assert 0 < guided.guidance.arcs_reached < guided.guidance.arcs_total
    assert guided.stimuli_digest == again.stimuli_digest != plain.stimuli_digest
    assert guided.guidance == again.guidance

    unguided = run(counted, guided=False)
    (build / "0.gcno").unlink()
    without_notes = run(counted)
    assert "0.gcno" in without_notes.unguided_because and not unguided.unguided_because
    for result in (plain, unguided, without_notes):
        assert (result.stimuli_digest, result.guidance) == (plain.stimuli_digest, None)


def assert_shrunk(result, cause, longest, executable, judge, out):
    """A REC alone takes some 40 stimuli, for its auxiliary granules."""
    [finding] = result.divergences
    assert result.exit_status == 1 and cause in finding.cause and finding.steps <= longest
    with Target("again", executable) as target, log.opened(finding.trace) as (_, events):
        stimuli = [event.as_stimulus() for _, event in events if event.event in log.STIMULI]
        assert tried(target, judge, stimuli, Tally()).divergence.line == finding.line
    assert replayed(build_reference(), judge, finding.trace, out).verdict == "conforms"


def test_a_stale_tlb_entry_is_found_and_shrunk(faulty, fuzzed, judge, tmp_path):
    executable = faulty(seeded("an unmapped page stays in the TLB"))
    result, _ = fuzzed(executable, causes=1)
    assert_shrunk(result, "a Realm read does not fault", 70, executable, judge, tmp_path)


def test_a_run_goes_past_a_known_fault_but_not_past_another(faulty, fuzzed, judge, tmp_path):
    executable = faulty(seeded("refused destroy frees the VMID"))
    first, known = fuzzed(executable, causes=1)
    assert_shrunk(first, "after a refused REALM_DESTROY", 60, executable, judge, tmp_path)

    again, _ = fuzzed(executable, examples=first.traces, known=known)
    assert (again.exit_status, again.stimuli_dropped) == (0, 0)
    assert again.calls > first.calls and [finding.known for finding in again.divergences] == [True]

    executable = faulty(seeded("an alias is locked twice"))
    result, _ = fuzzed(executable, causes=1, known=known, seed=2)
    assert_shrunk(result, "hangs", 60, executable, judge, tmp_path)
    again = replayed(executable, judge, result.trace, tmp_path)
    assert (again.verdict, again.steps) == ("diverges", result.steps)


@pytest.mark.parametrize(("then", "cause"), [("sys.exit(1)", "crash"), ("time.sleep(60)", "hang")])
def test_a_target_may_die_or_get_stuck_before_its_echo(then, cause, fuzzed, judge, tmp_path):
    firmware = str(build_reference())
    text = GO_BETWEEN.format(python=sys.executable, firmware=firmware, word=DELEGATE, then=then)
    executable = script(tmp_path / "target", text)
    result, _ = fuzzed(executable, timeout=3, causes=1)
    assert result.exit_status == 1 and cause in result.divergences[0].cause
    assert DELEGATE in result.trace.read_text()


def test_a_run_in_which_no_realm_is_created_is_no_pass(fuzzed, tmp_path):
    firmware = str(build_reference())
    text = GO_BETWEEN.format(
        python=sys.executable, firmware=firmware, word=REALM_CREATE, then="sys.exit(1)"
    )
    target = script(tmp_path / "target", text)
    _, known = fuzzed(target, examples=1, moves=3)
    result, _ = fuzzed(target, examples=1, moves=3, known=known)
    assert result.exit_status == 3 and "nothing was tested" in result.undecided[0]

    known.divergences[0].fingerprints = ["of another defect with this title"]
    assert fuzzed(target, examples=1, moves=3, known=known)[0].exit_status == 1


def test_the_calls_fit_what_the_header_declares(tmp_path):
    """Other memory, too small for a block; few VMIDs and auxiliary granules; basic events only."""
    tree = shutil.copytree(paths.CONFORMANCE, tmp_path / "conformance")
    platform = tree / "firmware/platform.h"
    edit(platform, "0x80000000", "0xc0000000")
    edit(platform, "(0x1000000)", "(0x200000)")
    edit(platform, "VMID_BITS = 8", "VMID_BITS = 2")
    edit(tree / "firmware/rmm/rmm.h", "REC_AUX_GRANULES = 16", "REC_AUX_GRANULES = 2")
    firmware = build_reference(tree)
    plain = f"""#!/bin/sh\n{firmware} | sed -u '1s/,"events":[^]]*]//'\n"""
    target = script(tmp_path / "target", plain)
    result = campaign.fuzz(str(target), Plan(seed=SEED, examples=2), tmp_path, print)
    assert result.deep_states["running_rec"] and not result.divergences
    assert result.exit_status == 3 and "realm_read" in result.reason


def test_a_monitor_alone_is_fuzzed_and_its_causes_are_added_to_a_file(tmp_path):
    tree = tmp_path / "tf-a"
    shutil.copytree(tf_a_tree(), tree)
    edit(tree / TF_A_FILES[0], "GPT_GPI_NO_ACCESS);", "GPT_GPI_ANY);")
    file = tmp_path / "known.json"
    earlier = Entry(cause="another", note="kept", fingerprints=[])
    write_known(file, Known(known="realmcheck/1", divergences=[earlier]))
    plan = Plan(seed=SEED, causes=1)
    result = campaign.fuzz(str(tf_a_program(tree).built()), plan, tmp_path, print, add_known=file)
    assert (result.exit_status, result.steps, result.deep_states) == (1, 2, None)
    kept, added = read_known(file).divergences
    assert kept == earlier and added.cause == result.divergences[0].cause


@pytest.mark.parametrize(
    ("changes", "status", "said"),
    [
        ({"memory": [{"base": 0, "size": 4096}]}, 3, "512 adjacent Non-secure granules"),
        (
            dict.fromkeys(("rmi", "features", "rec_aux", "vmid_bits", "events"))
            | {"keeps_registers": False},
            2,
            "neither",
        ),
    ],
)
def test_a_target_that_cannot_be_fuzzed_is_told_why(
    changes, status, said, cli, reference, tmp_path
):
    header = json.dumps(json.loads(reference.header.json_line()) | changes)
    target = script(tmp_path / "target", f"#!/bin/sh\necho '{header}'\n")
    outcome = cli("fuzz", "--target", target)
    assert outcome.status == status and said in outcome.stdout + outcome.stderr


def test_the_regression_traces_conform_on_the_reference_firmware(judge, tmp_path):
    for folder in (REGRESSIONS / "model", REGRESSIONS / "tf-rmm"):
        result = replayed(build_reference(), judge, folder, tmp_path)
        assert (result.verdict, result.not_run) == ("conforms", None)
        assert result.traces == len(list(folder.glob("*.jsonl"))) > 0


def test_the_judge_refuses_the_logs_of_defects_and_allows_the_others(judge):
    for file in sorted([*REGRESSIONS.glob("model/*"), *REGRESSIONS.glob("tf-rmm/*")]):
        with log.opened(file) as (_, events):
            divergence = judge.first_divergence(file, events, Tally(), complete=False)
        assert bool(divergence) == (file.parent.name == "tf-rmm"), file.name
