"""Runs a diverging trace again with stimuli left out, to learn which of them matter."""

import bisect
import math
import time

from realmcheck.errors import Undecided
from realmcheck.formats.log import SCHEDULING, STIMULI, Event
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.target import Target
from realmcheck.testing.schedules import plainest
from realmcheck.testing.triage.causes import Sighting, Step, symptom_of, without_addresses
from realmcheck.testing.triage.trimming import trimmed
from realmcheck.testing.trials import BREACH, Trial, judged, trials_in

_SECONDS_FOR_SLOW_SHRINKING = 20
_PATIENCE = 0.1


class Investigator:
    def __init__(self, target: Target, judge: Judge) -> None:
        self._target = target
        self._judge = judge
        self._dialect = judge.dialect

    def can_be_retried(self, trial: Trial) -> bool:
        """A race's schedule fits only the very calls that it was made for."""
        return self._is_sound(trial) and not any(s.event in SCHEDULING for s in trial.stimuli)

    def _is_sound(self, trial: Trial) -> bool:
        is_judged = trial.divergence is not None and trial.divergence.cause != BREACH
        return is_judged and self._dialect.shrinkable and trial.steps > 0

    def sighting(self, name: str, trial: Trial, place: str, *, closely: bool = True) -> Sighting:
        assert trial.divergence
        closely = closely and self.can_be_retried(trial) and not trial.slow
        lead_up = self._lead_up(trial) if closely else None
        return Sighting(name, trial, trial.divergence, place, lead_up)

    def last_step(self, trial: Trial) -> str:
        calls = (event for event in reversed(trial.stimuli[:-1]) if event.awaits_answer)
        return next(map(self._dialect.subject, calls), "")

    def shrunk(self, trial: Trial, seconds: float = math.inf) -> Trial:
        """A trial with the same symptom. Given time, no single stimulus can be dropped from it.

        A race and what follows it stay as they are, for the sake of its schedule.
        """
        kinds = [stimulus.event for stimulus in trial.stimuli]
        start = kinds.index("race") + 1 if "race" in kinds else len(kinds)
        race = trial.stimuli[start:]
        if not self._is_sound(trial) or (race and trial.stimuli[start - 1].schedule is None):
            return trial
        limit = min(seconds, _SECONDS_FOR_SLOW_SHRINKING) if trial.slow else seconds
        deadline = time.monotonic() + limit
        best = self._hastily_shrunk(trial, deadline) if trial.slow and not race else trial

        def retry(stimuli: list[Event]) -> list[Event] | None:
            nonlocal best
            if time.monotonic() > deadline:
                return None
            if (again := (self._raced if race else self._again)(best, stimuli + race)) is None:
                return None
            best = again
            return stimuli

        trimmed(best.stimuli[:start], retry)
        return best

    def _hastily_shrunk(self, hang: Trial, deadline: float) -> Trial:
        """Takes a last stimulus that is merely slow for one that hangs, and waits only once."""
        patience = _PATIENCE + 3 * self._target.run(hang.stimuli[:-1]).seconds

        def stalling(stimuli: list[Event]) -> list[Event] | None:
            stalls = time.monotonic() < deadline and self._target.outlasts(stimuli, patience)
            return stimuli if stalls and not self._target.outlasts(stimuli[:-1], patience) else None

        return self._again(hang, trimmed(hang.stimuli, stalling)) or hang

    def _raced(self, trial: Trial, stimuli: list[Event]) -> Trial | None:
        """The trial of another set-up, if the same race then ends in the same symptom."""
        run = self._target.run(stimuli)
        if run.error or _outline(trial.events[-1]) not in map(_outline, run.events[-2:]):
            return None
        try:
            again = judged(self._target, self._judge, stimuli, run, Tally())
            again = plainest(self._target, self._judge, stimuli, again)
        except Undecided:
            return None
        assert trial.divergence
        same = again.divergence and symptom_of(again.divergence) == symptom_of(trial.divergence)
        return again if same and again.sent == len(stimuli) else None

    def _again(self, trial: Trial, stimuli: list[Event]) -> Trial | None:
        """The trial of other stimuli, if the last of them has the same symptom."""
        run = self._target.run(stimuli)
        if _outline(trial.events[-1]) not in map(_outline, _last_exchange(run.events)):
            return None  # Most candidates end here, at no cost to the judge.
        try:
            trials = trials_in(self._target, self._judge, stimuli, run, Tally())
            # Wrong values that came before it may have to stay.
            again = next(t for t in trials if t.sent == len(stimuli) or not trial.follows_others)
        except (Undecided, StopIteration):
            return None
        assert trial.divergence
        same = again.divergence and symptom_of(again.divergence) == symptom_of(trial.divergence)
        return again if same and again.sent == len(stimuli) else None

    def _without(self, trial: Trial, places: set[int] | range) -> Trial | None:
        if not places:
            return trial
        return self._again(trial, [s for n, s in enumerate(trial.stimuli) if n not in places])

    def _lead_up(self, trial: Trial) -> list[Step]:
        """A refused call that the symptom needs, or else the last steps that it needs."""
        assert trial.divergence
        steps = self._steps_in(trial)
        refusals = [n for n, step in enumerate(steps) if step and step.refusal]
        plain = self._without(trial, set(refusals))
        if plain:
            return self._last_needed(plain, 2 if trial.divergence.shows_state else 1)
        # The first refusal after which all the others can go.
        first = bisect.bisect_left(
            range(1, len(refusals)),
            True,
            key=lambda n: bool(self._without(trial, set(refusals[n:]))),
        )
        return [step for step in [steps[refusals[first]]] if step]

    def _last_needed(self, trial: Trial, count: int) -> list[Step]:
        """From the end backwards, drops steps with whatever follows each, or else alone."""
        steps = self._steps_in(trial)
        places = [n for n, step in enumerate(steps) if step]
        needed: list[Step] = []
        end, size = len(steps), 1
        while places and len(needed) < count:
            size = min(size, len(places))
            start = places[-size]
            again = self._without(trial, range(start, end))
            if not again and (size > 1 or end > start + 1):
                again = self._without(trial, set(places[-size:]))
            if again:
                trial, end, places, size = again, start, places[:-size], size * 2
            elif size > 1:
                size //= 2
            elif step := steps[end := places.pop()]:
                needed.append(step)
        return needed

    def _steps_in(self, trial: Trial) -> list[Step | None]:
        """For each stimulus but the last, the step that it is, or None if it can be no culprit."""
        following = [*trial.events[1:], None]
        return [
            self._step(event, answer)
            for event, answer in zip(trial.events, following, strict=True)
            if event.event in STIMULI
        ][:-1]

    def _step(self, event: Event, answer: Event | None) -> Step | None:
        if not (event.awaits_answer or event.event in ("el3_call", "agent")):
            return None
        name = self._dialect.subject(event)
        returned = event.event == "call" and answer and answer.event == "return"
        status = self._dialect.refusal_in(answer) if answer and returned else 0
        if name in self._dialect.go_betweens and not status:
            return None
        told = without_addresses(self._dialect.in_words(event))
        refusal = hex(status) if status else ""
        family, is_groundwork = self._dialect.family(event), name in self._dialect.groundwork
        return Step(name, f"{told} {event.esr:x}", refusal, family, is_groundwork)


def _outline(event: Event) -> tuple[object, ...]:
    return event.event, event.fault, event.x[:1] if event.event == "return" else None


def _last_exchange(events: list[Event]) -> list[Event]:
    last = next((n for n in range(len(events) - 1, 0, -1) if events[n].event in STIMULI), 0)
    return events[last:]
