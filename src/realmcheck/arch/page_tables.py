"""Inputs for `stage1` and `decide` over their tables, where one path stands for many cases."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from realmcheck.arch import model
from realmcheck.arch.gpc_tables import ISSUERS, Named, granules
from realmcheck.arch.model import ACCESSES, PAGE, GpcQuery, Hardware, Stage1Query, flattened, page
from realmcheck.formats.vectors import GPIS

_BOTH = (False, True)
_ORDINARY = ACCESSES[:3]
_OVERLAYS = model.TCR2_PIE | model.TCR2_POE | model.TCR2_E0POE
_SCR = Stage1Query().scr & ~model.SCR_NS
_WXN, _EPAN, _NESTED = 1 << 19, 1 << 57, 3 << 42
_EL3_PIE, _EL3_POE = 1 << 35, 1 << 36
_NS, _AP1, _AP2, _NSE, _DBM, _PXN, _UXN = (1 << bit for bit in (5, 6, 7, 11, 51, 53, 54))
_ALL = (1 << 64) - 1


def _case(name: str, **fields: Any) -> Named:
    return name, flattened(hardware=Hardware(), query=Stage1Query(**fields))


def _encodings() -> Iterator[Named]:
    for pir, pire0, el0, access in product(range(16), range(16), _BOTH, ACCESSES):
        yield _case("pie", pir=pir, pire0=pire0, el0=el0, access=access)
    for pir, pire0, access in product((0b1001, 0b1110), range(16), ACCESSES):
        yield _case("pan", pir=pir, pire0=pire0, pan=True, access=access)
    for base, overlay, access in product((0b0101, 0b0110, 0b0111, 0b1110), range(16), _ORDINARY):
        user = {"el0": True, "pir": 0, "pire0": base, "por_el0": overlay}
        yield _case("poe", tcr2=_OVERLAYS, access=access, **user)
    for tcr2, el0, access in product(range(0, 16, 2), _BOTH, ACCESSES):
        yield _case("enables", tcr2=tcr2, el0=el0, pir=0b0001, pire0=0b0011, access=access)
    for off, regime in product(({"scr": model.SCR_NS}, {"hcrx": 0}), ("El10", "El20", "El2")):
        yield _case("tcr2-off", regime=regime, pir=0, **off)


def _indexes() -> Iterator[Named]:
    """Only the right nibble grants the access, or only the right one refuses it."""
    for index, alone in product(range(16), _BOTH):
        ones = 1 << 4 * index if alone else _ALL // 15 ^ 1 << 4 * index
        wide = {"tcr2": _OVERLAYS | model.TCR2_D128}
        yield _case("pi-index", descriptor=page(index), pir=ones)
        yield _case("pi-index", descriptor=page(index), pire0=ones, el0=True)
        yield _case("wide-pi-index", descriptor_high=index << 51, pir=ones, por=1, **wide)
        yield _case("wide-po-index", descriptor_high=index << 57, pir=1, por=ones, **wide)
        if index < 8:
            yield _case("po-index", descriptor=page(0, index), pir=1, por=ones, tcr2=_OVERLAYS)


def _direct() -> Iterator[Named]:
    settings: list[dict[str, Any]] = [
        {},
        {"sctlr": _WXN},
        {"pan": True},
        {"pan": True, "sctlr": _EPAN},
        {"pan": True, "hcr": _NESTED},
        {"regime": "El2"},
    ]
    for bits in product((0, _AP1), (0, _AP2), (0, _PXN), (0, _UXN)):
        for access in _ORDINARY:
            direct: dict[str, Any] = {"tcr2": 0, "descriptor": PAGE | sum(bits), "access": access}
            yield from (_case("direct", **direct, **setting) for setting in settings)
            yield _case("direct", el0=True, **direct)
    for bit, el0, access, open_to in product(range(4), _BOTH, _ORDINARY, (0, _AP1)):
        fields = {"table": 1 << bit, "el0": el0, "access": access, "descriptor": PAGE | open_to}
        yield _case("table", tcr2=0, **fields)
        yield _case("table", tcr2=model.TCR2_POE, por=0b0111, **fields)
    for pire0, access in product((0b0000, 0b0111), _ORDINARY):
        yield _case("nested", hcr=_NESTED, pan=True, pir=0b1110, pire0=pire0, access=access)


def _flags() -> Iterator[Named]:
    for updates, access, (regime, shift) in product(
        range(4), ACCESSES, (("El10", 39), ("El2", 21))
    ):
        fields = {"tcr": updates << shift, "access": access, "regime": regime}
        pir = 0b1001 if access.startswith("Gcs") else 0b1110
        yield _case("dirty", descriptor=PAGE | _AP2, pir=pir, **fields)
        yield _case("dirty", descriptor=PAGE | _AP2 | _DBM, tcr2=0, **fields)
        yield _case("access-flag", descriptor=0b11, pir=pir, **fields)


def _spaces() -> Iterator[Named]:
    worlds = [*product(("El10", "El20", "El2"), ("ns", "secure", "realm")), ("El3", "root")]
    for (regime, state), bits, sif in product(
        worlds, (0, _NS, _NSE, _NS | _NSE), (0, model.SCR_SIF)
    ):
        fields = {"regime": regime, "descriptor": PAGE | bits, "tcr": _EL3_PIE * (regime == "El3")}
        scr = _SCR | sif | model.SCR_OF[model.STATES[state]]
        yield _case("space", access="Fetch", pir=0b1010, scr=scr, **fields)
        yield _case("space", access="GcsStore", pir=0b1001, scr=scr, **fields)
    for access in ACCESSES:
        yield _case("el3-poe", regime="El3", tcr=_EL3_PIE | _EL3_POE, pir=7, por=3, access=access)
        yield _case("host-el0", regime="El20", el0=True, pir=0, pire0=0b1001, access=access)
        yield _case("ns-table", scr=_SCR | model.SCR_SIF, table=0x10, pir=0b1110, access=access)


def stage1_cases() -> Iterator[Named]:
    for table in (_encodings, _indexes, _direct, _flags, _spaces):
        yield from table()


def issuing(state: model.State, pas: model.Pas) -> Stage1Query:
    """A load that stage 1 permits. In a Realm, only EL2 can choose the Non-secure space."""
    regime: model.Regime = "El3" if state == "Root" else "El2" if state == "Realm" else "El10"
    bits = {"PasSecure": 0, "PasNonSecure": _NS, "PasRoot": _NSE, "PasRealm": _NS | _NSE}[pas]
    if (state, pas) == ("Realm", "PasRealm"):
        regime, bits = "El10", 0
    return Stage1Query(regime, descriptor=PAGE | bits, tcr2=0, scr=_SCR | model.SCR_OF[state])


def decide_cases() -> Iterator[Named]:
    for issuer, gpi, access in product(ISSUERS, [*GPIS.values(), 0x2], _ORDINARY):
        granule = GpcQuery(level1=granules(3, gpi))
        routed = issuing(*issuer)._replace(access=access)
        unrouted = routed._replace(scr=routed.scr & ~model.SCR_GPF)
        read_only = routed._replace(descriptor=routed.descriptor | _AP2)
        for translation in (routed, read_only if access == "Store" else unrouted):
            yield "joined", flattened(hardware=Hardware(), translation=translation, granule=granule)
