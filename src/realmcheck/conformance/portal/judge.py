"""Asks PortalJudge.tla about each request of a log, and compares what the firmware answered."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from realmcheck.conformance.designs import Rulings, divergence_at, in_words, wrong_outcome
from realmcheck.conformance.judge import CALLS, Divergence, Referee, Tally
from realmcheck.conformance.lift import FAILURES
from realmcheck.conformance.portal import layout, model
from realmcheck.conformance.portal.exchanges import Exchange, exchanges
from realmcheck.conformance.portal.lift import Lifted, Lifter, Move, Reply, Scaffolding, call_name
from realmcheck.engines.stepper import Stepper
from realmcheck.errors import Undecided
from realmcheck.formats.interface import coverage_of
from realmcheck.formats.log import REALM_STIMULI, Header, Numbered
from realmcheck.formats.values import Record, members

_DIGEST_WORDS = 4


@dataclass
class _Reading:
    """What the judge has made of a log so far."""

    state: int
    tally: Tally
    complete: bool
    lifter: Lifter = field(default_factory=Lifter)
    # Each Realm's device log as it last read it, and whose has changed in the model since.
    digests: dict[int, tuple[int, ...]] = field(default_factory=dict)
    changed_logs: set[int] = field(default_factory=set)
    # The Realms in an RSI_HOST_CALL, and the word that each was last answered; "" for any.
    calling: set[int] = field(default_factory=set)
    replies: dict[int, str] = field(default_factory=dict)


class PortalJudge(Referee):
    def __init__(self, header: Header, stepper: Stepper) -> None:
        self.header = header
        self._rulings = Rulings(stepper, "NoRequest")

    def divergences(
        self, source: Path | str, events: Iterable[Numbered], tally: Tally, *, complete: bool
    ) -> Iterator[Divergence]:
        reading = _Reading(self._rulings.boot, tally, complete)
        for exchange in exchanges(events):
            event, answer = exchange.stimulus, exchange.answer
            if answer is None and not complete:
                tally.unjudged += 1
            elif answer is None or answer.event in FAILURES:
                got = f"a {answer.event}" if answer else "no answer"
                yield divergence_at(exchange.last_line, f"{_subject(exchange)} ends in {got}.")
                return
            else:
                tally.calls += event.event in CALLS
                try:
                    for lifted in reading.lifter.lift(exchange):
                        if wrong := self._mistake(reading, exchange, lifted):
                            yield divergence_at(exchange.last_line, wrong)
                            return
                except Undecided as error:
                    raise Undecided(f"line {exchange.line} cannot be judged: {error}") from error

    def _mistake(self, reading: _Reading, exchange: Exchange, lifted: Lifted) -> str | None:
        subject = _subject(exchange)
        if isinstance(lifted, Move):
            wrong = self._mistake_in_move(reading, exchange, lifted)
            subject = in_words(lifted.request)
        elif isinstance(lifted, Scaffolding):
            if exchange.granted == lifted.must_succeed:
                return None
            outcome = (
                "is refused" if lifted.must_succeed else "succeeds for a Realm that was refused"
            )
            return f"{subject}, a step in building a Realm, {outcome}."
        elif isinstance(lifted, Reply):
            wrong = _wrong_word(reading, reading.replies.get(lifted.realm, "0x0"), lifted.value)
        else:
            went = "goes to the Host" if exchange.returned else "does not go to the Host"
            wrong = f"{went}, unlike in the model"
        pieces = reading.lifter.dismantled
        if wrong and pieces and not subject.startswith("REALM_DESTROY"):
            raise Undecided(f"Realm {min(pieces)} is in pieces, and the model has it whole")
        return wrong and f"{subject} {wrong}."

    def _mistake_in_move(self, reading: _Reading, exchange: Exchange, move: Move) -> str | None:
        name, realm = move.request["name"], move.request.get("realm", 0)
        stored = hex(move.value or 0) if name == "WRITE" else ""
        ruling = self._rulings.on(reading.state, move.request, move.granted, stored)
        failed = sorted(members(ruling["failed"]))
        by_realm = exchange.stimulus.event in REALM_STIMULI or name == "REALM_CREATE"
        if move.granted and failed == ["impossible"] and by_realm:
            raise Undecided(f"in the model, nobody can ask for {in_words(move.request)} here")
        if wrong := wrong_outcome(ruling, granted=move.granted):
            return wrong
        if move.granted or failed:
            reading.tally.hit.update(coverage_of(name, failed, []))
        reading.state = ruling["next"]
        reading.changed_logs.update(members(ruling["logs"]))
        if not move.granted:
            return None

        if move.exit_written not in (None, ruling["writesExit"]):
            done = "writes" if move.exit_written else "does not write"
            return f"{done} the run page, unlike in the model"
        if name == "REC_EXIT" and call_name(exchange.stimulus) == "HOST_CALL":
            reading.calling.add(realm)
        if name == "REC_ENTER":
            return _wrong_entry(reading, exchange, move, ruling)
        if name == "READ":
            return _wrong_word(reading, ruling["word"], move.value)
        return _wrong_log(reading, exchange, realm) if name == "READ_LOG" else None


def _subject(exchange: Exchange) -> str:
    event = exchange.stimulus
    if event.event in FAILURES:
        return "The log"
    return call_name(event) if event.event in ("call", "realm_call") else event.name or event.event


def _left_out(reading: _Reading, what: str) -> str | None:
    reading.tally.unjudged += not reading.complete
    return f"leaves out {what}" if reading.complete else None


def _wrong_word(reading: _Reading, expected: str, value: int | None) -> str | None:
    if value is None:
        return _left_out(reading, "the value")
    reading.tally.unjudged += not expected
    return (
        f"gives {value:#x}, but the model has {expected}"
        if expected not in ("", hex(value))
        else None
    )


def _wrong_entry(reading: _Reading, exchange: Exchange, move: Move, ruling: Record) -> str | None:
    realm, page = move.request["realm"], move.request["page"]
    if realm in reading.calling:
        reading.calling.remove(realm)
        reading.replies[realm] = ruling["word"] if page in ("", *layout.PAGES) else ""
    if not ruling["notified"]:
        return None
    if not exchange.answer or len(exchange.answer.x) <= layout.NOTICE_REGISTER:
        return _left_out(reading, "the notices")
    expected = sum(1 << layout.DEVICES.index(device) for device in members(ruling["wanted"]))
    got = exchange.answer.x[layout.NOTICE_REGISTER]
    return (
        None if got == expected else f"gives the notices {got:#x}, but the model has {expected:#x}"
    )


def _wrong_log(reading: _Reading, exchange: Exchange, realm: int) -> str | None:
    digest = exchange.answer.x[1 : 1 + _DIGEST_WORDS] if exchange.answer else ()
    if len(digest) < _DIGEST_WORDS:
        return _left_out(reading, "the measurement")
    changed = digest != reading.digests.get(realm, (0,) * _DIGEST_WORDS)
    expected = realm in reading.changed_logs
    reading.digests[realm] = digest
    reading.changed_logs.discard(realm)
    if changed == expected:
        return None
    if changed:
        return "gives a new measurement, but the model's log has not changed"
    return "gives the same measurement as before, but the model's log has changed"


@contextlib.contextmanager
def judge_for(header: Header, *, long_logs: bool = False) -> Iterator[PortalJudge]:
    if not layout.fits(header):
        raise Undecided("the header is not that of the machine in docs/portal-firmware.md")
    with model.started(brief=not long_logs) as stepper:
        yield PortalJudge(header, stepper)
