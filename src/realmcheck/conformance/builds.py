"""The targets that come with the project, built on first use."""

import os
import tarfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from realmcheck import paths
from realmcheck.conformance.design_builds import NANOZONE, PORTAL, variant_named
from realmcheck.engines import debian
from realmcheck.engines.processes import require, run_or_fail
from realmcheck.errors import BadInput, Undecided, not_among

WARNINGS = ["-std=c11", "-Wall", "-Wextra", "-Werror"]
SANITIZERS = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]

TF_A_PACKAGE = "arm-trusted-firmware"
TF_A_RELEASE = "trixie"
TF_A_FILES = [
    "lib/gpt_rme/gpt_rme.c",
    "lib/gpt_rme/gpt_rme_private.h",
    "include/lib/gpt_rme/gpt_rme.h",
]

_fetching = threading.Lock()


@dataclass(frozen=True)
class Addition:
    """A further source file for a target, and the flags that it needs."""

    source: Path
    flags: tuple[str, ...]


def _compiled(
    name: str,
    sources: list[Path],
    includes: list[Path],
    flags: list[str],
    addition: Addition | None = None,
) -> Path:
    if addition:
        sources, flags = [*sources, addition.source], [*flags, *addition.flags]
    compiler = require(os.environ.get("CC", "cc"), "gcc libc6-dev")
    headers = [header for folder in includes for header in folder.rglob("*.h")]

    def compile_into(folder: Path) -> None:
        command = [compiler, *WARNINGS, "-O1", "-pthread", *flags, *(f"-I{i}" for i in includes)]
        run_or_fail([*command, *sorted(sources), "-o", folder / name], f"build {name}")

    key = paths.digest([*sources, *headers], compiler, flags)
    return paths.cached(f"targets/{name}-{key}", compile_into) / name


def reference_sources(tree: Path) -> list[Path]:
    patterns = ("kit/*.c", "firmware/*/*.c", "ports/reference/*.c")
    return sorted(file for pattern in patterns for file in tree.glob(pattern))


def build_reference(
    tree: Path = paths.CONFORMANCE, *, sanitized: bool = False, addition: Addition | None = None
) -> Path:
    flags = SANITIZERS if sanitized else []
    includes = [tree / "kit", tree / "firmware"]
    return _compiled("reference", reference_sources(tree), includes, flags, addition)


def build_tf_a(tree: Path | None = None, *, addition: Addition | None = None) -> Path:
    tree = tree or tf_a_tree()
    kit, port = paths.CONFORMANCE / "kit", paths.CONFORMANCE / "ports" / "tf-a"
    sources = [*kit.glob("*.c"), *port.glob("*.c"), tree / TF_A_FILES[0]]
    includes = [kit, port / "stubs", tree / "include", tree / "lib" / "gpt_rme"]
    return _compiled("tf-a", sources, includes, (port / "cflags").read_text().split(), addition)


def tf_a_tree() -> Path:
    if chosen := os.environ.get("REALMCHECK_TF_A"):
        if not all((Path(chosen) / name).is_file() for name in TF_A_FILES):
            raise Undecided(f"REALMCHECK_TF_A is {chosen}, which has no {TF_A_FILES[0]}")
        return Path(chosen).absolute()
    with _fetching:
        return paths.cached("tf-a", _fetch_tf_a)


def _fetch_tf_a(folder: Path) -> None:
    purpose = "fetch TF-A from Debian (or set REALMCHECK_TF_A to a tree of TF-A 2.12)"
    with debian.private_apt("deb-src", TF_A_RELEASE, purpose) as (apt, state):
        run_or_fail([*apt, "source", "--download-only", TF_A_PACKAGE], purpose, folder=state)
        with tarfile.open(next(state.glob("*.orig.tar.*"))) as archive:
            for member in archive:
                name = member.name.partition("/")[2]
                if name in TF_A_FILES and (contents := archive.extractfile(member)):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(contents.read())


@dataclass(frozen=True)
class Shipped:
    summary: str
    build: Callable[[], Path]


TARGETS = {
    "reference": Shipped("The reference RMM and EL3 monitor", build_reference),
    "reference-sanitized": Shipped(
        "The same under ASan and UBSan", lambda: build_reference(sanitized=True)
    ),
    "portal": Shipped(
        "The reference firmware with PORTAL, repaired; portal-without-NAME lacks a safeguard",
        lambda: PORTAL.build(WARNINGS),
    ),
    "portal-sanitized": Shipped(
        "The same under ASan and UBSan", lambda: PORTAL.build([*WARNINGS, *SANITIZERS])
    ),
    "portal-published": Shipped(
        "PORTAL without the repairs", lambda: PORTAL.build(WARNINGS, PORTAL.repairs)
    ),
    "nanozone": Shipped(
        "NanoZone, repaired, on the Sail model; nanozone-without-NAME lacks a safeguard",
        lambda: NANOZONE.build(WARNINGS),
    ),
    "nanozone-sanitized": Shipped(
        "The same under ASan and UBSan", lambda: NANOZONE.build([*WARNINGS, *SANITIZERS])
    ),
    "nanozone-published": Shipped(
        "NanoZone without the repairs", lambda: NANOZONE.build(WARNINGS, NANOZONE.repairs)
    ),
    "tf-a": Shipped("TF-A's GPT library, unedited", build_tf_a),
}


def executable_of(target: str) -> Path:
    if target in TARGETS:
        return TARGETS[target].build()
    if variant := variant_named(target):
        design, without = variant
        return design.build(WARNINGS, without)
    path = Path(target)
    if path.is_file() and os.access(path, os.X_OK):
        return path.absolute()
    if "/" in target or path.exists():
        raise BadInput(f"the target {target} is not an executable file")
    raise BadInput(not_among("target", target, TARGETS))
