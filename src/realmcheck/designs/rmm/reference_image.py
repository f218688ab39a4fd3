"""The reference RMM as an AArch64 image, under Debian's TF-A."""

from dataclasses import replace
from pathlib import Path

from realmcheck import paths
from realmcheck.design.port import Buildable
from realmcheck.engines import c
from realmcheck.targets.builds import DEFAULT_TARGET, default_firmware
from realmcheck.targets.image import builds
from realmcheck.targets.image.flash import Images


def image_of(tree: Path = paths.CONFORMANCE) -> Path:
    """It has the native target's C, but for the monitor, whose place TF-A takes."""
    firmware, port = tree / "firmware", tree / builds.FOLDER / "reference"
    native = replace(default_firmware(), tree=tree).program().sources
    folders = {file.parent for file in native if file.parent.parent == firmware} - {
        firmware / "el3"
    }
    sources = [*(file for file in native if file.parent in folders), *port.glob("*.[cS]")]
    # Or the compiler would make memset's loop a call of memset.
    flags = (*c.STRICT, "-fno-tree-loop-distribute-patterns")
    includes = port / "include", port, firmware
    program = c.Program(f"{DEFAULT_TARGET}-image", tuple(sorted(sources)), includes, flags)
    return builds.raw_image(program, "-T", port / "image.ld")


TARGET = Buildable(
    f"{DEFAULT_TARGET}-qemu",
    "The reference RMM as an image, under TF-A on QEMU",
    tier="ci",
    command=lambda: builds.command_for(Images(rmm=image_of())),
    # TF-A hands the Host only x0 to x4.
    allow=("rmi_keeps_registers",),
)
