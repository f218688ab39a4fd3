"""Where a person is in a model, and every way of going somewhere else."""

import contextlib
from collections.abc import Sequence
from typing import Self

from realmcheck.engines.tla.stepper import EvaluationError
from realmcheck.errors import BadInput
from realmcheck.explore.guide import Guide, Taken
from realmcheck.explore.history import Node
from realmcheck.explore.moves import Move
from realmcheck.explore.scope import Scope
from realmcheck.formats.itf import Step
from realmcheck.formats.values import Record, compact, members
from realmcheck.views.scenes import Stage

# Beside the current one, the stepper of one other scope stays: that of `why`, or the last one.
_STEPPERS_KEPT = 2
_LONGEST_SET_UP = 1000


def number_in(text: str, meaning: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise BadInput(f"{meaning} is given as a whole number, not '{text:.40}'") from None


class Session:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._here: Node | None = None
        self._guides: list[tuple[Scope, Guide]] = []
        self._moves: tuple[Node, list[Move]] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for _scope, guide in self._guides:
            guide.close()

    @property
    def is_open(self) -> bool:
        return self._here is not None

    @property
    def here(self) -> Node:
        if self._here is None:
            raise BadInput("no model is open; choose a model or an attack first")
        return self._here

    @property
    def branches(self) -> list[Node]:
        """The end of each."""
        return [node for node in self.nodes if not node.children]

    def guide(self, scope: Scope) -> Guide:
        found = next((pair for pair in self._guides if pair[0] == scope), None)
        found = found or (scope, Guide(scope.instance(), scope))
        self._guides = [found, *(pair for pair in self._guides if pair is not found)]
        while len(self._guides) > _STEPPERS_KEPT:
            self._guides.pop()[1].close()
        return found[1]

    def node(self, number: int) -> Node:
        if not 0 <= number < len(self.nodes):
            raise BadInput(f"this session has no node {number}")
        return self.nodes[number]

    def moves(self, node: Node | None = None) -> list[Move]:
        """By default, from here."""
        node = node or self.here
        if not self._moves or self._moves[0] is not node:
            self._moves = node, self.guide(node.scope).moves(node)
        return self._moves[1]

    def count_starts(self) -> int:
        return len(self.guide(self.here.scope).starts())

    def open(self, scope: Scope, start: int = 1) -> None:
        """Goes to an initial state, and through its scripted set-up."""
        starts = self.guide(scope).starts()
        if not 1 <= start <= len(starts):
            raise BadInput(f"the initial states are numbered from 1 to {len(starts)}, not {start}")
        self.go(self._graft(scope, None, self._through_set_up(scope, [starts[start - 1]])))

    def take(self, number: int) -> None:
        if not 1 <= number <= len(self.moves()):
            raise BadInput(f"there is no step {number}: {len(self.moves())} are enabled here")
        guide = self.guide(self.here.scope)
        taken = guide.take(guide.number(self.here), number - 1)
        self.go(self._graft(self.here.scope, self.here, [taken]))

    def follow(self, steps: Sequence[Step]) -> None:
        """Takes steps that another stepper of this scope has found."""
        guide = self.guide(self.here.scope)
        way = guide.follow((guide.number(self.here), self.here.step), steps)
        self.go(self._graft(self.here.scope, self.here, way) if way else self.here)

    def retrace(self, scope: Scope, steps: Sequence[Step]) -> int:
        """Starts a branch with as many of a trace's steps as the model allows, and counts them."""
        way = self.guide(scope).follow_from_start(steps)
        followed = len(way) - 1
        if followed < len(steps) - 1:
            way = self._through_set_up(scope, way)
        self.go(self._graft(scope, None, way))
        return followed

    def retake(self, scope: Scope, parent: Node | None, step: Step) -> Node | None:
        """The node for a stored step, if the model allows it. The position stays."""
        guide = self.guide(scope)
        if parent is None:
            return self._graft(scope, None, guide.follow_from_start([step]))
        way = guide.follow((guide.number(parent), parent.step), [step])
        return self._graft(scope, parent, way) if way else None

    def deduce(self, scope: Scope, states: Sequence[Record]) -> int:
        """Starts a branch through as many of these states as the model allows, and counts them."""
        if way := self.guide(scope).through(states):
            self.go(self._graft(scope, None, way))
        return len(way)

    def rescope(self, scope: Scope) -> str:
        """Takes the same steps under other safeguards or bounds. The old branch stays."""
        old, line = self.here, self.here.line
        followed = self.retrace(scope, [node.step for node in line])
        if followed < len(line) - 1 and line[followed + 1].is_set_up:
            # The script is another one now, and the steps after it may still be possible.
            self.follow([node.step for node in line if not node.is_set_up])
        reached, end = self.here.place, line[-1].place
        self.jump(min(old.place, reached) if old.place >= 0 else 0)
        if reached < end:
            lost = line[reached - end].scene.text
            return f"Step {reached + 1} is not possible now: {lost}. The old branch is kept."
        return "The same steps are possible." if end else ""

    def jump(self, place: int) -> None:
        """To a step of the current branch. Those of set-up are numbered up to 0."""
        line = self.here.line
        first = line[0].place
        if not first <= place < first + len(line):
            raise BadInput(f"this branch has the steps {first} to {first + len(line) - 1}")
        self.go(line[place - first])

    def go_to_branch(self, number: int) -> None:
        if not 1 <= number <= len(self.branches):
            raise BadInput(f"the branches are numbered from 1 to {len(self.branches)}")
        self.go(self.branches[number - 1])

    def go(self, node: Node) -> None:
        self._judge(node)
        for each in node.path[1:]:
            assert each.parent
            each.parent.onward = each
        self._here = node

    def _through_set_up(self, scope: Scope, way: list[Taken]) -> list[Taken]:
        guide = self.guide(scope)
        while len(way) < _LONGEST_SET_UP:
            labels = guide.labels(way[-1][0])
            scripted = [n for n, (_, label) in enumerate(labels) if label.get("setup")]
            if len(scripted) != 1:
                break
            way.append(guide.take(way[-1][0], scripted[0]))
        return way

    def _graft(self, scope: Scope, parent: Node | None, way: Sequence[Taken]) -> Node:
        for number, step in way:
            siblings = parent.children if parent else [n for n in self.nodes if not n.parent]
            node = next((n for n in siblings if n.step == step and n.scope == scope), None)
            if node is None:
                stage = parent.stage if parent else Stage(scope.model, step.state, scope.bounds)
                node = Node(len(self.nodes), scope, stage, step, parent)
                self.nodes.append(node)
                siblings.append(node)
            self.guide(scope).note(node, number)
            if not node.is_set_up:
                self._judge(node)
            parent = node
        assert parent
        return parent

    def _judge(self, node: Node) -> None:
        if node.broken is not None:
            return
        guide, broken = self.guide(node.scope), {}
        number = guide.number(node)
        with guide.asking() as model:
            for name, invariant in node.scope.invariants.items():
                if model.value_at(number, name) is not True:
                    seen: list[Record] = []
                    if invariant.evidence:
                        seen = members(model.value_at(number, invariant.evidence))
                    broken[name] = sorted(seen, key=compact)
            with contextlib.suppress(EvaluationError):
                node.waits = node.stage.waits(node.step.state, model.evaluate)
        node.broken = broken
