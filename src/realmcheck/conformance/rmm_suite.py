"""Traces of `rmm` at real sizes that cover each command's success and each failure condition.

At each step of a tour, the model is asked about that step's variants and about the tour's other
calls out of turn. One call is kept for each kind of outcome, and followed by probes.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from realmcheck.conformance import probes
from realmcheck.conformance.enlarge import Enlarger
from realmcheck.conformance.fit import Fitter
from realmcheck.conformance.itineraries import DRILLS, SCRIPTS, tour_for
from realmcheck.conformance.lower import Lowering
from realmcheck.conformance.platform import interface_of, real_size_instance
from realmcheck.conformance.suite import BadStep, Suite
from realmcheck.conformance.tours import Tour, is_from_realm
from realmcheck.conformance.tours import call as call_of
from realmcheck.conformance.variants import variants_of
from realmcheck.conformance.walk import Oracle, Walk
from realmcheck.engines import stepper
from realmcheck.engines.search import Progress
from realmcheck.errors import Undecided
from realmcheck.formats.interface import coverage_of
from realmcheck.formats.itf import Trace
from realmcheck.formats.log import Event, Header
from realmcheck.formats.results import Result
from realmcheck.formats.values import Record, compact, members

MODEL = "rmm"

_OUT_OF_TURN = "out of turn"
_NOT_VARIED = ("HOST_WRITE", "SECURE_DELEGATE", "GRANULE_DELEGATE")
_TELLING_RESULTS = ("level", "hipas", "ripas", "response", "exit", "fault", "answers", "status")
_CHANGING_MAPPINGS = ("RTT_", "DATA_", "REC_ENTER")
# At the end of these tours, the Host looks for leftovers all over each granule.
_SWEPT = ("services", "sharing")


def generate(header: Header, progress: Progress) -> list[Trace]:
    traces: list[Trace] = []
    seen: set[Hashable] = set()
    about: Record = {"header": header.model_dump(exclude_defaults=True)}

    def add(title: str, walk: Walk, **further: str) -> None:
        name = f"{MODEL}-{len(traces) + 1:03}-{title}"
        traces.append(Trace(MODEL, name, walk.steps(), about | further))
        progress(f"{len(traces)} traces generated")

    with stepper.started(real_size_instance(header)) as model:
        start = Oracle(model).start()
        for name in SCRIPTS | DRILLS:
            try:
                tour = tour_for(header, name)
            except Undecided as error:
                add(name, start, obstacle=str(error))
                continue
            for title, walk in (
                _explored(tour, start, seen) if tour.explored else _drilled(tour, start)
            ):
                add(f"{name}-{title}", walk)
    return traces


def coverage_in(label: Record) -> list[str]:
    return coverage_of(label["action"], members(label["failed"]), label.get("outranked", []))


def _drilled(tour: Tour, walk: Walk) -> Iterator[tuple[str, Walk]]:
    for made in tour.calls:
        walk = probes.follow(walk, made, tour)
    yield "end", probes.clear_away(walk, tour) if tour.cleared else walk


def _explored(tour: Tour, walk: Walk, seen: set[Hashable]) -> Iterator[tuple[str, Walk]]:
    out_of_turn = list({compact(c): c for c in tour.calls if c["name"] not in _NOT_VARIED}.values())
    for honest in tour.calls:
        candidates = [("honest", honest)]
        if honest["name"] not in _NOT_VARIED:
            candidates += [
                *_variants(honest, tour, walk),
                *((_OUT_OF_TURN, c) for c in out_of_turn),
            ]
        if honest["name"] == "GRANULE_UNDELEGATE":
            candidates += _variants(
                call_of("GRANULE_DELEGATE", granule=tour.undelegated), tour, walk
            )
        yield from _cases(tour, walk, candidates, seen)
        # A refusal has had its own case, and firmware that gets it wrong should not lose the rest.
        before, walk = walk, walk.then_if_allowed(honest)
        if walk.machine != before.machine and honest["name"].startswith(_CHANGING_MAPPINGS):
            walk = probes.touch_pages(walk, tour)
    yield "end", probes.inspect(walk, tour, thoroughly=tour.name in _SWEPT)
    walk = probes.reuse(walk, tour)
    for made in (each for each in tour.calls if each["name"] != "SECURE_DELEGATE"):
        walk = probes.follow(walk, made, tour)
    yield "again", walk


def _cases(
    tour: Tour, walk: Walk, candidates: list[tuple[str, Record]], seen: set[Hashable]
) -> Iterator[tuple[str, Walk]]:
    """A new kind of outcome is inspected; a new way to a known one gets only a glance.

    Calls that change nothing share a trace, by command. Any other has a trace of its own.
    """
    inert: dict[str, list[Record]] = defaultdict(list)
    for change, call in candidates:
        if is_from_realm(call) and call["rec"]["granule"] not in walk.running:
            continue
        tried = walk.then(call)
        changes_state = tried.machine != walk.machine
        kind, way = _kind(tried, change), _way(tried, change, tour, changes_state)
        new_kind, new_way = (each is not None and each not in seen for each in (kind, way))
        seen.update((kind, way))
        if not changes_state and (new_kind or new_way):
            inert[call["name"] if new_kind else ""].append(call)
        elif new_kind:
            yield call["name"], probes.inspect(probes.glance(tried, tour), tour)
        elif new_way:
            yield f"{call['name']}-brief", probes.touch_pages(probes.glance(tried, tour), tour)
    for name, calls in inert.items():
        shared = walk
        for call in calls:
            shared = probes.glance(shared.then(call), tour) if name else shared.then(call)
        yield (f"{name}-inert", probes.inspect(shared, tour)) if name else ("brief-inert", shared)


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
    if failed and statuses[0].endswith(("INPUT", "PARAMS", "ADDRESS")) and change != _OUT_OF_TURN:
        return name, failed, change
    shown = tuple(tried.result.get(field) for field in _TELLING_RESULTS)
    situation = () if statuses == ["ERROR_INPUT"] else members(tried.answer["situation"])
    return name, failed, shown, tried.call.get("esr"), frozenset(situation)


def _way(tried: Walk, change: str, tour: Tour, changes_state: bool) -> Hashable | None:
    """Each change to an argument counts.

    One to an IPA or a level does so in each geometry, and one to an entry after each kind of exit.
    """
    if change == _OUT_OF_TURN or len(tried.failed) > 1:
        return None
    context: Hashable = None
    if change.startswith(("ipa", "top", "level")) and not changes_state:
        context = tour.name
    elif change.startswith("entry"):
        exits = (step for step in reversed(tried.history()[1:-1]) if "exit" in step.result)
        context = next(((step.call["name"], step.call.get("esr")) for step in exits), None)
    return "way", tried.call["name"], change, *tried.failed, context


def stimuli(trace: Trace, header: Header) -> Iterator[Event]:
    if obstacle := trace.about.get("obstacle"):
        raise Undecided(obstacle)
    generated = "header" in trace.about
    sizer = (
        Fitter(Header.model_validate(trace.about["header"]), header)
        if generated
        else Enlarger(trace, header)
    )
    lowering = Lowering(header, from_reset=generated)
    # An attack is followed by the forbidden observation that it ends in.
    for state, label in enumerate([*trace.labels, *trace.about.get("evidence", [])[:1]], 1):
        try:
            for real in sizer.labels(label):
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
    hooks=("realm_read", "realm_write", "el3_call", "keeps_registers"),
    generate=generate,
    stimuli=stimuli,
    conditions=_conditions,
    describe=_describe,
)
