"""Sorts the divergences of a run by cause, and shrinks and saves the first of each new one."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from realmcheck.conformance.causes import Sighting
from realmcheck.conformance.investigation import Investigator, can_be_retried
from realmcheck.conformance.judge import Referee
from realmcheck.conformance.known import Entry, Known
from realmcheck.conformance.target import Target
from realmcheck.conformance.trials import Trial
from realmcheck.engines.search import Progress
from realmcheck.formats import log
from realmcheck.formats.log import Event
from realmcheck.formats.results import Finding

# A block of RAM takes a thousand stimuli, none of which can go.
_SHRINKING_SECONDS = 120


def _titles(sighting: Sighting) -> Iterator[str]:
    """Its title, and those of the plainer cases in which only some of its conditions hold."""
    conditions = sighting.divergence.conditions
    yield sighting.title
    for count in range(1, len(conditions)):
        for some in itertools.combinations(conditions, count):
            yield sighting.title.replace(" and ".join(conditions), " and ".join(some), 1)


class Triage:
    """Random calls seldom repeat a fingerprint, so a cause is recognised by its title as well."""

    def __init__(
        self, target: Target, judge: Referee, known: Known | None, folder: Path, progress: Progress
    ) -> None:
        self._target = target
        self._judge = judge
        self._folder = folder
        self._progress = progress
        entries = known.divergences if known else []
        self._accepted = {k: e.cause for e in entries for k in (e.cause, *e.fingerprints)}
        self._by_title: dict[str, Finding] = {}
        self._by_clue: dict[str, Finding] = {}
        self.new: list[Finding] = []
        self.known: dict[str, Finding] = {}
        # What a file of known divergences would need, to accept the new ones.
        self.entries: list[Entry] = []

    def add(self, example: str, trial: Trial, unsent: list[Event]) -> None:
        investigator = Investigator(self._target, self._judge)
        # Finding the calls that led up to it takes many more runs, and a wrong status needs none.
        sighting = investigator.sighting(example, trial, closely=False)
        finding = None if sighting.divergence.shows_state else self._recognised(sighting)
        if finding is None:
            sighting = investigator.sighting(example, trial)
            finding = self._recognised(sighting) or self._unheard_of(sighting, unsent)
        if example not in finding.traces[-1:]:
            finding.traces.append(example)

    def _recognised(self, sighting: Sighting) -> Finding | None:
        for key in (sighting.fingerprint, *_titles(sighting)):
            if cause := self._accepted.get(key):
                if cause not in self.known:
                    self.known[cause] = self._saved(sighting, cause, self._folder / "known")
                    self.known[cause].known = True
                return self.known[cause]
        return next((self._by_title[t] for t in _titles(sighting) if t in self._by_title), None)

    def _unheard_of(self, sighting: Sighting, unsent: list[Event]) -> Finding:
        self.entries.append(Entry(cause=sighting.title, fingerprints=[sighting.fingerprint]))
        finding = next((self._by_clue[c] for c in sighting.clues if c in self._by_clue), None)
        if finding:
            finding.also.append(sighting.title)
            finding.fingerprints.append(sighting.fingerprint)
        else:
            finding = self._shrunk(sighting, unsent)
            self._by_clue |= dict.fromkeys(sighting.clues, finding)
        self._by_title[sighting.title] = finding
        return finding

    def _shrunk(self, sighting: Sighting, unsent: list[Event]) -> Finding:
        """It is saved whole at first, in case the run ends meanwhile."""
        trial = sighting.trial
        # A target that stops, or breaks the protocol, may not have echoed the stimulus at fault.
        if not can_be_retried(trial) or trial.events[-1].event in ("crash", "hang"):
            trial = replace(trial, events=trial.events + unsent[:1])
        whole = self._saved(replace(sighting, trial=trial), sighting.title, self._folder)
        whole.traces.append(sighting.name)
        self.new.append(whole)
        self._progress(f"shrinking {sighting.name}")
        short = Investigator(self._target, self._judge).shrunk(sighting.trial, _SHRINKING_SECONDS)
        if short is not sighting.trial:
            self.new[-1] = self._saved(replace(sighting, trial=short), whole.cause, self._folder)
        return self.new[-1]

    def _saved(self, sighting: Sighting, cause: str, folder: Path) -> Finding:
        trial = sighting.trial
        assert trial.divergence
        stem = "-".join(re.findall(r"\w+", cause.lower()))[:100]
        file = folder / f"{stem}-{sighting.fingerprint[:6]}.jsonl"
        said = f"\nThe target said:\n{trial.diagnostics}" if trial.diagnostics else ""
        return Finding(
            cause=cause,
            explanation=trial.divergence.explanation + said,
            trace=log.write_log(file, self._target.header, trial.events),
            line=trial.divergence.line,
            steps=trial.steps,
            fingerprints=[sighting.fingerprint],
        )
