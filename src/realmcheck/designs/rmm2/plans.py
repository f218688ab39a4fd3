"""Plans for a Host of 2.0: stimuli, and directives that only its answers turn into stimuli.

A `call` in a plan is seen through to its end. A directive is an `agent` that no target is sent,
and its first word is the slot in which the Host keeps an operation.
"""

import functools
from typing import Literal, TypeAlias, get_args

from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.formats.interface import Interface
from realmcheck.formats.log import WORD_MASK, Event

NO_ADDRESSES, ONE_DESCRIPTOR, ADDRESS_LIST = range(3)
CONTINUE, DONATE, RECLAIM = range(3)
DELEGATIONS = ("GRANULE_RANGE_DELEGATE", "GRANULE_RANGE_UNDELEGATE")
MAPS = ("RTT_DATA_MAP", "RTT_UNPROT_MAP", "RTT_DEV_MAP")
UNMAPS = ("RTT_DATA_UNMAP", "RTT_UNPROT_UNMAP", "RTT_DEV_UNMAP")
ENTRIES = 512
ADDRESS_BITS = 2**52 - PAGE

Directive: TypeAlias = Literal[
    # The command in the further words, and no more.
    "start",
    # The same, with the slot's handle as the first argument.
    "on",
    # That again, on the CPU that the next word names.
    "on cpu",
    # The call that is due; calls until that of the next word is due; calls until the end.
    "step",
    "until",
    "finish",
    # The next donations begin with the granules in the next words.
    "lend",
    # A donation with the flaw that the next word names. The word after it goes with the flaw.
    "offer",
    # REALM_DESTROY, after REALM_TERMINATE if it then succeeds.
    "dispose",
]
DIRECTIVES = get_args(Directive)
# Flaws and oddities of a donation.
OFFERS = (
    *("list at", "length", "one more", "one fewer", "first is", "last is", "twice"),
    *("scattered", "one by one", "with gaps", "other state", "as a block", "spare bits"),
)


@functools.lru_cache(maxsize=100_000)
def event(**keys: object) -> Event:
    """Plans have most of their stimuli in common."""
    return Event.model_validate(keys)


def call(table: Interface, name: str, *arguments: int, cpu: int = 0) -> Event:
    words = (table.commands[name].id, *(word & WORD_MASK for word in arguments))
    return event(event="call", cpu=cpu, x=words)


def directive(name: Directive, *words: int) -> Event:
    return event(event="agent", name=name, x=tuple(word & WORD_MASK for word in words))


def descriptor(table: Interface, first: int, count: int = 1, level: int = 3) -> int:
    return first & ADDRESS_BITS | table.packed(block_count=count, block_size=3 - level)


def described(table: Interface, word: int) -> range:
    """The addresses of its granules."""
    pages = table.extracted(word, "block_count") * ENTRIES ** table.extracted(word, "block_size")
    return range(word & ADDRESS_BITS, (word & ADDRESS_BITS) + pages * PAGE, PAGE)
