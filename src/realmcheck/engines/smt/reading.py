"""Reads the values of a state from the solver's model."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from realmcheck.engines.smt.smtlib import Script, Writer
from realmcheck.engines.smt.solver import Solver
from realmcheck.engines.smt.symbolic.maps import Map
from realmcheck.engines.smt.symbolic.sets import Set
from realmcheck.engines.smt.symbolic.terms import Scalar, Symbol, Term
from realmcheck.engines.smt.symbolic.values import Symbolic
from realmcheck.engines.smt.translation.unknowns import BLANKS, MOST_ITEMS
from realmcheck.formats.values import Value, comparable, set_of

Valuation: TypeAlias = Mapping[Term, Scalar]
_Reader: TypeAlias = Callable[[Valuation], Value]


class Reading:
    """Of a value whose sets can all be listed."""

    def __init__(self, value: Symbolic) -> None:
        self.terms: dict[Term, None] = {}
        # Those that say whether something is there at all.
        self.presences: dict[Term, None] = {}
        self.value_under = self._reader(value)

    def _reader(self, value: Symbolic) -> _Reader:
        if isinstance(value, dict):
            fields = {name: self._reader(part) for name, part in value.items()}
            return lambda model: {name: read(model) for name, read in fields.items()}
        if isinstance(value, Map) and value.length is not None:
            length = self._reader(value.length)
            most = value.length if isinstance(value.length, int) else MOST_ITEMS
            items = [self._reader(value.at(n + 1)) for n in range(most)]
            return lambda model: [read(model) for read in items[: length(model)]]
        if isinstance(value, Map):
            pairs = self._members(value.domain, lambda key: (key, value.at(key)))
            return lambda model: {"#map": pairs(model)}
        if isinstance(value, Set):
            members = self._members(value, lambda member: (member,))
            return lambda model: set_of(member for [member] in members(model))
        if isinstance(value, Term):
            self.terms[value] = None
            return lambda model: model[value]
        return lambda _: value

    def _members(self, of: Set, parts: Callable[[Symbolic], tuple[Symbolic, ...]]) -> _Reader:
        members = of.listed() or ()
        self.presences |= {each: None for each, _ in members if isinstance(each, Term)}
        rows = [(self._reader(c), list(map(self._reader, parts(value)))) for c, value in members]

        def read(model: Valuation) -> Value:
            present = ([part(model) for part in row] for is_there, row in rows if is_there(model))
            return list({comparable(row[0]): row for row in present}.values())

        return read


def constrained(terms: Mapping[Term, None], script: Script) -> list[Term]:
    """The others may be anything, and are left blank."""
    return [t for t in terms if not isinstance(t.op, Symbol) or t.op in script.mentioned]


def valuation(
    solver: Solver, writer: Writer, script: Script, terms: Mapping[Term, None], asked: list[Term]
) -> Valuation:
    strings = [each for each in script.mentioned if isinstance(each, str)]
    given = solver.values([*map(writer.name_of, asked), *map(writer.name_of, strings)])
    texts = {given[writer.name_of(text)]: text for text in strings}
    model = {term: BLANKS[term.sort] for term in terms}
    for term in asked:
        text = given[writer.name_of(term)]
        if term.sort == "Str":
            model[term] = texts.setdefault(text, f"other{len(texts) - len(strings) + 1}")
        else:
            model[term] = text == "true" if term.sort == "Bool" else int(text)
    return model
