"""Runs traces on a target and validates the logs. A trace supplies stimuli only."""

import contextlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from realmcheck.conformance import schedules, suites
from realmcheck.conformance.findings import Findings
from realmcheck.conformance.judge import Deferred, Referee, Tally
from realmcheck.conformance.scripts import Script, script_of, scripts_of_suite
from realmcheck.conformance.suite import Suite
from realmcheck.conformance.target import Run, Target
from realmcheck.conformance.trials import FIRST_EVENT_LINE, judged
from realmcheck.conformance.verdicts import Verdicts, digest_of
from realmcheck.engines.search import Progress
from realmcheck.errors import BadFile, BadInput, Undecided
from realmcheck.formats import itf, log
from realmcheck.formats.results import Result


@dataclass(frozen=True)
class Failure:
    """One trace that diverges. `Result.divergences` has them by cause."""

    name: str
    # The stimulus, from 1, and the line of the reproducer at which the firmware goes wrong.
    step: int
    line: int
    explanation: str
    reproducer: Path


@dataclass(frozen=True)
class Attempt:
    """What came of one script, on another machine."""

    tally: Tally = field(default_factory=Tally)
    schedules: int = 0
    outcomes: int = 0
    diverged: bool = False
    doubt: str | None = None


@dataclass(frozen=True)
class Options:
    # A folder for the log of every trace, or a *.jsonl file for that of the only one.
    record: Path | None = None
    # Whether a suite's log that conformed in an earlier run is spared the judge.
    remember: bool = False
    # The fingerprints of known divergences.
    accepted: frozenset[str] = frozenset()
    # Whether a diverging trace is run again, to find its cause, what follows, and a minimal trace.
    investigate: bool = True
    # Has other machines attempt the scripts, unless it gives None.
    elsewhere: Callable[[Sequence[Script], Progress], list[Attempt] | None] = lambda *_: None


