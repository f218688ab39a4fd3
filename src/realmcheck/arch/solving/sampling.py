"""Tries a property on the C build, which shares no back end with the proof."""

import contextlib
import functools
from collections.abc import Sequence
from dataclasses import dataclass

from realmcheck import paths
from realmcheck.arch.c_build import CFunction
from realmcheck.arch.source import Leaf
from realmcheck.formats import vectors
from realmcheck.formats.vectors import Flat

EXAMPLES = 200

_MOST_CHANGES = 6


@dataclass
class Sampled:
    tried: int = 0
    in_premise: int = 0
    counterexample: Flat | None = None


class _Refuted(Exception):
    pass


def refutes(run: CFunction, arguments: Flat, *, twin: bool) -> bool:
    claim = run.by_name(arguments | {"twin": twin})
    return bool(claim["premise"]) and not claim["conclusion"]


@functools.cache
def _stored_inputs() -> list[Flat]:
    files = sorted(vectors.FOLDER.glob("*.jsonl"))
    return [vector.input for file in files for vector in vectors.read_vectors(file).all]


def _starting_points(run: CFunction, seed: Flat) -> list[Flat]:
    """The stored vectors that meet the premise, with the seed's values for what they lack."""
    by_field = {name.rpartition(".")[2]: name for name in seed}
    found = {}
    for stored in _stored_inputs()[::5]:
        fitting = {by_field.get(name.rpartition(".")[2]): v for name, v in stored.items()}
        point = seed | {name: value for name, value in fitting.items() if name}
        if run.by_name(point | {"twin": False})["premise"]:
            found[tuple(point.values())] = point
    return list(found.values())


def sample(run: CFunction, seeds: Sequence[Flat], examples: int = EXAMPLES) -> Sampled:
    """Random words would almost never meet a premise. So each example is an input that does, or
    the twin's counterexample, with a few bits flipped or a few values replaced."""
    # Hypothesis is slow to import, and most commands do without it.
    import hypothesis
    from hypothesis import configuration
    from hypothesis import strategies as st

    leaves = [leaf for leaf in run.inputs if leaf.name != "twin"]
    starts = st.sampled_from(seeds)
    if stored := _starting_points(run, seeds[0]):
        starts |= st.integers(0, len(stored) - 1).map(stored.__getitem__)
    change = st.tuples(st.sampled_from(leaves), st.booleans(), st.integers(0, 2**64 - 1))
    sampled = Sampled()

    @hypothesis.settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(starts, st.lists(change, max_size=_MOST_CHANGES))
    def holds(start: Flat, changes: list[tuple[Leaf, bool, int]]) -> None:
        arguments = dict(start)
        for leaf, flips, number in changes:
            if flips:
                bit = number % (leaf.count - 1).bit_length()
                number = leaf.number(arguments[leaf.name]) ^ 1 << bit
            arguments[leaf.name] = leaf.value(number % leaf.count)
        claim = run.by_name(arguments | {"twin": False})
        sampled.tried += 1
        sampled.in_premise += bool(claim["premise"])
        if claim["premise"] and not claim["conclusion"]:
            # Hypothesis runs the smallest one last.
            sampled.counterexample = arguments
            raise _Refuted

    configuration.set_hypothesis_home_dir(paths.home() / "hypothesis")
    with contextlib.suppress(_Refuted):
        holds()
    return sampled
