"""How far a run of `fuzz` got, and how to repeat it."""

from rich.console import Console

from realmcheck.fuzz.depth import DEEP_STATES
from realmcheck.fuzz.results import FuzzResult


def print_reach(console: Console, result: FuzzResult) -> None:
    if not result.traces:
        return
    options = f"--seed {result.seed} --examples {result.traces} --moves {result.moves}"
    console.print(f"To repeat this run: {options}")
    reached = {DEEP_STATES[state]: count for state, count in (result.deep_states or {}).items()}
    for title, counts in (("reached", reached), ("went past", result.passed_known)):
        if counts:
            console.print(f"Examples that {title}:")
            for what, count in counts.items():
                console.print(f"{count:8,}  {what}")
    if result.stimuli_dropped:
        console.print(f"{result.stimuli_dropped:,} stimuli after divergences were not judged.")
    console.print()
