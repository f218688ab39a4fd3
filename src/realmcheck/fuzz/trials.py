"""Runs stimuli on the target and asks the judge, and shrinks those that diverge."""

import re
import time
from dataclasses import dataclass

from realmcheck.conformance.echo import protocol_breach
from realmcheck.conformance.judge import Divergence, Referee, Tally
from realmcheck.conformance.lift import FAILURES, awaits_answer
from realmcheck.conformance.platform import MONITOR_STEPS
from realmcheck.conformance.target import Run, Target
from realmcheck.conformance.trimming import trimmed
from realmcheck.errors import Undecided
from realmcheck.formats.log import STIMULI, Event

_FIRST_EVENT_LINE = 2


@dataclass(frozen=True)
class Trial:
    """The stimuli and the log end at the divergence, if there is one."""

    stimuli: list[Event]
    events: list[Event]
    tally: Tally
    divergence: Divergence | None = None
    diagnostics: str = ""
    # A target may stop before it echoes the stimulus at fault, which is then added to the log.
    echoed: bool = True

    @property
    def cause(self) -> str | None:
        return re.sub("0x[0-9a-f]+", "", self.divergence.explanation) if self.divergence else None

    @property
    def allowed_events(self) -> list[Event]:
        return self.events[: self.divergence.line - _FIRST_EVENT_LINE if self.divergence else None]


def _stopped_while_idle(events: list[Event]) -> bool:
    *before, last = events
    busy = any(awaits_answer(e) or e.event in ("el3_call", *MONITOR_STEPS) for e in before[-1:])
    return last.event in FAILURES and not busy


def _ending(events: list[Event]) -> list[tuple[object, ...]]:
    """An outline of the last stimulus and what followed it."""
    start = max((n for n, event in enumerate(events) if event.event in STIMULI), default=0)
    return [
        (event.event, event.fault, bool(event.value), event.event == "return" and event.x[0])
        for event in events[start:]
    ]


class _OutOfTime(Exception):
    pass


class Bench:
    def __init__(self, target: Target, judge: Referee) -> None:
        self.target = target
        self._judge = judge

    def trial(self, stimuli: list[Event]) -> Trial:
        return self._judged(stimuli, self.target.run(stimuli))

    def _judged(self, stimuli: list[Event], run: Run) -> Trial:
        tally = Tally()
        breach = protocol_breach(stimuli, run)
        sound = run.events[: breach[0]] if breach else run.events
        divergence = self._judge.first_divergence(
            self.target.name, enumerate(sound, start=_FIRST_EVENT_LINE), tally, complete=not breach
        )
        refused = divergence is not None
        if divergence is None and run.error:
            raise Undecided(f"the target could not take a stimulus: {run.error}")
        if divergence is None and breach:
            divergence = Divergence(breach[0] + _FIRST_EVENT_LINE, breach[1])
        if divergence is None:
            return Trial(stimuli, run.events, tally)
        events = run.events[: divergence.line - _FIRST_EVENT_LINE + 1]
        taken = sum(event.event in STIMULI for event in events)
        taken += sum(skip < len(events) for skip in run.skips)
        echoed = refused and not _stopped_while_idle(events)
        added = [] if echoed else stimuli[taken : taken + 1]
        return Trial(
            stimuli[:taken] + added, events + added, tally, divergence, run.diagnostics, echoed
        )

    def shrunk(self, failed: Trial, seconds: float) -> tuple[Trial, str | None]:
        """A short trial with the same cause, and what kept it from being shorter."""
        deadline = time.monotonic() + seconds
        best = failed

        def diverging(stimuli: list[Event]) -> list[Event] | None:
            nonlocal best
            if time.monotonic() >= deadline:
                raise _OutOfTime
            run = self.target.run(stimuli)
            # The judge is slow, and most attempts already end in another way.
            ending = _ending(best.events) if best.echoed else []
            if _ending(run.events)[: len(ending)] != ending:
                return None
            try:
                trial = self._judged(stimuli, run)
            except Undecided:
                return None
            if trial.cause != failed.cause:
                return None
            best = trial
            return trial.stimuli

        try:
            if not diverging(failed.stimuli):
                return failed, "it did not happen again"
            trimmed(best.stimuli, diverging)
        except _OutOfTime:
            return best, "shrinking ran out of time"
        return best, None
