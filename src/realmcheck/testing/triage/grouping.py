"""Puts together the divergences that have one cause."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from realmcheck.design.dialect import Divergence
from realmcheck.judging.words import ASTRAY, FAILURE_WORDS
from realmcheck.testing.triage.causes import Sighting, Step, symptom_of

# In so many traces, a wrong answer to a valid call is no corner case.
_ROUTINE = 5
# So many commands seldom have a fault each that shows in the same way.
_WITNESSES = 3
# How the specification's names end, for conditions that say nothing of the state.
_OF_ARGUMENTS = "_align", "_bound", "_bound2", "_valid"

_Key = TypeVar("_Key")


@dataclass(eq=False)
class _Group:
    # The plainest is the first.
    sightings: list[Sighting]

    @property
    def divergence(self) -> Divergence:
        return self.sightings[0].divergence

    @property
    def is_common(self) -> bool:
        return len({sighting.name for sighting in self.sightings}) >= _ROUTINE

    @property
    def is_routine(self) -> bool:
        first = self.divergence
        is_plain = bool(first.subject) and not first.conditions and not first.shows_state
        return is_plain and self.is_common

    @property
    def is_about_arguments(self) -> bool:
        return any(name.endswith(_OF_ARGUMENTS) for name in self.divergence.conditions)

    @property
    def lead(self) -> Step | None:
        """The step that its sightings most often need last, without its arguments."""
        steps = (each.lead_up[0] for each in self.sightings if each.lead_up)
        counts = Counter(replace(step, arguments="") for step in steps if not step.refusal)
        return max(counts, key=counts.__getitem__, default=None)


def grouped(sightings: list[Sighting], answered: Container[str]) -> list[list[Sighting]]:
    """The plainest of each is its first.

    `answered` has what has got a right answer: a valid call as its command, and an invalid one as
    COMMAND.condition.
    """
    groups = _behind_refusals(_by_clue(sightings), answered)
    groups = _joined(groups, _check)
    groups = _joined(groups, _wrong_status)
    groups = _across_commands(groups)
    groups = _after_spoilers(groups, answered)
    groups = _with_common_panics(groups)
    return [group.sightings for group in groups]


def _joined(groups: Iterable[_Group], key_of: Callable[[_Group], Hashable]) -> list[_Group]:
    """Each joins the first with its key, unless that is false."""
    firsts: dict[Hashable, _Group] = {}
    for group, key in [(group, key_of(group) or group) for group in groups]:
        if firsts.setdefault(key, group) is not group:
            firsts[key].sightings += group.sightings
    return list(firsts.values())


def _united(groups: list[_Group], some: Container[_Group]) -> list[_Group]:
    return _joined(groups, lambda group: group in some)


def _check(group: _Group) -> Hashable:
    """Where a check is missing, whatever comes after it gives the answer."""
    first = group.divergence
    return first.conditions and not first.shows_state and (first.subject, first.conditions)


def _wrong_status(group: _Group) -> Hashable:
    """A missing check would also let some call through, so this is one exit with a wrong code."""
    first = group.divergence
    is_refusal = first.got.startswith("returns ERROR")
    is_uniform = all(each.divergence.got == first.got for each in group.sightings)
    return first.conditions and is_refusal and is_uniform and (first.subject, first.got)


def _shared(
    groups: list[_Group], keys_of: Callable[[_Group], Iterable[_Key]], fewest: int = _WITNESSES
) -> set[_Key]:
    """The keys that so many commands have."""
    commands = defaultdict(set)
    for group in groups:
        for key in keys_of(group):
            commands[key].add(group.divergence.subject)
    return {key for key, each in commands.items() if len(each) >= fewest}


def _across_commands(groups: list[_Group]) -> list[_Group]:
    """A check that several commands get wrong in one way is in code that they share."""

    def lapses_of(group: _Group) -> set[str]:
        plain = (s for s in group.sightings if not (s.culprit and s.culprit.refusal))
        fewest = len(group.divergence.conditions)
        return {
            lapse + each.panic
            for each in plain
            if len(each.divergence.conditions) == fewest
            for lapse in each.lapses
        }

    panicking = [group for group in groups if group.sightings[0].panic]
    for lapse in sorted(_shared(groups, lapses_of) | _shared(panicking, lapses_of, 2)):
        groups = _united(groups, [group for group in groups if lapse in lapses_of(group)])
    return groups


def _after_spoilers(groups: list[_Group], answered: Container[str]) -> list[_Group]:
    """If commands that work elsewhere go wrong after one step, that has spoilt the state."""

    def is_witness(group: _Group) -> bool:
        first = group.divergence
        cases = [f"{first.subject}.{name}" for name in first.conditions] or [first.subject]
        works = not first.shows_state and all(case in answered for case in cases)
        return (works or first.got == ASTRAY) and not group.is_about_arguments

    witnesses = [group for group in groups if is_witness(group)]
    # Corner cases of several commands all come after the groundwork, and yet are unrelated.
    telling = [g for g in witnesses if g.lead and (g.is_common or not g.lead.is_groundwork)]
    spoilers = _shared(witnesses, lambda g: [g.lead]) & _shared(telling, lambda g: [g.lead], 2)
    return _joined(groups, lambda g: g.lead in spoilers and not g.is_about_arguments and g.lead)


def _with_common_panics(groups: list[_Group]) -> list[_Group]:
    """What makes the valid calls of several commands panic does so to others."""
    plain = (s for group in groups for s in group.sightings if s.panic)
    kinds = _by_clue([sighting for sighting in plain if not sighting.divergence.conditions])
    for panic in sorted(_shared(kinds, lambda g: [g.sightings[0].panic] * g.is_routine)):
        same = (g for g in groups if any(each.panic == panic for each in g.sightings))
        groups = _united(groups, [group for group in same if not group.is_about_arguments])
    return groups


def _behind_refusals(groups: list[_Group], answered: Container[str]) -> list[_Group]:
    routine = sorted((g for g in groups if g.is_routine), key=lambda g: -len(g.sightings))

    def cover_of(group: _Group) -> _Group:
        covers = (g for g in routine if _covers(g.divergence, group.divergence, answered))
        return next(covers, group)

    covers = {group: cover_of(group) for group in groups}
    return _joined(sorted(groups, key=lambda g: covers[g] is not g), covers.__getitem__)


def _covers(refusal: Divergence, later: Divergence, answered: Container[str]) -> bool:
    """A check that refuses valid calls also answers for the checks after it.

    If no valid call gets past it, then the invalid ones that do show the same check, inverted.
    """
    if later.subject != refusal.subject or not later.conditions:
        return False
    is_masked = later.got == refusal.got and later.got not in FAILURE_WORDS.values()
    return is_masked or refusal.subject not in answered


def _by_clue(sightings: list[Sighting]) -> list[_Group]:
    """Each joins a group whose first shares a clue with it."""
    groups: list[_Group] = []
    by_clue: dict[str, _Group] = {}
    by_symptom: dict[str, _Group] = {}
    for sighting in sorted(sightings, key=_plainness):
        symptom = symptom_of(sighting.divergence)
        group = next((by_clue[clue] for clue in sighting.clues if clue in by_clue), None)
        if sighting.lead_up is None:
            group = group or by_symptom.get(symptom)
        if group is None:
            groups.append(group := _Group([]))
            by_clue |= dict.fromkeys(sighting.clues, group)
        by_symptom.setdefault(symptom, group)
        group.sightings.append(sighting)
    return groups


def _plainness(sighting: Sighting) -> tuple[bool, int, int, str]:
    conditions = len(sighting.divergence.conditions)
    return sighting.lead_up is None, max(conditions, 1), sighting.trial.steps, sighting.name
