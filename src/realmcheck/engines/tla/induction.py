"""Proves invariants for runs of any length, from an inductive one. See docs/proofs.md."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from realmcheck.engines.search import Progress, Search
from realmcheck.engines.tla import apalache, tlc
from realmcheck.engines.tla.instance import TAKEN, Instance
from realmcheck.errors import Undecided
from realmcheck.formats.itf import Step
from realmcheck.formats.manifests.schema import Induction
from realmcheck.formats.values import Record, as_tla

INITIATION, IMPLICATION, CONSECUTION = OBLIGATIONS = ("initiation", "implication", "consecution")

_START = "RealmcheckStart"
_NO_WITNESS = "RealmcheckNoWitness"
# The first state is assumed.
_SECOND_STATE = ["search.invariantFilter=1->.*"]
# One query for all actions together is several times faster, but fails on a formula with primes.
_ALL_ACTIONS_AT_ONCE = ["search.invariant.mode=after", *_SECOND_STATE]


@dataclass(frozen=True)
class Proof:
    """That every state which `init` and `next` reach satisfies `goals`."""

    instance: Instance
    init: str
    next: str
    induction: Induction
    goals: Sequence[str]
    evidence: Sequence[str] = ()
    # The safeguards that are off, and the actions that must be possible.
    without: Sequence[str] = ()
    actions: Sequence[str] = ()
    idle: Sequence[str] = field(default=(), kw_only=True)
    # The model under wider bounds, with those bounds, for a counterexample that a solver misses.
    grounds: Sequence[tuple[Record, Instance]] = ()

    def posed(self, start: str, invariants: Sequence[str], **definitions: str) -> Instance:
        directives = [f"INIT {_START}", f"NEXT {self.next}", "CHECK_DEADLOCK FALSE"]
        directives += [f"INVARIANT {name}" for name in invariants]
        return replace(
            self.instance,
            directives=directives,
            definitions={**self.instance.definitions, _START: start, **definitions},
        )


def _formula_of(state: Record) -> str:
    return " /\\ ".join(f"{name} = {as_tla(value)}" for name, value in state.items())


def starting_in(instance: Instance, state: Record) -> Instance:
    """For a counterexample to induction, which need not start in a reachable state."""
    others = [line for line in instance.directives if not line.startswith("INIT")]
    definitions = instance.definitions | {_START: _formula_of(state)}
    return replace(instance, directives=[f"INIT {_START}", *others], definitions=definitions)


def by_apalache(proof: Proof, progress: Progress) -> Search:
    """One run for each obligation, and one to show that they are not met for want of steps."""
    inductive, witness = [proof.induction.invariant], proof.induction.witness
    if not witness:
        raise Undecided("Apalache needs a `witness` in the manifest's [induction] table")
    for obligation, start, invariants, length in (
        (INITIATION, proof.init, inductive, 0),
        (CONSECUTION, proof.induction.invariant, inductive, 1),
        (IMPLICATION, proof.induction.invariant, proof.goals, 0),
    ):
        if not invariants:
            raise Undecided(f"the check names no invariant for {inductive[0]} to imply")
        progress(obligation)
        instance = proof.posed(start, invariants)
        report = apalache.check(instance, length, _ALL_ACTIONS_AT_ONCE if length else ())
        if report.counterexample:
            confirming = starting_in(instance, report.counterexample[0])
            found = apalache.retraced(confirming, report, invariants, proof.evidence)
            return replace(found, unmet=obligation)
        if report.outcome != "NoError" or length not in report.checked:
            lacking = "step leaves a state that" if length else "state"
            raise Undecided(f"{obligation} is vacuous: no {lacking} satisfies {start}")
    progress("witness")
    instance = proof.posed(proof.induction.invariant, [_NO_WITNESS], **{_NO_WITNESS: f"~{witness}"})
    if not apalache.check(instance, 1, _SECOND_STATE).counterexample:
        raise Undecided(f"the proof may be vacuous: within these bounds, no step is a {witness}")
    return Search(report.engine, obligations=OBLIGATIONS)


def by_tlc(proof: Proof, *, brief: bool, states: int | None, progress: Progress) -> Search:
    """One search, from the initial states and from every state of the inductive invariant."""
    inductive = proof.induction.invariant
    start = f'{inductive} \\/ ({proof.init} /\\ Announce([action |-> "{proof.init}"]) /\\ {TAKEN})'
    found = tlc.search(
        proof.posed(start, [inductive, *proof.goals]),
        workers=1,
        brief=brief,
        evidence=proof.evidence,
        progress=progress,
        states=states,
    )
    if found.violated:
        *earlier, last = found.counterexample
        if found.violated == inductive and earlier:
            steps = [Step({}, earlier[-1].state), last]
            return replace(found, counterexample=steps, unmet=CONSECUTION)
        unmet = INITIATION if found.violated == inductive else IMPLICATION
        return replace(found, counterexample=[Step({}, last.state)], unmet=unmet)
    if proof.init not in found.reached:
        raise Undecided(f"initiation is vacuous: no state satisfies {proof.init}")
    return replace(found, obligations=OBLIGATIONS)
