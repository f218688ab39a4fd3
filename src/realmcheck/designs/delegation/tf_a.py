"""TF-A as targets: its GPT library on the kit, and the whole of it on QEMU."""

import os
import tarfile
from pathlib import Path

from realmcheck import paths
from realmcheck.design.port import Buildable
from realmcheck.engines import c, debian
from realmcheck.engines.c import Program
from realmcheck.engines.tf_a import VARIABLE, built_for_qemu, debian_archive
from realmcheck.errors import Undecided
from realmcheck.targets.image.builds import command_for
from realmcheck.targets.image.flash import Images

TF_A_FILES = [
    "lib/gpt_rme/gpt_rme.c",
    "lib/gpt_rme/gpt_rme_private.h",
    "include/lib/gpt_rme/gpt_rme.h",
]


def tf_a_program(tree: Path | None = None) -> Program:
    tree = tree or tf_a_tree()
    kit, port = paths.CONFORMANCE / "kit", paths.CONFORMANCE / "ports" / "tf-a"
    sources = *sorted([*kit.glob("*.c"), *port.glob("*.c")]), tree / TF_A_FILES[0]
    includes = kit, port / "stubs", tree / "include", tree / "lib" / "gpt_rme"
    return Program("tf-a", sources, includes, (*c.STRICT, *(port / "cflags").read_text().split()))


def tf_a_tree() -> Path:
    if chosen := os.environ.get(VARIABLE):
        if not all((Path(chosen) / name).is_file() for name in TF_A_FILES):
            raise Undecided(f"REALMCHECK_TF_A is {chosen}, which has no {TF_A_FILES[0]}")
        return Path(chosen).absolute()
    return paths.cached("tf-a", _fetch_tf_a)


def _fetch_tf_a(folder: Path) -> None:
    with tarfile.open(debian_archive()) as archive:
        for member in archive:
            name = member.name.partition("/")[2]
            if name in TF_A_FILES and (contents := archive.extractfile(member)):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(contents.read())


def whereabouts() -> str:
    """For `doctor`, which fetches nothing."""
    if os.environ.get(VARIABLE) or (paths.home() / "tf-a").exists():
        return str(tf_a_tree())
    if debian.is_available():
        return "apt-get will fetch it on first use"
    raise Undecided(f"set {VARIABLE} to a tree of TF-A 2.12")


TARGET = Buildable(
    "tf-a",
    "TF-A's GPT library, unedited",
    tf_a_program,
    tier="quick",
    is_optional=lambda: VARIABLE not in os.environ,
)
IMAGE = Buildable(
    "tf-a-qemu",
    "TF-A and its test payload, unedited, on QEMU",
    tier="ci",
    command=lambda: command_for(Images(tf_a=built_for_qemu())),
)
