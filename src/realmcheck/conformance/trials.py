"""One run of stimuli on a target, and the judge's verdict on its log."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from realmcheck.conformance.echo import protocol_breach
from realmcheck.conformance.judge import Divergence, Referee, Tally
from realmcheck.conformance.target import Run, Target
from realmcheck.errors import Undecided
from realmcheck.formats.log import SCHEDULING, STIMULI, Event

FIRST_EVENT_LINE = 2
BREACH = "The target breaks the protocol"

# The kit takes 3 seconds to give up on firmware that spins.
_SLOW_SECONDS = 2.5


@dataclass(frozen=True)
class Trial:
    # The log, up to the line that the model refuses.
    events: list[Event]
    # Those that the log answers.
    stimuli: list[Event]
    divergence: Divergence | None
    diagnostics: str = ""
    # How many of the stimuli that were sent lie behind `events`, skipped ones included.
    sent: int = 0
    # Whether it ended in a hang that had to be waited for.
    slow: bool = False

    @property
    def steps(self) -> int:
        return len(self.stimuli)


def tried(target: Target, judge: Referee, stimuli: Sequence[Event], tally: Tally) -> Trial:
    started = time.monotonic()
    run = target.run(stimuli)
    return judged(target, judge, stimuli, run, tally, seconds=time.monotonic() - started)


def judged(
    target: Target,
    judge: Referee,
    stimuli: Sequence[Event],
    run: Run,
    tally: Tally,
    *,
    seconds: float = 0.0,
) -> Trial:
    """`seconds` is how long the target took."""
    breach = protocol_breach(stimuli, run)
    sound = run.events[: breach[0]] if breach else run.events
    numbered = enumerate(sound, start=FIRST_EVENT_LINE)
    divergence = judge.first_divergence(target.name, numbered, tally, complete=not breach)
    if divergence is None and run.error:
        raise Undecided(f"the target could not take a stimulus: {run.error}")
    if divergence is None and breach:
        divergence = Divergence(breach[0] + FIRST_EVENT_LINE, breach[1], BREACH)
    events = run.events[: divergence.line - FIRST_EVENT_LINE + 1] if divergence else run.events
    if _is_racing(events):
        # The rest of the race belongs to its schedule.
        joins = (at for at in range(len(events), len(run.events)) if run.events[at].event == "join")
        events = run.events[: next(joins, len(run.events)) + 1]
    echoes = [at for at, event in enumerate(events) if event.event in STIMULI]
    skips = [at for at in run.skips if at < len(events)]
    # A skip at an index comes before the event there.
    fates = sorted([*((at, False) for at in skips), *((at, True) for at in echoes)])
    answered = [stimulus for stimulus, (_, ran) in zip(stimuli, fates, strict=False) if ran]
    slow = seconds > _SLOW_SECONDS and any(event.event == "hang" for event in events[-1:])
    return Trial(events, answered, divergence, run.diagnostics, len(fates), slow)


def _is_racing(events: list[Event]) -> bool:
    return next((e.event == "race" for e in reversed(events) if e.event in SCHEDULING), False)
