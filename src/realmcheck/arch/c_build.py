"""The Sail model as C: for firmware to link, and for Python to call."""

import ctypes
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from realmcheck import paths
from realmcheck.arch import tools
from realmcheck.arch.source import Fields, Source
from realmcheck.engines import c, programs
from realmcheck.engines.processes import run_or_fail
from realmcheck.errors import BadInput, Undecided, not_among
from realmcheck.formats.vectors import Flat, Scalar

BRIDGE = paths.PROJECT / "bridges" / "sail"

_SAIL_SECONDS = 900
_NAME = "sail_model"
_SAIL_OPTIONS = ["--strict-var", "--all-warnings", "--no-color"]
_C_OPTIONS = ["-c", "-O", "--c-no-main", "--c-no-lib", "--c-no-rts"]


@dataclass(frozen=True)
class CBuild:
    """Sail puts a z before each name, and doubles any other: `gpc` is `zgpc` here."""

    # Has sail_model.h and sail_walk.h.
    include: Path
    # Position-independent, and in need of nothing but the C library.
    object: Path
    # The same with an entry for Python.
    library: Path


def run_sail(sail: list[str], options: Sequence[str | Path], purpose: str, folder: Path) -> None:
    """A warning is a failure: an incomplete match, for one, would be a hole in the model."""
    command = ["timeout", "--verbose", str(_SAIL_SECONDS), *sail, *_SAIL_OPTIONS, *options]
    # The type checker's answers from Z3 are most of a run. Each run has its own copy of them.
    answers, own = paths.home() / "sail" / "type-checks", folder / "sail_smt_cache"
    if answers.exists():
        shutil.copyfile(answers, own)
    output = run_or_fail(command, purpose, folder=folder)
    if own.exists():
        own.replace(answers)
    if "Warning" in output:
        raise Undecided(f"could not {purpose} without a warning:\n{output.strip()}")


def _mangled(name: str) -> str:
    return ".".join("z" + part.replace("z", "zz") for part in name.split("."))


def _flat_entry(source: Source, function: str) -> str:
    """A C function from an array of the arguments' leaves to one of the result's."""
    position = {leaf.name: n for n, leaf in enumerate(source.inputs(function))}

    def struct(kind: str, fields: Fields) -> str:
        members = ", ".join(f".{_mangled(name)} = {value}" for name, value in fields)
        return f"(struct {_mangled(kind)}){{{members}}}"

    arguments = source.arguments(function, lambda name: f"in[{position[name]}]", struct)
    stores = "".join(
        f"    out[{n}] = {_mangled(leaf.name)};\n"
        for n, leaf in enumerate(source.outputs(function))
    )
    return (
        f"void flat_{function}(const uint64_t *in, uint64_t *out)\n{{\n"
        f"    __auto_type zresult = {_mangled(function)}({arguments});\n{stores}}}\n"
    )


def c_build(source: Source | None = None) -> CBuild:
    """Built on first use, and again whenever the model changes."""
    model = source or Source()
    compiler = c.compiler()
    sail = tools.sail()
    headers = sorted(BRIDGE.glob("*.h"))

    def build(folder: Path) -> None:
        for header in headers:
            shutil.copy(header, folder)
        options = [*_C_OPTIONS, "--c-header-include", "sail_types.h", "-o", _NAME]
        options += [word for name in model.functions for word in ("--c-preserve", name)]
        run_sail(sail, [*options, *model.roots], "compile the Sail model to C", folder)
        entries = "".join(_flat_entry(model, name) for name in model.functions)
        (folder / "flat.c").write_text(f'#include "{_NAME}.h"\n{entries}')
        cc = [compiler, "-O1", "-fPIC", "-I.", "-Werror=implicit-function-declaration"]
        for step in (
            ["-include", "sail_runtime.h", "-c", f"{_NAME}.c"],
            ["-shared", "-Wl,-Bsymbolic", "flat.c", f"{_NAME}.o", "-o", f"{_NAME}.so"],
        ):
            run_or_fail([*cc, *step], "build the Sail model", folder=folder)

    sources = [*model.files, *headers, Path(__file__), Path(__file__).with_name("source.py")]
    key = paths.digest(sources, compiler, programs.version_of(*sail))
    folder = paths.cached(f"sail/c-{key}", build)
    return CBuild(folder, folder / f"{_NAME}.o", folder / f"{_NAME}.so")


class CFunction:
    """Takes the leaves of the arguments in their order, and gives those of the result."""

    def __init__(self, library: ctypes.CDLL, source: Source, name: str) -> None:
        self.inputs, self.outputs = source.inputs(name), source.outputs(name)
        self._name = name
        self._entry = getattr(library, f"flat_{name}")
        self._entry.restype = None
        self._in = ctypes.c_uint64 * len(self.inputs)
        self._out = ctypes.c_uint64 * len(self.outputs)

    def __call__(self, *values: Scalar) -> list[Scalar]:
        if len(values) != len(self.inputs):
            names = ", ".join(leaf.name for leaf in self.inputs)
            raise BadInput(f"{self._name} takes {names}, and was given {len(values)} values")
        out = self._out()
        self._entry(self._in(*[f.number(v) for f, v in zip(self.inputs, values, strict=True)]), out)
        return [leaf.value(number) for leaf, number in zip(self.outputs, out[:], strict=True)]

    def by_name(self, arguments: Flat) -> Flat:
        results = self(*(arguments[leaf.name] for leaf in self.inputs))
        return {
            leaf.name.removeprefix("result."): value
            for leaf, value in zip(self.outputs, results, strict=True)
        }


class Compiled:
    """Every function of the model, by its name in Sail."""

    def __init__(self, source: Source | None = None) -> None:
        self.source = source or Source()
        self._library = ctypes.CDLL(str(c_build(self.source).library))
        self._functions: dict[str, CFunction] = {}

    def __getitem__(self, name: str) -> CFunction:
        if name not in self._functions:
            if name not in self.source.functions:
                raise BadInput(not_among("Sail function", name, self.source.functions))
            self._functions[name] = CFunction(self._library, self.source, name)
        return self._functions[name]
