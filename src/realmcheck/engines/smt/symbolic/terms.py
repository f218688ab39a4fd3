"""First-order terms. Equal ones are one object, and what needs no solver is worked out at once."""

import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, Union, cast

Sort: TypeAlias = Literal["Bool", "Int", "Str"]
Scalar: TypeAlias = Union["Term", bool, int, str]
# Each is a set of terms that, once they all occur, make the solver use a quantified fact.
Triggers: TypeAlias = tuple[tuple["Term", ...], ...]


class Untranslatable(Exception):
    """The text is outside the fragment. The evaluator adds where."""


@dataclass(eq=False)
class Symbol:
    """An uninterpreted function, and what is known of it wherever it occurs."""

    name: str
    domain: tuple[Sort, ...]
    sort: Sort
    axiom: Scalar = True

    def __call__(self, *arguments: Scalar) -> "Term":
        if tuple(map(sort_of, arguments)) != self.domain:
            raise Untranslatable(f"{self.name} is given a key or a member of another type")
        return made(self, arguments, self.sort)


class Term:
    __slots__ = ("__weakref__", "args", "detail", "free", "is_cases", "op", "quantifies", "sort")

    def __init__(self, op: str | Symbol, args: tuple[Scalar, ...], sort: Sort, detail: Any) -> None:
        self.op, self.args, self.sort, self.detail = op, args, sort, detail
        inner = [arg for arg in args if isinstance(arg, Term)]
        free: frozenset[Term] = frozenset([self] if op == "var" else [])
        for arg in inner:
            free = free if arg.free <= free else free | arg.free
        self.free: frozenset[Term] = free - frozenset(inner[1:]) if op == "forall" else free
        self.quantifies: bool = op == "forall" or any(arg.quantifies for arg in inner)
        # A choice among literals. Arithmetic is done on each of them, and so stays linear.
        self.is_cases: bool = op == "ite" and all(map(is_cases, args[1:]))


_TERMS: weakref.WeakValueDictionary[Hashable, Term] = weakref.WeakValueDictionary()
_SORTS: dict[type, Sort] = {bool: "Bool", int: "Int", str: "Str"}


def made(op: str | Symbol, args: tuple[Scalar, ...], sort: Sort, detail: Hashable = None) -> Term:
    key = op, args, sort, detail
    if (term := _TERMS.get(key)) is None:
        term = _TERMS[key] = Term(op, args, sort, detail)
    return term


def sort_of(value: object) -> Sort:
    if isinstance(value, Term):
        return value.sort
    if type(value) not in _SORTS:
        raise Untranslatable("a number, a string or a Boolean is needed here")
    return _SORTS[type(value)]


def typed(value: object, sort: Sort) -> Scalar:
    if sort_of(value) != sort:
        raise Untranslatable(f"{sort} is needed here, not {sort_of(value)}")
    return cast(Scalar, value)


def is_op(value: Scalar, op: str) -> bool:
    return isinstance(value, Term) and value.op == op


def is_cases(value: Scalar) -> bool:
    return not isinstance(value, Term) or value.is_cases


def variable(level: int, sort: Sort) -> Term:
    """It is named by how many others are bound around it."""
    return made("var", (), sort, level)


def not_(claim: Scalar) -> Scalar:
    if not isinstance(claim, Term):
        return not claim
    return claim.args[0] if claim.op == "not" else made("not", (claim,), "Bool")


def _junction(op: str, claims: Iterable[Scalar], decisive: bool) -> Scalar:
    parts: dict[Scalar, None] = {}
    for claim in claims:
        if claim is decisive:
            return decisive
        if isinstance(claim, Term):
            parts[claim] = None
    if any(isinstance(p, Term) and p.op == "not" and p.args[0] in parts for p in parts):
        return decisive
    return made(op, tuple(parts), "Bool") if len(parts) > 1 else next(iter(parts), not decisive)


def all_of(claims: Iterable[Scalar]) -> Scalar:
    return _junction("and", claims, False)


