"""The targets that come with the project, built on first use."""

import os
import shutil
import tarfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from realmcheck import paths
from realmcheck.conformance.design_builds import PORTAL, variant_named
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
DEBIAN_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")

_fetching = threading.Lock()


def _compiled(name: str, sources: list[Path], includes: list[Path], flags: list[str]) -> Path:
    compiler = require(os.environ.get("CC", "cc"), "gcc libc6-dev")
    headers = [header for folder in includes for header in folder.rglob("*.h")]

    def compile_into(folder: Path) -> None:
        command = [compiler, *WARNINGS, "-O1", "-pthread", *flags, *(f"-I{i}" for i in includes)]
        run_or_fail([*command, *sorted(sources), "-o", folder / name], f"build {name}")

    key = paths.digest([*sources, *headers], compiler, flags)
    return paths.cached(f"targets/{name}-{key}", compile_into) / name


def build_reference(tree: Path = paths.CONFORMANCE, *, sanitized: bool = False) -> Path:
    sources = [
        *tree.glob("kit/*.c"),
        *tree.glob("firmware/*/*.c"),
        *tree.glob("ports/reference/*.c"),
    ]
    return _compiled(
        "reference", sources, [tree / "kit", tree / "firmware"], SANITIZERS if sanitized else []
    )


def build_tf_a(tree: Path | None = None) -> Path:
    tree = tree or tf_a_tree()
    kit, port = paths.CONFORMANCE / "kit", paths.CONFORMANCE / "ports" / "tf-a"
    sources = [*kit.glob("*.c"), *port.glob("*.c"), tree / TF_A_FILES[0]]
    includes = [kit, port / "stubs", tree / "include", tree / "lib" / "gpt_rme"]
    return _compiled("tf-a", sources, includes, (port / "cflags").read_text().split())


def tf_a_tree() -> Path:
    if chosen := os.environ.get("REALMCHECK_TF_A"):
        if not all((Path(chosen) / name).is_file() for name in TF_A_FILES):
            raise Undecided(f"REALMCHECK_TF_A is {chosen}, which has no {TF_A_FILES[0]}")
        return Path(chosen).absolute()
    with _fetching:
        return paths.cached("tf-a", _fetch_tf_a)


def _fetch_tf_a(folder: Path) -> None:
    """Uses apt with lists of its own, which needs no root and leaves the system alone."""
    purpose = "fetch TF-A from Debian (or set REALMCHECK_TF_A to a tree of TF-A 2.12)"
    if not shutil.which("apt-get") or not DEBIAN_KEYRING.exists():
        raise Undecided(f"cannot {purpose}: that needs apt-get and debian-archive-keyring")
    state = folder / "apt"
    for name in ("lists/partial", "cache/archives/partial", "empty"):
        (state / name).mkdir(parents=True)
    (state / "status").touch()
    sources = state / "sources.list"
    sources.write_text(
        f"deb-src [signed-by={DEBIAN_KEYRING}] {_debian_mirror(purpose)} {TF_A_RELEASE} main\n"
    )
    places = {
        "Etc::SourceList": sources,
        "Etc::SourceParts": state / "empty",
        "Cache": state / "cache",
    }
    places |= {"State::Lists": state / "lists", "State::status": state / "status"}
    apt = ["apt-get", "-qq", *(f"-oDir::{name}={place}" for name, place in places.items())]
    run_or_fail([*apt, "update"], purpose)
    run_or_fail([*apt, "source", "--download-only", TF_A_PACKAGE], purpose, folder=state)
    with tarfile.open(next(state.glob("*.orig.tar.*"))) as archive:
        for member in archive:
            name = member.name.partition("/")[2]
            if name in TF_A_FILES and (contents := archive.extractfile(member)):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(contents.read())
    shutil.rmtree(state)


def _debian_mirror(purpose: str) -> str:
    listing = ["apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]
    for line in run_or_fail(listing, purpose).splitlines():
        release, _, mirror = line.partition(" ")
        if (
            release in ("bullseye", "bookworm", TF_A_RELEASE, "forky", "sid", "stable")
            and "debian" in mirror
        ):
            return mirror
    raise Undecided(f"cannot {purpose}: apt's sources name no Debian mirror")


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
