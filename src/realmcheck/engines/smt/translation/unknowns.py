"""An arbitrary value of a type, made of uninterpreted functions of the keys that lead to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from realmcheck.engines.smt.symbolic import scope
from realmcheck.engines.smt.symbolic.arithmetic import at_most
from realmcheck.engines.smt.symbolic.maps import Map, sequence, tuple_of
from realmcheck.engines.smt.symbolic.sets import EMPTY, Listed, Member, Opaque, Set, Test, Where
from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Sort,
    Symbol,
    Term,
    conjuncts,
    forall,
    sort_of,
    variable,
)
from realmcheck.engines.smt.symbolic.values import Symbolic, identity, leaves
from realmcheck.engines.smt.translation.annotations import Type

# In an example: the members of a set that nothing bounds, and the items of a sequence.
MOST_MEMBERS = 3
MOST_ITEMS = 16

BLANKS: dict[str, Scalar] = {"Int": 0, "Bool": False, "Str": ""}


@dataclass
class Known:
    """What the assumptions and the invariant say outright, by the path to it. It is built in."""

    literals: dict[str, Scalar] = field(default_factory=dict)
    # For an example, the possible members of a set.
    members: dict[str, dict[object, Symbolic]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.literals) + len(self.members)


def _sample(of: Type) -> Symbolic:
    """None if it has a set or a function in it."""
    if of.kind in BLANKS:
        return BLANKS[of.kind]
    parts = list(map(_sample, of.parts))
    if of.kind not in ("Record", "Tuple") or any(part is None for part in parts):
        return None
    return dict(zip(of.fields, parts, strict=True)) if of.fields else tuple_of(parts)


class Unknowns:
    def __init__(self, known: Known, *, is_learning: bool) -> None:
        self._known, self._is_learning = known, is_learning
        # What is learnt meanwhile is for the next attempt.
        self._literals, self._members = dict(known.literals), set(known.members)
        self._symbols: dict[str, Symbol] = {}

    def learn_from(self, claim: Scalar) -> None:
        """From conjuncts such as `x = 9` and `s = {}`."""
        for part in conjuncts(claim):
            variables: Sequence[Scalar] = ()
            if isinstance(part, Term) and part.op == "forall":
                part, *variables = part.args
            term, value = part, True
            if isinstance(part, Term) and part.op in ("not", "="):
                term, value = part.args if part.op == "=" else (part.args[0], False)  # type: ignore[assignment]
            if isinstance(term, Term) and isinstance(term.op, Symbol):
                is_whole = list(term.args) == list(variables) and not isinstance(value, Term)
                if is_whole and self._symbols.get(term.op.name) is term.op:
                    self._known.literals[term.op.name] = value

    def _scalar(self, path: str, sort: Sort, keys: Sequence[Scalar]) -> Scalar:
        if path in self._literals:
            return self._literals[path]
        if path not in self._symbols:
            self._symbols[path] = Symbol(path, tuple(map(sort_of, keys)), sort)
        return self._symbols[path](*keys)

    def value(self, of: Type, path: str, keys: tuple[Scalar, ...] = ()) -> Symbolic:
        if of.kind in BLANKS:
            return self._scalar(path, sort_of(BLANKS[of.kind]), keys)
        if of.kind == "Set":
            return self._set(of.parts[0], path, keys)
        if of.kind == "Seq":
            item = of.parts[0]
            length = self._length(f"{path}!length", keys)
            return sequence(length, lambda n: self.value(item, f"{path}!at", (*keys, n)))
        if of.kind == "Function":
            key, result = of.parts
            return Map(
                self._set(key, f"{path}!keys", keys),
                lambda k: self.value(result, f"{path}!at", (*keys, *(leaves(k) or ()))),
            )
        names = of.fields or range(len(of.parts))
        parts = [self.value(t, f"{path}.{n}", keys) for n, t in zip(names, of.parts, strict=True)]
        return dict(zip(of.fields, parts, strict=True)) if of.fields else tuple_of(parts)

    def _length(self, path: str, keys: tuple[Scalar, ...]) -> Scalar:
        length = self._scalar(path, "Int", keys)
        symbol = length.op if isinstance(length, Term) else None
        if isinstance(symbol, Symbol) and not scope.current.is_small:
            variables = [variable(n, sort) for n, sort in enumerate(symbol.domain)]
            symbol.axiom = forall(variables, at_most(0, symbol(*variables)))
        return length

    def _set(self, member: Type, path: str, keys: tuple[Scalar, ...]) -> Set:
        def has(value: Symbolic) -> Scalar:
            return self._scalar(path, "Bool", (*keys, *(leaves(value) or ())))

        def pick(unknowns: list[Term]) -> Member:
            unknowns.append(is_member := scope.unknown("member", "Bool"))
            return is_member, self.value(member, scope.unique(path), scope.current.bound)

        if self._literals.get(path) is False:
            return EMPTY
        if path in self._members:
            return Listed((has(value), value) for value in self._known.members[path].values())
        if scope.current.is_small and not self._is_learning:
            slots = (f"{path}!{n}" for n in range(MOST_MEMBERS))
            return Listed(
                (self._scalar(f"{slot}!used", "Bool", keys), self.value(member, slot, keys))
                for slot in slots
            )
        if (sample := _sample(member)) is None:
            return Opaque(path, pick)
        return _Stored(sample, has, path, self._known)


class _Stored(Where):
    def __init__(self, sample: Symbolic, test: Test, path: str, known: Known) -> None:
        super().__init__(sample, test)
        self._path, self._learnt = path, known.members

    def is_subset(self, other: Set) -> Scalar:
        if scope.current.is_small and (members := other.listed()) is not None:
            values = [value for _, value in members]
            if not any(isinstance(leaf, Term) for v in values for leaf in leaves(v) or ()):
                self._learnt.setdefault(self._path, {}).update({identity(v): v for v in values})
        return super().is_subset(other)
