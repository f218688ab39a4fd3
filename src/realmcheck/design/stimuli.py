"""A manifest's table of stimuli. It serves both ways: from a call to its stimulus, and back."""

import functools
import itertools
import math
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import TypeAlias

from realmcheck.design.catalogue import Model
from realmcheck.errors import Undecided, not_among
from realmcheck.formats.log import REQUIRED, STIMULI, Event
from realmcheck.formats.manifests.parts import Shape, Sum
from realmcheck.formats.manifests.reading import mistake_in
from realmcheck.formats.values import Record, Value

# In place of a sum: a value that the call stores, and that the model does not choose.
STORED = "stored"
_TERM = re.compile(r"(\w+)(?::(\w+))?(?: *\* *(\w+))?")
_SCALARS = ("cpu", "pa", "ipa", "value")
_MOST_STIMULI = 200_000

# A field, or "" for a constant; the number of each of its values; a factor.
_Term: TypeAlias = tuple[str, dict[Value, int], int]


@dataclass(frozen=True)
class _Form:
    name: str
    shape: Shape
    # By the event's key, or by the number of a register.
    sums: dict[str | int, list[_Term]]
    stored_in: str | int | None
    confined: list[_Term]

    @property
    def kind(self) -> tuple[str, str | None, str | None]:
        agent = (self.shape.name or self.name.lower()) if self.shape.event == "agent" else None
        return self.shape.event, agent, self.shape.world

    @functools.cached_property
    def domains(self) -> dict[str, list[Value]]:
        found = {name: [value] for name, value in self.shape.given.items()}
        for name, numbers, _ in itertools.chain(*self.sums.values(), self.confined):
            if name:
                found[name] = [value for value in found.get(name, numbers) if value in numbers]
        return found

    def numbers(self, call: Record) -> tuple[int, ...]:
        return tuple(
            sum((numbers[call[name]] if name else 1) * factor for name, numbers, factor in terms)
            for terms in self.sums.values()
        )

    @functools.cached_property
    def calls(self) -> dict[tuple[int, ...], Record]:
        choices = itertools.product(*self.domains.values())
        calls = ({"name": self.name, **dict(zip(self.domains, c, strict=True))} for c in choices)
        return {self.numbers(call): call for call in calls}


def _part(event: Event, place: str | int) -> int:
    return event.register(place) if isinstance(place, int) else getattr(event, place) or 0


def _numbered(table: list[int] | list[str] | dict[str, int]) -> dict[Value, int]:
    if isinstance(table, list):
        return {value: value if isinstance(value, int) else n for n, value in enumerate(table)}
    if table.keys() == {"first", "last"}:
        return {n: n for n in range(table["first"], table["last"] + 1)[: _MOST_STIMULI + 1]}
    return {literal(key): number for key, number in table.items()}


def literal(text: str) -> Value:
    return {"true": True, "false": False}.get(text, int(text) if text.isdecimal() else text)


def call_in_words(call: Record) -> str:
    given = (f"{key}={value}" for key, value in call.items() if key != "name" and value != "")
    return f"{call['name']}({', '.join(given)})"


class Stimuli:
    def __init__(self, model: Model) -> None:
        assert model.manifest.judge
        self._model = model
        self.numbers = {k: _numbered(table) for k, table in model.manifest.judge.numbers.items()}
        self._forms = {
            name: [self._form(name, s) for s in (shapes if isinstance(shapes, list) else [shapes])]
            for name, shapes in model.manifest.judge.stimuli.items()
        }
        self._by_kind = defaultdict(list)
        for form in itertools.chain(*self._forms.values()):
            self._by_kind[form.kind].append(form)

    def _form(self, name: str, shape: Shape) -> _Form:
        given: dict[str | int, Sum] = {key: getattr(shape, key) for key in _SCALARS}
        given = {key: text for key, text in given.items() if text is not None}
        given.update(enumerate(shape.x))
        stored_in = next((place for place, text in given.items() if text == STORED), None)
        try:
            if shape.event not in STIMULI:
                raise ValueError(not_among("stimulus", shape.event, STIMULI))
            sums = {p: self._terms(str(text)) for p, text in given.items() if p != stored_in}
            confined = [self._terms(f"{key}:{table}")[0] for key, table in shape.only.items()]
            form = _Form(name, shape, sums, stored_in, confined)
            if math.prod(map(len, form.domains.values())) > _MOST_STIMULI:
                raise ValueError(f"it has over {_MOST_STIMULI:,} stimuli, which is the limit")
        except ValueError as error:
            raise mistake_in(self._model.file, ("stimuli", name), f"{name}: {error}") from error
        return form

    def _terms(self, text: str) -> list[_Term]:
        terms: list[_Term] = []
        for part in text.split("+"):
            if not (found := _TERM.fullmatch(part.strip())):
                raise ValueError(f"'{text}' is no sum of numbers and of FIELD[:NUMBERS][ * N]")
            name, table, factor = found[1], found[2] or found[1], int(found[3] or "1", 0)
            if name[0].isdecimal():
                terms.append(("", {}, int(name, 0) * factor))
            elif table in self.numbers:
                terms.append((name, self.numbers[table], factor))
            else:
                raise ValueError(not_among("table of numbers", table, self.numbers))
        return terms

    @property
    def names(self) -> list[str]:
        return list(self._forms)

    def domains(self, name: str) -> dict[str, list[Value]]:
        return self._forms[name][0].domains if name in self._forms else {}

    def stores(self, name: str) -> bool:
        return self._forms[name][0].stored_in is not None

    def lower(self, name: str, args: Record, stored: int = 0) -> Event:
        """By the first shape that fits. A trace leaves out a field that is false."""
        for form in self._forms[name]:
            flags = {k: False for k, values in form.domains.items() if isinstance(values[0], bool)}
            call = flags | args
            if all(key in call and call[key] in form.domains[key] for key in form.domains):
                parts = dict(zip(form.sums, form.numbers(call), strict=True))
                parts |= {} if form.stored_in is None else {form.stored_in: stored}
                keys = dict(zip(("event", "name", "world"), form.kind, strict=True))
                # The log's format wants one register at least.
                x = tuple(parts.pop(n) for n in range(len(form.shape.x))) or (0,)
                given: Record = {"x": x} if "x" in REQUIRED[form.shape.event] else {}
                given |= {key: value for key, value in keys.items() if value}
                return Event.model_validate(given | {str(key): n for key, n in parts.items()})
        wanted = call_in_words({"name": name} | args)
        raise Undecided(f"the machine of {self._model.name} has no room for {wanted}")

    def lift(self, event: Event) -> tuple[Record, int | None] | None:
        """The call, and the value that it stores; None if the model has no such call."""
        for form in self._by_kind.get((event.event, event.name, event.world), ()):
            if call := form.calls.get(tuple(_part(event, place) for place in form.sums)):
                return call, None if form.stored_in is None else _part(event, form.stored_in)
        return None
