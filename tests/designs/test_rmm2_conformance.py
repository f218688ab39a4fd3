"""The drills and the judge of RMM 2.0, on its reference firmware with and without faults."""

import json
import shutil

import pytest
from conftest import built_with, lines, suites_for

from realmcheck import paths
from realmcheck.designs.rmi import table
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm2 import host
from realmcheck.designs.rmm2.drills import aliases, lives, operations, ranges
from realmcheck.designs.rmm2.drills.scene import Scene, Stage
from realmcheck.designs.rmm2.plans import ONE_DESCRIPTOR
from realmcheck.errors import Undecided
from realmcheck.formats import itf, log
from realmcheck.formats.results import ALLOWED
from realmcheck.judging.dialects import dialect_for
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.builds import command_of
from realmcheck.targets.target import Target
from realmcheck.testing.conversation import Rehearsals
from realmcheck.testing.mutation.workshop import Workshop
from realmcheck.testing.replay import Replayer
from realmcheck.testing.trials import tried

SHORT, LONG = "reference-2.0", "reference-2.0-long"
REGRESSIONS = paths.PROJECT / "traces/regressions"

# Part of the cause for which each log of TF-RMM's device commands is refused.
DEVICE_DEFECTS = {
    "aborted-pdev-operation-completes": "PDEV_GET_STATE gives a wrong state",
    "aborted-vdev-operation-completes": "VDEV_GET_STATE gives a wrong state",
    "call-on-another-realms-vdev": "VDEV_DMA_DISABLE with vdev_id",
    "coherence-is-not-checked": "RTT_DEV_VALIDATE with coh_attr",
    "device-id-used-twice": "VDEV_CREATE with vdev_id_free",
    "dma-enabled-during-unlock": "reaches a Realm that has not accepted",
    "dma-walks-a-freed-table": "dma_read with blocked does not fault",
    "get-info-forgets-its-call": "REC_ENTER crashes",
    "idle-vdev-communicates": "VDEV_COMMUNICATE with comm_state crashes",
    "mapping-at-zero-is-not-answered": "VDEV_VALIDATE_MAPPING gives a wrong base",
    "measurement-replaces-operation": "VDEV_GET_MEASUREMENTS with comm_state",
    "pdev-abort-ends-a-vdevs-operation": "VDEV_COMMUNICATE crashes",
    "pdev-abort-resumes-the-app": "PDEV_COMMUNICATE crashes",
    "pdev-destroyed-while-stopping": "PDEV_DESTROY crashes",
    "range-of-another-function": "which the Realm has not accepted",
    "read-entry-omits-device-page": "RTT_READ_ENTRY gives a wrong granule",
    "root-port-as-endpoint": "stream_valid crashes",
    "stream-range-is-not-checked": "PDEV_STREAM_CONNECT with addr_range_bound",
    "streams-overlap": "PDEV_STREAM_CONNECT with addr_range_free",
    "two-transactions-at-once": "VDEV_COMMUNICATE crashes",
    "validation-of-destroyed-vdev": "REC_ENTER with vdev_id crashes",
    "validation-outlives-its-lock": "which the Realm has not accepted",
    "validation-with-other-evidence": "which the Realm has not accepted",
    "vdev-abort-leaves-the-app": "VDEV_COMMUNICATE crashes",
    "vdev-destroy-leaves-the-app": "VDEV_COMMUNICATE crashes",
    "unlock-misses-unaligned-range": "VDEV_UNLOCK with gran_mapped",
    "vdev-range-outside-stream": "VDEV_CREATE with addr_range_bound",
    "vdev-waits-for-its-own-rd": "VDEV_DESTROY with vdev_gran_state hangs",
}

