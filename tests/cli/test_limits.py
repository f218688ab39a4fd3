"""Searches that cannot finish, random walks, and the machine's limits: none may read as a pass."""

import json
import sys

import pytest
from conftest import edit

from realmcheck.checking import executors
from realmcheck.checking.run import Settings
from realmcheck.checking.schedule import run_rows
from realmcheck.design.catalogue import load_model
from realmcheck.engines import machine, processes
from realmcheck.engines.tla import java
from realmcheck.errors import BadFile, Undecided

WALKS = "simulate = { walks = 20, steps = 10, seeds = [3, 4] }"


def checked(folder, out, without=(), bounds=None, **settings):
    row = load_model(folder).rows[0].with_changes(bounds or {}, without)
    [result] = run_rows([row], Settings(out, **settings))
    return result


def test_a_timeout_is_undecided_and_says_how_far_it_got(cli, turnstile):
    # On a busy machine, TLC may not have begun after the first of these.
    for seconds in (2, 6, 20):
        run = cli("check", turnstile, "--set", "Coins=1000000", "--timeout", seconds, "--json")
        if "distinct_states" in run.result:
            break
    assert (run.status, run.result["verdict"]) == (3, "undecided")
    states, depth = run.result["distinct_states"], run.result["depth"]
    assert (
        f"--timeout of {seconds} s, after {states:,} states, depth {depth}" in run.result["reason"]
    )


def test_an_attack_that_is_cut_short_is_no_attack(cli, turnstile):
    run = cli("attack", turnstile, "--timeout", "0.1", "--json")
    assert (run.status, run.result["verdict"]) == (3, "undecided")
    assert "--timeout" in run.result["reason"]


def test_a_time_limit_covers_several_children_together():
    nap = [sys.executable, "-S", "-c", "import time; time.sleep(0.2)"]
    with pytest.raises(processes.OutOfTime), processes.time_limit(0.5):
        for _ in range(3):
            processes.run(nap)
    assert processes.run(nap)[0] == 0


def test_running_out_of_memory_is_undecided_and_says_how_far_it_got(
    turnstile, tmp_path, monkeypatch
):
    monkeypatch.setenv("REALMCHECK_HEAP", "48m")
    huge = '(TLCGet("duration") < 2 \\/ {<<n>> : n \\in 1..(900000 + paid)} # {})'
    edit(turnstile / "Turnstile.tla", "passed <= paid", f"passed <= paid /\\ {huge}")
    result = checked(turnstile, tmp_path, bounds={"Coins": "1000000"})
    assert (result.verdict, result.exit_status) == ("undecided", 3)
    assert f"out of memory, after {result.distinct_states:,} states, depth" in result.reason
    assert "REALMCHECK_HEAP=192m" in result.reason


@pytest.mark.parametrize("size", ["lots", "4", "1.5g", "-1g"])
def test_a_heap_that_is_no_size_is_named(size, monkeypatch):
    monkeypatch.setenv("REALMCHECK_HEAP", size)
    with pytest.raises(Undecided, match=f"REALMCHECK_HEAP is {size}"):
        java.heap()


@pytest.fixture
def walked(turnstile):
    edit(turnstile / "manifest.toml", "distinct_states = 6", WALKS)
    return turnstile


def test_walks_that_find_nothing_are_as_expected_but_never_hold(cli, walked):
    run = cli("check", walked)
    assert run.status == 0
    assert run.stdout.startswith("sampled") and "holds" not in run.stdout
    assert "40 random walks of up to 10 steps" in run.stdout


def test_walks_find_a_violation_and_a_seed_finds_it_again(walked, tmp_path):
    found = checked(walked, tmp_path / "both", ["check_payment"], {"Coins": "9"})
    assert (found.exit_status, found.invariant, found.seed) == (1, "NoFreeRide", 3)
    last = json.loads(found.trace.read_text())["states"][-1]
    assert int(last["passed"]["#bigint"]) > int(last["paid"]["#bigint"])
    edit(walked / "manifest.toml", "[3, 4]", "[3]")
    again = checked(walked, tmp_path / "one", ["check_payment"], {"Coins": "9"})
    assert again.trace.read_text() == found.trace.read_text()


def test_walks_that_never_take_an_action_show_nothing(walked, tmp_path):
    edit(walked / "manifest.toml", "steps = 10, seeds = [3, 4]", "steps = 1")
    result = checked(walked, tmp_path)
    assert (result.verdict, result.exit_status) == ("undecided", 3)
    assert "PASS" in result.reason


def test_walks_are_no_base_for_an_attack(walked):
    attack = 'name = "a"\nbase = "two-coins"\nwithout = ["check_payment"]\nexpected = "violated"'
    edit(walked / "manifest.toml", WALKS, f"{WALKS}\n[[checks]]\n{attack}")
    with pytest.raises(BadFile, match="cannot show that a base holds"):
        load_model(walked)


GIGABYTE = 1 << 30
VERSION_1 = {
    "proc/self/cgroup": "4:memory:/jobs/ours\n3:cpu,cpuacct:/not/visible\n0::/\n",
    "sys/fs/cgroup/memory/jobs/ours/memory.limit_in_bytes": 9 * GIGABYTE,
    "sys/fs/cgroup/memory/jobs/memory.limit_in_bytes": GIGABYTE,
    "sys/fs/cgroup/cpu/cpu.cfs_quota_us": 250_000,
    "sys/fs/cgroup/cpu/cpu.cfs_period_us": 100_000,
}
VERSION_2 = {
    "proc/self/cgroup": "0::/ours\n",
    "sys/fs/cgroup/ours/memory.max": GIGABYTE,
    "sys/fs/cgroup/ours/cpu.max": "300000 100000",
}
UNLIMITED = VERSION_2 | {
    "sys/fs/cgroup/ours/memory.max": "max",
    "sys/fs/cgroup/ours/cpu.max": "max 100000",
}


@pytest.mark.parametrize(
    ("files", "cores", "gigabytes"), [(VERSION_1, 3, 1), (VERSION_2, 3, 1), (UNLIMITED, 16, 8)]
)
def test_a_container_s_limits_count(files, cores, gigabytes, tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16))
    for name, text in (files | {"proc/meminfo": "MemAvailable:    8388608 kB"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n".replace("\n\n", "\n"))
    assert (machine.cores(tmp_path), machine.memory(tmp_path)) == (cores, gigabytes * GIGABYTE)


@pytest.mark.parametrize(
    ("gigabytes", "brief", "width"), [(2, True, 4), (2, False, 1), (0, True, 1), (64, False, 16)]
)
def test_jobs_fit_the_cores_and_the_memory(gigabytes, brief, width, monkeypatch):
    monkeypatch.delenv("REALMCHECK_HEAP", raising=False)
    monkeypatch.setattr(machine, "cores", lambda: 16)
    monkeypatch.setattr(machine, "memory", lambda: gigabytes * GIGABYTE)
    assert executors.LocalPool(brief=brief).width == width
