"""Where the project's sources are, and where what is built from them is kept."""

import contextlib
import fcntl
import glob
import hashlib
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

PACKAGE = Path(__file__).resolve().parent
# Where a wheel has the project's other folders. pyproject.toml puts them there.
SHIPPED = PACKAGE / "shipped"
PROJECT = SHIPPED if SHIPPED.is_dir() else PACKAGE.parents[1]
MODELS = PROJECT / "models" / "tla"
INVARIANTS = PROJECT / "invariants"
BRIDGE = PROJECT / "bridges" / "tlc"
CONFORMANCE = PROJECT / "conformance"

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
    file = home() / "locks" / f"{digest([], str(folder.relative_to(home())))}.building"
    file.parent.mkdir(exist_ok=True)
    with file.open("w") as lock:
        yield _acquired(lock)
        # Whoever still waits for it finds the folder, and builds nothing.
        file.unlink(missing_ok=True)


def _acquired(lock: IO[str]) -> bool:
    while True:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if interrupted.wait(0.1):
                raise KeyboardInterrupt from None
        except OSError:
            return False
        else:
            return True