def any_of(claims: Iterable[Scalar]) -> Scalar:
    return _junction("or", claims, True)


def and_(*claims: Scalar) -> Scalar:
    return all_of(claims)


def or_(*claims: Scalar) -> Scalar:
    return any_of(claims)


def implies(premise: Scalar, claim: Scalar) -> Scalar:
    return or_(not_(premise), claim)


def conjuncts(claim: Scalar) -> Iterator[Scalar]:
    if isinstance(claim, Term) and claim.op == "and":
        for part in claim.args:
            yield from conjuncts(part)
    else:
        yield claim


def ite(condition: Scalar, yes: Scalar, no: Scalar) -> Scalar:
    if not isinstance(condition, Term):
        return yes if condition else no
    if condition.op == "not":
        return ite(condition.args[0], no, yes)
    sort = sort_of(typed(yes, sort_of(no)))
    if isinstance(yes, Term) and yes.op == "ite" and yes.args[0] is condition:
        yes = yes.args[1]
    if isinstance(no, Term) and no.op == "ite" and no.args[0] is condition:
        no = no.args[2]
    if yes == no:
        return yes
    if isinstance(yes, bool):
        return or_(condition, no) if yes else and_(not_(condition), no)
    if isinstance(no, bool):
        return implies(condition, yes) if no else and_(condition, yes)
    return made("ite", (condition, yes, no), sort)


def by_cases(value: Scalar, result: Callable[[Any], Scalar]) -> Scalar:
    """`result` of each value that a conditional may have."""
    known: dict[Scalar, Scalar] = {}

    def of(part: Scalar) -> Scalar:
        if part not in known:
            if isinstance(part, Term) and part.op == "ite":
                known[part] = ite(part.args[0], of(part.args[1]), of(part.args[2]))
            else:
                known[part] = result(part)
        return known[part]

    return of(value)


def cases_of(value: Scalar) -> list[Scalar]:
    found: list[Scalar] = []

    def note(case: Scalar) -> bool:
        found.append(case)
        return True

    by_cases(value, note)
    return found


def eq(left: Scalar, right: Scalar) -> Scalar:
    typed(right, sort_of(left))
    if left == right:
        return True
    if not isinstance(left, Term):
        return isinstance(right, Term) and eq(right, left)
    if isinstance(right, bool):
        return left if right else not_(left)
    if not isinstance(right, Term) and left.op == "ite" and (left.is_cases or left.sort == "Str"):
        return by_cases(left, lambda case: eq(case, right))
    return made("=", (left, right), "Bool")


def _triggered_within(claim: Scalar) -> tuple[Scalar, Term] | None:
    """A quantifier with triggers that the claim ends with, and the claim with its body instead."""
    if isinstance(claim, Term) and claim.op == "forall" and claim.detail:
        return claim.args[0], claim
    if isinstance(claim, Term) and claim.op == "or" and (last := _triggered_within(claim.args[-1])):
        return or_(*claim.args[:-1], last[0]), last[1]
    return None


def forall(variables: Sequence[Term], claim: Scalar, triggers: Triggers = ()) -> Scalar:
    if not triggers and (within := _triggered_within(claim)):
        more = [each for each in within[1].args[1:] if isinstance(each, Term)]
        # Its variables move outward, so none of them may stand for another there.
        if isinstance(claim, Term) and not set(more) & {*variables, *claim.free}:
            claim, variables, triggers = within[0], [*variables, *more], within[1].detail
    bound = [each for each in variables if isinstance(claim, Term) and each in claim.free]
    if not bound:
        return claim
    usable = tuple(t for t in triggers if frozenset().union(*(p.free for p in t)) >= set(bound))
    mentioned = (each for each in variables if any(each in p.free for t in usable for p in t))
    return made("forall", (claim, *dict.fromkeys([*bound, *mentioned])), "Bool", usable)


def noted(claim: Scalar, place: str) -> Scalar:
    """The same claim, with the text that needs it."""
    return True if claim is True else made("note", (claim,), "Bool", place)
