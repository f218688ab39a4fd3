"""The log of a Host that loads a large Realm, on any number of CPUs, and is never refused."""

from collections.abc import Iterator

from realmcheck.designs.rmi.addresses import PAGE, entry_size
from realmcheck.designs.rmi.lowering.lower import Lowering
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmm.generation.tours import Tour
from realmcheck.formats.log import Event, Header, Range

_MEMORY = Range(base=2**40, size=2**36)
_TABLES = _MEMORY.base + 2**30
_DATA = _MEMORY.base + 2**31
_RESULTS = (0,) * 5


def loading_log(header: Header, pages: int, cpus: int = 1) -> tuple[Header, Iterator[Event]]:
    """The Realm's last page is the last that any call names."""
    large = header.model_copy(update={"memory": [_MEMORY], "events": None})
    return large, _events(large, pages, cpus)


def _events(header: Header, pages: int, cpus: int) -> Iterator[Event]:
    tour, lowering = Tour(header, "loading"), Lowering(header)
    rd = tour.realm(tour.bits, 1).rd
    for call in tour.calls:
        for stimulus in lowering.stimuli({"action": call["name"], "args": call}):
            yield from _side_by_side([stimulus.x]) if stimulus.awaits_answer else [stimulus]
    number = {name: command.id for name, command in interface().commands.items()}
    tables = (
        (ipa, level) for level in (2, 3) for ipa in range(0, pages * PAGE, entry_size(level - 1))
    )
    for count, (ipa, level) in enumerate(tables):
        table = _TABLES + count * PAGE
        yield from _side_by_side([(number["GRANULE_DELEGATE"], table)])
        yield from _side_by_side([(number["RTT_CREATE"], rd, table, ipa, level)])
    for first in range(0, pages, cpus):
        ipas = [page * PAGE for page in range(first, min(first + cpus, pages))]
        yield from _side_by_side([(number["GRANULE_DELEGATE"], _DATA + ipa) for ipa in ipas])
        yield from _side_by_side(
            [(number["DATA_CREATE"], rd, _DATA + ipa, ipa, tour.source, 1) for ipa in ipas]
        )


def _side_by_side(calls: list[tuple[int, ...]]) -> Iterator[Event]:
    yield from (Event(event="call", cpu=cpu, x=x) for cpu, x in enumerate(calls))
    yield from (Event(event="return", cpu=cpu, x=_RESULTS) for cpu in reversed(range(len(calls))))
