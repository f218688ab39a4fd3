"""Tells divergences apart: by what went wrong, and by the steps without which it does not."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path

from realmcheck.design.dialect import Divergence
from realmcheck.formats.results import Finding
from realmcheck.judging.words import FAILURE_WORDS
from realmcheck.testing.trials import Trial

_ANY_NUMBER = re.compile(r"0x[0-9a-f]+")
_ADDRESS = re.compile(r"0x[0-9a-f]{4,}")
# From the kit, C's assert and UBSan.
_PANIC = re.compile(
    r"(?<=panic on CPU )\d+(: .*)|([^/\s:]+:\d+):(?: \w+: Assertion|\d+: runtime error)"
)


@dataclass(frozen=True)
class Step:
    name: str
    arguments: str
    # The status with which the firmware refused it, rightly.
    refusal: str = ""
    family: str = field(default="", repr=False)
    is_groundwork: bool = field(default=False, repr=False)

    def __str__(self) -> str:
        return f"a refused {self.name}" if self.refusal else self.name


@dataclass(frozen=True)
class Sighting:
    """One divergence of one trace."""

    name: str
    trial: Trial
    divergence: Divergence
    place: str
    # The last steps that it needs, the latest first; None if that was not worked out.
    lead_up: list[Step] | None

    @property
    def fingerprint(self) -> str:
        """Fine enough to tell two defects apart, but free of addresses and the firmware's junk."""
        told = self.divergence.explanation.partition("\ngot:")[0]
        context = self.name if self.lead_up is None else list(map(repr, self.lead_up))
        facts = symptom_of(self.divergence), without_addresses(told), context
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]

    @property
    def culprit(self) -> Step | None:
        """A refusal changes nothing, so one that matters is at fault. A read only shows a fault."""
        steps = self.lead_up or []
        refusals = [step for step in steps if step.refusal]
        return next(iter(refusals or (steps if self.divergence.shows_state else [])), None)

    @property
    def title(self) -> str:
        return symptom_of(self.divergence) + (f", after {self.culprit}" if self.culprit else "")

    @property
    def panic(self) -> str:
        """Why the target says that it has crashed."""
        said = _PANIC.search(self.trial.diagnostics) if self.divergence.got == "crashes" else None
        return without_addresses(said[1] or f": {said[2]}") if said else ""

    @property
    def clues(self) -> list[str]:
        """Sightings that share a clue are taken to have one cause."""
        return [clue + self.panic for clue in (*self._marks, self.divergence.kin) if clue]

    @property
    def _marks(self) -> list[str]:
        culprit, divergence = self.culprit, self.divergence
        if culprit and culprit.refusal:
            return [str(culprit)]
        if divergence.conditions:
            return [f"{divergence.subject}, {each}" for each in self.lapses]
        if not culprit:
            return [symptom_of(divergence)]
        part = divergence.part or (divergence.subject if culprit.is_groundwork else "")
        blamed = f"{part} after {culprit.family or culprit.name}"
        return [symptom_of(divergence), blamed] if divergence.shows_state == "results" else [blamed]

    @property
    def lapses(self) -> list[str]:
        """What is wrong about each condition that holds, in words that fit any command."""
        conditions, got = self.divergence.conditions, self.divergence.got
        if got in FAILURE_WORDS.values():
            # Firmware dies on its way out, whichever check of that argument sent it there.
            return [f"{name.partition('_')[0]}: {got}" for name in conditions]
        return [f"{name}: {got}" for name in conditions]


def finding_of(cause: str, trial: Trial, file: Path) -> Finding:
    assert trial.divergence
    said = f"\nThe target said:\n{trial.diagnostics}" if trial.diagnostics else ""
    return Finding(
        cause=cause,
        explanation=trial.divergence.explanation + said,
        trace=file,
        line=trial.divergence.line,
        steps=trial.steps,
        fingerprints=[],
    )


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("", text)


def symptom_of(divergence: Divergence) -> str:
    return divergence.cause or " ".join(_ANY_NUMBER.sub("_", divergence.explanation).split())
