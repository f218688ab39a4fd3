"""The Sail model's GPC vectors as traces for an EL3 monitor.

A firmware builds its own GPT, and a trace can only ask it for transitions. So a vector's granules
move into the target's memory, and are delegated until they have the vector's GPIs. The judge
rules on the access, by the rule that `verify` holds against these same vectors. None needs Sail.
"""

from collections.abc import Iterator
from typing import Any

from realmcheck.design.catalogue import Model
from realmcheck.design.suite import Suite
from realmcheck.designs.el3.calls import monitor_call
from realmcheck.engines.search import Progress
from realmcheck.errors import Undecided
from realmcheck.formats import vectors
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import GRANULE, Event, Header
from realmcheck.formats.results import Result
from realmcheck.formats.values import Record
from realmcheck.targets.arena import arena_of

_NAME = "gpc"

_SPACES = {"PasNonSecure": "ns", "PasSecure": "secure", "PasRealm": "realm", "PasRoot": "root"}
_GPI_NAMES = {gpi: name for name, gpi in vectors.GPIS.items()}


def _table(given: dict[str, Any], result: dict[str, Any]) -> list[tuple[int, int]]:
    """The descriptor's GPIs in order, each with its number of granules."""
    if result["rule"] != "ByGpi":
        raise Undecided("a firmware chooses its own registers, and writes only valid descriptors")
    if result["descriptor"] == "Block":
        raise Undecided("no call makes a Block descriptor")
    if given["query.gpccr"] >> 14 & 3:
        raise Undecided("the calls are for granules of 4 KB")
    if result["descriptor"] == "Contiguous":
        runs = [(result["gpi"], (1 << result["range_bits"]) // GRANULE)]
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
    access = {"offset": given["query.pa"] % (size * GRANULE), "pas": _SPACES[given["pas"]]}
    yield {"action": "ACCESS", "args": access, "fault": result["fault"] != "NoGpcFault"}


def _generate(_: Header, __: Progress) -> Iterator[Trace]:
    """One that no firmware can set up has no steps, and says why."""
    for number, vector in enumerate(vectors.read_vectors(vectors.file_of(_NAME)).all, start=1):
        try:
            labels, about = list(_steps(vector.input, vector.result)), {}
        except Undecided as obstacle:
            labels, about = [], {"obstacle": str(obstacle)}
        steps = [Step(label, {}) for label in [{}, *labels]]
        yield Trace(_NAME, f"{_NAME}-{number:04}-{vector.name}", steps, about)


def _stimuli(trace: Trace, header: Header) -> Iterator[Event]:
    if obstacle := trace.about.get("obstacle"):
        raise Undecided(obstacle)
    table, *transitions, access = (label["args"] for label in trace.labels)
    arena, size = arena_of(header), table["granules"] * GRANULE
    if size <= 0:
        raise ValueError("a table has at least one granule")
    base = -(-arena.start // size) * size
    # A trace of over 2 MB of transitions would take long, and show nothing new.
    if base + size > arena.stop or any(run["count"] > 512 for run in transitions):
        raise Undecided("its range is larger than the target's memory, or needs over 512 calls")
    for run in transitions:
        for granule in range(run["first"], run["first"] + run["count"]):
            yield monitor_call(run["world"], "delegate", base + granule * GRANULE)
    yield Event(event="probe", pa=base + access["offset"], pas=access["pas"])


def _describe(traces: list[Trace], _: Header, result: Result) -> None:
    result.not_run = sum("obstacle" in trace.about for trace in traces)
    result.traces = len(traces) - result.not_run


def suite_of(model: Model) -> Suite:
    return Suite(
        name=_NAME,
        model=model,
        takes=lambda header: {"el3_call", "probe"} <= header.recorded,
        is_partial=True,
        generate=_generate,
        sized_by_header=False,
        stimuli=_stimuli,
        describe=_describe,
    )
