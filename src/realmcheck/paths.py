"""Where the project's sources are, and where what is built from them is kept."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# Where a wheel has the project's other folders. pyproject.toml puts them there.
SHIPPED = PACKAGE / "shipped"
PROJECT = SHIPPED if SHIPPED.is_dir() else PACKAGE.parents[1]
MODELS = PROJECT / "models" / "tla"
INVARIANTS = PROJECT / "invariants"
BRIDGE = PROJECT / "bridges" / "tlc"
CONFORMANCE = PROJECT / "conformance"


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
        partial = Path(tempfile.mkdtemp(prefix="partial-", dir=folder.parent))
        try:
            build(partial)
            partial.chmod(0o755)
            partial.rename(folder)
        except OSError:
            if not folder.is_dir():  # Otherwise another run has just built the same.
                raise
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return folder
