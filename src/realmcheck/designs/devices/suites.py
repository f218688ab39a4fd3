"""The suites for a firmware of RMM 2.0 with devices."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import replace

from realmcheck.design.catalogue import Model
from realmcheck.design.suite import Suite
from realmcheck.designs.devices import attacks, host
from realmcheck.designs.devices.drills import arguments, gaps, mappings, races, states
from realmcheck.designs.rmi.table import interface, table_of
from realmcheck.designs.rmm2.drills.scene import Drills
from realmcheck.designs.rmm2.suites import plan_in, planned
from realmcheck.engines.search import Progress
from realmcheck.formats.itf import Trace
from realmcheck.formats.log import Event, Header

_DRILLS = (*states.DRILLS, *arguments.DRILLS, *mappings.DRILLS, *gaps.DRILLS)
_NEEDED = (
    *("PDEV_STREAM_COMPLETE", "PDEV_DESTROY", "PSMMU_DEACTIVATE", "VDEV_START", "VDEV_DESTROY"),
    *("RTT_DEV_VALIDATE", "RTT_DEV_UNMAP", "VDEV_DMA_ENABLE", "DMA_READ"),
)


def _generate(
    model: Model, name: str, families: Iterable[Drills], header: Header, _: Progress
) -> Iterator[Trace]:
    traces = (trace for family in families for trace in planned(model, header, family))
    for number, trace in enumerate(traces, start=1):
        yield replace(trace, name=f"{name}-{number:04}-{trace.name}")


def _plan(trace: Trace, header: Header) -> list[Event]:
    return plan_in(trace, header) if "header" in trace.about else attacks.plan_of(trace, header)


def conditions_of(header: Header) -> list[str]:
    others = set(interface(header.edition).conditions)
    return [name for name in table_of(header).conditions if name not in others]


def suites_of(model: Model) -> list[Suite]:
    suite = Suite(
        name=model.name,
        model=model,
        takes=lambda header: header.devices is not None,
        hooks=("agent", "realm_read", "realm_write"),
        generate=functools.partial(_generate, model, model.name, _DRILLS),
        stimuli=_plan,
        react=host.react,
    )
    name = f"{model.name}-races"
    racing = replace(
        suite,
        name=name,
        tier="deep",
        takes=lambda header: suite.takes(header) and "race" in header.recorded,
        generate=functools.partial(_generate, model, name, races.RACES),
    )
    return [replace(suite, conditions=conditions_of, needed=_NEEDED), racing]
