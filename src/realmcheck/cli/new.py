"""The `new` command."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from realmcheck.checks.catalogue import shipped_models
from realmcheck.cli.options import Json
from realmcheck.cli.output import errors_reported, finish_json
from realmcheck.errors import BadInput, not_among
from realmcheck.scaffold.extension import write_extension


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the new model goes.")],
    base: Annotated[
        str, typer.Option("--from", metavar="MODEL", help="The model to extend.")
    ] = "rmm",
    as_json: Json = False,
) -> None:
    """Start a design of your own: a module and a manifest that extend one of the models."""
    with errors_reported(as_json):
        if base not in shipped_models():
            raise BadInput(not_among("model", base, shipped_models()))
        files = [str(path) for path in write_extension(folder, shipped_models()[base])]
        if as_json:
            finish_json(0, (), files=files)
        # A bare name could be taken for a model or a check of ours.
        named = shlex.quote(str(folder) if "/" in str(folder) else f"./{folder}")
        typer.echo(f"Wrote {' and '.join(files)}, which extend {base}. Try:")
        for command in ("check", "attack", "explore"):
            typer.echo(f"    realmcheck {command} {named}")
