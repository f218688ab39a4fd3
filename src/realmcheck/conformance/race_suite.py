"""The suites of races: one pair of calls for each family of conflicts, or for each kind."""

import dataclasses
import functools
from collections.abc import Hashable, Iterator

from realmcheck import paths
from realmcheck.conformance import race_lowering
from realmcheck.conformance.conflicts import MODEL, Conflict, conflicts
from realmcheck.conformance.suite import Suite
from realmcheck.engines.search import Progress
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import Header


def _generate(_: Header, progress: Progress, *, deep: bool) -> Iterator[Trace]:
    chosen: dict[Hashable, Conflict] = {}
    for conflict in conflicts("deep" if deep else "ci", progress):
        key = conflict.kind if deep else conflict.family
        if key not in chosen or conflict.promise > chosen[key].promise:
            chosen[key] = conflict
    for number, conflict in enumerate(chosen.values(), start=1):
        first, second = (call.name for call in conflict.calls)
        model = DEEP_SUITE.model if deep else MODEL
        name = f"{model}-{number:04}-{conflict.state}-{first}-{second}"
        labels = [
            {},
            *(label | {"setup": True} for label in conflict.setup),
            *(call.label | {"cpu": f"cpu{n}"} for n, call in enumerate(conflict.calls, start=1)),
        ]
        yield Trace(MODEL, name, [Step(label, {}) for label in labels], {"bounds": conflict.bounds})


SUITE = Suite(
    model=MODEL,
    on_request=True,
    takes=lambda header: {"call", "race"} <= header.recorded,
    generate=functools.partial(_generate, deep=False),
    sized_by_header=False,
    sources=lambda: [paths.MODELS / MODEL / "manifest.toml"],
    stimuli=race_lowering.stimuli,
    conditions=lambda _: [],
)
DEEP_SUITE = dataclasses.replace(
    SUITE, model=f"{MODEL}-deep", generate=functools.partial(_generate, deep=True)
)

# The suites of races that each tier runs.
BY_TIER = {"quick": [], "ci": [SUITE.model], "deep": [DEEP_SUITE.model]}
