"""Sorts the divergences of a run by cause, and shrinks and saves the first of each new one."""

from dataclasses import replace
from pathlib import Path

from realmcheck.engines.search import Progress
from realmcheck.formats import log
from realmcheck.formats.results import Finding
from realmcheck.judging.judge import Judge
from realmcheck.targets.target import Target
from realmcheck.testing.triage.causes import Sighting, finding_of
from realmcheck.testing.triage.examination import Occurrence
from realmcheck.testing.triage.investigation import Investigator
from realmcheck.testing.triage.known import Acceptance, Known
from realmcheck.testing.triage.reproducers import stem_for
from realmcheck.testing.trials import Trial

# A block of RAM takes a thousand stimuli, none of which can go.
_SHRINKING_SECONDS = 120


class Triage:
    def __init__(
        self, target: Target, judge: Judge, known: Known | None, folder: Path, progress: Progress
    ) -> None:
        self._target = target
        self._judge = judge
        self._folder = folder
        self._progress = progress
        self._acceptance = known.acceptance() if known else Acceptance()
        self._by_clue: dict[str, Finding] = {}
        self.new: list[Finding] = []
        self.known: dict[str, Finding] = {}

    def add(self, example: str, occurrence: Occurrence) -> Finding:
        investigator = Investigator(self._target, self._judge)
        sighting = investigator.sighting(example, occurrence.trial, occurrence.place)
        cause = self._acceptance.cause_of(sighting)
        finding = self._new(sighting, occurrence) if cause is None else self._known(sighting, cause)
        if example not in finding.traces[-1:]:
            finding.traces.append(example)
        finding.fingerprints = sorted({*finding.fingerprints, sighting.fingerprint})
        return finding

    def _known(self, sighting: Sighting, cause: str) -> Finding:
        if cause not in self.known:
            self.known[cause] = self._saved(sighting, sighting.trial, cause, self._folder / "known")
            self.known[cause].known = True
        return self.known[cause]

    def _new(self, sighting: Sighting, occurrence: Occurrence) -> Finding:
        clues = [sighting.title, *sighting.clues]
        finding = next((self._by_clue[clue] for clue in clues if clue in self._by_clue), None)
        if finding is None:
            finding = self._shrunk(sighting, occurrence)
            self._by_clue |= dict.fromkeys(clues, finding)
        elif sighting.title not in (finding.cause, *finding.also):
            finding.also.append(sighting.title)
        return finding

    def _shrunk(self, sighting: Sighting, occurrence: Occurrence) -> Finding:
        """It is saved whole at first, in case the run ends meanwhile."""
        trial, investigator = sighting.trial, Investigator(self._target, self._judge)
        # A target that stops, or breaks the protocol, may not have echoed the stimulus at fault.
        if not investigator.can_be_retried(trial) or trial.at_fault == trial.sent:
            trial = replace(trial, events=trial.events + occurrence.stimuli[trial.sent :][:1])
        whole = self._saved(sighting, trial, sighting.title, self._folder)
        whole.traces.append(sighting.name)
        self.new.append(whole)
        self._progress(f"shrinking {sighting.name}")
        short = investigator.shrunk(sighting.trial, _SHRINKING_SECONDS)
        if short is not sighting.trial:
            self.new[-1] = self._saved(sighting, short, whole.cause, self._folder)
        return self.new[-1]

    def _saved(self, sighting: Sighting, trial: Trial, cause: str, folder: Path) -> Finding:
        file = folder / f"{stem_for(cause)}-{sighting.fingerprint[:6]}.jsonl"
        return finding_of(cause, trial, log.write_log(file, self._target.header, trial.events))
