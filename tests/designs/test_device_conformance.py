"""The drills and the judge of RMM 2.0's devices, on the reference with and without faults."""

import json

import pytest
from conftest import built_with, lines

from realmcheck import paths
from realmcheck.designs.devices import attacks, host
from realmcheck.designs.devices.drills import arguments, gaps, mappings, races, states
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats import itf, log
from realmcheck.judging.dialects import dialect_for
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.builds import command_of
from realmcheck.targets.target import Target
from realmcheck.testing.conversation import Rehearsals
from realmcheck.testing.mutation.workshop import Workshop
from realmcheck.testing.replay import Replayer
from realmcheck.testing.scripts import Script
from realmcheck.testing.trials import tried

SHORT, LONG = "reference-2.0", "reference-2.0-long"

# The drills to run and the start of their titles, a file of the firmware, a text and what replaces
# it, and part of the verdict. The first four follow the draft to the letter.
FAULTS = {
    "DMA is enabled during an unlock": (
        (gaps.in_requests, "dma-enable-named-begin"),
        ("consent.c", "if (!vdev_keeps_its_lock(vdev))", "if (!vdev)"),
        "reaches a Realm that has not accepted",
    ),
    "a mapping is validated for a device that has changed": (
        (gaps.in_requests, "validate-mapping-mapping-re"),
        ("mappings.c", "vdev->nonces.lock == call->validation.lock_nonce && ", ""),
        "which the Realm has not accepted",
    ),
    "a mapped VDEV is destroyed": (
        (gaps.in_requests, "dma-disable-named-abandon"),
        (
            "vdevs.c",
            "if (status != RMI_SUCCESS)\n        return status ==",
            "if (!vdev)\n return status ==",
        ),
        "which the Realm has not accepted",
    ),
    "nonces start again": (
        (states.lives, ""),
        ("vdev_tasks.c", "lock = fresh_nonce();", "lock++;"),
        "a nonce that is not new",
    ),
    "a call is served on another Realm's VDEV": (
        (gaps.in_requests, "dma-disable-named-replace"),
        ("consent.c", "? requested_vdev(rec, call.vdev_pa)", "? vdev_at(call.vdev_pa)"),
        "vdev_id",
    ),
    "the SMMU keeps a stream entry": (
        (states.lives, ""),
        ("smmu.c", "= 0;\n    run(FORGET_STREAM, stream_id, 0);", "= 0;"),
        "does not fault",
    ),
    "the SMMU keeps a page while DMA is off": (
        (mappings.smmu_caches, ""),
        ("smmu.c", "run(FORGET_VMID, tree->vmid, 0);", ""),
        "dma_read",
    ),
    "another function is asked": (
        (states.lives, ""),
        ("vdev_tasks.c", ".function = vdev->function,", ".function = vdev->function ^ 1,"),
        "the Host reads",
    ),
    "a function is given twice": (
        (arguments.of_identities, ""),
        ("vdevs.c", "other->function == vdev->function || ", ""),
        "tdi_id_free",
    ),
    "a stream connects though its device has failed": (
        (states.of_pdevs, "connecting-failed"),
        ("pdevs.c", "task == TASK_STOP, /*", "task != TASK_NONE && pdev->state == PDEV_READY, /*"),
        "the Host reads",
    ),
    "a dead device cannot be stopped": (
        (states.of_pdevs, "stopping-failed"),
        ("pdevs.c", "pdev->task == TASK_STOP, /*", "false, /*"),
        "the Host reads",
    ),
    "a device that has failed never stops": (
        (states.of_pdevs, "new-failed-and-stopping"),
        (
            "pdevs.c",
            "    if (pdev->channel == CHANNEL_ERROR)\n",
            "if (pdev->state == PDEV_ERROR && pdev->channel == CHANNEL_IDLE)\n"
            "pdev->channel = CHANNEL_ERROR;\nif (pdev->channel == CHANNEL_ERROR)\n",
        ),
        "PDEV_GET_STATE gives a wrong state",
    ),
    "an endpoint is ready without a message": (
        (states.lives, ""),
        ("pdevs.c", ".kind = pdev->is_root_port ?", ".kind = pdev ?"),
        "the Host reads",
    ),
    "a failure looks complete": (
        (states.of_neighbours, ""),
        ("channel.c", "= COMM_FLAG_RESET_TIMER;", "= 0;"),
        "failure_looks_complete",
    ),
    "a request is longer than its buffer": (
        (states.lives, ""),
        ("channel.c", "SIZE] = sizeof request;", "SIZE] = GRANULE_SIZE + 8;"),
        "the Host reads",
    ),
    "a device gets two requests at once": (
        (states.of_neighbours, ""),
        ("objects.c", "vdev->pdev_pa == pdev_pa &&", "vdev->pdev_pa != pdev_pa &&"),
        "the Host reads",
    ),
    "a donated stream table is not cleared": (
        (states.of_forged_tables, ""),
        ("smmu.c", "memset(words_at(level1_pa), 0, GRANULE_SIZE);", ""),
        "does not fault",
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
def workshop(tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp("workshop"), SHORT)


def trials(target, judge, plans, tally=None):
    with Rehearsals(target) as rehearsals:
        for _, plan in plans:
            yield tried(target, judge, rehearsals.played(host.react, plan), tally or Tally())


@pytest.fixture(scope="module")
def handover(short, judge):
    trial = next(trials(short, judge, states.lives(short.header)))
    assert not trial.divergence
    return [json.loads(event.json_line()) for event in trial.events]


def verdict(folder, header, events):
    file = folder / "log.jsonl"
    file.write_text(lines(header, *events))
    with log.opened(file) as (read, numbered), Judge(dialect_for(read)) as judge:
        return judge.first_divergence(file, numbered, Tally(), complete=False)


def with_fault(workshop, folder, source, old, new):
    file = paths.CONFORMANCE / "firmware/rmm2/devices" / source
    return Target("faulty", built_with(workshop, file, old, new, folder / SHORT))


def test_an_operation_that_never_ends_is_undecided(workshop, judge, tmp_path):
    stalling = "if (message.kind == MESSAGE_REPORT) return CHANNEL_ACTIVE; bool is_accepted"
    with (
        with_fault(workshop, tmp_path, "channel.c", "bool is_accepted", stalling) as target,
        pytest.raises(Undecided, match="goes on and on"),
    ):
        next(trials(target, judge, states.lives(target.header)))


def test_a_firmware_that_refreshes_keys_at_an_unlock_is_undecided(handover, short, tmp_path):
    header = json.loads(short.header.json_line())
    header["more_features"][1] = hex(int(header["more_features"][1], 16) | 1 << 8)
    with pytest.raises(Undecided, match="refreshes keys"):
        verdict(tmp_path, header, handover)


@pytest.mark.parametrize("name", FAULTS)
def test_a_seeded_fault_is_caught(name, workshop, judge, tmp_path):
    (family, start), fault, mention = FAULTS[name]
    with with_fault(workshop, tmp_path, *fault) as target:
        plans = (each for each in family(target.header) if each[0].startswith(start))
        found = next(filter(None, (trial.divergence for trial in trials(target, judge, plans))))
    assert mention in f"{found.cause} {found.explanation}"


def test_the_long_form_conforms(judge):
    families = (states.lives, states.of_the_smmu, mappings.validations, mappings.blocks)
    with Target(LONG, command_of(LONG)) as target:
        plans = [plan for family in families for plan in list(family(target.header))[::4]]
        assert [t.divergence for t in trials(target, judge, plans)] == [None] * len(plans)


def test_an_entry_races_with_an_unlock(short, judge, tmp_path):
    plan = dict(races.against_the_realm(short.header))["dma-enable-unlock"]
    with Rehearsals(short) as rehearsals:
        script = Script("race", [each.json_line() for each in rehearsals.played(host.react, plan)])
    attempt = Replayer(short, judge, tmp_path).attempt(script)
    assert (attempt.diverged, attempt.doubt) == (False, None) and attempt.outcomes > 1


def test_each_stored_attack_gets_through_its_set_up_and_fails(short, judge):
    traces = [itf.read_trace(file) for file in sorted(paths.STORED_ATTACKS.iterdir())]
    on_devices = [trace for trace in traces if trace.model == "rmm2-devices"]
    assert len(on_devices) >= 12
    for trace in on_devices:
        set_up = itf.Trace(trace.model, "", trace.steps[: trace.set_up_length + 1])
        for each in (trace, set_up):
            tally = Tally()
            [trial] = trials(short, judge, [("", attacks.plan_of(each, short.header))], tally)
            assert not trial.divergence, trace.name
        wanted = {label["action"] for label in set_up.labels if "DEV_" in label["action"]}
        assert wanted <= set(tally.hit), trace.name


def test_a_boards_log_has_no_mock(handover, short, tmp_path):
    header = json.loads(short.header.json_line())
    del header["devices"]["functions"]
    events = [event for event in handover if event["event"] != "agent"]
    assert not verdict(tmp_path, header, events)
    unlock = next(n for n, event in enumerate(events) if event.get("x", [""])[0] == "0xc400018a")
    # Without the unmap before it.
    unmap = max(n for n in range(unlock) if events[n].get("x", [""])[0] == "0xc40001f8")
    assert "gran_mapped" in verdict(tmp_path, header, events[:unmap] + events[unlock:]).explanation


def test_a_forged_request_is_undecided(handover, short, tmp_path):
    stop = {"event": "agent", "name": "device_message", "x": ["0x1000004"], "value": "0x1000104"}
    with pytest.raises(Undecided, match="forges"):
        verdict(tmp_path, json.loads(short.header.json_line()), [*handover, stop])


def test_without_devices_in_the_header_their_calls_are_undecided(handover, short, tmp_path):
    header = json.loads(short.header.json_line())
    del header["devices"]
    with pytest.raises(Undecided, match="devices"):
        verdict(tmp_path, header, handover)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"memory": [{"base": "0x80000000", "size": "0x1000"}], "functions": []}, "overlap"),
        ({"smmus": [{"base": "0x1000", "stream_bits": 8}]}, "not among `smmus`"),
        ({"functions": [{"id": 1, "base": "0x1000", "size": "0x1000"}]}, "not within"),
        ({"function": []}, "function"),
    ],
)
def test_a_wrong_description_of_devices_is_named(change, complaint, short):
    header = json.loads(short.header.json_line())
    header["devices"] |= change
    with pytest.raises(BadFile, match=complaint):
        log.parse_header("log", 1, json.dumps(header))


def test_in_a_log_of_1_0_devices_is_a_key_of_the_users_own():
    header = {"log": log.FORMAT, "rmi": "1.0", "memory": [{"base": 0, "size": 4096}]}
    header |= {"features": 0, "rec_aux": 0, "vmid_bits": 8, "devices": ["gpu"]}
    assert log.parse_header("log", 1, json.dumps(header)).own_keys == ("devices",)
