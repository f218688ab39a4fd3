"""Remembers the logs that conformed. Most of a firmware's logs are the same at its next commit."""

import contextlib
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from realmcheck.design.port import Run
from realmcheck.formats.output import write_whole
from realmcheck.judging.judge import Tally

_KEPT = 5_000


def digest_of(stimuli: Sequence[str], run: Run) -> str:
    ending = run.events[-1].event if run.events else ""
    return hashlib.sha256("\0".join([*stimuli, "", *run.lines, ending]).encode()).hexdigest()


class Verdicts:
    def __init__(self, file: Path | None = None) -> None:
        """The file must be named after all that a verdict rests on. Without one, none is saved."""
        self._file = file
        self._tallies: dict[str, Tally] = {}
        self._changed = False
        if file:
            with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):
                stored = json.loads(file.read_text()).items()
                self._tallies = {key: Tally(a, b, set(hit)) for key, (a, b, hit) in stored}

    def recall(self, digest: str) -> Tally | None:
        if tally := self._tallies.pop(digest, None):
            self._tallies[digest] = tally  # The least recently used come first.
        return tally

    def note(self, digest: str, tally: Tally) -> None:
        self._tallies[digest] = tally
        self._changed = True

    def save(self) -> None:
        if not (self._file and self._changed):
            return
        latest = list(self._tallies.items())[-_KEPT:]
        stored = {key: [tally.calls, tally.unjudged, sorted(tally.hit)] for key, tally in latest}
        write_whole(self._file, json.dumps(stored).encode())
