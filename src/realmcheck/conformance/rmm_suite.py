"""Traces of `rmm` at real sizes that cover each command's success and each failure condition.

At each step of a tour, the model is asked about that step's variants and about the tour's other
calls out of turn. One call is kept for each kind of outcome, and followed by probes.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from realmcheck.conformance import probes
from realmcheck.conformance.arena import require_same_machine
from realmcheck.conformance.enlarge import Enlarger
from realmcheck.conformance.itineraries import tours_for
from realmcheck.conformance.lower import Lowering
from realmcheck.conformance.platform import interface_of, real_size_instance
from realmcheck.conformance.suite import BadStep, Suite
from realmcheck.conformance.tours import Tour, is_from_realm
from realmcheck.conformance.tours import call as call_of
from realmcheck.conformance.variants import variants_of
from realmcheck.conformance.walk import Oracle, Walk
from realmcheck.engines import stepper
from realmcheck.engines.search import Progress
from realmcheck.formats.interface import coverage_of
from realmcheck.formats.itf import Trace
from realmcheck.formats.log import Event, Header
from realmcheck.formats.results import Result
from realmcheck.formats.values import Record, compact, members

MODEL = "rmm"

_NOT_VARIED = ("HOST_WRITE", "SECURE_DELEGATE", "GRANULE_DELEGATE")
_TELLING_RESULTS = ("level", "hipas", "ripas", "response", "exit", "fault", "answers", "status")


def generate(header: Header, progress: Progress) -> list[Trace]:
    traces: list[Trace] = []
    seen: set[Hashable] = set()
    about = {"header": header.model_dump(exclude_defaults=True)}
    with stepper.started(real_size_instance(header)) as model:
        start = Oracle(model).start()
        for tour in tours_for(header):
            for title, walk in _cases(tour, start, seen):
                name = f"{MODEL}-{len(traces) + 1:03}-{tour.name}-{title}"
                probed = probes.inspect(walk, tour) if tour.explored else walk
                traces.append(Trace(MODEL, name, probed.steps(), about))
                progress(f"{len(traces)} traces generated")
    return traces


def coverage_in(label: Record) -> list[str]:
    return coverage_of(label["action"], members(label["failed"]), label.get("outranked", []))


def _cases(tour: Tour, walk: Walk, seen: set[Hashable]) -> Iterator[tuple[str, Walk]]:
    """Calls that change nothing share a trace, by command; any other has a trace of its own."""
    out_of_turn = list({compact(c): c for c in tour.calls if c["name"] not in _NOT_VARIED}.values())
    for honest in tour.calls:
        candidates = [("honest", honest)] if tour.explored else []
        if tour.explored and honest["name"] not in _NOT_VARIED:
            candidates += [
                *_variants(honest, tour, walk),
                *(("out of turn", c) for c in out_of_turn),
            ]
        if tour.explored and honest["name"] == "GRANULE_UNDELEGATE":
            candidates += _variants(
                call_of("GRANULE_DELEGATE", granule=tour.undelegated), tour, walk
            )
        inert: dict[str, list[Record]] = defaultdict(list)
        for change, call in candidates:
            if is_from_realm(call) and call["rec"]["granule"] not in walk.running:
                continue
            tried = walk.then(call)
            kind = _kind(tried, change)
            if kind is not None and kind not in seen:
                seen.add(kind)
                if tried.machine == walk.machine:
                    inert[call["name"]].append(call)
                else:
                    yield (
                        call["name"],
                        probes.glance(tried, tour) if "exit" not in tried.result else tried,
                    )
        for name, calls in inert.items():
            shared = walk
            for call in calls:
                shared = probes.glance(shared.then(call), tour)
            yield f"{name}-inert", shared
        # A refusal has had its own case, and firmware that gets it wrong should not lose the rest.
        walk = walk.then_if_allowed(honest) if tour.explored else walk.then(honest)
    yield "end", walk


def _variants(call: Record, tour: Tour, walk: Walk) -> list[tuple[str, Record]]:
    return list(variants_of(call, tour, walk.oracle.granule_states(walk.machine)))


def _kind(tried: Walk, change: str) -> Hashable | None:
    """Calls of one kind test the same thing. With over two failures, a call tests too little."""
    name, failed = tried.call["name"], tuple(tried.failed)
    statuses = members(tried.answer["label"]["statuses"])
    if outranked := tuple(tried.answer["label"].get("outranked", ())):
        return name, failed, outranked, change if len(failed) == 1 else ""
    if len(failed) > 1:
        return (name, failed) if len(failed) == 2 else None
    if failed == ("status",):
        return name, change, frozenset(members(tried.answer["situation"]))
    if failed and statuses[0].endswith(("INPUT", "PARAMS", "ADDRESS")) and change != "out of turn":
        return name, failed, change
    shown = tuple(tried.result.get(field) for field in _TELLING_RESULTS)
    situation = () if statuses == ["ERROR_INPUT"] else members(tried.answer["situation"])
    return name, failed, shown, tried.call.get("esr"), frozenset(situation)


def stimuli(trace: Trace, header: Header) -> Iterator[Event]:
    enlarger = None if "header" in trace.about else Enlarger(trace, header)
    if not enlarger:
        require_same_machine(Header.model_validate(trace.about["header"]), header)
    lowering = Lowering(header)
    # An attack is followed by the forbidden observation that it ends in.
    for state, label in enumerate([*trace.labels, *trace.about.get("evidence", [])[:1]], 1):
        try:
            for real in enlarger.labels(label) if enlarger else [label]:
                yield from lowering.stimuli(real)
        except BadStep.CAUSES as error:
            raise BadStep(state, error) from error


def _conditions(header: Header) -> list[str]:
    return interface_of(header).conditions + interface_of(header).orderings


def _describe(traces: list[Trace], header: Header, result: Result) -> None:
    hit = {name for trace in traces for label in trace.labels for name in coverage_in(label)}
    result.count_coverage(_conditions(header), hit)


SUITE = Suite(
    model=MODEL,
    takes=lambda header: "call" in header.recorded,
    generate=generate,
    stimuli=stimuli,
    conditions=_conditions,
    describe=_describe,
)
