"""Where Realms are built on PORTAL's machine. Its manifest has the model's names in numbers."""

from realmcheck.designs.rmi.addresses import PAGE

HOST, REALMS, VMIDS = 0, range(1, 8), range(1, 256)
# These follow soc.h in conformance/firmware/portal.
MEMORY, CHIP = 0x8000_0000, 0x8100_0000
# A Realm's addresses. What is on the chip is at its physical address, and all else lies near it.
IPA_BITS = 33
UNPROTECTED = 2 ** (IPA_BITS - 1)
IMAGE = CHIP + 0x6000
RAM = range(CHIP + 0x8_0000, CHIP + 0x10_0000, PAGE)


def granules_of(realm: int, first: int, count: int) -> range:
    start = MEMORY + (64 * realm + first) * PAGE
    return range(start, start + count * PAGE, PAGE)


def delegated(realm: int) -> range:
    """The RD, the REC, the image, the queue, five tables, and the auxiliary granules."""
    return granules_of(realm, 0, 25)


def kept(realm: int) -> range:
    """The Host's: the Realm's parameters, the REC's, the image's source, and the run page."""
    return granules_of(realm, 32, 4)
