"""That the findings on PORTAL and NanoZone are about the designs as published."""

import re
from dataclasses import dataclass, replace

import pytest

from realmcheck import paths
from realmcheck.design.catalogue import shipped_models
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.modules import Library
from realmcheck.formats.itf import read_trace
from realmcheck.formats.values import as_tla, members, pairs


@dataclass
class Design:
    names: list
    questions: set
    variable: str
    blank: str
    # The next state, given the move `c`. A move that only a repair has is skipped.
    after: str

    @property
    def models(self):
        return [shipped_models()[name] for name in self.names]

    @property
    def findings(self):
        return [(model, finding) for model in self.models for finding in model.manifest.findings]

    @property
    def repairs(self):
        text = "".join(f.read_text() for model in self.models for f in model.folder.glob("*.tla"))
        return set(re.findall(r'Repair(?:ing)?\("(\w+)"', text))


DESIGNS = [
    Design(
        ["portal", "portal-monitor"],
        {f"P{number}" for number in range(1, 16)},
        "soc",
        "NoRequest",
        "IF Possible(soc, c) THEN Outcome(soc, c).next ELSE soc",
    ),
    Design(
        ["nanozone"],
        {f"N{number}" for number in range(1, 22)},
        "nano",
        "NoMove",
        # The published design takes the steps of loading in an order of its own.
        "IF c.name \\in Items(LoadSteps) THEN Load(nano, Head(nano.loading)).next\n"
        "        ELSE IF Possible(nano, c) THEN Outcome(nano, c).next ELSE nano",
    ),
]
each_design = pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design.names[0])


@each_design
def test_every_question_has_a_finding(design):
    assert {re.sub("[a-z]", "", f.name) for _, f in design.findings} == design.questions


@each_design
def test_attacks_leave_out_only_repairs_and_what_holds_rests_on_the_text(design):
    blamed = set()
    for model, finding in design.findings:
        checks = [model.manifest.every_check[name] for name in finding.checks]
        left_out = {safeguard for check in checks for safeguard in check.without}
        assert bool(left_out) == (finding.source in ("unsafe", "silent", "excluded")), finding.name
        # P15b is about the repaired design, and says so.
        assert finding.name == "P15b" or not design.repairs & set(finding.rests_on), finding.name
        blamed |= left_out
    assert blamed == design.repairs


FOLLOWER = """---- MODULE Follower ----
EXTENDS {module}
Stories == {stories}
Begin == {variable} = Boot /\\ script = <<>> /\\ depth \\in DOMAIN Stories
Told == IF Len(script) < Len(Stories[depth]) THEN {{Stories[depth][Len(script) + 1]}} ELSE {{}}
Follow == \\E c \\in Told :
    /\\ {variable}' = {after}
    /\\ script' = Append(script, c) /\\ UNCHANGED depth
====
"""


def as_moves(trace, blank):
    moves = (dict(pairs(label["args"])) | {"name": label["action"]} for label in trace.labels)
    return f"<<{', '.join(f'{as_tla(move)} @@ {blank}' for move in moves)}>>"


@each_design
def test_each_attack_of_a_finding_also_works_with_every_repair_left_out(design, tmp_path):
    model = design.models[0]
    names = {n: None for f in model.manifest.findings if not f.rests_on for n in f.checks}
    traces = [read_trace(paths.PROJECT / f"traces/attacks/{name}.itf.json") for name in names]
    stories = f"<<{', '.join(as_moves(trace, design.blank) for trace in traces)}>>"
    (tmp_path / "Follower.tla").write_text(
        FOLLOWER.format(module=model.manifest.module, stories=stories, **vars(design))
    )
    instance = model.rows[0].with_changes({"Repaired": "false"}, []).instance()
    instance = replace(
        instance,
        module="Follower",
        library=Library((tmp_path,)),
        directives=["INIT Begin", "NEXT Follow"],
    )
    with stepper.started(instance) as published:
        beginnings = published.initial()
        assert len(beginnings) == len(traces) >= 15
        for state, first in beginnings:
            trace = traces[first.state["depth"] - 1]
            for _ in trace.labels:
                [(state, _)] = published.steps_from(state)
            evidence = model.manifest.invariants[trace.about["invariant"]].evidence
            observed = members(published.evaluate_in(state, evidence))
            assert trace.about["evidence"][0] in observed, trace.name
