"""Brings what a manifest pins, and the stored attacks, up to what the checks now find."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from realmcheck import paths
from realmcheck.design.catalogue import Model, Row
from realmcheck.engines.tla.modules import is_shipped
from realmcheck.formats import itf
from realmcheck.formats.results import Result


@dataclass(frozen=True)
class Change:
    file: Path
    contents: bytes
    # For a reader: of a trace, only its steps are compared.
    difference: str


def changes(rows: Sequence[Row], results: Sequence[Result]) -> list[Change]:
    """A check whose verdict is not the expected one keeps its pins."""
    met = [(row, r) for row, r in zip(rows, results, strict=True) if r.verdict == r.expected]
    models = {row.model.file: row.model for row, _ in met}
    found = [
        change
        for file, model in models.items()
        for change in _manifest(model, {row.name: r for row, r in met if row.model.file == file})
    ]
    for row, result in met:
        # The ci tier compares all that are stored with those that it finds.
        if row.is_attack and row.in_tier("ci") and result.trace and is_shipped(row.model.file):
            found += _attack(paths.STORED_ATTACKS / result.trace.name, result.trace)
    return found


def _manifest(model: Model, results: dict[str, Result]) -> Iterator[Change]:
    old = model.file.read_bytes().decode()
    document = tomlkit.parse(old.removeprefix("\ufeff"))
    # Compared with this, since tomlkit brings together the tables of one array that lie apart.
    as_parsed = document.as_string()
    for place, check in model.manifest.placed_checks():
        if result := results.get(check.name):
            table: Any = document
            for step in place:
                table = table[step]
            found = result.distinct_states, result.invariant, result.steps
            for key, value in zip(("distinct_states", "violates", "steps"), found, strict=True):
                if key in table and value is not None and table[key] != value:
                    table[key] = value
    new = "\ufeff" * old.startswith("\ufeff") + document.as_string()
    if document.as_string() != as_parsed:
        yield Change(
            model.file, new.encode(), _diff(model.file, old.splitlines(), new.splitlines())
        )


def _attack(stored: Path, fresh: Path) -> Iterator[Change]:
    contents = fresh.read_bytes()
    if not stored.exists() or stored.read_bytes() != contents:
        difference = _diff(stored, _actions(stored) if stored.exists() else [], _actions(fresh))
        yield Change(stored, contents, difference or f"{stored}: the same actions, other details")


def _actions(trace: Path) -> list[str]:
    return [str(step.label.get("action")) for step in itf.read_trace(trace).steps[1:]]


def _diff(file: Path, old: list[str], new: list[str]) -> str:
    return "\n".join(difflib.unified_diff(old, new, str(file), str(file), n=1, lineterm=""))
