"""A model as formulas: an arbitrary state, what is assumed of it, and the cases of its steps."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from realmcheck.engines.smt.symbolic import scope
from realmcheck.engines.smt.symbolic.hiding import Hidden
from realmcheck.engines.smt.symbolic.terms import Scalar, Untranslatable, all_of, and_, implies
from realmcheck.engines.smt.symbolic.values import Symbolic, equal
from realmcheck.engines.smt.translation import steps
from realmcheck.engines.smt.translation.annotations import Annotations, Type
from realmcheck.engines.smt.translation.conformity import require_type
from realmcheck.engines.smt.translation.evaluator import (
    Context,
    Evaluator,
    Frame,
    Refusal,
    given,
    with_value,
)
from realmcheck.engines.smt.translation.tree import CONJUNCTIONS, Mention, Node, Tree, branching_in
from realmcheck.engines.smt.translation.unknowns import Known, Unknowns
from realmcheck.engines.tla.instance import Instance
from realmcheck.errors import BadInput, not_among

State = dict[str, Symbolic]


@dataclass(frozen=True)
class Source:
    """A parsed model."""

    instance: Instance
    tree: Tree
    annotations: Annotations

    def number_of(self, operator: str) -> int:
        if operator not in self.tree.named:
            raise BadInput(not_among("operator", operator, self.tree.named))
        return self.tree.named[operator]

    def use_of(self, operator: str) -> Node:
        number = self.number_of(operator)
        definition = self.tree.definitions[number]
        if definition.parameters:
            raise Refusal(definition.body.place, f"{operator} must have no parameters")
        return Node("definition", number, definition.body.place)

    def conjuncts_of(self, whole: Node) -> list[tuple[str, Node]]:
        """Each with its name, or with where it is. A conjunction of names is taken apart too."""

        def parts(node: Node) -> list[Node]:
            is_split = node.applies(*CONJUNCTIONS)
            return [part for each in node.operands for part in parts(each)] if is_split else [node]

        def within(node: Node, name: str) -> Iterator[tuple[str, Node]]:
            for part in parts(node):
                if not self.is_name(part):
                    yield f"{name} ({part.place.replace(':', '.tla:')})", part
                    continue
                definition = self.tree.definitions[part.name]
                inner = parts(definition.body)
                if all(map(self.is_name, inner)) or (part is whole and inner[1:]):
                    yield from within(definition.body, definition.name)
                else:
                    yield definition.name, part

        return list(within(whole, "a conjunct"))

    def is_name(self, node: Node) -> bool:
        return node.kind == "definition" and not node.operands

    def unfolded(self, node: Node) -> Node:
        return self.unfolded(self.tree.definitions[node.name].body) if self.is_name(node) else node


@dataclass(frozen=True)
class Abstraction:
    """How the text is read. By default it is read as it stands, with the check's bounds."""

    any: Collection[str] = ()
    assuming: str | None = None
    hidden: Collection[str] = ()
    replaced: Mapping[str, str] = field(default_factory=dict)
    # Whether operators are hidden also where they are given a part of the state.
    over_state: bool = True
    split: Collection[str] = ()


@dataclass(frozen=True)
class Formula:
    name: str
    node: Node
    claim: Scalar
    # That it is defined.
    needs: Scalar


