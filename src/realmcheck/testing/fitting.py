"""Turns plans into the stimuli that one firmware's answers lead to, and remembers the outcome.

A plan's stimuli follow from the answers alone. So while a firmware gives the answers that it gave
before, to the stimuli that were kept and to those that were taken back, no rehearsal is needed.
"""

import contextlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from realmcheck.design.port import Run
from realmcheck.errors import Undecided
from realmcheck.formats.log import Event
from realmcheck.formats.output import write_whole
from realmcheck.targets.target import Target
from realmcheck.testing.conversation import Rehearsals
from realmcheck.testing.scripts import Script
from realmcheck.testing.verdicts import digest_of


class Fitted(NamedTuple):
    script: Script
    # If it had to be run anyway.
    run: Run | None = None


class _Leg(NamedTuple):
    lines: list[str]
    # Of the lines and their answers.
    digest: str


class Fitter:
    def __init__(
        self,
        target: Target,
        file: Path | None = None,
        leaves_out: Callable[[Event], bool] = lambda _: False,
    ) -> None:
        """The file must be named after the plans and the header. Without one, nothing is kept."""
        self._target, self._file, self._leaves_out = target, file, leaves_out
        # By plan: its stimuli, and then each way that was tried and taken back.
        self._legs = _read(file) if file else {}
        self._changed = False

    def fitted(self, plans: Iterable[Script]) -> Iterator[Fitted]:
        """Other scripts than plans stay as they are."""
        with Rehearsals(self._target, self._leaves_out) as rehearsals:
            for plan in plans:
                try:
                    yield self._fitted(plan, rehearsals)
                except Undecided as error:
                    yield Fitted(replace(plan, lines=[], obstacle=str(error)))
        if self._file and self._changed:
            _write(self._file, self._legs)

    def forget(self) -> None:
        """From now on, it neither uses nor changes the file."""
        self._file, self._legs = None, {}

    def _fitted(self, plan: Script, rehearsals: Rehearsals) -> Fitted:
        if not (plan.suite and plan.suite.react) or plan.obstacle:
            return Fitted(plan)
        legs = self._legs.get(plan.name, [])
        runs = [self._target.run_lines(legs[0].lines)] if legs else []
        is_as_before = legs and digest_of(legs[0].lines, runs[0]) == legs[0].digest
        if is_as_before and all(self._leg(leg.lines) == leg for leg in legs[1:]):
            return Fitted(replace(plan, lines=legs[0].lines), runs[0])
        rehearsals.played(plan.suite.react, plan.stimuli)
        script = replace(plan, lines=rehearsals.lines[:])
        if not self._file:
            return Fitted(script)
        is_same = legs and legs[0].lines == script.lines
        run = runs[0] if is_same else self._target.run_lines(script.lines)
        kept = _Leg(script.lines, digest_of(script.lines, run))
        self._legs[plan.name], self._changed = [kept, *map(self._leg, rehearsals.detours)], True
        return Fitted(script, run)

    def _leg(self, lines: list[str]) -> _Leg:
        return _Leg(lines, digest_of(lines, self._target.run_lines(lines)))


def _read(file: Path) -> dict[str, list[_Leg]]:
    with contextlib.suppress(OSError, ValueError, TypeError, AttributeError, LookupError):
        lines, stored = json.loads(file.read_text())
        return {
            name: [_Leg([lines[n] for n in numbers], digest) for numbers, digest in legs]
            for name, legs in stored.items()
        }
    return {}


def _write(file: Path, plans: dict[str, list[_Leg]]) -> None:
    """With each distinct line once."""
    numbers: dict[str, int] = {}
    stored = {
        name: [([numbers.setdefault(s, len(numbers)) for s in lines], d) for lines, d in legs]
        for name, legs in plans.items()
    }
    write_whole(file, json.dumps([list(numbers), stored], separators=(",", ":")).encode())