# The drills to run, a file of the firmware, a text and what replaces it, and part of the verdict.
FAULTS = {
    "a mapped page is not wiped": (
        ranges.pages,
        "map.c",
        "granule_wipe(granule_at(pa + offset));",
        "",
        "the Realm reads",
    ),
    "only a block's first granule is checked": (
        aliases.aliases_in_blocks,
        "map.c",
        "offset < size && status",
        "offset < GRANULE_SIZE && status",
        "RTT_DATA_MAP",
    ),
    "an undelegated page is not wiped": (
        ranges.delegations,
        "delegation.c",
        "granule_wipe(granule_at(pa));",
        "",
        "the Host reads",
    ),
    "a range goes beyond its top": (
        ranges.delegations,
        "delegation.c",
        "count * GRANULE_SIZE < top",
        "count * GRANULE_SIZE <= top",
        "not within its range",
    ),
    "an unmap lists other granules": (
        ranges.pages,
        "unmap.c",
        "runs->start = pa;",
        "runs->start = pa + GRANULE_SIZE;",
        "other granules",
    ),
    "a running Realm is terminated": (
        lives.termination,
        "realms.c",
        "if (has_running_rec(granule_at(rd_pa)))",
        "if (has_running_rec(granule_at(rd_pa)) && !rd_pa)",
        "rec_running",
    ),
    "a reclaimed granule stays the RMM's": (
        operations.reclaims,
        "donation.c",
        "granule_at(pa[i])->state = GRANULE_DELEGATED;",
        "owners[granule_number(pa[i])] = 0;",
        "GRANULE_RANGE_UNDELEGATE",
    ),
    "a cancelled operation keeps its donation": (
        operations.turns,
        "operation.c",
        "if (donated == operation->need.count)",
        "if (donated == operation->need.count || operation->failure)",
        "without having given back",
    ),
    "a creation that fails late keeps its donation": (
        operations.late_failures,
        "operation.c",
        "status != RMI_SUCCESS && may_cancel(operation)",
        "status != RMI_SUCCESS && !operation",
        "without having given back",
    ),
    "two operations share a handle": (
        operations.handles,
        "operation.c",
        "if (!operations[handle].is_pending) {",
        "if (!operations[handle].is_pending || handle == 1) {",
        "the handle of another",
    ),
}


@pytest.fixture(scope="module")
def short():
    with Target(SHORT, command_of(SHORT)) as target:
        yield target


@pytest.fixture(scope="module")
def judge(short):
    with Judge(short.dialect()) as started:
        yield started


@pytest.fixture(scope="module")
def with_fault(tmp_path_factory):
    workshop = Workshop(tmp_path_factory.mktemp("workshop"), SHORT)

    def build(name, old, new):
        file = (paths.CONFORMANCE / "firmware/rmm2" / name).resolve()
        return built_with(workshop, file, old, new, tmp_path_factory.mktemp("faulty") / SHORT)

    return build


def trials(target, judge, plans):
    with Rehearsals(target) as rehearsals:
        for title, plan in plans:
            yield title, tried(target, judge, rehearsals.played(host.react, plan), Tally())


def verdict(judge, file):
    with log.opened(file) as (_, events):
        return judge.first_divergence(file, events, Tally(), complete=False)


@pytest.mark.parametrize("name", FAULTS)
def test_a_seeded_fault_is_caught(name, with_fault, judge):
    family, *fault, mention = FAULTS[name]
    with Target("faulty", with_fault(*fault)) as target:
        found = (trial.divergence for _, trial in trials(target, judge, family(target.header)))
        assert mention in next(filter(None, found)).explanation


@pytest.mark.parametrize("control", ["VM", "FB"])
def test_an_entry_without_a_control_of_el2_is_caught(control, with_fault, judge, tmp_path):
    with Target("faulty", with_fault("../rmm/processor.c", f"HCR_{control} | ", "")) as target:
        [trace] = (f for f in suites_for(target.header).files("rmm2") if "migration-end" in f.name)
        [finding] = Replayer(target, judge, tmp_path).replay_file(trace, print).divergences
    assert f"HCR_EL2.{control}" in finding.explanation


def test_the_long_form_conforms_to_a_sample_of_every_family(judge):
    families = (*lives.DRILLS, *ranges.DRILLS, *operations.DRILLS, *aliases.DRILLS)
    with Target(LONG, command_of(LONG)) as target:
        plans = [plan for family in families for plan in list(family(target.header))[::16]]
        results = dict(trials(target, judge, plans))
    assert {title: t.divergence for title, t in results.items() if t.divergence} == {}
    assert len(results) > 80


