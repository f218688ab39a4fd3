"""Sail and Rust: the user's own, or else fetched on first use."""

import functools
import os
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from realmcheck import paths
from realmcheck.engines import debian
from realmcheck.engines.aarch64 import CROSS_GCC, QEMU
from realmcheck.engines.programs import Z3, Tool, unpacked, users_own, version_of, z3, z3_package
from realmcheck.errors import Undecided

# Sail's packages depend on a whole C toolchain, so those that it really needs are named. The
# OCaml compiler is for the plugin.
_SAIL_PACKAGES = (
    *("sail-ocaml", "libsail-ocaml-dev", "libc6", "libgmp10", "libzstd1", "ocaml"),
    *("libstdlib-ocaml", "libstdlib-ocaml-dev", "libzarith-ocaml-dev", "liblem-ocaml-dev"),
)
SAIL = Tool("Sail", "sail", "REALMCHECK_SAIL", (0, 20), _SAIL_PACKAGES, dependencies=False)
CARGO = Tool("Cargo", "cargo", "REALMCHECK_CARGO", (1, 85), ("cargo", "rust-clippy", "rustfmt"))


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
        raise Undecided(f"only `arch` and firmware images need it; {tool.cure}")
    return f"{'apt-get' if tool.packages else 'pip'} will fetch it when it is first needed"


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
