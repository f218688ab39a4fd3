"""Packages of another Debian release. apt has lists of its own here, so it checks signatures as
ever, needs no root, and leaves the system alone."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from realmcheck.engines.processes import run_or_fail
from realmcheck.errors import Undecided

KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")

_RELEASES = ("bullseye", "bookworm", "trixie", "forky", "sid", "stable", "testing", "unstable")
# The system's hooks would refresh its own caches, and its further indexes are of no use here.
_SETTINGS = """\
#clear APT::Update;
#clear DPkg;
#clear Acquire::IndexTargets::deb::DEP-11;
Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
Acquire::Languages "none";
Acquire::Retries "3";
Debug::NoLocking "true";
Dir::Cache::pkgcache "pkgcache.bin";
"""


def is_available() -> bool:
    return bool(shutil.which("apt-get")) and KEYRING.exists()


@contextlib.contextmanager
def private_apt(kind: str, release: str, purpose: str) -> Iterator[tuple[list[str], Path]]:
    """An apt-get that knows only `kind` (deb or deb-src) of one release, and a folder for it."""
    if not is_available():
        raise Undecided(f"cannot {purpose}: that needs apt-get and debian-archive-keyring")
    with tempfile.TemporaryDirectory(prefix="realmcheck-apt-") as name:
        state = Path(name)
        for folder in ("lists/partial", "cache/archives/partial", "empty"):
            (state / folder).mkdir(parents=True)
        (state / "status").touch()
        (state / "settings").write_text(_SETTINGS)
        sources = state / "sources.list"
        sources.write_text(f"{kind} [signed-by={KEYRING}] {_mirror(purpose)} {release} main\n")
        places = {
            "Etc::SourceList": sources,
            "Etc::SourceParts": state / "empty",
            "Cache": state / "cache",
            "State": state,
            "State::status": state / "status",
        }
        apt = ["apt-get", "-qq", "-c", str(state / "settings")]
        apt += [f"-oDir::{setting}={place}" for setting, place in places.items()]
        run_or_fail([*apt, "--error-on=any", "update"], purpose)
        yield apt, state


def _mirror(purpose: str) -> str:
    listing = ["apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]
    for line in run_or_fail(listing, purpose).splitlines():
        release, _, mirror = line.partition(" ")
        if release in _RELEASES and "debian" in mirror:
            return mirror
    raise Undecided(f"cannot {purpose}: apt's sources name no Debian mirror")


def unpack_unstable(
    root: Path, packages: Sequence[str], purpose: str, *, dependencies: bool
) -> None:
    with private_apt("deb", "sid", purpose) as (apt, state):
        archives = state / "cache" / "archives"
        whole = ["install", "--download-only", "--no-install-recommends"]
        fetch = whole if dependencies else ["download"]
        run_or_fail([*apt, *fetch, *packages], purpose, folder=archives)
        for archive in sorted(archives.glob("*.deb")):
            run_or_fail(["dpkg-deb", "--extract", archive, root], purpose)


@dataclass(frozen=True)
class Unpacked:
    """Programs that need a newer C library than the system's, and so run under their own."""

    root: Path

    def find(self, pattern: str) -> Path:
        if found := sorted(self.root.glob(pattern)):
            return found[0]
        raise Undecided(f"{self.root} has no {pattern}; delete that folder to fetch it again")

    @property
    def loader(self) -> list[str]:
        loader = self.find("usr/lib/*/ld-linux*.so.*")
        return [str(loader), "--library-path", f"{loader.parent}:{loader.parent.parent}"]

    def program(self, name: str) -> list[str]:
        return [*self.loader, str(self.find(f"usr/bin/{name}"))]
