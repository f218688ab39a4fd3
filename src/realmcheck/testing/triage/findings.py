"""From the diverging traces of a replay to one entry for each cause, with a minimal trace."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import replace

from realmcheck.engines.search import Progress
from realmcheck.errors import Undecided
from realmcheck.formats.log import Event
from realmcheck.formats.results import Consequence, Finding
from realmcheck.judging.judge import Judge
from realmcheck.targets.target import Target
from realmcheck.testing import schedules
from realmcheck.testing.triage import causes
from realmcheck.testing.triage.causes import Sighting
from realmcheck.testing.triage.examination import Examination, Occurrence
from realmcheck.testing.triage.grouping import grouped
from realmcheck.testing.triage.hangs import Hangs
from realmcheck.testing.triage.investigation import Investigator
from realmcheck.testing.triage.known import Acceptance
from realmcheck.testing.triage.reproducers import Reproducers, stem_for
from realmcheck.testing.trials import Trial

# Limits on the work for firmware that gets nearly everything wrong. What is accepted uses up none.
_RUNS_PER_TRACE = 100
_RUNS_IN_ALL = 3000
_LOOKED_INTO_PER_SYMPTOM = 24
_LOOKED_INTO_IN_ALL = 150
_SHRUNK = 25
# For one entry, and for all. The shortest come first, and each has at least the last of these.
_SECONDS_FOR_SHRINKING, _SECONDS_IN_ALL, _SECONDS_AT_LEAST = 60, 60, 3


class Findings:
    def __init__(
        self,
        target: Target,
        reproducers: Reproducers,
        acceptance: Acceptance,
        hangs: Hangs,
        *,
        investigate: bool = True,
        exhaustive: bool = False,
    ) -> None:
        """An `exhaustive` run gives up on no trace, however often the firmware diverges."""
        self._target = target
        self._reproducers = reproducers
        self.acceptance = acceptance
        self._investigate = investigate
        self._runs_left = math.inf if exhaustive else _RUNS_IN_ALL * investigate
        self._hangs = hangs
        self._counts_hangs = not exhaustive
        self._runs_per_trace = math.inf if exhaustive else _RUNS_PER_TRACE
        self._new: list[Sighting] = []
        # By the cause of the entry that accepts them.
        self._known: dict[str, list[Sighting]] = defaultdict(list)
        # Traces that diverge in their common beginning do so in the same place.
        self._by_place: dict[str, Sighting] = {}
        self._investigators: dict[str, Investigator] = {}
        self._looked_into: Counter[str] = Counter()
        self._settings: set[tuple[str, str]] = set()
        self.consequences: list[Consequence] = []

    def add(self, name: str, judge: Judge, examination: Examination) -> None:
        """Raises Undecided, having noted what it found, if some of the trace is left unexamined."""
        runs = 0
        for occurrence in examination:
            is_first = name not in self._investigators
            if is_first:
                self._investigators[name] = Investigator(self._target, judge)
            sighting = self._sighting(name, judge, occurrence)
            if is_first:
                self._reproducers.save(name, sighting.trial.events)
            cause = self.acceptance.cause_of(sighting)
            (self._new if cause is None else self._known[cause]).append(sighting)
            if occurrence.trial.slow and not occurrence.trial.sent:
                self._hangs.note_silence(self._target)
            if self._hangs.is_mute:
                break
            if cause is None and not sighting.divergence.passed:
                runs += 1
                self._runs_left -= 1
                if self._counts_hangs and occurrence.trial.slow:
                    self._hangs.note(occurrence.stimulus, is_racing=occurrence.trial.has_raced)
                if runs > self._runs_per_trace or self._runs_left < 0 or self._hangs.are_too_many:
                    break
        if examination.unexamined:
            raise Undecided(
                f"{examination.unexamined} stimuli after a divergence were not examined"
            )

    def add_consequence(self, name: str, text: str, events: list[Event]) -> None:
        file = self._reproducers.save(f"{name}.whole", events)
        self.consequences.append(Consequence(text=text, trace=file))

    def _sighting(self, name: str, judge: Judge, occurrence: Occurrence) -> Sighting:
        if occurrence.place not in self._by_place:
            investigator = self._investigators[name]
            trial = schedules.plainest(self._target, judge, occurrence.stimuli, occurrence.trial)
            sighting = investigator.sighting(name, trial, occurrence.place, closely=False)
            symptom = causes.symptom_of(sighting.divergence)
            # After another step, the same symptom may be another defect's.
            setting = symptom, investigator.last_step(trial)
            has_share = self._looked_into[symptom] < _LOOKED_INTO_PER_SYMPTOM
            if (
                self._investigate
                and self.acceptance.cause_of(sighting) is None
                and (has_share or setting not in self._settings)
                and (
                    self._looked_into.total() < _LOOKED_INTO_IN_ALL
                    or not self._looked_into[symptom]
                )
            ):
                self._looked_into[symptom] += 1
                self._settings.add(setting)
                sighting = investigator.sighting(name, trial, occurrence.place)
            self._by_place[occurrence.place] = sighting
        return replace(self._by_place[occurrence.place], name=name)

    def entries(self, answered: Container[str], progress: Progress) -> list[Finding]:
        """New causes come first. Only they are shrunk, or a job would shrink the same each time."""
        groups = sorted(grouped(self._new, answered), key=lambda group: group[0].trial.steps)
        findings = []
        # On an image, every run takes long.
        end = math.inf if self._target.header.runs_image else time.monotonic() + _SECONDS_IN_ALL
        for number, group in enumerate(groups):
            progress(f"shrinking {number + 1} of {len(groups)}")
            trial = group[0].trial
            if number < _SHRUNK and self._investigate:
                left = max(end - time.monotonic(), _SECONDS_AT_LEAST)
                investigator = self._investigators[group[0].name]
                trial = investigator.shrunk(trial, min(left, _SECONDS_FOR_SHRINKING))
            finding = self._entry(group[0].title, trial, group, "minimal")
            finding.also = sorted({sighting.title for sighting in group} - {finding.cause})
            finding.known = False if self.acceptance.causes else None
            findings.append(finding)
        for cause, group in self._known.items():
            trial = min((sighting.trial for sighting in group), key=lambda each: each.steps)
            findings.append(self._entry(cause, trial, group, "known"))
            findings[-1].known = True
        return findings

    def _entry(self, cause: str, trial: Trial, group: list[Sighting], folder: str) -> Finding:
        file = self._reproducers.save(f"{folder}/{stem_for(cause)}", trial.events)
        finding = causes.finding_of(cause, trial, file)
        finding.traces = sorted({sighting.name for sighting in group})
        finding.fingerprints = sorted({sighting.fingerprint for sighting in group})
        finding.places = sorted({sighting.place for sighting in group})
        return finding
