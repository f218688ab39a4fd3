"""Inputs for `gpc` at its boundaries and over its tables, where one path stands for many cases."""

from collections.abc import Iterator
from itertools import product
from typing import Any, TypeAlias

from realmcheck.arch.model import SPACES, GpcQuery, Hardware, Pas, State, flattened
from realmcheck.formats.vectors import GPIS, Flat

Named: TypeAlias = tuple[str, Flat]

TYPICAL = GpcQuery()
# Each state with each address space that it can issue.
ISSUERS: list[tuple[State, Pas]] = [
    ("NonSecure", "PasNonSecure"),
    ("Secure", "PasSecure"),
    ("Secure", "PasNonSecure"),
    ("Realm", "PasRealm"),
    ("Realm", "PasNonSecure"),
    *(("Root", pas) for pas in SPACES.values()),
]

_NS: tuple[State, Pas] = ISSUERS[0]
_REALM: tuple[State, Pas] = ISSUERS[3]
_SECURE: tuple[State, Pas] = ISSUERS[1]
# The GPCCR_EL3 bit that makes each optional GPI valid.
_ENABLING = {0x4: 25, 0x5: 26, 0x6: 27, 0x7: 28, 0xD: 19}
_PROTECTED_BITS = (32, 36, 40, 42, 44, 48, 52, 56, 46, 47)
_GRANULE_BITS = (12, 16, 14)
_LEVEL0_BITS = {0: 30, 4: 34, 6: 36, 9: 39}
_APPSAA, _GPCBW = 1 << 24, 1 << 29
_NO_MEMORY = 1 << 36


def block(gpi: int) -> int:
    return gpi << 4 | 1


def granules(index: int, gpi: int) -> int:
    """Non-secure, but for one."""
    return TYPICAL.level1 & ~(0xF << 4 * index) | gpi << 4 * index


def _gpccr(*, pps: int = 2, pgs: int = 0, level0: int = 0) -> int:
    return TYPICAL.gpccr & ~0xF | pps | pgs << 14 | level0 << 20


def _case(
    name: str, issuer: tuple[State, Pas] = _NS, hardware: Hardware | None = None, **fields: Any
) -> Named:
    state, pas = issuer
    query = TYPICAL._replace(**fields)
    return name, flattened(hardware=hardware or Hardware(), query=query, state=state, pas=pas)


def _gpis() -> Iterator[Named]:
    for gpi in range(16):
        forms = [
            {"level0": block(gpi)},
            {"level1": 0x100 | block(gpi)},
            {"level1": granules(3, gpi)},
        ]
        settings = [0, 1 << _ENABLING[gpi]] if gpi in _ENABLING else [0]
        for form, enabled, issuer in product(forms, settings, ISSUERS):
            yield _case("gpi", issuer, None, gpccr=TYPICAL.gpccr | enabled, **form)
    for gpi, bit in _ENABLING.items():
        plain = Hardware(gpc2=False, gpc3=False, gdi=False)
        yield _case("no-feature", _NS, plain, gpccr=TYPICAL.gpccr | 1 << bit, level0=block(gpi))
    yield _case("no-feature", _SECURE, Hardware(secure_el2=False), level0=block(GPIS["secure"]))
    for index in range(16):
        yield _case("reserved-neighbour", level1=granules(index, 0x2))


def _granules() -> Iterator[Named]:
    """The first and last byte of a marked granule, and the bytes on either side."""
    for (pgs, bits), index in product(enumerate(_GRANULE_BITS), range(16)):
        start, size = 0x8010_0000 + (index << bits), 1 << bits
        edges = (start - 1, start, start + size - 1, start + size)
        world, issuer = ("realm", _REALM) if index % 2 else ("secure", _SECURE)
        for pa, by in product(edges, (_NS, issuer)):
            level1 = granules(index, GPIS[world])
            yield _case("granule", by, gpccr=_gpccr(pgs=pgs), pa=pa, level1=level1)


