"""Which calls around one step of a tour are worth a trace: one for each kind of outcome."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from realmcheck.designs.rmm.generation import probes
from realmcheck.designs.rmm.generation.tours import Tour, is_from_realm
from realmcheck.designs.rmm.generation.variants import variants_of
from realmcheck.designs.rmm.generation.walk import Walk
from realmcheck.formats.values import Record, members

OUT_OF_TURN = "out of turn"
_TELLING_RESULTS = ("level", "hipas", "ripas", "response", "exit", "fault", "answers", "status")


def cases(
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


def variants_at(call: Record, tour: Tour, walk: Walk) -> list[tuple[str, Record]]:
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
    if failed and statuses[0].endswith(("INPUT", "PARAMS", "ADDRESS")) and change != OUT_OF_TURN:
        return name, failed, change
    shown = tuple(tried.result.get(field) for field in _TELLING_RESULTS)
    situation = () if statuses == ["ERROR_INPUT"] else members(tried.answer["situation"])
    return name, failed, shown, tried.call.get("esr"), frozenset(situation)


def _way(tried: Walk, change: str, tour: Tour, changes_state: bool) -> Hashable | None:
    """Each change to an argument counts.

    One to an IPA or a level does so in each geometry, and one to an entry after each kind of exit.
    """
    if change == OUT_OF_TURN or len(tried.failed) > 1:
        return None
    context: Hashable = None
    if change.startswith(("ipa", "top", "level")) and not changes_state:
        context = tour.name
    elif change.startswith("entry"):
        exits = (step for step in reversed(tried.history()[1:-1]) if "exit" in step.result)
        context = next(((step.call["name"], step.call.get("esr")) for step in exits), None)
    return "way", tried.call["name"], change, *tried.failed, context
