"""The lines that a target runs, if GCC has built it with --coverage."""

import json
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from realmcheck.engines.processes import child, require
from realmcheck.errors import Undecided
from realmcheck.formats.output import Kind
from realmcheck.targets.target import Target

# How often each line that has code was run.
Counts: TypeAlias = Counter[tuple[Path, int]]

KIND = Kind("a report of coverage", r"(TN|SF):")

# GCC's runtime has this text, and the kit has not.
_MARK = b"GCOV_PREFIX_STRIP"


def is_instrumented(target: Target) -> bool:
    files = (Path(word) for word in target.command)
    return any(file.is_file() and _MARK in file.read_bytes() for file in files)


def counts_of(target: Target, scripts: Iterable[Sequence[str]]) -> Counts:
    """In a run of its own, which leaves the counts in the build's folder alone."""
    with tempfile.TemporaryDirectory(prefix="realmcheck-") as name:
        folder = Path(name)
        with counting(target, folder) as counted:
            for lines in [*scripts] or [[]]:
                counted.run_lines(lines)
            counted.finish()
        files = data_and_notes(target, folder)
        for file, notes in files:
            shutil.copy(notes, file.parent)
        return _read([file for file, _ in files])


def counting(target: Target, folder: Path) -> Target:
    """Another of the same, which adds each trace's counts to those under `folder`."""
    command = ["env", f"GCOV_PREFIX={folder}", "GCOV_PREFIX_STRIP=0", *target.command]
    return Target(target.name, command, target.timeout)


def data_and_notes(target: Target, folder: Path) -> list[tuple[Path, Path]]:
    """Each file of counts under `folder`, and the compiler's notes on it."""
    files = []
    for file in sorted(folder.rglob("*.gcda")):
        notes = Path("/", file.relative_to(folder)).with_suffix(".gcno")
        if not notes.is_file():
            raise Undecided(f"coverage needs the build's {notes}, which is not there")
        files.append((file, notes))
    if not files:
        raise Undecided(f"{target.name} wrote no counts; link it with this release's kit")
    return files


def _read(data: list[Path]) -> Counts:
    gcov = require(os.environ.get("GCOV", "gcov"), "gcc")
    counts: Counts = Counter()
    with child([gcov, "--json-format", "--stdout", *map(str, data)]) as (process, _, output):
        for unit in (json.loads(line) for line in output if line.startswith("{")):
            for source in unit["files"]:
                file = Path(unit["current_working_directory"], source["file"]).resolve()
                if not is_the_kit(file):
                    for line in source["lines"]:
                        counts[file, line["line_number"]] += line["count"]
        if process.wait() or not counts:
            raise Undecided(f"{gcov} cannot read the counts; set GCOV to that of the compiler")
    return counts


def is_the_kit(file: Path) -> bool:
    return (file.parent / "port.h").exists() and (file.parent / "supervisor.c").exists()


def as_lcov(counts: Counts) -> str:
    by_file: dict[Path, dict[int, int]] = {}
    for (file, line), count in sorted(counts.items()):
        by_file.setdefault(file, {})[line] = count
    return "TN:\n" + "".join(
        f"SF:{file}\n"
        + "".join(f"DA:{line},{count}\n" for line, count in lines.items())
        + f"LF:{len(lines)}\nLH:{sum(map(bool, lines.values()))}\nend_of_record\n"
        for file, lines in by_file.items()
    )
