"""TF-A's source, which is Debian's unless the user names a tree, and its build for QEMU."""

import os
import shutil
import tempfile
from pathlib import Path

from realmcheck import paths
from realmcheck.engines import aarch64, debian
from realmcheck.engines.processes import run_or_fail
from realmcheck.engines.programs import Tool, unpacked, users_own

VARIABLE = "REALMCHECK_TF_A"
MAKE = Tool("GNU make", "make", "REALMCHECK_MAKE", (4, 2), ("make",))

_PACKAGE = "arm-trusted-firmware"
_RELEASE = "trixie"
_STAGES = ("bl1", "bl2", "bl31", "rmm")
# Without an RMM of ours, TF-A builds its test payload. A later compiler's warnings are no errors.
_SETTINGS = ("PLAT=qemu", "ENABLE_RME=1", "QEMU_USE_GIC_DRIVER=QEMU_GICV3", "E=0", "DEBUG=0")


def debian_archive() -> Path:
    def fetch(folder: Path) -> None:
        purpose = f"fetch TF-A from Debian (or set {VARIABLE} to a tree of TF-A 2.12)"
        with debian.private_apt("deb-src", _RELEASE, purpose) as (apt, state):
            run_or_fail([*apt, "source", "--download-only", _PACKAGE], purpose, folder=state)
            shutil.copy(next(state.glob("*.orig.tar.*")), folder / "source")

    return paths.cached("tf-a-archive", fetch) / "source"


def built_for_qemu() -> Path:
    """The folder of its stages, unedited."""
    own = Path(os.environ[VARIABLE]).absolute() if os.environ.get(VARIABLE) else None

    def build(folder: Path) -> None:
        # Not in the cache, whose path may have a space, which make cannot take.
        with tempfile.TemporaryDirectory(prefix="realmcheck-") as name:
            _build(_copied(own, Path(name) / "source"), Path(name), folder)

    edition = paths.digest_of_trees([own]) if own else _RELEASE
    key = paths.digest([], edition, _SETTINGS, aarch64.compiler())
    return paths.cached(f"targets/tf-a-qemu-{key}", build)


def _copied(own: Path | None, place: Path) -> Path:
    if own:
        return shutil.copytree(own, place, ignore=shutil.ignore_patterns(".git"))
    place.mkdir()
    run_or_fail(
        ["tar", "-xf", debian_archive(), "--strip-components=1"], "unpack TF-A", folder=place
    )
    return place


def _build(tree: Path, scratch: Path, folder: Path) -> None:
    utilities = {"LD": "ld", "AR": "ar", "OC": "objcopy", "OD": "objdump"}
    commands = {variable: aarch64.utility(name) for variable, name in utilities.items()}
    commands |= dict.fromkeys(("CC", "CPP", "AS"), aarch64.compiler())
    tools = [f"{v}={aarch64.as_script(command, scratch / v)}" for v, command in commands.items()]
    make = [own] if (own := users_own(MAKE)) else unpacked(MAKE).program(MAKE.program)
    # The user's variables, such as CFLAGS or RMM, would be taken for settings.
    plain = ["env", "-i", f"PATH={os.environ.get('PATH', os.defpath)}"]
    settings = [*_SETTINGS, *tools, f"BUILD_BASE={scratch / 'build'}"]
    run_or_fail([*plain, *make, "-s", *settings, *_STAGES], "build TF-A for QEMU", folder=tree)
    for stage in _STAGES:
        shutil.copy(scratch / "build" / "qemu" / "release" / f"{stage}.bin", folder)
