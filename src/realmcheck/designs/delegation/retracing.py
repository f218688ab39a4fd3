"""A monitor's log as steps of `delegation`."""

from collections.abc import Sequence
from pathlib import Path

from realmcheck.design.catalogue import Model, Row
from realmcheck.designs.el3.calls import direction_of
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.stepper import Stepper
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import GRANULE, Header, Numbered
from realmcheck.formats.manifests.schema import Check
from realmcheck.formats.values import Record


def retrace(model: Model, _: Path, header: Header, events: Sequence[Numbered]) -> Trace:
    """Each call of EL3 runs to its end on one CPU. Those that the model never makes are counted."""
    calls = [event for _, event in events if event.event == "el3_call"]
    addresses = [
        address
        for address in dict.fromkeys(call.register(1) for call in calls)
        if not address % GRANULE and any(address // GRANULE in b.granules for b in header.memory)
    ]
    granules = {address: f"g{number}" for number, address in enumerate(addresses, start=1)}
    bounds: Record = {"GranuleCount": max(len(granules), 1)}
    steps, omitted = [Step({}, {})], 0
    with stepper.started(Row(model, Check(name="log", bounds=bounds)).instance()) as machine:
        [(state, _first)] = machine.starts()
        for call in calls:
            wanted = {"cpu": "cpu1", "world": call.world, "direction": direction_of(call)}
            wanted["granule"] = granules.get(call.register(1))
            index = _index_of(machine, state, wanted)
            omitted += index is None
            while index is not None:
                state, step = machine.take(state, index)
                steps.append(step)
                is_over = step.label["action"] == "EL3_RETURN"
                index = None if is_over else _index_of(machine, state, {"cpu": "cpu1"})
    return Trace(model.name, "log", steps, {"bounds": bounds, "omitted": omitted})


def _index_of(machine: Stepper, state: int, wanted: Record) -> int | None:
    labels = enumerate(label for _, label in machine.moves(state))
    return next((n for n, label in labels if wanted.items() <= label["args"].items()), None)
