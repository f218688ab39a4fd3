"""One run of stimuli on a target, and the judge's verdict on its log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from realmcheck.design.dialect import Divergence
from realmcheck.design.port import Run
from realmcheck.errors import Undecided
from realmcheck.formats.log import FAILURES, MONITOR_STEPS, SCHEDULING, STIMULI, Event
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.echo import protocol_breach
from realmcheck.targets.target import Target
from realmcheck.testing.verdicts import Verdicts, digest_of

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
    # Whether wrong values came earlier, which `events` leaves out.
    follows_others: bool = False

    @property
    def at_fault(self) -> int:
        """The index of the stimulus that diverges. A target may stop before it echoes that."""
        *_, before, last = [Event(event="join")] * 2 + self.events
        under_way = before.awaits_answer or before.event in ("el3_call", *MONITOR_STEPS)
        return self.sent if last.event in FAILURES and not under_way else self.sent - 1

    @property
    def has_raced(self) -> bool:
        return any(event.event == "race" for event in self.events)

    @property
    def steps(self) -> int:
        return len(self.stimuli)


def tried(target: Target, judge: Judge, stimuli: Sequence[Event], tally: Tally) -> Trial:
    return judged(target, judge, stimuli, target.run(stimuli), tally)


def judged(
    target: Target,
    judge: Judge,
    stimuli: Sequence[Event],
    run: Run,
    tally: Tally,
    memory: Verdicts | None = None,
) -> Trial:
    """Up to the first divergence."""
    return next(trials_in(target, judge, stimuli, run, tally, memory))


def trials_in(
    target: Target,
    judge: Judge,
    stimuli: Sequence[Event],
    run: Run,
    tally: Tally,
    memory: Verdicts | None = None,
) -> Iterator[Trial]:
    """One for each divergence, and a last one without any if the judge gets to the end."""
    breach = protocol_breach(stimuli, run)
    sound = run.events[: breach[0]] if breach else run.events
    numbered = enumerate(sound, start=FIRST_EVENT_LINE)
    divergences: list[Divergence] = []
    doubt = run.error and Undecided(f"the target could not take a stimulus: {run.error}")
    # The judge sees the log alone, whatever stimuli it came of.
    digest = digest_of([], run) if memory and not breach else ""
    if memory and (remembered := memory.recall(digest)):
        divergences += remembered.divergences
        tally.add(remembered.tally)
    else:
        own = Tally()
        try:
            # All at once, since whoever takes a trial may ask the judge about another log.
            for divergence in judge.divergences(target.name, numbered, own, complete=not breach):
                divergences.append(divergence)
            if memory and digest:
                memory.note(digest, own, divergences)
        except Undecided as error:
            doubt = error
        tally.add(own)
    shown = list(run.events)
    waited = run.seconds >= min(_SLOW_SECONDS, target.timeout)
    for number, divergence in enumerate(divergences):
        yield _trial(stimuli, run, shown, divergence, follows_others=number > 0, waited=waited)
        if not divergence.passed:
            return
        at = divergence.line - FIRST_EVENT_LINE
        shown[at] = shown[at].without_values(divergence.kept)
    if doubt:
        raise doubt
    broken = Divergence(breach[0] + FIRST_EVENT_LINE, breach[1], BREACH) if breach else None
    yield _trial(stimuli, run, shown, broken, follows_others=bool(divergences), waited=waited)


def _trial(
    stimuli: Sequence[Event],
    run: Run,
    shown: list[Event],
    divergence: Divergence | None,
    *,
    follows_others: bool,
    waited: bool,
) -> Trial:
    events = shown[: divergence.line - FIRST_EVENT_LINE + 1] if divergence else shown
    if _is_racing(events):
        # The rest of the race belongs to its schedule.
        joins = (at for at in range(len(events), len(shown)) if shown[at].event == "join")
        events = shown[: next(joins, len(shown)) + 1]
    echoes = [at for at, event in enumerate(events) if event.event in STIMULI]
    skips = [at for at in run.skips if at < len(events)]
    # A skip at an index comes before the event there.
    fates = sorted([*((at, False) for at in skips), *((at, True) for at in echoes)])
    answered = [stimulus for stimulus, (_, ran) in zip(stimuli, fates, strict=False) if ran]
    slow = waited and any(event.event == "hang" for event in events[-1:])
    return Trial(events, answered, divergence, run.diagnostics, len(fates), slow, follows_others)


def _is_racing(events: list[Event]) -> bool:
    return next((e.event == "race" for e in reversed(events) if e.event in SCHEDULING), False)
