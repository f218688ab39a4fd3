"""Sets as their tests and their quantifiers. The solver never sees one."""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from realmcheck.engines.smt.symbolic import scope
from realmcheck.engines.smt.symbolic.arithmetic import (
    add,
    at_most,
    below,
    line_in,
    quotient,
    remainder,
    subtract,
)
from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Term,
    Untranslatable,
    all_of,
    and_,
    any_of,
    cases_of,
    eq,
    implies,
    is_cases,
    ite,
    not_,
    or_,
    sort_of,
    typed,
)
from realmcheck.engines.smt.symbolic.values import (
    Compound,
    Symbolic,
    equal,
    identity,
    leaves,
    merged,
    shape_of,
    shaped_like,
)

Test: TypeAlias = Callable[[Symbolic], Scalar]
# A value, and the condition under which it is a member.
Member: TypeAlias = tuple[Scalar, Symbolic]

NONE: Member = False, None

# A longer range is quantified over, not listed.
MOST_LISTED = 24
# In a search for an example, no range with unknown ends is longer.
MOST_IN_EXAMPLE = 4
# Nor has a long list of unknown members more than these, or nested UNIONs would multiply them.
MOST_KEPT = 4


class Set(Compound):
    def contains(self, value: Symbolic) -> Scalar:
        return scope.unchecked(lambda: self.some(lambda member: equal(value, member)))

    @abstractmethod
    def every(self, test: Test) -> Scalar: ...

    @abstractmethod
    def picked(self, unknowns: list[Term]) -> Member:
        """It is made of new unknowns, which are added to the list. They can make it any member."""

    def listed(self) -> Sequence[Member] | None:
        return None

    def sample(self) -> Symbolic:
        """A value with the members' shape, if `contains` needs no quantifier."""
        return None

    def examples(self) -> Sequence[Symbolic]:
        """Values that may be members, and that the solver would not think of trying."""
        return ()

    def some(self, test: Test) -> Scalar:
        return not_(self.every(lambda member: not_(test(member))))

    def every_with_examples(self, test: Test) -> Scalar:
        tried = (implies(self.contains(value), test(value)) for value in self.examples())
        return and_(scope.unchecked(lambda: all_of(tried)), self.every(test))

    def is_empty(self) -> Scalar:
        return self.every_with_examples(lambda _: False)

    def is_subset(self, other: "Set") -> Scalar:
        return True if self is other else self.every(other.contains)

    def equals(self, other: Symbolic) -> Scalar:
        if as_set(other).listed() == [] or self.listed() == []:
            return and_(self.is_empty(), other.is_empty())
        return and_(self.is_subset(other), other.is_subset(self))

    def or_else(self, condition: Term, other: Symbolic) -> "Set":
        ours, theirs = self.listed(), as_set(other).listed()
        if ours is not None and theirs is not None and len(ours) == len(theirs) == 1:
            [(yes, one)], [(no, another)] = ours, theirs
            if leaves(one) is not None and shape_of(one) == shape_of(another):
                return Listed([(ite(condition, yes, no), merged(condition, one, another))])
        return union([guarded(condition, self), guarded(not_(condition), other)])


def as_set(value: Symbolic) -> Set:
    if not isinstance(value, Set):
        raise Untranslatable("a set is needed here")
    return value


class Listed(Set):
    def __init__(self, members: Iterable[Member]) -> None:
        found: dict[object, Member] = {}
        for condition, value in members:
            if condition is not False:
                earlier, _ = found.get(key := identity(value), (False, None))
                found[key] = _joined(earlier, condition), value
        self._members = list(found.values())

    def listed(self) -> Sequence[Member]:
        return self._members

    def examples(self) -> Sequence[Symbolic]:
        return [value for _, value in self._members]

    def every(self, test: Test) -> Scalar:
        return all_of([_if_member(member, test) for member in self._members])

    def every_with_examples(self, test: Test) -> Scalar:
        return self.every(test)

    def picked(self, unknowns: list[Term]) -> Member:
        is_member, value = one_of(self._members, unknowns)
        if len(self._members) <= MOST_KEPT:
            return is_member, value
        # Or each use of a field would be worked out for every member.
        links: list[Scalar] = []
        named = _named(value, unknowns, links)
        return and_(is_member, *links), named


def _named(value: Symbolic, unknowns: list[Term], links: list[Scalar]) -> Symbolic:
    if isinstance(value, dict):
        return {name: _named(part, unknowns, links) for name, part in value.items()}
    if not isinstance(value, Term):
        return value
    unknowns.append(name := scope.unknown("field", value.sort))
    links.append(eq(name, value))
    if not value.is_cases:
        return name
    result, *others = cases_of(value)
    for case in others:
        result = ite(eq(name, case), case, result)
    return result


