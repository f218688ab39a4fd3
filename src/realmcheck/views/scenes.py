"""Steps in words and states in pictures, for any model."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from realmcheck.design.catalogue import Model
from realmcheck.design.narration import Narrator, failed_conditions
from realmcheck.design.picture import (
    Band,
    Evaluate,
    Lane,
    Painter,
    Panel,
    Tile,
    Tree,
    Waits,
    granule_names,
    variables,
)
from realmcheck.design.plugin import design_of, likeness_of
from realmcheck.engines.tla.modules import fields_in, variables_in
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.values import Record
from realmcheck.views.telling import Teller, fact_in

_T = TypeVar("_T")


@dataclass(frozen=True)
class Scene:
    """A step, or an observation."""

    actor: str
    text: str
    changes: tuple[str, ...] = ()
    # After it.
    lanes: tuple[Lane, ...] = ()
    refused: bool = False


@dataclass(frozen=True)
class Picture:
    panels: list[Panel]
    trees: list[Tree]


class Stage:
    """A model's narrator and painter. Where a user's model only resembles ours, the plain ones."""

    def __init__(self, model: Model, state: Record, bounds: Record) -> None:
        paint = design_of(likeness_of(model, state)).painter
        self._teller = Teller(model, state, bounds)
        self._painters = (paint or Painter)(bounds), Painter(bounds)
        self._facts = model.manifest.picture
        drawn = {fact.of for fact in self._facts}
        self._added = [p for p in _added_by(model, state) if p not in drawn] if paint else []

    def _added_in(self, state: Record) -> Record:
        """What an extension has, and the narrator and painter of its base know nothing of."""
        places = (place.split(".") for place in self._added)
        return {place[-1]: functools.reduce(dict.__getitem__, place, state) for place in places}

    def _by(self, work: Callable[[Painter], _T]) -> _T:
        try:
            return work(self._painters[0])
        except (LookupError, TypeError, AttributeError, ValueError):
            return work(self._painters[1])

    def actor(self, label: Record, state: Record) -> str:
        return self._by(lambda painter: painter.actor(label, state))

    def command(self, label: Record) -> str:
        return self._by(lambda painter: painter.command(label))

    def arguments(self, label: Record) -> dict[str, str]:
        return self._by(lambda painter: painter.arguments(label))

    def text(self, label: Record, before: Record) -> str:
        return self._teller.step(label, before)

    def refusals(self, label: Record, before: Record) -> list[str]:
        return self._teller.refusals(label, before)

    def waits(self, state: Record, evaluate: Evaluate) -> Waits:
        return self._by(lambda painter: painter.waits(state, evaluate))

    def lanes(self, state: Record, waits: Waits) -> list[Lane]:
        return self._by(lambda painter: painter.lanes(state, waits))

    def scene(self, before: Record, step: Step, waits: Waits) -> Scene:
        changes = self._teller.changes(before, step.state)
        changes += Narrator().changes(self._added_in(before), self._added_in(step.state))
        return Scene(
            self.actor(step.label, before),
            self.text(step.label, before),
            tuple(dict.fromkeys(changes)),
            tuple(self.lanes(step.state, waits)),
            bool(failed_conditions(step.label)),
        )

    def observations(self, evidence: list[Record], state: Record) -> list[Scene]:
        """Every CPU of a deadlock is part of it, but one forbidden observation is enough."""

        def told(seen: Record) -> Scene:
            actor = self.actor(seen, state) if isinstance(seen, dict) else "System"
            return Scene(actor, self._teller.observation(seen, state))

        of_cpus = evidence and isinstance(evidence[0], dict) and "cpu" in evidence[0]
        return [told(seen) for seen in (evidence if of_cpus else evidence[:1])]

    def picture(self, state: Record, before: Record | None, waits: Waits) -> Picture:
        """With what differs from `before` marked."""
        picture = self._painted(state, waits)
        if not (picture.panels or picture.trees):
            return Picture([], [Tree("Variables", variables(state, before))])
        if before is not None:
            earlier = self._painted(before, {})
            _mark_panels(picture.panels, earlier.panels)
            _mark_trees(picture.trees, earlier.trees)
        if added := self._added_in(state):
            picture.trees.insert(0, Tree("Added variables", variables(added, before)))
        return picture

    def _painted(self, state: Record, waits: Waits) -> Picture:
        panels = self._by(lambda painter: painter.panels(state))
        tiles: dict[str, Tile] = {}
        for fact in self._facts:
            tile = tiles.setdefault(fact.part, Tile(fact.part, []))
            tile.bands.append(Band(fact.fact, fact_in(fact, state) or f"(there is no {fact.of})"))
        panels = [Panel("Added parts", [*tiles.values()]), *panels] if tiles else panels
        if lanes := self.lanes(state, waits):
            panels.insert(0, Panel("Actors", [_tile_of(lane) for lane in lanes]))
        return Picture(panels, self._by(lambda painter: painter.trees(state)))


def _added_by(model: Model, state: Record) -> list[str]:
    """The variables of a user's modules, and the fields that a contract adds to others."""
    own = model.library.own_files
    if not own:
        return []
    ours = [file for file in model.library.reached([model.manifest.module]) if file not in own]
    if not state.keys() & variables_in(ours):
        return []
    fields = fields_in(own) - fields_in(ours) if model.manifest.contract else set()
    records = {name: value for name, value in state.items() if isinstance(value, dict)}
    added = [f"{name}.{field}" for name in records for field in records[name] if field in fields]
    return [name for name in state if name in variables_in(own)] + added


def waits_in(trace: Trace) -> Waits:
    """Without a stepper, only the evidence of a deadlock tells who waits."""
    return {
        seen["cpu"]: list(granule_names(seen["args"]["granules"]))
        for seen in trace.evidence
        if isinstance(seen, dict) and "cpu" in seen and "granules" in seen.get("args", {})
    }


def _tile_of(lane: Lane) -> Tile:
    bands = [Band("", lane.doing)]
    bands += [Band("holds", ", ".join(lane.holds), "lock")] if lane.holds else []
    bands += [Band("waits for", ", ".join(lane.waits), "stale")] if lane.waits else []
    return Tile(lane.actor, bands)


def _mark_panels(panels: list[Panel], earlier: list[Panel]) -> None:
    said = {(p.title, t.name, b.label): b.text for p in earlier for t in p.tiles for b in t.bands}
    for panel in panels:
        for tile in panel.tiles:
            for band in tile.bands:
                was = said.get((panel.title, tile.name, band.label), "")
                # The waits before the step are not known here.
                band.was = was if was != band.text and band.label != "waits for" else None


def _mark_trees(trees: list[Tree], earlier: list[Tree]) -> None:
    known = {tree.text: tree.children for tree in earlier}
    for tree in trees:
        tree.changed = tree.text not in known
        _mark_trees(tree.children, known.get(tree.text, []))
