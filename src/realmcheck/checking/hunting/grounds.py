"""Where a model is hunted: under wide bounds, with every action and no limit on depth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from realmcheck.design.catalogue import Model, Row
from realmcheck.formats.manifests.schema import Check
from realmcheck.formats.manifests.table import Bound

UNLIMITED = 1_000_000


@dataclass(frozen=True)
class Quarry:
    """A model, as the command line has changed it."""

    model: Model
    without: Sequence[str] = ()
    settings: Mapping[str, str] = field(default_factory=dict)
    # Whether it goes with the checks, and so leaves out what they expect to fail with nothing off.
    spares_known: bool = False
    # Limits that have turned out to be sizes, and so are not lifted.
    sizes: Sequence[str] = ()

    @property
    def name(self) -> str:
        return "-".join(["hunt", self.model.name, *(f"without-{each}" for each in self.without)])

    @property
    def limits(self) -> list[str]:
        manifest = self.model.manifest
        counts = (name for name in manifest.limits if type(manifest.bounds.get(name)) is int)
        return [name for name in counts if name not in self.sizes]

    @property
    def invariants(self) -> list[str]:
        """One that only checks which expect a violation have is a witness, and no promise."""
        declared = self.model.manifest.invariants
        holding = {name for row in self.model.holding for name in row.invariants}
        failing = {name for row in self.model.rows for name in row.invariants} - holding
        spared = failing if self.model.holding else set()
        for row in self.model.rows if self.spares_known and not self.model.manifest.hunts else ():
            is_known = row.check.expected == "violated" and not row.check.without
            if is_known and not self._is_of_another_design(row):
                spared |= {row.check.violates} if row.check.violates else {*row.invariants}
        return [n for n, each in declared.items() if not each.temporal and n not in spared]

    def _is_of_another_design(self, row: Row) -> bool:
        """Whether it sets some switch otherwise than each check that holds, and so is hunted."""
        switches = {k: v for k, v in row.bounds.items() if isinstance(v, bool | str)}
        holding = self.model.holding
        return bool(holding) and all(each.bounds | switches != each.bounds for each in holding)

    @property
    def can_fail(self) -> bool:
        return bool(self.invariants) or self.model.manifest.deadlock

    @property
    def own_grounds(self) -> list[Row]:
        """Those that its manifest lists, or else the bounds of its checks."""
        listed = [ground.bounds for ground in self.model.manifest.hunts]
        return self._rows(listed or [row.bounds for row in self.model.holding or self.model.rows])

    @property
    def grounds(self) -> list[Row]:
        """Its own first. One that lists none also has those of its nearest base that does."""
        own = self.own_grounds
        lister = next((each for each in self.model.lineage if each.manifest.hunts), self.model)
        if lister is self.model:
            return own
        added = {k: v for k, v in own[-1].bounds.items() if k not in lister.manifest.bounds}
        return own + self._rows([added | ground.bounds for ground in lister.manifest.hunts])

    def _rows(self, every: list[dict[str, Bound]]) -> list[Row]:
        manifest = self.model.manifest
        lifted: dict[str, Bound] = dict.fromkeys(self.limits, UNLIMITED)
        lifted |= {manifest.issued: manifest.bounds[manifest.issued]} if manifest.issued else {}
        rows: list[Row] = []
        for bounds in every:
            check = Check(
                name=self.name.replace(",", "-"), bounds=bounds | lifted, invariants=self.invariants
            )
            row = Row(self.model, check, altered=True).with_changes(
                dict(self.settings), self.without
            )
            rows += [row] * all(row.bounds != other.bounds for other in rows)
        return rows