def test_a_reproducer_is_a_plain_log(with_fault, short, judge, tmp_path):
    attack = paths.STORED_ATTACKS / "wipe_on_undelegate.itf.json"
    with Target("faulty", with_fault(*FAULTS["an undelegated page is not wiped"][1:4])) as target:
        [finding] = Replayer(target, judge, tmp_path).replay_file(attack, print).divergences
        assert Replayer(target, judge, tmp_path).replay_file(finding.trace, print).divergences
    assert verdict(judge, finding.trace).line == finding.line
    assert Replayer(short, judge, tmp_path).replay_file(finding.trace, print).verdict == "conforms"


def test_going_on_repairs_an_operation_that_ended_too_soon(
    with_fault, short, judge, tmp_path
) -> None:
    family, *fault, _ = FAULTS["a cancelled operation keeps its donation"]
    with Target("faulty", with_fault(*fault)) as target:
        trial = next(t for _, t in trials(target, judge, family(target.header)) if t.divergence)
    file = log.write_log(tmp_path / "log.jsonl", short.header, trial.events)
    assert Replayer(short, judge, tmp_path).replay_file(file, print).verdict == "conforms"


def test_stored_attacks_fail_on_the_reference(short, judge, tmp_path):
    files = [f for f in paths.STORED_ATTACKS.iterdir() if itf.read_trace(f).model == "rmm2"]
    results = [Replayer(short, judge, tmp_path).replay_file(file, print) for file in files]
    assert all(result.verdict == "conforms" or result.not_run for result in results)
    assert sum(result.verdict == "conforms" for result in results) >= 12


@pytest.mark.parametrize(
    ("folder", "causes"), [("tf-rmm-2.0", {}), ("tf-rmm-2.0-devices", DEVICE_DEFECTS)]
)
def test_the_defects_of_tf_rmm_are_refused_whatever_is_allowed(folder, causes):
    files = sorted((REGRESSIONS / folder).glob("*.jsonl"))
    assert not causes or {file.stem for file in files} == set(causes)
    with log.opened(files[0]) as (header, _):
        dialect = dialect_for(header, allow=["tf-rmm"])
    with Judge(dialect) as lenient:
        for file in files:
            found = verdict(lenient, file)
            assert found.line == len(file.read_text().splitlines()), file.name
            assert causes.get(file.stem, "") in found.cause, file.name


def test_an_allowance_is_needed_once_no_other_reading_is_left(with_fault, short) -> None:
    swapped = "(flags >> S2AP_SHIFT & 1) << 7 | (flags >> S2AP_SHIFT & 2) << 5"
    swapping = with_fault("map.c", "(flags >> S2AP_SHIFT & S2AP_MASK) << 6", swapped)
    with Target("faulty", swapping) as faulty, Judge(short.dialect(allow=["tf-rmm"])) as lenient:
        for target in (faulty, short):
            tally = Tally()
            with Rehearsals(target) as rehearsals:
                for _, plan in ranges.permissions(target.header):
                    stimuli = rehearsals.played(host.react, plan)
                    assert not tried(target, lenient, stimuli, tally).divergence
            assert (f"{ALLOWED}swaps_permissions" in tally.hit) == (target is faulty)


def recorded(short, judge, scene):
    [(_, trial)] = trials(short, judge, [("", scene.plan)])
    assert not trial.divergence
    return [json.loads(event.json_line()) for event in trial.events]


def written(folder, header, events):
    file = folder / "log.jsonl"
    file.write_text(lines(header.json_line(), *events))
    return file


@pytest.mark.parametrize(("pages", "is_allowed"), [(0, False), (1, True), (3, True), (5, False)])
def test_any_progress_within_the_range_is_allowed(pages, is_allowed, short, judge, tmp_path):
    scene = Scene(short.header)
    run = scene.pages(4)
    scene.call("GRANULE_RANGE_DELEGATE", run.start, run.stop)
    events = recorded(short, judge, scene)
    events[-1]["x"] = [0, run.start + pages * PAGE]
    probes = [
        {"event": "read", "pa": page} | ({"fault": True} if number < pages else {"value": 0})
        for number, page in enumerate(run)
    ]
    assert (not verdict(judge, written(tmp_path, short.header, events + probes))) == is_allowed


