"""The part of a target's memory that traces use."""

from realmcheck.conformance.addresses import PAGE
from realmcheck.errors import Undecided
from realmcheck.formats.log import Header, Range

GRANULES = 512
# Up to 16 root tables are aligned to their joint size.
_ALIGNMENT = 16


def arena_of(header: Header) -> range:
    """The addresses of the granules of the first Non-secure range that is large enough."""
    for bank in header.memory:
        first = -(-bank.granules.start // _ALIGNMENT) * _ALIGNMENT
        if bank.pas == "ns" and bank.granules.stop - first >= GRANULES:
            return range(first * PAGE, bank.granules.stop * PAGE, PAGE)
    raise Undecided(
        f"traces need a range of {GRANULES} Non-secure granules, and the target has none"
    )


def outside_memory(header: Header) -> list[int]:
    """The granules just below and just above all that can be delegated."""
    lowest = min(bank.base for bank in header.memory)
    above = max(bank.base + bank.size for bank in header.memory)
    return [lowest - PAGE, above] if lowest else [above]


def require_same_machine(source: Header, target: Header) -> None:
    """Elsewhere the same calls would mostly be refused, and would conform without testing much."""
    held = all(any(_within(bank, other) for other in target.memory) for bank in source.memory)
    if not held or (source.rmi and source.rec_aux != target.rec_aux):
        raise Undecided(
            "it was made for other memory or another rec_aux than the target has; "
            "`generate --target` makes traces for this one"
        )


def _within(bank: Range, other: Range) -> bool:
    return other.base <= bank.base and bank.base + bank.size <= other.base + other.size
