"""Where the model's names are on NanoZone's machine. conformance/ports/nanozone has its side."""

from realmcheck.conformance.addresses import PAGE
from realmcheck.formats.log import Header

MODEL = "nanozone"
PIM_SIZE = 2
SMMU = 0
CORES = (1, 2)
AGENTS = (SMMU, *CORES)

GIGABYTE = 1 << 30
_MEMORY, _GPTS, _FAR = 2 * GIGABYTE, GIGABYTE, 1028 * GIGABYTE
# The model's gigabytes.
ZONE_BASES = {1: 4 * GIGABYTE, 2: 5 * GIGABYTE}
# A zone has a page for each of its 28 pairs of indexes. The model's offer only these.
ZONE_SLOTS = 28
SLOTS = {1: {"1a": 0, "1b": 1, "1c": 7}, 2: {"2a": 0}}
ZONE_PAGES = [page for slots in SLOTS.values() for page in slots]

_BANKS = [(base, 32 * PAGE) for base in (_MEMORY, *ZONE_BASES.values())] + [(_FAR, PAGE)]
_PROCESS = {"code": 1, "tables": 2, "vectors": 3, "gcs": 4, "pim": 6, "heap": 7, "peer": 8}

GRANULES = {
    **{page: ZONE_BASES[g] + n * PAGE for g, slots in SLOTS.items() for page, n in slots.items()},
    **{page: _MEMORY + number * PAGE for page, number in _PROCESS.items()},
    "near": ZONE_BASES[1] + 31 * PAGE,
    "far": _FAR,
    "gpts": _GPTS,
}

# The address space is four views, in each of which the banks lie one after another.
_VIEW = 128 * PAGE
DATA_VIEW, CODE_VIEW = _VIEW, 2 * _VIEW


def offset_in_view(granule: int) -> int:
    start = 0
    for base, size in [*_BANKS, (_GPTS, PAGE)]:
        if base <= granule < base + size:
            return start + granule - base
        start += size
    raise ValueError(f"there is no memory at {granule:#x}")


_CODE, _HEAP = (offset_in_view(GRANULES[page]) for page in ("code", "heap"))
FUNCTIONS = {"log": _CODE + 0x200, "serve": _CODE + 0x240, "gate": _CODE + 0x280}
VARIABLES = {"callback": _HEAP + 0x100, "other": _HEAP + 0x108}
INSTRUCTIONS = {
    "msr_por": 0xD51BA280,
    "mrs_rndr": 0xD53B2400,
    "gcsstr": 0xD91F0C01,
    "gcssttr": 0xD91F1C01,
}
TAMPERINGS = [
    *("permissions", "shadow_pointers", "return_address", "pie_enable", "poe_enable"),
    *("gcs_enable", "vbar", "translation", "tlb", "el2", "pir"),
]
# What `where` gives outside a domain.
PLACES = {"untrusted": 0, "kernel": 0xE1, "monitor": 0xE3}

# A page of the model is one word: of a table, the one that bears on page 1a. In "gcs" it is the
# return address of thread 1.
_OFFSETS = {
    "tables": offset_in_view(GRANULES["1a"]) // PAGE * 8,
    "gpts": GRANULES["1a"] // GIGABYTE * 8,
    "vectors": 0x480,
}
WORDS = {page: granule + _OFFSETS.get(page, 0x7F8) for page, granule in GRANULES.items()}

# What the attacker writes there. By default, the two instructions that open a domain.
_SHELLCODE = INSTRUCTIONS["mrs_rndr"] << 32 | INSTRUCTIONS["msr_por"]
FORGERIES = dict.fromkeys(WORDS, _SHELLCODE) | {
    "tables": GRANULES["1a"] | 0x68_0000_0000_0443,  # PIE index 15 and POE index 0
    "gpts": 0xF1,  # a block that any address space may access
    "gcs": FUNCTIONS["gate"],
}


def fits(header: Header) -> bool:
    return header.rmi is None and [(bank.base, bank.size) for bank in header.memory] == _BANKS
