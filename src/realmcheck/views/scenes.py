"""Steps in words and states in pictures, for any model."""

import itertools
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar

from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.values import Record, members
from realmcheck.views.narration import Lenient, Narrator
from realmcheck.views.pictures.monitor import DelegationPainter, PortalMonitorPainter
from realmcheck.views.pictures.nanozone import NanoZonePainter
from realmcheck.views.pictures.opencca import OpenCcaGptsPainter, OpenCcaPainter
from realmcheck.views.pictures.parts import (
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
from realmcheck.views.pictures.portal import PortalPainter
from realmcheck.views.pictures.rmm import RmmPainter
from realmcheck.views.real_size import RealSizeNarrator, RealSizePainter
from realmcheck.views.story import narrator_of

_T = TypeVar("_T")

# Each by a variable of its model.
_PAINTERS = {
    "nseBits": OpenCcaPainter,
    "gpts": OpenCcaGptsPainter,
    "machine": RmmPainter,
    "gpt": DelegationPainter,
    "soc": PortalPainter,
    "gpis": PortalMonitorPainter,
    "nano": NanoZonePainter,
}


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


def failed_conditions(label: Record) -> list[str]:
    failed = label.get("failed")
    return [str(name) for name in failed.get("#set", [])] if isinstance(failed, dict) else []


def set_up_length(steps: list[Step]) -> int:
    return len(list(itertools.takewhile(lambda step: step.label.get("setup"), steps[1:])))


class Stage:
    """A model's narrator and painter. Where a user's model only resembles ours, the plain ones."""

    def __init__(self, state: Record, bounds: Record, declared: Collection[str] = ()) -> None:
        """`declared` are the variables of a user's own modules."""
        painter = next((p for name, p in _PAINTERS.items() if name in state), Painter)
        self._own = narrator_of(state), painter(bounds)
        # A firmware's header fixes the sizes that a check's bounds otherwise give.
        if painter is RmmPainter and "Issued" in bounds and "RootLevel" not in bounds:
            self._own = Lenient(RealSizeNarrator()), RealSizePainter(bounds)
        self._plain = Narrator(), Painter(bounds)
        is_extension = painter is not Painter and not _PAINTERS.keys() & declared
        self._added = [name for name in state if is_extension and name in declared]

    def _added_in(self, state: Record) -> Record:
        """What an extension has, and the narrator and painter of its base know nothing of."""
        return {name: state[name] for name in self._added}

    def _by(self, work: Callable[[Narrator, Painter], _T]) -> _T:
        try:
            return work(*self._own)
        except (LookupError, TypeError, AttributeError, ValueError):
            return work(*self._plain)

    def actor(self, label: Record, state: Record) -> str:
        return self._by(lambda _, painter: painter.actor(label, state))

    def command(self, label: Record) -> str:
        return self._by(lambda _, painter: painter.command(label))

    def arguments(self, label: Record) -> dict[str, str]:
        return self._by(lambda _, painter: painter.arguments(label))

    def text(self, label: Record, before: Record) -> str:
        return self._by(lambda narrator, _: narrator.step(label, before))

    def waits(self, state: Record, evaluate: Evaluate) -> Waits:
        return self._by(lambda _, painter: painter.waits(state, evaluate))

    def lanes(self, state: Record, waits: Waits) -> list[Lane]:
        return self._by(lambda _, painter: painter.lanes(state, waits))

    def scene(self, before: Record, step: Step, waits: Waits) -> Scene:
        changes = self._by(lambda narrator, _: narrator.changes(before, step.state))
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
            return Scene(actor, self._by(lambda narrator, _: narrator.observation(seen, state)))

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
        panels = self._by(lambda _, painter: painter.panels(state))
        if lanes := self.lanes(state, waits):
            panels.insert(0, Panel("Actors", [_tile_of(lane) for lane in lanes]))
        return Picture(panels, self._by(lambda _, painter: painter.trees(state)))


def waits_in(trace: Trace) -> Waits:
    """Without a stepper, only the evidence of a deadlock tells who waits."""
    return {
        seen["cpu"]: list(granule_names(seen["args"]["granules"]))
        for seen in evidence_of(trace)
        if isinstance(seen, dict) and "cpu" in seen and "granules" in seen.get("args", {})
    }


def evidence_of(trace: Trace) -> list[Record]:
    evidence = trace.about.get("evidence", [])
    return members(evidence) if isinstance(evidence, dict) else list(evidence)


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
