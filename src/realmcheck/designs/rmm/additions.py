"""The suite of a design that adds to `rmm`. Its commands are tried all along `rmm`'s tours.

Their arguments are those of the tour's own calls. Each tour is taken twice: as it is, and with
every added command that succeeds kept, so that the tour's later calls meet what those have done.
"""

import functools
import itertools
from collections.abc import Hashable, Iterator
from dataclasses import replace

from realmcheck.design.catalogue import Model
from realmcheck.design.suite import Suite, coverage_in
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmi.platform import real_size_instance
from realmcheck.designs.rmi.relocation import Relocation
from realmcheck.designs.rmi.table import interface_of
from realmcheck.designs.rmm import suite as plain
from realmcheck.designs.rmm.generation import probes
from realmcheck.designs.rmm.generation.cases import OUT_OF_TURN, cases, variants_at
from realmcheck.designs.rmm.generation.itineraries import SCRIPTS, tour_for
from realmcheck.designs.rmm.generation.tours import PA_FIELDS, Tour, call
from realmcheck.designs.rmm.generation.walk import Oracle, Walk
from realmcheck.engines.search import Progress
from realmcheck.engines.tla import stepper
from realmcheck.formats.interface import Interface
from realmcheck.formats.itf import Trace
from realmcheck.formats.log import Header
from realmcheck.formats.manifests.reading import mistake_in
from realmcheck.formats.values import Record, compact

_SCALARS = {"level": (3, 2), "number": (0, 1), "size": (8,), "flags": (0, 1), "word": (0xBAD,)}
_MOST_CALLS = 24


def _calls_of(table: Interface, name: str, tour: Tour) -> list[Record]:
    """From each call of the tour that has them, or else with those that it has last named."""
    command = table.commands[name]
    fields = [table.field_of(argument) for argument in command.arguments]
    fields += ["rec"] * (command.caller == "realm")
    scalars = [field for field in fields if field in _SCALARS]
    latest = call(name, **dict.fromkeys(PA_FIELDS, tour.source), descriptor=0, ipa=0, top=PAGE)
    calls = []
    for made in tour.calls:
        if made["name"] not in plain.NOT_VARIED:
            latest |= {field: made[field] for field in latest.keys() & made.keys() - {"name"}}
            addresses = {field: latest[field] for field in fields if field not in scalars}
            for values in itertools.product(*(_SCALARS[field] for field in scalars)):
                calls.append(call(name, **dict(zip(scalars, values, strict=True))) | addresses)
    distinct = list({compact(each): each for each in calls}.values())
    return distinct[:: -(-len(distinct) // _MOST_CALLS)]


class _Weaver:
    def __init__(self, model: Model, tour: Tour, seen: set[Hashable]) -> None:
        self._table, self._tour, self._seen = interface_of(model), tour, seen
        self._calls = [c for n in model.manifest.commands for c in _calls_of(self._table, n, tour)]

    def _possible(self, walk: Walk) -> Iterator[Record]:
        for each in self._calls:
            is_realms = self._table.commands[each["name"]].caller == "realm"
            if not is_realms or each["rec"]["granule"] in walk.running:
                yield each

    def _around(self, walk: Walk) -> Iterator[tuple[str, Walk]]:
        candidates = [(OUT_OF_TURN, each) for each in self._possible(walk)]
        allowed = {each["name"]: each for _, each in candidates if not walk.then(each).failed}
        for name, each in allowed.items():
            if (name, self._tour.name) not in self._seen:
                self._seen.add((name, self._tour.name))
                candidates += variants_at(each, self._tour, walk)
        return cases(self._tour, walk, candidates, self._seen)

    def _woven(self, walk: Walk, before: set[str]) -> Walk:
        """Makes each call that succeeds or that just did. Twice, so that each sees the others."""
        for each in [*self._calls] * 2:
            if each in self._possible(walk):
                tried = walk.then(each)
                walk = tried if not tried.failed or compact(each) in before else walk
                (before.discard if tried.failed else before.add)(compact(each))
        return walk

    def traces(self, start: Walk) -> Iterator[tuple[str, Walk]]:
        as_it_is, woven, allowed = start, start, set[str]()
        for honest in self._tour.calls:
            as_it_is = probes.follow(as_it_is, honest, self._tour)
            woven = probes.follow(woven, honest, self._tour)
            if honest["name"] not in plain.NOT_VARIED:
                yield from self._around(as_it_is)
                yield from self._around(woven)
                woven = self._woven(woven, allowed)
        yield "end", self._woven(probes.inspect(woven, self._tour), allowed)


def _generate(model: Model, header: Header, progress: Progress) -> Iterator[Trace]:
    about: Record = {"header": header.model_dump(exclude_defaults=True)}
    relocation = Relocation(header)
    numbers, seen = itertools.count(1), set[Hashable]()
    with stepper.started(real_size_instance(model, header), compiled=True) as real_size:
        start = Oracle(real_size).start()
        for name in SCRIPTS:
            progress(f"generating along the tour {name}")
            weaver = _Weaver(model, tour_for(relocation.header, name), seen)
            for title, walk in weaver.traces(start):
                stem = f"{model.name}-{next(numbers):03}-{name}-{title}"
                yield Trace(model.name, stem, relocation.restored(walk.steps()), about)


def suite_of(model: Model) -> Suite:
    added = model.manifest.commands
    conditions = [f"{name}.{each}" for name in added for each in added[name].conditions]
    announced = {action.partition(".")[0] for action in model.manifest.actions}
    if unknown := announced - interface_of(model).commands.keys():
        cause = f"nothing says what stimulus {min(unknown)} is; list it under [commands]"
        raise mistake_in(model.file, ("actions",), cause)
    return replace(
        plain.suite_of(model),
        generate=functools.partial(_generate, model),
        conditions=lambda _: conditions,
        needed=list(added),
        describe=lambda traces, _, result: result.count_coverage(conditions, coverage_in(traces)),
    )
