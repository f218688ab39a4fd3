"""Calls that differ from an honest one in one argument, or swap two."""

import itertools
from collections.abc import Iterator
from typing import TypeAlias

from realmcheck.designs.rmi.addresses import PAGE, entry_size, ipa, ipa_number, pa, pa_number
from realmcheck.designs.rmi.lowering.lower import WIDE
from realmcheck.designs.rmm.generation.tours import IPA_FIELDS, PA_FIELDS, Tour, is_from_realm
from realmcheck.formats.values import Record, Value
from realmcheck.targets.arena import outside_memory

# Each is a name for the kind of change, and the changed value.
Variants: TypeAlias = Iterator[tuple[str, Value]]

_SCALARS: dict[str, list[Value]] = {
    "level": [-2, -1, 0, 1, 2, 3, 4],
    "flags": [0, 1, 2],
    "number": [0, 1, 2, 3, 4, 5, -1, -2, -3, 4088, 4095, 4096, 0xFFFF, 0x10001, 0x20000],
    "size": [0, 1, 64, 65, 4080, 4081, 4096, -8],
    "ripas": ["EMPTY", "RAM", "DESTROYED"],
}
# These calls' numbers have bits that a firmware may ignore, or that are no register's.
_NOT_WIDENED = ("IPA_STATE_SET", "CPU_ON", "AFFINITY_INFO", "PSCI_FEATURES")
_MEMORY_ACCESSES = ("REALM_READ", "REALM_WRITE", "REALM_ABORT")


