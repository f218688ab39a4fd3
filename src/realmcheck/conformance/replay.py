"""Runs traces on a target and validates the logs. A trace supplies stimuli only."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from realmcheck import paths
from realmcheck.conformance import schedules, suites
from realmcheck.conformance.examination import Examination
from realmcheck.conformance.findings import Findings
from realmcheck.conformance.judge import Deferred, Referee, Tally
from realmcheck.conformance.known import Acceptance, Known
from realmcheck.conformance.reproducers import Reproducers
from realmcheck.conformance.scripts import Script, files_in, script_of, scripts_of_suite
from realmcheck.conformance.suite import Suite
from realmcheck.conformance.target import Run, Target
from realmcheck.conformance.trials import FIRST_EVENT_LINE, judged
from realmcheck.conformance.verdicts import Verdicts, digest_of
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided
from realmcheck.formats import itf, log
from realmcheck.formats.results import Result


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
    known: Known | None = None
    # Whether every trace is examined to its end, however often the firmware diverges.
    exhaustive: bool = False
    # The files of the whole run, over which nothing is written.
    inputs: Sequence[Path] = ()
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
        self._options = options or Options()
        folder = out / "reproducers" / Path(target.name).name
        self._reproducers = Reproducers(folder, target.header, self._options.inputs)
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
            result = suite.replay(
                self._target, self._judge_of(suite), files, self._reproducers, progress
            )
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
        header, files = self._target.header, files_in(path)
        taken = suites.models_for(header)
        model = itf.read_trace(files[0]).model if files[0].suffix == ".json" else None
        suite = suites.SUITES[model if model in taken else taken[0]]
        if suite.replay and suite.model == model:
            result = suite.replay(
                self._target, self._judge_of(suite), files, self._reproducers, progress
            )
            result.name = str(path)
        else:
            scripts = [script_of(file, header) for file in files]
            conditions = suite.conditions(header)
            result = self._replay(str(path), scripts, conditions, progress, Verdicts())
            result.ignored_keys = sorted({key for s in scripts for key in s.own_keys}) or None
        result.conditions_missed = None
        return result

    def _replay(
        self,
        name: str,
        scripts: Sequence[Script],
        conditions: list[str],
        progress: Progress,
        verdicts: Verdicts,
    ) -> Result:
        started = time.monotonic()
        runnable = [script for script in scripts if not script.obstacle]
        obstacles = _not_run(scripts)
        options, header = self._options, self._target.header
        models = dict.fromkeys(script.suite.model for script in runnable if script.suite)
        digest = paths.digest([], header.json_line(), [s.lines for s in runnable])
        findings = Findings(
            self._target,
            self._reproducers,
            options.known.acceptance(digest) if options.known else Acceptance(),
            investigate=options.investigate,
            exhaustive=options.exhaustive,
        )
        tally, doubts = Tally(), []
        self._schedules = self._outcomes = 0
        attempts = self._options.elsewhere(runnable, progress)
        for number, script in enumerate(runnable, start=1):
            progress(f"trace {number} of {len(runnable)}")
            try:
                if attempts:
                    self._take_over(attempts[number - 1], script, tally, findings)
                else:
                    self._run(script, tally, verdicts, findings)
            except Undecided as error:
                doubts.append(f"{script.name}: {error}")
        verdicts.save()
        entries = findings.entries(progress)
        if not (tally.calls or doubts or entries):
            doubts = obstacles[:1] or ["no call was made, so nothing was tested"]
        result = Result(
            name=name,
            verdict="undecided" if doubts else "conforms",
            seconds=round(time.monotonic() - started, 2),
            reason=next(iter(doubts or obstacles), None),
            traces=len(runnable),
            not_run=len(scripts) - len(runnable) or None,
            untested=[*suites.untested(models, header), *obstacles] or None,
            traces_digest=digest,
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
        try:
            self._run(script, tally, Verdicts(), None)
        except Undecided as error:
            doubt = str(error)
        return Attempt(tally, self._schedules, self._outcomes, self._divergences > 0, doubt)

    def _take_over(
        self, attempt: Attempt, script: Script, total: Tally, findings: Findings
    ) -> None:
        if attempt.diverged:
            before = self._divergences
            self._run(script, total, Verdicts(), findings)
            if self._divergences == before:
                raise Undecided("it diverged on a worker, but not when it was run again here")
            return
        total.add(attempt.tally)
        self._schedules += attempt.schedules
        self._outcomes += attempt.outcomes
        if attempt.doubt:
            raise Undecided(attempt.doubt)

    def _run(
        self, script: Script, total: Tally, verdicts: Verdicts, findings: Findings | None
    ) -> None:
        run, doubt = self._target.run_lines(script.lines), None
        self._schedules += run.schedules
        for number, (each, outcome) in enumerate(schedules.outcomes(script, run), start=1):
            self._outcomes += bool(run.schedules)
            self._record(f"{each.name}-{number}" if run.schedules else each.name, outcome)
            try:
                self._judge_run(each, outcome, total, verdicts, findings)
            except Undecided as error:  # The other outcomes may still diverge.
                doubt = doubt or error
        if doubt:
            raise doubt

    def _judge_run(
        self, script: Script, run: Run, total: Tally, verdicts: Verdicts, findings: Findings | None
    ) -> None:
        digest = digest_of(script.lines, run)
        if remembered := verdicts.recall(digest):
            total.add(remembered)
            return
        judge, stimuli, tally = self._judge_of(script.suite), script.stimuli, Tally()
        if not judged(self._target, judge, stimuli, run, tally).divergence:
            verdicts.note(digest, tally)
            total.add(tally)
            return
        self._divergences += 1
        if findings is None:
            return
        numbered = list(enumerate(run.events, start=FIRST_EVENT_LINE))
        if script.suite and (text := script.suite.consequence(numbered)):
            findings.add_consequence(script.name, text, run.events)
        examination = Examination(self._target, judge, stimuli, run)
        try:
            findings.add(script.name, judge, examination)
        finally:
            total.add(examination.tally)

    def _record(self, name: str, run: Run) -> None:
        place = self._options.record
        if place is None:
            return
        file = place if place.suffix == ".jsonl" else place / f"{name}.jsonl"
        if file in self._recorded:
            raise BadInput(
                f"a second log would go to {file}; give --record a folder, and each trace "
                "a name of its own"
            )
        self._recorded.add(file)
        log.write_log(file, self._target.header, run.events, self._options.inputs)


def _not_run(scripts: Sequence[Script]) -> list[str]:
    """A line for each obstacle."""
    names = defaultdict(list)
    for script in scripts:
        if script.obstacle:
            names[script.obstacle].append(script.name)
    return [
        f"not run: {first}{f' and {len(others)} more' if others else ''}: {obstacle}"
        for obstacle, (first, *others) in names.items()
    ]
