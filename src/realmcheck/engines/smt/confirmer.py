"""TLC's evaluator takes each counterexample to a proof, so that none rests on the translation."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from realmcheck.engines.search import Progress, Search
from realmcheck.engines.tla import hunter, stepper
from realmcheck.engines.tla.induction import CONSECUTION, IMPLICATION, INITIATION, Proof
from realmcheck.engines.tla.stepper import EvaluationError, Stepper
from realmcheck.errors import Undecided
from realmcheck.formats.itf import Step
from realmcheck.formats.values import Record, members

_HUNT_MILLISECONDS = 60_000


@dataclass(frozen=True)
class Confirmer:
    tlc: Stepper
    proof: Proof
    # Those of the invariant that are operators.
    conjuncts: Sequence[str]
    engine: str

    @property
    def _invariant(self) -> str:
        return self.proof.induction.invariant

    def adopted(self, state: Record) -> int:
        number = self.tlc.adopt(state, ())
        if not self.tlc.value_at(number, self._invariant):
            raise Undecided(f"TLC finds {self._invariant} false of a state that was given for it")
        return number

    def bad_start(self) -> Search | None:
        if not (starts := self.tlc.starts()):
            raise Undecided(f"initiation is vacuous: no state satisfies {self.proof.init}")
        found = (self._if_broken(number, [step], INITIATION) for number, step in starts)
        return next(filter(None, found), None)

    def bad_step_from(self, state: Record, actions: Collection[str]) -> Search | None:
        number = self.adopted(state)
        for index, (changes, label) in enumerate(self.tlc.moves(number)):
            if changes and label.get("action", "") in actions:
                reached, step = self.tlc.take(number, index)
                if found := self._if_broken(reached, [Step({}, state), step], CONSECUTION):
                    return found
        return None

    def bad_state(self, state: Record, goal: str) -> Search | None:
        number = self.adopted(state)
        if self.tlc.value_at(number, goal):
            return None
        seen = {name: members(self.tlc.value_at(number, name)) for name in self.proof.evidence}
        return Search(self.engine, goal, [Step({}, state)], seen, unmet=IMPLICATION)

    def _if_broken(self, number: int, steps: list[Step], unmet: str) -> Search | None:
        if self.tlc.value_at(number, self._invariant):
            return None
        false = None
        # One may have no value, if an earlier conjunct that has no name is false.
        with contextlib.suppress(EvaluationError):
            false = next((c for c in self.conjuncts if not self.tlc.value_at(number, c)), None)
        return Search(self.engine, self._invariant, steps, unmet=unmet, conjunct=false)


def hunted(confirmer: Confirmer, progress: Progress) -> Search | None:
    """The last step of a behaviour that leaves the invariant, under the manifest's wider bounds."""
    proof = confirmer.proof
    if not proof.grounds:
        return None
    invariants, actions = [proof.induction.invariant], list(proof.actions)
    brief = hunter.Brief(invariants, [], False, actions, [], 1, _HUNT_MILLISECONDS)
    try:
        report = hunter.hunt([instance for _, instance in proof.grounds], brief, progress)
    except hunter.Unsupported:
        return None
    if not (report.broken and report.trail[1:]):
        return None
    *_, before, last = report.trail
    bounds, instance = proof.grounds[report.ground]
    with stepper.started(instance) as tlc:
        found = replace(confirmer, tlc=tlc).bad_step_from(before.state, [last.label["action"]])
    return found and replace(found, bounds=bounds)