def variants_of(call: Record, tour: Tour, granule_states: dict[int, str]) -> Variants:
    granules = {"UNDELEGATED": tour.undelegated, "DELEGATED": tour.spare_rd}
    granules |= {"highest": tour.arena[-1], "high DELEGATED": tour.high_spare}
    for granule, state in granule_states.items():
        granules.setdefault(state, granule * PAGE)
    recs = (rec for realm in tour.realms for rec in realm.recs)
    granules |= {f"REC {n}": rec for n, rec in enumerate(recs) if rec // PAGE in granule_states}
    if tour.secure is not None:
        granules["secure"] = tour.secure
    granules |= {f"alias of {name}": address for name, address in named_granules(call).items()}
    for field, value in call.items():
        for change, changed in _of_field(field, value, call, tour, granules):
            if changed != value:
                yield f"{field}: {change}", call | {field: changed}
    named = [] if is_from_realm(call) else [field for field in PA_FIELDS if field in call]
    for one, other in itertools.combinations(named, 2):
        yield f"{one}: swapped with {other}", call | {one: call[other], other: call[one]}


def named_granules(call: Record) -> dict[str, int]:
    """The granules that a call names, less the auxiliary ones between the first and the last."""
    named = {field: call[field] for field in PA_FIELDS if field in call}
    if "realmParams" in call:
        root, roots = (call["realmParams"][key] for key in ("root", "roots"))
        named |= {"root": root} | (
            {"last root": pa(pa_number(root) + (roots - 1) * PAGE)} if 1 < roots <= 16 else {}
        )
    if aux := call.get("recParams", {}).get("aux"):
        named |= {"first aux": aux[0], "last aux": aux[-1]}
    return {name: pa_number(address) for name, address in named.items()}


def _of_field(
    field: str, value: Value, call: Record, tour: Tour, granules: dict[str, int]
) -> Variants:
    if field in PA_FIELDS and not (field == "rec" and is_from_realm(call)):
        yield from _of_pa(value, tour, granules)
    elif field in IPA_FIELDS:
        yield from _of_ipa(value, call, tour)
    elif field == "descriptor":
        yield from _of_descriptor(value)
    elif field in _SCALARS and call["name"] != "REALM_ABORT":
        yield from ((str(other), other) for other in _SCALARS[field])
        if call["name"] not in _NOT_WIDENED and value >= 0:
            yield "bit 32", WIDE + value
    elif field == "entry":
        flags = ("emulated", "inject", "reject", "gicValid")
        yield from ((flag, value | {flag: not value[flag]}) for flag in flags)
    elif field == "realmParams":
        yield from _of_realm_parameters(value, tour, granules)
    elif field == "recParams":
        yield from _of_rec_parameters(value, tour, granules)


def _of_descriptor(descriptor: Record) -> Variants:
    """Bit 5 may be refused or not, so it is left alone."""
    number = pa_number(descriptor)
    yield from (
        (f"bit {bit}", pa(number | 1 << bit))
        for bit in (0, 1, 2, 8, 9, 10, 11, 47, 48, 50, 52, 54, 55, 63)
    )
    yield "reserved MemAttr", pa(number & ~0x3C | 0x10)
    yield "no access", pa(number & ~0xC0)
    yield "write only", pa(number & ~0x40 | 0x80)
    yield "next page", pa(number + PAGE)


def _of_pa(address: Record, tour: Tour, granules: dict[str, int]) -> Variants:
    number = pa_number(address)
    yield "misaligned", pa(number + 8)
    yield "half way", pa(number + PAGE // 2)
    yield "bit 32", pa(number ^ 1 << 32)
    yield "bit 48", pa(number | 1 << 48)
    for n, outside in enumerate(outside_memory(tour.header)):
        yield f"outside memory {n}", pa(outside)
    yield from ((kind, pa(granule)) for kind, granule in granules.items())


def _of_ipa(address: Record, call: Record, tour: Tour) -> Variants:
    number = ipa_number(address)
    steps = {
        "misaligned": 8,
        "128 bytes": 128,
        "half page": PAGE // 2,
        "page": PAGE,
        "block": entry_size(2),
        "gigabyte": entry_size(1),
    }
    yield from ((f"next {name}", ipa(number + step)) for name, step in steps.items())
    yield "previous page", ipa(max(number - PAGE, 0))
    # An abort reports no more than 52 bits of its address.
    yield "high bit", ipa(number | 1 << (51 if call["name"] in _MEMORY_ACCESSES else 63))
    yield from (("empty range", call[field]) for field in IPA_FIELDS if field in call)
    for realm in tour.realms:
        yield from ((f"page {n}", ipa(page)) for n, page in enumerate(realm.pages))
        end = 2 ** realm.params["ipaBits"]
        yield "last protected", ipa(end // 2 - PAGE)
        yield "last unprotected", ipa(end - PAGE)
        yield "first unprotected", ipa(end // 2)
        yield "second unprotected", ipa(end // 2 + PAGE)
        yield "out of range", ipa(end)


def _of_realm_parameters(params: Record, tour: Tour, granules: dict[str, int]) -> Variants:
    limits = tour.platform
    vmids = limits["vmidCount"]
    changes: list[Record] = [
        *({feature: True} for feature in ("lpa2", "sve")),
        *({"hash": code} for code in (0, 1, 2, 0x80)),
        *(
            {name: n}
            for name in ("breakpoints", "watchpoints")
            for n in (0, limits[name], limits[name] + 1)
        ),
        *({"pmu": True, "counters": n} for n in (1, limits["counters"], limits["counters"] + 1)),
        {"counters": limits["counters"] + 1},
        *({"sve": True, "sveLength": limits["sveLength"] + n} for n in (0, 1)),
        {"level": WIDE + params["level"]},
        {"ipaBits": limits["minIpaBits"] - 1, "level": 1, "roots": 1},
        {"ipaBits": limits["maxIpaBits"] + 1},
        *(
            {name: params[name] + step}
            for name in ("ipaBits", "level", "roots")
            for step in (-1, 1)
        ),
        *({"vmid": realm.params["vmid"]} for realm in tour.realms),
        *({"vmid": min(n, 0xFFFF)} for n in (0, vmids - 1, vmids, vmids + 1, 4 * vmids, 0xFFFF)),
    ]
    yield from ((str(change), params | change) for change in changes)
    roots = [
        *_of_pa(params["root"], tour, granules),
        ("next", pa(pa_number(params["root"]) + PAGE)),
        ("following", pa(pa_number(params["root"]) + params["roots"] * PAGE)),
    ]
    yield from ((f"root {change}", params | {"root": root}) for change, root in roots)


def _of_rec_parameters(params: Record, tour: Tour, granules: dict[str, int]) -> Variants:
    yield "not runnable", params | {"runnable": False}
    for name in ("index", "auxCount"):
        yield from ((f"{name} {step:+}", params | {name: params[name] + step}) for step in (-1, 1))
    yield "index + 16", params | {"index": params["index"] + 16}
    aux = params["aux"]
    for place in sorted({0, len(aux) - 1}) if aux else []:
        for change, address in _of_pa(aux[place], tour, granules):
            yield (
                f"aux {place} {change}",
                params | {"aux": [*aux[:place], address, *aux[place + 1 :]]},
            )
