"""Firmware images under QEMU. The `ci` tier runs the whole suites on the two shipped ones."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import COMMAND, ENVIRONMENT, edit, generated, suites_for

from realmcheck import paths
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmm.reference_image import image_of
from realmcheck.engines.tf_a import built_for_qemu
from realmcheck.errors import BadInput
from realmcheck.formats.log import Event
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.builds import command_of
from realmcheck.targets.image import rmi, stub
from realmcheck.targets.image.console import Console
from realmcheck.targets.image.flash import Images, flash_of
from realmcheck.targets.image.limits import is_beyond_images
from realmcheck.targets.target import Target
from realmcheck.testing.scripts import script_of, scripts_of_suite
from realmcheck.testing.trials import tried

ALLOW = ("--allow", "rmi_keeps_registers")


@pytest.fixture(scope="module")
def image():
    with Target("reference-qemu", command_of("reference-qemu")) as target:
        yield target


@pytest.fixture(scope="module")
def scripts(image):
    return scripts_of_suite(suites_for(image.header), "rmm", lambda _: None)


@pytest.fixture(scope="module")
def image_judge(image):
    with Judge(image.dialect(allow=ALLOW[1:])) as started:
        yield started


def faulty_image(folder, *faults):
    tree = Path(shutil.copytree(paths.CONFORMANCE, folder / "conformance"))
    for name, old, new in faults:
        edit(tree / name, old, new)
    return image_of(tree)


def features(index):
    return Event(event="call", cpu=2, x=(rmi.IDS["FEATURES"], index))


def test_the_driver_has_the_numbers_of_the_interface():
    table = interface()
    assert {name: table.commands[name].id for name in rmi.IDS} == rmi.IDS
    assert {name: table.offsets[name] for name in rmi.OFFSETS} == rmi.OFFSETS
    assert table.feature(rmi.SHA256_FEATURE, "sha256") == 1


def test_the_header_is_learnt_from_the_firmware(image, reference):
    learnt, declared = image.header, reference.header
    assert (learnt.features, learnt.rec_aux) == (declared.features, declared.rec_aux)
    assert learnt.vmid_bits == declared.vmid_bits
    assert [bank for bank in learnt.memory if bank.pas == "ns"] == declared.memory


def test_most_of_the_suite_runs_and_the_rest_says_why(scripts):
    obstacles = [script.obstacle for script in scripts if script.obstacle]
    assert 0 < len(obstacles) < 0.05 * len(scripts) and len(scripts) > 700
    assert all(map(is_beyond_images, obstacles))


def test_a_restored_board_answers_as_one_that_has_just_booted(image, scripts):
    ends = ("contexts-end", "power-end", "sharing-end", "sent-interrupts-end")
    chosen = [script for script in scripts if script.name.endswith(ends)]
    assert len(chosen) == len(ends)
    for script in chosen:  # Each is left with Realms running.
        image.run_lines(script.lines[: len(script.lines) // 2])
    for script in chosen:
        with Target("new", image.command) as new:
            fresh = new.run_lines(script.lines)
        assert image.run_lines(script.lines).lines == fresh.lines
        assert not fresh.error and any(event.event == "realm" for event in fresh.events)


def test_a_realm_without_the_stub_is_an_error_and_no_pass(image, scripts):
    script = next(script for script in scripts if script.name.endswith("services-end"))
    address = hex(stub.ADDRESSES[39])
    run = image.run_lines([line for line in script.lines if address not in line])
    assert "has no page with the stub" in run.error
    assert not image.run_lines(script.lines).error


@pytest.mark.parametrize(
    "line, problem",
    [
        ('{"event":"fiq","cpu":0}', "takes no `fiq`"),
        ('{"event":"call","cpu":8,"x":["0x0"]}', "`cpu` is 0 to 7"),
        ('{"event":"write","pa":"0x9000000","value":"0x1"}', "not the board's RAM"),
        ('{"event":"read"', "cut off"),
    ],
)
def test_a_stimulus_that_it_cannot_take_drops_only_its_trace(image, line, problem):
    run = image.run_lines([features(0).json_line(), line, features(0).json_line()])
    assert problem in run.error and len(run.events) == 2
    assert image.run([features(0)]).events[1].x[:2] == (0, image.header.features)


@pytest.mark.parametrize(
    "fault, tour, symptom",
    [
        # Only an image runs these two.
        (
            ("images/reference/entry.S", "stp     x2, x3, [x0]\n", "stp     x2, x2, [x0]\n"),
            "services-end",
            "changes a register that the Realm should keep",
        ),
        (
            ("images/reference/realm.c", "each(tpidr_el1, tpidr_el1)", ""),
            "contexts-end",
            "MRS TPIDR_EL1 gives a wrong value",
        ),
        (
            ("firmware/rmm/processor.c", " | HCR_TSC", ""),
            "services-end",
            "RSI_VERSION answers 0xffffffffffffffff",
        ),
    ],
)
def test_a_seeded_fault_is_caught(scripts, image_judge, tmp_path, fault, tour, symptom):
    stimuli = next(script for script in scripts if script.name.endswith(tour)).stimuli
    command = command_of("qemu", images=Images(rmm=faulty_image(tmp_path, fault)))
    with Target("faulty", command) as target:
        assert symptom in tried(target, image_judge, stimuli, Tally()).divergence.cause


def test_a_reproducer_of_either_target_shows_the_fault_on_the_other(cli, faulty, image, tmp_path):
    fault = "rmm/psci.c", "(rec, PSCI_VERSION_NUMBER)", "(rec, 2)"
    native = ["--target", faulty(fault)]
    real = ["--rmm", faulty_image(tmp_path, (f"firmware/{fault[0]}", *fault[1:])), *ALLOW]
    traces = generated(image.header, tmp_path, "hinted-calls")
    for finder, other, sound in ((native, real, "reference-qemu"), (real, native, "reference")):
        found = cli("replay", traces, *finder, "--json").result["divergences"][0]
        assert found["cause"].startswith("PSCI_VERSION answers 0x2")
        again = cli("replay", found["trace"], *other, "--out", "again", "--json")
        assert [each["cause"] for each in again.result["divergences"]] == [found["cause"]]
        assert cli("replay", found["trace"], "--target", sound).status == 0


def test_a_stored_attack_gets_its_stub(cli):
    attack = paths.STORED_ATTACKS / "scrub_on_data_destroy.itf.json"
    run = cli("replay", attack, "--target", "reference-qemu", "--json")
    assert run.status == 0 and run.result["calls"] > 20


def test_a_log_whose_realm_the_other_target_lacks_the_features_for_is_not_run(reference, tmp_path):
    logged = paths.PROJECT / "traces/regressions/tf-rmm/rel0-stale-page-on-idle-cpu.jsonl"
    breakpoints = '"pa":"0x80000018","value":"0x'
    assert not script_of(logged, suites_for(reference.header)).obstacle
    richer = Path(shutil.copy(logged, tmp_path))
    edit(richer, f"{breakpoints}1", f"{breakpoints}5")
    assert "its Realm's num_bps" in script_of(richer, suites_for(reference.header)).obstacle


def test_a_crash_is_told_from_a_hang_and_no_file_can_be_opened(tmp_path):
    bait = tmp_path / "made-by-the-image"
    misbehaviour = f"""
        const uint64_t index = x[0] == {rmi.IDS["FEATURES"]}u ? x[1] : 0;
        if (index == 1) platform_panic("on purpose");
        if (index == 2) for (print("busy\\033[2J\\n");;) EXECUTE("");
        if (index == 3) {{
            const uint64_t open[] = {{(uint64_t)"{bait}", 4, {len(str(bait))}}};
            __asm__ volatile("mov x0, #1; mov x1, %0; hlt #0xf000"
                             ::"r"(open) : "x0", "x1", "memory");
        }}
        rmm_handle_call(x);"""
    declared = "static void print(const char *text);\nenum { EL3_ARGUMENTS"
    port = "images/reference/platform.c"
    rmm = faulty_image(
        tmp_path,
        (port, "rmm_handle_call(x);", misbehaviour),
        (port, "enum { EL3_ARGUMENTS", declared),
    )
    with Target("qemu", command_of("qemu", images=Images(rmm=rmm))) as target:
        crash, hang, opening, sound = (target.run([features(0), features(n)]) for n in (1, 2, 3, 4))
    assert [event.event for event in crash.events] == ["call", "return", "call", "crash"]
    assert "panic on CPU 2: PANIC: on purpose" in crash.diagnostics
    assert hang.events[-1].event == "hang" and hang.diagnostics.endswith("  busy[2J")
    assert opening.events[-1].event == "crash" and not bait.exists()
    assert sound.events[-1].event == "return"


def test_the_options_take_any_path_and_give_one_board(cli, tmp_path):
    folder = Path(shutil.copytree(built_for_qemu(), tmp_path / "a build,file=x"))
    flash = folder / "-flash, whole.bin"
    flash.write_bytes(flash_of(Images(tf_a=folder, rmm=image_of())))
    for options in (["--image", flash], ["--tf-a", folder, "--rmm", image_of()]):
        hooks = cli("doctor", "--target", "qemu", *options, "--json").json["hooks"]
        states = {hook["name"]: hook["state"] for hook in hooks}
        assert {name for name in states if states[name] != "ok"} == {"monitor", "locks"}
        assert states["monitor"] == states["locks"] == "absent"


def test_the_test_payload_stands_for_the_realm_world(cli):
    result = cli("replay", "--tf-a", built_for_qemu(), "--json").result
    assert (result["verdict"], result["model"]) == ("conforms", "delegation")
    assert result["not_run_because"] == {
        "on an image, nothing calls EL3 from the Secure world": result["not_run"]
    }
    assert not any("REALM" in name for name in result["conditions_missed"])


def test_the_fuzzer_runs_realms_on_an_image(cli):
    run = cli("fuzz", "--rmm", image_of(), *ALLOW, "--seed", 1, "--examples", 5, "--json")
    assert run.status == 0 and run.result["deep_states"]["running_rec"] > 0


def test_a_trace_that_no_image_can_run_is_no_pass(cli, image, scripts, tmp_path):
    beyond = next(script for script in scripts if script.obstacle)
    traces = generated(image.header, tmp_path, beyond.name, "power-end")
    run = cli("replay", traces, "--target", "reference-qemu")
    assert run.status == 3 and beyond.obstacle in " ".join(run.stdout.split())


def test_an_image_that_does_not_boot_is_undecided_with_its_console(cli, tmp_path):
    refusal = ("{EL3_BOOT_COMPLETE}", "{EL3_BOOT_COMPLETE, (uint64_t)-7}")
    rmm = faulty_image(tmp_path, ("images/reference/platform.c", *refusal))
    for command in ("replay", "fuzz", "doctor"):
        run = cli(command, "--rmm", rmm)
        said = run.stdout + run.stderr
        assert run.status == 3 and "too old" in said and "RMM init failed: -7" in said


@pytest.mark.parametrize(
    "printed, is_fatal",
    [
        ("Unexpected exception on CPU #0:", True),
        ("PANIC at PC : 0x000000000e0a1234", True),
        ("ASSERT: lib/gpt_rme/gpt_rme.c:1234", True),
        ('Assertion "g != NULL" failed runtime/rmi/rec.c:12, f', True),
        ("RMM: panicked at src/main.rs:1:2", True),
        ("Unhandled Exception in EL3.", True),
        ("ERROR:   RMMD: PAS Transition failed. GPT ret = -1", False),
        ("SMC_RMI_REC_ENTER 8000f000 80002000 > RMI_SUCCESS", False),
    ],
)
def test_the_console_tells_a_firmwares_last_words(printed, is_fatal):
    console = Console()
    console.add(f"NOTICE: booted\r\n{printed}\r\n".encode())
    assert console.last_words == (printed if is_fatal else None)


def test_a_file_that_is_no_image_is_refused_by_name(tmp_path):
    whole = flash_of(Images(tf_a=built_for_qemu()))
    contents = {"elf": b"\x7fELF.", "empty": b"", "raw": b"code", "cut": whole[:-1]}
    for name, held in (contents | {"fip": whole[0x40000:]}).items():
        (tmp_path / name).write_bytes(held)
    bare = Path(shutil.copytree(built_for_qemu(), tmp_path / "bare"))
    (bare / "rmm.bin").unlink()
    for target, images, problem in [
        ("qemu", Images(), "needs --image"),
        ("reference", Images(rmm=tmp_path / "raw"), "are for --target qemu"),
        ("qemu", Images(rmm=tmp_path / "elf"), "elf: this is an ELF file"),
        ("qemu", Images(rmm=tmp_path / "empty"), "empty: it is empty"),
        ("qemu", Images(flash=tmp_path / "absent"), "absent: No such file"),
        ("qemu", Images(flash=tmp_path), "not a regular file"),
        ("qemu", Images(flash=tmp_path / "raw"), "an RMM goes to --rmm"),
        ("qemu", Images(flash=tmp_path / "fip"), "a FIP without BL1"),
        ("qemu", Images(flash=tmp_path / "cut"), "damaged or cut short"),
        ("qemu", Images(tf_a=tmp_path), "a folder with bl1.bin"),
        ("qemu", Images(tf_a=bare), "it has no RMM"),
        ("qemu", Images(flash=tmp_path / "raw", tf_a=bare), "leave out --tf-a"),
    ]:
        with pytest.raises(BadInput, match=problem):
            command_of(target, images=images)


def descendants(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    return [each for child in children for each in (child, *descendants(child))]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def waited_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def board_of(pid):
    """Its driver and its QEMU, once that has its RAM."""
    try:
        for driver in descendants(pid):
            for qemu in descendants(driver):
                if "virt.secure-ram" in Path(f"/proc/{qemu}/maps").read_text():
                    return driver, qemu
    except OSError:  # One has ended meanwhile.
        pass
    return None


@pytest.mark.parametrize(
    "victim, ending",
    [("realmcheck", signal.SIGINT), ("realmcheck", signal.SIGKILL), ("driver", signal.SIGKILL)],
)
def test_qemu_is_ended_on_every_way_out(image, tmp_path, victim, ending):
    command = [*COMMAND, "fuzz", "--target", "reference-qemu", "--seconds", "100"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT, **quiet) as run:
        try:
            driver, qemu = waited_for(lambda: board_of(run.pid))
            os.kill(run.pid if victim == "realmcheck" else driver, ending)
            waited_for(lambda: not is_alive(qemu) and not is_alive(driver))
        finally:
            run.terminate()
