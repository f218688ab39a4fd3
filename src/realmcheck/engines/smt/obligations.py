"""All that a proof by induction has to show, each part with the hypotheses that it may use."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from realmcheck.engines.smt.corollaries import corollaries
from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Term,
    all_of,
    and_,
    any_of,
    conjuncts,
    implies,
)
from realmcheck.engines.smt.translation.steps import Case
from realmcheck.engines.smt.translation.theory import Abstraction, Formula, Source, Theory, settled
from realmcheck.engines.smt.translation.unknowns import Known
from realmcheck.engines.tla.induction import CONSECUTION, IMPLICATION, INITIATION, Proof

LEMMA, DEFINEDNESS = "lemma", "definedness"


@dataclass(frozen=True)
class Obligation:
    kind: str
    # The conjunct, the lemma or the invariant.
    subject: str
    goal: Scalar
    # Any of these may be used. The solver does best with few, so the likeliest come first.
    hypotheses: Sequence[Sequence[Scalar]]
    case: Case | None = None
    # A lemma about constants, with no operator hidden.
    is_arithmetic: bool = False

    def __str__(self) -> str:
        if self.kind == CONSECUTION and self.case:
            return f"{self.case.name} keeps {self.subject}"
        return {
            INITIATION: f"{self.subject} holds at first",
            IMPLICATION: f"{self.subject} follows",
            DEFINEDNESS: f"{self.subject} is defined",
            LEMMA: f"the lemma {self.subject} holds",
        }[self.kind]


def _claims(formulas: Sequence[Formula]) -> list[Scalar]:
    return [formula.claim for formula in formulas]


class Obligations:
    def __init__(self, source: Source, proof: Proof) -> None:
        self._source, self._proof = source, proof
        table = proof.induction
        replaced = {name: replacement.by for name, replacement in table.replaced.items()}
        self._abstraction = Abstraction(
            table.any, table.assuming, table.hidden, replaced, split=table.split
        )
        # Only what is assumed of the constants, and nothing that the invariant says.
        self._assumed = Known()
        settled(source, self._abstraction, self._assumed, None)
        known = copy.deepcopy(self._assumed)
        self.theory = settled(source, self._abstraction, known, table.invariant)
        self._invariant = self.theory.formulas(table.invariant)
        lemmas = source.conjuncts_of(source.use_of(table.lemmas)) if table.lemmas else []
        mentions = self.theory.evaluator.mentions
        self._facts = [each for each in lemmas if not mentions.names(each[1], "variable")]
        nodes = [each.node for each in self._invariant]
        self._corollaries = corollaries(source, nodes, [e for e in lemmas if e not in self._facts])
        self._background = self._background_in(self.theory)
        self._consequences = [each.in_(self.theory) for each in self._corollaries]
        self._everything = [*self._background, *_claims(self._invariant), *self._consequences]
        # A variable that nothing here depends on is history for other invariants, and is left out.
        needed = self.theory.variables_of([table.invariant, *proof.goals])
        self.cases = self.theory.cases(proof.next, needed)
        while more := sorted({name for case in self.cases for name in case.read} - {*needed}):
            needed += more
            self.cases = self.theory.cases(proof.next, needed)
        self._starts = self.theory.starts(proof.init, needed)
        self.variables = needed

    def _background_in(self, theory: Theory) -> list[Scalar]:
        return [*theory.assumptions, *(theory.formula(*each).claim for each in self._facts)]

    def given(self, case: Case) -> list[Scalar]:
        return [*self._everything, *case.guards, *self._after(case)]

    def of_a_start(self) -> list[Scalar]:
        starts = (all_of(case.guards) for case in self._starts if case.state is not None)
        return [*self._background, any_of(starts)]

    def __iter__(self) -> Iterator[Obligation]:
        """Those likeliest to fail come first: the steps that a missing safeguard bears on."""
        off = set(self._proof.without)
        for case in self.cases:
            yield from self._consecution(case) if case.asked & off else ()
        yield from self._lemmas()
        for case in self._starts:
            yield Obligation(DEFINEDNESS, self._proof.init, case.needs, [self._background])
            for each in self._invariant if case.state is not None else ():
                goal = self.theory.formula(each.name, each.node, case.state).claim
                yield Obligation(
                    INITIATION, each.name, goal, [[*self._background, *case.guards]], case
                )
        for case in self.cases:
            yield from () if case.asked & off else self._consecution(case)
        # A goal that triggers nothing needs Z3 to build models, which the lemmas make hard.
        bare = [*self.theory.assumptions, *_claims(self._invariant)]
        for name in self._proof.goals:
            formula = self.theory.goal(name)
            yield Obligation(IMPLICATION, name, formula.claim, [bare, self._everything])
            yield Obligation(DEFINEDNESS, name, formula.needs, [self._everything])
        for case in self.cases:
            after = implies(all_of(case.guards), all_of(self._after(case)))
            yield Obligation(DEFINEDNESS, case.name, case.needs, [[*self._everything, after]], case)
        yield from self._definedness()

    def _theory(self, **changes: Any) -> Theory:
        return Theory(self._source, replace(self._abstraction, **changes), self._assumed)

    def _lemmas(self) -> Iterator[Obligation]:
        theory = self._theory(hidden=())
        for lemma in (theory.formula(*each) for each in self._facts):
            goal = and_(lemma.claim, lemma.needs)
            yield Obligation(LEMMA, lemma.name, goal, [theory.assumptions], is_arithmetic=True)
        hidden, exposed = self._theory(), self._theory(over_state=False)
        for each in self._corollaries:
            # One that builds on earlier lemmas takes their word for what an operator does.
            theory = hidden if each.earlier else exposed
            used = (self._invariant[n] for n in each.premises)
            known = [*self._background_in(theory), *(e.in_(theory) for e in each.earlier)]
            known += [theory.formula(c.name, c.node).claim for c in used]
            for step in (theory.formula(*step) for step in each.steps):
                yield Obligation(LEMMA, step.name, step.claim, [list(known)])
                known.append(step.claim)
            yield Obligation(LEMMA, each.name, each.in_(theory), [known])

    def _usable(self, consequences: Sequence[Scalar], count: int) -> list[Scalar]:
        """Those that follow from so many of the first conjuncts."""
        pairs = zip(self._corollaries, consequences, strict=True)
        return [claim for corollary, claim in pairs if all(n < count for n in corollary.premises)]

    def _definedness(self) -> Iterator[Obligation]:
        """Each conjunct is defined in any state that satisfies the earlier ones."""
        theory = self._theory()
        earlier = self._background_in(theory)
        consequences = [each.in_(theory) for each in self._corollaries]
        for n, each in enumerate(theory.formulas(self._proof.induction.invariant)):
            hypotheses = [*earlier, *self._usable(consequences, n)]
            yield Obligation(DEFINEDNESS, each.name, each.needs, [hypotheses])
            earlier.append(each.claim)

    def _after(self, case: Case) -> list[Scalar]:
        corollaries = self._corollaries if self.theory.changes(case) else []
        return [_triggered(each.in_(self.theory, case.state)) for each in corollaries]

    def _consecution(self, case: Case) -> Iterator[Obligation]:
        if not self.theory.changes(case):
            return
        before = _claims(self._invariant)
        after = self._after(case)
        given = [*self._background, *case.guards]
        for n, each in enumerate(self._invariant):
            # The earlier conjuncts are obligations of the next state too, so theirs hold there.
            later = self._usable(after, n)
            tries = [
                [*given, each.claim],
                [*given, *before[: n + 1], *self._usable(self._consequences, n), *later],
                [*self._everything, *case.guards, *later],
            ]
            kept = list(conjuncts(each.claim))
            for goal in conjuncts(self.theory.formula(each.name, each.node, case.state).claim):
                if goal is not True and not any(goal is part for part in kept):
                    yield Obligation(CONSECUTION, each.name, goal, tries, case)


def _triggered(claim: Scalar) -> Scalar:
    """Of a next state, the solver would find no good triggers by itself."""
    parts = conjuncts(claim)
    return all_of(p for p in parts if isinstance(p, Term) and p.op == "forall" and p.detail)
