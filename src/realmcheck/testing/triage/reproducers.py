"""Where a run's diverging logs go: over none of its inputs, and over no other of the same run."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path

from realmcheck.formats import log
from realmcheck.formats.log import Event, Header


class Reproducers:
    def __init__(self, folder: Path, header: Header, inputs: Iterable[Path] = ()) -> None:
        self._folder = folder
        self._header = header
        self._inputs = {file.resolve() for file in inputs}
        self._written: set[Path] = set()

    def save(self, name: str, events: list[Event]) -> Path:
        """An input that has these very events stands for them."""
        files = (
            self._folder / (f"{name}-{number}.jsonl" if number > 1 else f"{name}.jsonl")
            for number in itertools.count(1)
        )
        file = next(file for file in files if self._is_free(file, events))
        self._written.add(file)
        return file if file.resolve() in self._inputs else log.write_log(file, self._header, events)

    def _is_free(self, file: Path, events: list[Event]) -> bool:
        if file.resolve() not in self._inputs:
            return file not in self._written
        with log.opened(file) as (_, stored):
            return [event for _, event in stored] == events


def stem_for(cause: str) -> str:
    return "-".join(re.findall(r"\w+", cause.lower()))[:100]
