"""The models and their checks, as the manifests list them."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from realmcheck import paths
from realmcheck.engines.instance import Instance
from realmcheck.errors import BadInput, not_among
from realmcheck.formats import manifest as manifests
from realmcheck.formats.manifest import TIERS, Bound, Check, Manifest, Tier
from realmcheck.formats.values import as_tla, set_of


@dataclass(frozen=True)
class Model:
    folder: Path
    manifest: Manifest

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def rows(self) -> list["Row"]:
        return [Row(self, check) for check in self.manifest.checks]

    @property
    def unchecked(self) -> list[str]:
        """The properties that it adds to those of its base, and that none of its checks has."""
        base = shipped_models().get(self.manifest.extends or "")
        checked = {name for row in self.rows for name in row.invariants}
        checked |= {self.manifest.induction.invariant} if self.manifest.induction else set()
        inherited = base.manifest.invariants if base else {}
        return [name for name in self.manifest.invariants if name not in {*checked, *inherited}]


@dataclass(frozen=True)
class Row:
    """One check of one model."""

    model: Model
    check: Check
    # The command line has changed it, so the manifest's expectations do not apply.
    altered: bool = False

    @property
    def name(self) -> str:
        return self.check.name

    @property
    def key(self) -> tuple[Path, str, bool]:
        return self.model.folder, self.name, self.altered

    @property
    def idle(self) -> list[str]:
        return self.check.idle + (self.base.idle if self.base else [])

    @property
    def base(self) -> "Row | None":
        name = self.check.base
        return Row(self.model, self.model.manifest.check_named(name)) if name else None

    @property
    def bounds(self) -> dict[str, Bound]:
        return (self.base.bounds if self.base else self.model.manifest.bounds) | self.check.bounds

    @property
    def invariants(self) -> list[str]:
        """A row that expects a violation looks for one that somebody can observe, by default."""
        declared = self.model.manifest.invariants
        if self.check.invariants:
            return self.check.invariants
        return [
            name
            for name, invariant in declared.items()
            if not invariant.temporal and not (self.check.base and invariant.bookkeeping)
        ]

    @property
    def temporal(self) -> str | None:
        declared = self.model.manifest.invariants
        return next((name for name in self.invariants if declared[name].temporal), None)

    @property
    def is_attack(self) -> bool:
        declared = self.model.manifest.invariants
        observable = not any(declared[name].bookkeeping for name in self.invariants)
        refuted = self.check.expected == "violated" and bool(self.check.without)
        return refuted and observable and not self.check.inductive

    @property
    def inductive_invariant(self) -> str | None:
        induction = self.model.manifest.induction
        return induction.invariant if induction else None

    def in_tier(self, tier: Tier) -> bool:
        return self.check.engine == "tlc" and TIERS.index(self.check.tier) <= TIERS.index(tier)

    def with_changes(self, settings: dict[str, str], without: Sequence[str]) -> "Row":
        """Settings and safeguards that belong to another model are left out."""
        manifest = self.model.manifest
        bounds = {
            k: _bound(manifest, k, text) for k, text in settings.items() if k in manifest.bounds
        }
        off = [s for s in without if s in manifest.safeguards and s not in self.check.without]
        if not bounds and not off:
            return self
        changes = {"bounds": self.check.bounds | bounds, "without": self.check.without + off}
        return replace(self, check=self.check.model_copy(update=changes), altered=True)

    def instance(self, *, symmetric: bool = True) -> Instance:
        """Without symmetry, interchangeable names are plain numbers or strings, for any tool."""
        manifest = self.model.manifest
        has_safeguards = manifest.safeguards or manifest.extends
        switches: dict[str, Bound] = {"Without": self.check.without} if has_safeguards else {}
        constants, types, model_values = {}, {}, []
        for constant, value in (self.bounds | switches).items():
            if names := manifest.names.get(constant):
                numbers = range(1, int(str(value)) + 1)
                words = [f"{names.prefix}{number}" for number in numbers]
                model_values += words if symmetric else []
                plain = as_tla(list(numbers) if names.type == "Int" else words)
                constants[constant] = f"<<{', '.join(words)}>>" if symmetric else plain
                types[constant] = f"Seq({names.type})"
            else:
                constants[constant] = as_tla(set_of(value) if isinstance(value, list) else value)
            if value == []:
                types[constant] = "Set(Str)"
        walks = self.check.simulate
        module = (walks and walks.module) or manifest.module
        directives = [f"INIT {manifest.init}", f"NEXT {(walks and walks.next) or manifest.next}"]
        directives += [f"INVARIANT {name}" for name in self.invariants if name != self.temporal]
        if self.temporal:
            # Merging states is unsound for it.
            directives += [f"PROPERTY {self.temporal}"]
        elif manifest.view and symmetric:
            directives += [f"VIEW {manifest.view}"]
        directives += [f"CHECK_DEADLOCK {as_tla(manifest.deadlock)}"]
        return Instance(
            module,
            self.model.folder,
            constants,
            manifest.bind,
            model_values,
            directives,
            types,
            frozenset(manifest.actions_under(manifest.bounds)),
            # It may use any of our modules.
            safeguards=frozenset(manifest.safeguards).union(
                *(m.manifest.safeguards for m in _shipped())
            ),
        )


def _bound(manifest: Manifest, constant: str, text: str) -> Bound:
    default = manifest.bounds[constant]
    value: Bound
    if isinstance(default, list):
        items = [item.strip(" \"'") for item in text.strip("[]{}").split(",") if item.strip()]
        value = [int(item) for item in items] if all(map(str.isdecimal, items)) else items
    elif isinstance(default, str):
        value = text
    else:
        try:
            value = json.loads(text.lower())
        except json.JSONDecodeError:
            value = text
    if problem := manifests.bound_problem(manifest, constant, value):
        raise BadInput(f"--set {constant}={text}: {problem}")
    return value


def load_model(folder: Path) -> Model:
    return Model(folder.absolute(), manifests.read_manifest(folder / manifests.FILE_NAME))


@functools.cache
def shipped_models() -> dict[str, Model]:
    folders = sorted(path.parent for path in paths.MODELS.glob(f"*/{manifests.FILE_NAME}"))
    return {model.name: model for model in map(load_model, folders)}


@functools.cache
def shipped_proofs() -> dict[str, Model]:
    """The proofs about the shipped models, and the refinements that tie the two together."""
    files = sorted((paths.MODELS / "proofs").glob("*.toml"))
    return {file.stem: Model(file.parent, manifests.read_manifest(file)) for file in files}


def _shipped() -> list[Model]:
    return [*shipped_models().values(), *shipped_proofs().values()]


def is_folder(name: str) -> bool:
    return "/" in name or Path(name).exists()


def model_named(name: str) -> Model:
    """A shipped model, or the folder of a user's own."""
    if name in shipped_models():
        return shipped_models()[name]
    if name in shipped_proofs():
        return shipped_proofs()[name]
    if is_folder(name):
        path = Path(name)
        return load_model(path.parent if path.name == manifests.FILE_NAME else path)
    raise BadInput(not_among("model", name, shipped_models()))
