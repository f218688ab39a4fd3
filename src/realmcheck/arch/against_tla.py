"""Holds the TLA+ models' access rules against Sail, for every argument that they can have."""

from itertools import product

from realmcheck import paths
from realmcheck.arch.comparison import Comparison
from realmcheck.arch.gpc_tables import block, granules
from realmcheck.arch.model import SCR_OF, SPACES, STATES, GpcQuery, Model, Regime, Stage1Query
from realmcheck.arch.results import ArchResult
from realmcheck.engines import stepper
from realmcheck.engines.instance import Instance
from realmcheck.formats.values import members
from realmcheck.formats.vectors import GPIS, Vectors


class Rules:
    """The values of `Permits` and `SpacesOf` in Gpt.tla."""

    def __init__(self) -> None:
        with stepper.started(Instance("Gpt", paths.MODELS / "hardware", {})) as tla:
            self.permits: dict[tuple[str, str], bool] = {
                pair: tla.evaluate("Permits", *pair) for pair in product(GPIS, SPACES)
            }
            self.spaces = {world: set(members(tla.evaluate("SpacesOf", world))) for world in STATES}


def _reachable(model: Model, world: str) -> set[str]:
    """Over all that bears on the address space: the regime, NSE, NS, NSTable and stage 2."""
    regimes: list[Regime] = ["El3"] if world == "root" else ["El10", "El20", "El2"]
    found = {
        model.stage1(
            Stage1Query(
                regime,
                descriptor=nse << 11 | ns << 5,
                table=table << 4,
                stage2_non_secure=bool(stage2),
                scr=SCR_OF[STATES[world]],
            )
        ).pas
        for regime in regimes
        for nse, ns, table, stage2 in product((0, 1), repeat=4)
    }
    return {name for name, pas in SPACES.items() if pas in found}


def compare(model: Model, rules: Rules | None = None) -> ArchResult:
    comparison, tla = Comparison("tla"), rules or Rules()
    for (gpi, pas), permitted in tla.permits.items():
        queries = [
            GpcQuery(level0=block(GPIS[gpi])),
            *(GpcQuery(level1=size << 8 | block(GPIS[gpi])) for size in (1, 2, 3)),
            *(GpcQuery(level1=granules(i, GPIS[gpi]), pa=0x8000_0000 | i << 12) for i in range(16)),
        ]
        for query, state in product(queries, STATES.values()):
            passes = model.gpc(query, state, SPACES[pas]).passes
            comparison.record(f"Permits({gpi}, {pas}) from {state}", passes, permitted)
    for world, spaces in tla.spaces.items():
        reachable = _reachable(model, world)
        for pas in SPACES:
            comparison.record(f"{pas} in SpacesOf({world})", pas in reachable, pas in spaces)
    return comparison.result()


def compare_vectors(stored: Vectors, rules: Rules | None = None) -> ArchResult:
    """The same for `Permits`, with Sail's answers taken from the `gpc` vectors."""
    comparison, tla = Comparison("tla"), rules or Rules()
    gpis = {gpi: name for name, gpi in GPIS.items()}
    spaces: dict[object, str] = {pas: name for name, pas in SPACES.items()}
    untried = set(tla.permits)
    for vector in stored.all:
        gpi = gpis.get(int(vector.result["gpi"]))
        if vector.result["rule"] != "ByGpi" or not gpi:
            comparison.skip("the TLA+ has only valid tables, and the six GPIs of plain RME")
            continue
        pair = gpi, spaces[vector.input["pas"]]
        comparison.record(vector.name, vector.result["fault"] == "NoGpcFault", tla.permits[pair])
        untried.discard(pair)
    result = comparison.result()
    if untried and result.verdict == "conforms":
        result.verdict, result.reason = "undecided", f"no vector tries Permits{min(untried)}"
    return result