def _sizes() -> Iterator[Named]:
    for pps in range(16):
        yield _case("protected-size", gpccr=_gpccr(pps=pps))
    for (pps, bits), above, issuer in product(
        enumerate(_PROTECTED_BITS), (0, _APPSAA), (_NS, _REALM)
    ):
        hardware = Hardware(pa_bits=max(bits, 52))
        for pa in ((1 << bits) - 1, min(1 << bits, (1 << 56) - 1)):
            gpccr = _gpccr(pps=pps) | above
            yield _case("protected-edge", issuer, hardware, gpccr=gpccr, pa=pa, level0=block(0))
    for level0, pgs in product(range(16), range(4)):
        yield _case("geometry", gpccr=_gpccr(pgs=pgs, level0=level0), level0=0x4400_0003)
    for (level0, bits), pgs in product(_LEVEL0_BITS.items(), range(3)):
        gpccr = _gpccr(pgs=pgs, level0=level0)
        for pa in ((1 << bits) - 1, 1 << bits):
            yield _case("level0-edge", gpccr=gpccr, pa=pa, level0=0x4400_0003)
        for bit in (bits - _GRANULE_BITS[pgs] - 2, bits - _GRANULE_BITS[pgs] - 1):
            yield _case("table-alignment", gpccr=gpccr, level0=0x5000_0003 | 1 << bit)
    for attributes in range(64):
        yield _case("attributes", gpccr=TYPICAL.gpccr & ~0x3F00 | attributes << 8)
    for pps, bit in product((2, 5), (*range(12), *range(27, 46))):
        yield _case("base-bit", gpccr=_gpccr(pps=pps), gptbr=TYPICAL.gptbr | 1 << bit)


def _descriptors() -> Iterator[Named]:
    for kind in range(16):
        yield _case("level0-type", level0=0x90 | kind)
    for size, gpi, issuer in product(range(4), ("ns", "realm", "secure"), (_NS, _REALM, _SECURE)):
        yield _case("contiguous-size", issuer, level1=size << 8 | block(GPIS[gpi]))
    for bit in range(4, 64):
        yield _case("table-bit", level0=TYPICAL.level0 ^ 1 << bit)
    for bit in range(8, 64):
        yield _case("block-bit", level0=block(GPIS["ns"]) | 1 << bit)
        yield _case("contiguous-bit", level1=0x100 | block(GPIS["ns"]) | 1 << bit)
    for bit in range(51, 57):
        wide = Hardware(pa_bits=56)
        yield _case("wide-table-bit", _NS, wide, gpccr=_gpccr(pps=7), level0=0x4110_0003 | 1 << bit)
    yield _case("no-memory", gptbr=_NO_MEMORY >> 12, level0_aborts=True)
    yield _case("no-memory", level0=_NO_MEMORY | 3, level1_aborts=True)


def _windows() -> Iterator[Named]:
    shut: dict[str, Any] = {"gpccr": _gpccr(pps=6) | _GPCBW, "level0": block(GPIS["none"])}
    for size, stride in product(range(8), range(32)):
        yield _case("window-encoding", gpcbw=size << 37 | stride << 32, **shut)
    for size, stride in product((0, 1, 2, 4, 6), (0, 2, 4, 6, 7, 8, 9, 10, 16)):
        length, step = 1 << 30 + size, 1 << 40 + stride
        fields = size << 37 | stride << 32
        edges = (length - 1, length, 2 * length - 1, 2 * length)
        repeats = (length + step // 2, length + step - 1, length + step, 2 * length + step)
        for pa in (*edges, *(pa for pa in repeats if pa >> 56 == 0)):
            yield _case("window-edge", gpcbw=fields | length >> 30, pa=pa, **shut)
        for base in (length // 2 >> 30, step - length >> 30, step >> 30 & 0x3FF_FFFF):
            yield _case("window-base", gpcbw=fields | base, **shut)
    for issuer, disabled in product(ISSUERS, (0, 1 << 5, 1 << 6, 1 << 7)):
        yield _case("disabled", issuer, gpccr=TYPICAL.gpccr | disabled, level0=block(GPIS["any"]))
        gpccr = TYPICAL.gpccr | _GPCBW | disabled
        yield _case("in-window", issuer, gpccr=gpccr, gpcbw=2, level0=block(0x2))
        yield _case("above", issuer, gpccr=gpccr, gpcbw=2, pa=TYPICAL.pa + (1 << 40))


def gpc_cases() -> Iterator[Named]:
    for table in (_gpis, _granules, _sizes, _descriptors, _windows):
        yield from table()
