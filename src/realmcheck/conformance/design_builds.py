"""Builds the reference firmware with an extension of CCA, with or without its safeguards.

A design NAME has its firmware under firmware/NAME and its hardware in ports/NAME.
"""

import functools
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from realmcheck import paths
from realmcheck.arch.c_build import CBuild, c_build
from realmcheck.engines.processes import require, run_or_fail
from realmcheck.errors import BadInput, Undecided, not_among

_FIRMWARE = paths.CONFORMANCE / "firmware"
_SWITCHES = _FIRMWARE / "safeguards.c"


def _names_in(files: Iterable[Path], pattern: str) -> list[str]:
    return sorted({name for file in files for name in re.findall(pattern, file.read_text())})


@dataclass(frozen=True)
class Design:
    name: str
    # The files of the plain firmware whose place it takes.
    replaces: tuple[str, ...] = ()
    # The rest of these are linked.
    shares: tuple[str, ...] = ("el3/*.c", "rmm/*.c")
    # Whether its hardware asks the Sail model. Without Sail, it cannot be built.
    on_sail: bool = False

    @property
    def _own_sources(self) -> list[Path]:
        return sorted((_FIRMWARE / self.name).rglob("*.c"))

    @property
    def safeguards(self) -> list[str]:
        """Those that a build can leave out."""
        return _names_in(self._own_sources, r"\bSAFEGUARD\((\w+)\)")

    @property
    def repairs(self) -> list[str]:
        """The safeguards that its model leaves out of the design as published."""
        return _names_in((paths.MODELS / self.name).glob("*.tla"), r'\bRepair\("(\w+)"\)')

    @functools.cached_property
    def _sail_model(self) -> CBuild:
        try:
            return c_build()
        except Undecided as error:
            reason = f"not run: the Sail model decides {self.name}'s accesses, and {error}"
            raise Undecided(reason) from error

    def build(self, flags: Sequence[str], without: Sequence[str] = ()) -> Path:
        """All builds with the same flags share everything but one small file."""
        if unknown := [name for name in without if name not in self.safeguards]:
            problem = not_among("safeguard", unknown[0], self.safeguards)
            raise BadInput(f"{self.name}'s firmware cannot be built without that: {problem}")
        compiler = require(os.environ.get("CC", "cc"), "gcc libc6-dev")
        includes = [paths.CONFORMANCE / "kit", _FIRMWARE]
        command = [compiler, *flags, "-O1", "-pthread", *(f"-I{folder}" for folder in includes)]
        plain = [file for pattern in self.shares for file in _FIRMWARE.glob(pattern)]
        sources = [file for file in plain if str(file.relative_to(_FIRMWARE)) not in self.replaces]
        sources += [*self._own_sources, *paths.CONFORMANCE.glob("kit/*.c")]
        sources += paths.CONFORMANCE.glob(f"ports/{self.name}/*.c")
        folders = [*includes, *(paths.CONFORMANCE / "ports" / p for p in ("reference", self.name))]
        inputs = [file for folder in folders for file in folder.rglob("*.[ch]")]
        if self.on_sail:
            sail = self._sail_model
            command.append(f"-I{sail.include}")
            sources.append(sail.object)
            inputs += [sail.object, *sail.include.glob("*.h")]
        key = paths.digest(inputs, compiler, flags)
        purpose = f"build {self.name}"

        def compile_into(folder: Path) -> None:
            output: list[str | Path] = ["-r", "-nostdlib", "-o", folder / "shared.o"]
            run_or_fail([*command, *sorted(sources), *output], purpose)

        def link_into(folder: Path) -> None:
            shared = paths.cached(f"targets/{self.name}-shared-{key}", compile_into) / "shared.o"
            switches = "-DWITHOUT=" + "".join(f'"{name}",' for name in without)
            run_or_fail([*command, switches, _SWITCHES, shared, "-o", folder / self.name], purpose)

        variant = paths.digest([], key, sorted(set(without)))
        return paths.cached(f"targets/{self.name}-{variant}", link_into) / self.name


PORTAL = Design("portal", replaces=("el3/monitor.c", "rmm/plain.c"))
NANOZONE = Design("nanozone", shares=("el3/gpt.c", "rmm/measurement.c"), on_sail=True)
DESIGNS = {design.name: design for design in (PORTAL, NANOZONE)}


def variant_named(target: str) -> tuple[Design, list[str]] | None:
    """Reads DESIGN-without-SAFEGUARD[,SAFEGUARD]..."""
    name, separator, without = target.partition("-without-")
    return (DESIGNS[name], without.split(",")) if separator and name in DESIGNS else None
