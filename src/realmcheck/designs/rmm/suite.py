"""Traces of `rmm` at real sizes that cover each command's success and each failure condition.

At each step of a tour, the model is asked about that step's variants and about the tour's other
calls out of turn. One call is kept for each kind of outcome, and followed by probes.
"""

import functools
from collections.abc import Hashable, Iterator

from realmcheck.design.catalogue import Model
from realmcheck.design.suite import BadStep, Suite, coverage_in
from realmcheck.designs.rmi.lowering.enlarge import Enlarger
from realmcheck.designs.rmi.lowering.lower import Lowering
from realmcheck.designs.rmi.platform import real_size_instance
from realmcheck.designs.rmi.relocation import Relocation
from realmcheck.designs.rmi.table import VERSION, interface_of
from realmcheck.designs.rmm import staging
from realmcheck.designs.rmm.fit import Fitter
from realmcheck.designs.rmm.generation import probes
from realmcheck.designs.rmm.generation.cases import OUT_OF_TURN, cases, variants_at
from realmcheck.designs.rmm.generation.itineraries import DRILLS, SCRIPTS, tour_for
from realmcheck.designs.rmm.generation.tours import Tour
from realmcheck.designs.rmm.generation.tours import call as call_of
from realmcheck.designs.rmm.generation.walk import Oracle, Walk
from realmcheck.designs.rmm.loading import loading_log
from realmcheck.engines.search import Progress
from realmcheck.engines.tla import stepper
from realmcheck.errors import Undecided
from realmcheck.formats.interface import Interface
from realmcheck.formats.itf import Trace
from realmcheck.formats.log import PROCESSOR_STIMULI, Event, Header
from realmcheck.formats.values import Record, compact, members

NOT_VARIED = ("HOST_WRITE", "SECURE_DELEGATE", "GRANULE_DELEGATE")
_CHANGING_MAPPINGS = ("RTT_", "DATA_", "REC_ENTER")
# At the end of these tours, the Host looks for leftovers all over each granule.
_SWEPT = ("services", "sharing")


def generate(model: Model, header: Header, progress: Progress) -> list[Trace]:
    traces: list[Trace] = []
    seen: set[Hashable] = set()
    about: Record = {"header": header.model_dump(exclude_defaults=True)}
    relocation = Relocation(header)

    def add(title: str, walk: Walk, **further: str) -> None:
        name = f"{model.name}-{len(traces) + 1:03}-{title}"
        traces.append(Trace(model.name, name, relocation.restored(walk.steps()), about | further))
        progress(f"{len(traces)} traces generated")

    with stepper.started(real_size_instance(model, header), compiled=True) as real_size:
        start = Oracle(real_size).start()
        for name in SCRIPTS | DRILLS:
            try:
                tour = tour_for(relocation.header, name)
            except Undecided as error:
                add(name, start, obstacle=str(error))
                continue
            for title, walk in (
                _explored(tour, start, seen) if tour.explored else _drilled(tour, start)
            ):
                add(f"{name}-{title}", walk)
    return traces


def _drilled(tour: Tour, walk: Walk) -> Iterator[tuple[str, Walk]]:
    for made in tour.calls:
        walk = probes.follow(walk, made, tour)
    yield "end", probes.clear_away(walk, tour) if tour.cleared else walk


def _explored(tour: Tour, walk: Walk, seen: set[Hashable]) -> Iterator[tuple[str, Walk]]:
    out_of_turn = list({compact(c): c for c in tour.calls if c["name"] not in NOT_VARIED}.values())
    for honest in tour.calls:
        candidates = [("honest", honest)]
        if honest["name"] not in NOT_VARIED:
            candidates += [
                *variants_at(honest, tour, walk),
                *((OUT_OF_TURN, c) for c in out_of_turn),
            ]
        if honest["name"] == "GRANULE_UNDELEGATE":
            candidates += variants_at(
                call_of("GRANULE_DELEGATE", granule=tour.undelegated), tour, walk
            )
        yield from cases(tour, walk, candidates, seen)
        # A refusal has had its own case, and firmware that gets it wrong should not lose the rest.
        before, walk = walk, walk.then_if_allowed(honest)
        if walk.machine != before.machine and honest["name"].startswith(_CHANGING_MAPPINGS):
            walk = probes.touch_pages(walk, tour)
    yield "end", probes.inspect(walk, tour, thoroughly=tour.name in _SWEPT)
    walk = probes.reuse(walk, tour)
    for made in (each for each in tour.calls if each["name"] != "SECURE_DELEGATE"):
        walk = probes.follow(walk, made, tour)
    yield "again", walk


def stimuli(table: Interface, trace: Trace, header: Header) -> list[Event]:
    steps = list(_steps(table, trace, header))
    return staging.staged(steps, header) if header.runs_image else [step.stimulus for step in steps]


def _steps(table: Interface, trace: Trace, header: Header) -> Iterator[staging.Step]:
    if obstacle := trace.about.get("obstacle"):
        raise Undecided(obstacle)
    generated = "header" in trace.about
    sizer = (
        Fitter(Header.model_validate(trace.about["header"]), header)
        if generated
        else Enlarger(trace.about["bounds"]["RootLevel"], header)
    )
    lowering = Lowering(header, table, from_reset=generated)
    # An attack is followed by the forbidden observation that it ends in.
    for state, label in enumerate([*trace.labels, *trace.evidence[:1]], 1):
        try:
            for real in sizer.labels(label):
                succeeds = not ("failed" in real and members(real["failed"]))
                yield from (staging.Step(each, succeeds) for each in lowering.stimuli(real))
        except BadStep.CAUSES as error:
            raise BadStep(state, error) from error


def suite_of(model: Model) -> Suite:
    table = interface_of(model)
    conditions = table.conditions + table.orderings
    return Suite(
        name=model.name,
        model=model,
        takes=lambda header: "call" in header.recorded and header.rmi == VERSION,
        hooks=("realm_read", "realm_write", "el3_call", "keeps_registers"),
        extras=sorted(PROCESSOR_STIMULI),
        needed=["REC_ENTER"],
        generate=functools.partial(generate, model),
        stimuli=functools.partial(stimuli, table),
        restaged=staging.restaged,
        conditions=lambda _: conditions,
        describe=lambda traces, _, result: result.count_coverage(conditions, coverage_in(traces)),
        cyclic="lifecycle-end",
        loading=loading_log,
    )
