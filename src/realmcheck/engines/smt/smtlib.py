"""Writes terms as SMT-LIB. A term that many others share is written once."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from realmcheck.engines.smt.symbolic.terms import Scalar, Symbol, Term


@dataclass
class _Definition:
    name: str = ""
    text: str = ""
    # The closed terms, symbols and strings that its text mentions.
    uses: dict[Term | Symbol | str, None] = field(default_factory=dict)


@dataclass(frozen=True)
class Script:
    text: str
    mentioned: set[Term | Symbol | str]


def string_name(text: str) -> str:
    """A user's text never reaches the solver as anything but hexadecimal digits."""
    return f"s{text.encode().hex()}"


def symbol_name(symbol: Symbol) -> str:
    """The prefix keeps it apart from the solver's names, and from those of terms."""
    return "|u." + "".join(c if c.isalnum() or c in "._!" else "?" for c in symbol.name) + "|"


def _number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


class Writer:
    """Remembers the text of each term, since one proof asks many questions about the same ones."""

    def __init__(self) -> None:
        self._definitions: dict[Term, _Definition] = {}
        self._numbers = itertools.count()

    def script(self, claims: Iterable[Scalar], shown: Iterable[Scalar] = ()) -> Script:
        """Asserts the claims and their symbols' axioms. `name_of` then works for `shown`."""
        root = _Definition()
        asserted = [self._atom(claim, {}, root) for claim in claims if claim is not True]
        for term in shown:
            self._atom(term, {}, root)
        lines: list[str] = []
        strings: list[str] = []
        seen: set[Term | Symbol | str] = set()
        while pending := [each for each in root.uses if each not in seen]:
            for each in self._in_order(pending, seen):
                if isinstance(each, str):
                    strings.append(string_name(each))
                elif isinstance(each, Symbol):
                    domain = " ".join(each.domain)
                    lines.append(f"(declare-fun {symbol_name(each)} ({domain}) {each.sort})")
                    asserted += [self._atom(each.axiom, {}, root)] if each.axiom is not True else []
                else:
                    lines.append(self._definitions[each].text)
        head = ["(declare-sort Str 0)", *(f"(declare-const {name} Str)" for name in strings)]
        head += [f"(assert (distinct {' '.join(strings)}))"] if strings[1:] else []
        text = "\n".join([*head, *lines, *(f"(assert {name})" for name in asserted), ""])
        return Script(text, seen)

    def name_of(self, value: Scalar) -> str:
        return self._atom(value, {}, _Definition())

    def _in_order(
        self, roots: list[Term | Symbol | str], seen: set[Term | Symbol | str]
    ) -> Iterator[Term | Symbol | str]:
        """Each after what it uses."""
        stack = [(each, False) for each in reversed(roots)]
        while stack:
            each, is_ready = stack.pop()
            if is_ready:
                yield each
            elif each not in seen:
                seen.add(each)
                stack.append((each, True))
                if isinstance(each, Term):
                    stack += [(u, False) for u in self._defined(each).uses if u not in seen]

    def _defined(self, term: Term) -> _Definition:
        definition = self._definitions[term]
        if not definition.text:
            body = self._text(term, {}, definition)
            definition.text = f"(define-fun {definition.name} () {term.sort} {body})"
        return definition

    def _atom(self, value: Scalar, local: dict[Term, str], owner: _Definition) -> str:
        if isinstance(value, bool):
            return "true" if value else "false"
        if isinstance(value, int):
            return _number(value)
        if isinstance(value, str):
            owner.uses[value] = None
            return string_name(value)
        if value.op == "var":
            return f"v{value.detail}{value.sort}"
        if value.free:
            return local.get(value) or self._text(value, local, owner)
        owner.uses[value] = None
        if value not in self._definitions:
            self._definitions[value] = _Definition(f"t{next(self._numbers)}")
        return self._definitions[value].name

    def _text(self, term: Term, local: dict[Term, str], owner: _Definition) -> str:
        if term.op == "forall":
            return self._quantified(term, owner)
        parts = [self._atom(arg, local, owner) for arg in term.args]
        if isinstance(term.op, Symbol):
            owner.uses[term.op] = None
            name = symbol_name(term.op)
            return f"({name} {' '.join(parts)})" if parts else name
        if term.op == "note":
            return parts[0]
        if term.op == "+":
            constant, *factors = term.detail
            scaled = zip(factors, parts, strict=True)
            parts = [part if n == 1 else f"(* {_number(n)} {part})" for n, part in scaled]
            parts.append(_number(constant))
        return f"({term.op} {' '.join(parts)})"

    def _quantified(self, term: Term, owner: _Definition) -> str:
        body, *variables = term.args
        assert isinstance(body, Term)
        local: dict[Term, str] = {}
        lets = []
        for part in _shared_within(body):
            text = self._text(part, local, owner)
            local[part] = f"x{len(local)}"
            lets.append(f"(let (({local[part]} {text})) ")
        text = "".join(lets) + self._atom(body, local, owner) + ")" * len(lets)
        patterns = (" ".join(self._atom(part, {}, owner) for part in t) for t in term.detail)
        if hints := " ".join(f":pattern ({pattern})" for pattern in patterns):
            text = f"(! {text} {hints})"
        bound = (f"({self._atom(v, {}, owner)} {v.sort})" for v in variables if isinstance(v, Term))
        return f"(forall ({' '.join(bound)}) {text})"


def _shared_within(body: Term) -> list[Term]:
    """The open terms that occur twice outside any further quantifier, inner ones first."""
    counts: dict[Term, int] = {}

    def count(term: Term) -> None:
        if term not in counts and term.op != "forall":
            for arg in term.args:
                if isinstance(arg, Term) and arg.free and arg.op != "var":
                    count(arg)
        counts[term] = counts.get(term, 0) + 1

    count(body)
    return [term for term, times in counts.items() if times > 1]
