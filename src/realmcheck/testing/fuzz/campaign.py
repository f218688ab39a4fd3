"""One run of `fuzz`, from starting the target to the result."""

import contextlib
import hashlib
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from realmcheck.design.catalogue import Model
from realmcheck.design.plugin import design_of
from realmcheck.design.port import Run
from realmcheck.design.suite import Fuzzing
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided
from realmcheck.formats import log
from realmcheck.formats.log import Event
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.arcs import ArcCounter, arc_counter
from realmcheck.targets.builds import allowed_for, command_of
from realmcheck.targets.coverage import is_instrumented
from realmcheck.targets.image.flash import NO_IMAGES, Images
from realmcheck.targets.target import DEFAULT_TIMEOUT, Target
from realmcheck.testing.conversation import Rehearsals
from realmcheck.testing.fuzz.corpus import Corpus
from realmcheck.testing.fuzz.examples import explore
from realmcheck.testing.fuzz.results import FuzzResult, Guidance
from realmcheck.testing.fuzz.tapes import TapedDice
from realmcheck.testing.fuzz.triage import Triage
from realmcheck.testing.suites import Suites
from realmcheck.testing.triage.examination import Examination
from realmcheck.testing.triage.known import Known, read_known, write_known
from realmcheck.testing.walks import random_walks

# How often an example is run again to get past new divergences.
_MAX_RUNS = 12
# Each takes seconds, which a run that has already failed need not spend for long.
_MAX_HANGS = 5
_MAX_DOUBTS = 5
# While new examples still reach much that is new, none is derived.
NEW_AT_FIRST = 10


@dataclass(frozen=True, kw_only=True)
class Plan:
    seed: int
    # None is no limit.
    examples: int | None = 50
    seconds: float | None = None
    moves: int = 30
    causes: int = 10
    known: Known | None = None
    # Whether the firmware's coverage guides the run, if it is built for that.
    guided: bool = True
    # Is shown the stimuli of each example once it is judged, and says whether the run may go on.
    watch: Callable[[list[Event]], bool] = lambda _: True


