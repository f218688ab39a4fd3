"""Programs that a user may have, and that are otherwise fetched on first use. Z3 is one."""

import functools
import os
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from realmcheck import paths
from realmcheck.engines import debian
from realmcheck.engines.processes import run, run_or_fail
from realmcheck.errors import Undecided

Z3_VERSION = "4.15.4.0"


@dataclass(frozen=True)
class Tool:
    name: str
    program: str
    variable: str
    oldest: tuple[int, ...]
    # Debian's; none for what comes from PyPI.
    packages: tuple[str, ...] = ()
    dependencies: bool = True

    @property
    def folder(self) -> str:
        return f"tools/{self.program}" + ("" if self.packages else f"-{Z3_VERSION}")

    @property
    def cure(self) -> str:
        oldest = ".".join(map(str, self.oldest))
        return f"set {self.variable} to your own {self.program}, {oldest} or later"


Z3 = Tool("Z3", "z3", "REALMCHECK_Z3", (4, 12))


@functools.cache
def version_of(*command: str) -> str:
    """Empty for a program that does not run."""
    try:
        status, output = run([*command, "--version"])
    except OSError:
        return ""
    found = re.search(r"(?<![\w.-])\d+(\.\d+)+", output)
    return found[0] if status == 0 and found else ""


def _is_recent(tool: Tool, *command: str) -> bool:
    version = version_of(*command)
    return bool(version) and tuple(map(int, version.split("."))) >= tool.oldest


def users_own(tool: Tool) -> str | None:
    """One that a variable names must do. One on PATH is passed over if it is too old."""
    if chosen := os.environ.get(tool.variable):
        found = shutil.which(chosen)
        if not found or not _is_recent(tool, found):
            problem = "is too old or does not run" if found else "is not a program"
            raise Undecided(
                f"{tool.variable} is {chosen}, which {problem}; unset it, or {tool.cure}"
            )
        return str(Path(found).absolute())
    found = shutil.which(tool.program)
    return found if found and _is_recent(tool, found) else None


def fetched(tool: Tool, source: str, fetch: Callable[[Path, str], object]) -> Path:
    def announced(folder: Path) -> None:
        print(f"realmcheck: fetching {tool.name} from {source}", file=sys.stderr)
        fetch(folder, f"fetch {tool.name} from {source} (or {tool.cure})")

    return paths.cached(tool.folder, announced)


def unpacked(tool: Tool) -> debian.Unpacked:
    def fetch(folder: Path, purpose: str) -> None:
        debian.unpack_unstable(folder, tool.packages, purpose, dependencies=tool.dependencies)

    return debian.Unpacked(fetched(tool, "Debian unstable", fetch))


def z3_package() -> Path:
    """PyPI's Z3, which has the library that isla links as well as the program."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    pip += ["--only-binary", ":all:", f"z3-solver=={Z3_VERSION}", "--target"]
    return fetched(Z3, "PyPI", lambda folder, purpose: run_or_fail([*pip, folder], purpose))


def z3() -> str:
    return users_own(Z3) or str(z3_package() / "bin" / "z3")
