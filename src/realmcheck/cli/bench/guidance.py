"""Measures how many mutants `fuzz` finds in the same CPU time, with guidance and without."""

import contextlib
import os
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided
from realmcheck.formats.log import Event
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.target import Target
from realmcheck.testing.fuzz.campaign import NEW_AT_FIRST, Plan, fuzz
from realmcheck.testing.mutation.score import chosen_mutants, equivalents
from realmcheck.testing.mutation.workshop import Workshop
from realmcheck.testing.trials import judged
from realmcheck.testing.verdicts import digest_of

_COUNTED = ("trials", "guided_found", "unguided_found", "only_guided_found", "only_unguided_found")


@dataclass(frozen=True)
class _Example:
    stimuli: list[Event]
    lines: list[str]
    # Of the unmutated firmware's log.
    digest: str


def measure_guidance(
    progress: Progress, seconds: float, sample: int, seed: int, runs: int
) -> dict[str, float]:
    """Each run is made once, on the unmutated firmware, and its examples are put to every mutant.

    A mutant and a run are a trial, unless the examples that both sides begin with kill it.
    """
    figures: Counter[str] = Counter(dict.fromkeys(_COUNTED, 0))
    with contextlib.ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="realmcheck-")))
        progress("building")
        workshop = Workshop(folder / "plain")
        builds = {
            "unguided": workshop.linked({}, folder / "unguided"),
            "guided": Workshop(folder / "counted", flags=["--coverage"]).linked(
                {}, folder / "guided"
            ),
        }
        original = running.enter_context(Target("original", builds["unguided"]))
        recordings = [
            {
                side: _recorded(build, original, run_seed, seconds, progress)
                for side, build in builds.items()
            }
            for run_seed in range(seed, seed + runs)
        ]
        for recording in recordings:
            figures.update({f"{side}_examples": len(made) for side, made in recording.items()})
        judge, argued = running.enter_context(Judge(original.dialect())), equivalents()
        for number, mutant in enumerate(chosen_mutants(sample, seed, []), start=1):
            progress(f"mutant {number} of {sample}")
            if mutant.name in argued:
                continue
            if changed := workshop.changed_objects({mutant.file: mutant.applied()}):
                figures["mutants"] += 1
                figures.update(
                    _trials(workshop.linked(changed, folder / "mutant"), judge, recordings)
                )
    return dict(figures)


def _recorded(
    build: Path, original: Target, seed: int, seconds: float, progress: Progress
) -> list[_Example]:
    """The examples that are judged within the time, which includes starting."""
    made: list[list[Event]] = []
    deadline = _cpu_seconds() + seconds

    def watch(stimuli: list[Event]) -> bool:
        if is_in_time := _cpu_seconds() <= deadline:
            made.append(stimuli)
        return is_in_time

    result = fuzz(str(build), Plan(seed=seed, examples=None, watch=watch), build.parent, progress)
    if result.verdict != "conforms" or result.unguided_because:
        why = result.reason or result.unguided_because or "it diverges"
        raise Undecided(f"the unmutated firmware cannot be measured with seed {seed}: {why}")
    if len(made) <= NEW_AT_FIRST:
        raise BadInput(f"guidance has not begun after {seconds:g} s; give more --seconds")
    examples = []
    for stimuli in made:
        lines = [stimulus.json_line() for stimulus in stimuli]
        examples.append(_Example(stimuli, lines, digest_of([], original.run_lines(lines))))
    return examples


def _trials(
    executable: Path, judge: Judge, recordings: list[dict[str, list[_Example]]]
) -> Counter[str]:
    figures: Counter[str] = Counter()
    with contextlib.suppress(BadInput), Target("mutant", executable) as mutant:  # It may not boot.
        for recording in recordings:
            if _is_killed(mutant, judge, recording["unguided"][:NEW_AT_FIRST]):
                continue
            sides = [
                side
                for side, examples in recording.items()
                if _is_killed(mutant, judge, examples[NEW_AT_FIRST:])
            ]
            figures.update(["trials", *(f"{side}_found" for side in sides)])
            figures.update(f"only_{side}_found" for side in sides if len(sides) == 1)
    return figures


def _is_killed(mutant: Target, judge: Judge, examples: Sequence[_Example]) -> bool:
    for example in examples:
        run = mutant.run_lines(example.lines)
        if digest_of([], run) != example.digest:
            with contextlib.suppress(Undecided):  # A log that cannot be judged is no kill.
                if judged(mutant, judge, example.stimuli, run, Tally()).divergence:
                    return True
    return False


def _cpu_seconds(process: int | None = None) -> float:
    """Of a process and all below it, ended or not: the JVMs and the targets count too."""
    folder = Path("/proc", str(process or os.getpid()))
    try:
        ticks = (folder / "stat").read_text().rpartition(")")[2].split()[11:15]
        children = " ".join(file.read_text() for file in folder.glob("task/*/children")).split()
    except OSError:
        return 0
    own = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return own + sum(_cpu_seconds(int(child)) for child in children)
