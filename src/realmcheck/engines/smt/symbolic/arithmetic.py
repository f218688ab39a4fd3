"""Integer terms. Sums are kept flat, and products with a choice of literals are taken by cases."""

from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Term,
    by_cases,
    eq,
    is_cases,
    ite,
    made,
    typed,
)

LARGEST = 2**64


def _summands(value: Scalar) -> tuple[int, dict[Scalar, int]]:
    if not isinstance(value, Term):
        return int(value), {}
    if value.op == "+":
        return value.detail[0], dict(zip(value.args, value.detail[1:], strict=True))
    return 0, {value: 1}


def _sum(constant: int, summands: dict[Scalar, int]) -> Scalar:
    parts = {term: factor for term, factor in summands.items() if factor}
    if not parts:
        return constant
    if len(parts) == 1:
        [(term, factor)] = parts.items()
        if (constant, factor) == (0, 1):
            return term
        if is_cases(term):
            return by_cases(term, lambda case: constant + factor * case)
    return made("+", tuple(parts), "Int", (constant, *parts.values()))


def add(left: Scalar, right: Scalar, factor: int = 1) -> Scalar:
    """left + factor * right"""
    constant, summands = _summands(typed(left, "Int"))
    other, added = _summands(typed(right, "Int"))
    for term, times in added.items():
        summands[term] = summands.get(term, 0) + factor * times
    return _sum(constant + factor * other, summands)


def subtract(left: Scalar, right: Scalar) -> Scalar:
    return add(left, right, -1)


def multiply(left: Scalar, right: Scalar) -> Scalar:
    for factor, other in (left, right), (right, left):
        if type(factor) is int:
            return add(0, other, factor)
    for factor, other in (left, right), (right, left):
        if is_cases(typed(factor, "Int")):
            return by_cases(factor, lambda case, other=other: add(0, other, case))  # type: ignore[misc]
    return made("*", (left, right), "Int")


def quotient(left: Scalar, right: Scalar) -> Scalar:
    """TLA+ and SMT-LIB agree for a positive divisor, which the caller requires."""
    typed(left, "Int"), typed(right, "Int")
    if isinstance(right, Term):
        if right.is_cases:
            return by_cases(right, lambda case: quotient(left, case))
        return made("div", (left, right), "Int")
    divisor = int(right)
    if divisor <= 1:
        return left
    if is_cases(left):
        return by_cases(left, lambda case: case // divisor)
    if isinstance(left, Term) and left.op == "div" and isinstance(left.args[1], int):
        return quotient(left.args[0], left.args[1] * divisor)
    # The solver does far better if equal quotients are also written alike.
    constant, summands = _summands(left)
    whole = {term: n // divisor for term, n in summands.items() if n % divisor == 0}
    if not whole:
        return made("div", (left, divisor), "Int")
    rest = _sum(constant, {term: n for term, n in summands.items() if term not in whole})
    return add(_sum(0, whole), quotient(rest, divisor))


def remainder(left: Scalar, right: Scalar) -> Scalar:
    if is_cases(right):
        return by_cases(right, lambda case: add(left, quotient(left, case), -case))
    return made("mod", (typed(left, "Int"), typed(right, "Int")), "Int")


def greatest_exponent(base: int) -> int:
    return next(n for n in range(65) if abs(base) ** (n + 1) > LARGEST or n == 64)


def power(base: int, exponent: Scalar) -> Scalar:
    """For an exponent from 0 to the greatest, which the caller requires."""
    greatest = greatest_exponent(base)
    if is_cases(typed(exponent, "Int")):
        return by_cases(exponent, lambda case: base**case if 0 <= case <= greatest else 1)
    result: Scalar = 1
    for n in range(greatest, 0, -1):
        result = ite(eq(exponent, n), base**n, result)
    return result


def at_most(left: Scalar, right: Scalar) -> Scalar:
    gap = subtract(right, left)
    if is_cases(gap):
        return by_cases(gap, lambda case: case >= 0)
    return made("<=", (left, right), "Bool")


def below(left: Scalar, right: Scalar) -> Scalar:
    return at_most(add(left, 1), right)


def greater_of(left: Scalar, right: Scalar) -> Scalar:
    return ite(at_most(left, right), right, left)


def is_moot(condition: Scalar, yes: Scalar, no: Scalar) -> bool:
    """Whether `no` is `yes` anyway if the condition holds, as in IF n = 0 THEN g ELSE g + n."""
    if not (isinstance(condition, Term) and condition.op == "=" and isinstance(no, Term)):
        return False
    left, right = condition.args
    if no.op != "+" or not (isinstance(left, Term) and left.sort == "Int"):
        return False
    return subtract(subtract(no, yes), subtract(left, right)) == 0


def line_in(variable: Term, value: object) -> tuple[int, Scalar] | None:
    """The positive factor and the shift, if the value is factor * variable + shift."""
    if not (isinstance(value, Term) and value.sort == "Int"):
        return None
    constant, summands = _summands(value)
    factor = summands.pop(variable, 0)
    shift = _sum(constant, summands)
    is_linear = factor > 0 and not (isinstance(shift, Term) and variable in shift.free)
    return (factor, shift) if is_linear else None
