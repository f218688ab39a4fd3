"""Whether the replay of a log has tested what the log was recorded for.

A firmware that rightly refuses a log's set-up conforms to the rest without having met it. So the
answers must take the log's course as far as its defect, and must not owe to the target's machine.
"""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from realmcheck.design.dialect import Dialect, Divergence
from realmcheck.design.port import Run
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats.log import ANSWERS, FAILURES, STIMULI, Event, Header, Numbered
from realmcheck.judging.dialects import dialect_for
from realmcheck.judging.judge import Judge, Tally
from realmcheck.testing.scripts import Recording
from realmcheck.testing.trials import FIRST_EVENT_LINE

# What a header says of the logging. Every other key, and any new one, describes the machine.
_OF_LOGGING = ("events", "keeps_registers", "runs_image", "own_keys")


@dataclass
class _Step:
    line: int
    stimulus: Event
    # For an access that needs no answer, its own echo.
    answer: Event | None
    # The line of the answer.
    end: int


@dataclass(frozen=True)
class _Reading:
    divergences: list[Divergence]
    # The failure conditions that held, by the line of their stimulus.
    held: dict[int, frozenset[str]]

    @property
    def stop(self) -> Divergence | None:
        return next((each for each in self.divergences if not each.passed), None)

    def reaches_beyond(self, line: int) -> bool:
        return self.stop is None or self.stop.line > line


class Fidelity:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._dialect = judge.dialect
        self._running = contextlib.ExitStack()
        # Those of the latest log's machine, by their header and allowances.
        self._judges: dict[tuple[str, frozenset[str]], Judge] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()
        self._judges.clear()

    def require(self, recording: Recording, stimuli: Sequence[Event], run: Run) -> None:
        """Raises Undecided, with the first call that shows it, if the log does not fit."""
        events = list(enumerate(run.events, start=FIRST_EVENT_LINE))
        here = _read(self._judge, recording.file, events)
        pairs = list(_paired(_steps_in(recording.events), stimuli, run, _steps_in(events)))
        machine = self._machine_of(recording.header)
        keys = _differing_keys(machine, self._judge.header)
        problem = self._other_course(recording, pairs, here)
        if keys and (owed := self._owed_to_machine(recording, machine, events, pairs, here)):
            problem = min(problem or owed, owed, key=lambda found: (found[0], found is not owed))
        if problem:
            line, what = problem
            place = f"at line {line}, " if line else ""
            others = f" Its header differs from the target's in {', '.join(keys)}." if keys else ""
            raise Undecided(
                f"the log does not test here what it was recorded for: {place}{what}.{others} "
                "Replay it on a target like its own, or run the suite on this one"
            )

    def _other_course(
        self, recording: Recording, pairs: list[tuple[_Step, _Step | None]], here: _Reading
    ) -> tuple[int, str] | None:
        """The first answer that leads elsewhere than the log's did, and is no repair of it."""
        # A race has many right outcomes.
        for old, new in itertools.takewhile(lambda pair: pair[0].stimulus.event != "race", pairs):
            if new and not here.reaches_beyond(new.end):
                return None
            call = self._dialect.in_words(old.stimulus)
            if new is None:
                if here.stop or self._defect_in(recording, up_to=old.line - 1):
                    return None
                return old.line, f"{call} is skipped, since a Realm runs or has stopped running"
            if not (old.answer and new.answer):
                continue
            then, now = (self._dialect.course_of(old.stimulus, a) for a in (old.answer, new.answer))
            if then == now[: len(then)]:
                continue
            if self._is_repaired(recording, old, new.answer, is_last=old is pairs[-1][0]):
                return None
            held = here.held.get(new.line)
            why = f" for {_listed(held)}" if held else ""
            return old.line, f"{call} {' '.join(now)}{why}, where in the log it {' '.join(then)}"
        return None

    def _is_repaired(
        self, recording: Recording, old: _Step, answer: Event, *, is_last: bool
    ) -> bool:
        """Whether the log's defect lies at that step or before it, and the answer settles it."""
        assert old.answer
        was_put_off, is_put_off = (
            self._dialect.puts_off(old.stimulus, each) for each in (old.answer, answer)
        )
        if is_put_off and not was_put_off:
            defect = self._defect_in(recording, up_to=old.end)
            return defect is not None and (defect.line < old.line or defect.is_premature)
        return is_last or self._defect_in(recording, up_to=old.end) is not None

    def _defect_in(self, recording: Recording, up_to: int) -> Divergence | None:
        """One at that line, or an earlier one after which any course may be right.

        A log does not say which departures were allowed when it was recorded, so all are.
        """
        header = recording.header
        judge = self._judge_of(header, self._dialect_of(header).lenient())
        earlier = [each for each in recording.events if each[0] <= up_to]
        found = _read(judge, recording.file, earlier).divergences
        return next((each for each in found if not each.passed or each.line == up_to), None)

    def _owed_to_machine(
        self,
        recording: Recording,
        machine: Header,
        events: list[Numbered],
        pairs: list[tuple[_Step, _Step | None]],
        here: _Reading,
    ) -> tuple[int, str] | None:
        """The first call that the model would rule on otherwise, had the log's machine met it."""
        dialect = self._dialect_of(machine)
        dialect.allowed = self._dialect.allowed & frozenset(dialect.model.manifest.allowances)
        there = _read(self._judge_of(machine, dialect), recording.file, events, strict=True)
        lines = {new.line: old.line for old, new in pairs if new}
        for step in _steps_in(events):
            if not here.reaches_beyond(step.end):
                break
            held, due = (each.held.get(step.line, frozenset()) for each in (here, there))
            if held != due or not there.reaches_beyond(step.end):
                call = self._dialect.in_words(step.stimulus)
                how = (
                    f"fails {_listed(held)} here, and {_listed(due)} on the log's machine"
                    if held != due
                    else "has an outcome that it could not have on the log's machine"
                )
                return lines.get(step.line, 0), f"{call} {how}"
        return None

    def _machine_of(self, source: Header) -> Header:
        """The log's machine, as the target would record it."""
        target = self._judge.header
        if not source.rmi:  # A log of a monitor says nothing of an RMM above it.
            return target.model_copy(update={"memory": source.memory})
        kept = {key: getattr(target, key) for key in _OF_LOGGING}
        return source.model_copy(update=kept | {"design": source.design or target.design})

    def _dialect_of(self, header: Header) -> Dialect:
        own = self._judge.header
        is_alike = (header.design, header.rmi) == (own.design, own.rmi)
        return dialect_for(header, self._dialect.model if is_alike else None, "the log")

    def _judge_of(self, header: Header, dialect: Dialect) -> Judge:
        key = header.json_line(), dialect.allowed
        if key not in self._judges:
            if len(self._judges) >= 2:  # Each has a process of its own.
                self.__exit__()
            self._judges[key] = self._running.enter_context(Judge(dialect))
        return self._judges[key]


