"""Scopes that have room for a firmware's own calls."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from realmcheck.design.catalogue import Model, Row
from realmcheck.design.onward import Onward
from realmcheck.design.plugin import design_of
from realmcheck.engines.tla.instance import Instance
from realmcheck.engines.tla.modules import operators_in
from realmcheck.errors import BadInput
from realmcheck.explore.scope import Scope
from realmcheck.formats.itf import Trace
from realmcheck.formats.manifests.schema import Invariant
from realmcheck.formats.values import Record
from realmcheck.judging.tabled import judge_instance


@dataclass(frozen=True)
class _OnwardScope(Scope):
    onward: Onward = field(kw_only=True)

    @property
    def about(self) -> Record:
        return super().about | self.onward.about

    @property
    def invariants(self) -> dict[str, Invariant]:
        return {n: each for n, each in super().invariants.items() if n not in self.onward.ignored}

    def with_settings(self, settings: Sequence[str]) -> Self:
        scope = super().with_settings(settings)
        if fixed := [name for name in scope.bounds if name not in self.bounds]:
            raise BadInput(
                f"the firmware's header fixes the sizes here, so {fixed[0]} has no effect"
            )
        return scope

    def _whole_instance(self) -> Instance:
        return self.onward.instance(self._row())


class _Tabled(Onward):
    def instance(self, row: Row) -> Instance:
        assert row.model.manifest.judge
        if "OnwardNext" not in operators_in(judge_instance(row.model).modules()):
            return row.instance()
        return self.offering(row.instance(), row.model.manifest.judge.module)


def is_step(model: Model, action: str) -> bool:
    """A log also has calls that a model with a [judge] table takes for parts of its steps."""
    return model.manifest.judge is not None and action in model.manifest.judge.refusals


def _tabled(model: Model, trace: Trace) -> Onward | None:
    if not model.manifest.judge or ("bounds" in trace.about and "logged" not in trace.about):
        return None
    labels = [label for label in trace.labels if is_step(model, label["action"])]
    return _Tabled(labels, model.manifest.bounds | model.manifest.judge.bounds, {"logged": True})


def onward_scope(model: Model, trace: Trace) -> Scope | None:
    """None for a trace that fits a check's bounds."""
    if not (onward := (design_of(model).onward or _tabled)(model, trace)):
        return None
    plain = Scope.of(
        model, onward.bounds | trace.about.get("bounds", {}), trace.about.get("without", [])
    )
    bounds = {name: plain.bounds[name] for name in onward.bounds}
    return _OnwardScope(model, bounds, plain.without, onward=onward)
