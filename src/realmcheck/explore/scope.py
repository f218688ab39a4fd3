"""What is being explored: a model, its bounds, and the safeguards that are off."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from realmcheck.checking import selection
from realmcheck.design.catalogue import Model, Row
from realmcheck.engines.tla.instance import Instance
from realmcheck.errors import BadInput, not_among
from realmcheck.formats.manifests.schema import Check, Invariant, bound_problem
from realmcheck.formats.manifests.table import Bound
from realmcheck.formats.values import Record, members

GOAL = "RealmcheckGoal"

# In a model with prepared states, these end a check's search. A person goes on for longer.
_PREPARED = "From"
_UNLIMITED: dict[str, Bound] = {"Depth": 0, "Calls": 1000}


@dataclass(frozen=True)
class Scope:
    model: Model
    bounds: dict[str, Bound]
    without: tuple[str, ...] = ()

    @classmethod
    def of(cls, model: Model, bounds: Record, without: Sequence[str]) -> Self:
        """The bounds of a check or of a trace, without their limits on the number of steps."""
        manifest = model.manifest
        for name, value in bounds.items():
            if problem := bound_problem(manifest, name, value):
                raise BadInput(problem)
        every = manifest.bounds | bounds
        if _PREPARED in every:
            every |= {name: value for name, value in _UNLIMITED.items() if name in every}
        return cls(model, every).switched(without, on=False)

    @property
    def invariants(self) -> dict[str, Invariant]:
        """Those that a single state can break."""
        declared = self.model.manifest.invariants
        return {name: each for name, each in declared.items() if not each.temporal}

    @property
    def about(self) -> Record:
        """What a saved trace needs in order to be loaded again."""
        left_out = [self.model.manifest.safeguards[name] for name in self.without]
        return {"without": list(self.without), "bounds": self.bounds, "left_out": left_out}

    @property
    def unsaved(self) -> list[str]:
        return self.model.manifest.unsaved

    def switched(self, safeguards: Sequence[str], *, on: bool) -> Self:
        known = self.model.manifest.safeguards
        if unknown := [name for name in safeguards if name not in known]:
            raise BadInput(not_among(f"safeguard of {self.model.name}", unknown[0], known))
        off = set(self.without) - set(safeguards) if on else {*self.without, *safeguards}
        return replace(self, without=tuple(sorted(off)))

    def with_settings(self, settings: Sequence[str]) -> Self:
        """Each is NAME=VALUE. The value `all` is the manifest's own."""
        defaults, bounds = self.model.manifest.bounds, dict(self.bounds)
        for setting in settings:
            name, equals, text = (part.strip() for part in setting.partition("="))
            if not equals:
                raise BadInput(f"a bound is set as NAME=VALUE, such as Granules=7, not '{setting}'")
            if name not in defaults:
                raise BadInput(not_among("bound", name, defaults))
            row = self._row() if text == "all" else self._row().with_changes({name: text}, [])
            bounds[name] = defaults[name] if text == "all" else row.bounds[name]
        return replace(self, bounds=bounds)

    def with_constants(self, constants: Record) -> Self:
        """Those that are bounds or safeguards, as another tool's trace has them."""
        manifest, bounds = self.model.manifest, dict(self.bounds)
        for name in bounds.keys() & constants.keys():
            value = constants[name]
            value = members(value) if isinstance(value, dict) else value
            bounds[name] = len(value) if name in manifest.names else value
            if problem := bound_problem(manifest, name, bounds[name]):
                raise BadInput(problem)
        without = members(constants["Without"]) if "Without" in constants else self.without
        return replace(self, bounds=bounds, without=()).switched(without, on=False)

    def widest(self) -> Self:
        """The same machine, offered every action, and also the calls that are sure to fail."""
        manifest, bounds = self.model.manifest, dict(self.bounds)
        for name in filter(bounds.__contains__, (manifest.issued or "", "Targets", "Actors")):
            own, default = bounds[name], manifest.bounds[name]
            if isinstance(own, list) and isinstance(default, list) and not {*default} <= {*own}:
                bounds[name] = list(dict.fromkeys([*own, *default]))
        if bounds.get("EveryArgument") is False:
            bounds["EveryArgument"] = True
        return replace(self, bounds=bounds)

    def instance(self, goal: str = "FALSE", *, merging: bool = False) -> Instance:
        """`merging` renamed states is sound only for a goal that has no granule's or CPU's name."""
        whole = self._whole_instance()
        kept = ("INIT", "NEXT", "VIEW") if merging else ("INIT", "NEXT")
        directives = [line for line in whole.directives if line.startswith(kept)]
        return replace(whole, directives=directives, definitions=whole.definitions | {GOAL: goal})

    @property
    def start(self) -> Record | None:
        """The state to begin in, if not one of the model's initial ones."""
        return None

    def _whole_instance(self) -> Instance:
        return self._row().instance()

    def _row(self) -> Row:
        check = {"name": "explore", "bounds": self.bounds, "without": list(self.without)}
        return Row(self.model, Check.model_validate(check))


@dataclass(frozen=True)
class InductionScope(Scope):
    """That of a counterexample to induction, whose first state need not be reachable."""

    first: Record = field(default_factory=dict)
    unmet: str = ""

    @property
    def start(self) -> Record:
        return self.first

    @property
    def about(self) -> Record:
        return super().about | {"unmet": self.unmet}

    @property
    def unsaved(self) -> list[str]:
        return []

    def with_settings(self, settings: Sequence[str]) -> Self:
        if settings:
            raise BadInput("the counterexample's first state fixes the bounds")
        return self

    @property
    def invariants(self) -> dict[str, Invariant]:
        declared = self.model.manifest.every_invariant
        return {name: each for name, each in declared.items() if not each.temporal}

    def _whole_instance(self) -> Instance:
        row = self._row()
        check = row.check.model_copy(update={"inductive": True})
        return replace(row, check=check).instance(symmetric=False)


def scope_named(name: str, settings: Sequence[str] = (), without: Sequence[str] = ()) -> Scope:
    """A check has its own bounds.

    A model has the safeguard's attack's, its only check's, or else its defaults.
    """
    named = selection.model_or_row(name)
    if isinstance(named, Model):
        attacks = (row for row in named.rows if row.is_attack and {*row.check.without} & {*without})
        rows = [*attacks, *(row for row in named.rows if len(named.manifest.checks) == 1)]
        scope = Scope.of(named, rows[0].bounds if rows else {}, without)
    else:
        scope = Scope.of(named.model, named.bounds, [*named.check.without, *without])
    return scope.with_settings(settings)
