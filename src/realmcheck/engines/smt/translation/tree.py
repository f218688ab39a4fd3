"""SANY's tree of a model, as bridges/tlc/Tree.java writes it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from realmcheck.formats.values import Record, Value

Kind: TypeAlias = Literal[
    "literal", "at", "let", "unsupported", "builtin", "definition", "bound", "constant", "variable"
]
# A kind, and the name or number of one of that kind.
Mention: TypeAlias = tuple[str, Any]

CONJUNCTIONS = ("$ConjList", "\\land")
DISJUNCTIONS = ("$DisjList", "\\lor")
ACTION_MARKS = ("'", "UNCHANGED", "Announce")


@dataclass(frozen=True)
class Binder:
    names: list[int]
    is_tuple: bool
    domain: "Node"


@dataclass(frozen=True, eq=False)
class Node:
    kind: Kind
    # A literal, a name, the number of a definition or a bound name, or those that a LET defines.
    name: Any
    # MODULE:LINE
    place: str
    operands: list["Node"] = field(default_factory=list)
    binders: list[Binder] = field(default_factory=list)
    # It names an operator, without applying it.
    is_operator: bool = False

    def applies(self, *builtins: str) -> bool:
        return self.kind == "builtin" and self.name in builtins


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    parameters: list[int]
    body: Node
    is_recursive: bool


def _node(raw: Record | None) -> Node:
    if raw is None:  # The condition of OTHER.
        return Node("literal", True, "")
    binders = [Binder(names, is_tuple, _node(of)) for names, is_tuple, of in raw.get("binders", ())]
    operands = list(map(_node, raw.get("operands", ())))
    return Node(raw["kind"], raw["name"], raw["place"], operands, binders, "operator" in raw)


class Tree:
    def __init__(self, raw: Value) -> None:
        self.definitions = {
            int(number): Definition(**each | {"body": _node(each["body"])})
            for number, each in raw["definitions"].items()
        }
        self.named: dict[str, int] = raw["named"]
        self.variables = [name for name, _ in raw["variables"]]
        self.constants = [name for name, _ in raw["constants"]]
        # Where each of them is declared.
        self.places: dict[str, str] = dict([*raw["variables"], *raw["constants"]])
        self.assumptions = list(map(_node, raw["assumptions"]))


def _nodes_in(node: Node) -> Iterator[Node]:
    yield node
    for part in (*node.operands, *(binder.domain for binder in node.binders)):
        yield from _nodes_in(part)


def branching_in(body: Node) -> Iterator[Node]:
    """The conditions that choose which part of it is its value."""
    if body.kind == "let":
        yield from branching_in(body.operands[0])
    elif body.applies("$IfThenElse"):
        condition, *branches = body.operands
        yield condition
        for branch in branches:
            yield from branching_in(branch)
    elif body.applies("$Case"):
        for condition, branch in (arm.operands for arm in body.operands):
            yield condition
            yield from branching_in(branch)


class Meanings:
    """Which definition each use of a name stands for, and what a node's text reaches."""

    def __init__(self, tree: Tree, replaced: Mapping[Mention, int]) -> None:
        self._tree, self._replaced = tree, replaced
        self._known: dict[Node, frozenset[Mention]] = {}
        # In its own text, a replacement may use what it replaces.
        self._as_written = {
            node
            for mention, number in replaced.items()
            for node in _nodes_in(tree.definitions[number].body)
            if mention[0] == "definition" and mention == (node.kind, node.name)
        }

    def definition_for(self, node: Node) -> Definition | None:
        is_name = node.kind in ("definition", "constant")
        if is_name and (node.kind, node.name) in self._replaced and node not in self._as_written:
            return self._tree.definitions[self._replaced[node.kind, node.name]]
        return self._tree.definitions[node.name] if node.kind == "definition" else None

    def of(self, node: Node) -> frozenset[Mention]:
        """The variables, constants, free names and marks of an action."""
        if node not in self._known:
            self._known[node] = frozenset()  # For a recursive definition.
            own = node.kind, node.name
            parts = [*node.operands, *(binder.domain for binder in node.binders)]
            found = set[Mention]().union(*map(self.of, parts))
            found -= {("bound", name) for binder in node.binders for name in binder.names}
            if node.kind in ("variable", "constant", "bound") or node.applies(*ACTION_MARKS):
                found.add(own)
            if definition := self.definition_for(node):
                found |= self.of(definition.body) - {("bound", p) for p in definition.parameters}
            self._known[node] = frozenset(found)
        return self._known[node]

    def names(self, node: Node, kind: Kind) -> set[str]:
        return {name for each, name in self.of(node) if each == kind}
