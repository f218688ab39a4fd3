"""Small states that show something: Z3 finds each, and TLC must agree with it.

The text is read as it stands, at the check's bounds, with nothing hidden or replaced.
"""

from collections.abc import Collection, Iterator, Sequence

from realmcheck.engines.search import Search
from realmcheck.engines.smt.confirmer import Confirmer
from realmcheck.engines.smt.reading import Reading, constrained, valuation
from realmcheck.engines.smt.smtlib import Writer
from realmcheck.engines.smt.solver import Effort, Solver
from realmcheck.engines.smt.symbolic import scope
from realmcheck.engines.smt.symbolic.arithmetic import at_most
from realmcheck.engines.smt.symbolic.terms import Scalar, Term, all_of, and_, any_of, eq, not_
from realmcheck.engines.smt.translation.steps import Case
from realmcheck.engines.smt.translation.theory import Abstraction, Source, settled
from realmcheck.engines.smt.translation.unknowns import MOST_ITEMS, Known
from realmcheck.engines.tla.induction import Proof
from realmcheck.formats.values import Record

# Deciding only what the formula's structure asks for finds a model ten times sooner.
_EFFORT = Effort(20_000_000, {"auto_config": False, "smt.arith.solver": 2, "smt.case_split": 3})
_MOST_SHRINKINGS = 12
# TLC's integers have 32 bits, and the model computes with them.
_LARGEST = 2**20


class Examples:
    def __init__(
        self,
        source: Source,
        proof: Proof,
        variables: Sequence[str],
        z3: Solver,
        confirmer: Confirmer,
    ) -> None:
        self._source, self._proof, self._z3, self._confirmer = source, proof, z3, confirmer
        self._writer = Writer()
        self._cases: dict[str, list[Case]] = {}
        self._invariant = proof.induction.invariant
        with scope.small():
            self._theory = theory = settled(source, Abstraction(), Known(), self._invariant)
            self._conjuncts = theory.formulas(self._invariant)
            self._assumed = [and_(each.claim, each.needs) for each in self._conjuncts]
            self._read = variables
            self._reading = Reading(theory.state)

    def _state_where(self, claims: Sequence[Scalar], shrinkings: int = 0) -> Record | None:
        reading, claims = self._reading, [*self._assumed, *claims]
        asked = constrained(reading.terms, self._writer.script(claims))
        claims += [_is_in_range(term) for term in asked if term.sort == "Int"]
        presences = [term for term in asked if term in reading.presences]
        state: Record | None = None
        fewer: list[Scalar] = []
        for _ in range(shrinkings + 1):
            script = self._writer.script([*claims, *fewer], asked)
            if self._z3.check(script.text, _EFFORT) != "sat":
                break
            model = valuation(self._z3, self._writer, script, reading.terms, asked)
            state = reading.value_under(model)
            fewer = [all_of(not_(term) for term in presences if not model[term])]
            fewer += [any_of(not_(term) for term in presences if model[term])]
        return state

    def _cases_of(self, actions: Collection[str]) -> Iterator[Case]:
        """Those that change the state. An action that is chosen by its name is read alone."""
        for action in actions:
            if action not in self._cases:
                with scope.small():
                    others = {*self._proof.actions} - {action}
                    found = self._theory.cases(self._proof.next, self._read, others)
                for name in {action}.union(*(case.actions for case in found)):
                    own = (case for case in found if name in case.actions)
                    self._cases[name] = list(filter(self._theory.changes, own))
            yield from self._cases[action]

    def start_of(self, action: str) -> int | None:
        """The stepper's number for a state from which the action should change something."""
        for case in self._cases_of([action]):
            with scope.small():
                is_same = self._theory.is_unchanged(case)
            claims = [*case.guards, case.needs, eq(case.action, action), not_(is_same)]
            if state := self._state_where(claims):
                return self._confirmer.adopted(state)
        return None

    def bad_step(self, actions: Collection[str], conjunct: str | None = None) -> Search | None:
        for case in self._cases_of(actions):
            with scope.small():
                wanted = (each for each in self._conjuncts if conjunct in (None, each.name))
                after = [self._theory.formula(each.name, each.node, case.state) for each in wanted]
            claims = [*case.guards, case.needs, not_(all_of(each.claim for each in after))]
            state = self._state_where(claims, _MOST_SHRINKINGS)
            if state and (found := self._confirmer.bad_step_from(state, case.actions)):
                return found
        return None

    def bad_state(self, goal: str) -> Search | None:
        with scope.small():
            formula = self._theory.goal(goal)
        state = self._state_where([formula.needs, not_(formula.claim)], _MOST_SHRINKINGS)
        return None if state is None else self._confirmer.bad_state(state, goal)


def _is_in_range(number: Term) -> Scalar:
    if getattr(number.op, "name", "").endswith("!length"):
        return and_(at_most(0, number), at_most(number, MOST_ITEMS))
    return and_(at_most(-_LARGEST, number), at_most(number, _LARGEST))
