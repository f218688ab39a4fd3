"""Makes the test vectors: one for each path that isla finds, and the tables' on top."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from realmcheck.arch import tools
from realmcheck.arch.c_build import Compiled
from realmcheck.arch.gpc_tables import Named, gpc_cases
from realmcheck.arch.model import GpcQuery, Hardware, Stage1Query, flattened
from realmcheck.arch.page_tables import decide_cases, stage1_cases
from realmcheck.arch.results import ArchResult
from realmcheck.arch.solving import isla
from realmcheck.engines import programs
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput
from realmcheck.formats import vectors
from realmcheck.formats.results import Result
from realmcheck.formats.values import compact
from realmcheck.formats.vectors import Flat, Vector, Vectors

# Each entry point, with its typical input and its tables.
ENTRIES: dict[str, tuple[Flat, Callable[[], Iterable[Named]]]] = {
    "gpc": (
        flattened(hardware=Hardware(), query=GpcQuery(), state="NonSecure", pas="PasNonSecure"),
        gpc_cases,
    ),
    "stage1": (flattened(hardware=Hardware(), query=Stage1Query()), stage1_cases),
    "decide": (
        flattened(hardware=Hardware(), translation=Stage1Query(), granule=GpcQuery()),
        decide_cases,
    ),
}
# The branches within these are paths of `gpc`. In `decide` they would all come again for each way
# in which stage 1 permits.
_ALSO_MERGED = {
    "decide": (
        *("rule_of_registers", "rule_of_level0", "rule_of_level1", "rule_of_gpi", "fault_of"),
        *("last_descriptor", "gpi_in", "range_of", "gpi_permits", "contiguous_bits"),
    )
}
# The other fields of this result are steps on the way, and would double the file.
_STORED = {"stage1": ("verdict", "pas")}


def _earlier_paths(compiled: Compiled, function: str) -> list[Flat]:
    """To confirm that a stored input takes its path is much quicker than to find one."""
    try:
        stored = vectors.read_vectors(vectors.file_of(function)).others
        inputs = [vector.input for vector in stored if vector.name.startswith("path-")]
        names = [leaf.name for leaf in compiled[function].inputs]
        for given in inputs:
            compiled[function].by_name(given)
        return [{name: given[name] for name in names} for given in inputs]
    except (OSError, BadInput, KeyError):
        return []


def _made(compiled: Compiled, function: str, result: ArchResult) -> Vectors | None:
    typical, tables = ENTRIES[function]
    run = compiled[function]
    earlier, merged = _earlier_paths(compiled, function), _ALSO_MERGED.get(function, ())
    explored = isla.paths_of(compiled.source, function, typical, earlier, merged)
    for given, expected in explored:
        if (found := run.by_name(given)) != expected:
            result.verdict = "diverges"
            result.reason = (
                f"for {compact(vectors.encoded(given, typical))}, isla computes "
                f"{compact(vectors.encoded(expected, found))} and the C build "
                f"{compact(vectors.encoded(found, expected))}"
            )
            return None
    named = [("path", given) for given, _ in explored]
    tabled = {tuple(given.values()): (name, given) for name, given in tables()}

    def vector(name: str, given: Flat) -> Vector:
        found = run.by_name(given)
        return Vector(name, given, {key: found[key] for key in _STORED.get(function, found)})

    numbers: Counter[str] = Counter()
    others = []
    for name, given in [*named, *tabled.values()]:
        numbers[name] += 1
        others.append(vector(f"{name}-{numbers[name]}", given))
    result.paths, result.vectors = len(explored), len(others) + 1
    return Vectors(function, compiled.source.digest, vector("typical", typical), others)


def make(function: str, folder: Path, progress: Progress, *, check: bool) -> list[Result]:
    """With `check`, the folder's vectors must be the same, and nothing is written."""
    started = time.monotonic()
    progress("compiling")
    compiled = Compiled()
    result = ArchResult(name=function, model="sail", engine="isla", verdict="conforms")
    progress("exploring")
    if made := _made(compiled, function, result):
        file, text = vectors.file_of(function, folder), vectors.text_of(made)
        result.trace = file
        if not check:
            vectors.KIND.write(file, text)
        elif not file.is_file() or file.read_text(errors="replace") != text:
            result.verdict = "diverges"
            result.reason = f"{file} is out of date; `realmcheck arch vectors --update` renews it"
    result.tools = {
        "sail": programs.version_of(*tools.debian_sail()),
        "isla": isla.VERSION,
        "z3": programs.Z3_VERSION,
    }
    result.seconds = round(time.monotonic() - started, 2)
    return [result]
