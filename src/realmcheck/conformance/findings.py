"""From the diverging traces of a replay to one entry for each cause, with a minimal trace."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from realmcheck.conformance import causes
from realmcheck.conformance.causes import Sighting
from realmcheck.conformance.investigation import Investigator, can_be_retried
from realmcheck.conformance.judge import Referee, Tally
from realmcheck.conformance.target import Target
from realmcheck.conformance.trials import Trial, tried
from realmcheck.engines.search import Progress
from realmcheck.errors import Undecided
from realmcheck.formats import log
from realmcheck.formats.log import Event
from realmcheck.formats.results import Consequence, Finding

# Limits on the work for firmware that gets nearly everything wrong.
_DIVERGENCES_PER_TRACE = 12
_RESUMED_IN_ALL = 300
_LOOKED_INTO_PER_SYMPTOM = 24
_LOOKED_INTO_IN_ALL = 150
_SHRUNK = 25
_SECONDS_FOR_SHRINKING = 60


class Findings:
    def __init__(
        self, target: Target, folder: Path, inputs: Sequence[Path], *, investigate: bool = True
    ) -> None:
        """Reproducers go into `folder`, but never over one of `inputs`."""
        self._target = target
        self._folder = folder
        self._investigate = investigate
        self._inputs = {file.resolve() for file in inputs}
        self._sightings: list[Sighting] = []
        self._investigators: dict[str, Investigator] = {}
        self._lead_ups: dict[tuple[int, ...], Sighting] = {}
        self._looked_into: Counter[str] = Counter()
        self._resumed = 0
        self._written: set[Path] = set()
        self.consequences: list[Consequence] = []

    def add(self, name: str, judge: Referee, stimuli: list[Event], trial: Trial) -> Tally | None:
        """Runs the rest of the trace without each stimulus that diverges, since more may follow.

        Gives the tally of the last such run.
        """
        self._save(self._folder / f"{name}.jsonl", trial)
        self._investigators[name] = Investigator(self._target, judge)
        tally = None
        for count in itertools.count(1):
            self._sightings.append(self._sighting(name, trial))
            spent = count == _DIVERGENCES_PER_TRACE or self._resumed == _RESUMED_IN_ALL
            over = trial.sent == len(stimuli) or trial.slow or not can_be_retried(trial)
            if spent or over or not self._investigate:
                break
            self._resumed += 1
            stimuli, further = stimuli[: trial.sent - 1] + stimuli[trial.sent :], Tally()
            try:
                trial, tally = tried(self._target, judge, stimuli, further), further
            except Undecided:
                break
            if not trial.divergence:
                break
        return tally

    def add_consequence(self, name: str, text: str, events: list[Event]) -> None:
        file = log.write_log(self._folder / f"{name}.whole.jsonl", self._target.header, events)
        self.consequences.append(Consequence(text=text, trace=file))

    def _sighting(self, name: str, trial: Trial) -> Sighting:
        assert trial.divergence
        # Traces that diverge in their common beginning have the very same events.
        key = tuple(map(id, trial.events))
        if same := self._lead_ups.get(key):
            return Sighting(name, same.trial, same.divergence, same.lead_up)
        symptom = causes.symptom_of(trial.divergence)
        closely = self._investigate and (
            self._looked_into[symptom] < _LOOKED_INTO_PER_SYMPTOM
            and self._looked_into.total() < _LOOKED_INTO_IN_ALL
        )
        self._looked_into[symptom] += closely
        self._lead_ups[key] = self._investigators[name].sighting(name, trial, closely=closely)
        return self._lead_ups[key]

    def entries(self, accepted: frozenset[str], progress: Progress) -> list[Finding]:
        """New causes come first, and each is shown by a sighting that is not `accepted`.

        Only they are shrunk, or a job with known divergences would shrink them on every commit.
        """
        shown = [
            (next((s for s in group if s.fingerprint not in accepted), group[0]), group)
            for group in causes.grouped(self._sightings)
        ]
        shown.sort(key=lambda pair: (pair[0].fingerprint in accepted, pair[0].trial.steps))
        findings = []
        for number, (example, group) in enumerate(shown):
            progress(f"shrinking {number + 1} of {len(shown)}")
            trial, known = example.trial, example.fingerprint in accepted
            if number < _SHRUNK and self._investigate and not known:
                trial = self._investigators[example.name].shrunk(trial, _SECONDS_FOR_SHRINKING)
            folder = self._folder / ("known" if known else "minimal")
            findings.append(self._entry(example, trial, group, folder))
        return findings

    def _entry(
        self, example: Sighting, trial: Trial, group: list[Sighting], folder: Path
    ) -> Finding:
        assert trial.divergence
        stem = "-".join(re.findall(r"\w+", example.title.lower()))[:100]
        names = (f"{stem}-{n}.jsonl" if n > 1 else f"{stem}.jsonl" for n in itertools.count(1))
        file = next(f for name in names if self._is_free(f := folder / name, trial))
        self._save(file, trial)
        said = f"\nThe target said:\n{trial.diagnostics}" if trial.diagnostics else ""
        return Finding(
            cause=example.title,
            explanation=trial.divergence.explanation + said,
            trace=file,
            line=trial.divergence.line,
            steps=trial.steps,
            traces=sorted({sighting.name for sighting in group}),
            also=sorted({sighting.title for sighting in group} - {example.title}),
            fingerprints=sorted({sighting.fingerprint for sighting in group}),
        )

    def _is_free(self, file: Path, trial: Trial) -> bool:
        if file.resolve() not in self._inputs:
            return file not in self._written
        with log.opened(file) as (_, events):
            return [event for _, event in events] == trial.events

    def _save(self, file: Path, trial: Trial) -> None:
        self._written.add(file)
        if file.resolve() not in self._inputs:
            log.write_log(file, self._target.header, trial.events)