def _joined(one: Scalar, another: Scalar) -> Scalar:
    """A set that is the same on both sides of a conditional keeps its conditions."""
    if isinstance(one, Term) and isinstance(another, Term) and one.op == another.op == "and":
        (first, *ours), (second, *theirs) = one.args, another.args
        if first is not_(second) and ours == theirs:
            return all_of(ours)
    return or_(one, another)


def _if_member(member: Member, test: Test) -> Scalar:
    condition, value = member
    claim = scope.provided(condition, lambda: test(value))
    return True if claim is None else implies(condition, claim)


def one_of(members: Sequence[Member], unknowns: list[Term]) -> Member:
    if len(members) < 2:
        return members[0] if members else NONE
    unknowns.append(first := scope.unknown("first", "Bool"))
    half = len(members) // 2
    (yes, one), (no, another) = one_of(members[:half], unknowns), one_of(members[half:], unknowns)
    return ite(first, yes, no), merged(first, one, another)


EMPTY = Listed([])


def enumerated(values: Iterable[Symbolic]) -> Listed:
    return Listed((True, value) for value in values)


class Where(Set):
    """All values of some shape that pass a test."""

    def __init__(self, sample: Symbolic, test: Test, examples: Sequence[Symbolic] = ()) -> None:
        self._sample, self._test, self._examples = sample, test, examples
        self._sorts = [sort_of(leaf) for leaf in leaves(sample) or ()]
        self._known: dict[object, Scalar] = {}

    def sample(self) -> Symbolic:
        return self._sample

    def examples(self) -> Sequence[Symbolic]:
        return self._examples

    def contains(self, value: Symbolic) -> Scalar:
        if leaves(value) is None or shape_of(value) != shape_of(self._sample):
            raise Untranslatable("a set is asked about a value of another type")
        if (key := (identity(value), scope.current.bound)) not in self._known:
            for leaf, sort in zip(leaves(value) or (), self._sorts, strict=True):
                typed(leaf, sort)
            self._known[key] = scope.collected(lambda: self._test(value))[0] or False
        return self._known[key]

    def every(self, test: Test) -> Scalar:
        def claim(variables: Sequence[Term]) -> Scalar:
            value = shaped_like(self._sample, iter(variables))
            return _if_member((self.contains(value), value), test)

        return scope.for_all(self._sorts, claim)

    def picked(self, unknowns: list[Term]) -> Member:
        scalars = [scope.unknown("member", sort) for sort in self._sorts]
        unknowns += scalars
        value = shaped_like(self._sample, iter(scalars))
        return self.contains(value), value


class Interval(Where):
    def __init__(self, low: Scalar, high: Scalar) -> None:
        super().__init__(0, lambda n: and_(at_most(low, n), at_most(n, high)), [low])
        self.low, self.high = low, high

    def listed(self) -> Sequence[Member] | None:
        gap = subtract(self.high, self.low)
        if isinstance(gap, int):
            is_short = gap < MOST_LISTED or (scope.current.is_small and gap < MOST_LISTED**2)
            return [(True, add(self.low, n)) for n in range(gap + 1)] if is_short else None
        if not scope.current.is_small:
            return None
        longest = 1 + max(map(int, cases_of(gap))) if is_cases(gap) else MOST_LISTED + 1  # type: ignore[arg-type]
        count = longest if longest <= MOST_LISTED else MOST_IN_EXAMPLE
        scope.need(below(gap, count))
        return [(at_most(n, gap), add(self.low, n)) for n in range(count)]

    def every(self, test: Test) -> Scalar:
        members = self.listed()
        return super().every(test) if members is None else Listed(members).every(test)


class Gathered(Set):
    """UNION {part(x) : x \\in source}"""

    def __init__(self, source: Set, part: Callable[[Symbolic], Set]) -> None:
        self._source, self._part_if_defined = source, part

    def _part(self, value: Symbolic) -> Set:
        return scope.collected(lambda: self._part_if_defined(value))[0] or EMPTY

    def contains(self, value: Symbolic) -> Scalar:
        return scope.unchecked(lambda: self._source.some(lambda x: self._part(x).contains(value)))

    def every(self, test: Test) -> Scalar:
        return self._source.every(lambda value: self._part(value).every(test))

    def is_empty(self) -> Scalar:
        return self._source.every_with_examples(lambda value: self._part(value).is_empty())

    def picked(self, unknowns: list[Term]) -> Member:
        outer, value = self._source.picked(unknowns)
        inner, member = (EMPTY if value is None else self._part(value)).picked(unknowns)
        return and_(outer, inner), member


class Joined(Set):
    def __init__(self, parts: Sequence[Set]) -> None:
        self._parts = parts

    def contains(self, value: Symbolic) -> Scalar:
        return any_of(part.contains(value) for part in self._parts)

    def every(self, test: Test) -> Scalar:
        return all_of([part.every(test) for part in self._parts])

    def is_empty(self) -> Scalar:
        return all_of([part.is_empty() for part in self._parts])

    def picked(self, unknowns: list[Term]) -> Member:
        return one_of([part.picked(unknowns) for part in self._parts], unknowns)


