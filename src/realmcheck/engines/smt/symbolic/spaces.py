"""The sets that types are written with: of records, tuples, subsets, functions and sequences."""

import itertools
import math
from collections.abc import Callable, Sequence

from realmcheck.engines.smt.symbolic import scope
from realmcheck.engines.smt.symbolic.maps import Map, as_map, function_on, length_of, tuple_of
from realmcheck.engines.smt.symbolic.sets import (
    Listed,
    Member,
    Set,
    Test,
    Where,
    as_set,
    enumerated,
    filtered,
    gathered,
)
from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Symbol,
    Term,
    Untranslatable,
    all_of,
    and_,
    sort_of,
)
from realmcheck.engines.smt.symbolic.values import Symbolic, leaves, shaped_like

_MOST_COMBINATIONS = 4096


def _sample_of(members: Set) -> Symbolic:
    listed = members.listed()
    return listed[0][1] if listed and leaves(listed[0][1]) is not None else members.sample()


def _is_plain(members: Set) -> bool:
    return _sample_of(members) is not None


def _product(
    factors: Sequence[Set],
    built: Callable[[Sequence[Symbolic]], Symbolic],
    parts: Callable[[Symbolic], Sequence[Symbolic]],
) -> Set:
    lists = [members for factor in factors if (members := factor.listed()) is not None]
    if [] in lists or (
        len(lists) == len(factors) and math.prod(map(len, lists)) <= _MOST_COMBINATIONS
    ):
        return Listed(
            (all_of(c for c, _ in members), built([value for _, value in members]))
            for members in itertools.product(*lists)
        )

    def test(value: Symbolic) -> Scalar:
        return all_of(f.contains(part) for f, part in zip(factors, parts(value), strict=True))

    if all(map(_is_plain, factors)):
        return Where(built(list(map(_sample_of, factors))), test)

    def from_(chosen: list[Symbolic]) -> Set:
        if len(chosen) == len(factors):
            return enumerated([built(chosen)])
        return gathered(factors[len(chosen)], lambda value: from_([*chosen, value]))

    return _Space("records or tuples that hold sets or functions", test, lambda: from_([]))


def records(fields: dict[str, Set]) -> Set:
    def parts(record: Symbolic) -> Sequence[Symbolic]:
        if not isinstance(record, dict) or record.keys() != fields.keys():
            raise Untranslatable("a set of records is asked about a value of another type")
        return [record[name] for name in fields]

    return _product(list(fields.values()), lambda vs: dict(zip(fields, vs, strict=True)), parts)


def tuples(factors: Sequence[Set]) -> Set:
    def parts(value: Symbolic) -> Sequence[Symbolic]:
        if len(items := as_map(value).parts() or ()) != len(factors):
            raise Untranslatable("a set of tuples is asked about a value of another type")
        return items

    return _product(factors, tuple_of, parts)


class _Space(Set):
    """It has a test of its own, since no variable can range over its members."""

    def __init__(
        self,
        kind: str,
        test: Test,
        spelt_out: Callable[[], Set | None] = lambda: None,
        pick: Callable[[list[Term]], Symbolic] | None = None,
    ) -> None:
        self._kind, self._test, self._spelt_out, self._pick = kind, test, spelt_out, pick

    def _members(self) -> Set:
        if (members := self._spelt_out()) is None:
            raise Untranslatable(f"this quantifies over {self._kind}")
        return members

    def contains(self, value: Symbolic) -> Scalar:
        return self._test(value)

    def every(self, test: Test) -> Scalar:
        return self._members().every(test)

    def picked(self, unknowns: list[Term]) -> Member:
        if not self._pick:
            return self._members().picked(unknowns)
        value = self._pick(unknowns)
        return self.contains(value), value


def _unknown_function(name: str, result: Symbolic) -> Callable[[Symbolic], Symbolic]:
    bound, stem = scope.current.bound, scope.unique(name)
    symbols: list[Symbol] = []

    def value(key: Symbolic) -> Symbolic:
        if (keys := leaves(key)) is None:
            raise Untranslatable("this chooses among sets of sets or of functions")
        arguments = (*bound, *keys)
        if not symbols:
            sorts = tuple(map(sort_of, arguments))
            parts = enumerate(leaves(result) or ())
            symbols.extend(Symbol(f"{stem}.{n}", sorts, sort_of(part)) for n, part in parts)
        return shaped_like(result, (symbol(*arguments) for symbol in symbols))

    return value


def subsets(whole: Set) -> Set:
    def spelt_out() -> Set | None:
        members = whole.listed()
        if members is None or 2 ** len(members) > _MOST_COMBINATIONS:
            return None
        choices = itertools.product([False, True], repeat=len(members))
        return enumerated(Listed(itertools.compress(members, choice)) for choice in choices)

    return _Space(
        "the subsets of a set of any size",
        lambda value: as_set(value).is_subset(whole),
        spelt_out,
        lambda _: filtered(whole, _unknown_function("subset", True)),
    )


def _into(function: Map, values: Set) -> Scalar:
    def fits(key: Symbolic) -> Scalar:
        return (value := function.at(key)) is None or values.contains(value)

    return function.domain.every(fits)


def functions(keys: Set, values: Set) -> Set:
    def test(function: Symbolic) -> Scalar:
        return and_(as_map(function).domain.equals(keys), _into(function, values))

    def pick(_: list[Term]) -> Symbolic:
        if not _is_plain(values):
            raise Untranslatable("this chooses among functions whose values are sets or functions")
        return function_on(keys, _unknown_function("function", _sample_of(values)))

    return _Space("a set of functions", test, pick=pick)


def sequences(items: Set) -> Set:
    def test(value: Symbolic) -> Scalar:
        length_of(value)
        return _into(value, items)

    return _Space("a set of sequences", test)