class Replayer:
    def __init__(
        self, target: Target, judge: Referee, out: Path, options: Options | None = None
    ) -> None:
        """`judge` is that of the target's header. Any that a suite brings ends with `with`."""
        self._target = target
        self._judge = judge
        self._out = out
        self._options = options or Options()
        self._running = contextlib.ExitStack()
        self._further_judges: dict[str, Referee] = {}
        self._recorded: set[Path] = set()
        self._schedules = self._outcomes = self._divergences = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def _judge_of(self, suite: Suite | None) -> Referee:
        if suite is None or suite.judge is None or suite.design:
            return self._judge
        if suite.model not in self._further_judges:
            header = self._target.header
            self._further_judges[suite.model] = Deferred(header, suite.judge, self._running)
        return self._further_judges[suite.model]

    def replay_suite(self, model: str, progress: Progress) -> Result:
        header, suite = self._target.header, suites.SUITES[model]
        name = f"{self._target.name}/{model}"
        if suite.replay:
            files = suites.suite(model, header, progress)
            result = suite.replay(self._target, self._judge_of(suite), files, self._out, progress)
            result.name = name
        else:
            scripts = scripts_of_suite(model, header, progress)
            verdicts = Verdicts(
                suites.verdicts_file(model, header) if self._options.remember else None
            )
            result = self._replay(name, scripts, suite.conditions(header), progress, verdicts)
        result.model = model
        return result

    def replay_file(self, path: Path, progress: Progress) -> Result:
        header = self._target.header
        files = [path]
        if path.is_dir():
            files = sorted([*path.rglob(f"*{itf.SUFFIX}"), *path.rglob("*.jsonl")])
        if not files:
            raise BadFile(path, None, f"the folder has no *{itf.SUFFIX} and no *.jsonl")
        taken = suites.models_for(header)
        model = itf.read_trace(files[0]).model if files[0].suffix == ".json" else None
        suite = suites.SUITES[model if model in taken else taken[0]]
        if suite.replay and suite.model == model:
            result = suite.replay(self._target, self._judge_of(suite), files, self._out, progress)
            result.name = str(path)
        else:
            scripts = [script_of(file, header) for file in files]
            conditions = suite.conditions(header)
            result = self._replay(str(path), scripts, conditions, progress, Verdicts(), files)
        result.conditions_missed = None
        return result

    def _replay(
        self,
        name: str,
        scripts: Sequence[Script],
        conditions: list[str],
        progress: Progress,
        verdicts: Verdicts,
        inputs: Sequence[Path] = (),
    ) -> Result:
        started = time.monotonic()
        folder = self._out / "reproducers" / Path(self._target.name).name
        findings = Findings(self._target, folder, inputs, investigate=self._options.investigate)
        runnable = [script for script in scripts if not script.obstacle]
        obstacles = [f"{script.name}: {script.obstacle}" for script in scripts if script.obstacle]
        tally, doubts = Tally(), []
        self._schedules = self._outcomes = 0
        attempts = self._options.elsewhere(runnable, progress)
        for number, script in enumerate(runnable, start=1):
            progress(f"trace {number} of {len(runnable)}")
            try:
                if attempts:
                    self._take_over(attempts[number - 1], script, tally, findings)
                else:
                    self._run(script, tally, verdicts, findings, inputs)
            except Undecided as error:
                doubts.append(f"{script.name}: {error}")
        verdicts.save()
        entries = findings.entries(self._options.accepted, progress)
        if not (tally.calls or doubts or entries):
            doubts = obstacles[:1] or ["no call was made, so nothing was tested"]
        result = Result(
            name=name,
            verdict="undecided" if doubts else "conforms",
            seconds=round(time.monotonic() - started, 2),
            reason=next(iter(doubts or [f"not run: {why}" for why in obstacles]), None),
            traces=len(runnable),
            not_run=len(obstacles) or None,
            calls=tally.calls,
            schedules=self._schedules or None,
            outcomes=self._outcomes or None,
            unjudged=tally.unjudged,
        )
        result.count_coverage(conditions, tally.hit)
        if entries:
            result.diverge(entries)
            result.undecided = doubts or None
            result.consequences = findings.consequences or None
        return result

    def attempt(self, script: Script) -> Attempt:
        """Runs and judges it, and looks into nothing."""
        tally, doubt = Tally(), None
        self._schedules = self._outcomes = self._divergences = 0
        findings = Findings(self._target, self._out, (), investigate=False)
        try:
            self._run(script, tally, Verdicts(), findings, ())
        except Undecided as error:
            doubt = str(error)
        return Attempt(tally, self._schedules, self._outcomes, self._divergences > 0, doubt)

    def _take_over(
        self, attempt: Attempt, script: Script, total: Tally, findings: Findings
    ) -> None:
        if attempt.diverged:
            before = self._divergences
            self._run(script, total, Verdicts(), findings, ())
            if self._divergences == before:
                raise Undecided("it diverged on a worker, but not when it was run again here")
            return
        total.add(attempt.tally)
        self._schedules += attempt.schedules
        self._outcomes += attempt.outcomes
        if attempt.doubt:
            raise Undecided(attempt.doubt)

    def _run(
        self,
        script: Script,
        total: Tally,
        verdicts: Verdicts,
        findings: Findings,
        inputs: Sequence[Path],
    ) -> None:
        started = time.monotonic()
        run = self._target.run_lines(script.lines)
        seconds = time.monotonic() - started
        self._schedules += run.schedules
        for number, (each, outcome) in enumerate(schedules.outcomes(script, run), start=1):
            self._outcomes += bool(run.schedules)
            self._record(f"{each.name}-{number}" if run.schedules else each.name, outcome, inputs)
            self._judge_run(
                each, outcome, 0 if run.exhausted else seconds, total, verdicts, findings
            )

    def _judge_run(
        self,
        script: Script,
        run: Run,
        seconds: float,
        total: Tally,
        verdicts: Verdicts,
        findings: Findings,
    ) -> None:
        digest = digest_of(script.lines, run)
        if remembered := verdicts.recall(digest):
            total.add(remembered)
            return
        judge, stimuli, tally = self._judge_of(script.suite), script.stimuli, Tally()
        trial = judged(self._target, judge, stimuli, run, tally, seconds=seconds)
        if trial.divergence:
            self._divergences += 1
            stimuli, trial = schedules.plainest(self._target, judge, stimuli, trial)
            tally = findings.add(script.name, judge, stimuli, trial) or tally
            numbered = list(enumerate(run.events, start=FIRST_EVENT_LINE))
            if script.suite and (text := script.suite.consequence(numbered)):
                findings.add_consequence(script.name, text, run.events)
        else:
            verdicts.note(digest, tally)
        total.add(tally)

    def _record(self, name: str, run: Run, inputs: Sequence[Path]) -> None:
        place = self._options.record
        if place is None:
            return
        file = place if place.suffix == ".jsonl" else place / f"{name}.jsonl"
        if file in self._recorded:
            raise BadInput(
                f"a second log would go to {file}; give --record a folder, and each trace "
                "a name of its own"
            )
        if file.exists() and any(file.samefile(each) for each in inputs):
            raise BadInput(f"--record would overwrite {file}, which is being replayed")
        self._recorded.add(file)
        log.write_log(file, self._target.header, run.events)
