"""The divergences and the coverage that a project has accepted, so that CI fails only on worse."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from realmcheck.errors import BadFile
from realmcheck.formats.files import first_problem, read_text
from realmcheck.formats.log import Header
from realmcheck.formats.output import Kind
from realmcheck.formats.results import Finding, Result
from realmcheck.testing.suites import shipped_suites
from realmcheck.testing.triage.causes import Sighting

KIND = Kind("the file of known divergences", r'\{.*"known"\s*:\s*"realmcheck/')


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Entry(_Strict):
    cause: str
    # For the user, and kept when the file is written again.
    note: str = ""
    fingerprints: list[str]
    places: list[str] = []


class Coverage(_Strict):
    missed: list[str] = []
    not_run: int = 0
    # Of the traces in which the entries' places lie.
    traces_digest: str = ""


@dataclass(frozen=True)
class Acceptance:
    # By place and, unless the places are those of these very traces, by fingerprint.
    causes: dict[str, str] = field(default_factory=dict)

    def cause_of(self, sighting: Sighting) -> str | None:
        """That of the entry which accepts it."""
        unexplained = replace(sighting, lead_up=None)
        keys = sighting.place, sighting.fingerprint, unexplained.fingerprint
        return next((self.causes[key] for key in keys if key in self.causes), None)


class Known(_Strict):
    known: Literal["realmcheck/1"]
    divergences: list[Entry] = []
    # By suite, or by the file or folder that was replayed.
    coverage: dict[str, Coverage] = {}
    # What the target took and showed.
    events: list[str] = []

    def acceptance(self, traces_digest: str | None = None) -> Acceptance:
        """In traces that were examined when the file was written, any other place is new."""
        is_exact = any(each.traces_digest == traces_digest for each in self.coverage.values())
        return Acceptance(
            {
                key: entry.cause
                for entry in self.divergences
                for key in (*entry.places, *(() if is_exact else entry.fingerprints))
            }
        )

    def add(self, findings: list[Finding]) -> None:
        for finding in findings:
            entry = next((each for each in self.divergences if each.cause == finding.cause), None)
            if entry is None:
                self.divergences.append(entry := Entry(cause=finding.cause, fingerprints=[]))
            entry.fingerprints = sorted({*entry.fingerprints, *finding.fingerprints})

    def apply(self, results: list[Result], header: Header, *, whole: bool) -> None:
        """Marks what is accepted and, after a `whole` run of the suites, what coverage is lost."""
        lost_events = [name for name in self.events if name not in header.offered]
        for result in results:
            if result.divergences and all(finding.known for finding in result.divergences):
                result.expected = "diverges"
            accepted = self.coverage.get(result.model or result.name, Coverage())
            if whole and result.model in self.coverage:
                result.lose_coverage(_lost(accepted, result))
            if self.events and not lost_events and (result.not_run or 0) <= accepted.not_run:
                result.untested = None
        if whole:
            suites = {name for name in self.coverage if name in shipped_suites()}
            suites -= {result.model for result in results}
            results[0].lose_coverage(f"the suite {name}" for name in sorted(suites))
            results[0].lose_coverage(f"the event {name}" for name in lost_events)
            seen = {finding.cause for result in results for finding in result.divergences or []}
            results[0].known_not_seen = [
                entry.cause for entry in self.divergences if entry.cause not in seen
            ] or None


def _lost(accepted: Coverage, result: Result) -> list[str]:
    lost = [name for name in result.conditions_missed or [] if name not in accepted.missed]
    more = (result.not_run or 0) - accepted.not_run
    return lost + ([f"{more} more traces not run"] if more > 0 else [])


def read_known(path: Path) -> Known:
    try:
        return Known.model_validate_json(read_text(path))
    except ValidationError as error:
        cause = error.errors()[0]
        problem = cause["msg"] if cause["type"] == "json_invalid" else first_problem(error)[1]
        raise BadFile(
            path, None, f"{problem}; `replay --write-known` writes such a file"
        ) from error


def known_from(results: list[Result], header: Header, earlier: Known | None) -> Known:
    """Accepts all that a run has shown."""

    def note_on(finding: Finding) -> str:
        entries = earlier.divergences if earlier else []
        keys = {*finding.fingerprints, *finding.places}
        same = (e for e in entries if not keys.isdisjoint([*e.fingerprints, *e.places]))
        return " ".join(entry.note for entry in same if entry.note)

    return Known(
        known="realmcheck/1",
        divergences=[
            Entry(
                cause=finding.cause,
                note=note_on(finding),
                fingerprints=finding.fingerprints,
                places=finding.places,
            )
            for result in results
            for finding in result.divergences or []
        ],
        coverage={
            result.model or result.name: Coverage(
                missed=result.conditions_missed or [],
                not_run=result.not_run or 0,
                traces_digest=result.traces_digest,
            )
            for result in results
        },
        events=sorted(header.offered),
    )


def write_known(path: Path, known: Known) -> None:
    KIND.write(path, known.model_dump_json(indent=2) + "\n")
