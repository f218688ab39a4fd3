"""Seeded samples of mutants, a model's or a firmware's."""

import random
from collections.abc import Hashable, Sequence
from typing import TypeVar

Mutant = TypeVar("Mutant", bound=Hashable)


def sampled(mutants: Sequence[Mutant], count: int | None, seed: int, skip: int) -> list[Mutant]:
    """From an order that the seed gives, `count` after the first `skip`; in their own order."""
    sample = set(random.Random(seed).sample(mutants, len(mutants))[skip:][:count])
    return [mutant for mutant in mutants if mutant in sample]
