"""The models and their checks, as the manifests list them."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from realmcheck import paths
from realmcheck.engines.tla.instance import Instance
from realmcheck.engines.tla.modules import Library, is_shipped
from realmcheck.errors import BadInput, not_among
from realmcheck.formats.manifests.reading import FILE_NAME, folder_named, read_manifest
from realmcheck.formats.manifests.schema import Check, Induction, Manifest, bound_problem
from realmcheck.formats.manifests.table import TIERS, Bound, Tier
from realmcheck.formats.values import as_tla, set_of

_BOOT = "RealmcheckBoot"


@dataclass(frozen=True)
class Model:
    file: Path
    manifest: Manifest
    base: "Model | None" = None
    # A folder whose edited copies stand for its modules.
    overlay: Path | None = None

    @property
    def folder(self) -> Path:
        return self.file.parent

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def rows(self) -> list["Row"]:
        return [Row(self, check) for check in self.manifest.every_check.values()]

    @property
    def holding(self) -> list["Row"]:
        """The searches of the model itself that are expected to hold with every safeguard on."""
        rows = (row for row in self.rows if not row.is_for_z3)
        return [row for row in rows if row.check.expected == "holds" and not row.check.without]

    @property
    def lineage(self) -> list["Model"]:
        """Itself, and then each model that it extends."""
        return [self, *(self.base.lineage if self.base else [])]

    @property
    def library(self) -> Library:
        is_closed = all(each.manifest.uses is not None for each in self.lineage)
        first = {self.overlay: None} if self.overlay else {}
        return Library(tuple(_folders_of(self.file, self.manifest, first)), is_closed)

    @property
    def own_folders(self) -> list[Path]:
        """Those of a user."""
        return [folder for folder in self.library.declared if not is_shipped(folder)]

    def under_contract(self, instance: Instance, *, calls: bool = True) -> Instance:
        """With its own operators for Boot, Outcome and, unless there are no bounds, AddedCalls."""
        if not (contract := self.manifest.contract):
            return instance
        own = {"Boot": contract.boot and _BOOT, "Outcome": contract.outcome}
        own |= {"AddedCalls": contract.calls} if calls else {}
        return replace(
            instance,
            beside=(contract.module,),
            replaced=instance.replaced | {name: by for name, by in own.items() if by},
            definitions={_BOOT: f"AsRecord({contract.boot})"} if contract.boot else {},
        )

    @property
    def unchecked(self) -> list[str]:
        """The properties that it adds to those of its base, and that none of its checks has."""
        checked = {name for row in self.rows for name in row.invariants}
        checked |= {self.manifest.induction.invariant} if self.manifest.induction else set()
        inherited = self.base.manifest.invariants if self.base else {}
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
        return Row(self.model, self.model.manifest.every_check[name]) if name else None

    @property
    def bounds(self) -> dict[str, Bound]:
        return (self.base.bounds if self.base else self.model.manifest.bounds) | self.check.bounds

    @property
    def invariants(self) -> list[str]:
        """A row that expects a violation looks for one that somebody can observe, by default."""
        declared = self.model.manifest.invariants
        if self.check.invariants:
            return self.check.invariants
        if self.check.inductive and self.induction and self.induction.implies is not None:
            return self.induction.implies
        return [
            name
            for name, invariant in declared.items()
            if not invariant.temporal and not (self.check.base and invariant.bookkeeping)
        ]

    @property
    def temporal(self) -> str | None:
        declared = self.model.manifest.every_invariant
        return next((name for name in self.invariants if declared[name].temporal), None)

    @property
    def is_attack(self) -> bool:
        declared = self.model.manifest.every_invariant
        observable = not any(declared[name].bookkeeping for name in self.invariants)
        refuted = self.check.expected == "violated" and bool(self.check.without)
        return refuted and observable and not self.check.inductive

    @property
    def inductive_invariant(self) -> str | None:
        induction = self.model.manifest.induction
        return induction.invariant if induction else None

    @property
    def induction(self) -> Induction | None:
        """The manifest's table, if this row is about its invariant."""
        named = self.check.invariants or ()
        is_about = self.check.inductive or self.inductive_invariant in named
        return self.model.manifest.induction if is_about else None

    @property
    def is_for_z3(self) -> bool:
        """Whether it is such a proof, or a search of the module that one adds."""
        return self.check.engine == "z3" or bool(self.induction and self.induction.module)

    def in_tier(self, tier: Tier) -> bool:
        return self.check.engine != "apalache" and TIERS.index(self.check.tier) <= TIERS.index(tier)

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
        proof = self.induction or Induction(invariant="none")
        module = (walks and walks.module) or proof.module or manifest.module
        init, view = proof.init or manifest.init, proof.view or manifest.view
        directives = [f"INIT {init}", f"NEXT {(walks and walks.next) or manifest.next}"]
        directives += [f"INVARIANT {name}" for name in self.invariants if name != self.temporal]
        if self.temporal:
            # Merging states is unsound for it.
            directives += [f"PROPERTY {self.temporal}"]
        elif view and symmetric:
            directives += [f"VIEW {view}"]
        directives += [f"CHECK_DEADLOCK {as_tla(manifest.deadlock)}"]
        instance = Instance(
            module,
            self.model.library,
            constants,
            manifest.bind,
            model_values,
            directives,
            types,
            frozenset(manifest.actions_under(manifest.bounds)),
            replaced=proof.bind,
            # It may use any of our modules.
            safeguards=frozenset(
                name
                for m in (*self.model.lineage, *every_shipped())
                for name in m.manifest.safeguards
            ),
        )
        return self.model.under_contract(instance)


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
    if problem := bound_problem(manifest, constant, value):
        raise BadInput(f"--set {constant}={text}: {problem}")
    return value


def _folders_of(file: Path, manifest: Manifest, found: dict[Path, None]) -> dict[Path, None]:
    found[file.parent] = None
    named = [("extends", manifest.extends), *(("uses", name) for name in manifest.uses or ())]
    for folder in (folder_named(file, key, name) for key, name in named if name):
        if folder not in found and (folder / FILE_NAME).is_file():
            _folders_of(folder / FILE_NAME, load_model(folder).manifest, found)
        found[folder] = None
    return found


def load_model(place: Path) -> Model:
    """From its folder, or its manifest."""
    file = (place if place.is_file() and place.suffix == ".toml" else place / FILE_NAME).absolute()
    return _load_shipped(file) if is_shipped(file) else _load(file)


def _load(file: Path) -> Model:
    manifest = read_manifest(file)
    base = manifest.extends and load_model(folder_named(file, "extends", manifest.extends))
    return Model(file, manifest, base or None)


_load_shipped = functools.cache(_load)


@functools.cache
def shipped_models() -> dict[str, Model]:
    files = sorted(paths.MODELS.glob(f"*/{FILE_NAME}"), key=lambda file: file.parent)
    return {model.name: model for model in map(load_model, files)}


@functools.cache
def shipped_proofs() -> dict[str, Model]:
    """The proofs about the shipped models, and the refinements that tie the two together."""
    files = sorted((paths.MODELS / "proofs").glob("*.toml"))
    return {file.stem: load_model(file) for file in files}


def every_shipped() -> list[Model]:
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
        return load_model(Path(name))
    raise BadInput(not_among("model", name, shipped_models()))
