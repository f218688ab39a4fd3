"""Faults seeded in real C, each of which the generated suite must catch."""

import shutil

import pytest
from conftest import edit, generated

from realmcheck import paths
from realmcheck.designs.delegation.tf_a import TF_A_FILES, tf_a_program, tf_a_tree
from realmcheck.judging.judge import Judge
from realmcheck.targets.target import Target
from realmcheck.testing.replay import Options, Replayer

# test_findings.py tests what is made of a divergence.
QUICK = Options(investigate=False)

# Part of the names of the traces to run (the whole suite for each would be slow); the file, the
# text to replace and what replaces it; and what the divergence must mention.
RMM_FAULTS = {
    "refused destroy frees the VMID": (
        "REALM_DESTROY",
        "v1_rmi_realm.c",
        "if (live) { /* realm_live */",
        "if (live) { vmid_release(tree.vmid);",
        "vmid_valid",
    ),
    "tables do not keep a Realm live": (
        "REALM_DESTROY",
        "v1_rmi_realm.c",
        "live |= roots[i]->references != 0;",
        "",
        "realm_live",
    ),
    "a wipe misses the last word": (
        "lifecycle-end",
        "granule.c",
        "0, GRANULE_SIZE);",
        "0, GRANULE_SIZE - 8);",
        "reads",
    ),
    "EL3's refusal is ignored": (
        "GRANULE_DELEGATE",
        "rmi_granule.c",
        "pa) != MONITOR_SUCCESS) {",
        "pa) != MONITOR_SUCCESS && !pa) {",
        "GRANULE_DELEGATE",
    ),
    "an unmapped page stays in the TLB": (
        "lifecycle-DATA_DESTROY",
        "rtt.c",
        "platform_invalidate_stage2(cursor->vmid,",
        "platform_invalidate_stage2(cursor->vmid + 1,",
        "allowed: a fault",
    ),
    "a page is invalidated while it is still mapped": (
        "lifecycle-DATA_DESTROY",
        "rtt.c",
        "*descriptor = 0;",
        "",
        "allowed: a fault",
    ),
    "a destroyed page stays RAM": (
        "lifecycle-DATA_DESTROY",
        "v1_rmi_data.c",
        "? RIPAS_EMPTY : RIPAS_DESTROYED;",
        "? RIPAS_EMPTY : RIPAS_RAM;",
        "RTT_READ_ENTRY",
    ),
    "an unaligned top is accepted": (
        "RTT_SET_RIPAS",
        "rmi_ripas.c",
        "if (top % GRANULE_SIZE != 0)",
        "if (false)",
        "top_gran_align",
    ),
    "any REC's request will do": (
        "neighbours",
        "rmi_ripas.c",
        "if (rec->rd != rd)",
        "if (!rec->rd)",
        "rec_owner",
    ),
    "an alias is locked twice": (
        "RTT_CREATE",
        "granule.c",
        "if (has_alias(claims, count))",
        "if (has_alias(claims, 0))",
        "a hang",
    ),
    "an emulated load is not sign-extended": (
        "sharing",
        "abort.c",
        "esr & ESR_SIGN_EXTEND &&",
        "false &&",
        "REC_ENTER",
    ),
    "a protected access may be emulated": (
        "REALM_ABORT",
        "abort.c",
        "= unprotected && trap.esr",
        "= trap.esr",
        "the Host reads",
    ),
    "an exit shows a register": (
        "CPU_ON",
        "psci.c",
        "exit[EXIT_GPRS + 1] = request.mpidr;",
        "exit[EXIT_GPRS + 1] = request.mpidr;\n    exit[EXIT_GPRS + 2] = request.context_id;",
        "0xc027e7",
    ),
    "another Realm's CPU is started": (
        "PSCI_COMPLETE",
        "rmi_psci.c",
        "target->rd != caller->rd",
        "!target->rd",
        "owner",
    ),
    "a host call's reply is cut short": (
        "services",
        "rsi_buffer.c",
        "GENERAL_REGISTERS * sizeof *entry",
        "30 * sizeof *entry",
        "the Realm reads",
    ),
    "the Host's descriptor is not checked": (
        "RTT_MAP_UNPROTECTED",
        "v1_rmi_unprotected.c",
        "if (descriptor & ~(",
        "if (descriptor & 3 & ~(",
        "RTT_MAP_UNPROTECTED",
    ),
    "a block is mapped at level 0": (
        "geometries",
        "v1_rmi_unprotected.c",
        "level >= RTT_FIRST_BLOCK_LEVEL &&",
        "",
        "level_bound",
    ),
    "contents are not measured": (
        "measurements",
        "rmi_data.c",
        "ipa, flags, contents);",
        "ipa, flags & 2, contents);",
        "digest",
    ),
    "a byte store shows another register": (
        "REALM_ABORT",
        "abort.c",
        "(trap.esr)] & access_mask(trap.esr);",
        "(trap.esr) ^ 1];",
        "0x5ec2e7",
    ),
    "the Host can set a register": (
        "sharing",
        "rec_run.c",
        "    abort_complete(rec, entry);",
        "    abort_complete(rec, entry);"
        " if (entry[ENTRY_GPRS + 8]) rec->context.x[8] = entry[ENTRY_GPRS + 8];",
        "x8=0xbad",
    ),
    "a refused page is measured": (
        "measurements",
        "rmi_data.c",
        "contents && status == RMI_SUCCESS",
        "contents",
        "digest",
    ),
    "an extension spoils the next slot": (
        "extensions",
        "measurement.c",
        "size, measurements->slots[slot]);",
        "size, measurements->slots[slot]); measurements->slots[slot % 4 + 1][0] = 0;",
        "digest",
    ),
    "an interrupt is lost": (
        "interrupts",
        "v1_gic.c",
        "memcpy(&exit[EXIT_GICV3_LRS], context->gic_lrs, sizeof context->gic_lrs);",
        "",
        "the Host reads",
    ),
    "a null pointer is followed": (
        "DATA_CREATE_UNKNOWN",
        "rmi_data.c",
        "if (contents) {\n        memcpy",
        "if (data) {\n        memcpy",
        "a crash",
    ),
}

