"""TF-A's GPT library as a target."""

import os
import tarfile
from pathlib import Path

from realmcheck import paths
from realmcheck.design.port import Buildable
from realmcheck.engines import c, debian
from realmcheck.engines.c import Program
from realmcheck.engines.processes import run_or_fail
from realmcheck.errors import Undecided

_PACKAGE = "arm-trusted-firmware"
_RELEASE = "trixie"
_VARIABLE = "REALMCHECK_TF_A"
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
    if chosen := os.environ.get(_VARIABLE):
        if not all((Path(chosen) / name).is_file() for name in TF_A_FILES):
            raise Undecided(f"REALMCHECK_TF_A is {chosen}, which has no {TF_A_FILES[0]}")
        return Path(chosen).absolute()
    return paths.cached("tf-a", _fetch_tf_a)


def _fetch_tf_a(folder: Path) -> None:
    purpose = "fetch TF-A from Debian (or set REALMCHECK_TF_A to a tree of TF-A 2.12)"
    with debian.private_apt("deb-src", _RELEASE, purpose) as (apt, state):
        run_or_fail([*apt, "source", "--download-only", _PACKAGE], purpose, folder=state)
        with tarfile.open(next(state.glob("*.orig.tar.*"))) as archive:
            for member in archive:
                name = member.name.partition("/")[2]
                if name in TF_A_FILES and (contents := archive.extractfile(member)):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(contents.read())


def whereabouts() -> str:
    """For `doctor`, which fetches nothing."""
    if os.environ.get(_VARIABLE) or (paths.home() / "tf-a").exists():
        return str(tf_a_tree())
    if debian.is_available():
        return "apt-get will fetch it on first use"
    raise Undecided(f"set {_VARIABLE} to a tree of TF-A 2.12")


TARGET = Buildable(
    "tf-a",
    "TF-A's GPT library, unedited",
    tf_a_program,
    tier="quick",
    is_optional=lambda: _VARIABLE not in os.environ,
)
