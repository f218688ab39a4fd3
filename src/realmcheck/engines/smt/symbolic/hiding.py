"""Operators of which the solver knows only what lemmas say, and when it is to use those.

An application is a token, and each part of its value a function of that token. So a lemma that the
token triggers is used whichever part occurs.
"""

from collections.abc import Callable, Sequence

from realmcheck.engines.smt.symbolic import scope
from realmcheck.engines.smt.symbolic.maps import Map
from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Sort,
    Symbol,
    Term,
    Untranslatable,
    sort_of,
)
from realmcheck.engines.smt.symbolic.values import (
    Compound,
    Symbolic,
    defined,
    leaves,
    shape_of,
    shaped_like,
)


class _Part(Symbol):
    pass


def _is_closed(value: Symbolic) -> bool:
    if isinstance(value, dict):
        return all(map(_is_closed, value.values()))
    if isinstance(value, Compound):
        return isinstance(value, Map) and value.is_closed
    return not (isinstance(value, Term) and value.free)


class Hidden:
    def __init__(self, name: str, *, over_state: bool) -> None:
        """Unless it is hidden `over_state`, it is exposed where it is given a set or a function."""
        self._name, self._over_state = name, over_state
        self._symbols: dict[object, Symbol] = {}
        self._evaluated: dict[object, tuple[Symbolic, Scalar]] = {}
        # They are told apart by their ids, which no later value may take.
        self._compounds: list[Symbolic] = []

    def at(self, arguments: Sequence[Symbolic], evaluate: Callable[[], Symbolic]) -> Symbolic:
        compounds = [each for each in arguments if leaves(each) is None]
        # Under a quantifier, a set or a function may depend on its variables unseen.
        if compounds and (not self._over_state or not all(map(_is_closed, compounds))):
            return evaluate()
        self._compounds += compounds
        scalars = tuple(leaf for each in arguments for leaf in leaves(each) or ())
        sorts = tuple(map(sort_of, scalars))
        kind = (
            tuple(id(each) if leaves(each) is None else shape_of(each) for each in arguments),
            sorts,
        )
        token = self._symbol(Symbol, kind, sorts, "Str")(*scalars)

        def part(n: object, sort: Sort) -> Term:
            return self._symbol(_Part, (kind, n), ("Str",), sort)(token)

        # Of scalars, its own text says cheaply where it is defined, and what is literal of it.
        key = kind if compounds else (kind, scalars, scope.current.bound)
        if self._evaluated.get(key, (None,))[0] is None:
            self._evaluated[key] = scope.collected(evaluate)
        value, needs = self._evaluated[key]
        if compounds and value is not None:
            scope.need(part("defined", "Bool"))
        else:
            scope.current.needs.append(needs)
        if (exposed := leaves(defined(value))) is None:
            raise Untranslatable(f"{self._name} gives a set or a function, so it cannot be hidden")
        parts = (
            part(n, sort_of(leaf)) if compounds or isinstance(leaf, Term) else leaf
            for n, leaf in enumerate(exposed)
        )
        return shaped_like(value, parts)

    def _symbol(
        self, of: type[Symbol], key: object, domain: tuple[Sort, ...], sort: Sort
    ) -> Symbol:
        if key not in self._symbols:
            self._symbols[key] = of(scope.unique(self._name), domain, sort)
        return self._symbols[key]


def _is_pattern(term: Scalar) -> bool:
    if not isinstance(term, Term) or not term.free or term.op == "var":
        return True
    return isinstance(term.op, Symbol) and all(map(_is_pattern, term.args))


def note_trigger(value: Symbolic) -> None:
    """While a lemma is being proved, its operators are not hidden, and trigger nothing."""
    scalars = () if value is None else leaves(value) or ()
    terms = (leaf for leaf in scalars if isinstance(leaf, Term) and leaf.op != "var")
    tokens = dict.fromkeys(t.args[0] if isinstance(t.op, _Part) else t for t in terms)
    patterns = tuple(t for t in tokens if isinstance(t, Term) and t.free and _is_pattern(t))
    if patterns and len(patterns) == len(tokens):
        scope.current.triggers.append(patterns)
