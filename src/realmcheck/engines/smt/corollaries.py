"""Lemmas about the state. Each is `A /\\ B => C`, and C is used wherever A and B are known."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from realmcheck.engines.smt.symbolic.terms import Scalar, and_
from realmcheck.engines.smt.translation.evaluator import Refusal
from realmcheck.engines.smt.translation.theory import Source, State, Theory
from realmcheck.engines.smt.translation.tree import Node


@dataclass
class Corollary:
    name: str
    conclusion: Node
    # The conjuncts of the invariant that it rests on, by their positions.
    premises: list[int] = field(default_factory=list)
    earlier: list["Corollary"] = field(default_factory=list)
    # Its other premises. Each is proved in turn, and used for this lemma alone.
    steps: list[tuple[str, Node]] = field(default_factory=list)

    def in_(self, theory: Theory, state: State | None = None) -> Scalar:
        formula = theory.formula(self.name, self.conclusion, state)
        return and_(formula.claim, formula.needs)


def corollaries(
    source: Source, invariant: Sequence[Node], lemmas: Sequence[tuple[str, Node]]
) -> list[Corollary]:
    positions = {node.name: n for n, node in enumerate(invariant) if source.is_name(node)}
    found: dict[str, Corollary] = {}
    for name, node in lemmas:
        body = source.unfolded(node)
        if not body.applies("=>"):
            cure = "write it as A /\\ B => C, where A and B name conjuncts of the invariant"
            raise Refusal(body.place, f"the lemma {name} is about the state; {cure}")
        corollary = Corollary(name, body.operands[1])
        for part_name, part in source.conjuncts_of(body.operands[0]):
            if source.is_name(part) and part.name in positions:
                corollary.premises.append(positions[part.name])
            elif part_name in found:
                corollary.earlier.append(found[part_name])
                corollary.premises += found[part_name].premises
            else:
                corollary.steps.append((part_name, part))
        found[name] = corollary
    return list(found.values())
