"""Runs the current trace on a firmware, and sets each step beside what the firmware did."""

import itertools
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from realmcheck.conformance import explain, schedules, suites
from realmcheck.conformance.builds import TARGETS, executable_of
from realmcheck.conformance.design_builds import DESIGNS, PORTAL
from realmcheck.conformance.judge import Tally
from realmcheck.conformance.platform import interface_of
from realmcheck.conformance.portal.lift import call_name
from realmcheck.conformance.scripts import Script
from realmcheck.conformance.suite import Suite
from realmcheck.conformance.target import Run, Target
from realmcheck.conformance.trials import FIRST_EVENT_LINE, judged
from realmcheck.errors import BadFile, BadInput, Undecided
from realmcheck.explore.history import Node
from realmcheck.explore.scope import Scope
from realmcheck.formats.itf import Trace, write_trace
from realmcheck.formats.log import REQUIRED, SCHEDULING, STIMULI, Event, Header
from realmcheck.views.scenes import set_up_length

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
    """The shipped ones that may take the model's traces, the likeliest first."""
    if design := DESIGNS.get(scope.model.name):
        off = [name for name in scope.without if name in design.safeguards]
        alike = [f"{design.name}-without-{','.join(off)}"] if off else []
        return [*alike, *(name for name in TARGETS if name.startswith(design.name))]
    return [name for name in TARGETS if not name.startswith(tuple(DESIGNS))]


def compare(node: Node, name: str) -> Comparison:
    trace = node.trace("explored")
    if not trace.labels:
        raise BadInput("there is nothing to replay yet; take a step first")
    with Target(name, executable_of(name)) as target:
        header = target.header
        suite, stimuli = _lowered(trace, header)
        if unknown := {stimulus.event for stimulus in stimuli} - header.recorded:
            raise Undecided(f"the target does not take {', '.join(sorted(unknown))}")
        script = Script(trace.name, [stimulus.json_line() for stimulus in stimuli], suite)
        whole, tally = target.run(stimuli), Tally()
        with (suite.judge or suites.judge_of)(header) as judge:
            # A race has several outcomes. The one shown is the first that diverges, or the last.
            for outcome, run in schedules.outcomes(script, whole):
                if divergence := judged(target, judge, outcome.stimuli, run, tally).divergence:
                    break

    pairs = [Pair(str(n.place), n.scene.text, n.is_set_up) for n in node.path[1:]]
    ending = [scene.text for scene in node.observations]
    if whole.schedules:
        ending.append(f"(The firmware has steps of its own: 1 of {whole.schedules:,} schedules)")
    pairs.append(Pair("then", ". ".join(ending)))
    owners = _owners(trace, header, stimuli)
    answered = 0
    for index, sent, words in _told(header, stimuli, run):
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
        lines += filter(None, [divergence.explanation, suite.consequence(numbered)])
    elif not tally.calls:
        lines = ["Undecided: these steps make no call, so nothing was tested."]
    else:
        calls = f"{tally.calls} call{'s' * (tally.calls != 1)}"
        lines = [f"The firmware conforms to the model with every safeguard on ({calls})."]
    shown = [pair for pair in pairs if pair.model or pair.firmware]
    return Comparison(name, shown, "\n".join(lines), divergence is not None)


def _lowered(trace: Trace, header: Header) -> tuple[Suite, list[Event]]:
    # A complaint about a step names its line, so there has to be a file.
    with tempfile.TemporaryDirectory(prefix="realmcheck-") as folder:
        file = write_trace(trace, Path(folder))
        try:
            return suites.lowered(file, header, trace)
        except BadFile as error:
            cause = str(error).partition(": ")[2]
            raise Undecided(f"these steps cannot be turned into calls: {cause}") from error


def _owners(trace: Trace, header: Header, stimuli: list[Event]) -> list[int]:
    """For each stimulus, the index of the step that it stands for; past the last for any other."""
    count = len(trace.labels)
    if trace.model == "delegation":
        # Each call runs whole where it begins, and further calls follow the trace's own.
        begun = iter(n for n, label in enumerate(trace.labels) if label["action"] == "EL3_CALL")
        return list(
            itertools.accumulate(
                (next(begun, count) if s.event == "el3_call" else 0 for s in stimuli), max
            )
        )
    owners: list[int] = []
    is_race = any(stimulus.event == "race" for stimulus in stimuli)
    for index in range(set_up_length(trace.steps) if is_race else count):
        part = replace(trace, steps=trace.steps[: index + 2], about=trace.about | {"evidence": []})
        try:
            lowered = suites.lowered(Path(trace.name), header, part)[1]
        except (Undecided, BadFile):
            continue
        # Addresses may depend on later steps, and probes may follow.
        same = (
            (a.event, a.x[:1]) == (b.event, b.x[:1]) and a.event != "race"
            for a, b in zip(lowered, stimuli, strict=False)
        )
        owners += [index] * (len(list(itertools.takewhile(bool, same))) - len(owners))
    return owners + [count] * (len(stimuli) - len(owners))


def _told(header: Header, stimuli: Sequence[Event], run: Run) -> list[tuple[int, int, str]]:
    """Each event's index, that of the stimulus which it follows, and its words."""
    told, sent, is_racing = [], -1, False
    asked: dict[int, int] = {}
    for index in range(len(run.events) + 1):
        for _ in range(run.skips.count(index)):
            sent += 1
            told.append(
                (-1, sent, f"skipped, as impossible there: {_words(header, stimuli[sent])}")
            )
        if index < len(run.events):
            event = run.events[index]
            if event.event in STIMULI:
                asked[event.cpu] = sent = sent + 1
            if event.event not in SCHEDULING:
                words = _words(header, event)
                words = (
                    f"CPU {event.cpu}: {words}"
                    if is_racing and "cpu" in REQUIRED[event.event]
                    else words
                )
                told.append((index, asked.get(event.cpu, max(sent, 0)), words))
            else:
                is_racing = event.event == "race"
    return told


def _words(header: Header, event: Event) -> str:
    table = interface_of(header)
    if event.event == "return":
        status = table.code_name("status", event.register(0) & 0xFF) if event.x[0] < 2**16 else None
        results = [f"x{n}={word:#x}" for n, word in enumerate(event.x) if n and word]
        return ", ".join([f"→ {status or hex(event.register(0))}", *results])
    if event.event == "realm":
        return f"→ the Realm runs, with x0={event.register(0):#x}"
    if event.event in ("crash", "hang"):
        return f"→ a {event.event}"
    if event.event == "agent":
        return f"{event.name}({', '.join(map(hex, event.x))})"
    words = explain.in_words(table, event)
    if words.startswith("function") and header.design == PORTAL.name:
        words = f"{call_name(event)}({', '.join(map(hex, event.x[1:]))})"
    if event.fault:
        return f"{words} → a fault"
    return words + (
        f" → {event.value:#x}" if "read" in event.event and event.value is not None else ""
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
