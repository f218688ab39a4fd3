"""Proves an inductive invariant with Z3, or finds why not. See docs/proofs.md."""

import functools
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from realmcheck.engines.search import Progress, Search
from realmcheck.engines.smt import solver
from realmcheck.engines.smt.confirmer import Confirmer, hunted
from realmcheck.engines.smt.examples import Examples
from realmcheck.engines.smt.obligations import DEFINEDNESS, Obligation, Obligations
from realmcheck.engines.smt.prover import Prover, place_of
from realmcheck.engines.smt.solver import Solver
from realmcheck.engines.smt.symbolic import scope
from realmcheck.engines.smt.symbolic.terms import Untranslatable, eq
from realmcheck.engines.smt.translation.annotations import Annotations
from realmcheck.engines.smt.translation.evaluator import Refusal
from realmcheck.engines.smt.translation.theory import Source
from realmcheck.engines.smt.translation.tree import Tree
from realmcheck.engines.smt.witnesses import LeftInvariant, Witnesses
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.diagnosis import require_known_safeguards
from realmcheck.engines.tla.induction import CONSECUTION, IMPLICATION, OBLIGATIONS, Proof
from realmcheck.engines.tla.stepper import Stepper
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats.results import ProofFigures

# Evaluation is as deep as the model's definitions are nested, times the frames that each takes.
_DEEPEST = 20_000


def by_z3(proof: Proof, progress: Progress) -> Search:
    if not proof.goals:
        raise Undecided(f"the check names no invariant for {proof.induction.invariant} to imply")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _DEEPEST))
    scope.current.begin()
    instance = proof.instance
    with stepper.started(instance) as tlc, solver.started() as z3:
        require_known_safeguards(instance, tlc.safeguards())
        source = Source(instance, Tree(tlc.tree()), Annotations(instance.modules()))
        try:
            return _Attempt(source, proof, z3, tlc, progress).result()
        except (Refusal, Untranslatable) as refusal:
            module, _, line = getattr(refusal, "place", "").partition(":")
            file = instance.source_of(module)
            cause = f"the translation for Z3 stops here: {refusal}"
            raise BadFile(file or instance.folder, int(line) if file else None, cause) from None


class _Attempt:
    def __init__(
        self, source: Source, proof: Proof, z3: Solver, tlc: Stepper, progress: Progress
    ) -> None:
        self._source, self._proof, self._z3, self._tlc = source, proof, z3, tlc
        self._progress = progress
        conjuncts = source.conjuncts_of(source.use_of(proof.induction.invariant))
        named = [name for name, _ in conjuncts if name in source.tree.named]
        self._confirmer = Confirmer(tlc, proof, named, solver.name())
        self._obligations = Obligations(source, proof)
        self._prover = Prover(z3)
        self._witnesses = Witnesses(tlc, proof.induction.invariant)

    @functools.cached_property
    def _examples(self) -> Examples:
        return Examples(
            self._source, self._proof, self._obligations.variables, self._z3, self._confirmer
        )

    def result(self) -> Search:
        if found := self._confirmer.bad_start():
            return found
        for obligation in self._obligations:
            self._progress(f"{self._prover.queries:,} queries; {obligation}")
            if self._prover.proves(obligation):
                continue
            # No larger effort would prove what has a counterexample, so that comes first.
            if found := self._counterexample_to(obligation):
                return found
            if (left := self._prover.left_of(obligation)) is not None:
                place = place_of(left) if obligation.kind == DEFINEDNESS else None
                at = f", at {place.replace(':', '.tla:')}" if place else ""
                doubt = f"Z3 could not decide whether {obligation}{at}"
                return self._refuted_or(doubt, obligation.case.actions if obligation.case else ())
        try:
            doubts = list(self._grounds_for_doubt())
        except LeftInvariant as step:
            if found := self._confirmer.bad_step_from(step.state, [step.action]):
                return found
            doubts = [f"TLC finds that {step.action} breaks the invariant, against Z3"]
        if doubts:
            raise Undecided("\n".join(doubts))
        return Search(solver.name(), obligations=OBLIGATIONS, proof=self._figures())

    def _refuted_or(self, doubt: str, suspects: Sequence[str]) -> Search:
        self._progress("looking for a counterexample")
        found = hunted(self._confirmer, self._progress) or self._examples.bad_step(suspects)
        if not found:
            raise Undecided(doubt)
        return found

    def _counterexample_to(self, obligation: Obligation) -> Search | None:
        if obligation.kind == CONSECUTION and obligation.case:
            return self._examples.bad_step(obligation.case.actions, obligation.subject)
        if obligation.kind == IMPLICATION:
            return self._examples.bad_state(obligation.subject)
        return None

    def _grounds_for_doubt(self) -> Iterator[str]:
        """Why all obligations may be met, and yet mean nothing."""
        theory, cases = self._obligations.theory, self._obligations.cases
        asked = theory.evaluator.asked_by_constants.union(*(case.asked for case in cases))
        for safeguard in sorted({*self._proof.without} - asked):
            yield f"no step asked about {safeguard}, so nothing was left out"
        if self._prover.is_absurd(self._obligations.of_a_start()):
            yield "initiation is vacuous: the assumptions leave no initial state"
        wanted = []
        named = (name for case in filter(theory.changes, cases) for name in case.actions if name)
        every = dict.fromkeys([*self._proof.actions, *named])
        for action in (name for name in every if "." not in name and name not in self._proof.idle):
            steps = [case for case in cases if action in case.actions and case.state is not None]
            changing = list(filter(theory.changes, steps))
            if all(
                self._prover.is_absurd([*self._obligations.given(case), eq(case.action, action)])
                for case in changing or steps
            ):
                yield f"the proof is vacuous: no state of the invariant allows {action}"
            elif changing:
                wanted.append(action)
                if all(case.actions[1:] for case in changing):
                    self._witnesses.may_be_reads.add(action)
        if not wanted:
            yield "the proof is vacuous: no action changes what the invariant is about"
        self._progress("looking for witnesses")
        for action in self._witnesses.lacking_among(wanted, self._examples.start_of):
            yield f"the proof may be vacuous: within the check's bounds, {action} has no witness"
        for test in self._failing_tests(self._witnesses.states):
            replaced = self._proof.induction.replaced.items()
            names = ", ".join(name for name, each in replaced if each.tested_by == test)
            yield f"{test} is false, so the proof may not replace {names}"

    def _failing_tests(self, states: Sequence[int]) -> list[str]:
        """One that is about the state is evaluated in each witness's."""
        table, instance = self._proof.induction, self._proof.instance
        tests = list(dict.fromkeys(each.tested_by for each in table.replaced.values()))
        of_state = [test for test in tests if self._obligations.theory.variables_of([test])]
        failing = [t for t in of_state if not all(self._tlc.value_at(s, t) for s in states)]
        if others := [test for test in tests if test not in of_state]:
            with stepper.started(replace(instance, bind=instance.bind | table.test_bind)) as tlc:
                failing += [test for test in others if not tlc.evaluate(test)]
        return failing

    def _figures(self) -> ProofFigures:
        table = self._proof.induction
        read = self._obligations.theory.evaluator.constants_read
        return ProofFigures(
            implies=list(self._proof.goals),
            any=table.any,
            fixed=[name for name in self._proof.instance.constants if name in read - {*table.any}],
            replaced={name: each.by for name, each in table.replaced.items()},
            queries=self._prover.queries,
            witnesses=sorted(self._witnesses.actions),
        )
