"""Chromium for the browser tests: the one on PATH, or else Debian's, unpacked into the cache."""

import contextlib
import os
import platform
import shutil

from playwright.sync_api import sync_playwright

from realmcheck import paths
from realmcheck.engines import debian
from realmcheck.engines.processes import run_or_fail

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
INSTALLED_PACKAGES = "/var/lib/dpkg/status"
PACKAGES = ["chromium", "fonts-dejavu-core", "fonts-liberation"]
# The system's own are no older, and its loader needs them.
SYSTEM_LIBRARIES = ("libc6", "libgcc-s1", "libstdc++6")
FONTS = """<fontconfig>
<dir prefix="relative">usr/share/fonts</dir><dir>/usr/share/fonts</dir>
<cachedir prefix="xdg">fonts</cachedir>
<alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
<match><edit name="family" mode="append"><string>Liberation Sans</string></edit></match>
</fontconfig>
"""
PURPOSE = "fetch Chromium for the browser tests (or put one on PATH)"


def _unpack_into(root):
    """On Debian, only what the system lacks. Ubuntu's is a snap, so it gets Debian 12's whole."""
    system = platform.freedesktop_os_release()
    is_debian = system["ID"] == "debian"
    release = system["VERSION_CODENAME"] if is_debian else "bookworm"
    with debian.private_apt("deb", release, PURPOSE) as (apt, state):
        if is_debian:
            shutil.copy(INSTALLED_PACKAGES, state / "status")
        fetch = ["install", "--download-only", "--no-install-recommends"]
        run_or_fail([*apt, *fetch, *PACKAGES], PURPOSE)
        for archive in sorted(state.glob("cache/archives/*.deb")):
            if archive.name.partition("_")[0] not in SYSTEM_LIBRARIES:
                run_or_fail(["dpkg-deb", "--extract", archive, root], PURPOSE)
    (root / "fonts.conf").write_text(FONTS)


def executable_and_environment():
    if found := next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None):
        return found, {}
    root = paths.cached("chromium", _unpack_into)
    patterns = ["lib/*-linux-gnu", "usr/lib/*-linux-gnu", "usr/lib/*-linux-gnu/pulseaudio"]
    libraries = [str(folder) for pattern in patterns for folder in root.glob(pattern)]
    return root / "usr/lib/chromium/chromium", {
        "LD_LIBRARY_PATH": os.pathsep.join(libraries),
        "FONTCONFIG_FILE": str(root / "fonts.conf"),
        "XDG_CACHE_HOME": str(root / "cache"),
    }


@contextlib.contextmanager
def launched():
    executable, environment = executable_and_environment()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=executable, args=FLAGS, env=os.environ | environment
        )
        with contextlib.closing(browser):
            yield browser
