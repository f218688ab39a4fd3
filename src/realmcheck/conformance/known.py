"""The divergences and the coverage that a project has accepted, so that CI fails only on worse."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from realmcheck.errors import BadFile
from realmcheck.formats.files import first_problem, read_text
from realmcheck.formats.log import Header
from realmcheck.formats.results import Finding, Result


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Entry(_Strict):
    cause: str
    # For the user, and kept when the file is written again.
    note: str = ""
    fingerprints: list[str]


class Coverage(_Strict):
    missed: list[str] = []
    not_run: int = 0


class Known(_Strict):
    known: Literal["realmcheck/1"]
    divergences: list[Entry] = []
    # By suite.
    coverage: dict[str, Coverage] = {}
    # What the target took and showed.
    events: list[str] = []

    @property
    def fingerprints(self) -> frozenset[str]:
        return frozenset(each for entry in self.divergences for each in entry.fingerprints)

    def accepts(self, finding: Finding) -> bool:
        return bool(finding.fingerprints) and self.fingerprints.issuperset(finding.fingerprints)

    def apply(self, results: list[Result], header: Header, *, whole: bool) -> None:
        """Marks what is accepted and, after a `whole` run of the suites, what coverage is lost."""
        for result in results:
            for finding in result.divergences or []:
                finding.known = self.accepts(finding)
            if result.divergences and all(finding.known for finding in result.divergences):
                result.expected = "diverges"
            if whole and result.model in self.coverage:
                result.lose_coverage(_lost(self.coverage[result.model], result))
        if whole:
            suites = self.coverage.keys() - {result.model for result in results}
            results[0].lose_coverage(f"the suite {name}" for name in sorted(suites))
            results[0].lose_coverage(
                f"the event {e}" for e in self.events if e not in _shown(header)
            )
            seen = {f for r in results for d in r.divergences or [] for f in d.fingerprints}
            gone = [
                entry.cause for entry in self.divergences if seen.isdisjoint(entry.fingerprints)
            ]
            results[0].known_not_seen = gone or None


def _shown(header: Header) -> list[str]:
    return sorted(header.recorded) + (["keeps_registers"] if header.keeps_registers else [])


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
        same = (e for e in entries if not set(e.fingerprints).isdisjoint(finding.fingerprints))
        return " ".join(entry.note for entry in same if entry.note)

    return Known(
        known="realmcheck/1",
        divergences=[
            Entry(cause=finding.cause, note=note_on(finding), fingerprints=finding.fingerprints)
            for result in results
            for finding in result.divergences or []
        ],
        coverage={
            result.model: Coverage(
                missed=result.conditions_missed or [], not_run=result.not_run or 0
            )
            for result in results
            if result.model
        },
        events=_shown(header),
    )


def write_known(path: Path, known: Known) -> None:
    path.write_text(known.model_dump_json(indent=2) + "\n")