class Theory:
    def __init__(
        self, source: Source, abstraction: Abstraction, known: Known, *, is_learning: bool = False
    ) -> None:
        self._source = source
        self.unknowns = Unknowns(known, is_learning=is_learning)
        for name in abstraction.any:
            if name not in source.tree.constants:
                raise BadInput(not_among("constant", name, source.tree.constants))
        for name in abstraction.hidden:
            source.number_of(name)
        split = [source.tree.definitions[source.number_of(name)] for name in abstraction.split]
        forks = {condition for each in split for condition in branching_in(each.body)}
        constants = {name: self._unknown(name) for name in abstraction.any}
        hidden = {n: Hidden(n, over_state=abstraction.over_state) for n in abstraction.hidden}
        self.state: State = {name: self._unknown(name) for name in source.tree.variables}
        nodes = [source.use_of(abstraction.assuming)] if abstraction.assuming else []
        # Twice, so that the bounds which only an idle ASSUME reads do not count as read.
        for candidates in source.tree.assumptions, []:
            self.evaluator = Evaluator(
                source.tree, _meanings(source, abstraction), constants, hidden, forks
            )
            self._frames: dict[int, tuple[State, Frame]] = {}
            names = self.evaluator.mentions.names
            relevant = (node for node in candidates if names(node, "constant") & constants.keys())
            nodes += [node for node in relevant if self.formula("ASSUME", node).claim is not True]
        formulas = [self.formula("ASSUME", node) for node in nodes]
        self.assumptions = [and_(each.claim, each.needs) for each in formulas]

    def _unknown(self, name: str) -> Symbolic:
        return self.unknowns.value(self._type_of(name), name)

    def _type_of(self, name: str) -> Type:
        if (declared := self._source.annotations.type_of(name)) is None:
            place = self._source.tree.places[name]
            raise Refusal(place, f"{name} needs a comment before it, such as \\* @type: Set(Int);")
        return declared

    def formula(self, name: str, node: Node, state: State | None = None) -> Formula:
        state = self.state if state is None else state
        if id(state) not in self._frames:
            frame = Frame({variable: given(value) for variable, value in state.items()})
            self._frames = {k: v for k, v in self._frames.items() if v[0] is self.state}
            self._frames[id(state)] = state, frame
        context = Context(self._frames[id(state)][1])
        claim, needs = scope.collected(lambda: self.evaluator.truth(node, context))
        return Formula(name, node, False if claim is None else claim, needs)

    def goal(self, operator: str) -> Formula:
        """Its outermost \\A takes an unknown for each name, so it may be over sets or functions."""
        node = self._source.unfolded(self._source.use_of(operator))
        if not node.applies("$BoundedForall"):
            return self.formula(operator, self._source.use_of(operator))

        def claim() -> Scalar:
            context = Context(Frame({name: given(value) for name, value in self.state.items()}))
            inside: Scalar = True
            for names, domain in self.evaluator.domains(node.binders, context):
                is_member, value = domain.picked([])
                if is_member is False:
                    return True
                inside, context = and_(inside, is_member), with_value(context, names, value)
            body = scope.provided(inside, lambda: self.evaluator.truth(node.operands[0], context))
            return body is None or implies(inside, body)

        found, needs = scope.collected(claim)
        return Formula(operator, node, False if found is None else found, needs)

    def formulas(self, operator: str) -> list[Formula]:
        conjuncts = self._source.conjuncts_of(self._source.use_of(operator))
        return [self.formula(name, node) for name, node in conjuncts]

    def variables_of(self, operators: Sequence[str]) -> list[str]:
        nodes = map(self._source.use_of, operators)
        read = set[str]().union(*(self.evaluator.mentions.names(n, "variable") for n in nodes))
        return [name for name in self._source.tree.variables if name in read]

    def starts(self, init: str, wanted: Sequence[str]) -> list[steps.Case]:
        return self._typed(init, None, wanted, ())

    def cases(
        self, action: str, wanted: Sequence[str], skipped: Collection[str] = ()
    ) -> list[steps.Case]:
        return self._typed(action, self.state, wanted, skipped)

    def _typed(
        self, action: str, state: State | None, wanted: Sequence[str], skipped: Collection[str]
    ) -> list[steps.Case]:
        node = self._source.use_of(action)
        found = list(steps.cases(self.evaluator, node, state, wanted, skipped))
        for case in found if not scope.current.is_small else ():
            for name, value in (case.state or {}).items():
                try:
                    if value is not self.state[name]:
                        require_type(value, self._type_of(name), name)
                except Untranslatable as error:
                    raise Refusal(
                        self._source.tree.places[name], f"in {case.name}, {error}"
                    ) from None
        return found

    def is_unchanged(self, case: steps.Case) -> Scalar:
        after = (case.state or {}).items()
        return scope.unchecked(lambda: all_of(equal(self.state[name], new) for name, new in after))

    def changes(self, case: steps.Case) -> bool:
        return any(value is not self.state[name] for name, value in (case.state or {}).items())


def _meanings(source: Source, abstraction: Abstraction) -> dict[Mention, int]:
    tree = source.tree
    bounds = {
        name: f"Evaluated{name}" for name in tree.constants if f"Evaluated{name}" in tree.named
    }
    meanings: dict[Mention, int] = {}
    for name, by in (bounds | source.instance.replaced | dict(abstraction.replaced)).items():
        if name not in abstraction.any:
            is_constant = name in tree.constants
            key = ("constant", name) if is_constant else ("definition", source.number_of(name))
            meanings[key] = source.number_of(by)
    return meanings


def settled(
    source: Source, abstraction: Abstraction, known: Known, invariant: str | None
) -> Theory:
    """With all built in that the assumptions, and then the invariant, say outright."""
    while True:
        count = len(known)
        theory = Theory(source, abstraction, known, is_learning=True)
        for claim in theory.assumptions:
            theory.unknowns.learn_from(claim)
        for formula in theory.formulas(invariant) if invariant and len(known) == count else ():
            theory.unknowns.learn_from(formula.claim)
        if len(known) == count:
            return Theory(source, abstraction, known)
