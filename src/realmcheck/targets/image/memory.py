"""The board's RAM, which QEMU shares with the driver. To restore it is the quickest reset."""

import contextlib
import mmap
import os
from collections.abc import Iterator
from pathlib import Path

from realmcheck.errors import Undecided


class SharedRam:
    def __init__(self, process: int, name: str) -> None:
        self._file = os.open(_descriptor_of(process, name), os.O_RDWR)
        self.contents = mmap.mmap(self._file, 0)
        self._saved: list[tuple[int, bytes]] = []

    def close(self) -> None:
        self.contents.close()
        os.close(self._file)

    def erase(self, start: int, end: int) -> None:
        if start < end:
            self.contents.madvise(mmap.MADV_REMOVE, start, end - start)

    def save(self) -> None:
        self._saved = [(start, self.contents[start:end]) for start, end in self.touched()]

    def restore(self) -> None:
        end = 0
        for start, saved in self._saved:
            self.erase(end, start)
            end = start + len(saved)
            self.contents[start:end] = saved
        self.erase(end, len(self.contents))

    def touched(self) -> Iterator[tuple[int, int]]:
        end = 0
        with contextlib.suppress(OSError):  # No data follows.
            while True:
                start = os.lseek(self._file, end, os.SEEK_DATA)
                end = os.lseek(self._file, start, os.SEEK_HOLE)
                yield start, end


def _descriptor_of(process: int, name: str) -> Path:
    for descriptor in Path(f"/proc/{process}/fd").glob("*"):
        with contextlib.suppress(OSError):
            if descriptor.readlink().name.startswith(f"memfd:{name}"):
                return descriptor
    raise Undecided(
        f"QEMU's RAM ({name}) is not to be found under /proc/{process}/fd; "
        "images need Linux, and a QEMU that is run directly or by `exec`"
    )
