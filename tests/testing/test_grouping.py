"""Which symptoms are one entry, and which stay apart."""

from types import SimpleNamespace

import pytest

from realmcheck.design.dialect import Divergence
from realmcheck.judging.words import symptom
from realmcheck.testing.triage.causes import Sighting, Step
from realmcheck.testing.triage.grouping import grouped

ACCEPTS, REFUSES, WRONG = "returns SUCCESS", "returns ERROR_INPUT", "gives a wrong x1"


def seen(command, got, *conditions, after="", traces=1, shows="", panic="", said=""):
    cause = symptom(command, conditions, got)
    divergence = Divergence(1, cause, cause, conditions, got, shows, subject=command)
    trial = SimpleNamespace(
        steps=1, diagnostics=f"target: panic on CPU 0: {panic}" if panic else said
    )
    lead_up = [Step(after, "", is_groundwork=after == "START")] if after else []
    return [Sighting(f"trace {n}", trial, divergence, cause, lead_up) for n in range(traces)]


def each(commands, *rest, **more):
    return [sighting for command in commands for sighting in seen(command, *rest, **more)]


CASES = {
    "a missing check, whatever answers": (
        1,
        seen("A", ACCEPTS, "a_bound") + seen("A", "crashes", "a_bound"),
    ),
    "two missing checks": (2, seen("A", ACCEPTS, "a_bound") + seen("A", ACCEPTS, "b_bound")),
    "one wrong status": (1, seen("A", REFUSES, "a_bound") + seen("A", REFUSES, "b_bound")),
    "a wrong status and a missing check": (
        2,
        seen("A", REFUSES, "a") + seen("A", REFUSES, "b") + seen("A", ACCEPTS, "b"),
    ),
    "one check in two commands": (2, each("AB", ACCEPTS, "a_align")),
    "one check in three": (1, each("ABC", ACCEPTS, "a_align")),
    "one panic at one check": (1, each("AB", "crashes", "a_bound", panic="table.c:7")),
    "two assertions with one symptom": (
        2,
        seen("A", "crashes", after="B", said="rmm: lib/a.c:7: walk: Assertion `n' failed.")
        + seen("A", "crashes", after="B", said="lib/a.c:9:3: runtime error: shift"),
    ),
    "three refusals after one step": (1, each("ABC", REFUSES, after="FOLD")),
    "two refusals after one step": (2, each("AB", REFUSES, after="FOLD")),
    "three commands that never work": (3, each("XYZ", REFUSES, after="FOLD")),
    "three corner cases after the groundwork": (3, each("ABC", REFUSES, after="START")),
    "spoilt groundwork": (1, each("ABC", REFUSES, after="START", traces=5)),
    "a missing check beside spoilt state": (
        2,
        each("ABC", REFUSES, after="FOLD") + seen("X", ACCEPTS, "a_align", after="FOLD"),
    ),
    "two wrong results after the groundwork": (
        2,
        each("AB", WRONG, after="START", shows="results"),
    ),
    "two wrong results after one step": (1, each("AB", WRONG, after="FOLD", shows="results")),
    "two calls wrongly completed": (
        2,
        seen("A", WRONG, after="B", shows="completion")
        + seen("A", WRONG, after="C", shows="completion"),
    ),
    "one panic all over": (1, each("XYZ", "crashes", traces=5, panic="no table")),
    "three locks that are seldom left": (3, each("XYZ", "crashes", panic="a lock is held")),
}


@pytest.mark.parametrize(("entries", "sightings"), CASES.values(), ids=CASES)
def test_the_entries(entries, sightings):
    groups = grouped(sightings, {"A", "B", "C"})
    assert len(groups) == entries
    assert sorted(id(each) for group in groups for each in group) == sorted(map(id, sightings))


@pytest.mark.parametrize(("answered", "entries"), [({"X"}, 2), (set(), 1)])
def test_a_wrong_success_joins_a_refusal_only_if_no_valid_call_escapes_that(answered, entries):
    refusals = seen("X", REFUSES, traces=5)
    [masked], [passed] = seen("X", REFUSES, "late_check"), seen("X", ACCEPTS, "other_check")
    groups = grouped([passed, masked, *refusals], answered)
    assert len(groups) == entries
    assert any(group[0] is refusals[0] and masked in group for group in groups)
    assert len(grouped([passed, masked, refusals[0]], answered)) == 3