def _read(
    judge: Judge, file: Path, events: Sequence[Numbered], *, strict: bool = False
) -> _Reading:
    """As far as it can be judged, unless all of it must be."""
    tally, divergences = Tally(held={}), []
    try:
        for divergence in judge.divergences(file, events, tally, complete=False):
            divergences.append(divergence)
    except (Undecided, BadFile) as error:
        if strict:
            raise Undecided(f"for the machine of the log, the replay's {error}") from error
    return _Reading(divergences, tally.held or {})


def _steps_in(events: Sequence[Numbered]) -> list[_Step]:
    steps, waiting = [], dict[int, _Step]()
    for line, event in events:
        if event.event in STIMULI:
            is_call = event.awaits_answer or event.event == "el3_call"
            steps.append(_Step(line, event, None if is_call else event, line))
            waiting |= {event.cpu: steps[-1]} if is_call else {}
        elif event.event in FAILURES:
            for step in waiting.values():
                step.answer, step.end = event, line
            waiting.clear()
        elif event.event in (*ANSWERS, "el3_return") and event.cpu in waiting:
            step = waiting.pop(event.cpu)
            step.answer, step.end = event, line
    return steps


def _paired(
    recorded: list[_Step], stimuli: Sequence[Event], run: Run, replayed: list[_Step]
) -> Iterator[tuple[_Step, _Step | None]]:
    """Each step of the log up to its first race, with that of the run unless it was skipped."""
    # A skip at an index comes before the event there.
    skips = [(at + FIRST_EVENT_LINE - 0.5, None) for at in run.skips]
    fates = sorted([*skips, *((step.line, step) for step in replayed)], key=lambda fate: fate[0])
    sent = zip(stimuli, (step for _, step in fates), strict=False)
    for old in recorded:
        # An image is sent further stimuli, and another syndrome for an abort.
        same = (step for each, step in sent if _outline(each) == _outline(old.stimulus))
        yield old, next(same, None)
        if old.stimulus.event == "race":
            return


def _outline(stimulus: Event) -> tuple[object, ...]:
    return stimulus.event, stimulus.lane, stimulus.x, stimulus.pa, stimulus.ipa


def _differing_keys(machine: Header, target: Header) -> list[str]:
    return [f"`{k}`" for k in Header.model_fields if getattr(machine, k) != getattr(target, k)]


def _listed(conditions: frozenset[str]) -> str:
    return ", ".join(sorted(conditions)) or "no condition"
