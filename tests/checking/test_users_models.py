"""The mistakes in a user's model that would otherwise give a false pass."""

import pytest
from conftest import edit

from realmcheck.checking import selection
from realmcheck.checking.run import Settings, run_row
from realmcheck.checking.scaffold.extension import write_extension
from realmcheck.design.catalogue import load_model, shipped_models
from realmcheck.engines.tla import java, soundness
from realmcheck.errors import BadFile

SAFE = "NoFreeRide == passed <= paid"
STATEMENT = 'statement = "nobody passes without paying"'
NEXT = "Next == Pay \\/ Pass"
ASKED = 'On("check_payment")'
KICK = 'Kick(name) == name = "{}" /\\ UNCHANGED <<paid, passed>> /\\ Announce(Told(name))\n'
TOLD = '{}\nTold(name) == [[action |-> "", args |-> 0] EXCEPT !.action = name]\n'

LAMPS = """---- MODULE Lamps ----
EXTENDS Toolkit, Sparse, FiniteSets
CONSTANT Names
VARIABLE lit
Init == lit = {{}}
Next == \\E n \\in Items(Names) :
    lit' = lit \\union {{n}} /\\ Announce([action |-> "LIGHT", args |-> n])
View == Canonical({view})
Safe == {safe}
====
"""
LAMPS_MANIFEST = """name = "lamps"
module = "Lamps"
view = "View"
actions = ["LIGHT"]
names.Names = { prefix = "g" }
bounds.Names = 3
invariants.Safe.statement = "safe"
checks = [{ name = "three" }]
"""


def checked(folder, *without):
    row = load_model(folder).rows[0].with_changes({}, without)
    return run_row(row, Settings(folder / "out"), lambda _: None)


def make_temporal(turnstile, formula):
    edit(turnstile / "Turnstile.tla", SAFE, f"NoFreeRide == {formula}")
    edit(turnstile / "manifest.toml", STATEMENT, f"{STATEMENT}\ntemporal = true")


def test_a_check_that_names_no_property_is_no_pass(turnstile):
    make_temporal(turnstile, "[](passed <= paid)")
    assert "names no property" in checked(turnstile).reason
    assert "no check has NoFreeRide" in selection.unchecked_in([str(turnstile)])[0].reason


def test_a_property_that_no_check_has_is_no_pass(cli, turnstile):
    edit(turnstile / "Turnstile.tla", SAFE, f"{SAFE}\nNever == [](paid = 0)")
    never = '[invariants.Never]\nstatement = "nobody pays"\ntemporal = true\n[safeguards]'
    edit(turnstile / "manifest.toml", "[safeguards]", never)
    run = cli("check", turnstile)
    assert run.status == 3 and "no check has Never" in run.stdout


@pytest.mark.parametrize(
    ("formula", "verdict", "steps"),
    [
        ("[][passed' = passed]_passed", "violated", 2),
        ("paid = 1 /\\ [](paid >= 0)", "violated", 0),
        ("paid = 0", "undecided", None),
    ],
)
def test_a_false_property_has_its_trace(turnstile, formula, verdict, steps):
    make_temporal(turnstile, formula)
    edit(turnstile / "manifest.toml", "distinct_states = 6", 'invariants = ["NoFreeRide"]')
    result = checked(turnstile)
    assert (result.verdict, result.steps) == (verdict, steps)


@pytest.mark.parametrize(
    "asked",
    [
        'On("check_paymnet")',
        '(TRUE \\/ On("check_paymnet"))',
        'LET Ask(name) == On(name) IN Ask([gate |-> "check_paymnet"].gate)',
    ],
)
def test_a_misspelt_safeguard_is_refused_with_its_line(turnstile, asked):
    edit(turnstile / "Turnstile.tla", ASKED, f"({asked})")
    for without in ((), ("check_payment",)):
        with pytest.raises(BadFile, match=r"Turnstile\.tla:23: .*did you mean check_payment"):
            checked(turnstile, *without)


