"""The specification's freedoms pass, and a departure from it passes only by its name."""

import hashlib
import struct

import pytest
from conftest import generated, lines

from realmcheck.design.catalogue import model_named
from realmcheck.judging.judge import Judge
from realmcheck.targets.target import Target
from realmcheck.testing.replay import Options, Replayer
from realmcheck.testing.suites import Suites

# Part of the names of the traces to run, and the edit to the reference RMM.
DEPARTURES = {
    "abort_hides_length": ("aborts", "abort.c", "trap.esr & ESR_LONG_INSTRUCTION;", "0;"),
    "config_keeps_page": ("CONFIG", "rsi_buffer.c", "memset(config.words, 0, GRANULE_SIZE);", ""),
    "cpu_on_keeps_registers": (
        "function",
        "rmi_psci.c",
        "memset(target->context.x, 0, sizeof target->context.x);",
        "",
    ),
    "denies_psci_version": (
        "function",
        "psci.c",
        "(!is_implemented((uint32_t)rec->context.x[1]))",
        "(!is_implemented((uint32_t)rec->context.x[1]) || rec->context.x[1] == PSCI_VERSION)",
    ),
    "external_abort_beyond_ipa": (
        "aborts",
        "abort.c",
        "STATUS_ADDRESS_SIZE",
        "ESR_EXTERNAL_TYPE | STATUS_EXTERNAL",
    ),
    "fold_names_parent": (
        "fold",
        "rmi_rtt.c",
        "(child);\n        return rmi_error_rtt(level);\n    }\n\n    rtt_write(parent, leaf);",
        "(child);\n return rmi_error_rtt(level == 1 ? 0 : level); } rtt_write(parent, leaf);",
    ),
    "idle_list_register_unchecked": (
        "interrupts",
        "gic.c",
        "if (lrs[i] & LR_HARDWARE)",
        "if (lrs[i] & LR_HARDWARE && lrs[i] & LR_STATE)",
    ),
    "init_ripas_base_is_input": (
        "INIT_RIPAS",
        "rmi_ripas.c",
        "if (top <= base ||",
        "if (base % GRANULE_SIZE || top <= base ||",
    ),
    "init_ripas_spares_destroyed": (
        "measurements",
        "rmi_ripas.c",
        ".may_change_destroyed = true,",
        "",
    ),
    "inject_needs_abort": (
        "REC_ENTER",
        "rmi_rec_enter.c",
        "if (!rec->runnable)",
        "if (!rec->runnable ||"
        " (entry[ENTRY_FLAGS] & ENTRY_FLAG_INJECT_ABORT && !rec->abort.may_inject))",
    ),
    "rsi_keeps_registers": ("extensions", "rsi.h", "results[16]", "results[3]"),
    "set_ripas_needs_whole_entry": (
        "unassigned-blocks",
        "rmi_ripas.c",
        "is_done = !change",
        "is_done = 0 && !change",
    ),
}

# No allowance covers these.
DEFECTS = {
    "one byte of a range's top is measured": (
        "measurements",
        "measurement.c",
        "{base, base + size}",
        "{base, (uint8_t)(base + size)}",
        "digest",
    ),
    "a descriptor has the wrong type": (
        "measurements",
        "measurement.c",
        "{.type = DESCRIBES_REC}",
        "{.type = DESCRIBES_DATA}",
        "digest",
    ),
    "REC_ENTER returns a value in x4": (
        "emulation",
        "rmi.c",
        "return rmi_rec_enter(x[1], x[2]);",
        "{ uint64_t status = rmi_rec_enter(x[1], x[2]); out[4] = 5; return status; }",
        "should be zero",
    ),
    "IPA_STATE_GET goes past a change": (
        "IPA_STATE_GET",
        "rsi.c",
        "cursor.ipa < end ? cursor.ipa : end",
        "end",
        "wrong top",
    ),
    "any version is accepted": (
        "VERSION",
        "rmi.c",
        "wanted == INTERFACE_VERSION ?",
        "wanted ?",
        "VERSION",
    ),
}

OTHER_CHOICES = [
    (
        "rmi_granule.c",
        "if (platform_call_monitor(MONITOR_UNDELEGATE",
        "__builtin_memset(granule_contents(granule), 0xff, GRANULE_SIZE);"
        " if (platform_call_monitor(MONITOR_UNDELEGATE",
    ),
    (
        "rmi.c",
        "    return wanted == INTERFACE_VERSION",
        "*highest += 2; *lowest += 2 * (wanted > *highest || wanted < *lowest);"
        " return wanted == INTERFACE_VERSION",
    ),
    ("rsi.c", "cursor.ipa < end ? cursor.ipa : end", "start + GRANULE_SIZE"),
    ("psci.c", "= request.mpidr;", "= request.mpidr; exit[EXIT_GPRS + 2] = request.entry_point;"),
    ("abort.c", "& access_mask(trap.esr);", ";"),
    ("rmi_ripas.c", "cursor.ipa <= base ? top : cursor.ipa", "cursor.ipa"),
]


@pytest.fixture(scope="module")
def lenient(reference):
    with Judge(reference.dialect(allow=["tf-rmm"])) as started:
        yield started


def replayed(executable, judge, folder, *names):
    with Target("edited", executable) as target:
        replayer = Replayer(target, judge, folder, Options(investigate=False))
        return replayer.replay_file(generated(target.header, folder, *names), print)


@pytest.mark.parametrize("name", model_named("rmm").manifest.allowances)
def test_a_departure_diverges_with_its_name_unless_it_is_allowed(
    name, faulty, judge, lenient, tmp_path
):
    traces, file, old, new = DEPARTURES[name]
    firmware = faulty((f"rmm/{file}", old, new))
    strictly = replayed(firmware, judge, tmp_path, traces)
    assert strictly.verdict == "diverges" and f"--allow {name} " in strictly.reason
    allowed = replayed(firmware, lenient, tmp_path, traces)
    assert (allowed.verdict, allowed.allowances_needed) == ("conforms", [name])


