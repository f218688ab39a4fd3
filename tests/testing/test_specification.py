"""The specification's freedoms pass, and a departure from it passes only by its name."""

import pytest
from conftest import generated, lines, suites_for

from realmcheck.design.catalogue import model_named
from realmcheck.designs.rmm.generation.itineraries import tours_for
from realmcheck.formats.log import PROCESSOR_STIMULI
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
        "processor.c",
        "memset(rec->context.x, 0, sizeof rec->context.x);",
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
        "version_admit(parent, 1) : rmi_error_rtt(level);",
        "version_admit(parent, 1) : rmi_error_rtt(level == 1 ? 0 : level);",
    ),
    "idle_list_register_unchecked": (
        "interrupts",
        "v1_gic.c",
        "if (lrs[i] & LR_HARDWARE)",
        "if (lrs[i] & LR_HARDWARE && lrs[i] & LR_STATE)",
    ),
    "impdef_ignored": (
        "exceptions",
        "processor.c",
        "if ((esr & ENCODING(3, 0, 11",
        "if (0 && (esr & ENCODING(3, 0, 11",
    ),
    "rmi_keeps_registers": ("measurements", "rmm.c", "REGISTERS = 17", "REGISTERS = 5"),
    "wait_hides_timeout": (
        "waits",
        "processor.c",
        "(ESR_CLASS | WAIT_KIND);",
        "(ESR_CLASS | 1); esr &= 1;",
    ),
    "init_ripas_base_is_input": (
        "INIT_RIPAS",
        "rmi_ripas.c",
        "if (top <= base ||",
        "if (base % GRANULE_SIZE || top <= base ||",
    ),
    "init_ripas_spares_destroyed": (
        "measurements",
        "v1_version.c",
        ".may_change_destroyed = true,",
        "",
    ),
    "inject_needs_abort": (
        "REC_ENTER",
        "rec_run.c",
        "if (!rec->runnable)",
        "if (!rec->runnable ||"
        " (entry[ENTRY_FLAGS] & ENTRY_FLAG_INJECT_ABORT && !rec->abort.may_inject))",
    ),
    "rsi_keeps_registers": ("extensions", "rsi.h", "results[16]", "results[3]"),
    "set_ripas_needs_whole_entry": (
        "unassigned-blocks",
        "rmi_ripas.c",
        "is_done = change",
        "is_done = 0 && change",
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
        "v1_rmi.c",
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
    "an exit returns a Realm's register in x16": (
        "emulation",
        "rmm.c",
        "    memcpy(x, out,",
        "out[16] = x[0] == RMI_REC_ENTER; memcpy(x, out,",
        "x16=0x1",
    ),
    "a Realm loses x30 over a call": (
        "extensions",
        "rsi.h",
        "    rec->context.x[0] = status;",
        "rec->context.x[0] = status; rec->context.x[30] = 0;",
        "should keep",
    ),
    "PSCI_COMPLETE leaves x1 to x3": (
        "function",
        "rmi_psci.c",
        "answer_plainly(caller, result);",
        "caller->context.x[0] = result; caller->context.pc += 4;",
        "REC_ENTER",
    ),
    "the SVE hint makes another call": (
        "hinted",
        "v1_rmi.c",
        "switch (FUNCTION_ID(x[0]))",
        "switch ((uint32_t)x[0])",
        "VERSION",
    ),
    "the SVE hint makes another call of a Realm's": (
        "hinted",
        "v1_rsi.c",
        "FUNCTION_ID(rec->context.x[0])",
        "(uint32_t)rec->context.x[0]",
        "RSI_VERSION",
    ),
    "an SError loses its class": (
        "further-exits",
        "processor.c",
        "(ESR_CLASS | UINT64_C(0x1001e3f))",
        "UINT64_C(0x1001e3f)",
        "wrong value",
    ),
    "an SError shows its whole syndrome": (
        "further-exits",
        "processor.c",
        "esr & SHOWN_OF_ERROR",
        "esr",
        "wrong value",
    ),
    "a FIQ is reported as an IRQ": (
        "further-exits",
        "rec_run.c",
        ": EXIT_FIQ",
        ": EXIT_IRQ",
        "wrong value",
    ),
    "a trapped write shows its register's number": (
        "sent-interrupts",
        "processor.c",
        "esr & ~OPERAND;",
        "esr;",
        "wrong value",
    ),
    "an exception loses DIT": ("exceptions", "processor.c", "0xf1000000", "0xf0000000", "MRS DIT"),
    "an exception keeps UAO": ("exceptions", "processor.c", "0xf1000000", "0xf1800000", "MRS UAO"),
    "an exception does not set PAN": (
        "exceptions",
        "processor.c",
        "|= PSTATE_PAN;",
        "|= 0;",
        "MRS PAN",
    ),
    "an exception does not save PSTATE": (
        "exceptions",
        "processor.c",
        "spsr_el1 = context->pstate;",
        "spsr_el1 = 0x3c5;",
        "MRS SPSR_EL1",
    ),
    "a timer's control word shows its deadline": (
        "contexts",
        "processor.c",
        "= context->cntp_ctl;",
        "= context->cntp_cval;",
        "wrong value",
    ),
    "the timers change places": (
        "contexts",
        "processor.c",
        "= context->cntv_cval;",
        "= context->cntp_cval;",
        "wrong value",
    ),
    "the GIC's controls are not shown": (
        "contexts",
        "v1_gic.c",
        "= context->gic_vmcr;",
        "= 0;",
        "wrong value",
    ),
    "a Realm loses a system register": (
        "contexts",
        "processor.c",
        "    context->hcr = ",
        "context->tpidr_el1 = 0; context->hcr = ",
        "MRS TPIDR_EL1",
    ),
    "a REC has the wrong affinity": (
        "identity",
        "processor.c",
        "(rec->mpidr & 0xffffff)",
        "(rec->mpidr & 0xff)",
        "MRS MPIDR_EL1",
    ),
    "a Realm is shown a breakpoint too many": (
        "identity",
        "processor.c",
        "realm->breakpoints << 12",
        "(realm->breakpoints + 1) << 12",
        "MRS ID_AA64DFR0_EL1",
    ),
    "ID registers are not trapped": (
        "identity",
        "processor.c",
        "| HCR_TID3 ",
        "",
        "MRS ID_AA64PFR0_EL1",
    ),
    "stage 2 is off": ("waits", "processor.c", "= HCR_VM | ", "= ", "crash"),
    "a Realm's SMC is not trapped": ("waits", "processor.c", "| HCR_TSC ", "", "crash"),
    "a trap outlasts its entry": (
        "waits",
        "processor.c",
        "context->hcr = ",
        "context->hcr |= ",
        "WF",
    ),
    "a token has an old challenge": (
        "token-claims",
        "rsi_buffer.c",
        "    token_make(",
        "rec->token.given = 0; if (!rec->token.size) token_make(",
        "wrong challenge",
    ),
    "a token has the challenge for its personalisation": (
        "token-claims",
        "token.c",
        "CBOR_BYTES, personalization,",
        "CBOR_BYTES, challenge ?: personalization,",
        "wrong personalisation",
    ),
    "a token names the other hash": (
        "token-pieces",
        "token.c",
        '"sha-512"',
        '"sha-256"',
        "wrong hash algorithm",
    ),
    "a token has a REM for its RIM": (
        "token-claims",
        "token.c",
        "slots[INITIAL_SLOT], size",
        "slots[1], size",
        "wrong initial measurement",
    ),
    "a token has its REMs reversed": (
        "token-claims",
        "token.c",
        "slots[slot], size",
        "slots[5 - slot], size",
        "wrong extensible measurement",
    ),
    "a token has half of each digest": (
        "token-pieces",
        "token.c",
        '"sha-512", 64',
        '"sha-512", 32',
        "wrong initial measurement",
    ),
    "a token has no tag": (
        "token-claims",
        "v1_token.c",
        "token_head(token, CBOR_TAG, TAG_COLLECTION);",
        "",
        "lacks the tag 399",
    ),
    "a token is cut short": (
        "token-claims",
        "v1_token.c",
        "part(token, PART_REALM, &claims);",
        "part(token, PART_REALM, &claims); token->size--;",
        "is not CBOR",
    ),
    "a token is longer than was promised": (
        "token-claims",
        "rsi_buffer.c",
        "RSI_SUCCESS, rec->token.size,",
        "RSI_SUCCESS, rec->token.size - 1,",
        "longer than",
    ),
    "a piece is longer than its buffer": (
        "token-claims",
        "rsi_buffer.c",
        ": RSI_SUCCESS, written,",
        ": RSI_SUCCESS, written + 1,",
        "cannot hold",
    ),
    "a buffer is filled beyond its piece": (
        "token-claims",
        "rsi_buffer.c",
        "    memcpy((char *)page.words",
        "memset((char *)page.words + offset, 7, size); memcpy((char *)page.words",
        "wrong value",
    ),
    "any version is accepted": (
        "VERSION",
        "v1_rmi.c",
        "wanted == INTERFACE_VERSION ?",
        "wanted ?",
        "VERSION",
    ),
}

