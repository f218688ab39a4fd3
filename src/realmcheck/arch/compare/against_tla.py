"""Holds the TLA+ models' access rules, those of AccessRules.tla, against Sail."""

import functools
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import product
from pathlib import Path
from typing import Any

from realmcheck import paths
from realmcheck.arch.compare.comparison import Comparison
from realmcheck.arch.gpc_tables import block, granules
from realmcheck.arch.model import (
    SCR_OF,
    SPACES,
    STATES,
    TCR2_E0POE,
    TCR2_PIE,
    TCR2_POE,
    Access,
    GpcQuery,
    Hardware,
    Model,
    Regime,
    Stage1Query,
    fields_of,
    page,
)
from realmcheck.arch.results import ArchResult
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.instance import Instance
from realmcheck.engines.tla.modules import Library
from realmcheck.engines.tla.stepper import Stepper
from realmcheck.formats.values import members, set_of
from realmcheck.formats.vectors import GPIS, Vectors

HARDWARE = paths.MODELS / "hardware"

_LETTERS: dict[Access, str] = {
    "Load": "r",
    "Store": "w",
    "Fetch": "x",
    "GcsLoad": "g",
    "GcsStore": "g",
}
# In the order of the bits of Sail's `rights`.
_RIGHTS = "rxwg"
_NIBBLES = range(16)
_GIGABYTE_BITS, _ADDRESS_BITS = 30, 26
_WINDOWS_ON = 1 << 29
# Windows on, over all 56 bits of address, none of which the table admits.
_SHUT = GpcQuery(gpccr=_WINDOWS_ON | 0x13507, level0=block(GPIS["none"]))


def _started(folder: Path) -> AbstractContextManager[Stepper]:
    return stepper.started(Instance("AccessRules", Library((folder,)), {}))


def _permits(tla: Stepper) -> dict[tuple[str, str], bool]:
    return {pair: tla.evaluate("Permits", *pair) for pair in product(GPIS, SPACES)}


def permits() -> dict[tuple[str, str], bool]:
    """`Permits`, for each GPI and address space."""
    with _started(HARDWARE) as tla:
        return _permits(tla)


def _granules(model: Model, tla: Stepper, comparison: Comparison) -> None:
    for (gpi, pas), permitted in _permits(tla).items():
        queries = [
            GpcQuery(level0=block(GPIS[gpi])),
            *(GpcQuery(level1=size << 8 | block(GPIS[gpi])) for size in (1, 2, 3)),
            *(GpcQuery(level1=granules(i, GPIS[gpi]), pa=0x8000_0000 | i << 12) for i in _NIBBLES),
        ]
        for query, state in product(queries, STATES.values()):
            passes = model.gpc(query, state, SPACES[pas]).passes
            comparison.record(f"Permits({gpi}, {pas}) from {state}", passes, permitted)


def _spaces(model: Model, tla: Stepper, comparison: Comparison) -> None:
    """Over all that bears on the address space: the regime, NSE, NS, NSTable and stage 2."""
    for world, state in STATES.items():
        regimes: list[Regime] = ["El3"] if world == "root" else ["El10", "El20", "El2"]
        queries = (
            Stage1Query(
                regime,
                descriptor=nse << 11 | ns << 5,
                table=table << 4,
                stage2_non_secure=bool(stage2),
                scr=SCR_OF[state],
            )
            for regime in regimes
            for nse, ns, table, stage2 in product((0, 1), repeat=4)
        )
        reachable = {model.stage1(query).pas for query in queries}
        spaces = members(tla.evaluate("SpacesOf", world))
        for name, pas in SPACES.items():
            comparison.record(f"{name} in SpacesOf({world})", pas in reachable, name in spaces)


def _rights(model: Model, tla: Stepper, comparison: Comparison) -> None:
    def record(ours: set[str], rule: str, *arguments: int) -> None:
        theirs = members(tla.evaluate(rule, *arguments))
        comparison.record(f"{rule}{arguments}", sorted(ours), sorted(theirs))

    def at_el0(pi: int, po: int, pie: bool, poe: bool, pire0: int, pir: int, por: int) -> set[str]:
        query = Stage1Query(
            el0=True,
            descriptor=page(pi, po),
            tcr2=pie * TCR2_PIE | poe * TCR2_E0POE,
            pir=pir << 4 * pi,
            pire0=pire0 << 4 * pi,
            por_el0=por << 4 * po,
        )
        return {
            letter
            for access, letter in _LETTERS.items()
            if model.stage1(query._replace(access=access)).passes
        }

    for rule, function in {"BaseRights": "base_rights", "OverlayRights": "overlay_rights"}.items():
        for nibble in _NIBBLES:
            bits = model.call(function, nibble)
            record({letter for n, letter in enumerate(_RIGHTS) if bits >> n & 1}, rule, nibble)
    for por, poe in product(_NIBBLES, (False, True)):
        for index in _NIBBLES:
            ours = at_el0(index, por % 8, False, poe, 0, 0, por)
            record(ours, "DirectRights", index, por, poe)
        for pire0, pir in product(_NIBBLES, _NIBBLES):
            # The rule has no indexes, so the cases are spread over them.
            ours = at_el0(pire0 ^ pir ^ por, pir % 8, True, poe, pire0, pir, por)
            record(ours, "IndirectRights", pire0, pir, por, poe)


