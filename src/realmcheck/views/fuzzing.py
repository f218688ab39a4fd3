"""How far a run of `fuzz` got, and how to repeat it."""

from rich.console import Console

from realmcheck.testing.fuzz.results import FuzzResult


def print_reach(console: Console, result: FuzzResult, *, unguided: bool) -> None:
    if not result.traces:
        return
    options = f"--seed {result.seed} --examples {result.traces} --moves {result.moves}"
    console.print(f"To repeat this run: {options}{' --unguided' * unguided}")
    if guidance := result.guidance:
        console.print(
            f"Guided by coverage, it reached {guidance.arcs_reached:,} of the firmware's "
            f"{guidance.arcs_total:,} arcs. Examples kept: {guidance.examples_kept:,}; "
            f"derived from those: {guidance.examples_derived:,}."
        )
    if result.unguided_because:
        console.print(f"Not guided by coverage: {result.unguided_because}.", markup=False)
    if result.deep_states:
        console.print("Examples that reached:")
        for state, count in result.deep_states.items():
            console.print(f"{count:8,}  {result.meanings[state]}")
    if result.stimuli_dropped:
        console.print(f"{result.stimuli_dropped:,} stimuli after divergences were not judged.")
    console.print()
