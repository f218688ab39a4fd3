"""Every feasible path of a Sail function, from isla."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from realmcheck import paths
from realmcheck.arch import tools
from realmcheck.arch.c_build import BRIDGE, run_sail
from realmcheck.arch.source import Source
from realmcheck.engines import programs
from realmcheck.engines.processes import child, last_lines, require, run_or_fail
from realmcheck.errors import Undecided
from realmcheck.formats.vectors import Flat

VERSION = "0.2.0"
DRIVER = paths.PROJECT / "bridges" / "isla"

_PROGRAM = "isla-paths"


def _plugin() -> Path:
    """It must be compiled against the very Sail that loads it, so that one is always Debian's."""
    tree, source = programs.unpacked(tools.SAIL), BRIDGE / "isla_ir.ml"

    def build(folder: Path) -> None:
        require("ld", "binutils")
        library = tree.find("usr/lib/**/libsail/libsail.cmxa").parents[1]
        includes = [f"-I={library / name}" for name in ("libsail", "lem", "lem_zarith", "zarith")]
        compiler = ["env", f"OCAMLLIB={library}", *tree.program("ocamlopt.opt"), *includes]
        options = ["-shared", "-warn-error", "+a", "-o", "isla_ir.cmxs"]
        purpose = "build Sail's plugin for isla"
        run_or_fail([*compiler, *options, shutil.copy(source, folder)], purpose, folder=folder)

    key = paths.digest([source], programs.version_of(*tools.debian_sail()))
    return paths.cached(f"sail/plugin-{key}", build) / "isla_ir.cmxs"


def _intermediate_form(source: Source) -> Path:
    plugin = _plugin()

    def build(folder: Path) -> None:
        options: list[str | Path] = ["--plugin", plugin, "--isla-ir", "-o", "model.ir"]
        options += [word for name in source.functions for word in ("--isla-preserve", name)]
        run_sail(tools.debian_sail(), [*options, *source.roots], "print the model for isla", folder)

    key = paths.digest(source.files, plugin.parent.name)
    return paths.cached(f"sail/ir-{key}", build) / "model.ir"


def _library() -> Path:
    return programs.z3_package() / "z3" / "lib"


def _build(*, linted: bool = False) -> Path:
    """Cargo works on a copy of the driver, so that it leaves nothing among the sources."""
    target = paths.home() / "cargo-target"
    settings = [f"CARGO_TARGET_DIR={target}"]
    # In place of `cargo clippy`, which would go through all the dependencies again.
    settings += ["RUSTC_WORKSPACE_WRAPPER=clippy-driver"] if linted else []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # Without new dates, Cargo could take an earlier build of other sources for current.
        crate = shutil.copytree(DRIVER, scratch / "crate", copy_function=shutil.copy)
        cargo = tools.cargo(scratch, also=["clippy-driver", "rustfmt"] if linted else [])
        if linted:
            path = f"PATH={scratch}:{os.environ.get('PATH', os.defpath)}"
            rustfmt = ["env", path, "rustfmt", "--edition=2021", "--check", "src/main.rs"]
            run_or_fail(rustfmt, "confirm the format of isla's driver", folder=crate)
        command = [*cargo, "rustc", "--quiet", "--", "-Dwarnings", "-L", str(_library())]
        run_or_fail(["env", *settings, *command], "build isla's driver", folder=crate)
    return target / "debug" / _PROGRAM


def _driver() -> list[str | Path]:
    def build(folder: Path) -> None:
        print("realmcheck: building isla, which takes about a minute", file=sys.stderr)
        shutil.copy(_build(), folder)

    key = paths.digest([DRIVER / "Cargo.toml", *DRIVER.glob("src/*.rs")], programs.Z3_VERSION)
    folder = paths.cached(f"tools/isla-{key}", build)
    return ["env", f"LD_LIBRARY_PATH={_library()}", folder / _PROGRAM]


def lint() -> None:
    """Fails on whatever rustfmt or Clippy objects to in the driver."""
    _build(linted=True)


def paths_of(
    source: Source,
    function: str,
    typical: Flat,
    earlier: Sequence[Flat] = (),
    also_merged: Sequence[str] = (),
) -> list[tuple[Flat, Flat]]:
    """For each path, an input and the result that isla computes.

    The nth path keeps the nth `earlier` input if that takes it, and otherwise gets the one nearest
    to `typical`. The sooner a leaf stands there, the more surely it keeps its value."""
    inputs = {leaf.name: leaf for leaf in source.inputs(function)}
    merged = [name for name, known in source.functions.items() if known.merged]
    command = [*_driver(), _intermediate_form(source), function, *merged, *also_merged]
    with child(command) as (process, requests, replies):
        with contextlib.suppress(BrokenPipeError), requests:
            for given in (typical, *earlier):
                print(*(f"{n}={inputs[n].number(v):x}" for n, v in given.items()), file=requests)
        output = replies.read()
        status = process.wait()
    lines = [line for line in output.splitlines() if " result" in line]
    if status != 0 or not lines:
        raise Undecided(f"isla could not explore {function}:\n{last_lines(output)}")
    found = []
    for line in lines:
        numbers = {n: int(v, 16) for n, _, v in (pair.partition("=") for pair in line.split())}
        given = {name: inputs[name].value(numbers[name]) for name in typical}
        result = {
            leaf.name.removeprefix("result."): leaf.value(numbers[leaf.name])
            for leaf in source.outputs(function)
        }
        found.append((given, result))
    return found
