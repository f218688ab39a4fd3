"""Counts how the model and one oracle agree. Only a listed difference is tolerated."""

import time
import tomllib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from realmcheck.arch.results import ArchResult
from realmcheck.formats.vectors import Flat

KNOWN = Path(__file__).parents[1] / "differences.toml"

_DIFFERENCES_TOLD = 5


@dataclass(frozen=True)
class Difference:
    """differences.toml explains the fields."""

    name: str
    oracle: str
    reason: str
    when: Flat = field(default_factory=dict)
    observed: list[str] = field(default_factory=list)
    hardware: Flat = field(default_factory=dict)


def known_differences(file: Path = KNOWN) -> list[Difference]:
    return [Difference(name, **entry) for name, entry in tomllib.loads(file.read_text()).items()]


class Comparison:
    def __init__(self, oracle: str, listed: list[Difference] | None = None) -> None:
        self._oracle = oracle
        self._started = time.monotonic()
        every = known_differences() if listed is None else listed
        self._listed = [difference for difference in every if difference.oracle == oracle]
        self._agreeing = 0
        self._known: Counter[str] = Counter()
        self._inapplicable: Counter[str] = Counter()
        self._unexplained: list[str] = []

    def skip(self, reason: str, count: int = 1) -> None:
        self._inapplicable[reason] += count

    def record(
        self,
        case: object,
        expected: object,
        observed: object,
        facts: Flat | None = None,
        on_hardware: Callable[[Flat], object] = lambda _: None,
    ) -> None:
        """`on_hardware` gives the model's answer with some of the hardware's choices changed."""
        if expected == observed:
            self._agreeing += 1
            return
        for listed in self._listed:
            answers = [on_hardware(listed.hardware)] if listed.hardware else listed.observed
            if observed in answers and listed.when.items() <= (facts or {}).items():
                self._known[listed.name] += 1
                return
        self._unexplained.append(f"{case}: Sail says {expected}, and {self._oracle} {observed}")

    def result(self, **tools: str) -> ArchResult:
        problems = self._unexplained[:_DIFFERENCES_TOLD]
        if untold := len(self._unexplained) - len(problems):
            problems.append(f"and {untold:,} more")
        problems += [
            f"the listed difference {listed.name} is gone; take it out of {KNOWN.name}"
            for listed in self._listed
            if not self._known[listed.name]
        ]
        return ArchResult(
            name=self._oracle,
            model="sail",
            verdict="diverges" if problems else "conforms" if self._agreeing else "undecided",
            reason="\n".join(problems) or (None if self._agreeing else "no case applied"),
            seconds=round(time.monotonic() - self._started, 2),
            agreeing=self._agreeing,
            differing=self._known.total() + len(self._unexplained),
            not_applicable=self._inapplicable.total(),
            known=dict(self._known) or None,
            inapplicable=dict(self._inapplicable) or None,
            tools=tools or None,
        )
