"""Puts together the divergences that have one cause."""

from collections.abc import Container

from realmcheck.judging.words import FAILURE_WORDS
from realmcheck.testing.triage.causes import Sighting, symptom_of

# In so many traces, a wrong answer to a valid call is no corner case.
_ROUTINE = 5


def grouped(sightings: list[Sighting], succeeded: Container[str]) -> list[list[Sighting]]:
    """The plainest of each is its first. `succeeded` has the commands that have rightly done so."""
    groups = _by_clue(sightings)
    routine = sorted(filter(_is_routine, groups), key=len, reverse=True)
    kept = []
    for group in groups:
        cover = next((each for each in routine if _covers(each[0], group[0], succeeded)), group)
        if cover is group:
            kept.append(group)
        else:
            cover += group
    return kept


def _is_routine(group: list[Sighting]) -> bool:
    first = group[0].divergence
    is_plain = bool(first.subject) and not first.conditions and not first.shows_state
    return is_plain and len({sighting.name for sighting in group}) >= _ROUTINE


def _covers(plain: Sighting, other: Sighting, succeeded: Container[str]) -> bool:
    """A check that refuses valid calls also answers for the checks after it.

    If no valid call gets past it, then the invalid ones that do show the same check, inverted.
    """
    refusal, later = plain.divergence, other.divergence
    if later.subject != refusal.subject or not later.conditions:
        return False
    is_masked = later.got == refusal.got and later.got not in FAILURE_WORDS.values()
    return is_masked or refusal.subject not in succeeded


def _by_clue(sightings: list[Sighting]) -> list[list[Sighting]]:
    """Each joins a group whose first shares a clue with it."""
    groups: list[list[Sighting]] = []
    by_clue: dict[str, list[Sighting]] = {}
    by_symptom: dict[str, list[Sighting]] = {}
    for sighting in sorted(sightings, key=_plainness):
        symptom = symptom_of(sighting.divergence)
        group = next((by_clue[clue] for clue in sighting.clues if clue in by_clue), None)
        if sighting.lead_up is None:
            group = group or by_symptom.get(symptom)
        if group is None:
            groups.append(group := [])
            by_clue |= dict.fromkeys(sighting.clues, group)
        by_symptom.setdefault(symptom, group)
        group.append(sighting)
    return groups


def _plainness(sighting: Sighting) -> tuple[bool, int, int, str]:
    conditions = len(sighting.divergence.conditions)
    return sighting.lead_up is None, max(conditions, 1), sighting.trial.steps, sighting.name
