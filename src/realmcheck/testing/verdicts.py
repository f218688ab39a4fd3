"""Remembers what the judge made of logs. Most of a firmware's are the same at its next commit."""

import contextlib
import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from realmcheck.design.dialect import Divergence
from realmcheck.design.port import Run
from realmcheck.formats.output import write_whole
from realmcheck.formats.values import Record
from realmcheck.judging.judge import Tally

_KEPT = 10_000


def digest_of(stimuli: Sequence[str], run: Run) -> str:
    ending = run.events[-1].event if run.events else ""
    return hashlib.sha256("\0".join([*stimuli, "", *run.lines, ending]).encode()).hexdigest()


@dataclass(frozen=True)
class Verdict:
    tally: Tally
    divergences: Sequence[Divergence] = ()


class Verdicts:
    def __init__(self, file: Path | None = None) -> None:
        """The file must be named after all that a verdict rests on. Without one, none is saved."""
        self._file = file
        self._verdicts: dict[str, Verdict] = {}
        self._changed = False
        if file:
            with contextlib.suppress(OSError, ValueError, TypeError, AttributeError, KeyError):
                stored = json.loads(file.read_text()).items()
                self._verdicts = {
                    key: Verdict(Tally(a, b, set(hit)), [_divergence(each) for each in found])
                    for key, (a, b, hit, found) in stored
                }

    @property
    def is_kept(self) -> bool:
        return self._file is not None

    def recall(self, digest: str) -> Verdict | None:
        if verdict := self._verdicts.pop(digest, None):
            self._verdicts[digest] = verdict  # The least recently used come first.
        return verdict

    def note(self, digest: str, tally: Tally, divergences: Sequence[Divergence] = ()) -> None:
        self._verdicts[digest] = Verdict(tally, divergences)
        self._changed = True

    def save(self) -> None:
        if not (self._file and self._changed):
            return
        stored = {
            key: [
                v.tally.calls,
                v.tally.unjudged,
                sorted(v.tally.hit),
                [*map(asdict, v.divergences)],
            ]
            for key, v in list(self._verdicts.items())[-_KEPT:]
        }
        write_whole(self._file, json.dumps(stored).encode())


def _divergence(fields: Record) -> Divergence:
    return replace(Divergence(**fields), conditions=tuple(fields["conditions"]))
