"""Runs the current trace on a firmware, and sets each step beside what the firmware did."""

import functools
import itertools
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from realmcheck.design.dialect import Dialect, Divergence
from realmcheck.design.plugin import design_of
from realmcheck.design.port import Run
from realmcheck.design.suite import Suite
from realmcheck.errors import BadFile, BadInput, Undecided
from realmcheck.explore.comparison.outcome import (
    Outcome,
    Row,
    barred_step,
    outcome_of,
    without_an_end,
)
from realmcheck.explore.history import Node
from realmcheck.explore.scope import Scope
from realmcheck.formats.itf import Trace, write_trace
from realmcheck.formats.log import REQUIRED, SCHEDULING, STIMULI, Event
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.builds import (
    command_of,
    default_firmware,
    every_target,
    firmware_of,
    targets_of,
)
from realmcheck.targets.target import Target
from realmcheck.testing import schedules
from realmcheck.testing.conversation import Rehearsals
from realmcheck.testing.scripts import Script
from realmcheck.testing.suites import Suites, shipped_suites
from realmcheck.testing.trials import FIRST_EVENT_LINE, Trial, trials_in


@dataclass(frozen=True)
class Comparison:
    target: str
    rows: list[Row]
    outcome: Outcome
    # Whether the firmware conforms.
    verdict: str
    diverges: bool

    @property
    def headline(self) -> str:
        return f"On {self.target}, {self.outcome.words}."

    @property
    def shown(self) -> list[Row]:
        """Set-up is one row, but for its steps at which something happens."""
        marked = [row for row in self.rows if row.diverges or row.decides or not row.is_set_up]
        hidden = [row for row in self.rows if row not in marked]
        lines = f"({sum(len(row.firmware) for row in hidden)} lines)"
        set_up = Row("0", f"{len(hidden)} steps of honest set-up", True, firmware=[lines])
        return [set_up, *marked] if hidden else marked


@dataclass(frozen=True)
class _Attempt:
    """One run of the steps: a race has one for each outcome."""

    rows: list[Row]
    outcome: Outcome
    divergence: Divergence | None
    run: Run


def targets_for(scope: Scope) -> list[str]:
    """Those that may take the model's traces, the likeliest first."""
    firmware = next(filter(None, map(firmware_of, scope.model.lineage)), None)
    off = [name for name in scope.without if firmware and name in firmware.safeguards]
    alike = [firmware.without(off)] if firmware and off else []
    # A model's traces replay with its own suite, or with that of the model which it names.
    lineage = scope.model.lineage
    names = {name for each in lineage for name in (each.name, design_of(each).replays_as)}
    is_plain = names & shipped_suites().keys() and not scope.model.manifest.judge
    models = [*lineage, *([default_firmware().model] if is_plain else [])]
    own = {target.name for model in models for target in targets_of(model) if not target.command}
    return [*(t.name for t in alike), *(name for name in every_target(scope.model) if name in own)]


def compare(node: Node, name: str) -> Comparison:
    trace = node.trace("explored")
    if not trace.labels:
        raise BadInput("there is nothing to replay yet; take a step first")
    model, tally = node.scope.model, Tally()
    with Target(name, command_of(name, model)) as target:
        is_judge = model.manifest.judge or (model.own_folders and model.manifest.contract)
        header, dialect = target.header, target.dialect(model if is_judge else None)
        suites = Suites(dialect)
        suite, stimuli = _lowered(trace, suites)
        stimuli = _fitted(target, suite, stimuli)
        if unknown := {stimulus.event for stimulus in stimuli} - header.recorded:
            raise Undecided(f"the target does not take {', '.join(sorted(unknown))}")
        script = Script(trace.name, [stimulus.json_line() for stimulus in stimuli], suite)
        owners = (suite.owners or functools.partial(_owners, target, suites))(trace, stimuli)
        whole, attempts = target.run(stimuli), []
        unfinished = without_an_end(node)
        barred = None if unfinished or whole.schedules else barred_step(node)
        with Judge(dialect.lenient()) as judge:
            for outcome, run in schedules.outcomes(script, whole):
                trials = list(trials_in(target, judge, outcome.stimuli, run, tally))
                raced = None
                if whole.schedules:
                    plain = (schedules.plainest(target, judge, outcome.stimuli, t) for t in trials)
                    raced = any(t.divergence and _is_raced(t) for t in plain)
                divergence = trials[0].divergence
                rows = _rows(node, owners, _told(dialect, stimuli, run), run, divergence)
                if barred is not None:
                    rows[barred].is_barred = True
                leak = suite.consequence(list(enumerate(run.events, FIRST_EVENT_LINE)), header)
                found = unfinished or outcome_of(
                    node, rows, has_leaked=bool(leak), needs_race=raced
                )
                attempts.append(_Attempt(rows, found, divergence, run))
                if found.kind == "succeeded":
                    break

    # The schedule to show is one in which the attack works, or else one that diverges.
    shown = min(attempts, key=lambda a: (a.outcome.kind != "succeeded", not a.divergence))
    found = shown.outcome
    if found.row:
        found.row.decides = True
    if whole.schedules and found.kind in ("succeeded", "stopped"):
        share = "one" if found.kind == "succeeded" else "any"
        found = replace(found, words=f"{found.words} in {share} of {whole.schedules:,} schedules")
    if divergence := shown.divergence or next(filter(None, (a.divergence for a in attempts)), None):
        numbered = list(enumerate(shown.run.events, start=FIRST_EVENT_LINE))
        lines = ["The firmware diverges from the model with every safeguard on."]
        lines += filter(None, [divergence.explanation, suite.consequence(numbered, header)])
    elif not tally.calls:
        lines = ["Undecided: these steps make no call, so nothing was tested."]
    else:
        calls = f"{tally.calls} call{'s' * (tally.calls != 1)}"
        lines = [f"The firmware conforms to the model with every safeguard on ({calls})."]
    rows = [row for row in shown.rows if row.model or row.firmware]
    return Comparison(name, rows, found, "\n".join(lines), divergence is not None)


