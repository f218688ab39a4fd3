"""The built-in and standard operators that evaluate all of their operands."""

from collections.abc import Callable

from realmcheck.engines.smt.symbolic import arithmetic, choice, maps, scope, spaces
from realmcheck.engines.smt.symbolic.arithmetic import at_most, below
from realmcheck.engines.smt.symbolic.maps import Map, as_map, length_of, tuple_of
from realmcheck.engines.smt.symbolic.sets import (
    MOST_IN_EXAMPLE,
    Interval,
    Set,
    Where,
    as_set,
    enumerated,
    filtered,
    gathered,
    union,
)
from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Untranslatable,
    and_,
    eq,
    is_cases,
    ite,
    not_,
    typed,
)
from realmcheck.engines.smt.symbolic.values import Symbolic, equal


def _factor(number: Scalar) -> Scalar:
    """In an example it is one of a few, since the solver is lost with a product of unknowns."""
    if is_cases(number) or not scope.current.is_small:
        return number
    scope.need(and_(at_most(0, number), at_most(number, MOST_IN_EXAMPLE)))
    cases: Scalar = 0
    for n in range(MOST_IN_EXAMPLE, 0, -1):
        cases = ite(eq(number, n), n, cases)
    return cases


def _product(left: Scalar, right: Scalar) -> Scalar:
    return arithmetic.multiply(left, right if is_cases(left) else _factor(right))


def _dividing(divide: Callable[[Scalar, Scalar], Scalar]) -> Callable[[Scalar, Scalar], Scalar]:
    def checked(dividend: Scalar, divisor: Scalar) -> Scalar:
        scope.need(below(0, divisor))
        return divide(dividend, _factor(divisor))

    return checked


def _power(base: Scalar, exponent: Scalar) -> Scalar:
    if not isinstance(base, int):
        scope.need(at_most(0, exponent))
        return scope.unknown("power", "Int")
    exponent, greatest = _factor(exponent), arithmetic.greatest_exponent(base)
    scope.need(and_(at_most(0, exponent), at_most(exponent, greatest)))
    scope.need(base != 0 or not_(eq(exponent, 0)))
    return arithmetic.power(base, exponent)


def applied(function: Symbolic, key: Symbolic) -> Symbolic:
    if not isinstance(function, dict):
        return as_map(function).applied(key)
    if not isinstance(key, str):
        raise Untranslatable("a record's field must be written out")
    scope.need(key in function)
    return function[key]


def _domain(function: Symbolic) -> Set:
    return enumerated(function) if isinstance(function, dict) else as_map(function).domain


def _intersection(one: Symbolic, another: Symbolic) -> Set:
    if as_set(another).listed() is not None:
        one, another = another, one
    return filtered(as_set(one), another.contains)


def _tail(items: Symbolic) -> Map:
    scope.need(below(0, length_of(items)))
    return maps.subsequence(items, 2, length_of(items))


STRICT: dict[str, Callable[..., Symbolic]] = {
    "TRUE": lambda: True,
    "FALSE": lambda: False,
    "BOOLEAN": lambda: enumerated([False, True]),
    "STRING": lambda: Where("", lambda _: True),
    "Int": lambda: Where(0, lambda _: True, [0]),
    "Nat": lambda: Where(0, lambda n: at_most(0, n), [0]),
    "\\lnot": lambda a: not_(typed(a, "Bool")),
    "\\equiv": lambda a, b: eq(typed(a, "Bool"), b),
    "=": equal,
    "/=": lambda a, b: not_(equal(a, b)),
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "-.": lambda a: arithmetic.subtract(0, a),
    "*": _product,
    "\\div": _dividing(arithmetic.quotient),
    "%": _dividing(arithmetic.remainder),
    "^": _power,
    "<": below,
    ">": lambda a, b: below(b, a),
    "\\leq": at_most,
    "\\geq": lambda a, b: at_most(b, a),
    "..": lambda a, b: Interval(typed(a, "Int"), typed(b, "Int")),
    "$SetEnumerate": lambda *members: enumerated(members),
    "\\in": lambda a, b: as_set(b).contains(a),
    "\\notin": lambda a, b: not_(as_set(b).contains(a)),
    "\\subseteq": lambda a, b: as_set(a).is_subset(as_set(b)),
    "\\union": lambda a, b: union([as_set(a), as_set(b)]),
    "\\intersect": _intersection,
    "\\": lambda a, b: filtered(as_set(a), lambda member: not_(as_set(b).contains(member))),
    "UNION": lambda a: gathered(as_set(a), as_set, is_union=True),
    "SUBSET": lambda a: spaces.subsets(as_set(a)),
    "$SetOfFcns": lambda a, b: spaces.functions(as_set(a), as_set(b)),
    "$CartesianProd": lambda *factors: spaces.tuples(list(map(as_set, factors))),
    "Seq": lambda a: spaces.sequences(as_set(a)),
    "Cardinality": lambda a: choice.cardinality(as_set(a)),
    "Least": lambda a: choice.extreme(as_set(a), 1),
    "Greatest": lambda a: choice.extreme(as_set(a), -1),
    "$RcdSelect": applied,
    "$FcnApply": applied,
    "DOMAIN": _domain,
    ":>": lambda key, value: Map(enumerated([key]), lambda _: value),
    "@@": maps.overriding,
    "$Tuple": lambda *items: tuple_of(items),
    "Len": length_of,
    "Head": lambda a: as_map(a).applied(1),
    "Tail": _tail,
    "Append": lambda a, item: maps.concatenated(a, tuple_of([item])),
    "\\o": maps.concatenated,
    "SubSeq": maps.subsequence,
    "TLCEval": lambda a: a,
    "ToString": lambda _: scope.unknown("string", "Str"),
}
