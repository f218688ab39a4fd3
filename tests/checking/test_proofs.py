"""Proofs by induction: above all, that they can fail. Apalache is played from recordings."""

import sys
from pathlib import Path

import pytest
from conftest import edit

from realmcheck.checking import proofs, selection
from realmcheck.checking.run import Settings, run_row
from realmcheck.design.catalogue import load_model, shipped_models, shipped_proofs
from realmcheck.engines.tla import apalache
from realmcheck.engines.tla.flattening import FLAT, flattened
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats.itf import read_trace
from realmcheck.formats.results import exit_status
from realmcheck.views.story import tell
from realmcheck.views.summary import verdict_of

RECORDED = Path(__file__).parents[1] / "data" / "apalache"
INDUCTIVE = "Inductive == paid \\in 0..Coins /\\ passed \\in 0..paid"
PROOF = ["initiation", "consecution", "implication", "witness"]
PROOFS = shipped_proofs()


@pytest.fixture
def proved(turnstile):
    definitions = f"{INDUCTIVE}\nWitness == passed' > passed\nNoFreeRide =="
    edit(turnstile / "Turnstile.tla", "NoFreeRide ==", definitions)
    tables = '[induction]\ninvariant = "Inductive"\nwitness = "Witness"\n'
    tables += '[invariants.Inductive]\nstatement = "counts are in order"\nbookkeeping = true\n'
    edit(turnstile / "manifest.toml", "[safeguards]", f"{tables}[safeguards]")
    edit(turnstile / "manifest.toml", "distinct_states", "inductive = true\ndistinct_states")
    return turnstile


@pytest.fixture
def play(tmp_path, monkeypatch):
    launcher, playlist = tmp_path / "apalache-mc", tmp_path / "playlist"
    launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{RECORDED / "playback.py"}"\n')
    launcher.chmod(0o755)
    monkeypatch.setenv("REALMCHECK_APALACHE", str(launcher))
    monkeypatch.setenv("PLAYBACK", str(playlist))
    return lambda *recordings: playlist.write_text("\n".join(recordings))


def checked(folder, engine, *without):
    row = load_model(folder).rows[0].with_changes({}, without)
    return run_row(row, Settings(folder / "out", engine), lambda _: None)


def test_tlc_proves_by_induction(cli, proved):
    run = cli("check", proved)
    assert run.status == 0
    assert "proved    two-coins  for runs of any length, at these sizes, 6 states" in run.stdout


@pytest.mark.parametrize(
    ("old", "new", "unmet", "invariant", "steps"),
    [
        ("paid \\in 0..Coins", "paid \\in 1..Coins", "initiation", "Inductive", 0),
        ("passed \\in 0..paid", "passed \\in {0}", "consecution", "Inductive", 1),
        ("passed \\in 0..paid", "passed \\in 0..Coins", "implication", "NoFreeRide", 0),
    ],
)
def test_each_obligation_can_fail(proved, old, new, unmet, invariant, steps):
    edit(proved / "Turnstile.tla", old, new)
    result = checked(proved, "tlc")
    assert (result.exit_status, result.obligations) == (1, None)
    assert (result.unmet, result.invariant, result.steps) == (unmet, invariant, steps)


def test_a_proof_with_no_initial_state_is_undecided(proved):
    edit(proved / "Turnstile.tla", "Init == paid = 0", "Init == paid \\in {}")
    assert "initiation is vacuous" in checked(proved, "tlc").reason


def test_an_inductive_check_needs_its_table(turnstile):
    edit(turnstile / "manifest.toml", "distinct_states", "inductive = true\ndistinct_states")
    with pytest.raises(BadFile, match=r"needs an \[induction\] table"):
        load_model(turnstile)


def test_apalache_s_four_runs_make_a_proof(proved, play):
    play(*PROOF)
    result = checked(proved, "apalache")
    assert (result.exit_status, result.engine) == (0, "Apalache 0.62.1")
    assert sorted(result.obligations) == sorted(PROOF[:3])


@pytest.mark.parametrize(
    ("recordings", "reason"),
    [
        (["no-initial-state"], "initiation is vacuous"),
        (["initiation", "no-step"], "consecution is vacuous"),
        # It reports no error, but has checked no state after a step.
        (["initiation", "implication"], "consecution is vacuous"),
        ([*PROOF[:3], "consecution"], "no step is a Witness"),
        # With the safeguard on, the model has no such step.
        (["initiation", "twin"], "TLC does not allow step 1"),
    ],
)
def test_runs_that_show_nothing_make_no_proof(proved, play, recordings, reason):
    play(*recordings)
    result = checked(proved, "apalache")
    assert (result.verdict, result.obligations) == ("undecided", None)
    assert reason in result.reason


def test_a_counterexample_to_induction_is_confirmed_and_told_as_one(proved, play):
    play("initiation", "twin")
    result = checked(proved, "apalache", "check_payment")
    assert (result.exit_status, result.unmet, result.steps) == (1, "consecution", 1)
    story = tell(read_trace(result.trace), load_model(result.manifest))
    assert "may be unreachable" in story and "1. PASS(" in story


