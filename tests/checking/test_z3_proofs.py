"""Proofs by Z3: above all, that they can fail, and that what fails is named."""

import shutil

import pytest
from conftest import edit

from realmcheck import paths
from realmcheck.checking import proofs
from realmcheck.checking.run import Settings, run_row
from realmcheck.design.catalogue import shipped_models
from realmcheck.errors import BadFile
from realmcheck.formats.itf import read_trace

INDUCTIVE = "Inductive == 0 <= passed /\\ passed <= paid"


@pytest.fixture
def gate(turnstile):
    edit(turnstile / "Turnstile.tla", "NoFreeRide ==", f"{INDUCTIVE}\nNoFreeRide ==")
    tables = '[induction]\ninvariant = "Inductive"\nany = ["Coins"]\n'
    tables += '[invariants.Inductive]\nstatement = "counts are in order"\nbookkeeping = true\n'
    edit(turnstile / "manifest.toml", "[safeguards]", f"{tables}[safeguards]")
    return turnstile


def attempt(folder, *edits, table=""):
    for old, new in edits:
        edit(folder / "Turnstile.tla", old, new)
    edit(folder / "manifest.toml", "[induction]\n", f"[induction]\n{table}\n")
    [row] = proofs.rows_for_z3([str(folder)], [], [])
    return run_row(row, Settings(folder / "out"), lambda _: None)


def test_a_user_s_model_is_proved_for_any_size_and_not_without_its_safeguard(cli, gate):
    run = cli("check", gate, "--engine=z3")
    assert run.status == 0
    assert "for runs of any length, and any Coins" in run.stdout and "Coins=2" not in run.stdout
    result = cli("check", gate, "--engine=z3", "--without=check_payment", "--json").result
    assert (result["unmet"], result["steps"]) == ("consecution", 1)
    run = cli("explore", gate, "--load", result["trace"], stdin="show\n")
    assert run.status == 0 and "may be unreachable" in run.stdout


@pytest.mark.parametrize(
    ("old", "new", "unmet", "invariant"),
    [
        ("0 <= passed", "1 <= passed", "initiation", "Inductive"),
        ("0 <= passed", "0 = passed", "consecution", "Inductive"),
        ("/\\ passed <= paid\n", "\n", "implication", "NoFreeRide"),
    ],
)
def test_each_obligation_can_fail(gate, old, new, unmet, invariant):
    result = attempt(gate, (old, new))
    assert (result.exit_status, result.unmet, result.invariant) == (1, unmet, invariant)


def test_a_flaw_beyond_the_check_s_bounds_is_no_proof_and_names_its_action(gate):
    result = attempt(gate, ("=> passed < paid)", "=> passed < paid \\/ Coins > 1000)"))
    assert result.exit_status == 3
    assert "whether PASS keeps Inductive (Turnstile.tla:" in result.reason


@pytest.mark.parametrize(
    "partial",
    ["<<1, 2>>[Coins]", "6 \\div (Coins - 9)", "(CASE Coins < 9 -> 1)", "Least(Coins..9)"],
)
def test_what_may_be_undefined_is_no_proof_and_has_its_line(gate, partial):
    guard = f"/\\ paid < Coins /\\ (Coins = 2 \\/ {partial} > 0)"
    result = attempt(gate, ("/\\ paid < Coins", guard))
    assert result.exit_status == 3 and "PAY is defined, at Turnstile.tla:18" in result.reason


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("paid < Coins", "\\A s \\in SUBSET (0..Coins) : s # {-1}", r"tla:18: .*subsets"),
        ("paid < Coins", "ENABLED (paid' = 1)", r"tla:18: .*ENABLED"),
        ("paid < Coins", "LET f[n \\in Nat] == f[n] IN TRUE \\in {paid > 9 /\\ f[0]}", "tla:18: "),
        ("    \\* @type: Int;\n    paid", "    paid", r"tla:10: .*paid needs a comment"),
        ("paid' = paid + 1", "paid' = {paid}", r"tla:11: .*in PAY, paid gets .* not the Int"),
        ("paid + 1 /\\ UNCHANGED passed", "paid + 1", r"gives passed no value"),
    ],
)
def test_what_is_outside_the_fragment_is_refused_with_its_line(gate, old, new, message):
    with pytest.raises(BadFile, match=message):
        attempt(gate, (old, new))


@pytest.mark.parametrize(
    ("old", "new", "table", "reason"),
    [
        ("Init ==", "Never == Coins < Coins\nInit ==", 'assuming = "Never"', "is vacuous"),
        (
            "paid < Coins",
            "paid < Coins /\\ passed > paid",
            "",
            "no state of the invariant allows PAY",
        ),
        ("paid < Coins", "Coins > 9", "", "PAY has no witness"),
        ("Init ==", "Wrong == \\A n \\in Int : n < 9\nInit ==", 'lemmas = "Wrong"', "lemma Wrong"),
    ],
)
def test_a_proof_that_shows_nothing_is_undecided(gate, old, new, table, reason):
    result = attempt(gate, (old, new), table=table)
    assert result.exit_status == 3 and reason in result.reason


def test_a_replacement_counts_only_if_its_test_passes(gate):
    operators = "One == 1\nSame == 1\nAgree == One = Same\nInit =="
    edits = ("Init ==", operators), ("passed + 1", "passed + One")
    table = 'replaced.One = { by = "Same", tested_by = "Agree" }'
    assert attempt(gate, *edits, table=table).proof.replaced == {"One": "Same"}
    result = attempt(
        gate, ("One == 1", "One == IF Coins = 2 THEN 0 + 1 ELSE 1"), ("One = Same", "One # Same")
    )
    assert result.exit_status == 3 and "Agree is false" in result.reason


