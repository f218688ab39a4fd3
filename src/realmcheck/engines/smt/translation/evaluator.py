"""Evaluates TLA+ on symbolic values, as lazily as TLC does, and in its order."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from realmcheck.engines.smt.symbolic import choice, maps, operators, scope, sets, spaces
from realmcheck.engines.smt.symbolic.hiding import Hidden, note_trigger
from realmcheck.engines.smt.symbolic.sets import Set, as_set
from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Term,
    Untranslatable,
    and_,
    implies,
    not_,
    typed,
)
from realmcheck.engines.smt.symbolic.values import Symbolic, defined, either, equal
from realmcheck.engines.smt.translation.tree import (
    CONJUNCTIONS,
    DISJUNCTIONS,
    Binder,
    Definition,
    Meanings,
    Mention,
    Node,
    Tree,
)

_AT = -1


class Refusal(Exception):
    def __init__(self, place: str, cause: str) -> None:
        super().__init__(cause)
        self.place = place


class Lazy:
    """It is evaluated at most once, and what it needs is needed wherever it is used."""

    def __init__(self, evaluate: Callable[[], Symbolic]) -> None:
        self._evaluate, self._bound = evaluate, scope.current.bound
        self._found: tuple[Symbolic, Scalar] | None = None

    @property
    def is_used(self) -> bool:
        return self._found is not None

    def value(self) -> Symbolic:
        if self._found is None:
            self._found = scope.within(self._bound, lambda: scope.collected(self._evaluate))
        value, needs = self._found
        if needs is not True:
            scope.current.needs.append(needs)
        return defined(value)


def given(value: Symbolic) -> Lazy:
    return Lazy(lambda: value)


@dataclass
class Frame:
    """A state, or a step whose next state is filled in as its text is read."""

    now: dict[str, Lazy] = field(default_factory=dict)
    next: dict[str, Lazy] = field(default_factory=dict)
    definitions: dict[tuple[Definition, bool], Lazy] = field(default_factory=dict)
    # What it has announced, and the safeguards that it has asked about.
    label: Lazy | None = None
    asked: set[str] = field(default_factory=set)
    # While a step is read: takes a case for each value of a term, and gives this case's.
    fork: Callable[[Term, Sequence[Scalar]], Scalar] | None = None
    # The values that this case has taken.
    settled: dict[Term, Scalar] = field(default_factory=dict)

    def separately(self, value: Scalar, values: Sequence[Scalar]) -> Scalar:
        if self.fork and isinstance(value, Term) and not scope.current.bound:
            return self.fork(value, values)
        return value


@dataclass(frozen=True)
class Context:
    frame: Frame
    # By the numbers of bound names and of the definitions of a LET.
    names: Mapping[int, "Closure | Lazy"] = field(default_factory=dict)
    is_primed: bool = False

    def binding(self, names: Mapping[int, "Closure | Lazy"]) -> "Context":
        return Context(self.frame, {**self.names, **names}, self.is_primed)


@dataclass
class Closure:
    """An operator or an operand, with the names that it can see."""

    body: Node
    context: Context
    parameters: Sequence[int] = ()
    definition: Definition | None = None
    values: dict[bool, Lazy] = field(default_factory=dict)
    bound: tuple[Symbolic, ...] = field(default_factory=lambda: scope.current.bound)


class Evaluator:
    def __init__(
        self,
        tree: Tree,
        replaced: Mapping[Mention, int],
        unknowns: Mapping[str, Symbolic],
        hidden: Mapping[str, Hidden],
        forks: Collection[Node] = (),
    ) -> None:
        """`replaced` has the definition that stands for a constant, or for another definition.

        A step has a case for each value of the conditions in `forks`.
        """
        self.tree, self._unknowns, self._forks = tree, unknowns, forks
        self.mentions = Meanings(tree, replaced)
        self._hidden = {tree.definitions[tree.named[name]]: each for name, each in hidden.items()}
        self._constants = Frame()
        self.constants_read: set[str] = set()

    @property
    def asked_by_constants(self) -> set[str]:
        return self._constants.asked

    def value(self, node: Node, context: Context) -> Symbolic:
        if node.kind == "literal":
            return node.name
        outer, scope.current.place = scope.current.place, node.place
        try:
            value = self._value(node, context)
            return context.frame.settled.get(value, value) if isinstance(value, Term) else value
        except Untranslatable as error:
            raise Refusal(node.place, str(error)) from None
        finally:
            scope.current.place = outer

    def truth(self, node: Node, context: Context) -> Scalar:
        value = self.value(node, context)
        try:
            return typed(value, "Bool")
        except Untranslatable as error:
            raise Refusal(node.place or scope.current.place, str(error)) from None

    def _value(self, node: Node, context: Context) -> Symbolic:
        if node.kind == "builtin":
            return self._builtin(node, context)
        if node.kind == "variable":
            state = context.frame.next if context.is_primed else context.frame.now
            if node.name not in state:
                name = node.name + "'" * context.is_primed
                raise Untranslatable(f"{name} is used where it has no value yet")
            return state[node.name].value()
        if node.kind == "constant":
            self.constants_read.add(node.name)
            if node.name in self._unknowns:
                return self._unknowns[node.name]
        if node.kind == "let":
            return self.value(node.operands[0], self.inside_let(node, context))
        if node.kind == "unsupported":
            raise Untranslatable(f"it does not take {node.name}")
        meaning = self.meaning(node, context)
        if isinstance(meaning, Lazy):
            return meaning.value()
        if not meaning.parameters:
            return self._shared(meaning, context).value()
        if hidden := meaning.definition and self._hidden.get(meaning.definition):
            arguments = [self.value(operand, context) for operand in node.operands]
            names = dict(zip(meaning.parameters, map(given, arguments), strict=True))
            # It sees no state, so it is one function in all of them.
            return hidden.at(arguments, lambda: self.value(meaning.body, Context(Frame(), names)))
        return self.value(meaning.body, self.inside(meaning, node, context))

    def meaning(self, node: Node, context: Context) -> Closure | Lazy:
        """Of a name that is neither built in nor a variable."""
        if node.kind in ("bound", "at"):
            return context.names[_AT if node.kind == "at" else node.name]
        if node.kind == "definition" and node.name in context.names:
            return context.names[node.name]
        if not (definition := self.mentions.definition_for(node)):
            raise Refusal(node.place, f"the constant {node.name} has no value")
        # Only a LAMBDA sees the names around its use.
        names = context.names if definition.name == "LAMBDA" else {}
        return self._closure(definition, Context(context.frame, names, context.is_primed))

    def _closure(self, definition: Definition, context: Context) -> Closure:
        body = definition.body
        if definition.is_recursive:
            body = Node("unsupported", f"the recursion of {definition.name}", body.place)
        return Closure(body, context, definition.parameters, definition)

    def _shared(self, closure: Closure, user: Context) -> Lazy:
        is_primed = user.is_primed or closure.context.is_primed
        inside, bound = replace(closure.context, is_primed=is_primed), closure.bound
        known: dict[Symbolic, Lazy] = closure.values
        key: object = is_primed
        if closure.definition and not closure.context.names:
            if all(kind == "constant" for kind, _ in self.mentions.of(closure.body)):
                inside = Context(self._constants)
            known, key, bound = inside.frame.definitions, (closure.definition, inside.is_primed), ()
        if key not in known:
            body = closure.body
            known[key] = scope.within(bound, lambda: Lazy(lambda: self.value(body, inside)))
        return known[key]

    def inside(self, closure: Closure, use: Node, user: Context) -> Context:
        operands = (self._operand(operand, user) for operand in use.operands)
        names = {**closure.context.names, **dict(zip(closure.parameters, operands, strict=True))}
        return Context(user.frame, names, user.is_primed or closure.context.is_primed)

    def _operand(self, node: Node, context: Context) -> Closure | Lazy:
        if node.is_operator and node.kind == "builtin":
            raise Refusal(node.place, f"it does not take {node.name} as an operand; use a LAMBDA")
        if node.is_operator or (node.kind == "bound" and not node.operands):
            return self.meaning(node, context)
        return Closure(node, context)

    def inside_let(self, node: Node, context: Context) -> Context:
        names = dict(context.names)
        inside = replace(context, names=names)
        names.update({n: self._closure(self.tree.definitions[n], inside) for n in node.name})
        return inside

    def _builtin(self, node: Node, context: Context) -> Symbolic:
        name, operands = node.name, node.operands
        if strict := operators.STRICT.get(name):
            return strict(*[self.value(operand, context) for operand in operands])
        if node.binders:
            return self._binding(node, context)
        if name in CONJUNCTIONS or name in DISJUNCTIONS:
            return self._junction(operands, context, is_conjunction=name in CONJUNCTIONS)
        match name:
            case "=>":
                premise = self.truth(operands[0], context)
                claim = scope.provided(premise, lambda: self.truth(operands[1], context))
                return claim is None or implies(premise, claim)
            case "$IfThenElse":
                return self._first_of([operands[:2], [_OTHER, operands[2]]], context)
            case "$Case":
                return self._first_of([arm.operands for arm in operands], context)
            case "$RcdConstructor" | "$SetOfRcds":
                fields = {p.operands[0].name: self.value(p.operands[1], context) for p in operands}
                if name == "$RcdConstructor":
                    return fields
                return spaces.records({key: as_set(value) for key, value in fields.items()})
            case "$Except":
                result = self.value(operands[0], context)
                for path, new in (change.operands for change in operands[1:]):
                    keys = [self.value(key, context) for key in path.operands]
                    result = self._changed(result, keys, new, context)
                return result
            case "'":
                return self.value(operands[0], replace(context, is_primed=True))
            case "UNCHANGED":
                after = self.value(operands[0], replace(context, is_primed=True))
                return equal(after, self.value(operands[0], context))
            case "Announce":
                context.frame.label = Lazy(lambda: self.value(operands[0], context))
                return True
            case "SafeguardIsAsked":
                context.frame.asked.add(self.value(operands[0], context))
                return True
            case "Whenever":
                note_trigger(scope.collected(lambda: self.value(operands[0], context))[0])
                return self.value(operands[1], context)
            case "Separately":
                value = self.value(operands[0], context)
                context.frame.separately(value, _literals(self.value(operands[1], context)))
                return True
            case "Assert":
                scope.need(self.truth(operands[0], context))
                return True
        raise Untranslatable(f"it does not take {_SPOKEN.get(name, name)}")

    def _junction(self, parts: Sequence[Node], context: Context, *, is_conjunction: bool) -> Scalar:
        """Each part is evaluated only if the earlier ones have not decided."""
        undecided: Scalar = True
        for part in parts:
            claim = scope.provided(undecided, lambda part=part: self.truth(part, context))  # type: ignore[misc]
            if claim is not None:
                undecided = and_(undecided, claim if is_conjunction else not_(claim))
            elif undecided is True:
                raise scope.Undefined
        return undecided if is_conjunction else not_(undecided)

    def _first_of(self, arms: Sequence[Sequence[Node]], context: Context) -> Symbolic:
        scope.need(bool(arms))
        (condition, result), *others = arms
        holds = self.truth(condition, context)
        return either(
            context.frame.separately(holds, [True, False]) if condition in self._forks else holds,
            lambda: self.value(result, context),
            lambda: self._first_of(others, context),
        )

    def _changed(
        self, old: Symbolic, keys: list[Symbolic], new: Node, context: Context
    ) -> Symbolic:
        if not keys:
            return self.value(new, context.binding({_AT: given(old)}))
        key, *inner = keys
        if not isinstance(old, dict):
            return maps.changed(
                maps.as_map(old), key, lambda part: self._changed(part, inner, new, context)
            )
        return old | {key: self._changed(operators.applied(old, key), inner, new, context)}

    def domains(self, binders: Sequence[Binder], context: Context) -> list[tuple[list[int], Set]]:
        """The names that each value gives, and where it comes from."""
        found = []
        for binder in binders:
            domain = as_set(self.value(binder.domain, context))
            groups = [binder.names] if binder.is_tuple else [[name] for name in binder.names]
            found += [(names, domain) for names in groups]
        return found

    def _binding(self, node: Node, context: Context) -> Symbolic:
        domains = self.domains(node.binders, context)
        [body] = node.operands

        def nested(
            each: Callable[[Set, Callable[[Symbolic], Symbolic]], Symbolic],
            last: Callable[[Set, Callable[[Symbolic], Symbolic]], Symbolic],
            evaluate: Callable[[Node, Context], Symbolic],
        ) -> Symbolic:
            def from_(index: int, outer: Context) -> Symbolic:
                names, domain = domains[index]
                if index + 1 == len(domains):
                    return last(domain, lambda v: evaluate(body, with_value(outer, names, v)))
                return each(domain, lambda v: from_(index + 1, with_value(outer, names, v)))

            return from_(0, context)

        match node.name:
            case "$BoundedForall":
                return nested(_every, _every, self.truth)
            case "$BoundedExists":
                return nested(_some, _some, self.truth)
            case "$SetOfAll":
                return nested(sets.gathered, sets.image, self.value)
            case "$SubsetOf":
                return nested(sets.filtered, sets.filtered, self.truth)
            case "$BoundedChoose":
                return choice.chosen(nested(sets.filtered, sets.filtered, self.truth))
            case "$FcnConstructor" | "$NonRecursiveFcnSpec":
                if domains[1:]:
                    if any(names[1:] for names, _ in domains):
                        raise Untranslatable("it does not take a tuple among a function's keys")
                    keys = spaces.tuples([domain for _, domain in domains])
                    domains = [([names[0] for names, _ in domains], keys)]
                return nested(maps.function_on, maps.function_on, self.value)
        raise Untranslatable(f"it does not take {_SPOKEN.get(node.name, node.name)}")


def _literals(values: Symbolic) -> list[Scalar]:
    members = as_set(values).listed()
    if not members or not all(c is True and isinstance(v, int | str) for c, v in members):
        raise Untranslatable("numbers, strings or Booleans that are written out are needed here")
    return [value for _, value in members]


def _every(domain: Set, test: sets.Test) -> Scalar:
    return domain.every(test)


def _some(domain: Set, test: sets.Test) -> Scalar:
    return domain.some(test)


def with_value(context: Context, names: Sequence[int], value: Symbolic) -> Context:
    parts = [value] if len(names) == 1 else maps.as_map(value).parts() or ()
    if len(parts) != len(names):
        raise Untranslatable(f"a tuple of {len(names)} is needed here")
    return context.binding(dict(zip(names, map(given, parts), strict=True)))


_OTHER = Node("literal", True, "")
_SPOKEN = {
    "$UnboundedChoose": "a CHOOSE with no set",
    "$UnboundedExists": "a quantifier with no set",
    "$UnboundedForall": "a quantifier with no set",
    "$RecursiveFcnSpec": "a recursive function",
    "$SquareAct": "[A]_v",
    "$AngleAct": "<<A>>_v",
}
