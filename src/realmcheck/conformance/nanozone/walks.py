"""Seeded walks through the model, from its prepared states, that prefer what is new."""

import random
from collections.abc import Iterable, Iterator

from realmcheck.conformance.designs import Kind, Walk, kind_of
from realmcheck.conformance.nanozone import layout, model
from realmcheck.conformance.nanozone.detours import DETOURS
from realmcheck.conformance.nanozone.moves import SHAPES, move, moves_named
from realmcheck.engines.search import Progress
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.values import Record, members

_STARTS = ("boot", "loaded", "one_zone", "domains", "secret", "served")
_ROUNDS = 3
_STEPS = 20
_STEPS_AFTER_DETOUR = 3
# How many moves are drawn for each step.
_CHOICES = 12

_DRAWN = [name for name in SHAPES if name not in ("READ", "READ_REGISTER", "WHERE", "PEER_STORE")]
# The prepared states have four domains, and one more can be allocated.
_DOMAINS = 5


def generate(progress: Progress) -> Iterator[Trace]:
    plans = [(name, start, detour) for name, (start, detour) in DETOURS.items()]
    plans += [(start, start, []) for start in _STARTS * _ROUNDS]
    seen: set[Kind] = set()
    with model.started() as stepper:
        for number, (name, start, detour) in enumerate(plans, start=1):
            progress(f"walk {number} of {len(plans)}")
            walk = _Walk(stepper, "NoMove", random.Random(number), seen)
            yield Trace(
                layout.MODEL, f"{layout.MODEL}-{number:03}-{name}", walk.steps_from(start, detour)
            )


class _Walk(Walk):
    def steps_from(self, start: str, detour: list[Record]) -> list[Step]:
        for each in self._stepper.evaluate("Script", start):
            self._take(each)
        for each in detour:
            self._take_and_probe(each)
        for _ in range(_STEPS_AFTER_DETOUR if detour else _STEPS):
            self._step()
        self._read_by_all(layout.WORDS)
        return self._steps

    def _step(self) -> None:
        changes: list[Record] = []
        for _ in range(_CHOICES):
            drawn = self._drawn()
            outcome = self._try(drawn)
            if kind_of(drawn, outcome) not in self._seen:
                self._take_and_probe(drawn)
                changes.clear()
            elif outcome["changes"] and drawn["name"] != "END_PROCESS":
                changes.append(drawn)
        if changes:
            self._take_and_probe(self._dice.choice(changes))

    def _drawn(self) -> Record:
        choices = moves_named(self._dice.choice(_DRAWN))
        return self._dice.choice([each for each in choices if each.get("domain", 0) <= _DOMAINS])

    def _read_by_all(self, pages: Iterable[str]) -> None:
        for page in pages:
            for agent in layout.AGENTS:
                self._add(move("READ", agent, page))

    def _take_and_probe(self, taken: Record) -> None:
        """Everyone reads what a move may have opened. No probe changes the model's state."""
        refused = members(self._try(taken)["failed"])
        self._take(taken)
        named = [taken["page"]] if "page" in taken else []
        if refused or taken["name"] in ("MAP", "WRITE", "TAMPER", "RESERVE_SLOT", "BACK_UP"):
            self._read_by_all(named)
            return
        self._read_by_all(dict.fromkeys([*named, *layout.ZONE_PAGES, "heap"]))
        if taken["name"] == "INTERRUPT":
            self._add(move("READ_REGISTER", taken["core"]))
        if taken["name"] == "RESUME":
            self._add(move("RETURN", taken["core"], 1))
            self._add(move("CALL", taken["core"], 1, "gate", 1))
