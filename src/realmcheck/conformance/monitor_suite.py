"""Traces of `delegation` for an EL3 monitor, and their stimuli."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from realmcheck.checks.catalogue import model_named
from realmcheck.conformance.addresses import PAGE
from realmcheck.conformance.arena import arena_of, outside_memory
from realmcheck.conformance.lower import monitor_call
from realmcheck.conformance.platform import MONITOR_STEPS
from realmcheck.conformance.suite import Suite
from realmcheck.engines import stepper
from realmcheck.engines.stepper import Stepper
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import Event, Header
from realmcheck.formats.results import Result

MODEL = "delegation"
SPACES = ("ns", "secure", "realm", "root")
CALLS = [(world, way) for world in ("realm", "secure") for way in ("delegate", "undelegate")]
CONDITIONS = [
    f"EL3_{w}_{d}".upper() + f".{c}" for w, d in CALLS for c in ("gran_gpt", "gran_address")
]

# Where the model's two granules lie, by granule number in memory: in one descriptor of the GPT,
# in two, in two contiguous ranges of 2 MB, and at the ends of memory.
LAYOUTS = {"adjacent": [0, 1], "descriptors": [15, 16], "ranges": [511, 512], "ends": [0, -1]}
_LEAST_GRANULES = 32


def generate() -> list[Trace]:
    """For every call that the model can make between transitions, the shortest way to it."""
    bounds = {"GranuleCount": "2", "CpuCount": "1", "DeviceCount": "0"}
    instance = model_named(MODEL).rows[0].with_changes(bounds, []).instance(symmetric=False)
    with stepper.started(replace(instance, directives=["INIT Init", "NEXT Transitions"])) as model:
        paths = list(_paths_to_returns(model))
    return [
        Trace(MODEL, f"{MODEL}-{number:02}-{name}", steps, {"layout": layout})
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
    granules = sorted({call["granule"] for call in calls})
    places = trace.about.get("layout")
    address = {
        g: arena[places[g - 1] % len(arena) if places else n] for n, g in enumerate(granules)
    }
    for call in calls:
        yield monitor_call(header, call["world"], call["direction"], address[call["granule"]])
        yield from _probes(header, list(address.values()))
    # The RMM never asks for what its own records rule out, so the model does not; EL3 must refuse.
    for touched in address.values():
        for world, direction in CALLS:
            for wrong in (touched + 8, *outside_memory(header)):
                yield monitor_call(header, world, direction, wrong)
        for direction in ("undelegate", "undelegate", "delegate", "delegate"):
            yield monitor_call(header, "realm", direction, touched)
    yield from _probes(header, list(address.values()))


def _probes(header: Header, granules: list[int]) -> Iterator[Event]:
    around = sorted({max(granule + step, 0) for granule in granules for step in (-PAGE, 0, PAGE)})
    for address in around:
        if "probe" in header.recorded:
            yield from (
                Event.model_validate({"event": "probe", "pa": address, "pas": s}) for s in SPACES
            )
        if "read" in header.recorded:
            yield Event(event="read", pa=address)


def _describe(traces: list[Trace], _: Header, result: Result) -> None:
    result.calls = sum(label["action"] == "EL3_CALL" for trace in traces for label in trace.labels)


SUITE = Suite(
    model=MODEL,
    takes=lambda header: "el3_call" in header.recorded,
    hooks=("probe", *MONITOR_STEPS),
    generate=lambda *_: generate(),
    sized_by_header=False,
    stimuli=stimuli,
    conditions=lambda _: CONDITIONS,
    describe=_describe,
)
