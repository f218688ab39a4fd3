"""--scheduler, against a real Dask scheduler and two workers, all on loopback."""

import contextlib
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ENVIRONMENT, build_reference, edit
from distributed import Client

from realmcheck import paths
from realmcheck.checking import cluster
from realmcheck.checking.hunting.campaign import Plan
from realmcheck.checking.hunting.grounds import Quarry
from realmcheck.checking.run import Settings
from realmcheck.checking.schedule import run_rows
from realmcheck.cli.models.hunt import hunts
from realmcheck.design.catalogue import load_model
from realmcheck.errors import BadInput, Undecided
from realmcheck.formats.itf import read_trace
from realmcheck.testing import campaign
from realmcheck.testing.replay import Attempt, Options, Replayer

# Without these, Dask serves its dashboards on every interface.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
MORE_CHECKS = """
[[checks]]
name = "free-ride"
base = "two-coins"
without = ["check_payment"]
expected = "violated"

[[checks]]
name = "walks"
simulate = { walks = 5, seeds = [1, 2] }
"""


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@contextlib.contextmanager
def started(folder, role, *options):
    folder.mkdir()
    command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *options]
    environment = ENVIRONMENT | {"TMPDIR": str(folder)}
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def dask_cluster(folder):
    """Gives its address, and each worker's process by that worker's folder."""
    contact = folder / "contact.json"
    with contextlib.ExitStack() as running:
        file = ["--scheduler-file", contact]
        running.enter_context(started(folder / "scheduler", "scheduler", "--port", "0", *file))
        options = [*file, "--nthreads", "1", "--no-nanny"]
        workers = {
            home: running.enter_context(started(home, "worker", *options))
            for home in (folder / "first", folder / "second")
        }
        wait_for(contact.exists)
        with Client(scheduler_file=str(contact), set_as_default=False, timeout=60) as client:
            client.wait_for_workers(2, timeout=180)
            address = client.scheduler.address
        yield address, workers


def comparable(results, out):
    """The results but for their times, and every file that was written."""
    texts = [result.model_dump_json(exclude={"seconds"}) for result in results]
    files = {f.relative_to(out): f.read_bytes() for f in out.rglob("*") if f.is_file()}
    return [text.replace(str(out), "OUT") for text in texts], files


def searches_of(worker):
    return list(worker.glob("realmcheck-*/RealmcheckRoot.cfg"))


def replays_agree(address, tmp_path):
    firmware = shutil.copytree(paths.CONFORMANCE, tmp_path / "conformance")
    edit(firmware / "firmware/rmm/v1_rmi_data.c", ": RIPAS_DESTROYED;", ": RIPAS_RAM;")
    target = shutil.copy(build_reference(firmware), tmp_path / "faulty")
    (traces := tmp_path / "traces").mkdir()
    for name in TRACES:
        shutil.copy(paths.PROJECT / "traces" / "attacks" / f"{name}.itf.json", traces)
    here, there = (
        comparable(campaign.replay(str(target), [traces], out, print, scheduler=scheduler), out)
        for out, scheduler in ((tmp_path / "replayed", None), (tmp_path / "sharded", address))
    )
    assert here == there and '"diverges"' in here[0][0]


def a_hunt_finds(address, turnstile, out):
    quarry = Quarry(load_model(turnstile), ["check_payment"])
    [result] = hunts([quarry], Plan(out, 60), address)
    assert result.verdict == "violated" and read_trace(result.trace).steps


TRACES = [
    "scrub_on_data_destroy",
    "unique_vmid",
    "mark_destroyed_page",
    "invalidate_on_unmap",
    "recs_keep_realm_live",
    "undelegate_only_unused",
    "data_must_be_unused",
    "top_is_whole_page",
]


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(turnstile, tmp_path):
    """One test, as a cluster takes long to start."""
    edit(turnstile / "manifest.toml", "distinct_states = 6", "distinct_states = 6" + MORE_CHECKS)
    rows = load_model(turnstile).rows
    here = run_rows(rows, Settings(tmp_path / "here"))
    assert [result.exit_status for result in here] == [0, 0, 0]
    with dask_cluster(tmp_path) as (address, workers), ThreadPoolExecutor(1) as background:
        replays_agree(address, tmp_path)
        a_hunt_finds(address, turnstile, tmp_path / "hunted")
        wait_for(lambda: not any(map(searches_of, workers)))

        settings = Settings(tmp_path / "there", scheduler=address)
        there = background.submit(run_rows, rows, settings)
        busy = wait_for(lambda: [home for home in workers if searches_of(home)])[0]
        workers[busy].send_signal(signal.SIGKILL)
        assert comparable(there.result(), settings.out) == comparable(here, tmp_path / "here")
        assert searches_of(busy), "the worker was not killed in the middle of a search"
        assert there.result()[1].trace.is_file()

        edit(turnstile / "Turnstile.tla", "paid < Coins", "paid < Coinz")
        with pytest.raises(BadInput, match=f"^{turnstile}/Turnstile.tla:18: Unknown operator"):
            run_rows(rows[:1], settings)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(paths, "edition", lambda: "another")
            [result] = run_rows(rows[:1], settings)
        assert result.exit_status == 3 and "another version" in result.reason

        for process in workers.values():
            process.kill()
        with pytest.MonkeyPatch.context() as patch, pytest.raises(Undecided, match="no worker"):
            patch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0)
            wait_for(lambda: not run_rows(rows[:1], settings))


def test_a_divergence_that_only_a_worker_saw_is_no_pass(reference, judge, tmp_path):
    options = Options(elsewhere=lambda *_: [Attempt(diverged=True)])
    trace = paths.PROJECT / "traces" / "attacks" / "unique_vmid.itf.json"
    result = Replayer(reference, judge, tmp_path, options).replay_file(trace, print)
    assert result.verdict == "undecided" and "diverged on a worker" in result.reason


@pytest.mark.parametrize("address", ["", "127.0.0.1", "nonsense://127.0.0.1:1"])
def test_a_scheduler_that_is_no_address_is_bad_input(address, turnstile, tmp_path):
    with pytest.raises(BadInput, match="--scheduler takes an address"):
        run_rows(load_model(turnstile).rows, Settings(tmp_path, scheduler=address))
