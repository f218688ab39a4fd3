"""How often one trace runs each arc of a firmware, from GCC's own files and without gcov."""

import contextlib
import struct
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from realmcheck.design.port import Run
from realmcheck.errors import Undecided
from realmcheck.formats.log import Event
from realmcheck.targets import coverage
from realmcheck.targets.target import Target

# By the number of each arc that was run.
Hits: TypeAlias = dict[int, int]

# As in GCC's gcov-io.h.
_FUNCTION, _ARCS, _ARC_COUNTERS = 0x01000000, 0x01430000, 0x01A10000
_ON_TREE, _FAKE = 1, 2
_ENTRY, _EXIT = 0, 1
_OLDEST_GCC = 9


class _Reader:
    """Of a .gcno or a .gcda file."""

    def __init__(self, file: Path) -> None:
        self._data, self._at = file.read_bytes(), 0
        _, version, self.stamp = self.take("3I")
        gcc = ((version >> 24) - ord("A")) * 10 + (version >> 16 & 0xFF) - ord("0")
        if gcc < _OLDEST_GCC:
            raise Undecided(f"{file} is not from GCC {_OLDEST_GCC} or later")
        # GCC 12 added a checksum, and has its lengths in bytes.
        self._unit = 1 if gcc >= 12 else 4
        self._at += 4 * (gcc >= 12)

    def take(self, layout: str) -> tuple[int, ...]:
        numbers = struct.unpack_from(f"={layout}", self._data, self._at)
        self._at += struct.calcsize(f"={layout}")
        return numbers

    def text(self) -> str:
        size = self.take("I")[0] * self._unit
        self._at += size
        return self._data[self._at - size : self._at].rstrip(b"\0").decode(errors="replace")

    def records(self) -> Iterator[tuple[int, int]]:
        """The tag and the bytes of each that has any. Counters that are all zero have none."""
        while self._at + 8 <= len(self._data):
            tag, length = self.take("Ii")
            if length > 0:
                end = self._at + length * self._unit
                yield tag, length * self._unit
                self._at = end


@dataclass
class _Graph:
    """Of a function. GCC counts only the arcs that are off a spanning tree."""

    # Source, destination and flags. By the first, what leaves the function has entered it.
    arcs: list[tuple[int, int, int]] = field(default_factory=lambda: [(_EXIT, _ENTRY, _ON_TREE)])
    # The number of each arc that is real, by its index.
    numbers: dict[int, int] = field(default_factory=dict)
    _counted: list[int] = field(default_factory=list)
    # An arc of the tree, and the arcs whose counts are added and subtracted to give its own.
    _sums: list[tuple[int, list[int], list[int]]] = field(default_factory=list)

    def solve(self, first_number: int) -> None:
        """From the leaves inwards, since what enters a block leaves it."""
        into, out_of, unknown = defaultdict(list), defaultdict(list), defaultdict(set)
        for index, (source, destination, flags) in enumerate(self.arcs):
            out_of[source].append(index)
            into[destination].append(index)
            if flags & _ON_TREE:
                unknown[source].add(index)
                unknown[destination].add(index)
            else:
                self._counted.append(index)
            if index and not flags & _FAKE:
                self.numbers[index] = first_number + len(self.numbers)
        blocks = list(unknown)
        while blocks:
            if len(unknown[block := blocks.pop()]) == 1:
                [index] = unknown[block]
                sides = (out_of, into) if index in out_of[block] else (into, out_of)
                beside, opposite = (side[block] for side in sides)
                self._sums.append((index, opposite, [arc for arc in beside if arc != index]))
                for end in self.arcs[index][:2]:
                    unknown[end].discard(index)
                    blocks.append(end)

    def hits(self, counters: Sequence[int]) -> Hits:
        counts = [0] * len(self.arcs)
        for index, count in zip(self._counted, counters, strict=True):
            counts[index] = count
        count_of = counts.__getitem__
        for index, added, subtracted in self._sums:
            counts[index] = sum(map(count_of, added)) - sum(map(count_of, subtracted))
        return {number: counts[at] for at, number in self.numbers.items() if counts[at] > 0}


def _graphs_in(notes: Path) -> dict[int, _Graph]:
    """By each function's id, without the kit's, whose counts depend on how its input arrives."""
    reader, graphs, graph = _Reader(notes), {}, _Graph()
    folder = reader.text()
    reader.take("I")
    for tag, size in reader.records():
        if tag == _FUNCTION:
            function, graph = reader.take("3I")[0], _Graph()
            reader.text()
            reader.take("I")
            if not coverage.is_the_kit(Path(folder, reader.text())):
                graphs[function] = graph
        elif tag == _ARCS:
            source, *rest = reader.take(f"{size // 4}I")
            graph.arcs += [(source, *arc) for arc in zip(rest[::2], rest[1::2], strict=True)]
    return graphs


class ArcCounter:
    def __init__(self, target: Target, folder: Path) -> None:
        """`target` writes its counts under `folder` at the end of each trace."""
        self._target = target
        self._graphs: dict[Path, dict[int, _Graph]] = {}
        self.total = 0
        target.run([])
        for file, notes in coverage.data_and_notes(target, folder):
            try:
                if _Reader(notes).stamp != _Reader(file).stamp:
                    raise Undecided(f"{notes} is of another build than {target.name}")
                self._graphs[file] = _graphs_in(notes)
                for graph in self._graphs[file].values():
                    graph.solve(self.total)
                    self.total += len(graph.numbers)
                self._hits_in(file)
            except (OSError, struct.error, ValueError) as error:
                raise Undecided(f"{notes} cannot be read; build the firmware again") from error
            file.unlink()
        if not self.total:
            raise Undecided(f"only the kit of {target.name} is compiled with --coverage")

    def run(self, stimuli: Sequence[Event]) -> tuple[Run, Hits]:
        """A trace that hangs has no hits."""
        run = self._target.run(stimuli)
        hits: Hits = {}
        for file in self._graphs:
            # A target that is ended may leave a file half written, or none.
            with contextlib.suppress(OSError, struct.error, ValueError):
                hits |= self._hits_in(file)
            file.unlink(missing_ok=True)
        return run, hits

    def _hits_in(self, file: Path) -> Hits:
        hits: Hits = {}
        if graphs := self._graphs[file]:
            reader, graph = _Reader(file), None
            for tag, size in reader.records():
                if tag == _FUNCTION:
                    graph = graphs.get(reader.take("I")[0])
                elif tag == _ARC_COUNTERS and graph:
                    hits |= graph.hits(reader.take(f"{size // 8}q"))
        return hits


@contextlib.contextmanager
def arc_counter(target: Target) -> Iterator[ArcCounter]:
    """In a process of its own, so that the runs of `target` are spared the writing of counts."""
    with (
        tempfile.TemporaryDirectory(prefix="realmcheck-") as folder,
        coverage.counting(target, Path(folder)) as counting,
    ):
        yield ArcCounter(counting, Path(folder))
