"""The part of a target's memory that traces use."""

from realmcheck.conformance.addresses import PAGE
from realmcheck.errors import Undecided
from realmcheck.formats.log import Header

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
