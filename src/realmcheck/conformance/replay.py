"""Runs traces on a target and validates the logs. A trace supplies stimuli only."""

import contextlib
import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from realmcheck.conformance import suites
from realmcheck.conformance.echo import protocol_breach
from realmcheck.conformance.judge import Divergence, Referee, Tally
from realmcheck.conformance.suite import Suite
from realmcheck.conformance.target import Run, Target
from realmcheck.engines.search import Progress
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats import itf, log
from realmcheck.formats.log import Event
from realmcheck.formats.results import Result

_FIRST_EVENT_LINE = 2
_KINDS_TOLD = 5
_DIAGNOSTICS = "\nThe target said:\n"


@dataclass(frozen=True)
class Failure:
    name: str
    # The stimulus, from 1, and the line of the reproducer at which the firmware goes wrong.
    step: int
    line: int
    explanation: str
    reproducer: Path


def _summary(failures: list[Failure]) -> str:
    """One defect fails many traces, so those that differ only in numbers are told once."""
    kinds: dict[str, list[Failure]] = {}
    for failure in failures:
        told = failure.explanation.partition(_DIAGNOSTICS)[0]
        kinds.setdefault(re.sub("0x[0-9a-f]+", "", told), []).append(failure)
    parts = [
        f"{first.name} at step {first.step}"
        + (f", and {len(others)} more traces like it" if others else "")
        + f"\n{first.explanation}"
        for first, *others in list(kinds.values())[:_KINDS_TOLD]
    ]
    untold = len(kinds) - _KINDS_TOLD
    more = [f"and {untold} more kinds, in {failures[0].reproducer.parent}"] if untold > 0 else []
    return "\n".join(parts + more)


class Replayer:
    def __init__(self, target: Target, judge: Referee, out: Path) -> None:
        """`judge` is that of the target's header. Any that a suite brings ends with `with`."""
        self._target = target
        self._judge = judge
        self._reproducers = out / "reproducers" / Path(target.name).name
        self._out = out
        self._running = contextlib.ExitStack()
        self._further_judges: dict[str, Referee] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def _judge_of(self, suite: Suite | None) -> Referee:
        if suite is None or suite.judge is None or suite.design:
            return self._judge
        if suite.model not in self._further_judges:
            started = self._running.enter_context(suite.judge(self._target.header))
            self._further_judges[suite.model] = started
        return self._further_judges[suite.model]

    def replay_suite(self, model: str, progress: Progress) -> Result:
        files = suites.suite(model, self._target.header, progress)
        conditions = suites.conditions_of(model, self._target.header)
        name, suite = f"{self._target.name}/{model}", suites.SUITES[model]
        if suite.replay:
            result = suite.replay(self._target, self._judge_of(suite), files, self._out, progress)
            result.name = name
        else:
            result = self._replay(name, files, conditions, progress)
        result.model = model
        return result

    def replay_file(self, path: Path, progress: Progress) -> Result:
        header = self._target.header
        files = sorted(path.rglob(f"*{itf.SUFFIX}")) if path.is_dir() else [path]
        if not files:
            raise BadFile(path, None, f"the folder has no *{itf.SUFFIX}")
        taken = suites.models_for(header)
        model = itf.read_trace(files[0]).model if files[0].suffix == ".json" else None
        suite = suites.SUITES[model if model in taken else taken[0]]
        if suite.replay and suite.model == model:
            result = suite.replay(self._target, self._judge_of(suite), files, self._out, progress)
            result.name = str(path)
        else:
            result = self._replay(str(path), files, suite.conditions(header), progress)
        result.conditions_missed = None
        return result

    def _replay(
        self, name: str, files: Sequence[Path], conditions: list[str], progress: Progress
    ) -> Result:
        started = time.monotonic()
        tally = Tally()
        failures, doubts = [], []
        for number, file in enumerate(files, start=1):
            progress(f"trace {number} of {len(files)}")
            try:
                if failure := self._first_failure(file, tally):
                    failures.append(failure)
            except Undecided as error:
                doubts.append(f"{file.name}: {error}")
        if not tally.calls and not doubts:
            doubts.append("no call was made, so nothing was tested")
        result = Result(
            name=name,
            verdict="diverges" if failures else "undecided" if doubts else "conforms",
            seconds=round(time.monotonic() - started, 2),
            reason=doubts[0] if doubts else None,
            traces=len(files),
            calls=tally.calls,
            unjudged=tally.unjudged,
        )
        result.count_coverage(conditions, tally.hit)
        if failures:
            failures.sort(key=lambda failure: failure.step)
            shortest = failures[0]
            result.reason = _summary(failures)
            result.steps, result.line, result.trace = (
                shortest.step,
                shortest.line,
                shortest.reproducer,
            )
        return result

    def _first_failure(self, file: Path, tally: Tally) -> Failure | None:
        suite, stimuli = self._stimuli_in(file)
        if unknown := {stimulus.event for stimulus in stimuli} - self._target.header.recorded:
            raise Undecided(f"the target does not take {', '.join(sorted(unknown))}")
        run = self._target.run(stimuli)
        divergence = self._divergence(self._judge_of(suite), stimuli, run, tally)
        if divergence is None:
            return None
        name = file.name.removesuffix(itf.SUFFIX).removesuffix(".jsonl")
        events = run.events[: divergence.line - _FIRST_EVENT_LINE + 1]
        saved = self._reproducers / f"{name}.jsonl"
        if not (saved.exists() and saved.samefile(file)):
            log.write_log(saved, self._target.header, events)
        step = sum(event.event in log.STIMULI for event in events)
        said = _DIAGNOSTICS + run.diagnostics if run.diagnostics else ""
        return Failure(name, step, divergence.line, divergence.explanation + said, saved)

    def _divergence(
        self, judge: Referee, stimuli: list[Event], run: Run, tally: Tally
    ) -> Divergence | None:
        breach = protocol_breach(stimuli, run)
        sound = run.events[: breach[0]] if breach else run.events
        numbered: Iterable[log.Numbered] = enumerate(sound, start=_FIRST_EVENT_LINE)
        divergence = judge.first_divergence(self._target.name, numbered, tally, complete=not breach)
        if divergence is None and run.error:
            raise Undecided(f"the target could not take a stimulus: {run.error}")
        if divergence is None and breach:
            return Divergence(breach[0] + _FIRST_EVENT_LINE, breach[1])
        return divergence

    def _stimuli_in(self, file: Path) -> tuple[Suite | None, list[Event]]:
        header = self._target.header
        if file.suffix != ".json":
            with log.opened(file) as (source, events):
                stimuli = [event.as_stimulus() for _, event in events if event.event in log.STIMULI]
            suites.require_same_machine(source, header)
            return None, stimuli
        return suites.lowered(file, header)
