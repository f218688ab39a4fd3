"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from realmcheck.formats.manifest import Tier

DEFAULT_OUT = Path("realmcheck-out")

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Out = Annotated[Path, typer.Option(help="The folder for traces and reproducers.")]
TierOption = Annotated[Tier, typer.Option(help="Run the checks of this tier and the quicker ones.")]
Models = Annotated[
    list[str] | None, typer.Argument(metavar="[MODEL]...", help="Models, or folders.")
]
Without = Annotated[
    list[str] | None, typer.Option(metavar="SAFEGUARD", help="Switch a safeguard off.")
]
TargetOption = Annotated[
    str, typer.Option(metavar="NAME|PATH", help="A target, or your executable.")
]
Timeout = Annotated[
    float | None,
    typer.Option(min=0.1, metavar="SECONDS", help="A search that takes longer is undecided."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")
]
