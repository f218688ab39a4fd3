"""Tries an obligation with more and more hypotheses and effort, and then in parts."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from realmcheck.engines.smt.obligations import Obligation
from realmcheck.engines.smt.smtlib import Writer
from realmcheck.engines.smt.solver import Effort, Solver
from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Symbol,
    Term,
    all_of,
    and_,
    any_of,
    forall,
    implies,
    not_,
    noted,
    or_,
)


def _effort(work: int, arithmetic: int, seed: int = 0, *, uses_models: bool = False) -> Effort:
    options = {"smt.arith.solver": arithmetic, "smt.random_seed": seed, "smt.mbqi": uses_models}
    return Effort(work, {"auto_config": False, **options})


# Z3's newer arithmetic solver does better beside quantifiers. On the divisions of an address it
# counts little of its work, so that no limit would bound its time.
_OLD, _NEW = 2, 6
_GLANCE = _effort(300_000, _OLD)
_FIRST = _effort(8_000_000, _NEW)
# Another solver or seed often settles what one has not.
_LATER = [
    _effort(8_000_000, _NEW, 1),
    _effort(8_000_000, _OLD, 2, uses_models=True),
    _effort(30_000_000, _NEW, 3),
]
_ARITHMETIC = [_effort(10_000_000, _OLD), _effort(40_000_000, _OLD, 1, uses_models=True)]


class Prover:
    def __init__(self, solver: Solver) -> None:
        self._solver, self._writer = solver, Writer()
        self.queries = 0

    def _follows(self, goal: Scalar, hypotheses: Sequence[Scalar], effort: Effort) -> bool:
        self.queries += 1
        script = self._writer.script([*hypotheses, not_(_spotlit(goal))])
        return self._solver.check(script.text, effort) == "unsat"

    def is_absurd(self, hypotheses: Sequence[Scalar]) -> bool:
        return self._follows(False, hypotheses, _GLANCE)

    def proves(self, obligation: Obligation) -> bool:
        goal, tries = obligation.goal, obligation.hypotheses
        first = _ARITHMETIC[0] if obligation.is_arithmetic else _FIRST
        efforts = [_GLANCE if n == 0 and tries[1:] else first for n in range(len(tries))]
        return goal is True or any(map(self._follows, [goal] * len(tries), tries, efforts))

    def left_of(self, obligation: Obligation) -> Scalar | None:
        """Of what `proves` has not: a part that nothing proves, if there is one."""
        goal, *others = parts_of(obligation.goal)
        if others:
            parts = (replace(obligation, goal=part) for part in (goal, *others))
            rests = (self.left_of(part) for part in parts if not self.proves(part))
            return next((rest for rest in rests if rest is not None), None)
        efforts = _ARITHMETIC[1:] if obligation.is_arithmetic else _LATER
        later = itertools.product(efforts, obligation.hypotheses[-2:])
        return None if any(self._follows(goal, known, effort) for effort, known in later) else goal


_SEEN = {sort: Symbol(f"seen!{sort}", (sort,), "Bool") for sort in ("Bool", "Int", "Str")}


def _applications(body: Scalar, found: dict[Term, None]) -> dict[Term, None]:
    if isinstance(body, Term) and body.free and body.op != "forall" and body not in found:
        found[body] = None
        for arg in body.args:
            _applications(arg, found)
    return found


@functools.lru_cache(maxsize=4096)
def _spotlit(goal: Scalar) -> Scalar:
    """A weaker-looking goal, whose terms all trigger hypotheses, in whichever branch they are.

    Nothing is known of `seen`, so it may as well be always true.
    """
    if not (isinstance(goal, Term) and goal.quantifies):
        return goal
    if goal.op in ("and", "or"):
        return (all_of if goal.op == "and" else any_of)(map(_spotlit, goal.args))
    if goal.op == "note":
        return _spotlit(goal.args[0])
    if goal.op != "forall":
        return goal
    body, *variables = goal.args
    terms = (term for term in _applications(body, {}) if isinstance(term.op, Symbol))
    seen = all_of(_SEEN[term.sort](term) for term in terms)
    return forall([v for v in variables if isinstance(v, Term)], implies(seen, _spotlit(body)))


def _ends(goal: Scalar) -> dict[Scalar, Scalar]:
    """What its conjunctions and implications end in, each with all that it is claimed under.

    A value that is used in many places needs the same in each, which is then proved only once.
    """
    inner: dict[Scalar, list[tuple[Scalar, Scalar]]] = {}

    def visit(claim: Scalar) -> None:
        if claim in inner:
            return
        parts: list[tuple[Scalar, Scalar]] = []
        if isinstance(claim, Term) and claim.op == "and":
            parts = [(True, part) for part in claim.args]
        elif isinstance(claim, Term) and claim.op == "or":
            parts = [(not_(any_of(claim.args[:-1])), claim.args[-1])]
        for _, part in parts:
            visit(part)
        inner[claim] = parts

    visit(goal)
    premises: dict[Scalar, Scalar] = {goal: True}
    # Each comes after all that it is a part of.
    for claim, parts in reversed(inner.items()):
        for premise, part in parts:
            premises[part] = or_(premises.get(part, False), and_(premises[claim], premise))
    return {claim: premises[claim] for claim, parts in inner.items() if not parts}


def parts_of(goal: Scalar) -> Iterator[Scalar]:
    """Claims that together are the goal."""
    ends = _ends(goal)
    for end, premise in ends.items():
        yield from (implies(premise, part) for part in (_within(end) if len(ends) == 1 else [end]))


def _within(claim: Scalar) -> Iterator[Scalar]:
    if isinstance(claim, Term) and claim.op == "note":
        yield from (noted(part, claim.detail) for part in parts_of(claim.args[0]))
    elif isinstance(claim, Term) and claim.op == "forall":
        variables = [each for each in claim.args[1:] if isinstance(each, Term)]
        yield from (forall(variables, part) for part in parts_of(claim.args[0]))
    else:
        yield claim


def place_of(part: Scalar) -> str | None:
    """Where the text needs a part of a goal."""
    while isinstance(part, Term) and part.op in ("or", "forall"):
        part = part.args[-1 if part.op == "or" else 0]
    return part.detail if isinstance(part, Term) and part.op == "note" else None