class Fuzzer:
    def __init__(
        self,
        target: Target,
        judge: Judge,
        fuzzing: Fuzzing,
        plan: Plan,
        out: Path,
        progress: Progress,
    ) -> None:
        self._target = target
        self._judge = judge
        self._fuzzing = fuzzing
        self._plan = plan
        self._folder = out / "regressions" / target.stem / f"seed-{plan.seed}"
        self._progress: Progress = lambda doing: progress(f"seed {plan.seed}, {doing}")
        self.triage = Triage(target, judge, plan.known, self._folder, self._progress)
        self._started = time.monotonic()
        self._examples = self._hangs = self._dropped = 0
        self._digest = hashlib.sha256()
        self._tally = Tally()
        self._depths: Counter[str] = Counter()
        self._doubts: list[str] = []
        self._counter: ArcCounter | None = None
        self._unguided_because: str | None = None
        self._corpus = Corpus(plan.seed)

    def run(self) -> FuzzResult:
        """An interrupt, or a tool that fails, loses no divergence that has been found."""
        try:
            with contextlib.ExitStack() as running:
                self._start_counting(running)
                explore(self._plan.seed, self._examine_and_derive)
        except Undecided as error:
            self._doubts.insert(0, f"after {self._examples} examples: {error}")
        except KeyboardInterrupt:
            if not self.triage.new:
                raise
            self._doubts.insert(0, "the run was interrupted")
        return self._result()

    def _start_counting(self, running: contextlib.ExitStack) -> None:
        if self._plan.guided and is_instrumented(self._target):
            try:
                self._counter = running.enter_context(arc_counter(self._target))
            except Undecided as error:
                self._unguided_because = str(error)

    def _examine_and_derive(self, dice: TapedDice) -> bool:
        """They take turns, since new examples reach what no rare arc leads to."""
        if not self._examine(dice):
            return False
        derives = self._corpus.kept and self._examples >= NEW_AT_FIRST
        return not derives or self._examine(self._corpus.derive())

    def _examine(self, dice: TapedDice) -> bool:
        stimuli = self._fuzzing.example(dice.tape.number, dice, self._plan.moves)
        self._examples += 1
        self._digest.update("".join(stimulus.json_line() for stimulus in stimuli).encode())
        name = f"example-{self._examples}"
        self._progress(name)
        try:
            if self._fuzzing.react:
                with Rehearsals(self._target) as rehearsals:
                    stimuli = rehearsals.played(self._fuzzing.react, stimuli)
            if self._counter:
                run, hits = self._counter.run(stimuli)
                self._corpus.add(dice.tape, hits)
            else:
                run = self._target.run(stimuli)
            tally, allowed = self._past_divergences(name, stimuli, run)
        except Undecided as error:
            file = self._folder / "undecided" / f"{name}.jsonl"
            self._doubts.append(f"{log.write_log(file, self._target.header, stimuli)}: {error}")
        else:
            self._tally.add(tally)
            self._depths.update(self._fuzzing.deep_states_in(allowed))
        is_wanted = self._plan.watch(stimuli)
        return is_wanted and self._examples != self._plan.examples and not self._is_over()

    def _is_over(self) -> bool:
        plan = self._plan
        return (
            (plan.seconds is not None and time.monotonic() - self._started >= plan.seconds)
            or len(self.triage.new) >= plan.causes
            or (bool(self.triage.new) and self._hangs >= _MAX_HANGS)
            or len(self._doubts) >= _MAX_DOUBTS
        )

    def _past_divergences(
        self, name: str, stimuli: list[Event], run: Run
    ) -> tuple[Tally, list[Event]]:
        """Gives the tally of the example's last run, and as much of its log as was judged."""
        examination = Examination(self._target, self._judge, stimuli, run)
        runs = 0
        for occurrence in examination:
            is_new, trial = not self.triage.add(name, occurrence).known, occurrence.trial
            self._hangs += any(event.event == "hang" for event in trial.events[-1:])
            runs += is_new and not (trial.divergence and trial.divergence.passed)
            if is_new and (runs > _MAX_RUNS or self._is_over()):
                break
        self._dropped += examination.unexamined
        if examination.unexamined and not self.triage.new:
            raise Undecided(
                f"{examination.unexamined} stimuli after a divergence were not examined"
            )
        return examination.tally, examination.events

    def _result(self) -> FuzzResult:
        header, doubts = self._target.header, self._doubts
        needed, deep_states = self._fuzzing.needed, self._fuzzing.deep_states
        if self._tally.hit.isdisjoint(needed) and not self.triage.new:
            doubts.append(f"no {' or '.join(needed)} succeeded, so next to nothing was tested")
        result = FuzzResult(
            name=self._target.name,
            verdict="undecided" if doubts else "conforms",
            seconds=round(time.monotonic() - self._started, 2),
            reason=next(iter(doubts), None),
            traces=self._examples,
            calls=self._tally.calls,
            unjudged=self._tally.unjudged,
            seed=self._plan.seed,
            moves=self._plan.moves,
            stimuli_digest=self._digest.hexdigest()[:16],
            deep_states={state: self._depths[state] for state in deep_states} or None,
            meanings=dict(deep_states),
            stimuli_dropped=self._dropped,
            unguided_because=self._unguided_because,
        )
        if self._counter:
            result.guidance = Guidance(
                arcs_reached=len(self._corpus.reached),
                arcs_total=self._counter.total,
                examples_kept=self._corpus.kept,
                examples_derived=self._corpus.derived,
            )
        result.count_coverage(list(self._fuzzing.conditions), self._tally.hit)
        if findings := [*self.triage.new, *self.triage.known.values()]:
            result.diverge(findings)
            result.undecided = doubts or None
        suites = Suites(self._judge.dialect)
        result.untested = suites.untested(suites.taken) or None
        if self._plan.known:
            self._plan.known.apply([result], header, whole=False)
        result.withhold_pass()
        return result


def fuzz(
    name: str,
    plan: Plan,
    out: Path,
    progress: Progress,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    add_known: Path | None = None,
    allow: Sequence[str] = (),
    model: Model | None = None,
    images: Images = NO_IMAGES,
) -> FuzzResult:
    """The new causes are added to the file `add_known`, which keeps all that it had."""
    earlier = read_known(add_known) if add_known and add_known.exists() else None
    try:
        with contextlib.ExitStack() as running:
            target = running.enter_context(Target(name, command_of(name, model, images), timeout))
            allow = [*allow, *allowed_for(name, model)]
            judge = running.enter_context(Judge(target.dialect(model, allow)))
            if not Suites(judge.dialect).taken:
                raise BadInput(
                    f"the header of {name} has neither `rmi` nor `el3_call` among its `events`, "
                    "nor the machine of a design"
                )
            judged_by = judge.dialect.model
            start = design_of(judged_by).fuzzing or random_walks
            fuzzer = Fuzzer(
                target,
                judge,
                running.enter_context(start(judged_by, target.header)),
                plan,
                out,
                progress,
            )
            result = fuzzer.run()
    except Undecided as error:
        return FuzzResult(
            name=name, verdict="undecided", reason=str(error), seed=plan.seed, moves=plan.moves
        )
    if add_known:
        known = earlier or Known(known="realmcheck/1")
        known.add(fuzzer.triage.new)
        known.events = known.events or sorted(target.header.offered)
        write_known(add_known, known)
    return result