def test_a_replacement_whose_test_is_too_weak_is_caught_by_tlc_s_own_steps(gate):
    operators = "One == 2\nSame == 1\nAgree == One > 0\nInit =="
    edits = (
        ("Init ==", operators),
        ("passed + 1", "passed + One"),
        ("Pay \\/ Pass", "Pay \\/ Pass \\/ Rest"),
    )
    rest = "Rest == paid' = 0 /\\ passed' = 0 /\\ Announce([action |-> \"REST\"])\nNext =="
    edit(gate / "manifest.toml", '"PASS"]', '"PASS", "REST"]')
    table = 'replaced.One = { by = "Same", tested_by = "Agree" }'
    assert (
        attempt(
            gate, *edits, ("Next ==", rest.replace("== ", "== passed > 0 /\\ ", 1)), table=table
        ).unmet
        == "consecution"
    )


def test_a_hidden_operator_is_known_only_by_its_lemmas(gate):
    lemma = "Next1(n) == n + 1\nCounts == \\A n \\in Int : Next1(n) = n + 1\nInit =="
    edits = ("Init ==", lemma), ("passed + 1", "Next1(passed)")
    assert attempt(gate, *edits, table='hidden = ["Next1"]').exit_status == 3
    assert attempt(gate, table='lemmas = "Counts"').exit_status == 0


def strides(first, second):
    """A branch for the first person, and one for all others."""
    stride = f"Stride(n) == LET m == n IN IF m \\in {{0, -1}} THEN {first} ELSE {second}\nInit =="
    return ("Init ==", stride), ("passed + 1", "passed + Stride(passed)")


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [(1, 1, 0), (2, 1, 1), (1, "paid", 1), (1, "(CASE Coins < 9 -> 1)", 3)],
)
def test_each_branch_of_a_split_operator_is_proved(gate, first, second, status):
    result = attempt(gate, *strides(first, second), table='split = ["Stride"]')
    assert result.exit_status == status, result.reason


def test_a_split_operator_has_a_case_for_each_branch_that_the_guards_allow(gate):
    not_first = ("passed < Coins /\\ (On", "passed \\notin {0, -1} /\\ (On")
    whole = attempt(gate, *strides("paid - passed", 1), not_first).proof.queries
    assert attempt(gate, table='split = ["Stride"]').proof.queries == whole
    assert attempt(gate, not_first[::-1]).proof.queries > whole


@pytest.mark.parametrize(
    ("kinds", "flaw", "reason"),
    [
        ('{"even", "odd"}', "FALSE", None),
        ('{"even", "odd"}', 'Kind = "odd" /\\ Coins > 1000', "PASS (odd) keeps Inductive"),
        ('{"even"}', 'Kind = "odd" /\\ Coins > 1000', "PASS (even) is defined, at Turnstile.tla"),
    ],
)
def test_separate_cases_are_named_and_must_cover_the_step(gate, kinds, flaw, reason):
    result = attempt(
        gate,
        ("Toolkit", "Toolkit, Triggers"),
        ("Init ==", 'Kind == IF passed % 2 = 0 THEN "even" ELSE "odd"\nInit =='),
        ("/\\ passed < Coins", f"/\\ Separately(Kind, {kinds}) /\\ passed < Coins"),
        ("=> passed < paid)", f"=> passed < paid \\/ ({flaw}))"),
    )
    assert result.exit_status == (3 if reason else 0)
    assert not reason or reason in result.reason


def test_a_model_s_names_and_strings_stay_its_own(gate):
    text = (gate / "Turnstile.tla").read_text().replace("paid", "t1").replace("passed", "x0")
    odd = 'Odd == IF t1 > 0 THEN "a|) (assert false" ELSE ""\nInit =='
    (gate / "Turnstile.tla").write_text(text.replace("Init ==", odd))
    result = attempt(gate, ("=> x0 < t1)", '=> x0 < t1 \\/ Odd # "")'))
    assert result.unmet == "consecution"


def test_a_model_without_an_inductive_invariant_is_told_so(cli, turnstile):
    run = cli("check", turnstile, "--engine=z3")
    assert run.status == 2 and "no [induction] table" in run.stderr


def test_a_flaw_in_a_command_s_text_gives_a_counterexample_that_opens(cli, tmp_path):
    copy = shutil.copytree(paths.MODELS / "rmm", tmp_path / "edited")
    edit(
        copy / "RealmCommands.tla",
        'WithState(WithGpi(m, g, el3.gpi), g, "DELEGATED")',
        'WithState(m, g, "DELEGATED")',
    )
    result = cli("check", copy, "--engine=z3", "--json").result
    assert result["reason"] == "GRANULE_DELEGATE breaks GptAgrees"
    assert [label["action"] for label in read_trace(tmp_path / result["trace"]).labels] == [
        "GRANULE_DELEGATE"
    ]
    run = cli("explore", copy, "--load", result["trace"], stdin="show\n")
    assert run.status == 0 and "may be unreachable" in run.stdout


def test_rmm_s_proof_has_a_twin_for_each_safeguard_with_an_attack_on_what_it_implies():
    rmm = shipped_models()["rmm"]
    implied = rmm.manifest.induction.implies
    attacked = {r.check.without[0] for r in rmm.rows if r.is_attack and r.check.violates in implied}
    assert {r.check.without[0] for r in rmm.rows if r.is_for_z3 and r.check.without} == attacked
