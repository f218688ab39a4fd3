"""What an engine reports of one search of a model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from realmcheck.formats.itf import Step
from realmcheck.formats.values import Record

Progress: TypeAlias = Callable[[str], None]

DEADLOCK = "Deadlock"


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
    # Why finding nothing does not mean that the invariants hold.
    doubt: str | None = None
