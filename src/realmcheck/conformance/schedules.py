"""Makes each outcome of a race that was run through its schedules an ordinary trace and its run."""

import dataclasses
import itertools
from collections.abc import Iterator

from realmcheck.conformance.causes import symptom_of
from realmcheck.conformance.judge import Referee, Tally
from realmcheck.conformance.scripts import Script
from realmcheck.conformance.target import EXPLORE, Run, Target
from realmcheck.conformance.trials import Trial, tried
from realmcheck.errors import Undecided
from realmcheck.formats.log import Event

_ORDERS_TRIED = 6


def outcomes(script: Script, run: Run) -> Iterator[tuple[Script, Run]]:
    """Any other script has its one run. If schedules were left out, Undecided follows the rest."""
    if EXPLORE not in script.lines:
        yield script, run
        return
    for outcome in run.outcomes():
        race = next((event for event in outcome.events if event.event == "race"), None)
        scheduled = race.as_stimulus().json_line() if race else EXPLORE
        lines = [scheduled if line == EXPLORE else line for line in script.lines]
        yield dataclasses.replace(script, lines=lines), outcome
    if not run.exhausted:
        raise Undecided(f"the target stopped after {run.schedules:,} of the race's schedules")


def plainest(
    target: Target, judge: Referee, stimuli: list[Event], trial: Trial
) -> tuple[list[Event], Trial]:
    """The same divergence with the calls one after another, if it needs no race."""
    kinds = [stimulus.event for stimulus in stimuli]
    if not trial.divergence or kinds.count("race") != 1 or "join" not in kinds:
        return stimuli, trial
    start, end = kinds.index("race"), kinds.index("join")
    for order in itertools.islice(itertools.permutations(stimuli[start + 1 : end]), _ORDERS_TRIED):
        serial = [*stimuli[:start], *order, *stimuli[end + 1 :]]
        again = tried(target, judge, serial, Tally())
        if again.divergence and symptom_of(again.divergence) == symptom_of(trial.divergence):
            return serial, again
    return stimuli, trial
