"""Where the model's Realms and locations lie in PORTAL's machine, and the numbers of its calls."""

from dataclasses import dataclass

from realmcheck.conformance.addresses import PAGE
from realmcheck.errors import Undecided
from realmcheck.formats.interface import interface
from realmcheck.formats.log import Header

MODEL = "portal"
STOCK = interface("1.0")

# These follow soc.h and interface.h in conformance/firmware/portal.
MEMORY, MEMORY_SIZE = 0x8000_0000, 0x100_0000
CHIP = MEMORY + MEMORY_SIZE
QUEUE_LENGTH = 2
NOTICE_REGISTER = 8
DEVICE_LOG_SLOT = 4
JOB_REGISTER = 8
JOBS = {"load": 1, "store": 2}
CALLS = {name: command.id for name, command in STOCK.commands.items()} | {
    "RMI_ATTACH_DEV": 0xC200_0150,
    "RMI_CREATE_Q": 0xC200_0151,
    "RMI_DETACH_DEV": 0xC200_0152,
    "RMI_MAP_REQUEST": 0xC200_0153,
    "RSI_ATTACH_DEV": 0xC200_0190,
    "RSI_DEV_MNG": 0xC200_0191,
    "RSI_SET_PORTAL": 0xC200_0192,
    "RSI_MAP_REQUEST": 0xC200_0193,
}
# The commands of RSI_DEV_MNG, from 0, and the steps of a handover, from 1.
MANAGEMENT = ("RSI_DEV_MNG_ATTACH", "RSI_DEV_MNG_DETACH", "RSI_DEV_MNG_DONE")
HANDOVER = ("STREAM_BREAK", "SMMU_SYNC", "DEVICE_RESET", "STREAM_SWITCH", "RSI_DEV_MNG_DONE")
# Agents that take one number, with the field of the request that it gives.
AGENTS = {
    "DMA_ISSUE": "device",
    "DMA_LAND": "device",
    "SECURE_INTERRUPT": "realm",
    "SECURE_RETURN": "realm",
    "SYSTEM_CHECK": "vmid",
    "SYSTEM_MAP": "vmid",
    "HOST_UNMAP": "page",
    "HOST_BYPASS": "device",
}
SPACES = ("secure", "ns")

# Realm r runs on CPU r. The model's other agents have the numbers of the port's units.
REALMS = range(1, 8)
HOST, SMMU, OTHER_DEVICE = 0, 8, 9
PAGES = ("p1", "p2", "p3")
DEVICES = ("gpu", "npu")

_FIRST_PAGE = MEMORY + 0x80_0000
_GPTS = CHIP + 0x20_0000
_ENTRY_OF_PAGES = 8 * ((_FIRST_PAGE - MEMORY) // (16 * PAGE))

# The address of each location's one word. A page's is the one that a run page hands to a Realm.
WORDS = {
    **{p: _FIRST_PAGE + n * PAGE + STOCK.offsets["entry_gprs"] for n, p in enumerate(PAGES)},
    **{device: CHIP + n * PAGE for n, device in enumerate(DEVICES)},
    "smmu": CHIP + 0x2000,
    "device_gpc": CHIP + 0x3000,
    "tables": CHIP + 0x4_0000,
    # The entry for the pages, in the cores' N-GPT and in the devices'.
    "cpu_gpts": _GPTS + _ENTRY_OF_PAGES,
    "device_gpt": _GPTS + 0x8_0000 + _ENTRY_OF_PAGES,
    # GPCCR_EL3 has no address, and nothing is at this one.
    "cpu_gpc": CHIP + 0x7000,
}
GRANULES = {location: word - word % PAGE for location, word in WORDS.items()}
LOCATION_AT = {granule: location for location, granule in GRANULES.items()}

# A Realm's addresses. What is on the chip is at its physical address, and all else lies near it.
IPA_BITS = 33
UNPROTECTED = 2 ** (IPA_BITS - 1)
OWN_QUEUE = CHIP + 0x5000
IMAGE = CHIP + 0x6000
HOST_CALL_BLOCK = IMAGE + 0x100
REPLY = HOST_CALL_BLOCK + 8
RAM = range(CHIP + 0x8_0000, CHIP + 0x10_0000, PAGE)
UNPROTECTED_IPAS = {location: UNPROTECTED + n * PAGE for n, location in enumerate(WORDS)}
SHARED_ATTRIBUTES = 0xD8
QUEUE_WORDS = [OWN_QUEUE + 16 * slot for slot in range(QUEUE_LENGTH)]


def ipa_of_page(page: str, use: int) -> int:
    """An IPA that has lost its page is dead until the Realm revives it, so each use has its own."""
    index = use * len(PAGES) + PAGES.index(page)
    if index >= len(RAM):
        raise Undecided(f"a Realm is given {page} more than {len(RAM) // len(PAGES)} times")
    return RAM[index]


def location_at_ipa(ipa: int) -> str | None:
    """Takes the start of a page."""
    if ipa in RAM:
        return PAGES[RAM.index(ipa) % len(PAGES)]
    if ipa >= UNPROTECTED:
        return next((name for name, at in UNPROTECTED_IPAS.items() if at == ipa), None)
    return LOCATION_AT.get(ipa) if ipa >= CHIP else None


@dataclass(frozen=True)
class Block:
    """The granules that one Realm is built from."""

    realm: int

    def _granules(self, first: int, count: int) -> range:
        start = MEMORY + (64 * self.realm + first) * PAGE
        return range(start, start + count * PAGE, PAGE)

    @property
    def delegated(self) -> range:
        """The RD, the REC, the image, the queue, five tables, and the auxiliary granules."""
        return self._granules(0, 25)

    @property
    def kept(self) -> range:
        """The Host's: the Realm's parameters, the REC's, the image's source, and the run page."""
        return self._granules(32, 4)

    @property
    def rd(self) -> int:
        return self.delegated[0]

    @property
    def rec(self) -> int:
        return self.delegated[1]

    @property
    def queue(self) -> int:
        return self.delegated[3]

    @property
    def run(self) -> int:
        return self.kept[3]


def fits(header: Header) -> bool:
    banks = [(bank.base, bank.size, bank.pas) for bank in header.memory]
    return header.rmi == "1.0" and header.rec_aux == 16 and banks == [(MEMORY, MEMORY_SIZE, "ns")]