MONITOR_FAULTS = {
    "no step without access": ("gpt_write(pa, GPI_NONE);", "", "set the granule's GPI to none"),
    "no invalidation": ("platform_invalidate_gpt(pa, GRANULE_SIZE);", "", "must next invalidate"),
    "flush too early": (
        "platform_flush(world, pa, GRANULE_SIZE);\n    gpt_write(pa, gpi_of(world));",
        "gpt_write(pa, gpi_of(world));\n    platform_flush(world, pa, GRANULE_SIZE);",
        "must next flush",
    ),
    "any owner will do": (
        "gpt_read(pa) != gpi_of(world)",
        "gpt_read(pa) == GPI_NS",
        "release its lock",
    ),
}


def monitor_replayed(executable, judge, out):
    with Target("faulty", executable) as target:
        return Replayer(target, judge, out, QUICK).replay_suite("delegation", lambda _: None)


@pytest.mark.parametrize("fault", RMM_FAULTS)
def test_a_fault_in_the_rmm_is_caught(fault, faulty, judge, reference, tmp_path):
    traces, file, old, new, mention = RMM_FAULTS[fault]
    executable = faulty((f"rmm/{file}", old, new))
    chosen = generated(reference.header, tmp_path, traces)
    with Target("faulty", executable) as target:
        result = Replayer(target, judge, tmp_path, QUICK).replay_file(chosen, print)
    assert result.verdict == "diverges"
    assert mention in result.reason

    with Target("again", executable) as target:
        again = Replayer(target, judge, tmp_path, QUICK).replay_file(result.trace, print)
    assert (again.verdict, again.line) == ("diverges", result.line)
    assert (
        Replayer(reference, judge, tmp_path, QUICK).replay_file(result.trace, print).verdict
        == "conforms"
    )


@pytest.mark.parametrize("fault", MONITOR_FAULTS)
def test_a_fault_in_the_monitor_is_caught(fault, faulty, judge, tmp_path):
    old, new, mention = MONITOR_FAULTS[fault]
    result = monitor_replayed(faulty(("el3/monitor.c", old, new)), judge, tmp_path)
    assert result.verdict == "diverges"
    assert mention in result.reason


def test_a_fault_in_tf_a_is_caught(tmp_path):
    tree = tmp_path / "tf-a"
    shutil.copytree(tf_a_tree(), tree)
    edit(tree / TF_A_FILES[0], "GPT_GPI_NO_ACCESS);", "GPT_GPI_ANY);")
    executable = tf_a_program(tree).built()
    with Target("faulty", executable) as target, Judge(target.dialect()) as judge:
        result = monitor_replayed(executable, judge, tmp_path)
    assert result.verdict == "diverges"
    assert "set the granule's GPI to none" in result.reason


def test_a_stored_attack_works_on_firmware_that_lacks_the_safeguard(faulty, judge, tmp_path):
    attack = paths.PROJECT / "traces/attacks/keep_vmid_when_refused.itf.json"
    _, file, old, new, _ = RMM_FAULTS["refused destroy frees the VMID"]
    with Target("faulty", faulty((f"rmm/{file}", old, new))) as target:
        result = Replayer(target, judge, tmp_path, QUICK).replay_file(attack, print)
    assert result.verdict == "diverges" and "vmid_valid" in result.reason
