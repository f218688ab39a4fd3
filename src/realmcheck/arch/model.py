"""The Sail model from Python. The records mirror its structs, and enums are their members' names.

    model = Model()
    model.gpc(GpcQuery(level1=0x9999_9999_9999_B999), "NonSecure", "PasNonSecure").fault
    model.stage1(Stage1Query(el0=True, access="Store", pire0=0x7)).verdict
    model.call("in_window", gpcbw, pa)

The defaults are a typical machine and an access that it allows.
"""

import copy
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from realmcheck.arch.c_build import Compiled
from realmcheck.arch.source import Source
from realmcheck.formats.vectors import Flat, Scalar

State: TypeAlias = Literal["Secure", "NonSecure", "Root", "Realm"]
Pas: TypeAlias = Literal["PasSecure", "PasNonSecure", "PasRoot", "PasRealm"]
Regime: TypeAlias = Literal["El10", "El20", "El2", "El3"]
Access: TypeAlias = Literal["Load", "Store", "Fetch", "GcsLoad", "GcsStore"]
# Gives the descriptor at a physical address, or None if reading it aborts.
Memory: TypeAlias = Callable[[int], int | None]

# By the names that the TLA+ models and the logs use.
STATES: dict[str, State] = {"ns": "NonSecure", "secure": "Secure", "realm": "Realm", "root": "Root"}
SPACES: dict[str, Pas] = {
    "ns": "PasNonSecure",
    "secure": "PasSecure",
    "realm": "PasRealm",
    "root": "PasRoot",
}
ACCESSES: tuple[Access, ...] = ("Load", "Store", "Fetch", "GcsLoad", "GcsStore")

SCR_NS, SCR_SIF, SCR_TCR2EN, SCR_GPF, SCR_NSE = 1, 1 << 9, 1 << 43, 1 << 48, 1 << 62
SCR_OF: dict[State, int] = {"Secure": 0, "NonSecure": SCR_NS, "Realm": SCR_NSE | SCR_NS, "Root": 0}
TCR2_PIE, TCR2_E0POE, TCR2_POE, TCR2_D128 = 1 << 1, 1 << 2, 1 << 3, 1 << 5
# A valid page with its access flag set, and nothing else.
PAGE = 0x403


class Hardware(NamedTuple):
    pa_bits: int = 52
    gpc2: bool = True
    gpc3: bool = True
    gdi: bool = True
    secure_el2: bool = True
    checks_every_gpi: bool = True
    pan_on_reserved: bool = True
    epan_heeds_space: bool = False


class GpcQuery(NamedTuple):
    # 1 TB protected, in granules of 4 KB and level-0 entries of 1 GB.
    gpccr: int = 0x13502
    gptbr: int = 0x41000
    gpcbw: int = 0
    pa: int = 0x8000_3000
    level0: int = 0x4110_0003
    level0_aborts: bool = False
    level1: int = 0x9999_9999_9999_9999
    level1_aborts: bool = False


class GpcResult(NamedTuple):
    rule: str
    fault: str
    level: int
    reads: int
    level0_address: int
    level1_address: int
    descriptor: str
    gpi: int
    range_bits: int

    @property
    def passes(self) -> bool:
        return self.fault == "NoGpcFault"


class Stage1Query(NamedTuple):
    regime: Regime = "El10"
    el0: bool = False
    access: Access = "Load"
    pan: bool = False
    descriptor: int = PAGE
    descriptor_high: int = 0
    table: int = 0
    stage2_non_secure: bool = False
    sctlr: int = 0
    tcr: int = 0
    tcr2: int = TCR2_PIE
    pir: int = 0b1100
    pire0: int = 0
    por: int = 0
    por_el0: int = 0
    scr: int = SCR_NS | SCR_TCR2EN | SCR_GPF
    hcr: int = 0
    hcrx: int = 1 << 14


class Stage1Result(NamedTuple):
    verdict: str
    state: State
    pas: Pas
    indirect: bool
    pi_index: int
    po_index: int
    privileged: int
    el0: int
    decoded: int
    lost_to_conflict: int
    lost_to_pan: int
    lost_to_space: int
    lost_to_wxn: int
    base: int
    overlay_is_live: bool
    overlay: int

    @property
    def passes(self) -> bool:
        return self.verdict == "Permitted"


class Decision(NamedTuple):
    ending: str
    verdict: str
    pas: Pas
    fault: str
    level: int

    @property
    def passes(self) -> bool:
        return self.ending == "Allowed"


def page(pi_index: int = 0, po_index: int = 0) -> int:
    """A 64-bit page descriptor with these indexes."""
    spread = (pi_index >> 2) << 53 | (pi_index >> 1 & 1) << 51 | (pi_index & 1) << 6
    return PAGE | spread | po_index << 60


def flattened(**arguments: Scalar | Hardware | GpcQuery | Stage1Query) -> Flat:
    flat: Flat = {}
    for name, value in arguments.items():
        if isinstance(value, tuple):
            flat |= {f"{name}.{field}": inner for field, inner in value._asdict().items()}
        else:
            flat[name] = value
    return flat


def fields_of(flat: Flat, argument: str) -> dict[str, Any]:
    """What makes up one argument, for its record."""
    prefix = f"{argument}."
    return {name.removeprefix(prefix): v for name, v in flat.items() if name.startswith(prefix)}


class Model:
    """The C build, which is made on first use. Any thread may call it."""

    def __init__(self, hardware: Hardware | None = None, source: Source | None = None) -> None:
        self.hardware = hardware or Hardware()
        self.compiled = Compiled(source)

    def on(self, hardware: Hardware) -> Self:
        """The same build, for another machine."""
        other = copy.copy(self)
        other.hardware = hardware
        return other

    def call(self, function: str, *arguments: Scalar | tuple[Scalar, ...]) -> Any:
        """Any function of the model. A struct is a tuple of its fields, going in and coming out."""
        leaves = [leaf for a in arguments for leaf in (a if isinstance(a, tuple) else (a,))]
        results = self.compiled[function](*leaves)
        return results[0] if len(results) == 1 else tuple(results)

    def gpc(self, query: GpcQuery, state: State, pas: Pas) -> GpcResult:
        return GpcResult(*self.call("gpc", self.hardware, query, state, pas))

    def walk(self, query: GpcQuery, state: State, pas: Pas, memory: Memory) -> GpcResult:
        """The check with its descriptors read from memory."""
        return self.gpc(self.with_descriptors(query, state, pas, memory), state, pas)

    def with_descriptors(self, query: GpcQuery, state: State, pas: Pas, memory: Memory) -> GpcQuery:
        query = query._replace(level0_aborts=True, level1_aborts=True)
        if (asked := self.gpc(query, state, pas)).reads == 1:
            found = memory(asked.level0_address)
            query = query._replace(level0=found or 0, level0_aborts=found is None)
        if (asked := self.gpc(query, state, pas)).reads == 2:
            found = memory(asked.level1_address)
            query = query._replace(level1=found or 0, level1_aborts=found is None)
        return query

    def stage1(self, query: Stage1Query) -> Stage1Result:
        return Stage1Result(*self.call("stage1", self.hardware, query))

    def decide(self, translation: Stage1Query, granule: GpcQuery) -> Decision:
        return Decision(*self.call("decide", self.hardware, translation, granule))