# Those that `reference-contrary` has no hook for.
OTHER_CHOICES = [
    ("rmi_ripas.c", "cursor.ipa <= base ? top : cursor.ipa", "cursor.ipa"),
    ("rmi_realm.c", "ipa_bits >= MIN_IPA_BITS", "ipa_bits >= 25"),
    (
        "processor.c",
        "    if ((esr & ENCODING(3, 7, 15, 15, 0))",
        "if (0 && (esr & ENCODING(3, 7, 15, 15, 0))",
    ),
    (
        "rsi_buffer.c",
        "    struct buffer page = ",
        "if (size == 13) return answer(rec, RSI_ERROR_UNKNOWN, 0, 0); struct buffer page = ",
    ),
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
    names = "-end", "SET_RIPAS", "REALM_CREATE"
    result = replayed(firmware, judge, tmp_path, *names)
    assert (result.verdict, result.allowances_needed) == ("conforms", None), result.reason


def test_a_port_without_system_registers_is_not_asked_for_them(reference):
    events = [name for name in reference.header.events if name not in PROCESSOR_STIMULI]
    header = reference.header.model_copy(update={"events": events})
    names = {made["name"] for tour in tours_for(header) for made in tour.calls}
    assert not names & {"INSTRUCTION", "FIQ", "SERROR"} and "IRQ" in names
    assert not suites_for(header).untested(["rmm"])
    assert set(suites_for(header).taken["rmm"].extras) == PROCESSOR_STIMULI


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
