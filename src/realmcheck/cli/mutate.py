"""Measures the generated suites by the mutants of the reference firmware that they kill."""

from collections import Counter
from typing import Annotated

import typer

from realmcheck.cli.options import Json, Out
from realmcheck.cli.output import console, errors_reported, finish_json, require_writable
from realmcheck.errors import Undecided
from realmcheck.formats.output import Kind
from realmcheck.paths import DEFAULT_OUT
from realmcheck.testing.mutation.score import Fate, chosen_mutants, fates
from realmcheck.views.progress import Activity

_FATES = Kind("the list of mutants", r'\{"mutant":')


def figures_of(results: list[Fate]) -> dict[str, float]:
    counts = Counter(result.fate for result in results)
    killed, compiled = counts["killed"], len(results) - counts["does not compile"]
    if not killed + counts["survived"]:
        raise Undecided("no mutant chosen compiles to something that differs, so there is no score")
    return {
        "mutants": len(results),
        "compiled": compiled,
        **{fate: counts[fate] for fate in ("killed", "survived", "identical", "equivalent")},
        "percent_of_compiled": round(100 * killed / compiled, 1),
        "percent_of_not_equivalent": round(100 * killed / (killed + counts["survived"]), 1),
    }


def mutate(
    patterns: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TEXT]...", help="Only mutants with this in their name."),
    ] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="So many, chosen at random.")] = None,
    seed: Annotated[int, typer.Option(help="Of the sample.")] = 0,
    skip: Annotated[int, typer.Option(min=0, help="Leave out the seed's first so many.")] = 0,
    at_least: Annotated[
        float,
        typer.Option(min=0, max=100, help="Exit 1 below this percentage of those not equivalent."),
    ] = 95,
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Seed faults in the reference firmware, and count those that the generated suites catch."""
    with errors_reported(as_json):
        mutants = chosen_mutants(sample, seed, patterns or [], skip)
        require_writable(out)
        results = []
        _FATES.require_room(saved := out / "mutants.jsonl")
        with Activity() as activity, activity.watch("mutate") as progress:
            for result in fates(mutants, progress):
                results.append(result)
                _FATES.write(saved, "".join(f"{each.model_dump_json()}\n" for each in results))
        figures = figures_of(results)
        status = int(100 * figures["killed"] < at_least * (figures["killed"] + figures["survived"]))
        if as_json:
            finish_json(
                status, figures=figures, mutants=[result.model_dump() for result in results]
            )
        for result in results:
            if result.fate == "survived":
                console().print(f"survived  {result.mutant} (line {result.line})")
        for name, figure in figures.items():
            console().print(f"{name.replace('_', ' '):28}{figure:,}")
        raise typer.Exit(status)
