"""Sail, Z3, Rust, QEMU and the cross compiler: the user's own, or else fetched on first use."""

import functools
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from realmcheck import paths
from realmcheck.engines import debian
from realmcheck.engines.debian import Unpacked
from realmcheck.engines.processes import run, run_or_fail
from realmcheck.errors import Undecided

Z3_VERSION = "4.15.4.0"
CROSS = "aarch64-linux-gnu-"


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


# Sail's packages depend on a whole C toolchain, so those that it really needs are named. The
# OCaml compiler is for the plugin.
_SAIL_PACKAGES = (
    *("sail-ocaml", "libsail-ocaml-dev", "libc6", "libgmp10", "libzstd1", "ocaml"),
    *("libstdlib-ocaml", "libstdlib-ocaml-dev", "libzarith-ocaml-dev", "liblem-ocaml-dev"),
)
SAIL = Tool("Sail", "sail", "REALMCHECK_SAIL", (0, 20), _SAIL_PACKAGES, dependencies=False)
Z3 = Tool("Z3", "z3", "REALMCHECK_Z3", (4, 12))
CARGO = Tool("Cargo", "cargo", "REALMCHECK_CARGO", (1, 85), ("cargo", "rust-clippy", "rustfmt"))
QEMU = Tool("QEMU", "qemu-system-aarch64", "REALMCHECK_QEMU", (11, 1), ("qemu-system-arm",))
CROSS_GCC = Tool(
    "AArch64 gcc", f"{CROSS}gcc", "REALMCHECK_CROSS_GCC", (10,), (f"gcc-{CROSS[:-1]}",)
)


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


def _fetched(tool: Tool, source: str, fetch: Callable[[Path, str], object]) -> Path:
    def announced(folder: Path) -> None:
        print(f"realmcheck: fetching {tool.name} from {source}", file=sys.stderr)
        fetch(folder, f"fetch {tool.name} from {source} (or {tool.cure})")

    return paths.cached(tool.folder, announced)


def unpacked(tool: Tool) -> Unpacked:
    def fetch(folder: Path, purpose: str) -> None:
        debian.unpack_unstable(folder, tool.packages, purpose, dependencies=tool.dependencies)

    return Unpacked(_fetched(tool, "Debian unstable", fetch))


def z3_package() -> Path:
    """PyPI's Z3, which has the library that isla links as well as the program."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    pip += ["--only-binary", ":all:", f"z3-solver=={Z3_VERSION}", "--target"]
    return _fetched(Z3, "PyPI", lambda folder, purpose: run_or_fail([*pip, folder], purpose))


def z3() -> str:
    return users_own(Z3) or str(z3_package() / "bin" / "z3")


def _with_z3(*settings: str) -> list[str]:
    """Sail's type checker runs `z3`, by that name."""
    folder = Path(z3()).parent if Path(z3()).name == "z3" else z3_package() / "bin"
    return ["env", f"PATH={folder}:{os.environ.get('PATH', os.defpath)}", *settings]


def debian_sail() -> list[str]:
    tree = unpacked(SAIL)
    plugins = tree.find("usr/lib/**/libsail/plugins")
    library = tree.find("usr/share/**/sail/lib/prelude.sail").parents[1]
    return [*_with_z3(f"SAIL_DIR={library}", f"SAIL_PLUGIN_DIR={plugins}"), *tree.program("sail")]


def sail() -> list[str]:
    """It leaves a cache in the folder where it runs."""
    return [*_with_z3(), own] if (own := users_own(SAIL)) else debian_sail()


def qemu() -> list[str]:
    return [own] if (own := users_own(QEMU)) else unpacked(QEMU).program(QEMU.program)


def cross_toolchain() -> tuple[list[str], list[str]]:
    """The compiler and the linker."""
    if own := users_own(CROSS_GCC):
        return [own], [run_or_fail([own, "-print-prog-name=ld"], "find the linker").strip()]
    tree = unpacked(CROSS_GCC)
    compiler = [*tree.program(CROSS_GCC.program), "-wrapper", ",".join(tree.loader)]
    return compiler, tree.program(f"{CROSS}ld")


def cargo(scratch: Path, *, also: Sequence[str] = ()) -> list[str]:
    """With the programs `also` on its PATH. If the user lacks one, all come from Debian."""
    if (own := users_own(CARGO)) and all(map(version_of, also)):
        return [own]
    tree = unpacked(CARGO)
    compiling = ["--sysroot", str(tree.root / "usr"), "-Clinker=cc"]
    for name, options in {"rustc": compiling, "clippy-driver": compiling, "rustfmt": []}.items():
        script = scratch / name
        program = shlex.join(tree.program(name))
        script.write_text(f'#!/bin/sh\nexec {program} "$@" {shlex.join(options)}\n')
        script.chmod(0o755)
    path = f"PATH={scratch}:{os.environ.get('PATH', os.defpath)}"
    return ["env", path, "RUSTC=rustc", *tree.program("cargo")]


def _whereabouts(tool: Tool) -> str:
    if own := users_own(tool):
        return f"{own} {version_of(own)}"
    if (folder := paths.home() / tool.folder).is_dir():
        return str(folder)
    if tool.packages and not debian.is_available():
        raise Undecided(f"only `arch` needs it; {tool.cure}")
    return f"{'apt-get' if tool.packages else 'pip'} will fetch it when `arch` first needs it"


def _isla() -> str:
    if built := sorted(paths.home().glob("tools/isla-*")):
        return str(built[-1])
    if not debian.is_available():
        raise Undecided("only `arch vectors` needs it, and its plugin needs Debian's Sail")
    return "Cargo will fetch and build it when `arch vectors` first needs it"


def doctor_rows() -> list[tuple[str, bool, Callable[[], str]]]:
    """Each tool, whether `verify` needs it, and how to find it. Nothing is fetched."""
    tools = (SAIL, Z3, CARGO, QEMU, CROSS_GCC)
    rows = [(tool.name, False, functools.partial(_whereabouts, tool)) for tool in tools]
    return [*rows, ("isla", False, _isla)]
