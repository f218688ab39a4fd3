"""QEMU and the cross compiler: the user's own, or else fetched on first use."""

import shlex
from pathlib import Path

from realmcheck.engines.processes import run_or_fail
from realmcheck.engines.programs import Tool, unpacked, users_own

CROSS = "aarch64-linux-gnu-"
QEMU = Tool("QEMU", "qemu-system-aarch64", "REALMCHECK_QEMU", (11, 1), ("qemu-system-arm",))
CROSS_GCC = Tool(
    "AArch64 gcc", f"{CROSS}gcc", "REALMCHECK_CROSS_GCC", (10,), (f"gcc-{CROSS[:-1]}",)
)


def qemu() -> list[str]:
    return [own] if (own := users_own(QEMU)) else unpacked(QEMU).program(QEMU.program)


def compiler() -> list[str]:
    if own := users_own(CROSS_GCC):
        return [own]
    tree = unpacked(CROSS_GCC)
    return [*tree.program(CROSS_GCC.program), "-wrapper", ",".join(tree.loader)]


def utility(name: str) -> list[str]:
    """One of the compiler's binutils, such as `ld`."""
    if own := users_own(CROSS_GCC):
        return [run_or_fail([own, f"-print-prog-name={name}"], f"find {name}").strip()]
    return unpacked(CROSS_GCC).program(f"{CROSS}{name}")


def as_script(command: list[str], file: Path) -> Path:
    """For a build system that wants each tool to be one word."""
    file.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    file.chmod(0o755)
    return file
