"""The `new` command."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from realmcheck.checking.scaffold.extension import write_extension
from realmcheck.cli.options import Json
from realmcheck.cli.output import errors_reported, finish_json
from realmcheck.design.catalogue import model_named
from realmcheck.targets.builds import default_firmware


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the new model goes.")],
    base: Annotated[
        str | None,
        typer.Option("--from", metavar="MODEL|DIR", help="By default, the reference firmware's."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Start a design of your own: a module and a manifest that extend another model."""
    with errors_reported(as_json):
        model = model_named(base) if base else default_firmware().model
        files = [str(path) for path in write_extension(folder, model)]
        if as_json:
            finish_json(0, (), files=files)
        # A bare name could be taken for a model or a check of ours.
        named = shlex.quote(str(folder) if "/" in str(folder) else f"./{folder}")
        typer.echo(f"Wrote {' and '.join(files)}, which extend {model.name}. Try:")
        for command in ("check", "attack", "explore"):
            typer.echo(f"    realmcheck {command} {named}")
