"""Has Hypothesis draw the choices of each example."""

import functools
import itertools
import random
from collections.abc import Callable
from typing import TypeAlias

import hypothesis
from hypothesis import strategies
from hypothesis.configuration import set_hypothesis_home_dir

from realmcheck import paths
from realmcheck.testing.fuzz.tapes import Tape, TapedDice

MAX_MOVES = 200
# From its tenth example on, a run of Hypothesis mostly makes near copies. So there are many runs.
_EXAMPLES_PER_RUN = 9
# Hypothesis abandons an example with more draws than about 4,000.
_MOST_DRAWS = 3500
_SETTINGS = hypothesis.settings(
    hypothesis.settings.get_profile("default"),
    max_examples=_EXAMPLES_PER_RUN,
    phases=[hypothesis.Phase.generate],
    database=None,
    deadline=None,
    derandomize=False,
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)

# Takes the dice of an example, and says whether another is wanted.
Examiner: TypeAlias = Callable[[TapedDice], bool]


class _Ended(BaseException):
    """Hypothesis would take an Exception for a failing example, and run it again."""

    def __init__(self, error: Exception | None = None) -> None:
        self.error = error


def explore(seed: int, examine: Examiner) -> None:
    """The draws depend on the seed and on what is asked for, and not on what the target does."""

    numbers = itertools.count(1)

    def example(data: strategies.DataObject) -> None:
        # Every run starts with the same example, of nothing but zeros.
        if not (variant := data.draw(strategies.integers(0, 63))):
            return
        try:
            wanted = examine(TapedDice(Tape(next(numbers)), _drawing(data, variant)))
        except Exception as error:
            raise _Ended(error) from error
        if not wanted:
            raise _Ended

    # Otherwise it leaves its caches in the user's folder.
    set_hypothesis_home_dir(paths.home() / "hypothesis")
    try:
        for run in itertools.count(1):
            test = hypothesis.given(strategies.data())(example)
            hypothesis.seed(f"{seed}/{run}")(_SETTINGS(test))()
    except _Ended as ended:
        if ended.error:
            raise ended.error from None


def _drawing(data: strategies.DataObject, variant: int) -> Callable[[int], int]:
    """The rest of a very long example is seeded by its beginning."""
    drawn = [variant]
    rest = functools.cache(lambda: random.Random(bytes(drawn)))

    def draw(limit: int) -> int:
        if len(drawn) == _MOST_DRAWS:
            return rest().randrange(limit)
        drawn.append(data.draw(strategies.integers(0, limit - 1)))
        return drawn[-1]

    return draw
