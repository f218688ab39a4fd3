"""A whole exploration as a trace: its states are one branch, and its `#meta` has every node."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pydantic import BaseModel, NonNegativeInt

from realmcheck.errors import BadInput
from realmcheck.explore.history import Node
from realmcheck.explore.scope import Scope
from realmcheck.explore.session import Session
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.values import Record

KEY = "exploration"


class _Node(BaseModel):
    """Nodes and scopes are named by their places in the lists, where a parent comes first."""

    scope: NonNegativeInt
    parent: NonNegativeInt | None = None
    label: Record
    state: Record
    onward: NonNegativeInt | None = None
    note: str = ""
    violates: str = ""
    loop: int | None = None


class _Exploration(BaseModel):
    # Each has `model`, and what a trace's `#meta` would have.
    scopes: list[Record]
    nodes: list[_Node]
    here: NonNegativeInt
    end: NonNegativeInt


def whole(nodes: Sequence[Node], here: Node, end: Node, name: str) -> Trace:
    """`end` is that of the branch which `here` is on."""
    scopes: list[Scope] = []
    stored = []
    for node in nodes:
        if node.scope not in scopes:
            scopes.append(node.scope)
        stored.append(
            _Node(
                scope=scopes.index(node.scope),
                parent=node.parent.number if node.parent else None,
                label=node.step.label,
                # Initial states may differ in nothing but an unsaved variable.
                state=(node.saved_step if node.parent else node.step).state,
                onward=node.onward.number if node.onward else None,
                note=node.note,
                violates=node.violates,
                loop=node.loop,
            )
        )
    abouts = [{"model": scope.model.name, **scope.about} for scope in scopes]
    exploration = _Exploration(scopes=abouts, nodes=stored, here=here.number, end=end.number)
    trace = end.trace(name)
    return replace(trace, about=trace.about | {KEY: exploration.model_dump(exclude_defaults=True)})


def restore(session: Session, trace: Trace, scope_of: Callable[[Trace], Scope]) -> None:
    """The model takes each step again. What can be restored is, before anything is refused."""
    stored = _Exploration.model_validate(trace.about[KEY])
    steps = [Step(node.label, node.state) for node in stored.nodes]
    scopes: dict[int, Scope] = {}
    problems = []
    for number, about in enumerate(stored.scopes):
        own = [step for step, node in zip(steps, stored.nodes, strict=True) if node.scope == number]
        own = own[:1] + [step for step in own if step.label]
        try:
            scopes[number] = scope_of(Trace(about["model"], trace.name, own, about))
        except BadInput as error:
            problems.append(str(error))

    restored: dict[int, Node] = {}
    for number, node in enumerate(stored.nodes):
        if node.scope not in scopes or (node.parent is not None and node.parent not in restored):
            continue
        parent = None if node.parent is None else restored[node.parent]
        if again := session.retake(scopes[node.scope], parent, steps[number]):
            restored[number] = again
            again.note, again.violates, again.loop = node.note, node.violates, node.loop
        else:
            problems.append(f"{node.label.get('action')} is not allowed at its node {number}")
    for number, again in restored.items():
        again.onward = restored.get(stored.nodes[number].onward or -1, again.onward)
    for number in (stored.end, stored.here):
        if number in restored:
            session.go(restored[number])
    if problems:
        raise BadInput(f"{problems[0]}; the rest of the exploration is loaded")
