"""Hunts the model that is open, with the same safeguards off, and opens what is found."""

import tempfile
import threading
from pathlib import Path

from realmcheck.checking.hunting import campaign
from realmcheck.checking.hunting.grounds import Quarry
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided
from realmcheck.explore import files
from realmcheck.explore.session import Session

SECONDS = 60
_MOST_SECONDS = 86_400


def hunt(session: Session, seconds: int, progress: Progress, cancelled: threading.Event) -> str:
    if not 1 <= seconds <= _MOST_SECONDS:
        raise BadInput(f"a hunt takes from 1 to {_MOST_SECONDS:,} seconds, not {seconds}")

    def go_on(text: str) -> None:
        if cancelled.is_set():
            raise Undecided("the hunt was cancelled")
        progress(text)

    scope = session.here.scope
    with tempfile.TemporaryDirectory(prefix="realmcheck-") as folder:
        quarry, plan = Quarry(scope.model, scope.without), campaign.Plan(Path(folder), seconds)
        [result] = campaign.job_of(quarry, plan)[1](go_on)
        if result.verdict != "violated" or not result.trace:
            seen = f" in {result.states:,} states" if result.states else ""
            return f"Undecided: nothing was found{seen}; {result.reason}."
        files.load(session, result.trace, [scope.model])
    return (
        f"The hunt breaks {result.invariant} in {session.here.place} steps, under its own bounds."
    )
