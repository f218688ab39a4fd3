"""Every failure that is reported as a message rather than as a traceback."""

import difflib
from collections.abc import Iterable
from pathlib import Path


class RealmcheckError(Exception):
    """The message says what was given, what was wrong with it, and what to try."""

    exit_status: int


class BadInput(RealmcheckError):
    """A name, option, model, manifest, trace or log is wrong."""

    exit_status = 2


class BadFile(BadInput):
    def __init__(self, path: Path | str, line: int | None, cause: str) -> None:
        super().__init__(f"{path}:{line}: {cause}" if line else f"{path}: {cause}")


class Undecided(RealmcheckError):
    """A tool is missing or failed, so there is no verdict."""

    exit_status = 3


def not_among(kind: str, name: str, known: Iterable[str]) -> str:
    """Says that a name is unknown, with the nearest valid ones."""
    names = {candidate.lower(): candidate for candidate in sorted(known)}
    nearest = difflib.get_close_matches(name.lower(), names, n=3, cutoff=0.5)
    if nearest:
        return f"unknown {kind} '{name}'; did you mean {' or '.join(names[n] for n in nearest)}?"
    return f"unknown {kind} '{name}'; choose from: {', '.join(names.values()) or '(none)'}"
