"""The wheel, the walk-through of docs/extending.md on it, and the cache that a first run fills."""

import json
import os
import re
import shlex
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ENVIRONMENT, edit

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


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-compile", f"--target={site}"]
    subprocess.run([sys.executable, "-m", "pip", *install, wheel], check=True)
    return site


def run_installed(site, folder, *arguments, typed=""):
    command, environment = site / "bin" / "realmcheck", os.environ | {"PYTHONPATH": str(site)}
    return subprocess.run(
        [command, *arguments],
        cwd=folder,
        env=environment,
        input=typed,
        capture_output=True,
        text=True,
    )


def test_the_installed_command_checks_and_replays_from_an_empty_folder(installed, tmp_path):
    def verdict(*arguments):
        done = run_installed(installed, tmp_path, *arguments, "--json")
        return json.loads(done.stdout)["results"][0]["verdict"]

    shipped = installed / "realmcheck" / "shipped"
    assert verdict("check", "portal-smmu-attachment") == "holds"
    assert verdict("replay", shipped / "traces/attacks/unique_vmid.itf.json") == "conforms"


def apply_diff(folder, diff):
    for name, body in re.findall(r"(?ms)^--- (\S+)\n(.*?)(?=^--- |\Z)", diff):
        sides = [
            "".join(f"{line[1:]}\n" for line in body.splitlines() if not line.startswith(other))
            for other in "+-"
        ]
        edit(folder / name, *sides)


def test_the_walk_through_does_what_its_page_says(installed, tmp_path):
    page = (paths.PROJECT / "docs" / "extending.md").read_text()
    blocks, statuses = r"(?ms)^```(\w+) ?(\S*)\n(.*?)^```", []
    for kind, name, block in re.findall(blocks, page):
        if name:
            (tmp_path / name).write_text(block)
        elif kind == "diff":
            apply_diff(tmp_path, block)
        for session in block.split("$ realmcheck ")[1:]:
            command, *lines = session.splitlines()
            typed = "".join(f"{line[2:]}\n" for line in lines if line.startswith("> "))
            run = run_installed(installed, tmp_path, *shlex.split(command), typed=typed)
            assert [line for line in lines if line not in run.stdout] == [], run.stdout + run.stderr
            statuses.append(run.returncode)
    assert statuses == [0, 1, 0, 1, 0, 1, 0, 0]
    firmware = re.findall(blocks, page.partition("### On to firmware")[2])
    assert sum(block.count("\n") for kind, _, block in firmware if kind != "console") < 100

    faulty = ["./pinning", "--target", "pinning-without-unpin_on_destroy", "--json"]
    attack = "realmcheck-out/attacks/unpin_on_destroy.itf.json"
    for command in (["replay", attack], ["fuzz", "--seed", "1", "--causes", "1"]):
        run = run_installed(installed, tmp_path, *command, *faulty)
        [result] = json.loads(run.stdout)["results"]
        assert run.returncode == 1 and "device_read" in result["reason"]
    assert (
        run_installed(installed, tmp_path, "validate", "./pinning", result["trace"]).returncode == 1
    )
    explored = run_installed(installed, tmp_path, "explore", "./pinning", "--load", result["trace"])
    assert "The firmware diverges here" in explored.stdout and "no step" not in explored.stdout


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
    assert list(tmp_path.glob("tools/*/*")) == [folder / "whole"]
