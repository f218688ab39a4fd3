"""The tests that a design makes for a target: suites, and random examples."""

import abc
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Protocol, TypeAlias

from realmcheck.design.catalogue import Model
from realmcheck.design.dice import Dice
from realmcheck.engines.search import Progress
from realmcheck.formats.interface import coverage_of
from realmcheck.formats.itf import Trace
from realmcheck.formats.log import Event, Header, Numbered
from realmcheck.formats.manifests.table import Tier
from realmcheck.formats.results import Result
from realmcheck.formats.values import members


class BadStep(Exception):
    """Lowering met one of CAUSES in a trace's state of this number."""

    CAUSES = (LookupError, TypeError, AttributeError, ValueError)

    def __init__(self, state: int, cause: Exception) -> None:
        self.state, self.cause = state, cause


class Conversation(Protocol):
    """One trace on a target, whose stimuli are decided as it goes."""

    # Those that have been decided.
    stimuli: list[Event]

    def tell(self, stimulus: Event) -> None:
        """Adds one whose answer decides nothing."""

    def ask(self, stimulus: Event) -> Sequence[Event]:
        """Adds one, and gives its events. There are none if it is skipped or the trace is over."""

    def take_back(self, count: int) -> None:
        """Keeps only the first so many stimuli."""


# Turns the stimuli that a suite has planned into those for one firmware, by its answers.
Reaction: TypeAlias = Callable[[Sequence[Event], Header, Conversation], None]


@dataclass(frozen=True, kw_only=True)
class Suite:
    name: str
    # Whose modules and code make its traces.
    model: Model
    # One of a later tier is run only when that tier's races are asked for.
    tier: Tier = "quick"
    takes: Callable[[Header], bool]
    # What a header may leave out, though the suite then tests less.
    hooks: Sequence[str] = ()
    # What it also tests where a header has it. The verdict is about the rest.
    extras: Sequence[str] = ()
    # No target can run all of its traces, so those that are not run are no loss.
    is_partial: bool = False

    # Its traces are named NAME-NUMBER..., and are kept in the cache.
    generate: Callable[[Header, Progress], Iterable[Trace]]
    # Whether another header needs other traces.
    sized_by_header: bool = True
    # Raises Undecided for a trace that the target cannot run.
    stimuli: Callable[[Trace, Header], Iterable[Event]]
    # From a log's events and header to stimuli for this one, where either is an image's. Likewise.
    restaged: Callable[[Sequence[Event], Header, Header], list[Event]] | None = None
    # Where the firmware chooses what comes next, those stimuli are only a plan.
    react: Reaction | None = None
    # Other models whose traces it takes.
    adopts: Sequence[str] = ()
    # What coverage is counted against: names that the judge puts in `Tally.hit`.
    conditions: Callable[[Header], list[str]] = lambda _: []
    # Calls that must succeed somewhere, or nothing of them was tested.
    needed: Sequence[str] = ()

    # What came of a divergence, such as a secret read, told from the trace's whole log.
    consequence: Callable[[Sequence[Numbered], Header], str | None] = lambda *_: None
    # Adds to `generate`'s result what the traces cover.
    describe: Callable[[list[Trace], Header, Result], None] = lambda *_: None
    # For each stimulus, the index of the trace's step, if they do not simply follow the steps.
    owners: Callable[[Trace, list[Event]], list[int]] | None = None
    # Part of the name of a trace that can be repeated for ever, for `bench`.
    cyclic: str = ""
    # For `bench` too: a log in which a Realm is given so many pages.
    loading: Callable[[Header, int], tuple[Header, Iterable[Event]]] | None = None


class Fuzzing(abc.ABC):
    """Makes examples for one target. They depend on the dice, and not on what the target does.

    Guidance by coverage is finer if each move is chosen by `dice.next_move`.
    """

    conditions: Sequence[str] = ()
    # If none of these succeeds, next to nothing was tested.
    needed: Sequence[str] = ()
    # What each means, by its name in `deep_states_in`.
    deep_states: Mapping[str, str] = MappingProxyType({})
    # As for a suite, if an example is only a plan.
    react: Reaction | None = None

    @abc.abstractmethod
    def example(self, number: int, dice: Dice, moves: int) -> list[Event]: ...

    def deep_states_in(self, allowed: Sequence[Event]) -> Iterable[str]:
        """Those that a firmware reached, as shown by a log that the judge has allowed."""
        return ()


def coverage_in(traces: Iterable[Trace]) -> set[str]:
    steps = (label for trace in traces for label in trace.labels if "failed" in label)
    return {
        name
        for step in steps
        for name in coverage_of(step["action"], members(step["failed"]), step.get("outranked", []))
    }
