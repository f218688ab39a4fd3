"""A model with its constants filled in: the root module and configuration that a tool is given."""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from realmcheck.engines.tla.modules import Library
from realmcheck.formats.values import Record, Value, comparable

ROOT = "RealmcheckRoot"
CONSTANT_INIT = "RealmcheckConstants"
# As a conjunct, it counts the action that was last announced. See RealmcheckRoot.java.
TAKEN = "RealmcheckTaken(0)"


@dataclass(frozen=True)
class Instance:
    module: str
    library: Library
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
    # The names that it may give to On.
    safeguards: frozenset[str] = field(default=frozenset(), kw_only=True)
    # Further operators of the root module.
    definitions: dict[str, str] = field(default_factory=dict, kw_only=True)
    # Further modules that the root extends, and operators that stand for others throughout.
    beside: tuple[str, ...] = field(default=(), kw_only=True)
    replaced: dict[str, str] = field(default_factory=dict, kw_only=True)

    @property
    def folder(self) -> Path:
        return self.library.declared[0]

    @property
    def own_modules_option(self) -> str:
        """Tells Symmetry.java which modules are a user's."""
        names = dict.fromkeys(file.stem for file in self.library.own_files)
        return f"-Drealmcheck.own={','.join(names)}"

    @property
    def has_java(self) -> bool:
        """Whether a user's class overrides a module, which only TLC heeds."""
        return any(file.with_suffix(".class").exists() for file in self.library.own_files)

    @property
    def temporal(self) -> str | None:
        return next(iter(self.named("PROPERTY")), None)

    def named(self, keyword: str) -> list[str]:
        """The operators in the directives with this keyword."""
        return [rest[0] for first, *rest in map(str.split, self.directives) if first == keyword]

    def source_of(self, module: str) -> Path | None:
        return self.library.source_of(module)

    def modules(self) -> list[Path]:
        return self.library.reached([self.module, *self.beside])

    def is_same_state(self, ours: Record, theirs: Record) -> bool:
        """Another tool has numbers for the names of type Int, and may add other variables."""
        numbers = {
            name: number
            for constant, names in self.constants.items()
            if self.types.get(constant) == "Seq(Int)"
            for number, name in enumerate(re.findall(r"[a-z]+\d+", names), start=1)
        }
        return all(
            comparable(_numbered(ours[name], numbers))
            == comparable(_numbered(theirs[name], numbers))
            for name in ours.keys() & theirs.keys()
        )

    def root_module(self) -> str:
        extended = dict.fromkeys([self.module, *self.beside, "Integers"])
        lines = [f"---- MODULE {ROOT} ----", f"EXTENDS {', '.join(extended)}"]
        lines += [f"CONSTANT {name}" for name in self.model_values]
        for name, value in self.constants.items():
            lines += [f"\\* @type: {self.types[name]};"] if name in self.types else []
            lines += [f"ValueOf{name} == {value}"]
        # TLC evaluates a constant's replacement at every use, but what that refers to only once.
        lines += [f"Evaluated{name} == {value}" for name, value in self.replacements.items()]
        # For Apalache, which needs each constant to be given before another can depend on it.
        given = [f"{name} = {operator}" for name, operator in self.replacements.items()]
        lines += [f"{CONSTANT_INIT} == " + " /\\ ".join(given or ["TRUE"])]
        lines += ["\\* @type: Int => Bool;", "RealmcheckTaken(unused) == TRUE"]
        lines += [f"{name} == {body}" for name, body in self.definitions.items()]
        return "\n".join([*lines, "====", ""])

    @property
    def replacements(self) -> dict[str, str]:
        return {name: f"ValueOf{name}" for name in self.constants} | self.bind

    def configuration(self) -> str:
        lines = [f"CONSTANT {name} = {name}" for name in self.model_values]
        lines += [f"CONSTANT {name} <- Evaluated{name}" for name in self.replacements]
        lines += [f"CONSTANT {name} <- {operator}" for name, operator in self.replaced.items()]
        return "\n".join([*lines, *self.directives, ""])

    @contextlib.contextmanager
    def written(self) -> Iterator[Path]:
        """A scratch folder that holds the root module and its configuration."""
        self.modules()  # For a clash of names.
        with tempfile.TemporaryDirectory(prefix="realmcheck-", ignore_cleanup_errors=True) as name:
            scratch = Path(name)
            (scratch / f"{ROOT}.tla").write_text(self.root_module())
            (scratch / f"{ROOT}.cfg").write_text(self.configuration())
            yield scratch


def _numbered(value: Value, numbers: dict[str, int]) -> Value:
    if isinstance(value, dict):
        return {name: _numbered(part, numbers) for name, part in value.items()}
    if isinstance(value, list):
        return [_numbered(part, numbers) for part in value]
    return numbers.get(value, value)
