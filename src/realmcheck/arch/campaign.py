"""What `arch compare` runs, and what `verify` can do of `arch` without its tools."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from realmcheck.arch import tools
from realmcheck.arch.compare import against_qemu, against_tables, against_tla
from realmcheck.arch.model import Model
from realmcheck.arch.results import ArchResult
from realmcheck.arch.source import Source
from realmcheck.arch.stored import current_vectors
from realmcheck.checking.schedule import Job
from realmcheck.design.plugin import shipped_designs
from realmcheck.engines import programs
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided, not_among
from realmcheck.formats.results import Result

_FIRMWARE = {n: oracle for _, design in shipped_designs() for n, oracle in design.oracles.items()}
ORACLES = ("qemu", "sail-arm", *_FIRMWARE, "tla")

_NEEDS_SAIL = {
    "prove": "the proofs",
    "vectors": "isla's paths",
    "compare": "QEMU, Arm's truth tables and the firmware's GPT bytes",
}


def guarded(name: str, work: Callable[[Progress], Iterable[Result]]) -> tuple[str, Job]:
    """A tool that is missing leaves this work undecided, and the rest goes on."""

    def job(progress: Progress) -> list[Result]:
        try:
            return list(work(progress))
        except Undecided as error:
            return [ArchResult(name=name, model="sail", verdict="undecided", reason=str(error))]

    return name, job


def comparisons(names: Sequence[str], tables: Path | None) -> list[tuple[str, Job]]:
    if unknown := [name for name in names if name not in ORACLES]:
        raise BadInput(not_among("oracle", unknown[0], ORACLES))
    if tables and not tables.is_dir():
        raise BadInput(f"--oracles is {tables}, which is not a folder")

    def compare(name: str, progress: Progress) -> Iterable[Result]:
        if name in _FIRMWARE:
            return _FIRMWARE[name](progress)
        model = Model()
        if name == "qemu":
            return [against_qemu.compare(model)]
        if name == "sail-arm":
            return against_tables.compare(model, tables)
        return [against_tla.compare(model)]

    def with_version(name: str, progress: Progress) -> Iterator[Result]:
        for result in compare(name, progress):
            assert isinstance(result, ArchResult)
            result.tools = {"sail": programs.version_of(*tools.sail()), **(result.tools or {})}
            yield result

    return [guarded(n, functools.partial(with_version, n)) for n in dict.fromkeys(names or ORACLES)]


def _from_vectors(_: Progress) -> list[Result]:
    gpc, stage1, *_others = current_vectors(Source())
    result = against_tla.compare_vectors(gpc, stage1)
    result.name = "sail/tla"
    return [result]


def verify(progress: Progress) -> list[Result]:
    """For `verify`, which replays the GPC vectors as a suite. This fetches nothing."""
    left_out = [
        ArchResult(
            name=f"sail/{command}",
            model="sail",
            verdict="undecided",
            optional=True,
            reason=f"needs Sail: `realmcheck arch {command}` is for {work}",
        )
        for command, work in _NEEDS_SAIL.items()
    ]
    return [*guarded("sail/tla", _from_vectors)[1](progress), *left_out]
