"""Packages of another Debian release. apt has lists of its own here, so it checks signatures as
ever, needs no root, and leaves the system alone."""

import contextlib
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from realmcheck.engines.processes import last_lines, run, run_or_fail
from realmcheck.errors import Undecided

KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")

_RELEASES = ("bullseye", "bookworm", "trixie", "forky", "sid", "stable", "testing", "unstable")
_ABOUT_DEBIAN = ("debian-archive-keyring", "python-apt-common")
_TEMPLATES = "usr/share/python-apt/templates/[Dd]ebian.info"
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
    return bool(shutil.which("apt-get"))


@contextlib.contextmanager
def private_apt(kind: str, release: str, purpose: str) -> Iterator[tuple[list[str], Path]]:
    """An apt-get that knows only `kind` (deb or deb-src) of one release, and a folder for it."""
    if not is_available():
        raise Undecided(f"cannot {purpose}: that needs apt-get")
    with tempfile.TemporaryDirectory(prefix="realmcheck-apt-") as name:
        state = Path(name)
        apt = _apt_in(state)
        (state / "empty").mkdir()
        apt += [
            f"-oDir::Etc::SourceList={state}/sources.list",
            f"-oDir::Etc::SourceParts={state}/empty",
        ]
        failures = []
        for mirror, keyring in _archives(state / "system", purpose):
            (state / "sources.list").write_text(
                f"{kind} [signed-by={keyring}] {mirror} {release} main\n"
            )
            status, output = run([*apt, "--error-on=any", "update"])
            if status == 0:
                yield apt, state
                return
            failures.append(last_lines(output))
        raise Undecided("\n".join([f"could not {purpose}: no Debian mirror answers", *failures]))


def _apt_in(state: Path) -> list[str]:
    for folder in ("lists/partial", "cache/archives/partial"):
        (state / folder).mkdir(parents=True)
    (state / "status").touch()
    (state / "settings").write_text(_SETTINGS)
    places = {"Cache": state / "cache", "State": state, "State::status": state / "status"}
    apt = ["apt-get", "-qq", "-c", str(state / "settings")]
    return apt + [f"-oDir::{setting}={place}" for setting, place in places.items()]


def _archives(state: Path, purpose: str) -> Iterator[tuple[str, Path]]:
    """Debian mirrors, each with its keys: the system's own, and then Debian's default one.

    Ubuntu has none configured, but its own signed packages have that one's address and keys.
    """
    listing = ["apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]
    for line in dict.fromkeys(run_or_fail(listing, purpose).splitlines()):
        release, _, mirror = line.partition(" ")
        if release in _RELEASES and "debian" in mirror and KEYRING.exists():
            yield mirror, KEYRING
    apt = _apt_in(state)
    run([*apt, "update"])  # Another of its sources may be broken.
    run_or_fail([*apt, "download", *_ABOUT_DEBIAN], purpose, folder=state)
    for archive in state.glob("*.deb"):
        run_or_fail(["dpkg-deb", "--extract", archive, state], purpose)
    for template in state.glob(_TEMPLATES):
        if found := re.search(r"^BaseURI: (\S+/debian/)$", template.read_text(), re.MULTILINE):
            yield found[1], state / KEYRING.relative_to("/")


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
