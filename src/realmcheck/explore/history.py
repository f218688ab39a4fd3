"""The tree of everything that has been tried. It needs no stepper, so it outlives one."""

import itertools
from dataclasses import dataclass, field

from realmcheck.design.picture import Waits
from realmcheck.explore.scope import Scope
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.values import Record
from realmcheck.views.scenes import Picture, Scene, Stage


@dataclass(eq=False)
class Node:
    number: int
    scope: Scope
    stage: Stage
    step: Step
    parent: "Node | None"
    children: list["Node"] = field(default_factory=list)
    # The child to which `next` goes.
    onward: "Node | None" = None
    # Each invariant that fails here, with its evidence. None until the model has been asked.
    broken: dict[str, list[Record]] | None = None
    waits: Waits = field(default_factory=dict)
    # What a loaded file says of this state.
    note: str = ""
    violates: str = ""
    # The events of a log that led here, if its calls overlapped.
    overlap: list[Scene] = field(default_factory=list)
    # The behaviour breaks a temporal property by going back to this state of the path, for ever.
    loop: int | None = None
    _scene: Scene | None = None

    @property
    def is_set_up(self) -> bool:
        return self.parent is None or bool(self.step.label.get("setup"))

    @property
    def scene(self) -> Scene:
        if self._scene is None:
            self._scene = (
                self.stage.scene(self.parent.step.state, self.step, self.waits)
                if self.parent
                else Scene("", "The initial state")
            )
        return self._scene

    @property
    def refusals(self) -> list[str]:
        return self.stage.refusals(self.step.label, self.parent.step.state) if self.parent else []

    @property
    def path(self) -> list["Node"]:
        """From the initial state to this one."""
        nodes = [self]
        while nodes[-1].parent:
            nodes.append(nodes[-1].parent)
        return nodes[::-1]

    @property
    def line(self) -> list["Node"]:
        """The path, and on from here as far as it was last taken."""
        nodes = self.path
        while nodes[-1].onward:
            nodes.append(nodes[-1].onward)
        return nodes

    @property
    def place(self) -> int:
        """Steps count from the end of set-up, as they do in an attack's story."""
        if not self.is_set_up:
            return sum(not node.is_set_up for node in self.path)
        node, place = self, 0
        while node.onward and node.onward.is_set_up:
            node, place = node.onward, place - 1
        return place

    @property
    def worst(self) -> str | None:
        """The broken invariant to tell of: if possible an observable one, and the latest."""
        declared = self.scope.invariants

        if self.violates in (self.broken or {}):
            return self.violates

        def age(name: str) -> int:
            earlier = reversed(self.path)
            return len(list(itertools.takewhile(lambda node: name in (node.broken or {}), earlier)))

        return min(self.broken or {}, key=lambda n: (declared[n].bookkeeping, age(n)), default=None)

    @property
    def violation(self) -> str:
        """The invariant to tell of, or the temporal property that a loaded trace breaks here."""
        declared = self.scope.model.manifest.invariants.get(self.violates)
        return self.violates if declared and declared.temporal else self.worst or ""

    @property
    def observations(self) -> list[Scene]:
        evidence = (self.broken or {}).get(self.violation, [])
        return self.stage.observations(evidence, self.step.state)

    @property
    def verdict(self) -> str:
        name, declared = self.violation, self.scope.model.manifest.every_invariant
        if name not in declared:
            return ""
        lead = "This" if self.loop is None else "The behaviour can go on like this for ever, which"
        return f"{lead} breaks {name}: {declared[name].statement}."

    @property
    def picture(self) -> Picture:
        """At the end of set-up, nothing is marked as changed."""
        before = self.parent.step.state if self.parent and self.place else None
        return self.stage.picture(self.step.state, before, self.waits)

    @property
    def summary(self) -> str:
        """Of the branch that ends here."""
        without = f" without {', '.join(self.scope.without)}" if self.scope.without else ""
        ending = f", ending in: {self.scene.text}" if self.place else ""
        broken = f". Breaks {', '.join(self.broken)}" if self.broken else ""
        steps = f"{self.place} step{'s' * (self.place != 1)}"
        return f"{self.scope.model.name}{without}, {steps}{ending}{broken}"

    @property
    def saved_step(self) -> Step:
        state = {k: v for k, v in self.step.state.items() if k not in self.scope.unsaved}
        return Step(self.step.label, state)

    def trace(self, name: str) -> Trace:
        """The path, in the form of a check's counterexample."""
        manifest, about = self.scope.model.manifest, self.scope.about
        if name_broken := self.violation:
            about["invariant"] = name_broken
            about["statement"] = manifest.every_invariant[name_broken].statement
            about["evidence"] = (self.broken or {}).get(name_broken, [])
        if self.loop is not None:
            about["loop"] = self.loop
        return Trace(manifest.name, name, [node.saved_step for node in self.path], about)
