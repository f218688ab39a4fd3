import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import COMMAND, ENVIRONMENT


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["check", "rmm-lock"], "did you mean rmm-locks"),
        (["check", "rmm", "--set", "Granule=5"], "did you mean Granules"),
        (["check", "rmm", "--set", "Granules"], "NAME=VALUE"),
        (["check", "rmm", "--set", "Granules=many"], "takes a value like 6"),
        (["check", "rmm", "--set", "Granules=3"], "need more Granules"),
        (["check", "./nowhere"], "nowhere/manifest.toml: No such file"),
        (["attack", "--without", "uniq_vmid"], "did you mean unique_vmid"),
        (["attack", "delegaton"], "did you mean delegation"),
        (["generate", "rm"], "did you mean rmm"),
        (["replay", "--target", "tfa"], "did you mean tf-a"),
        (["replay", "--target", "./nothing"], "not an executable file"),
        (["validate", "nothing.jsonl"], "nothing.jsonl: No such file"),
        (["verify", "--out", "/dev/null/out"], "choose another --out"),
    ],
)
def test_bad_input_exits_2_with_advice(cli, arguments, advice):
    run = cli(*arguments, "--json")
    assert (run.status, run.json["ok"]) == (2, False)
    assert advice in run.stderr


def test_list_has_every_kind_of_name(cli):
    text = cli("list").stdout
    assert all(
        name in text for name in ("rmm-locks", "rmm-running", "Integrity", "gpt_lock", "tf-a")
    )
    assert "unique_vmid" in cli("list", "rmm", "--json").json["models"][0]["safeguards"]


def test_a_missing_tool_is_undecided_and_says_what_to_install(cli, turnstile, tmp_path):
    bare = {"PATH": str(tmp_path)}
    run = cli("check", turnstile, "--json", env=bare)
    assert (run.status, run.result["verdict"]) == (3, "undecided")
    assert "apt-get install" in run.result["reason"]
    doctor = cli("doctor", env=bare)
    assert doctor.status == 3 and "default-jdk-headless" in doctor.stdout
    assert cli("doctor").status == 0


@pytest.mark.parametrize("variable", ["REALMCHECK_TLC_JAR", "REALMCHECK_APALACHE"])
def test_a_wrongly_named_tool_is_undecided(cli, turnstile, variable):
    engine = "apalache" if "APALACHE" in variable else "tlc"
    run = cli("check", turnstile, "--engine", engine, env={variable: "/nowhere"})
    assert run.status == 3 and variable in run.stdout


def _searches_in(folder):
    """The JVMs whose scratch folder lies in this one."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            command = (process / "cmdline").read_text()
        except OSError:
            continue
        if f"-Djava.io.tmpdir={folder}" in command:
            found.append(process.name)
    return found


def _wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_process(turnstile, tmp_path, ending):
    with subprocess.Popen(
        [*COMMAND, "check", turnstile, "--set", "Coins=1000000"],
        cwd=tmp_path,
        env=ENVIRONMENT | {"TMPDIR": str(tmp_path)},
        stderr=subprocess.PIPE,
        text=True,
    ) as run:
        try:
            _wait_until(lambda: _searches_in(tmp_path))
        finally:
            os.kill(run.pid, ending)
        errors = run.communicate()[1]
    _wait_until(lambda: not _searches_in(tmp_path))
    if ending != signal.SIGKILL:
        assert (run.returncode, errors.splitlines()[-1]) == (130, "realmcheck: interrupted")


def test_a_command_loads_no_other(cli):
    imported = cli("validate", "--help", env={"PYTHONVERBOSE": "1"}).stderr
    assert "'realmcheck.cli.firmware'" in imported and "'realmcheck.cli.fuzz'" not in imported
