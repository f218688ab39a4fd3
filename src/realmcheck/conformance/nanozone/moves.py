"""Every move that the machine can make, and its stimulus. One table serves to lower and to lift."""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from realmcheck.conformance.addresses import PAGE
from realmcheck.conformance.designs import agent, in_words
from realmcheck.conformance.nanozone import layout
from realmcheck.conformance.nanozone.layout import FUNCTIONS, GRANULES, WORDS
from realmcheck.errors import Undecided
from realmcheck.formats.log import Event
from realmcheck.formats.values import Record


@dataclass(frozen=True)
class Shape:
    """The agent has the move's name in lower case."""

    # The values that each of the move's fields can have.
    fields: dict[str, Iterable[object]]
    # From those, in their order, to the agent's `x`.
    registers: Callable[..., Sequence[int]] = lambda *numbers: numbers
    # Whether a value to store follows in `x`.
    stores: bool = False


def _zone(core: int, zone: int, gigabyte: int, whole: bool) -> list[int]:
    base = layout.ZONE_BASES[gigabyte]
    size = layout.GIGABYTE if whole else layout.ZONE_SLOTS * PAGE
    slots = sum(1 << slot for slot in layout.SLOTS[gigabyte].values())
    return [core, zone, base, size, layout.offset_in_view(base), slots]


def _mapping(page: str, what: str) -> list[int]:
    view = layout.CODE_VIEW if what == "executable" else layout.DATA_VIEW
    return [view + layout.offset_in_view(GRANULES[page]), GRANULES[page], what == "executable"]


_Fields = dict[str, Iterable[object]]
_CORE: _Fields = {"core": layout.CORES}
_DOMAIN: _Fields = {"domain": range(1, 8)}
_ACCESS: _Fields = {"core": layout.AGENTS, "page": WORDS}

SHAPES = {
    "READ": Shape(_ACCESS, lambda unit, page: [unit, WORDS[page]]),
    "WRITE": Shape(_ACCESS, lambda unit, page: [unit, WORDS[page]], stores=True),
    **dict.fromkeys(("LOAD_REVOKE", "LOAD_INVALIDATE", "LOAD_VERIFY", "END_PROCESS"), Shape({})),
    "MAP": Shape({"page": WORDS, "what": ("data", "executable")}, _mapping),
    "REMAP": Shape(_DOMAIN | {"what": ("indexes", "address")}, lambda d, w: [d, w == "address"]),
    "DELEGATE_ELSEWHERE": Shape(
        {"page": [*layout.ZONE_PAGES, "near", "far"]}, lambda page: [GRANULES[page]], stores=True
    ),
    "ZONE_CHECK": Shape(
        _CORE | {"zone": (1, 2), "gigabyte": (1, 2), "whole": (True, False)}, _zone
    ),
    **dict.fromkeys(("ZONE_DELEGATE", "INTERRUPT", "LEAVE", "RESERVE_SLOT"), Shape(_CORE)),
    "RESUME": Shape(_CORE | {"thread": (1, 2)}),
    "TAMPER": Shape(
        _CORE | {"what": layout.TAMPERINGS},
        lambda core, what: [core, layout.TAMPERINGS.index(what)],
    ),
    "ALLOCATE": Shape(_CORE | _DOMAIN | {"zone": (1, 2)}),
    **dict.fromkeys(
        ("KERNEL_TRAP", "FREE", "ENTER", "FORGE_RECORD", "RETURN"), Shape(_CORE | _DOMAIN)
    ),
    "STORE_SECRET": Shape(_CORE, stores=True),
    "BACK_UP": Shape(
        _CORE | {"what": layout.VARIABLES, "target": FUNCTIONS},
        lambda core, what, target: [core, layout.VARIABLES[what], FUNCTIONS[target]],
    ),
    "CALL": Shape(
        _CORE | _DOMAIN | {"target": FUNCTIONS, "index": range(layout.PIM_SIZE + 2)},
        lambda core, domain, target, index: [core, domain, FUNCTIONS[target] | index << 48],
    ),
    "RUN_INSTRUCTION": Shape(
        _CORE | _DOMAIN | {"what": layout.INSTRUCTIONS},
        lambda core, domain, what: [core, domain, layout.INSTRUCTIONS[what]],
    ),
    # NanoZoneJudge.tla adds these.
    "CALL_STORED": Shape(_CORE | _DOMAIN),
    **dict.fromkeys(("READ_REGISTER", "WHERE"), Shape(_CORE)),
    "PEER_STORE": Shape({}, stores=True),
}


def move(name: str, *values: object) -> Record:
    return {"name": name, **dict(zip(SHAPES[name].fields, values, strict=True))}


@functools.cache
def _by_registers(name: str) -> dict[tuple[int, ...], Record]:
    shape = SHAPES[name]
    return {
        tuple(map(int, shape.registers(*values))): move(name, *values)
        for values in itertools.product(*shape.fields.values())
    }


def moves_named(name: str) -> list[Record]:
    return list(_by_registers(name).values())


def stimulus_of(wanted: Record, value: int = 0) -> Event:
    name, shape = wanted["name"], SHAPES[wanted["name"]]
    if any(wanted[field] not in values for field, values in shape.fields.items()):
        raise Undecided(f"NanoZone's machine has no room for {in_words(wanted)}")
    x = [*map(int, shape.registers(*(wanted[field] for field in shape.fields)))]
    # The log's format wants one register at least.
    return agent(name.lower(), *([*x, value] if shape.stores else x or [0]))


def lifted(event: Event) -> tuple[Record, int | None] | None:
    """The move, and the value that it stores; None if the model has no such move."""
    name = (event.name or "").upper()
    if event.event != "agent" or name not in SHAPES or event.name != name.lower():
        return None
    known = _by_registers(name)
    count = len(next(iter(known)))
    found = known.get(tuple(map(event.register, range(count))))
    return (found, event.register(count) if SHAPES[name].stores else None) if found else None
