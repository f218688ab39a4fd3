"""Builds programs from C, and keeps them for as long as their sources stay the same."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from realmcheck import paths
from realmcheck.engines.processes import require, run_or_fail

STRICT = ("-std=c11", "-Wall", "-Wextra", "-Werror")
SANITIZERS = ("-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
_NEVER_INCLUDED = (".tla", ".toml", ".py", ".json", ".jsonl", ".md")


def compiler() -> str:
    return require(os.environ.get("CC", "cc"), "gcc libc6-dev")


@dataclass(frozen=True)
class Program:
    name: str
    # Objects too.
    sources: tuple[Path, ...] = ()
    includes: tuple[Path, ...] = ()
    flags: tuple[str, ...] = STRICT

    def plus(self, other: "Program") -> Self:
        parts = ("sources", "includes", "flags")
        joined = {p: tuple(dict.fromkeys(getattr(self, p) + getattr(other, p))) for p in parts}
        return replace(self, **joined)  # type: ignore[arg-type]

    @property
    def command(self) -> list[str]:
        return [compiler(), *self.flags, "-O1", "-pthread", *(f"-I{i}" for i in self.includes)]

    def built(self, varying: Path | None = None, *definitions: str) -> Path:
        """Builds that differ only in the `definitions` for one source share all the others."""
        inputs = {file for folder in self.includes for file in paths.files_under(folder)}
        inputs = {file for file in inputs if file.suffix not in _NEVER_INCLUDED} | {*self.sources}
        key = paths.digest(inputs, compiler(), self.flags, [file.name for file in self.sources])
        sources: list[str | Path] = [file for file in self.sources if file != varying]

        def compiled(name: str, *options: str | Path) -> Path:
            def into(folder: Path) -> None:
                run_or_fail(
                    [*self.command, *options, "-o", folder / self.name], f"build {self.name}"
                )

            return paths.cached(f"targets/{self.name}-{name}", into) / self.name

        if varying is None:
            return compiled(key, *sources)
        shared = compiled(f"shared-{key}", *sources, "-r", "-nostdlib")
        return compiled(paths.digest([], key, definitions), *definitions, varying, shared)