def test_a_counterexample_to_induction_is_explored_from_its_own_state(cli, proved):
    # Only the second passage breaks this invariant, so the trace starts well after Init.
    edit(proved / "Turnstile.tla", "passed \\in 0..paid", "passed = IF paid = 0 THEN 0 ELSE 1")
    edit(
        proved / "Turnstile.tla",
        "paid' = paid + 1 /\\ UNCHANGED passed",
        "paid' = paid + 1 /\\ passed' = 1",
    )
    result = checked(proved, "tlc")
    assert read_trace(result.trace).steps[0].state == {"paid": 2, "passed": 1}
    run = cli("explore", proved, "--load", result.trace, stdin="save again.itf.json\n")
    assert run.status == 0 and "may be unreachable" in run.stdout
    saved = read_trace(proved.parent / "again.itf.json")
    assert saved.may_be_unreachable
    assert [s.state for s in saved.steps] == [s.state for s in result.counterexample.steps]
    run = cli("replay", result.trace)
    assert run.status == 3 and "may be unreachable" in run.stdout


def test_verify_runs_the_proofs_or_lists_them_as_not_run(play, monkeypatch):
    rows, not_run = proofs.for_verify("deep")
    assert len(rows) == 6 and not not_run
    rows, not_run = proofs.for_verify("ci")
    assert not rows and all("deep tier" in result.reason for result in not_run)
    monkeypatch.setenv("REALMCHECK_APALACHE", "/nowhere")
    rows, not_run = proofs.for_verify("deep")
    assert not rows and [verdict_of(result) for result in not_run] == ["not run"] * 3
    assert all("REALMCHECK_APALACHE" in result.reason for result in not_run)
    assert exit_status(not_run) == 3


@pytest.mark.parametrize(
    ("status", "old", "new"),
    [
        (137, "", ""),
        (0, "NoError", "SmtTimeout"),
        (0, "The outcome is", ""),
        (0, "EXITCODE: OK", ""),
        (12, "NoError", "Error"),
    ],
)
def test_output_that_falls_short_is_no_pass(proved, status, old, new):
    output = (RECORDED / "consecution.txt").read_text().replace(old, new)
    with pytest.raises(Undecided, match="without a verdict"):
        apalache.interpret(load_model(proved).rows[0].instance(), status, output, None)


def test_types_are_checked_and_errors_located(proved, play):
    play("types", "type-error", "syntax-error", "syntax-error")
    instance = load_model(proved).rows[0].instance()
    assert apalache.typecheck(instance) == "Apalache 0.62.1"
    with pytest.raises(BadFile, match=r"Turnstile\.tla:18: .*Str"):
        apalache.typecheck(instance)
    with pytest.raises(BadFile, match=r"Turnstile\.tla:18: Unknown operator"):
        apalache.typecheck(instance)


def test_a_flattened_model_has_each_module_once_and_knows_where_its_lines_are_from():
    instance = shipped_models()["ideal"].rows[0].instance()
    flat = flattened(instance)
    lines = flat.text.splitlines()
    assert sum(line.startswith("EXTENDS") for line in lines) == 1
    [number] = [n for n, line in enumerate(lines, start=1) if line.startswith("Permits(")]
    source = instance.source_of("Gpt").read_text().splitlines()
    place = source.index(lines[number - 1]) + 1
    assert flat.located(f"[{FLAT}.tla:{number}:1-") == f"[Gpt.tla:{place}:1-"


@pytest.mark.parametrize("arguments", [["--engine=apalache"], ["rmm-core-large"], ["--types"]])
def test_without_apalache_nothing_is_proved(cli, arguments):
    run = cli("check", *arguments, "--json", env={"REALMCHECK_APALACHE": "/nowhere"})
    assert run.status == 3
    assert all("REALMCHECK_APALACHE" in result["reason"] for result in run.json["results"])


@pytest.mark.parametrize("name", ["delegation", "rmm", "portal"])
def test_under_apalache_a_model_stands_for_a_proof_and_its_twin(name):
    proof, twin = proofs.rows_for_apalache([name], "ci", [], [], bounded=False)
    assert proof.check.inductive and twin.check.inductive and twin.base == proof
    assert (proof.check.expected, twin.check.expected) == ("holds", "violated")
    searched = proofs.rows_for_apalache([name, proof.name], "ci", [], [], bounded=True)
    assert not any(row.check.inductive for row in searched)


@pytest.mark.parametrize("model", PROOFS.values(), ids=PROOFS)
def test_ci_checks_each_proof_and_refinement_and_a_twin_that_fails(model):
    rows = [row for row in selection.rows_to_check([], "ci", [], []) if row.model == model]
    assert {row.check.expected for row in rows} == {"holds", "violated"}
    for row in model.rows:
        assert row.check.engine != "tlc" or row.check.distinct_states or row.check.steps
        assert not row.is_attack


def test_the_proofs_use_the_names_of_the_models_safeguards_and_no_check_s():
    models = shipped_models()
    for proof in PROOFS.values():
        about = models[proof.manifest.supports or proof.manifest.extends]
        assert proof.manifest.safeguards.items() <= about.manifest.safeguards.items()
    names = [item.name for model in (models | PROOFS).values() for item in (model, *model.rows)]
    assert len(names) == len(set(names))


def test_a_real_apalache_proves_and_refutes(proved):
    try:
        apalache.launcher()
    except Undecided:
        pytest.skip("Apalache is not installed")
    assert checked(proved, "apalache").obligations
    assert checked(proved, "apalache", "check_payment").unmet == "consecution"
