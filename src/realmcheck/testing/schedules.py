"""Makes each outcome of a race that was run through its schedules an ordinary trace and its run."""

import dataclasses
import itertools
from collections.abc import Iterator

from realmcheck.design.dialect import Dialect, Divergence
from realmcheck.design.port import Run
from realmcheck.errors import Undecided
from realmcheck.formats.log import REQUIRED, Event
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.target import EXPLORE, Target
from realmcheck.testing.scripts import Script
from realmcheck.testing.triage.causes import symptom_of
from realmcheck.testing.trials import Trial, trials_in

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


def plainest(target: Target, judge: Judge, stimuli: list[Event], trial: Trial) -> Trial:
    """The same divergence without the race, if it needs none; or else, told with the racers."""
    kinds = [stimulus.event for stimulus in (*stimuli, Event(event="join"))]
    raced = any(event.event == "race" for event in trial.events)
    if not (trial.divergence and raced and kinds.count("race") == 1):
        return trial
    start = kinds.index("race")
    end = kinds.index("join", start)
    racers = stimuli[start + 1 : end]
    for order in itertools.islice(itertools.permutations(racers), _ORDERS_TRIED):
        serial = [*stimuli[:start], *order, *stimuli[end + 1 :]]
        for again in trials_in(target, judge, serial, target.run(serial), Tally()):
            if again.divergence and _is_same(again.divergence, trial.divergence):
                return again
    told = _with_racers(trial.divergence, judge.dialect, racers, trial.events[-1])
    # So far the trial has what the target said in all of the schedules.
    said = target.run(stimuli).diagnostics if trial.diagnostics and not trial.slow else ""
    return dataclasses.replace(trial, divergence=told, diagnostics=said)


def _is_same(serial: Divergence, raced: Divergence) -> bool:
    """A race is told with the conditions of all its orders."""
    among = bool(serial.conditions) and set(serial.conditions) <= set(raced.conditions)
    return symptom_of(serial) == symptom_of(raced) or (among and serial.got == raced.got)


def _with_racers(
    divergence: Divergence, dialect: Dialect, racers: list[Event], last: Event
) -> Divergence:
    lines = [
        f"{'racing:':9}{dialect.in_words(racer)}"
        + (f" on CPU {racer.cpu}" if "cpu" in REQUIRED[racer.event] else "")
        for racer in racers
    ]
    told = dataclasses.replace(divergence, explanation="\n".join([*lines, divergence.explanation]))
    if len(last.waits) > 1:
        # One wrong order of locks stops many pairs, which should be one entry.
        return dataclasses.replace(told, cause="Racing calls deadlock")
    return dataclasses.replace(told, cause=f"{symptom_of(divergence)}, in a race")
