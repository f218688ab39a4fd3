"""Functions and sequences, as their domains and the means to apply them."""

from collections.abc import Callable, Sequence

from realmcheck.engines.smt.symbolic import scope
from realmcheck.engines.smt.symbolic.arithmetic import add, at_most, greater_of, subtract
from realmcheck.engines.smt.symbolic.sets import Interval, Set, union
from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Term,
    Untranslatable,
    and_,
    eq,
    implies,
    is_cases,
    ite,
)
from realmcheck.engines.smt.symbolic.values import (
    Compound,
    Symbolic,
    defined,
    either,
    equal,
    identity,
    leaves,
    merged,
)


class Map(Compound):
    def __init__(
        self, domain: Set, value: Callable[[Symbolic], Symbolic], length: Scalar | None = None
    ) -> None:
        self.domain, self._value = domain, value
        # If it is known to be a sequence.
        self.length = 0 if length is None and scope.unchecked(domain.listed) == [] else length
        self._known: dict[object, Symbolic] = {}
        # It was made under no quantifier, so it depends on no bound variable.
        self.is_closed = not scope.current.bound

    def at(self, key: Symbolic) -> Symbolic:
        """Outside the domain, this is anything or None."""
        if leaves(key) is None:
            raise Untranslatable("the key of a function has a set or a function in it")
        if (known := (identity(key), scope.current.bound)) not in self._known:
            is_outside = scope.unchecked(lambda: self.domain.contains(key)) is False
            found = None if is_outside else scope.collected(lambda: self._value(key))[0]
            self._known[known] = found
        return self._known[known]

    def applied(self, key: Symbolic) -> Symbolic:
        scope.need(self.domain.contains(key))
        if (value := self.at(key)) is None:
            scope.need(False)
        return value

    def parts(self) -> Sequence[Symbolic] | None:
        if not isinstance(self.length, int) or not self.length:
            return None
        items = [self.at(n + 1) for n in range(self.length)]
        return None if any(item is None for item in items) else items

    def with_parts(self, parts: Sequence[Symbolic]) -> "Map":
        return tuple_of(parts)

    def equals(self, other: Symbolic) -> Scalar:
        if self.length is not None and as_map(other).length is not None:
            same_keys = eq(self.length, other.length)
            keys = other.domain if is_cases(other.length) else self.domain
        else:
            same_keys, keys = self.domain.equals(as_map(other).domain), self.domain

        def agree(key: Symbolic) -> Scalar:
            ours, theirs = self.at(key), other.at(key)
            return ours is None or theirs is None or equal(ours, theirs)

        same_values = scope.provided(same_keys, lambda: keys.every(agree))
        return same_values is not None and and_(same_keys, same_values)

    def or_else(self, condition: Term, other: Symbolic) -> "Map":
        def value(key: Symbolic) -> Symbolic:
            return merged(condition, self.at(key), other.at(key))

        if self.length is not None and as_map(other).length is not None:
            return sequence(ite(condition, self.length, other.length), value)
        return Map(merged(condition, self.domain, as_map(other).domain), value)


def as_map(value: Symbolic) -> Map:
    if not isinstance(value, Map):
        raise Untranslatable("a function is needed here")
    return value


def length_of(value: Symbolic) -> Scalar:
    if (length := as_map(value).length) is None:
        raise Untranslatable("this function is not known to be a sequence")
    return length


def sequence(length: Scalar, item: Callable[[Scalar], Symbolic]) -> Map:
    return Map(Interval(1, length), item, length)


def tuple_of(items: Sequence[Symbolic]) -> Map:
    def item(index: Scalar) -> Symbolic:
        if isinstance(index, int):
            return items[index - 1]
        found = None
        for n, each in enumerate(items, start=1):
            found = merged(eq(index, n), each, found)
        return found

    return sequence(len(items), item)


def function_on(domain: Set, value: Callable[[Symbolic], Symbolic]) -> Map:
    domain.every(lambda key: value(key) is not None)  # For what each value needs.
    if isinstance(domain, Interval) and domain.low == 1:
        return sequence(greater_of(0, domain.high), value)
    return Map(domain, value)


def overriding(first: Symbolic, second: Symbolic) -> Symbolic:
    """first @@ second"""
    if isinstance(first, dict) and isinstance(second, dict):
        return second | first
    domain = union([as_map(first).domain, as_map(second).domain])
    return Map(domain, lambda k: merged(first.domain.contains(k), first.at(k), second.at(k)))


def changed(function: Map, key: Symbolic, change: Callable[[Symbolic], Symbolic]) -> Map:
    """[function EXCEPT ![key] = ...], which changes nothing outside the domain."""
    new = scope.provided(function.domain.contains(key), lambda: change(defined(function.at(key))))

    def value(other: Symbolic) -> Symbolic:
        return merged(equal(other, key), new, function.at(other))

    return Map(function.domain, value, function.length)


def concatenated(first: Map, second: Map) -> Map:
    before, after = length_of(first), length_of(second)
    if before == 0 or after == 0:
        return second if before == 0 else first

    def item(n: Scalar) -> Symbolic:
        return either(
            at_most(n, before), lambda: first.at(n), lambda: second.at(subtract(n, before))
        )

    return sequence(add(before, after), item)


def subsequence(whole: Map, first: Scalar, last: Scalar) -> Map:
    inside = and_(at_most(1, first), at_most(last, length_of(whole)))
    scope.need(implies(at_most(first, last), inside))
    skipped = subtract(first, 1)
    return sequence(greater_of(0, subtract(last, skipped)), lambda n: whole.at(add(n, skipped)))
