"""The suites of 2.0: those of 1.0, translated, and drills and races for all that is new."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from realmcheck.design.catalogue import Model, shipped_models
from realmcheck.design.plugin import design_of
from realmcheck.design.suite import Suite
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmm2 import attacks, host
from realmcheck.designs.rmm2.drills import aliases, lives, operations, races, ranges
from realmcheck.designs.rmm2.drills.scene import Drills
from realmcheck.designs.rmm2.translation import activation, header_in_1_0, translated
from realmcheck.engines.search import Progress
from realmcheck.errors import Undecided
from realmcheck.formats.identity import cached_by_identity
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import Event, Header
from realmcheck.formats.values import Record

_DRILLS = (*lives.DRILLS, *ranges.DRILLS, *operations.DRILLS, *aliases.DRILLS)
_NEEDED = (
    *("REC_ENTER", "REC_DESTROY", "REALM_DESTROY", "GRANULE_RANGE_UNDELEGATE", "RTT_DATA_MAP_INIT"),
    *("RTT_DATA_MAP", "RTT_DATA_UNMAP", "RTT_UNPROT_MAP", "RTT_UNPROT_UNMAP"),
)


def _suites_in_1_0(name: str) -> list[Suite]:
    model = shipped_models()[name]
    make = design_of(model).suites
    return list(make(model)) if make else []


@cached_by_identity
def _step_of(stimulus: Event) -> Step:
    return Step({"action": stimulus.event, "args": stimulus.model_dump(exclude_unset=True)}, {})


@cached_by_identity
def _stimulus_of(label: Record) -> Event:
    return Event.model_validate(label["args"])


def planned(model: Model, header: Header, family: Drills) -> Iterator[Trace]:
    """A family for which memory is too small is one trace that says so."""
    about = {"header": header.model_dump(exclude_defaults=True)}
    try:
        for title, plan in family(header):
            yield Trace(model.name, title, [Step({}, {}), *map(_step_of, plan)], about)
    except Undecided as error:
        title = getattr(family, "__name__", "drills")
        yield Trace(model.name, title, [Step({}, {})], about | {"obstacle": str(error)})


def _generate(
    model: Model,
    name: str,
    older: Suite,
    families: Iterable[Drills],
    header: Header,
    progress: Progress,
) -> Iterator[Trace]:
    own = (trace for family in families for trace in planned(model, header, family))
    inherited = (
        replace(trace, name=trace.name.removeprefix(f"{older.name}-").partition("-")[2])
        for trace in older.generate(header_in_1_0(header), progress)
    )
    for number, trace in enumerate(itertools.chain(inherited, own), start=1):
        yield replace(trace, name=f"{name}-{number:04}-{trace.name}")


def _plan(older: Suite, trace: Trace, header: Header) -> list[Event]:
    table = interface(header.edition)
    if trace.model == older.model.name:
        return [*activation(table), *translated(table, older.stimuli(trace, header_in_1_0(header)))]
    if "header" not in trace.about:
        if older.model.name == "rmm-locks":
            raise Undecided("its steps are within calls; `replay --races` races those commands")
        return attacks.plan_of(trace, header)
    return plan_in(trace, header)


def plan_in(trace: Trace, header: Header) -> list[Event]:
    """Of a trace that `planned` has made."""
    if obstacle := trace.about.get("obstacle"):
        raise Undecided(obstacle)
    made_for = Header.model_validate(trace.about["header"])
    if made_for.memory != header.memory or made_for.devices not in (None, header.devices):
        raise Undecided(
            "it was made for another machine; `generate --target` makes traces for this"
        )
    return list(map(_stimulus_of, trace.labels))


def _like(older: Suite, model: Model, families: Iterable[Drills]) -> Suite:
    name = older.name.replace("rmm", model.name)
    judges: Callable[[Header], bool] = design_of(model).judges or bool
    return Suite(
        name=name,
        model=model,
        tier=older.tier,
        takes=lambda header: judges(header) and older.takes(header_in_1_0(header)),
        hooks=older.hooks,
        extras=older.extras,
        generate=functools.partial(_generate, model, name, older, families),
        stimuli=functools.partial(_plan, older),
        react=host.react,
        adopts=[older.model.name],
    )


def _conditions(header: Header) -> list[str]:
    table = interface(header.edition)
    return table.conditions + table.orderings


def suites_of(model: Model) -> list[Suite]:
    [tours], racing = _suites_in_1_0("rmm"), _suites_in_1_0("rmm-locks")
    return [
        replace(_like(tours, model, _DRILLS), conditions=_conditions, needed=_NEEDED),
        *(_like(older, model, races.RACES[older.tier]) for older in racing),
    ]