def test_leaving_out_a_safeguard_that_nothing_asks_about_is_no_pass(turnstile):
    edit(turnstile / "Turnstile.tla", ASKED, "TRUE")
    assert "no step asked about check_payment" in checked(turnstile, "check_payment").reason


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (SAFE, "NoFreeRide == Coins > 0", "without any variable"),
        (NEXT, "Next == (Pay \\/ Pass) /\\ passed' = passed", "never fired: PASS"),
        (
            NEXT,
            "Next == ((Pay \\/ Pass) /\\ passed' < 1) \\/ UNCHANGED <<paid, passed>>",
            "guard after",
        ),
        (
            NEXT,
            "Next == IF paid < 2 THEN Pay \\/ Pass ELSE passed' = 1 /\\ paid' = 2",
            "without Announce",
        ),
        (
            NEXT,
            TOLD.format("")
            + KICK.format("TAP")
            + f'{NEXT} \\/ \\E n \\in {{"TAP", "KICK"}} : Kick(n)',
            "the action KICK, which never fired",
        ),
        (
            NEXT,
            f"{NEXT} \\/ (UNCHANGED <<paid, passed>> /\\ "
            'Announce([action |-> "BEG", failed |-> {"no"}]))',
            "the action BEG, which never fired, or was always refused",
        ),
    ],
)
def test_a_search_that_left_something_out_is_no_pass(turnstile, old, new, reason):
    edit(turnstile / "Turnstile.tla", old, new)
    result = checked(turnstile)
    assert result.verdict == "undecided" and reason in result.reason


def test_a_guard_after_the_inherited_steps_cannot_cut_them_unnoticed(tmp_path):
    write_extension(tmp_path, shipped_models()["rmm"])
    edit(
        tmp_path / "Extension.tla",
        "MCNext /\\",
        "MCNext /\\ (script # <<>> \\/ machine' = machine) /\\",
    )
    assert "never fired" in checked(tmp_path).reason


def test_an_added_command_that_cannot_fire_is_found_though_nothing_lists_it(tmp_path):
    write_extension(tmp_path, shipped_models()["rmm"])
    never = "dump = {Zero} /\\ UNCHANGED <<inherited, dump>> /\\ "
    never += 'Announce(Label(Named("PIN"), Outcome(machine, Named("VERSION"))))'
    edit(tmp_path / "Extension.tla", "ExtendedNext == ", f"ExtendedNext == ({never}) \\/ ")
    assert "the action PIN, which never fired" in checked(tmp_path).reason


@pytest.mark.parametrize(
    ("view", "safe", "verdict", "states"),
    [
        ("lit", "Cardinality(lit) < 4", "holds", 4),
        ("lit", "Names[1] \\in lit => lit # {}", "holds", 6),
        ("lit", "lit # {Names[3]}", "violated", None),
        ("lit", "\\A n \\in 2..3 : lit # {Names[n]}", "violated", None),
        (
            "lit",
            "Cardinality(lit) = 1 => (CHOOSE n \\in Items(Names) \\union lit : TRUE) \\in lit",
            "violated",
            None,
        ),
        ("Cardinality(lit)", "Cardinality(lit) < 4", "undecided", 4),
    ],
)
def test_only_names_that_the_model_treats_alike_are_merged(tmp_path, view, safe, verdict, states):
    (tmp_path / "Lamps.tla").write_text(LAMPS.format(view=view, safe=safe))
    (tmp_path / "manifest.toml").write_text(LAMPS_MANIFEST)
    result = checked(tmp_path)
    assert (result.verdict, result.distinct_states) == (verdict, states)


def test_the_default_tlc_fails_every_trial_of_soundness():
    if java.chosen_jar():
        pytest.skip("another TLC is in use")
    assert len(soundness.failed_trials()) == 4


def test_a_jar_is_not_trusted_for_its_age(monkeypatch):
    constructs = [{"construct": "function"}, {"construct": "enabled"}]
    monkeypatch.setattr(soundness, "failed_trials", lambda: ["EnabledSeesAssignments"])
    assert soundness.unsound_among(constructs) == constructs[1:]
