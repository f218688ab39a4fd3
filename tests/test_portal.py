"""PORTAL's findings: that they are about the design as published, and that the docs have them."""

import re
from dataclasses import replace

import pytest

from realmcheck import paths
from realmcheck.checks.catalogue import shipped_models
from realmcheck.engines import stepper
from realmcheck.formats.itf import read_trace
from realmcheck.formats.values import as_tla, members

PORTAL, MONITOR = shipped_models()["portal"], shipped_models()["portal-monitor"]
FINDINGS = [(model, finding) for model in (PORTAL, MONITOR) for finding in model.manifest.findings]


TEXT = "".join(f.read_text() for model in (PORTAL, MONITOR) for f in model.folder.glob("*.tla"))
REPAIRS = set(re.findall(r'Repair(?:ing)?\("(\w+)"', TEXT))


def test_every_question_has_a_finding():
    asked = {re.sub("[a-z]", "", finding.name) for _, finding in FINDINGS}
    assert asked == {f"P{number}" for number in range(1, 16)}


def test_attacks_leave_out_only_repairs_and_what_holds_rests_on_the_text():
    blamed = set()
    for model, finding in FINDINGS:
        checks = [model.manifest.check_named(name) for name in finding.checks]
        left_out = {safeguard for check in checks for safeguard in check.without}
        assert bool(left_out) == (finding.source in ("unsafe", "silent")), finding.name
        # P15b is about the repaired design, and says so.
        assert finding.name == "P15b" or not REPAIRS & set(finding.rests_on), finding.name
        blamed |= left_out
    assert blamed == REPAIRS


FOLLOWER = """---- MODULE Follower ----
EXTENDS MCPortal
Stories == {stories}
Load == soc = Boot /\\ script = <<>> /\\ depth \\in DOMAIN Stories
Told == IF Len(script) < Len(Stories[depth]) THEN {{Stories[depth][Len(script) + 1]}} ELSE {{}}
Follow == \\E c \\in Told :
    /\\ soc' = IF Possible(soc, c) THEN Answer(soc, c).next ELSE soc
    /\\ script' = Append(script, c) /\\ UNCHANGED depth
====
"""


@pytest.fixture(scope="module")
def published_endings(tmp_path_factory):
    """Each attack's requests made of the published design, which has no steps for the repairs."""
    names = [n for model, f in FINDINGS if model is PORTAL and not f.rests_on for n in f.checks]
    traces = [
        read_trace(paths.PROJECT / f"traces/attacks/{n}.itf.json") for n in dict.fromkeys(names)
    ]
    stories = [
        ", ".join(
            f"{as_tla(label['args'] | {'name': label['action']})} @@ NoRequest"
            for label in trace.labels
        )
        for trace in traces
    ]
    folder = tmp_path_factory.mktemp("follower")
    (folder / "Follower.tla").write_text(
        FOLLOWER.format(stories=f"<<<<{'>>, <<'.join(stories)}>>>>")
    )
    instance = PORTAL.rows[0].with_changes({"Repaired": "false"}, []).instance()
    instance = replace(
        instance, module="Follower", folder=folder, directives=["INIT Load", "NEXT Follow"]
    )
    endings = {}
    with stepper.started(instance) as model:
        for state, first in model.initial():
            trace = traces[first.state["depth"] - 1]
            for _ in trace.labels:
                [(state, _)] = model.steps_from(state)
            evidence = PORTAL.manifest.invariants[trace.about["invariant"]].evidence
            endings[trace.name] = trace, members(model.evaluate_in(state, evidence))
    return endings


def test_each_attack_of_a_finding_also_works_with_every_repair_left_out(published_endings):
    assert len(published_endings) >= 15
    for name, (trace, observed) in published_endings.items():
        assert trace.about["evidence"][0] in observed, name
