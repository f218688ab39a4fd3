"""`check` and `attack` on a user's own model: above all, that they can fail."""

import json

import pytest
from conftest import edit

from realmcheck.design.catalogue import load_model
from realmcheck.engines.tla import apalache, soundness, tlc
from realmcheck.errors import Undecided


def test_a_model_holds_with_its_engine_and_bounds(cli, turnstile):
    run = cli("check", turnstile, "--json")
    assert (run.status, run.json["ok"]) == (0, True)
    assert run.result["verdict"] == run.result["expected"] == "holds"
    assert (run.result["distinct_states"], run.result["bounds"]) == (6, {"Coins": 2})
    assert run.result["engine"].startswith("TLC")


def test_a_wrong_expected_verdict_fails(cli, turnstile):
    edit(turnstile / "manifest.toml", "distinct_states = 6", 'expected = "violated"')
    run = cli("check", turnstile)
    assert run.status == 1
    assert "the manifest expects: violated" in run.stdout


def test_a_wrong_state_count_fails_but_not_under_set(cli, turnstile):
    edit(turnstile / "manifest.toml", "= 6", "= 7")
    run = cli("check", turnstile, "--json")
    assert (run.status, run.json["ok"]) == (1, False)
    assert "pins distinct_states = 7, but it is 6" in run.result["reason"]
    larger = cli("check", turnstile, "--set", "Coins=3", "--json")
    assert (larger.status, larger.result["distinct_states"]) == (0, 10)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Next == Pay \\/ Pass", "Next == FALSE /\\ Pay", "cannot move"),
        ("Next == Pay \\/ Pass", "Next == UNCHANGED <<paid, passed>>", "cannot move"),
        ("Init == paid = 0", "Init == paid \\in {}", "no initial state"),
        ("passed < Coins", "passed < 0", "never fired: PASS"),
        ("passed <= paid", "[n \\in {0} |-> passed][0] <= paid", "Turnstile.tla:29 has a function"),
        ("passed <= paid", "passed <= paid \\/ ENABLED (paid' = 1 /\\ FALSE)", "has ENABLED"),
    ],
)
def test_a_search_that_shows_nothing_is_undecided(cli, turnstile, old, new, reason):
    if " has " in f" {reason}" and not soundness.failed_trials():
        pytest.skip("current TLC is sound on this construct")
    edit(turnstile / "Turnstile.tla", old, new)
    run = cli("check", turnstile, "--json")
    assert (run.status, run.result["verdict"]) == (3, "undecided")
    assert reason in run.result["reason"]


def test_a_violation_in_an_initial_state_has_its_trace(cli, turnstile):
    edit(turnstile / "Turnstile.tla", "passed = 0", "passed \\in {0, 1}")
    run = cli("check", turnstile, "--json")
    assert (run.status, run.result["verdict"], run.result["steps"]) == (1, "violated", 0)
    assert "This breaks NoFreeRide" in cli("check", turnstile).stdout


def test_output_that_stops_short_is_no_pass(turnstile):
    instance = load_model(turnstile).rows[0].instance()
    with pytest.raises(Undecided, match="without a verdict"):
        tlc.interpret(instance, "@!@!@STARTMSG 2193:0 @!@!@\nNo error.\n@!@!@ENDMSG 2193 @!@!@\n")


def test_without_finds_a_violation_and_saves_it_as_itf(cli, turnstile, tmp_path):
    run = cli("check", turnstile, "--without", "check_payment", "--json")
    assert (run.status, run.result["invariant"], run.result["steps"]) == (1, "NoFreeRide", 1)
    last = json.loads((tmp_path / run.result["trace"]).read_text())["states"][-1]
    assert last["#meta"] == {"index": 1, "action": "PASS", "args": {"person": 1}}
    assert last["passed"] == {"#bigint": "1"}


def test_attack_tells_a_story(cli, turnstile):
    run = cli("attack", turnstile)
    assert run.status == 0
    assert "1. PASS(person=1). So passed becomes 1." in run.stdout
    assert "This breaks NoFreeRide: nobody passes without paying." in run.stdout


def test_a_safeguard_that_protects_nothing_has_no_attack(cli, turnstile):
    edit(turnstile / "Turnstile.tla", 'On("check_payment")', "TRUE")
    run = cli("attack", turnstile, "--json")
    assert (run.status, run.result["verdict"]) == (1, "holds")


def test_a_violation_is_no_attack_if_the_safeguard_does_not_prevent_it(cli, turnstile):
    edit(turnstile / "Turnstile.tla", "=> passed < paid", "=> passed <= paid")
    run = cli("attack", turnstile, "--json")
    assert (run.status, run.result["verdict"]) == (3, "undecided")
    assert "unless two-coins holds" in run.result["reason"]


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("Turnstile.tla", "Next == Pay \\/ Pass", "Next == Pay \\/ )", "Turnstile.tla:27: "),
        ("Turnstile.tla", "paid < Coins", "paid < Coinz", "Turnstile.tla:18: Unknown operator"),
        ("Turnstile.tla", "paid < Coins", "paid < <<1>>[2]", "Turnstile.tla:18: "),
        ("Turnstile.tla", "Toolkit", "Toolkat", "there is no Toolkat.tla"),
        ("manifest.toml", "NoFreeRide", "NoFreeRides", "NoFreeRides"),
        ("manifest.toml", "Coins = 2", "Coins = = 2", "manifest.toml:6: Invalid value"),
        (
            "manifest.toml",
            "distinct_states",
            "distinct",
            "manifest.toml:16: checks.0.distinct: unknown key",
        ),
        (
            "manifest.toml",
            "distinct_states = 6",
            'without = ["check_paymant"]',
            ":16: check two-coins: unknown safeguard 'check_paymant'; did you mean check_payment?",
        ),
    ],
)
def test_a_broken_model_gets_its_file_line_and_cause(cli, turnstile, file, old, new, complaint):
    edit(turnstile / file, old, new)
    run = cli("check", turnstile)
    assert run.status == 2
    assert complaint in run.stderr


def test_apalache_finds_the_same_attack_and_never_passes(cli, turnstile):
    try:
        apalache.launcher()
    except Undecided:
        pytest.skip("Apalache is not installed")
    found = cli("check", turnstile, "--engine=apalache", "--without=check_payment", "--json")
    assert (found.status, found.result["invariant"], found.result["steps"]) == (1, "NoFreeRide", 1)
    bounded = cli("check", turnstile, "--engine=apalache", "--length=3", "--json")
    assert (bounded.status, bounded.result["verdict"]) == (3, "undecided")
    assert "within 3 steps" in bounded.result["reason"]
