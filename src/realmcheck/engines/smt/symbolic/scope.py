"""What surrounds the expression that is being translated: bound variables and conditions.

A term has the value of its text only where that is defined. So each partial operation says what it
`need`s, and each construct that evaluates a part only sometimes wraps the needs of that part.
"""

import contextlib
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Sort,
    Symbol,
    Term,
    Triggers,
    all_of,
    eq,
    forall,
    implies,
    noted,
    variable,
)

T = TypeVar("T")


class Undefined(Exception):
    """The expression has no value in any state, such as Head(<<>>). Its need says so."""


class _Scope(threading.local):
    def __init__(self) -> None:
        self.begin()

    def begin(self) -> None:
        # A search for an example: it may leave out states, and needs no quantifiers.
        self.is_small = False
        self.bound: tuple[Term, ...] = ()
        self.needs: list[Scalar] = []
        self.triggers: list[tuple[Term, ...]] = []
        # The module and line that are being read.
        self.place = ""
        self.numbers = itertools.count(1)
        self.names: dict[Term, Term] = {}


current = _Scope()


@contextlib.contextmanager
def small() -> Iterator[None]:
    outer, current.is_small = current.is_small, True
    try:
        yield
    finally:
        current.is_small = outer


def need(claim: Scalar) -> None:
    if claim is not True:
        current.needs.append(noted(claim, current.place))
    if claim is False:
        raise Undefined


def collected(evaluate: Callable[[], T]) -> tuple[T | None, Scalar]:
    """Its value, unless it has none, and all that it needs."""
    outer, current.needs = current.needs, []
    try:
        return evaluate(), all_of(current.needs)
    except Undefined:
        return None, all_of([*current.needs] or [noted(False, current.place)])
    finally:
        current.needs = outer


def unchecked(evaluate: Callable[[], T]) -> T:
    """For what is already known to be defined wherever its value matters."""
    outer, current.needs = current.needs, []
    try:
        return evaluate()
    finally:
        current.needs = outer


def provided(condition: Scalar, evaluate: Callable[[], T]) -> T | None:
    """What is evaluated only if the condition holds. None if it then has no value."""
    if condition is False:
        return None
    value, needs = collected(evaluate)
    current.needs.append(implies(condition, needs))
    return value


def for_all(sorts: Iterable[Sort], claim: Callable[[Sequence[Term]], Scalar | None]) -> Scalar:
    outer, outer_triggers = current.bound, current.triggers
    variables = tuple(variable(len(outer) + n, sort) for n, sort in enumerate(sorts))
    current.bound, current.triggers = outer + variables, []
    try:
        body, needs = collected(lambda: claim(variables))
        triggers: Triggers = tuple(current.triggers)
    finally:
        current.bound, current.triggers = outer, outer_triggers
    current.needs.append(forall(variables, needs, triggers))
    return True if body is None else forall(variables, body, triggers)


def within(bound: tuple[Term, ...], evaluate: Callable[[], T]) -> T:
    """Under fewer quantifiers: those around the place where the expression stands."""
    outer, current.bound = current.bound, bound
    try:
        return evaluate()
    finally:
        current.bound = outer


def unique(name: str) -> str:
    return f"{name}!n{next(current.numbers)}"


def unknown(name: str, sort: Sort) -> Term:
    """Some value, which may depend on every bound variable."""
    return Symbol(unique(name), tuple(v.sort for v in current.bound), sort)(*current.bound)


def know(unknowns: Sequence[Term], claim: Scalar) -> None:
    """Some values of the unknowns must satisfy the claim, whatever all else is."""
    axiom = forall(current.bound, claim, tuple((term,) for term in unknowns))
    for term in unknowns:
        assert isinstance(term.op, Symbol)
        term.op.axiom = axiom


def named(condition: Scalar) -> Scalar:
    """A quantified condition, as a constant: each copy of it would be instantiated anew."""
    if not isinstance(condition, Term) or condition.free or not condition.quantifies:
        return condition
    if condition not in current.names:
        name = Symbol(unique("if"), (), "Bool")
        name.axiom = eq(name(), condition)
        current.names[condition] = name()
    return current.names[condition]
