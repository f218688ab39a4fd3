"""Options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from realmcheck.design.catalogue import Model, load_model, shipped_models
from realmcheck.errors import BadInput
from realmcheck.formats.manifests.reading import FILE_NAME
from realmcheck.formats.manifests.table import Tier
from realmcheck.targets.builds import DEFAULT_TARGET
from realmcheck.targets.image.builds import TARGET as IMAGE_TARGET
from realmcheck.targets.image.flash import Images

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Out = Annotated[Path, typer.Option(help="The folder for traces and reproducers.")]
TierOption = Annotated[Tier, typer.Option(help="Run the checks of this tier and the quicker ones.")]
Models = Annotated[
    list[str] | None, typer.Argument(metavar="[MODEL]...", help="Models, or folders.")
]
Without = Annotated[
    list[str] | None, typer.Option(metavar="SAFEGUARD", help="Switch a safeguard off.")
]
Checks = Annotated[
    list[str] | None, typer.Argument(metavar="[NAME|DIR]...", help="Checks, models, or folders.")
]
Changes = Annotated[list[str] | None, typer.Option("--set", metavar="K=V", help="Change a bound.")]
TargetOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|COMMAND",
        help="A target, or your executable with its arguments.",
        show_default=f"the design's own, or {DEFAULT_TARGET}",
    ),
]
Flash = Annotated[
    Path | None,
    typer.Option(
        "--image", metavar="FLASH", help="For the target qemu: TF-A's BL1 and FIP in one."
    ),
]
TfA = Annotated[
    Path | None,
    typer.Option("--tf-a", metavar="DIR", help="For the target qemu: the folder of TF-A's build."),
]
Rmm = Annotated[
    Path | None,
    typer.Option(
        "--rmm", metavar="IMAGE", help="For the target qemu: an RMM; alone, on Debian's TF-A."
    ),
]
Timeout = Annotated[
    float | None,
    typer.Option(min=0.1, metavar="SECONDS", help="A search that takes longer is undecided."),
]
Allow = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Accept this departure from the specification, or a set."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")
]


def target_for(target: str | None, images: Images) -> str | None:
    return IMAGE_TARGET if target is None and images.given else target


def design_among(arguments: Sequence[Path]) -> tuple[Model | None, list[Path]]:
    """The design that they name, by its folder or as one of ours, and the other arguments."""

    def is_design(path: Path) -> bool:
        return (path / FILE_NAME).is_file() or (str(path) in shipped_models() and not path.exists())

    designs = [path for path in arguments if is_design(path)]
    if designs[1:]:
        raise BadInput(f"name one design, not both {designs[0]} and {designs[1]}")
    models = [load_model(p) if p.exists() else shipped_models()[str(p)] for p in designs]
    return next(iter(models), None), [path for path in arguments if path not in designs]
