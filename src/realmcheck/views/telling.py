"""A model's narrator, behind the sentences and facts that its manifest has."""

import re
from collections.abc import Callable
from typing import TypeVar

from realmcheck.design.catalogue import Model
from realmcheck.design.narration import Narrator, plain
from realmcheck.design.picture import listed
from realmcheck.design.plugin import design_of, likeness_of
from realmcheck.formats.manifests.parts import Fact
from realmcheck.formats.values import Record, Value, members, pairs

_Words = TypeVar("_Words")
_FIELD = re.compile(r"\{(\w+)\}")


def fact_in(fact: Fact, state: Record) -> str | None:
    """None if the state has no such value."""
    value: Value = state
    for key in fact.of.split("."):
        if not isinstance(value, dict) or key not in value:
            return None
        value = value[key]
    if isinstance(value, dict) and "#set" in value:
        return listed(map(plain, members(value)), "nothing")
    return "nothing" if value == [] else plain(value)


class Teller(Narrator):
    """Whatever the narrator does not know, as in a user's model, is told plainly."""

    def __init__(self, model: Model, state: Record, bounds: Record) -> None:
        like = likeness_of(model, state)
        make = design_of(like).narrator
        self._narrator = make(bounds) if make else Narrator()
        self._facts = model.manifest.picture
        own, inherited = model.manifest.wording, like.manifest.wording
        self._steps = inherited.steps | own.steps
        self._observations = inherited.observations | own.observations
        self._words = inherited.words | own.words

    def setting(self, state: Record) -> list[str]:
        return self._told(lambda narrator: narrator.setting(state))

    def step(self, label: Record, before: Record) -> str:
        def told(narrator: Narrator) -> str:
            sentence = self._filled(self._steps, narrator, label, before)
            return sentence + narrator.ending(label) if sentence else narrator.step(label, before)

        return self._told(told)

    def refusals(self, label: Record, before: Record) -> list[str]:
        return self._told(lambda narrator: narrator.refusals(label, before))

    def changes(self, before: Record, after: Record) -> list[str]:
        changed = (f for f in self._facts if fact_in(f, before) != fact_in(f, after))
        facts = [f"{fact.part} {fact.fact} {fact_in(fact, after)}" for fact in changed]
        return self._told(lambda narrator: narrator.changes(before, after)) + facts

    def observation(self, evidence: Record, state: Record) -> str:
        return self._told(
            lambda narrator: (
                self._filled(self._observations, narrator, evidence, state)
                or narrator.observation(evidence, state)
            )
        )

    def _filled(
        self, sentences: dict[str, str], narrator: Narrator, label: Value, state: Record
    ) -> str | None:
        """A field that the label lacks stays as it is written."""
        if not isinstance(label, dict) or not (text := sentences.get(str(label.get("action")))):
            return None
        given = {str(field): plain(value) for field, value in pairs(label.get("args", {}))}
        words = given | narrator.words(label, state)
        words |= {f: self._words[f][v] for f, v in given.items() if v in self._words.get(f, ())}
        for _ in range(2):  # Words may have fields of their own.
            text = _FIELD.sub(lambda field: words.get(field[1], field[0]), text)
        return text[:1].upper() + text[1:]

    def _told(self, tell: Callable[[Narrator], _Words]) -> _Words:
        try:
            return tell(self._narrator)
        except (LookupError, TypeError, AttributeError, ValueError):
            return tell(Narrator())
