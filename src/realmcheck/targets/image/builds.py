"""Builds what runs on the board beside the user's images, and the command that drives it."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from realmcheck import paths
from realmcheck.engines import aarch64, c, tf_a
from realmcheck.engines.processes import run_or_fail
from realmcheck.errors import BadInput, Undecided
from realmcheck.targets.image.flash import Images, flash_of

TARGET = "qemu"
SUMMARY = "Your own images on QEMU, named by --image, --tf-a or --rmm"
FOLDER = "images"
DRIVER = "realmcheck.targets.image"

_FREESTANDING = ["-ffreestanding", "-fno-pie", "-fno-stack-protector", "-mgeneral-regs-only"]
_FREESTANDING += [
    "-mno-outline-atomics",
    "-mbranch-protection=none",
    "-fno-asynchronous-unwind-tables",
]


def raw_image(program: c.Program, *linking: str | Path) -> Path:
    """The program as the bytes that are loaded, from its first address."""
    options = [*program.flags, *_FREESTANDING, "-O2", *(f"-I{i}" for i in program.includes)]

    def build(folder: Path) -> None:
        purpose, objects = f"build {program.name}", [f"{n}.o" for n in range(len(program.sources))]
        for source, made in zip(program.sources, objects, strict=True):
            run_or_fail(
                [*aarch64.compiler(), *options, "-c", source, "-o", made], purpose, folder=folder
            )
        linker, copier = aarch64.utility("ld"), aarch64.utility("objcopy")
        run_or_fail([*linker, *linking, *objects, "-o", "elf"], purpose, folder=folder)
        run_or_fail([*copier, "-O", "binary", "elf", "image"], purpose, folder=folder)

    included = (file for folder in program.includes for file in paths.files_under(folder))
    key = paths.digest(
        {*program.sources, *included}, aarch64.compiler(), program.flags, _FREESTANDING
    )
    return paths.cached(f"targets/{program.name}-{key}", build) / "image"


def command_for(images: Images) -> list[str]:
    """An RMM by itself runs under Debian's TF-A."""
    if not images.given:
        raise BadInput(f"the target {TARGET} needs --image, or --tf-a or --rmm or both")
    if sys.platform != "linux":
        raise Undecided("firmware images run only on Linux")
    if not (images.flash or images.tf_a):
        images = replace(images, tf_a=tf_a.built_for_qemu())
    flash_of(images)
    source = paths.CONFORMANCE / FOLDER / "payload" / "payload.S"
    payload = raw_image(c.Program("payload", (source,)), "-Ttext=0", "--entry=0")
    files = {name: str(file.absolute()) for name, file in vars(images).items() if file}
    driver = [sys.executable, "-P", "-m", DRIVER]
    found = ["env", f"PYTHONPATH={paths.PACKAGE.parent}"]
    return [*found, *driver, json.dumps(files), str(payload), *aarch64.qemu()]
