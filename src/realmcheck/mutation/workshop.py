"""Builds mutants of the reference firmware, compiling only what each one changes."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from realmcheck import paths
from realmcheck.engines.processes import require, run, run_or_fail
from realmcheck.mutation.mutants import Mutant

_FLAGS = ["-std=c11", "-O1", "-pthread", "-w", "-Werror=implicit-function-declaration"]
_SOURCES = ("kit/*.c", "firmware/*/*.c", "ports/reference/*.c")


class Workshop:
    def __init__(self, folder: Path, tree: Path = paths.CONFORMANCE) -> None:
        self._folder = folder
        self._tree = tree
        self._copy = Path(shutil.copytree(tree, folder / "conformance"))
        includes = [f"-I{self._copy / part}" for part in ("kit", "firmware")]
        self._compiler = [require(os.environ.get("CC", "cc"), "gcc libc6-dev"), *_FLAGS, *includes]
        self._objects: dict[Path, Path] = {}
        # The sources that each file is, or is included in.
        self._users: dict[Path, list[Path]] = {}
        for source in sorted(file for pattern in _SOURCES for file in self._copy.glob(pattern)):
            made = self._objects[source] = folder / f"{len(self._objects)}.o"
            command = [*self._compiler, "-MMD", "-c", str(source), "-o", str(made)]
            run_or_fail(command, "build the reference firmware")
            listing = made.with_suffix(".d").read_text()
            for file in self._copy.rglob("*.[ch]"):
                if str(file).replace(" ", "\\ ") in listing:
                    self._users.setdefault(file, []).append(source)

    def changed_objects(self, mutant: Mutant) -> dict[Path, Path] | None:
        """By source, the objects that are not the very same. None if it does not compile."""
        file = self._copy / mutant.file.relative_to(self._tree)
        original = file.read_bytes()
        file.write_bytes(replace(mutant, file=file).applied())
        try:
            changed = {}
            for source in self._users.get(file, []):
                made = self._objects[source].with_suffix(".mutant.o")
                if run([*self._compiler, "-c", source, "-o", made])[0]:
                    return None
                if made.read_bytes() != self._objects[source].read_bytes():
                    changed[source] = made
            return changed
        finally:
            file.write_bytes(original)

    def linked(self, changed: dict[Path, Path]) -> Path:
        executable = self._folder / "mutant"
        executable.unlink(missing_ok=True)
        objects = (self._objects | changed).values()
        run_or_fail([*self._compiler, *objects, "-o", executable], "link a mutant")
        return executable
