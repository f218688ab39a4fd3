"""Runs traces on a target and validates the logs. A trace supplies stimuli only."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from realmcheck import paths
from realmcheck.design.port import Run
from realmcheck.design.suite import Suite
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided
from realmcheck.formats import log
from realmcheck.formats.results import Result
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.image.limits import is_beyond_images
from realmcheck.targets.target import Target
from realmcheck.testing import schedules
from realmcheck.testing.fidelity import Fidelity
from realmcheck.testing.fitting import Fitted, Fitter
from realmcheck.testing.scripts import Script, files_in, script_of, scripts_of_suite
from realmcheck.testing.suites import Suites
from realmcheck.testing.triage.examination import Examination
from realmcheck.testing.triage.findings import Findings
from realmcheck.testing.triage.hangs import Hangs
from realmcheck.testing.triage.known import Acceptance, Known
from realmcheck.testing.triage.reproducers import Reproducers
from realmcheck.testing.trials import FIRST_EVENT_LINE, judged
from realmcheck.testing.verdicts import Verdicts, digest_of


@dataclass(frozen=True)
class Attempt:
    """What came of one script, on another machine."""

    tally: Tally = field(default_factory=Tally)
    schedules: int = 0
    outcomes: int = 0
    diverged: bool = False
    doubt: str | None = None
    hung: bool = False


@dataclass(frozen=True)
class Options:
    # A folder for the log of every trace, or a *.jsonl file for that of the only one.
    record: Path | None = None
    # Whether a suite's log that was judged in an earlier run is spared the judge.
    remember: bool = False
    known: Known | None = None
    # Whether every trace is examined to its end, however often the firmware diverges.
    exhaustive: bool = False
    # The files of the whole run, over which nothing is written.
    inputs: Sequence[Path] = ()
    # Whether a diverging trace is run again, to find its cause, what follows, and a minimal trace.
    investigate: bool = True
    # Has other machines attempt the scripts. Those for which it gives nothing are run here.
    elsewhere: Callable[[Sequence[Script], Progress], Sequence[Attempt | None]] | None = None


class Replayer:
    def __init__(
        self, target: Target, judge: Judge, out: Path, options: Options | None = None
    ) -> None:
        self._target = target
        self._judge = judge
        self._options = options or Options()
        self.suites = Suites(judge.dialect)
        self.fidelity = Fidelity(judge)
        folder = out / "reproducers" / target.stem
        self._reproducers = Reproducers(folder, target.header, self._options.inputs)
        # All that it has run.
        self.scripts: list[Script] = []
        self._hangs = Hangs(judge.dialect)
        self._recorded: set[Path] = set()
        self._schedules = self._outcomes = self._divergences = 0
        self._has_hung = False

    def replay_suite(self, name: str, progress: Progress) -> Result:
        suite = self.suites.taken[name]
        scripts = scripts_of_suite(self.suites, name, progress)
        verdicts = Verdicts(self.suites.verdicts_file(name) if self._options.remember else None)
        title = f"{self._target.name}/{name}"
        # As with what no firmware could run, the verdict is about the rest.
        beyond = Counter(s.obstacle for s in scripts if is_beyond_images(s.obstacle))
        possible = [script for script in scripts if script.obstacle not in beyond]
        result = self._replay(title, possible, suite, progress, verdicts, suite.needed)
        result.model, result.not_offered = name, self.suites.not_offered(name) or None
        result.not_run = (result.not_run or 0) + beyond.total() or None
        result.not_run_because = dict(beyond.most_common()) or None
        return result

    def replay_file(self, path: Path, progress: Progress) -> Result:
        scripts = [script_of(file, self.suites) for file in files_in(path)]
        suite = scripts[0].suite or next(iter(self.suites.taken.values()))
        with self.fidelity:
            result = self._replay(str(path), scripts, suite, progress, Verdicts())
        result.ignored_keys = sorted({key for s in scripts for key in s.own_keys}) or None
        result.conditions_missed = None
        return result

    def _replay(
        self,
        name: str,
        scripts: Sequence[Script],
        suite: Suite,
        progress: Progress,
        verdicts: Verdicts,
        needed: Sequence[str] = (),
    ) -> Result:
        started = time.monotonic()
        # Of the plans, since what they come to on a firmware changes as it is repaired.
        planned = [script.lines for script in scripts if not script.obstacle]
        options, header = self._options, self._target.header
        digest = paths.digest([], header.json_line(), planned)
        findings = Findings(
            self._target,
            self._reproducers,
            options.known.acceptance(digest) if options.known else Acceptance(),
            self._hangs,
            investigate=options.investigate,
            exhaustive=options.exhaustive,
        )
        tally = Tally()
        self._schedules = self._outcomes = 0
        scripts, doubts = self._run_all(scripts, suite, tally, verdicts, findings, progress)
        runnable = [script for script in scripts if not script.obstacle]
        self.scripts += runnable
        obstacles = _not_run(scripts)
        lost = _not_run([s for s in scripts if not (s.suite and s.suite.is_partial)])
        models = dict.fromkeys(script.suite.name for script in runnable if script.suite)
        verdicts.save()
        entries = findings.entries(tally.hit, progress)
        if not (tally.calls or doubts or entries):
            doubts = obstacles[:1] or ["no call was made, so nothing was tested"]
        if not entries:
            doubts += [
                f"{n} never succeeded, so it was not tested" for n in needed if n not in tally.hit
            ]
        result = Result(
            name=name,
            verdict="undecided" if doubts else "conforms",
            seconds=round(time.monotonic() - started, 2),
            reason=next(iter(doubts or lost), None),
            traces=len(runnable),
            not_run=len(scripts) - len(runnable) or None,
            untested=[*self.suites.untested(models), *lost] or None,
            traces_digest=digest,
            calls=tally.calls,
            schedules=self._schedules or None,
            outcomes=self._outcomes or None,
            unjudged=tally.unjudged,
        )
        if conditions := suite.conditions(header):
            result.count_coverage(conditions, tally.hit)
        if entries:
            result.diverge(entries)
            result.undecided = doubts or None
            result.consequences = findings.consequences or None
        elif any(script.recording for script in runnable):
            result.undecided = doubts[1:] or None
        return result

    def _run_all(
        self,
        plans: Sequence[Script],
        suite: Suite,
        tally: Tally,
        verdicts: Verdicts,
        findings: Findings,
        progress: Progress,
    ) -> tuple[list[Script], list[str]]:
        """Gives the scripts as they were fitted to the target, and the doubts."""
        options, hangs = self._options, self._hangs
        is_kept = verdicts.is_kept and suite.react and not (options.elsewhere or hangs.commands)
        file = self.suites.fittings_file(suite.name) if is_kept else None
        fitter = Fitter(self._target, file, hangs.leaves_out)
        # One at a time, so that a rehearsal knows of the hangs before it.
        fitted: Iterable[Fitted] = fitter.fitted(plans)
        attempts: Iterator[Attempt | None] = iter(())
        if options.elsewhere:
            progress("rehearsing")
            fitted = list(fitted)
            runnable = [script for script, _ in fitted if not script.obstacle]
            attempts = iter(options.elsewhere(runnable, progress))
        scripts, doubts = list[Script](), []
        # Traces that differ only in what a firmware chooses for itself have the same stimuli.
        conformed: set[tuple[str, ...]] = set()
        for number, (whole, run) in enumerate(fitted, start=1):
            progress(f"trace {number} of {len(plans)}")
            scripts.append(script := self._without_hangs(whole, findings))
            if script.obstacle:
                continue
            attempt, divergences = next(attempts, None), self._divergences
            is_repeated = tuple(script.lines) in conformed and not script.recording
            if suite.is_partial and is_repeated and not options.record:
                continue
            try:
                if attempt and not (attempt.diverged and hangs.commands):
                    self._take_over(attempt, script, tally, findings)
                else:
                    self._run(script, tally, verdicts, findings, run if script is whole else None)
            except Undecided as error:
                doubts.append(f"{script.name}: {error}")
            if self._divergences == divergences:
                conformed.add(tuple(script.lines))
            if hangs.commands:
                fitter.forget()
            if hangs.are_too_many and number < len(plans):
                doubts.append(f"it keeps hanging, so {len(plans) - number} traces were not run")
                break
        return scripts, hangs.doubts() + doubts

    def _without_hangs(self, script: Script, findings: Findings) -> Script:
        if not self._hangs.commands or script.recording:
            return script
        if self._options.known:  # Its places are those of the whole traces.
            findings.acceptance = self._options.known.acceptance()
        pairs = zip(script.lines, script.stimuli, strict=True)
        return replace(script, lines=[line for line, s in pairs if not self._hangs.leaves_out(s)])

    def attempt(self, script: Script) -> Attempt:
        """Runs and judges it, and looks into nothing."""
        tally, doubt = Tally(), None
        self._schedules = self._outcomes = self._divergences = 0
        self._has_hung = False
        try:
            self._run(script, tally, Verdicts(), None)
        except Undecided as error:
            doubt = str(error)
        diverged = self._divergences > 0
        return Attempt(tally, self._schedules, self._outcomes, diverged, doubt, self._has_hung)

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
        self,
        script: Script,
        total: Tally,
        verdicts: Verdicts,
        findings: Findings | None,
        run: Run | None = None,
    ) -> None:
        run, doubt = run or self._target.run_lines(script.lines), None
        self._schedules += run.schedules
        for number, (each, outcome) in enumerate(schedules.outcomes(script, run), start=1):
            self._outcomes += bool(run.schedules)
            self._record(f"{each.name}-{number}" if run.schedules else each.name, outcome)
            try:
                self._judge_run(each, outcome, total, verdicts, findings)
                if each.recording:
                    self.fidelity.require(each.recording, each.stimuli, outcome)
            except Undecided as error:  # The other outcomes may still diverge.
                doubt = doubt or error
        if doubt:
            raise doubt

    def _judge_run(
        self, script: Script, run: Run, total: Tally, verdicts: Verdicts, findings: Findings | None
    ) -> None:
        digest = digest_of(script.lines, run)
        if remembered := verdicts.recall(digest):
            total.add(remembered.tally)
            return
        judge, stimuli, tally = self._judge, script.stimuli, Tally()
        trial = judged(self._target, judge, stimuli, run, tally, verdicts)
        self._has_hung |= trial.slow
        if not trial.divergence:
            verdicts.note(digest, tally)
            total.add(tally)
            return
        self._divergences += 1
        if findings is None:
            return
        numbered = list(enumerate(run.events, start=FIRST_EVENT_LINE))
        if script.suite and (text := script.suite.consequence(numbered, judge.header)):
            findings.add_consequence(script.name, text, run.events)
        examination = Examination(
            self._target, judge, stimuli, run, verdicts, self._hangs.leaves_out
        )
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
