"""What an engine reports of one search of a model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from realmcheck.errors import Undecided
from realmcheck.formats.itf import Step
from realmcheck.formats.results import ProofFigures
from realmcheck.formats.values import Record

Progress: TypeAlias = Callable[[str], None]

DEADLOCK = "Deadlock"


@dataclass(frozen=True)
class Walks:
    """Random behaviours, in place of a search of them all."""

    count: int
    steps: int
    seed: int


@dataclass(frozen=True)
class Extent:
    """How far a search has got. Random walks count a state each time that they meet it."""

    states: int = 0
    queued: int = 0
    depth: int = 0
    walks: int | None = None

    def __str__(self) -> str:
        if self.walks is not None:
            return f"{self.walks:,} walks"
        return f"{self.states:,} states, depth {self.depth}, {self.queued:,} still to expand"


class CutShort(Undecided):
    """A search ran out of time or memory."""

    def __init__(self, cause: str, extent: Extent, cure: str = "") -> None:
        reached = f"after {extent}" if extent.states else "before it reported any state"
        super().__init__(f"{cause}, {reached}" + (f"; {cure}" if cure else ""))
        self.extent = extent


@dataclass(frozen=True)
class Search:
    engine: str
    # The invariant that failed, or DEADLOCK.
    violated: str | None = None
    counterexample: list[Step] = field(default_factory=list)
    # For a temporal property: the state to which the last one returns, for ever.
    loop: int | None = field(default=None, kw_only=True)
    # For each evidence operator, its members in the counterexample's last state.
    evidence: dict[str, list[Record]] = field(default_factory=dict)
    distinct_states: int | None = None
    initial_states: int = 0
    # Actions that took effect, and ACTION.condition for each refusal.
    reached: frozenset[str] = frozenset()
    # The safeguards that the model asked about, if the engine tells.
    asked: frozenset[str] | None = field(default=None, kw_only=True)
    # Why finding nothing does not mean that the invariants hold.
    doubt: str | None = None
    # What random walks covered, if that is all that the search was.
    simulated: Extent | None = field(default=None, kw_only=True)
    # Of a proof by induction: its obligations if all are met, or else one that is not.
    obligations: tuple[str, ...] = field(default=(), kw_only=True)
    unmet: str | None = field(default=None, kw_only=True)
    # The part of the inductive invariant that a counterexample breaks, if the engine tells.
    conjunct: str | None = field(default=None, kw_only=True)
    # Those of the counterexample, if they are not the check's.
    bounds: Record | None = field(default=None, kw_only=True)
    proof: ProofFigures | None = field(default=None, kw_only=True)
