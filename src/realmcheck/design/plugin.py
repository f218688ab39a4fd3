"""What a design gives in Python, and how that is found. See docs/designs.md."""

import functools
import importlib
import importlib.util
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from realmcheck import paths
from realmcheck.design.catalogue import Model, shipped_models
from realmcheck.design.dialect import Dialect
from realmcheck.design.narration import Narrator
from realmcheck.design.onward import Onward
from realmcheck.design.picture import Painter
from realmcheck.design.port import Buildable, Hook
from realmcheck.design.suite import Fuzzing, Suite
from realmcheck.engines.c import Program
from realmcheck.engines.search import Progress
from realmcheck.formats.itf import Trace
from realmcheck.formats.log import Header, Numbered
from realmcheck.formats.manifests.reading import mistake_in
from realmcheck.formats.results import Result
from realmcheck.formats.values import Record


@dataclass(frozen=True, kw_only=True)
class Design:
    """A part that is left out is that of the model's base, or else the plain one."""

    # By these, a model that declares no base is told and drawn as this design is.
    variables: frozenset[str] | None = None
    # Both take the bounds.
    narrator: Callable[[Record], Narrator] | None = None
    painter: Callable[[Record], Painter] | None = None

    dialect: Callable[[Model, Header], Dialect] | None = None
    # Whether it is the judge of logs with this header, which names no design.
    judges: Callable[[Header], bool] | None = None
    suites: Callable[[Model], Sequence[Suite]] | None = None
    # The suite that takes its traces, if it has none of its own.
    replays_as: str | None = None
    fuzzing: Callable[[Model, Header], AbstractContextManager[Fuzzing]] | None = None

    # Whether a log that names no design is explored in this model, and that log as a trace.
    shows: Callable[[Sequence[Numbered]], bool] | None = None
    retrace: Callable[[Model, Path, Header, Sequence[Numbered]], Trace] | None = None
    # None for a trace that fits a check's bounds.
    onward: Callable[[Model, Trace], Onward | None] | None = None

    # What its firmware is linked with, beside the manifest's sources.
    linked: Callable[[], Program] | None = None
    # These are not inherited.
    targets: Sequence[Buildable] = ()
    hooks: Sequence[Hook] = ()
    # For `doctor`: each tool, whether `verify` needs it, and how to find it.
    tools: Sequence[tuple[str, bool, Callable[[], str]]] = ()
    # For `arch compare`.
    oracles: Mapping[str, Callable[[Progress], Iterable[Result]]] = field(default_factory=dict)


def design_of(model: Model) -> Design:
    """This runs the model's code. A user's model is only ever loaded by its folder's name."""
    own = _loaded(model.file, model.manifest.code) if model.manifest.code else Design()
    if model.base is None:
        return own
    inherited = vars(design_of(model.base))
    return replace(own, **{part: inherited[part] for part, it in vars(own).items() if it is None})


def shipped_designs() -> list[tuple[Model, Design]]:
    return [(model, design_of(model)) for model in shipped_models().values()]


def likeness_of(model: Model, state: Record) -> Model:
    """The model whose words and picture fit a state: itself, or else the likest of ours."""
    if design_of(model).narrator or design_of(model).painter:
        return model
    sets = ((each, design.variables) for each, design in shipped_designs())
    fitting = [(each, len(names)) for each, names in sets if names and names <= state.keys()]
    return max(fitting, key=lambda pair: pair[1], default=(model, 0))[0]


def code_digest(model: Model) -> str:
    """Of all that a user's model is made of: its folders, and its code wherever that is."""
    names = [each.manifest.code for each in model.lineage]
    specs = [importlib.util.find_spec(n) for n in names if n and not n.endswith(".py")]
    files = [Path(spec.origin) for spec in specs if spec and spec.origin]
    files += [each.folder / n for each, n in zip(model.lineage, names, strict=True) if n]
    files = [f for f in files if f.is_file() and not f.is_relative_to(paths.PACKAGE)]
    packages = [file.parent for file in files if file.name == "__init__.py"]
    return paths.digest(files, paths.digest_of_trees([*model.own_folders, *packages]))


@functools.cache
def _loaded(manifest: Path, code: str) -> Design:
    try:
        if code.endswith(".py"):
            name = f"realmcheck_design_{paths.digest([], manifest)}"
            # As a package, so that it can import the files beside it.
            spec = importlib.util.spec_from_file_location(
                name, manifest.parent / code, submodule_search_locations=[str(manifest.parent)]
            )
            assert spec and spec.loader
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
        else:
            module = importlib.import_module(code)
    except Exception as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        at = f", at {where.filename}:{where.lineno}" if Path(where.filename).is_file() else ""
        raise mistake_in(manifest, ("code",), f"{code} cannot be loaded: {error!r}{at}") from error
    if not isinstance(design := getattr(module, "DESIGN", None), Design):
        raise mistake_in(manifest, ("code",), f"{code} has no DESIGN of the class Design")
    return design