@pytest.mark.parametrize("defect", DEFECTS)
def test_a_defect_diverges_under_every_allowance(defect, faulty, lenient, tmp_path):
    traces, file, old, new, mention = DEFECTS[defect]
    result = replayed(faulty((f"rmm/{file}", old, new)), lenient, tmp_path, traces)
    assert result.verdict == "diverges" and mention in result.reason
    assert "--allow" not in result.reason


def test_firmware_that_chooses_otherwise_conforms(faulty, judge, tmp_path):
    firmware = faulty(*((f"rmm/{file}", old, new) for file, old, new in OTHER_CHOICES))
    names = "-end", "VERSION", "IPA_STATE_GET", "SET_RIPAS", "emulation", "function"
    result = replayed(firmware, judge, tmp_path, *names)
    assert (result.verdict, result.allowances_needed) == ("conforms", None), result.reason


def call(function, *arguments):
    return [
        {"event": "call", "cpu": 0, "x": [function, *arguments]},
        {"event": "return", "cpu": 0, "x": [0]},
    ]


@pytest.mark.parametrize(
    ("before", "after", "read", "conforms"),
    [
        (7, None, 0xA5A5A5A5A5A5A5A5, True),
        (7, None, 7, False),
        (0x1111111111111111, None, 0x1111111111111111, False),
        (7, 0, 0xA5A5A5A5A5A5A5A5, False),
        (7, 9, 0xA5A5A5A5A5A5A5A5, False),
    ],
)
def test_a_wipe_may_leave_a_pattern_but_nothing_that_was_stored(
    judged, before, after, read, conforms
):
    page = 0x80003000
    events = [
        {"event": "write", "pa": page, "value": before},
        *call(0xC4000151, page),
        *call(0xC4000152, page),
    ]
    events += [] if after is None else [{"event": "write", "pa": page, "value": after}]
    assert (judged(*events, {"event": "read", "pa": page, "value": read})[0] is None) == conforms


def test_a_page_that_was_never_wiped_has_no_pattern(judged):
    assert judged({"event": "read", "pa": 0x80003000, "value": 2**64 - 1})[0].line == 2


@pytest.mark.parametrize(("code", "algorithm"), [(0, hashlib.sha256), (1, hashlib.sha512)])
def test_the_initial_measurement_is_a_real_hash(judged, reference, code, algorithm):
    params, rec_params, run, rd, root, rec, *aux = range(0x80010000, 0x80030000, 0x1000)
    aux = aux[: reference.header.rec_aux]
    realm = {8: 39, 0x18: 1, 0x20: 1, 0x30: code}
    unmeasured = {0x808: root, 0x810: 1, 0x818: 1}
    of_rec = {0: 1, 0x200: 0x4000, 0x338: 0x77}
    auxiliary = {0x800: len(aux)} | {0x808 + 8 * n: pa for n, pa in enumerate(aux)}

    def digest(size, words, *parts):
        block = bytearray(size)
        for offset, word in words.items():
            struct.pack_into("<Q", block, offset, word)
        for offset, part in parts:
            block[offset : offset + 64] = part
        return algorithm(block).digest().ljust(64, b"\0")

    expected = digest(
        256, {0: 1, 8: 256}, (0x10, digest(4096, realm)), (0x50, digest(4096, of_rec))
    )
    events = [
        {"event": "write", "pa": page + offset, "value": word}
        for page, words in ((params, realm | unmeasured), (rec_params, of_rec | auxiliary))
        for offset, word in words.items()
    ]
    events += [event for pa in (rd, root, rec, *aux) for event in call(0xC4000151, pa)]
    events += (
        call(0xC4000158, rd, params) + call(0xC400015A, rd, rec, rec_params) + call(0xC4000157, rd)
    )
    events += [call(0xC400015C, rec, run)[0], {"event": "realm", "cpu": 0, "x": [0]}]
    events += [{"event": "realm_call", "cpu": 0, "x": [0xC4000192, 0]}]
    words = struct.unpack("<8Q", expected)
    assert judged(*events, {"event": "realm", "cpu": 0, "x": [0, *words]})[0] is None
    wrong = judged(*events, {"event": "realm", "cpu": 0, "x": [0, words[0] ^ 1, *words[1:]]})[0]
    assert "digest" in wrong.cause


def test_the_commands_take_allowances_and_refuse_a_misspelt_one(cli, reference, faulty, tmp_path):
    traces, file, old, new = DEPARTURES["rsi_keeps_registers"]
    given = "--target", faulty((f"rmm/{file}", old, new))
    folder, allow = (
        generated(reference.header, tmp_path, traces),
        ("--allow", "rsi_keeps_registers"),
    )
    run = cli("replay", folder, *given, *allow, "--record", "logs", "--json")
    assert (run.status, run.result["allowances_needed"]) == (0, ["rsi_keeps_registers"])
    [log] = (tmp_path / "logs").rglob("*.jsonl")
    assert [cli("validate", log, *options).status for options in (allow, ())] == [0, 1]
    assert cli("fuzz", *given, *allow, "--seed", "1", "--examples", "2").status == 0
    run = cli("validate", "-", "--allow", "tf_rmm", stdin=lines(reference.header.json_line()))
    assert run.status == 2 and "tf-rmm" in run.stderr


def test_a_verdict_under_an_allowance_is_not_remembered_without_it(reference):
    files = {
        Suites(reference.dialect(allow=names)).verdicts_file("rmm") for names in ([], ["tf-rmm"])
    }
    assert len(files) == 2
