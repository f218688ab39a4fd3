"""Takes a job to a machine that shares no files with this one, and brings back what it made."""

import io
import os
import pickle
import stat
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from realmcheck import paths
from realmcheck.checking.executors import Portable
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided
from realmcheck.formats import itf, log
from realmcheck.formats.output import write_whole

T = TypeVar("T")
# By name: the contents and the mode.
Files: TypeAlias = dict[str, tuple[bytes, int]]

_OUT = "out"
# Stands for the sender's root folder.
_IN = "in"
_KINDS = {".json": itf.KIND, ".jsonl": log.KIND}


@dataclass(frozen=True)
class Parcel:
    pickled: bytes
    files: Files


def packed(job: Portable[T]) -> Parcel:
    def place_of(item: object) -> tuple[bool, str] | None:
        if not isinstance(item, Path):
            return None
        if item is job.out:
            return False, _OUT
        if item.is_relative_to(paths.MODELS):
            return True, str(item.relative_to(paths.MODELS))
        return False, _input_name(item)

    return Parcel(_dumps(job.work, place_of), _read((_input_name(f), f) for f in job.inputs))


def perform(parcel: Parcel, senders_edition: str, progress: Progress) -> Parcel:
    """On the other machine. A complaint about the user's input is a result too."""
    if senders_edition != paths.edition():
        raise Undecided("a worker has another version of realmcheck; install this one there")
    with tempfile.TemporaryDirectory(prefix="realmcheck-", ignore_cleanup_errors=True) as name:
        room = Path(name)
        _write(parcel.files, room)
        work = _loads(parcel.pickled, lambda at: (paths.MODELS if at[0] else room) / at[1])
        try:
            outcome = work(progress)
        except BadInput as error:
            outcome = BadInput(str(error))

        def place_of(item: object) -> tuple[bool, list[str]] | None:
            """Messages name files too."""
            if isinstance(item, Path | str) and name in str(item):
                return isinstance(item, Path), str(item).split(name)
            return None

        made = [file for file in (room / _OUT).rglob("*") if file.is_file()]
        files = _read((str(file.relative_to(room / _OUT)), file) for file in made)
        return Parcel(_dumps(outcome, place_of), files)


def unpacked(parcel: Parcel, job: Portable[T]) -> T:
    """What the job would have returned, raised and written here."""

    def at_home(place: tuple[bool, list[str]]) -> Path | str:
        is_path, (text, *pieces) = place
        for piece in pieces:
            is_output = piece.startswith(f"/{_OUT}")
            text += piece.replace(
                *((f"/{_OUT}", str(job.out)) if is_output else (f"/{_IN}", "")), 1
            )
        return Path(text) if is_path else text

    if job.out:
        _write(parcel.files, job.out)
    outcome: T | BadInput = _loads(parcel.pickled, at_home)
    if isinstance(outcome, BadInput):
        raise outcome
    return outcome


def _input_name(file: Path) -> str:
    return _IN + os.path.normpath(file.absolute())


def _read(named: Iterable[tuple[str, Path]]) -> Files:
    return {name: (file.read_bytes(), file.stat().st_mode) for name, file in named}


def _write(files: Files, folder: Path) -> None:
    for name, (contents, mode) in files.items():
        file = folder / name
        if kind := _KINDS.get(file.suffix):
            kind.require_room(file)
        write_whole(file, contents)
        if mode & stat.S_IXUSR:
            file.chmod(0o755)


def _dumps(item: object, place_of: Callable[[object], object]) -> bytes:
    class Relocating(pickle.Pickler):
        def persistent_id(self, part: object) -> object:
            return place_of(part)

    Relocating(stream := io.BytesIO()).dump(item)
    return stream.getvalue()


def _loads(pickled: bytes, find: Callable[[Any], object]) -> Any:
    class Relocating(pickle.Unpickler):
        def persistent_load(self, place: object) -> object:
            return find(place)

    return Relocating(io.BytesIO(pickled)).load()