def _window_cases(model: Model) -> Iterator[tuple[int, int, int, set[int]]]:
    """Each valid size and stride, with bases and addresses in gigabytes. Those have 26 bits each,
    so they are tried bit by bit and at the edges; and all of them where the models use the rule."""
    for size, stride in product(range(8), range(32)):
        if not model.call("window_is_valid", size << 37 | stride << 32):
            continue
        length, period = 1 << size, 1 << 10 + stride
        for base in (0, length, period // 2, period - length):
            edges = (base - 1, base, base + length - 1, base + length)
            near = {edge + repeat * period for edge in edges for repeat in (-1, 0, 1, 2)}
            near |= {base ^ 1 << bit for bit in range(_ADDRESS_BITS)}
            yield base, size, stride, {address % (1 << _ADDRESS_BITS) for address in near}
    for base, stride in product(range(4), (0, 16)):
        yield base, 0, stride, set(range(2048))


def _windows(model: Model, tla: Stepper, comparison: Comparison) -> None:
    widest = model.on(Hardware(pa_bits=_GIGABYTE_BITS + _ADDRESS_BITS))
    for base, size, stride, addresses in _window_cases(model):
        opened = set(members(tla.evaluate("Opened", base, size, stride, set_of(addresses))))
        gpcbw = size << 37 | stride << 32 | base
        for address in sorted(addresses):
            query = _SHUT._replace(gpcbw=gpcbw, pa=address << _GIGABYTE_BITS)
            passes = widest.gpc(query, "NonSecure", "PasNonSecure").passes
            comparison.record(f"InWindow{base, size, stride, address}", passes, address in opened)


def compare(model: Model, folder: Path = HARDWARE) -> ArchResult:
    """`folder` has another text of the rules."""
    comparison = Comparison("tla")
    with _started(folder) as tla:
        for part in (_granules, _spaces, _rights, _windows):
            part(model, tla, comparison)
    return comparison.result()


# A rule, its arguments, a right if the rule gives a set of them, and Sail's answer.
_Question = tuple[str, tuple[Any, ...], str | None, bool]


def _asked_of_granule(given: dict[str, Any], result: dict[str, Any]) -> Iterator[_Question]:
    gpi = next((name for name, gpi in GPIS.items() if gpi == result["gpi"]), None)
    if result["rule"] == "ByGpi" and gpi:
        pas = next(name for name, pas in SPACES.items() if pas == given["pas"])
        yield "Permits", (gpi, pas), None, result["fault"] == "NoGpcFault"
    has_window = given["hardware.gpc3"] and given["query.gpccr"] & _WINDOWS_ON
    if has_window and result["rule"] in ("ByGpi", "InWindow"):
        gpcbw, address = given["query.gpcbw"], given["query.pa"] >> _GIGABYTE_BITS
        window = gpcbw % (1 << _ADDRESS_BITS), gpcbw >> 37 & 7, gpcbw >> 32 & 31
        yield "InWindow", (*window, address), None, result["rule"] == "InWindow"


_INDEXES = {page(pi, po): (pi, po) for pi in _NIBBLES for po in range(8)}


def _asked_of_page(given: dict[str, Any], result: dict[str, Any]) -> Iterator[_Question]:
    """The rules are about EL0 on a typical machine, and a page that is valid and dirty."""
    query = Stage1Query(**fields_of(given, "query"))
    free = ("access", "pan", "descriptor", "pir", "pire0", "por", "por_el0")
    plain = Stage1Query(el0=True, tcr2=query.tcr2 & (TCR2_PIE | TCR2_POE | TCR2_E0POE))
    if query.descriptor not in _INDEXES or query != plain._replace(
        **{name: getattr(query, name) for name in free}
    ):
        return
    pi, po = _INDEXES[query.descriptor]
    overlay = query.por_el0 >> 4 * po & 15, bool(query.tcr2 & TCR2_E0POE)
    answer = _LETTERS[query.access], result["verdict"] == "Permitted"
    if query.tcr2 & TCR2_PIE:
        bases = query.pire0 >> 4 * pi & 15, query.pir >> 4 * pi & 15
        yield "IndirectRights", (*bases, *overlay), *answer
    else:
        yield "DirectRights", (pi, *overlay), *answer


def compare_vectors(gpc: Vectors, stage1: Vectors, folder: Path = HARDWARE) -> ArchResult:
    """The same without Sail, as far as its stored answers go."""
    comparison = Comparison("tla")
    untried: set[tuple[str, ...]] = {("Permits", *pair) for pair in product(GPIS, SPACES)}
    untried |= {(rule,) for rule in ("InWindow", "IndirectRights", "DirectRights")}
    with _started(folder) as tla:
        evaluate = functools.cache(tla.evaluate)
        for stored, asked in ((gpc, _asked_of_granule), (stage1, _asked_of_page)):
            for vector in stored.all:
                questions = list(asked(vector.input, vector.result))
                if not questions:
                    comparison.skip("the TLA+ has only valid tables, plain RME's GPIs, and EL0")
                for rule, arguments, right, ours in questions:
                    value = evaluate(rule, *arguments)
                    theirs = right in members(value) if right else value
                    comparison.record(f"{rule}{arguments} in {vector.name}", ours, theirs)
                    untried -= {(rule,), (rule, *arguments)}
    result = comparison.result()
    if untried and result.verdict == "conforms":
        result.verdict, result.reason = "undecided", f"no vector tries {' '.join(min(untried))}"
    return result