class Opaque(Set):
    """Its members have sets or functions in them, so all that a step can do is take any one."""

    def __init__(self, name: str, pick: Callable[[list[Term]], Member]) -> None:
        self._name, self._pick = name, pick

    def every(self, test: Test) -> Scalar:
        raise Untranslatable(
            f"this quantifies over {self._name}, whose members have sets or functions in them"
        )

    def picked(self, unknowns: list[Term]) -> Member:
        return self._pick(unknowns)

    def gathered(self, part: Callable[[Symbolic], Set]) -> "Opaque":
        def pick(unknowns: list[Term]) -> Member:
            outer, value = self._pick(unknowns)
            inner, member = scope.provided(outer, lambda: part(value).picked(unknowns)) or NONE
            return and_(outer, inner), member

        return Opaque(self._name, pick)


def union(sets: Iterable[Set]) -> Set:
    parts = [part for part in sets if part.listed() != []]
    if len(parts) == 1:
        return parts[0]
    lists = [part.listed() for part in parts]
    if None not in lists:
        return Listed(itertools.chain.from_iterable(members or () for members in lists))
    joined = Joined(parts)
    sample = next((s for part in parts if (s := part.sample()) is not None), None)
    examples = {identity(value): value for part in parts for value in part.examples()}
    # One quantifier over all of it, or nested ones would multiply its parts.
    return joined if sample is None else Where(sample, joined.contains, list(examples.values()))


def filtered(source: Set, test: Test) -> Set:
    if (members := source.listed()) is not None:
        return Listed([(and_(c, _if_member((c, value), test)), value) for c, value in members])
    if isinstance(source, Opaque):
        return source.gathered(lambda value: Listed([(test(value), value)]))
    source.every(test)  # For what the test needs.
    return _lazily_filtered(source, test)


def _lazily_filtered(source: Set, test: Test) -> Set:
    if (sample := source.sample()) is None:
        return Gathered(source, lambda value: Listed([(test(value), value)]))

    def passes(value: Symbolic) -> Scalar:
        inside = source.contains(value)
        return inside is not False and and_(inside, test(value))

    return Where(sample, passes, source.examples())


def guarded(condition: Scalar, source: Set) -> Set:
    if condition is True:
        return source
    if (members := scope.provided(condition, source.listed)) is not None:
        return Listed((and_(condition, c), value) for c, value in members)
    return EMPTY if condition is False else _lazily_filtered(source, lambda _: condition)


def _shortened(whole: Set) -> Set:
    members = whole.listed() or ()
    scalars = [leaves(value) for _, value in members]
    if len(members) <= 2 * MOST_KEPT or None in scalars or any(c is True for c, _ in members):
        return whole
    if not all(any(isinstance(leaf, Term) for leaf in each or ()) for each in scalars):
        return whole
    kept: list[Member] = [NONE] * MOST_KEPT
    overflows = []
    for condition, value in members:
        overflows.append(and_(condition, kept[-1][0]))
        pushed = [(True, value), *kept[:-1]]
        kept = [
            (ite(condition, new[0], old[0]), merged(condition, new[1], old[1]))
            for new, old in zip(pushed, kept, strict=True)
        ]
    scope.need(not_(any_of(overflows)))
    return Listed(kept)


def gathered(source: Set, part: Callable[[Symbolic], Set], *, is_union: bool = False) -> Set:
    if (members := source.listed()) is not None:
        parts = [(c, scope.provided(c, lambda v=value: part(v))) for c, value in members]  # type: ignore[misc]
        whole = union(guarded(c, each) for c, each in parts if each is not None)
        return _shortened(whole) if scope.current.is_small and is_union else whole
    if isinstance(source, Opaque):
        return source.gathered(part)
    source.every(lambda value: part(value) is not None)  # For what each part needs.
    return Gathered(source, part)


def image(source: Set, function: Callable[[Symbolic], Symbolic]) -> Set:
    if source.listed() is None and type(source.sample()) is int:
        lines: list[tuple[int, Scalar] | None] = []

        def note_line(n: Term) -> bool:
            lines.append(line_in(n, function(n)))
            return True

        source.every(note_line)
        if lines and lines[0]:
            return _linear_image(source, *lines[0])
    return gathered(source, lambda value: enumerated([function(value)]))


def _linear_image(source: Set, factor: int, shift: Scalar) -> Set:
    """With no quantifier, since the solver finds no instance of a fact about `root + n`."""
    if isinstance(source, Interval) and factor == 1:
        return Interval(add(source.low, shift), add(source.high, shift))

    def has(number: Scalar) -> Scalar:
        scaled = subtract(number, shift)
        return and_(eq(remainder(scaled, factor), 0), source.contains(quotient(scaled, factor)))

    return Where(0, has, [add(shift, n, factor) for n in source.examples()])
