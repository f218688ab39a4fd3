"""The wheel, and the cache that a first run fills."""

import json
import os
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ENVIRONMENT

from realmcheck import paths

NOT_SHIPPED = {".ci", "docs", "scripts", "tests"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}"]
    subprocess.run(build, cwd=paths.PROJECT, check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_every_file_of_the_product(wheel):
    listing = subprocess.run(["git", "ls-files"], cwd=paths.PROJECT, capture_output=True, text=True)
    if not listing.stdout:
        pytest.skip("this is no git checkout")
    wanted = {
        name.removeprefix("src/") if name.startswith("src/") else f"realmcheck/shipped/{name}"
        for name in listing.stdout.splitlines()
        if "/" in name and name.partition("/")[0] not in NOT_SHIPPED
    }
    assert wanted - set(zipfile.ZipFile(wheel).namelist()) == set()


def test_the_installed_command_checks_and_replays_from_an_empty_folder(wheel, tmp_path):
    site, empty = tmp_path / "site", tmp_path / "empty"
    empty.mkdir()
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-compile", f"--target={site}"]
    subprocess.run([sys.executable, "-m", "pip", *install, wheel], check=True)

    def verdict(*arguments):
        command = [site / "bin" / "realmcheck", *arguments, "--json"]
        environment = os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run(command, cwd=empty, env=environment, stdout=subprocess.PIPE)
        return json.loads(done.stdout)["results"][0]["verdict"]

    shipped = site / "realmcheck" / "shipped"
    assert verdict("check", "portal-smmu-attachment") == "holds"
    assert verdict("replay", shipped / "traces/attacks/unique_vmid.itf.json") == "conforms"


def test_two_first_runs_at_once_build_once(tmp_path, monkeypatch):
    monkeypatch.setenv("REALMCHECK_HOME", str(tmp_path))
    builds = []

    def build(folder):
        builds.append(folder)
        threading.Event().wait(0.3)
        (folder / "whole").touch()

    with ThreadPoolExecutor(3) as pool:
        folders = list(pool.map(paths.cached, ["tools/tool"] * 3, [build] * 3))
    assert len(builds) == 1 and all((folder / "whole").exists() for folder in folders)


def test_a_first_run_that_is_killed_leaves_a_usable_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REALMCHECK_HOME", str(tmp_path))
    dying = "lambda folder: ((folder / 'half').touch(), os.kill(os.getpid(), 9))"
    script = f"import os; from realmcheck import paths; paths.cached('tools/tool', {dying})"
    subprocess.run([sys.executable, "-c", script], env=ENVIRONMENT | {"REALMCHECK_HOME": tmp_path})
    assert list(tmp_path.rglob("half"))
    folder = paths.cached("tools/tool", lambda folder: (folder / "whole").touch())
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [folder / "whole"]
