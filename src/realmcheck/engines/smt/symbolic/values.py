"""Symbolic TLA+ values: a scalar, a dict for a record, or a Compound for a set or a function."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from realmcheck.engines.smt.symbolic import scope
from realmcheck.engines.smt.symbolic.arithmetic import is_moot
from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Term,
    Untranslatable,
    all_of,
    eq,
    ite,
    not_,
)

Symbolic: TypeAlias = Any


class Compound(ABC):
    @abstractmethod
    def equals(self, other: Symbolic) -> Scalar: ...

    @abstractmethod
    def or_else(self, condition: Term, other: Symbolic) -> Symbolic:
        """Itself if the condition holds."""

    def parts(self) -> Sequence[Symbolic] | None:
        """The items of a tuple."""
        return None

    def with_parts(self, parts: Sequence[Symbolic]) -> Symbolic:
        raise NotImplementedError


def _unlike() -> Untranslatable:
    return Untranslatable("values of different types meet here")


def equal(left: Symbolic, right: Symbolic) -> Scalar:
    if left is right:
        return True
    if isinstance(left, Compound):
        return left.equals(right)
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all_of(equal(left[f], right[f]) for f in left)
    if isinstance(left, dict) or isinstance(right, dict | Compound):
        raise _unlike()
    return eq(left, right)


def merged(condition: Scalar, yes: Symbolic, no: Symbolic) -> Symbolic:
    """None stands for an undefined value, which its needs rule out."""
    if yes is None or no is None or yes is no:
        return no if yes is None else yes
    if not isinstance(condition, Term):
        return yes if condition else no
    if isinstance(yes, Compound):
        return yes.or_else(condition, no)
    if isinstance(yes, dict) and isinstance(no, dict) and yes.keys() == no.keys():
        return {name: merged(condition, yes[name], no[name]) for name in yes}
    if isinstance(yes, dict) or isinstance(no, dict | Compound):
        raise _unlike()
    return no if is_moot(condition, yes, no) else ite(condition, yes, no)


def either(condition: Scalar, yes: Callable[[], Symbolic], no: Callable[[], Symbolic]) -> Symbolic:
    if not isinstance(condition, Term):
        return yes() if condition else no()
    condition = scope.named(condition)
    return defined(
        merged(condition, scope.provided(condition, yes), scope.provided(not_(condition), no))
    )


def defined(value: Symbolic) -> Symbolic:
    if value is None:
        raise scope.Undefined
    return value


def leaves(value: Symbolic) -> tuple[Scalar, ...] | None:
    """The scalars that make it up, unless it has a set or a function in it."""
    if isinstance(value, dict):
        parts: Sequence[Symbolic] | None = [value[name] for name in sorted(value)]
    elif isinstance(value, Compound):
        parts = value.parts()
    else:
        return (value,)
    found: list[Scalar] = []
    for part in parts or ():
        if (inner := leaves(part)) is None:
            return None
        found += inner
    return None if parts is None else tuple(found)


def shaped_like(sample: Symbolic, scalars: Iterator[Scalar]) -> Symbolic:
    """The inverse of `leaves`."""
    if isinstance(sample, dict):
        return {name: shaped_like(sample[name], scalars) for name in sorted(sample)}
    if isinstance(sample, Compound):
        return sample.with_parts([shaped_like(part, scalars) for part in sample.parts() or ()])
    return next(scalars)


def shape_of(value: Symbolic) -> object:
    """Equal for values whose `leaves` correspond."""
    if isinstance(value, dict):
        return tuple((name, shape_of(value[name])) for name in sorted(value))
    if isinstance(value, Compound):
        return tuple(map(shape_of, value.parts() or ()))
    return None


def identity(value: Symbolic) -> object:
    """Equal only for values that are written alike."""
    scalars = leaves(value)
    return id(value) if scalars is None else (shape_of(value), scalars, tuple(map(type, scalars)))
