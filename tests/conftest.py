import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from hypothesis import settings

from realmcheck import paths
from realmcheck.design.catalogue import model_named
from realmcheck.engines import processes
from realmcheck.engines.tla import hunter
from realmcheck.formats import log
from realmcheck.judging.dialects import dialect_for
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.builds import built, default_firmware
from realmcheck.targets.target import Target
from realmcheck.testing.mutation.workshop import Workshop
from realmcheck.testing.suites import Suites
from realmcheck.views.story import tell

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100
)
settings.load_profile("seeded")

COMMAND = [sys.executable, "-m", "realmcheck"]
# Only the tests of the hunt wait for the one that `check` adds.
ENVIRONMENT = os.environ | {
    "PYTHONPATH": str(paths.PACKAGE.parent),
    "COLUMNS": "200",
    "REALMCHECK_HUNT": "0",
}


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def result(self):
        [result] = self.json["results"]
        return result


@pytest.fixture(autouse=True)
def own_children(monkeypatch):
    """A run that fails ends every child, which must not include those that other tests share."""
    monkeypatch.setattr(processes, "_children", set())


@pytest.fixture
def cli(tmp_path):
    def run(*arguments, env=None, stdin=""):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)],
            cwd=tmp_path,
            env=ENVIRONMENT | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr and "internal error" not in done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run


def build_reference(tree=paths.CONFORMANCE, *, sanitized=False):
    return built(replace(default_firmware(), tree=tree).targets()[sanitized])


def suites_for(header):
    return Suites(dialect_for(header))


def story_of(trace):
    return tell(trace, model_named(trace.model))


def built_with(workshop, file, old, new, program):
    """The workshop's firmware with the first `old` of one file replaced, which stays as it is."""
    assert old in file.read_text(), f"{file.name} no longer has: {old}"
    changed = workshop.changed_objects({file: file.read_text().replace(old, new, 1).encode()})
    return workshop.linked(changed, program)


def report_of(quarry, milliseconds=60_000, seed=1, invariants=None):
    """Of one hunt, which TLC does not confirm."""
    manifest = quarry.model.manifest
    actions = manifest.actions_under(manifest.bounds)
    sought = (invariants, [], False) if invariants else (quarry.invariants, [], manifest.deadlock)
    brief = hunter.Brief(*sought, actions, quarry.limits, seed, milliseconds)
    return hunter.hunt([row.instance() for row in quarry.grounds], brief, lambda _: None)


def edit(path, old, new):
    text = path.read_text()
    assert old in text, f"{path.name} no longer has: {old}"
    path.write_text(text.replace(old, new, 1))


@pytest.fixture
def turnstile(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "data/turnstile", tmp_path / "turnstile"))


@pytest.fixture(scope="session")
def recorded_logs():
    folder = paths.PROJECT.parent / "shared" / "logs"
    if not folder.is_dir():
        pytest.skip("the logs recorded from TF-RMM (../shared/logs) are not here")
    return folder


@pytest.fixture(scope="session")
def reference():
    with Target("reference", build_reference()) as target:
        yield target


@pytest.fixture(scope="session")
def faulty(tmp_path_factory):
    """Builds the reference firmware with faults: each a file, a text, and what replaces it."""
    workshop = Workshop(tmp_path_factory.mktemp("workshop"))

    def build(*faults):
        edits = {}
        for name, old, new in faults:
            file = paths.CONFORMANCE / "firmware" / name
            text = edits.get(file) or file.read_bytes()
            assert old.encode() in text, f"{name} no longer has: {old}"
            edits[file] = text.replace(old.encode(), new.encode(), 1)
        changed = workshop.changed_objects(edits)
        assert changed, "the faults do not compile, or change nothing"
        return workshop.linked(changed, tmp_path_factory.mktemp("faulty") / "reference")

    return build


@pytest.fixture(scope="session")
def judge(reference):
    with Judge(reference.dialect()) as started:
        yield started


def generated(header, folder, *names):
    """A folder of the generated traces whose names have one of `names` in them."""
    chosen = folder / "chosen"
    chosen.mkdir(exist_ok=True)
    for trace in suites_for(header).files("rmm"):
        if any(name in trace.name for name in names):
            shutil.copy(trace, chosen)
    return chosen


def lines(*events):
    return "".join((e if isinstance(e, str) else json.dumps(e)) + "\n" for e in events)


@pytest.fixture(scope="session")
def judged(judge, tmp_path_factory):
    path = tmp_path_factory.mktemp("judged") / "log.jsonl"

    def run(*events, complete=False):
        path.write_text(lines(judge.header.json_line(), *events))
        tally = Tally()
        with log.opened(path) as (_, numbered):
            return judge.first_divergence(path, numbered, tally, complete=complete), tally

    return run


def stepper_of(pid):
    """The one stepper that a process of ours has started."""
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [child for task in tasks for child in task.read_text().split()]
    [stepper] = [c for c in children if "Stepper" in Path(f"/proc/{c}/cmdline").read_text()]
    return int(stepper)
