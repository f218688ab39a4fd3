"""The command that tries random calls on a firmware."""

import secrets
from pathlib import Path
from typing import Annotated

import typer

from realmcheck.cli.options import Allow, Flash, Json, Out, Rmm, TargetOption, TfA, target_for
from realmcheck.cli.output import console, errors_reported, finish, require_writable
from realmcheck.design.catalogue import model_named
from realmcheck.paths import DEFAULT_OUT
from realmcheck.targets.builds import default_target
from realmcheck.targets.image.flash import Images
from realmcheck.targets.target import DEFAULT_TIMEOUT
from realmcheck.testing.fuzz import campaign
from realmcheck.testing.fuzz.campaign import Plan
from realmcheck.testing.fuzz.examples import MAX_MOVES
from realmcheck.testing.triage.known import read_known
from realmcheck.views.fuzzing import print_reach
from realmcheck.views.progress import Activity


def fuzz(
    design: Annotated[
        str | None, typer.Argument(metavar="[MODEL|DIR]", help="By default, the target's.")
    ] = None,
    target: TargetOption = None,
    image: Flash = None,
    tf_a: TfA = None,
    rmm: Rmm = None,
    seed: Annotated[
        int | None, typer.Option(help="Repeats a run. By default a new one is chosen and shown.")
    ] = None,
    examples: Annotated[
        int | None,
        typer.Option(min=1, help=f"Stop after this many; {Plan.examples} without --seconds."),
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(min=0, help="Start no example after this long.")
    ] = None,
    moves: Annotated[
        int, typer.Option(min=1, max=MAX_MOVES, help="Moves in an example, each of a few calls.")
    ] = Plan.moves,
    causes: Annotated[
        int, typer.Option(min=1, help="Stop after divergences with this many new causes.")
    ] = Plan.causes,
    known: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fail only on other divergences.")
    ] = None,
    add_known: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add the new causes to such a file.")
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.1, help="Seconds after which an example counts as a hang.")
    ] = DEFAULT_TIMEOUT,
    unguided: Annotated[
        bool, typer.Option("--unguided", help="Ignore the counts of a build for coverage.")
    ] = False,
    allow: Allow = None,
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Try random calls on a firmware, and shrink those that the model does not allow."""
    with errors_reported(as_json):
        require_writable(out)
        model = model_named(design) if design else None
        images = Images(image, tf_a, rmm)
        target = target_for(target, images) or default_target(model)
        plan = Plan(
            seed=secrets.randbelow(10**9) if seed is None else seed,
            examples=examples or (Plan.examples if seconds is None else None),
            seconds=seconds,
            moves=moves,
            causes=causes,
            known=read_known(known) if known else None,
            guided=not unguided,
        )
        with Activity() as activity, activity.watch(target) as progress:
            result = campaign.fuzz(
                target,
                plan,
                out,
                progress,
                timeout=timeout,
                add_known=add_known,
                allow=allow or (),
                model=model,
                images=images,
            )
        if not as_json:
            print_reach(console(), result, unguided=unguided)
        finish([result], as_json)
