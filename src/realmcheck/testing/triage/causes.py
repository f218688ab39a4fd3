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
_PANIC = re.compile(r"target: panic on CPU \d+(: .*)")


@dataclass(frozen=True)
class Step:
    name: str
    arguments: str
    # The status with which the firmware refused it, rightly.
    refusal: str = ""
    family: str = field(default="", repr=False)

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
    def clues(self) -> list[str]:
        """Sightings that share a clue are taken to have one cause."""
        panic = _PANIC.search(self.trial.diagnostics) if self.divergence.got == "crashes" else None
        reason = without_addresses(panic[1]) if panic else ""
        return [clue + reason for clue in (*self._marks, self.divergence.kin) if clue]

    @property
    def _marks(self) -> list[str]:
        culprit, divergence = self.culprit, self.divergence
        blamed = [f"{divergence.part} {culprit.family or culprit.name}"] if culprit else []
        if culprit and (culprit.refusal or divergence.shows_state == "memory"):
            return [str(culprit)] if culprit.refusal else blamed
        if divergence.conditions and divergence.got in FAILURE_WORDS.values():
            # Firmware dies on its way out, whichever check of that argument sent it there.
            return [f"{c.partition('_')[0]}: {divergence.got}" for c in divergence.conditions]
        if divergence.conditions:
            return [f"{condition}: {divergence.got}" for condition in divergence.conditions]
        return [symptom_of(divergence), *blamed]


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