def _is_raced(trial: Trial) -> bool:
    return any(event.event == "race" for event in trial.events)


def _rows(
    node: Node,
    owners: Sequence[int],
    told: Sequence[tuple[int, int, str]],
    run: Run,
    divergence: Divergence | None,
) -> list[Row]:
    rows = [Row(str(n.place), n.scene.text, n.is_set_up) for n in node.path[1:]]
    ending = Row("then", ". ".join(scene.text for scene in node.observations))
    of_step = [*rows, ending]
    joined = next(
        (n for n, event in enumerate(run.events) if event.event == "join"), len(run.events)
    )
    if is_race := any(event.event == "race" for event in run.events):
        # The firmware has steps of its own, so the model's are one row.
        racing = [row for row in rows if not row.is_set_up]
        race = Row(f"1-{len(racing)}", "\n".join(f"{row.title}. {row.model}" for row in racing))
        rows = [*(row for row in rows if row.is_set_up), race]
    answered = 0
    for index, sent, words in told:
        row = of_step[owners[min(sent, len(owners) - 1)]]
        if is_race and not row.is_set_up:
            row = rows[-1] if 0 <= index < joined else ending
        if divergence and index == divergence.line - FIRST_EVENT_LINE:
            row.diverges, words = True, f"{words}   <- DIVERGES"
        if words.startswith("→") and row.firmware and answered == sent:
            row.firmware[-1] += f" {words}"
        else:
            row.firmware.append(words)
        row.events += [run.events[index]] if index >= 0 else []
        answered = sent
    for row in (*rows, ending):
        row.firmware = _condensed(row.firmware)
    return [*rows, ending]


def _lowered(trace: Trace, suites: Suites) -> tuple[Suite, list[Event]]:
    # A complaint about a step names its line, so there has to be a file.
    with tempfile.TemporaryDirectory(prefix="realmcheck-") as folder:
        file = write_trace(trace, Path(folder))
        try:
            return suites.lowered(file, trace)
        except BadFile as error:
            cause = str(error).partition(": ")[2]
            raise Undecided(f"these steps cannot be turned into calls: {cause}") from error


def _fitted(target: Target, suite: Suite, plan: list[Event]) -> list[Event]:
    with Rehearsals(target) as rehearsals:
        return rehearsals.played(suite.react, plan) if suite.react else plan


def _owners(target: Target, suites: Suites, trace: Trace, stimuli: list[Event]) -> list[int]:
    """For each stimulus, the index of the step that it stands for; past the last for any other."""
    count = len(trace.labels)
    owners: list[int] = []
    is_race = any(stimulus.event == "race" for stimulus in stimuli)
    for index in range(trace.set_up_length if is_race else count):
        part = replace(trace, steps=trace.steps[: index + 2], about=trace.about | {"evidence": []})
        try:
            lowered = _fitted(target, *suites.lowered(Path(trace.name), part))
        except (Undecided, BadFile):
            continue
        # Addresses may depend on later steps, an agent's secret is new, and probes may follow.
        same = (
            (a.event, a.name or a.x[:1]) == (b.event, b.name or b.x[:1]) and a.event != "race"
            for a, b in zip(lowered, stimuli, strict=False)
        )
        owners += [index] * (len(list(itertools.takewhile(bool, same))) - len(owners))
    return owners + [count] * (len(stimuli) - len(owners))


def _told(dialect: Dialect, stimuli: Sequence[Event], run: Run) -> list[tuple[int, int, str]]:
    """Each event's index, that of the stimulus which it follows, and its words."""
    told, sent, is_racing = [], -1, False
    asked: dict[int, int] = {}
    for index in range(len(run.events) + 1):
        for _ in range(run.skips.count(index)):
            sent += 1
            told.append(
                (-1, sent, f"skipped, as impossible there: {_words(dialect, stimuli[sent])}")
            )
        if index < len(run.events):
            event = run.events[index]
            if event.event in STIMULI:
                asked[event.cpu] = sent = sent + 1
            if event.event not in SCHEDULING:
                words = _words(dialect, event)
                words = (
                    f"CPU {event.cpu}: {words}"
                    if is_racing and "cpu" in REQUIRED[event.event]
                    else words
                )
                told.append((index, asked.get(event.cpu, max(sent, 0)), words))
            else:
                is_racing = event.event == "race"
    return told


def _words(dialect: Dialect, event: Event) -> str:
    if event.event == "return":
        results = [f"x{n}={word:#x}" for n, word in enumerate(event.x) if n and word]
        return ", ".join([f"→ {dialect.in_words(event)}", *results])
    if event.event == "realm":
        return f"→ the Realm runs, with x0={event.register(0):#x}"
    if event.event in ("crash", "hang"):
        return f"→ a {event.event}"
    words = dialect.in_words(event)
    if event.fault:
        return f"{words} → a fault"
    return words + (
        f" → {event.value:#x}"
        if "read" in (event.name or event.event) and event.value is not None
        else ""
    )


def _condensed(lines: list[str]) -> list[str]:
    """A run of lines that differ only in their numbers, such as a parameter block, is one."""
    condensed = []
    for _, group in itertools.groupby(lines, key=lambda line: re.sub(r"0x\w{4,}", "", line)):
        first, *others = group
        condensed += (
            [f"{first}, and {len(others)} more like it"] if others[1:] else [first, *others]
        )
    return condensed
