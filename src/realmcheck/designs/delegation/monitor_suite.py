"""Traces of `delegation` for an EL3 monitor, and their stimuli."""

import itertools
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from realmcheck.design.catalogue import Model
from realmcheck.design.suite import Suite
from realmcheck.designs.el3.calls import CONDITIONS, SPACES, calls_for, monitor_call
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.stepper import Stepper
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import GRANULE, MONITOR_STEPS, Event, Header
from realmcheck.formats.results import Result
from realmcheck.targets.arena import arena_of, outside_memory
from realmcheck.targets.image.limits import beyond_images

# Where the model's two granules lie, by granule number in memory: in one descriptor of the GPT,
# in two, in two contiguous ranges of 2 MB, and at the ends of memory.
LAYOUTS = {"adjacent": [0, 1], "descriptors": [15, 16], "ranges": [511, 512], "ends": [0, -1]}
_LEAST_GRANULES = 32


def generate(model: Model) -> list[Trace]:
    """For every call that the model can make between transitions, the shortest way to it."""
    bounds = {"GranuleCount": "2", "CpuCount": "1", "DeviceCount": "0"}
    instance = model.rows[0].with_changes(bounds, []).instance(symmetric=False)
    with stepper.started(replace(instance, directives=["INIT Init", "NEXT Transitions"])) as steps:
        paths = list(_paths_to_returns(steps))
    return [
        Trace(model.name, f"{model.name}-{number:02}-{name}", steps, {"layout": layout})
        for number, steps in enumerate(paths, start=1)
        for name, layout in LAYOUTS.items()
    ]


def _paths_to_returns(model: Stepper) -> Iterator[list[Step]]:
    queue = deque((state, [step]) for state, step in model.initial())
    seen = {state for state, _ in queue}
    while queue:
        state, path = queue.popleft()
        for successor, step in model.steps_from(state):
            if step.label["action"] == "EL3_RETURN":
                yield [*path, step]
            if successor not in seen:
                seen.add(successor)
                queue.append((successor, [*path, step]))


def stimuli(trace: Trace, header: Header) -> Iterator[Event]:
    """One call at a time: the judge holds the order of each call's own steps against the model."""
    arena = arena_of(header, _LEAST_GRANULES)
    calls = [label["args"] for label in trace.labels if label["action"] == "EL3_CALL"]
    if any((call["world"], call["direction"]) not in calls_for(header) for call in calls):
        raise beyond_images("nothing calls EL3 from the Secure world")
    granules = sorted({call["granule"] for call in calls})
    places = trace.about.get("layout")
    address = {
        g: arena[places[g - 1] % len(arena) if places else n] for n, g in enumerate(granules)
    }
    for call in calls:
        yield monitor_call(call["world"], call["direction"], address[call["granule"]])
        yield from _probes(header, list(address.values()))
    # The RMM never asks for what its own records rule out, so the model does not; EL3 must refuse.
    for touched in address.values():
        for world, direction in calls_for(header):
            for wrong in (touched + 8, *outside_memory(header)):
                yield monitor_call(world, direction, wrong)
        for direction in ("undelegate", "undelegate", "delegate", "delegate"):
            yield monitor_call("realm", direction, touched)
    yield from _probes(header, list(address.values()))


def _probes(header: Header, granules: list[int]) -> Iterator[Event]:
    around = sorted(
        {max(granule + step, 0) for granule in granules for step in (-GRANULE, 0, GRANULE)}
    )
    for address in around:
        if "probe" in header.recorded:
            yield from (
                Event.model_validate({"event": "probe", "pa": address, "pas": s}) for s in SPACES
            )
        if "read" in header.recorded:
            yield Event(event="read", pa=address)


def _describe(traces: list[Trace], _: Header, result: Result) -> None:
    result.calls = sum(label["action"] == "EL3_CALL" for trace in traces for label in trace.labels)


def _owners(trace: Trace, stimuli: list[Event]) -> list[int]:
    """Each call runs whole where it begins, and further calls follow the trace's own."""
    begun = iter(n for n, label in enumerate(trace.labels) if label["action"] == "EL3_CALL")
    places = (next(begun, len(trace.labels)) if s.event == "el3_call" else 0 for s in stimuli)
    return list(itertools.accumulate(places, max))


def suite_of(model: Model) -> Suite:
    return Suite(
        name=model.name,
        model=model,
        takes=lambda header: "el3_call" in header.recorded,
        hooks=("probe", *MONITOR_STEPS),
        generate=lambda *_: generate(model),
        sized_by_header=False,
        stimuli=stimuli,
        conditions=lambda _: CONDITIONS,
        describe=_describe,
        owners=_owners,
    )
