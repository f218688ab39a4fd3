"""A model with its constants filled in: the root module and configuration that a tool is given."""

import contextlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from realmcheck import paths

ROOT = "RealmcheckRoot"
CONSTANT_INIT = "RealmcheckConstants"


@dataclass(frozen=True)
class Instance:
    module: str
    # Searched for modules before the project's own folders.
    folder: Path
    # TLA+ expressions.
    constants: dict[str, str]
    # Constants that stand for an operator of the module.
    bind: dict[str, str] = field(default_factory=dict)
    model_values: list[str] = field(default_factory=list)
    # Further lines of the configuration: INIT, NEXT, INVARIANT, ...
    directives: list[str] = field(default_factory=list)
    # Apalache's type for each constant whose expression does not settle it.
    types: dict[str, str] = field(default_factory=dict)
    # Actions of which the manifest says whether they must fire. Any other one has to.
    listed_actions: frozenset[str] = frozenset()
    # Further operators of the root module.
    definitions: dict[str, str] = field(default_factory=dict, kw_only=True)

    @property
    def library(self) -> list[Path]:
        shipped = sorted(folder for folder in paths.MODELS.iterdir() if folder.is_dir())
        return [self.folder, *shipped, paths.INVARIANTS]

    @property
    def temporal(self) -> str | None:
        words = (directive.split() for directive in self.directives)
        return next((rest[0] for keyword, *rest in words if keyword == "PROPERTY"), None)

    def source_of(self, module: str) -> Path | None:
        candidates = (folder / f"{module}.tla" for folder in self.library)
        return next((file for file in candidates if file.is_file()), None)

    def root_module(self) -> str:
        lines = [f"---- MODULE {ROOT} ----", f"EXTENDS {self.module}, Integers"]
        lines += [f"CONSTANT {name}" for name in self.model_values]
        for name, value in self.constants.items():
            lines += [f"\\* @type: {self.types[name]};"] if name in self.types else []
            lines += [f"ValueOf{name} == {value}"]
        # TLC evaluates a constant's replacement at every use, but what that refers to only once.
        lines += [f"Evaluated{name} == {value}" for name, value in self._replacements().items()]
        # For Apalache, which needs each constant to be given before another can depend on it.
        given = [f"{name} = {operator}" for name, operator in self._replacements().items()]
        lines += [f"{CONSTANT_INIT} == " + " /\\ ".join(given or ["TRUE"])]
        lines += [f"{name} == {body}" for name, body in self.definitions.items()]
        return "\n".join([*lines, "====", ""])

    def _replacements(self) -> dict[str, str]:
        return {name: f"ValueOf{name}" for name in self.constants} | self.bind

    def configuration(self) -> str:
        lines = [f"CONSTANT {name} = {name}" for name in self.model_values]
        lines += [f"CONSTANT {name} <- Evaluated{name}" for name in self._replacements()]
        return "\n".join([*lines, *self.directives, ""])

    @contextlib.contextmanager
    def written(self) -> Iterator[Path]:
        """A scratch folder that holds the root module and its configuration."""
        with tempfile.TemporaryDirectory(prefix="realmcheck-", ignore_cleanup_errors=True) as name:
            scratch = Path(name)
            (scratch / f"{ROOT}.tla").write_text(self.root_module())
            (scratch / f"{ROOT}.cfg").write_text(self.configuration())
            yield scratch
