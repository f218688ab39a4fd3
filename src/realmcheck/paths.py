"""Where the project's sources are, and where what is built from them is kept."""

import contextlib
import functools
import glob
import hashlib
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import filelock

PACKAGE = Path(__file__).resolve().parent
# Where a wheel has the project's other folders. pyproject.toml puts them there.
SHIPPED = PACKAGE / "shipped"
PROJECT = SHIPPED if SHIPPED.is_dir() else PACKAGE.parents[1]
MODELS = PROJECT / "models" / "tla"
INVARIANTS = PROJECT / "invariants"
STORED_ATTACKS = PROJECT / "traces" / "attacks"
BRIDGE = PROJECT / "bridges" / "tlc"
CONFORMANCE = PROJECT / "conformance"
DEFAULT_OUT = Path("realmcheck-out")
_MADE = ("__pycache__", DEFAULT_OUT.name)

# Set while a run winds down, so that no thread goes on waiting for another run.
interrupted = threading.Event()


def home() -> Path:
    if chosen := os.environ.get("REALMCHECK_HOME"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "realmcheck"


def digest(files: Iterable[Path], *settings: object) -> str:
    """Names a cache entry after everything that goes into it."""
    summary = hashlib.sha256(repr(settings).encode())
    for file in sorted(files):
        summary.update(file.name.encode() + hashlib.sha256(file.read_bytes()).digest())
    return summary.hexdigest()[:16]


def files_under(folder: Path) -> list[Path]:
    """Less what is hidden, compiled from Python, or the output of a run."""
    found = []
    for parent, folders, names in os.walk(folder):
        kept = (name for name in folders if not name.startswith(".") and name not in _MADE)
        folders[:] = [name for name in kept if Path(parent, name) != SHIPPED]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(file for file in found if file.is_file())


def digest_of_trees(folders: Iterable[Path]) -> str:
    """Changes with the name or the contents of any file in them, but not with where they are."""
    places = [(n, folder, file) for n, folder in enumerate(folders) for file in files_under(folder)]
    return digest([], [(n, str(f.relative_to(folder)), digest([f])) for n, folder, f in places])


@functools.cache
def edition() -> str:
    """Differs between any two installations that could give different verdicts."""
    shipped = [PROJECT / name for name in ("bridges", "conformance", "invariants", "models")]
    return digest_of_trees([PACKAGE, *shipped, PROJECT / "traces" / "vectors"])


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """A folder of the cache, built on first use. It appears whole or not at all."""
    folder = home() / name
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _turn_to_build(folder) as alone:
            if not folder.is_dir():
                _build(folder, build, alone)
    return folder


def _build(folder: Path, build: Callable[[Path], None], alone: bool) -> None:
    prefix = f"partial-{folder.name}+"
    for abandoned in folder.parent.glob(f"{glob.escape(prefix)}*") if alone else ():
        shutil.rmtree(abandoned, ignore_errors=True)
    partial = Path(tempfile.mkdtemp(prefix=prefix, dir=folder.parent))
    try:
        build(partial)
        partial.chmod(0o755)
        partial.rename(folder)
    except OSError:
        if not folder.is_dir():  # Otherwise another run has just built the same.
            raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)


@contextlib.contextmanager
def _turn_to_build(folder: Path) -> Iterator[bool]:
    """Waits for any run that is building the same. False if the file system has no locks."""
    lock = filelock.FileLock(home() / "locks" / digest([], str(folder.relative_to(home()))))
    try:
        while not lock.is_locked:
            with contextlib.suppress(filelock.Timeout):
                lock.acquire(timeout=0.1)
            if interrupted.is_set() and not lock.is_locked:
                raise KeyboardInterrupt
    except (NotImplementedError, OSError):
        pass
    try:
        yield lock.is_locked
    finally:
        lock.release()
