"""What a set's members decide together: a choice among them, the least, and their number."""

from realmcheck.engines.smt.symbolic import scope
from realmcheck.engines.smt.symbolic.arithmetic import LARGEST, add, at_most, multiply
from realmcheck.engines.smt.symbolic.sets import Set, filtered
from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Term,
    and_,
    any_of,
    eq,
    implies,
    ite,
    not_,
    or_,
)
from realmcheck.engines.smt.symbolic.values import Symbolic, defined, equal


def chosen(candidates: Set) -> Symbolic:
    """Any member, so what is proved holds whichever one CHOOSE gives."""
    is_empty = candidates.is_empty()
    scope.need(not_(is_empty))
    unknowns: list[Term] = []
    is_member, value = candidates.picked(unknowns)
    scope.know(unknowns, or_(is_empty, is_member))
    return defined(value)


def extreme(numbers: Set, sign: int) -> Scalar:
    """The least with a sign of 1, and the greatest with -1."""

    def precedes(one: Scalar, another: Scalar) -> Scalar:
        return at_most(multiply(sign, one), multiply(sign, another))

    scope.need(not_(numbers.is_empty()))
    if (members := numbers.listed()) is not None:
        found, best = members[0]
        for condition, value in members[1:]:
            best = ite(and_(condition, or_(not_(found), precedes(value, best))), value, best)
            found = or_(found, condition)
        return best  # type: ignore[no-any-return]

    # Only a set that has a bound is sure to have such a member.
    def is_bounded(number: Scalar) -> Scalar:
        return precedes(-sign * LARGEST, number)

    scope.need(numbers.every(is_bounded))
    bounded = filtered(numbers, is_bounded)
    result = scope.unknown("extreme", "Int")
    is_first = bounded.every_with_examples(lambda number: precedes(result, number))
    scope.know([result], and_(or_(bounded.is_empty(), bounded.contains(result)), is_first))
    return result


def cardinality(counted: Set) -> Scalar:
    """Of a set that cannot be listed, it is known only whether this is zero."""
    if (members := counted.listed()) is None:
        count = scope.unknown("cardinality", "Int")
        is_empty = counted.is_empty()
        scope.know([count], and_(at_most(0, count), eq(eq(count, 0), is_empty)))
        return count
    total: Scalar = 0
    for n, (condition, value) in enumerate(members):
        is_repeat = any_of(and_(c, equal(value, earlier)) for c, earlier in members[:n])
        total = add(total, ite(implies(condition, is_repeat), 0, 1))
    return total
