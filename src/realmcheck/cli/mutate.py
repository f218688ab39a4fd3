"""Measures the suites by the mutants of the reference firmware that they kill, or else a model."""

import textwrap
import threading
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from realmcheck.checking.mutating import trials
from realmcheck.cli.models.hunt import MOST_SECONDS
from realmcheck.cli.options import Json, Out, TierOption
from realmcheck.cli.output import console, errors_reported, finish_json, require_writable
from realmcheck.design.catalogue import model_named, shipped_models
from realmcheck.errors import Undecided
from realmcheck.formats.manifests.reading import FILE_NAME
from realmcheck.formats.output import Kind
from realmcheck.paths import DEFAULT_OUT
from realmcheck.targets.builds import DEFAULT_TARGET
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


def _figures_of_model(results: list[trials.Fate]) -> dict[str, float]:
    counts = Counter(result.fate for result in results)
    if not (judged := counts["killed"] + counts["survived"]):
        raise Undecided("no mutant chosen leaves a model that runs, so there is no score")
    return {
        "mutants": len(results),
        "parsed": len(results) - counts["does not parse"],
        **{fate: counts[fate] for fate in ("killed", "stopped", "survived")},
        "killed_by_checks": sum(bool(result.checks) for result in results),
        "killed_by_hunt": sum(bool(result.hunt) for result in results),
        "percent_killed": round(100 * counts["killed"] / judged, 1),
    }


def _is_model(name: str) -> bool:
    is_path = name.endswith(".toml") or (Path(name) / FILE_NAME).is_file()
    return (
        name in shipped_models() or (bool(name) and is_path) or name.startswith(("./", "../", "/"))
    )


def mutate(
    patterns: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[MODEL|DIR] [TEXT]...",
            help="A model, in place of the firmware; only mutants with TEXT in their name.",
        ),
    ] = None,
    target: Annotated[
        str, typer.Option(metavar="NAME", help="The firmware: reference or reference-2.0.")
    ] = DEFAULT_TARGET,
    sample: Annotated[int | None, typer.Option(min=1, help="So many, chosen at random.")] = None,
    seed: Annotated[int, typer.Option(help="Of the sample.")] = 0,
    skip: Annotated[int, typer.Option(min=0, help="Leave out the seed's first so many.")] = 0,
    at_least: Annotated[
        float,
        typer.Option(min=0, max=100, help="Exit 1 below this percentage of those not equivalent."),
    ] = 95,
    seconds: Annotated[
        float, typer.Option(min=0.1, max=MOST_SECONDS, help="The hunt for each of a model's.")
    ] = 20,
    tier: TierOption = "quick",
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Seed faults in the reference firmware or in a model, and count those that are caught."""
    with errors_reported(as_json):
        first, *rest = patterns or [""]
        require_writable(out)
        _FATES.require_room(saved := out / "mutants.jsonl")
        results: list[Fate | trials.Fate] = []
        saving = threading.Lock()

        def save(fate: Fate | trials.Fate) -> None:
            with saving:
                results.append(fate)
                _FATES.write(saved, "".join(f"{each.model_dump_json()}\n" for each in results))

        if _is_model(first):
            model, effort = model_named(first), trials.Effort(tier, seconds, seed)
            faults = trials.chosen_faults(model, sample, seed, rest, skip)
            with Activity() as activity:
                of_model = trials.fates(model, faults, effort, activity.watch, save)
            results[:], figures = of_model, _figures_of_model(of_model)
        else:
            mutants, of_firmware = chosen_mutants(sample, seed, patterns or [], skip, target), []
            with Activity() as activity, activity.watch("mutate") as progress:
                for fate in fates(mutants, progress, target):
                    of_firmware.append(fate)
                    save(fate)
            figures = figures_of(of_firmware)
        status = int(100 * figures["killed"] < at_least * (figures["killed"] + figures["survived"]))
        if as_json:
            finish_json(
                status, figures=figures, mutants=[result.model_dump() for result in results]
            )
        for result in results:
            if result.fate in ("survived", "stopped"):
                console().print(f"{result.fate:10}{result.mutant} (line {result.line})")
            if result.fate == "stopped":
                console().print(textwrap.indent(textwrap.shorten(result.reason, 200), " " * 10))
        for name, figure in figures.items():
            console().print(f"{name.replace('_', ' '):28}{figure:,}")
        raise typer.Exit(status)
