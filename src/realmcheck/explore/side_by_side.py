"""Runs the current trace on a firmware, and sets each step beside what the firmware did."""

import itertools
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from realmcheck.design.catalogue import shipped_models
from realmcheck.design.dialect import Dialect
from realmcheck.design.port import Run
from realmcheck.design.suite import Suite
from realmcheck.errors import BadFile, BadInput, Undecided
from realmcheck.explore.history import Node
from realmcheck.explore.scope import Scope
from realmcheck.formats.itf import Trace, write_trace
from realmcheck.formats.log import REQUIRED, SCHEDULING, STIMULI, Event
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.builds import command_of, every_target, firmware_of, targets_of
from realmcheck.targets.target import Target
from realmcheck.testing import schedules
from realmcheck.testing.scripts import Script
from realmcheck.testing.suites import Suites
from realmcheck.testing.trials import FIRST_EVENT_LINE, judged

_KEYS_TOLD_OTHERWISE = {"event", "cpu", "x", "waits", "pc", "el1"}


@dataclass
class Pair:
    title: str
    model: str
    is_set_up: bool = False
    firmware: list[str] = field(default_factory=list)
    diverges: bool = False


@dataclass(frozen=True)
class Comparison:
    target: str
    pairs: list[Pair]
    verdict: str
    diverges: bool

    @property
    def shown(self) -> list[Pair]:
        """Set-up is one row, but for its steps at which the firmware diverges."""
        hidden = [pair for pair in self.pairs if pair.is_set_up and not pair.diverges]
        lines = sum(len(pair.firmware) for pair in hidden)
        set_up = [Pair("0", f"{len(hidden)} steps of honest set-up", True, [f"({lines} lines)"])]
        rest = [pair for pair in self.pairs if not pair.is_set_up or pair.diverges]
        return (set_up if hidden else []) + rest


def targets_for(scope: Scope) -> list[str]:
    """Those that may take the model's traces, the likeliest first."""
    firmware = next(filter(None, map(firmware_of, scope.model.lineage)), None)
    off = [name for name in scope.without if firmware and name in firmware.safeguards]
    alike = [firmware.without(off)] if firmware and off else []
    plain = [m for m in shipped_models().values() if not m.manifest.judge]
    models = [*scope.model.lineage, *([] if scope.model.manifest.judge else plain)]
    own = {target.name for model in models for target in targets_of(model)}
    return [*(t.name for t in alike), *(name for name in every_target(scope.model) if name in own)]


def compare(node: Node, name: str) -> Comparison:
    trace = node.trace("explored")
    if not trace.labels:
        raise BadInput("there is nothing to replay yet; take a step first")
    model = node.scope.model
    with Target(name, command_of(name, model)) as target:
        is_judge = model.manifest.judge or (model.own_folders and model.manifest.contract)
        header, dialect = target.header, target.dialect(model if is_judge else None)
        suites = Suites(dialect)
        suite, stimuli = _lowered(trace, suites)
        if unknown := {stimulus.event for stimulus in stimuli} - header.recorded:
            raise Undecided(f"the target does not take {', '.join(sorted(unknown))}")
        script = Script(trace.name, [stimulus.json_line() for stimulus in stimuli], suite)
        whole, tally = target.run(stimuli), Tally()
        with Judge(dialect.lenient()) as judge:
            # A race has several outcomes. The one shown is the first that diverges, or the last.
            for outcome, run in schedules.outcomes(script, whole):
                if divergence := judged(target, judge, outcome.stimuli, run, tally).divergence:
                    break

    pairs = [Pair(str(n.place), n.scene.text, n.is_set_up) for n in node.path[1:]]
    ending = [scene.text for scene in node.observations]
    if whole.schedules:
        ending.append(f"(The firmware has steps of its own: 1 of {whole.schedules:,} schedules)")
    pairs.append(Pair("then", ". ".join(ending)))
    owners = suite.owners(trace, stimuli) if suite.owners else _owners(trace, suites, stimuli)
    answered = 0
    for index, sent, words in _told(dialect, stimuli, run):
        pair = pairs[owners[min(sent, len(owners) - 1)]]
        if divergence and index == divergence.line - FIRST_EVENT_LINE:
            pair.diverges, words = True, f"{words}   <- DIVERGES"
        if words.startswith("→") and pair.firmware and answered == sent:
            pair.firmware[-1] += f" {words}"
        else:
            pair.firmware.append(words)
        answered = sent
    for pair in pairs:
        pair.firmware = _condensed(pair.firmware)

    if divergence:
        numbered = list(enumerate(run.events, start=FIRST_EVENT_LINE))
        lines = ["The firmware diverges from the model with every safeguard on."]
        lines += filter(None, [divergence.explanation, suite.consequence(numbered, header)])
    elif not tally.calls:
        lines = ["Undecided: these steps make no call, so nothing was tested."]
    else:
        calls = f"{tally.calls} call{'s' * (tally.calls != 1)}"
        lines = [f"The firmware conforms to the model with every safeguard on ({calls})."]
    shown = [pair for pair in pairs if pair.model or pair.firmware]
    return Comparison(name, shown, "\n".join(lines), divergence is not None)


def _lowered(trace: Trace, suites: Suites) -> tuple[Suite, list[Event]]:
    # A complaint about a step names its line, so there has to be a file.
    with tempfile.TemporaryDirectory(prefix="realmcheck-") as folder:
        file = write_trace(trace, Path(folder))
        try:
            return suites.lowered(file, trace)
        except BadFile as error:
            cause = str(error).partition(": ")[2]
            raise Undecided(f"these steps cannot be turned into calls: {cause}") from error


def _owners(trace: Trace, suites: Suites, stimuli: list[Event]) -> list[int]:
    """For each stimulus, the index of the step that it stands for; past the last for any other."""
    count = len(trace.labels)
    owners: list[int] = []
    is_race = any(stimulus.event == "race" for stimulus in stimuli)
    for index in range(trace.set_up_length if is_race else count):
        part = replace(trace, steps=trace.steps[: index + 2], about=trace.about | {"evidence": []})
        try:
            lowered = suites.lowered(Path(trace.name), part)[1]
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
