"""Asks NanoZoneJudge.tla about each line of a log, and compares what the firmware did."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from realmcheck.conformance.designs import Rulings, divergence_at, in_words, wrong_outcome
from realmcheck.conformance.judge import Divergence, Referee, Tally
from realmcheck.conformance.lift import FAILURES
from realmcheck.conformance.nanozone import layout, model
from realmcheck.conformance.nanozone.moves import lifted
from realmcheck.engines.stepper import Stepper
from realmcheck.errors import Undecided
from realmcheck.formats.interface import coverage_of
from realmcheck.formats.log import Event, Header, Numbered
from realmcheck.formats.values import Record, members

_OBSERVATIONS = ("READ", "READ_REGISTER", "WHERE")


@dataclass
class _Reading:
    """What the judge has made of a log so far."""

    state: int
    tally: Tally
    complete: bool
    # The last value that was stored to each page.
    stored: dict[str, int] = field(default_factory=dict)


class NanoZoneJudge(Referee):
    def __init__(self, header: Header, stepper: Stepper) -> None:
        self.header = header
        self._rulings = Rulings(stepper, "NoMove")

    def divergences(
        self, source: Path | str, events: Iterable[Numbered], tally: Tally, *, complete: bool
    ) -> Iterator[Divergence]:
        reading = _Reading(self._rulings.boot, tally, complete)
        for line, event in events:
            if event.event in FAILURES:
                yield divergence_at(line, f"The log ends in a {event.event}.")
                return
            if not (found := lifted(event)):
                raise Undecided(
                    f"line {line} cannot be judged: it is none of the moves in "
                    "docs/nanozone-firmware.md"
                )
            move, value = found
            if (move["name"], move.get("page"), value) == ("WRITE", "code", 0):
                raise Undecided(
                    f"line {line} cannot be judged: in the model, every write changes the code"
                )
            tally.calls += 1
            if wrong := self._mistake(reading, event, move, value):
                yield divergence_at(line, f"{in_words(move)} {wrong}.")
                return

    def _mistake(
        self, reading: _Reading, event: Event, move: Record, value: int | None
    ) -> str | None:
        granted = not event.fault
        ruling = self._rulings.on(reading.state, move, granted)
        if wrong := wrong_outcome(ruling, granted=granted):
            return wrong
        failed = sorted(members(ruling["failed"]))
        if granted or failed:
            reading.tally.hit.update(coverage_of(move["name"], failed, []))
        reading.state = ruling["next"]
        if granted and value is not None:
            reading.stored[ruling["page"]] = value
        if not granted or move["name"] not in _OBSERVATIONS:
            return None

        expected = _expected(reading, move["name"], ruling)
        if event.value is None and reading.complete:
            return "leaves out the value"
        if event.value is None or expected is None:
            reading.tally.unjudged += 1
        elif event.value != expected:
            return f"gives {event.value:#x}, but the model has {expected:#x}"
        return None


def _expected(reading: _Reading, name: str, ruling: Record) -> int | None:
    if name == "WHERE":
        place = ruling["place"]
        return int(ruling["domain"]) if place == "domain" else layout.PLACES[place]
    if ruling["zero"]:
        # The model's guarded control stack has no return addresses on it.
        return None if ruling["page"] == "gcs" else 0
    return reading.stored.get(ruling["page"])


@contextlib.contextmanager
def judge_for(header: Header, *, long_logs: bool = False) -> Iterator[NanoZoneJudge]:
    if not layout.fits(header):
        raise Undecided("the header is not that of the machine in docs/nanozone-firmware.md")
    with model.started(brief=not long_logs) as stepper:
        yield NanoZoneJudge(header, stepper)
