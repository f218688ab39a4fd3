"""The part of a target's memory that traces use."""

import operator
from collections.abc import Sequence

from realmcheck.errors import Undecided
from realmcheck.formats.log import GRANULE, Event, Header, Range

GRANULES = 512
# Up to 16 root tables are aligned to their joint size.
_ALIGNMENT = 16
# A call has a physical address in x1, if anywhere.
_NAMING_MEMORY = ("read", "write", "call", "el3_call")


def arena_of(header: Header, least: int = GRANULES) -> range:
    """The addresses of the granules of the first large Non-secure range, or else the largest."""
    ranges = [
        range(
            -(-bank.granules.start // _ALIGNMENT) * _ALIGNMENT * GRANULE,
            bank.base + bank.size,
            GRANULE,
        )
        for bank in header.memory
        if bank.pas == "ns"
    ]
    best = max(ranges, key=lambda addresses: min(len(addresses), GRANULES), default=range(0))
    if len(best) < least:
        raise Undecided(
            f"it needs {least} adjacent Non-secure granules, and the target has {len(best)}"
        )
    return best


def is_memory(header: Header, address: int) -> bool:
    return any(address // GRANULE in bank.granules for bank in header.memory)


def outside_memory(header: Header) -> list[int]:
    """The granules just below and just above the lowest stretch of all that can be delegated."""
    lowest = min(bank.base for bank in header.memory)
    ends = (bank.base + bank.size for bank in header.memory)
    above = min(end for end in ends if not is_memory(header, end))
    return [lowest - GRANULE, above] if lowest else [above]


def require_same_machine(source: Header, target: Header, events: Sequence[Event]) -> None:
    """Elsewhere the same calls would mostly be refused, and would conform without testing much."""
    needed = source.memory
    if source.runs_image or target.runs_image:  # No other target has the board's memory.
        used = {event.pa or event.register(1) for event in events if event.event in _NAMING_MEMORY}
        needed = [bank for bank in needed if any(at // GRANULE in bank.granules for at in used)]
    held = all(any(_within(bank, other) for other in target.memory) for bank in needed)
    speaks = operator.attrgetter("rmi", "edition", "rec_aux")
    if not held or (source.rmi and speaks(source) != speaks(target)):
        raise Undecided(
            "it was made for other memory, another rec_aux or another RMI version or edition than "
            "the target has; `generate --target` makes traces for this one"
        )


def _within(bank: Range, other: Range) -> bool:
    return other.base <= bank.base and bank.base + bank.size <= other.base + other.size
