"""Builds edited copies of a shipped firmware, compiling only what each one changes."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from realmcheck import paths
from realmcheck.engines.processes import run, run_or_fail
from realmcheck.targets.builds import DEFAULT_TARGET, shipped_firmware


class Workshop:
    def __init__(
        self,
        folder: Path,
        target: str = DEFAULT_TARGET,
        variant: str = "",
        flags: Sequence[str] = (),
    ) -> None:
        self._copy = Path(shutil.copytree(paths.CONFORMANCE, folder / "conformance"))
        firmware = replace(shipped_firmware(target), tree=self._copy)
        builds = {each.name: each for each in firmware.targets()}
        program = builds[variant or target].program()
        # A mutant may well leave a variable unused.
        self._compiler = [*program.command, "-w", *flags]
        self._objects: dict[Path, Path] = {}
        # For each source, the compiler's list of the files that it read.
        self._inputs: dict[Path, str] = {}
        for number, source in enumerate(program.sources):
            made = self._objects[source] = folder / f"{number}.o"
            command = [*self._compiler, "-MMD", "-c", str(source), "-o", str(made)]
            run_or_fail(command, "build the reference firmware")
            self._inputs[source] = made.with_suffix(".d").read_text().replace("\\ ", " ")

    def changed_objects(self, edits: Mapping[Path, bytes]) -> dict[Path, Path] | None:
        """By source, the objects that are not the very same. None if one does not compile.

        `edits` has the new contents of some of the project's files. The objects last until the
        next call.
        """
        copies = {file: self._copy / file.relative_to(paths.CONFORMANCE) for file in edits}
        changed = {}
        try:
            for file, copy in copies.items():
                copy.write_bytes(edits[file])
            for source, inputs in self._inputs.items():
                if not any(str(copy) in inputs for copy in copies.values()):
                    continue
                made = self._objects[source].with_suffix(".edited.o")
                if run([*self._compiler, "-c", source, "-o", made])[0]:
                    return None
                if made.read_bytes() != self._objects[source].read_bytes():
                    changed[source] = made
            return changed
        finally:
            for file, copy in copies.items():
                shutil.copyfile(file, copy)

    def linked(self, changed: Mapping[Path, Path], executable: Path) -> Path:
        executable.unlink(missing_ok=True)
        objects = {**self._objects, **changed}.values()
        run_or_fail([*self._compiler, *objects, "-o", executable], "link a mutant")
        return executable