def test_a_call_that_needs_planes_is_undecided(short, judge, tmp_path):
    events = [
        {"event": "call", "cpu": 0, "x": ["0xc400017d"]},
        {"event": "return", "cpu": 0, "x": [0]},
    ]
    with pytest.raises(Undecided, match="planes"):
        verdict(judge, written(tmp_path, short.header, events))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"edition": "bet9"}, "edition bet9 of RMI version 2.0 is not modelled"),
        ({"edition": None}, "without an `edition`"),
        ({"rmi": "3.0"}, "RMI version 3.0 is not modelled"),
    ],
)
def test_an_unknown_edition_exits_3(change, complaint, short, cli):
    header = json.loads(short.header.json_line()) | change
    run = cli("validate", "-", stdin=lines({key: it for key, it in header.items() if it}))
    assert run.status == 3 and complaint in run.stdout + run.stderr


def test_an_edition_is_data_and_replaced_operators(short, judge, tmp_path, monkeypatch):
    folder = shutil.copytree(table.EDITIONS, tmp_path / "editions")
    (folder / "next.toml").write_text(
        'base = "bet1"\nreplaced = { MostBusy = "MostCalls" }\n'
        'commands.RMM_ACTIVATE = { id = 0xc4000222, conditions = ["state"] }\n'
    )
    devices = (folder / "devices/bet1.toml").read_text()
    (folder / "devices/next.toml").write_text(devices.replace('base = "bet1"', 'base = "next"'))
    monkeypatch.setattr(table, "EDITIONS", folder)
    call = {"event": "call", "cpu": 0, "x": ["0xc4000222"]}
    busy, done = ({"event": "return", "cpu": 0, "x": [status]} for status in (10, 0))
    header = short.header.model_copy(update={"edition": "next"})
    file = written(tmp_path, header, [*[call, busy] * 10, call, done])
    with Judge(dialect_for(header)) as newer:
        assert not verdict(newer, file)
    assert verdict(judge, written(tmp_path, short.header, [call, done]))


def test_fuzzing_finds_nothing_in_the_reference_and_a_fault_in_a_copy(cli, with_fault):
    assert cli("fuzz", "--target", LONG, "--seed", "1", "--examples", "5").status == 0
    faulty = with_fault(*FAULTS["an undelegated page is not wiped"][1:4])
    brief = ("--seed", "1", "--examples", "5", "--moves", "5", "--causes", "1")
    assert cli("fuzz", "--target", faulty, *brief).status == 1


@pytest.mark.parametrize(("rounds", "run"), [(200, 0), (20, 1), (20, 4)])
def test_rounds_of_loading_on_eight_cpus_are_judged_to_the_end(short, judge, tmp_path, rounds, run):
    """Each call maps a run of so many wiped pages, or with 0, one measured page."""
    stage, cpus, size = Stage(short.header), 8, max(run, 1)
    realm, data = stage.tour.realm(stage.tour.bits, 1), stage.pages(cpus * rounds * size)
    stage.tour.tables(realm, 0, 2)
    for ipa in range(0, len(data) * PAGE, 512 * PAGE):
        stage.tour.tables(realm, ipa, 3)
    for first in range(0, len(data), cpus * size):
        pages = list(enumerate(data[first : first + cpus * size : size]))
        for cpu, page in pages:
            stage.call("GRANULE_RANGE_DELEGATE", page, page + size * PAGE, cpu=cpu)
        for cpu, page in pages:
            ipa = page - data.start
            if run:
                extent = ipa, ipa + run * PAGE, ONE_DESCRIPTOR, stage.descriptor(page, run)
                stage.call("RTT_DATA_MAP", realm.rd, *extent, cpu=cpu)
            else:
                stage.call("RTT_DATA_MAP_INIT", realm.rd, page, ipa, stage.tour.source, 1, cpu=cpu)
    with Rehearsals(short) as rehearsals:
        in_turn = short.run(rehearsals.played(host.react, stage.plan)).events
    events = in_turn[: -4 * cpus * rounds]
    for first in range(len(events), len(in_turn), 2 * cpus):
        batch = in_turn[first : first + 2 * cpus]
        events += [*batch[::2], *batch[::-2]]
    *earlier, last = events
    assert last.x[0] == 0
    assert verdict(judge, log.write_log(tmp_path / "right.jsonl", short.header, events)) is None
    wrong = [*earlier, last.model_copy(update={"x": (1, *last.x[1:])})]
    refused = verdict(judge, log.write_log(tmp_path / "wrong.jsonl", short.header, wrong))
    assert refused.line == len(wrong) + 1
