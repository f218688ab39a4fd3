"""Every divergence of a trace, so that one defect does not hide the next."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from realmcheck.design.port import Run
from realmcheck.formats.log import SCHEDULING, Event, line_of
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.target import Target
from realmcheck.testing.triage.causes import symptom_of
from realmcheck.testing.trials import BREACH, Trial, trials_in
from realmcheck.testing.verdicts import Verdicts

_MOST_RUNS = 1000


@dataclass(frozen=True)
class Occurrence:
    trial: Trial
    # All that was sent in that run.
    stimuli: list[Event]
    # Stands for its symptom, and for the whole trace's stimuli as far as this one.
    place: str

    @property
    def stimulus(self) -> Event:
        return self.stimuli[min(max(self.trial.at_fault, 0), len(self.stimuli) - 1)]


class Examination:
    """The judge goes on past a wrong value. After any other divergence the trace is run again:
    without the stimulus at fault or, if it has raced, with its racers in turn.
    """

    def __init__(
        self,
        target: Target,
        judge: Judge,
        stimuli: list[Event],
        run: Run,
        memory: Verdicts | None = None,
        leaves_out: Callable[[Event], bool] = lambda _: False,
    ) -> None:
        self._leaves_out = leaves_out
        self._memory = memory
        self._target = target
        self._judge = judge
        self._stimuli = stimuli
        self._run = run
        self._digests = [b""]
        # Those of the last run, as far as it was judged.
        self.tally = Tally()
        self.events: list[Event] = []
        # How many stimuli lie beyond the last occurrence that has been taken.
        self.unexamined = 0

    def __iter__(self) -> Iterator[Occurrence]:
        kept, run, seen = list(range(len(self._stimuli))), self._run, set()
        stimuli = self._stimuli
        for _ in range(_MOST_RUNS):
            self.tally = Tally()
            for trial in trials_in(
                self._target, self._judge, stimuli, run, self.tally, self._memory
            ):
                self.events, self.unexamined = trial.events, len(kept) - trial.sent
                if not trial.divergence:
                    self.unexamined = 0
                    return
                at = min(max(trial.at_fault, 0), len(kept) - 1)
                facts = self._digest_up_to(kept[at]) + symptom_of(trial.divergence).encode()
                if (place := hashlib.sha256(facts).hexdigest()[:12]) not in seen:
                    seen.add(place)
                    yield Occurrence(trial, stimuli, place)
            if not self.unexamined or (trial.divergence and trial.divergence.cause == BREACH):
                return
            if trial.has_raced:
                kept = [n for n in kept if self._stimuli[n].event not in SCHEDULING]
            else:
                del kept[at]
            kept = [n for n in kept if not self._leaves_out(self._stimuli[n])]
            if not kept:
                self.unexamined = 0
                return
            stimuli = [self._stimuli[n] for n in kept]
            run = self._target.run(stimuli)

    def _digest_up_to(self, index: int) -> bytes:
        for stimulus in self._stimuli[len(self._digests) - 1 : index + 1]:
            # A schedule changes with any lock that the firmware adds.
            line = stimulus.event if stimulus.event in SCHEDULING else line_of(stimulus)
            self._digests.append(hashlib.sha256(self._digests[-1] + line.encode()).digest())
        return self._digests[index + 1]
