"""The Sail model's GPC vectors as traces for an EL3 monitor.

A firmware builds its own GPT, and a trace can only ask it for transitions. So a vector's granules
move into the target's memory, and are delegated until they have the vector's GPIs. The access
must then end as Sail said. This needs the committed vectors, and no Sail.
"""

import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from realmcheck.conformance.addresses import PAGE
from realmcheck.conformance.arena import arena_of
from realmcheck.conformance.echo import protocol_breach
from realmcheck.conformance.judge import FAILURE_WORDS, Referee
from realmcheck.conformance.lower import monitor_call
from realmcheck.conformance.reproducers import Reproducers
from realmcheck.conformance.suite import BadStep, Suite
from realmcheck.conformance.target import Run, Target
from realmcheck.engines.search import Progress
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats import itf, vectors
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import Event, Header
from realmcheck.formats.results import Result
from realmcheck.formats.values import Record

MODEL = "gpc"

_SPACES = {"PasNonSecure": "ns", "PasSecure": "secure", "PasRealm": "realm", "PasRoot": "root"}
_GPI_NAMES = {gpi: name for name, gpi in vectors.GPIS.items()}
_FIRST_EVENT_LINE = 2


def _table(given: dict[str, Any], result: dict[str, Any]) -> list[tuple[int, int]]:
    """The descriptor's GPIs in order, each with its number of granules."""
    if result["rule"] != "ByGpi":
        raise Undecided("a firmware chooses its own registers, and writes only valid descriptors")
    if result["descriptor"] == "Block":
        raise Undecided("no call makes a Block descriptor")
    if given["query.gpccr"] >> 14 & 3:
        raise Undecided("the calls are for granules of 4 KB")
    if result["descriptor"] == "Contiguous":
        runs = [(result["gpi"], (1 << result["range_bits"]) // PAGE)]
    else:
        runs = [(given["query.level1"] >> 4 * index & 0xF, 1) for index in range(16)]
    if any(_GPI_NAMES.get(gpi) not in ("ns", "secure", "realm") for gpi, _ in runs):
        raise Undecided("no call makes its GPI")
    return runs


def _steps(given: dict[str, Any], result: dict[str, Any]) -> Iterator[Record]:
    runs = _table(given, result)
    size = sum(count for _, count in runs)
    yield {"action": "TABLE", "args": {"granules": size}}
    first = 0
    for gpi, count in runs:
        if (world := _GPI_NAMES[gpi]) != "ns":
            yield {"action": "DELEGATE", "args": {"world": world, "first": first, "count": count}}
        first += count
    access = {"offset": given["query.pa"] % (size * PAGE), "pas": _SPACES[given["pas"]]}
    yield {"action": "ACCESS", "args": access, "fault": result["fault"] != "NoGpcFault"}


def _generate(_: Header, __: Progress) -> Iterator[Trace]:
    """One that no firmware can set up has no steps, and says why."""
    for number, vector in enumerate(vectors.read_vectors(vectors.file_of(MODEL)).all, start=1):
        try:
            labels, about = list(_steps(vector.input, vector.result)), {}
        except Undecided as obstacle:
            labels, about = [], {"obstacle": str(obstacle)}
        steps = [Step(label, {}) for label in [{}, *labels]]
        yield Trace(MODEL, f"{MODEL}-{number:04}-{vector.name}", steps, about)


def _stimuli(trace: Trace, header: Header) -> Iterator[Event]:
    if obstacle := trace.about.get("obstacle"):
        raise Undecided(obstacle)
    table, *transitions, access = (label["args"] for label in trace.labels)
    arena, size = arena_of(header), table["granules"] * PAGE
    base = -(-arena.start // size) * size
    # A trace of over 2 MB of transitions would take long, and show nothing new.
    if base + size > arena.stop or any(run["count"] > 512 for run in transitions):
        raise Undecided("its range is larger than the target's memory, or needs over 512 calls")
    for run in transitions:
        for granule in range(run["first"], run["first"] + run["count"]):
            yield monitor_call(header, run["world"], "delegate", base + granule * PAGE)
    yield Event(event="probe", pa=base + access["offset"], pas=access["pas"])


def _failure(stimuli: list[Event], run: Run, faults: bool) -> tuple[int, str] | None:
    """The index of the first wrong event, and what is wrong with it."""
    for index, event in enumerate(run.events):
        if event.event in FAILURE_WORDS:
            return index, f"the firmware {FAILURE_WORDS[event.event]}"
        if event.event == "el3_return" and (not event.x or event.x[0]):
            return index, "the firmware refuses to delegate a Non-secure granule"
    if run.error:
        raise Undecided(f"the target could not take a stimulus: {run.error}")
    if breach := protocol_breach(stimuli, run):
        return breach
    if (probe := run.events[-1]).fault != faults:
        due = "fault" if faults else "pass"
        return len(run.events) - 1, f"an access to {probe.pa:#x} as {probe.pas} must {due}"
    return None


def _lowered(file: Path, header: Header) -> tuple[list[Event], bool]:
    trace = itf.read_trace(file)
    if trace.model != MODEL:
        raise BadFile(file, 1, f"traces of {trace.model} and of {MODEL} need separate folders")
    try:
        return list(_stimuli(trace, header)), bool(trace.labels[-1]["fault"])
    except (*BadStep.CAUSES, ZeroDivisionError) as error:
        raise BadFile(file, 1, f"this does not fit the model {MODEL}: {error!r}") from error


def _replay(
    target: Target, _: Referee, files: list[Path], reproducers: Reproducers, progress: Progress
) -> Result:
    started = time.monotonic()
    result = Result(name=MODEL, verdict="conforms")
    obstacles: Counter[str] = Counter()
    # Vectors that differ only in what a firmware chooses come to the same calls.
    seen: dict[tuple[object, ...], tuple[Run, tuple[int, str] | None]] = {}
    failures, calls = [], 0
    for number, file in enumerate(files, start=1):
        progress(f"vector {number} of {len(files)}")
        try:
            stimuli, faults = _lowered(file, target.header)
        except Undecided as obstacle:
            obstacles[str(obstacle)] += 1
            continue
        key = (faults, *(stimulus.json_line() for stimulus in stimuli))
        if key not in seen:
            run = target.run(stimuli)
            seen[key] = run, _failure(stimuli, run, faults)
            calls += len(stimuli) - 1
        run, failure = seen[key]
        if failure:
            failures.append((*failure, file.name.removesuffix(itf.SUFFIX), run.events))
    result.traces, result.not_run = len(files) - obstacles.total(), obstacles.total() or None
    result.calls = calls
    if failures:
        index, cause, name, events = min(failures, key=lambda failure: failure[0])
        result.verdict, result.line = "diverges", index + _FIRST_EVENT_LINE
        result.trace = reproducers.save(name, events[: index + 1])
        result.reason = f"{name}: {cause}; {len(failures)} vectors fail in all"
    elif not result.traces:
        result.verdict, result.reason = "undecided", f"not run: {next(iter(obstacles))}"
    result.seconds = round(time.monotonic() - started, 2)
    return result


def _describe(traces: list[Trace], _: Header, result: Result) -> None:
    result.not_run = sum("obstacle" in trace.about for trace in traces)
    result.traces = len(traces) - result.not_run


SUITE = Suite(
    model=MODEL,
    takes=lambda header: {"el3_call", "probe"} <= header.recorded,
    generate=_generate,
    sized_by_header=False,
    sources=lambda: [vectors.file_of(MODEL)],
    stimuli=_stimuli,
    conditions=lambda _: [],
    describe=_describe,
    replay=_replay,
)
