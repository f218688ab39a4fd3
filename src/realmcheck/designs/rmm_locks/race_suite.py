"""The suites of races: one pair of calls for each family of conflicts, or for each kind."""

import functools
from collections.abc import Hashable, Iterator

from realmcheck.design.catalogue import Model
from realmcheck.design.suite import Suite
from realmcheck.designs.rmi.table import VERSION
from realmcheck.designs.rmm_locks import race_lowering
from realmcheck.designs.rmm_locks.conflicts import Conflict, conflicts
from realmcheck.engines.search import Progress
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import Header
from realmcheck.formats.manifests.table import Tier


def _generate(
    model: Model, suite: str, tier: Tier, _: Header, progress: Progress
) -> Iterator[Trace]:
    chosen: dict[Hashable, Conflict] = {}
    for conflict in conflicts(model, tier, progress):
        key = conflict.kind if tier == "deep" else conflict.family
        if key not in chosen or conflict.promise > chosen[key].promise:
            chosen[key] = conflict
    for number, conflict in enumerate(chosen.values(), start=1):
        first, second = (call.name for call in conflict.calls)
        name = f"{suite}-{number:04}-{conflict.state}-{first}-{second}"
        labels = [
            {},
            *(label | {"setup": True} for label in conflict.setup),
            *(call.label | {"cpu": f"cpu{n}"} for n, call in enumerate(conflict.calls, start=1)),
        ]
        yield Trace(
            model.name, name, [Step(label, {}) for label in labels], {"bounds": conflict.bounds}
        )


def race_suites(model: Model) -> list[Suite]:
    names: dict[Tier, str] = {"ci": model.name, "deep": f"{model.name}-deep"}
    return [
        Suite(
            name=name,
            model=model,
            tier=tier,
            takes=lambda header: {"call", "race"} <= header.recorded and header.rmi == VERSION,
            generate=functools.partial(_generate, model, name, tier),
            sized_by_header=False,
            stimuli=race_lowering.stimuli,
        )
        for tier, name in names.items()
    ]
