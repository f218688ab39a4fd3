"""Temporal properties and findings in a manifest, and the tables that the docs show."""

import pytest
from conftest import edit

from realmcheck import paths
from realmcheck.checking.findings import answers, rows_behind
from realmcheck.design.catalogue import shipped_models
from realmcheck.formats.results import Result
from realmcheck.views.findings_table import findings_table

FINDINGS = """
[[checks]]
name = "free-ride"
base = "two-coins"
without = ["check_payment"]
expected = "violated"

[[findings]]
name = "Q10"
question = "Is it | fair?"
note = "There are no prices."

[[findings]]
name = "Q2"
question = "Can one pass for nothing?"
source = "silent"
checks = ["free-ride"]

[[findings]]
name = "Q1"
question = "Does the gate work?"
checks = ["two-coins"]
"""


def append(path, text):
    path.write_text(path.read_text() + text)


def test_the_table_has_the_verdicts_of_the_checks_as_they_ran(cli, turnstile):
    append(turnstile / "manifest.toml", FINDINGS)
    run = cli("findings", turnstile)
    assert run.status == 0
    assert [line.split(" | ")[2] for line in run.stdout.splitlines()[2:]] == [
        "Holds within the bounds (6 states)",
        "**Attack** on NoFreeRide",
        "Not expressible",
    ]
    edit(turnstile / "Turnstile.tla", "passed <= paid", "passed < 2")
    broken = cli("findings", turnstile, "--json")
    assert (broken.status, broken.json["findings"][0]["verdict"]) == (1, "attack")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('checks = ["free-ride"]', 'checks = ["free-rid"]', "free-rid"),
        ('note = "There are no prices."', "", "needs a `note`"),
        (FINDINGS, "", "has no findings"),
    ],
)
def test_a_finding_without_grounds_is_bad_input(cli, turnstile, old, new, cause):
    append(turnstile / "manifest.toml", FINDINGS.replace(old, new))
    run = cli("findings", turnstile)
    assert run.status == 2 and cause in run.stderr


@pytest.mark.parametrize(
    ("formula", "ending"),
    [
        ("[]<><<Next>>_passed => <>(passed = Coins)", None),
        ("<>(passed = Coins)", "Nothing further has to happen"),
        ("[]<><<Next>>_passed => <>[](passed = Coins)", "leads back to before step 1"),
    ],
)
def test_a_temporal_property_fails_by_stopping_or_by_looping(cli, turnstile, formula, ending):
    again = "(passed = Coins /\\ paid' = 0 /\\ passed' = 0 /\\ Announce([action |-> \"AGAIN\"]))"
    edit(turnstile / "Turnstile.tla", "Pay \\/ Pass", f"Pay \\/ Pass \\/ {again}\nAll == {formula}")
    edit(
        turnstile / "manifest.toml",
        "distinct_states = 6",
        'invariants = ["All", "NoFreeRide"]\n'
        '[invariants.All]\nstatement = "all pass"\ntemporal = true',
    )
    run = cli("check", turnstile)
    assert run.status == (1 if ending else 0)
    assert (ending or "holds") in run.stdout


def test_a_slow_search_reports_the_same_violation_as_a_fast_one(cli, turnstile):
    """Left to itself, TLC judges a temporal property after 3 s, on the states that it has."""
    wait = 'paid = 2 => \\E i \\in 1..2^30 : TLCGet("duration") > 5'
    edit(turnstile / "Turnstile.tla", "EXTENDS Integers", "EXTENDS TLC, Integers")
    edit(turnstile / "Turnstile.tla", "paid < Coins", f"paid < Coins /\\ ({wait}) = TRUE")
    edit(turnstile / "Turnstile.tla", "passed <= paid", "paid < 5\nAll == <>(passed = Coins)")
    edit(turnstile / "manifest.toml", "Coins = 2", "Coins = 5")
    edit(
        turnstile / "manifest.toml",
        "distinct_states = 6",
        'invariants = ["All", "NoFreeRide"]\n'
        '[invariants.All]\nstatement = "all pass"\ntemporal = true',
    )
    (result,) = cli("check", turnstile, "--json").json["results"]
    assert (result["invariant"], result["steps"]) == ("NoFreeRide", 5)


def pinned(row):
    """The result that its tier holds the row to. `ci` has no room for all those of devices."""
    assert row.in_tier("ci") or row.model.name == "rmm2-devices"
    return Result(
        name=row.name,
        model=row.model.name,
        verdict=row.check.expected,
        invariant=row.check.violates,
        distinct_states=row.check.distinct_states,
    )


def family_of(model):
    """A model without a page of its own is on that of its name's first part."""
    has_page = (paths.PROJECT / "docs" / f"{model.name}.md").is_file()
    return model.name if has_page else model.name.partition("-")[0]


FAMILIES = {family_of(m) for m in shipped_models().values() if m.manifest.findings}


@pytest.mark.parametrize("family", sorted(FAMILIES))
def test_the_docs_have_the_current_table(family):
    models = [m for m in shipped_models().values() if family_of(m) == family]
    table = findings_table(answers(models, [pinned(row) for row in rows_behind(models)]))
    assert f"\n\n{table}\n\n" in (paths.PROJECT / "docs" / f"{family}.md").read_text()
