"""`doctor --target` on ports with one hook broken each, and on what a header declares."""

import json
import shutil

import pytest
from conftest import build_reference, edit

from realmcheck import paths
from realmcheck.designs.rmm.port_checks import HOOKS
from realmcheck.targets.doctor import examine_port

PORT, PLATFORM = "ports/reference/port.c", "ports/reference/platform.c"
HEADER = "ports/reference/v1_header.c"

# For each hook, the edits that break it while BROKEN is true.
BREAKAGES = {
    "boot": [
        (PORT, "    monitor_boot();", '    if (BROKEN) kit_panic("no");\n    monitor_boot();')
    ],
    "protocol": [
        (
            PORT,
            "    monitor_boot();",
            "    if (BROKEN) lasting = shared_allocate(MEMORY_SIZE);\n    monitor_boot();",
        ),
        (PORT, "(char *)memory + (pa", "(lasting ? lasting : (char *)memory) + (pa"),
    ],
    "memory": [(PORT, "(pa - MEMORY_BASE);", "(pa - MEMORY_BASE) % (MEMORY_SIZE >> BROKEN);")],
    "monitor": [(PLATFORM, "    kit_flush(", "    if (!BROKEN) kit_flush(")],
    "SMC entry": [
        (HEADER, "    rmm_handle_call(x);", "    rmm_handle_call(x);\n    if (BROKEN) x[1] = 0;")
    ],
    "GPT": [(PLATFORM, "return monitor_handle_call(", "return !BROKEN * monitor_handle_call(")],
    "mapping": [
        (HEADER, "    rmm_handle_call(x);", "    if (BROKEN) x[4] = 0;\n    rmm_handle_call(x);")
    ],
    "header": [
        (PORT, "    monitor_boot();", "    reference_rmm.vmid_bits -= BROKEN;\n    monitor_boot();")
    ],
    "atomics": [
        (
            "firmware/rmm/v1_rmi_realm.c",
            "!atomic_exchange(&vmid_taken[vmid], true)",
            "!atomic_exchange(&vmid_taken[vmid], !BROKEN || vmid < 16)",
        )
    ],
    "Realm entry": [(PLATFORM, ".hpfar = trap.hpfar", ".hpfar = BROKEN ? 0 : trap.hpfar")],
    "Host access": [(PLATFORM, "return destination != NULL;", "return destination || BROKEN;")],
    "auxiliary granules": [
        (
            "firmware/rmm/granule.c",
            "    platform_lock(",
            '    if (BROKEN) platform_write(PAS_NS, pa + GRANULE_SIZE + 0xff0, "!", 1);\n'
            "    platform_lock(",
        )
    ],
    "CPUs": [
        (
            PLATFORM,
            "    struct kit_trap trap = kit_run_realm(context->x,",
            "    static uint64_t shared[KIT_REGISTERS];\n"
            "    uint64_t *x = BROKEN ? memcpy(shared, context->x, sizeof shared) : context->x;\n"
            "    struct kit_trap trap = kit_run_realm(x,",
        ),
        (
            PLATFORM,
            "    return (struct trap){",
            "    memmove(context->x, x, sizeof shared);\n    return (struct trap){",
        ),
    ],
    "stage 2": [(PLATFORM, "context->vtcr);", "BROKEN ? context->vtcr & ~0xffu : context->vtcr);")],
    "TLB": [(PLATFORM, "invalidate(vmid, ipa", "invalidate(BROKEN ? 0 : vmid, ipa")],
    "locks": [
        (PLATFORM, "    kit_lock(", "    if (!BROKEN) kit_lock("),
        (PLATFORM, "    kit_unlock(", "    if (!BROKEN) kit_unlock("),
    ],
}

PRELUDE = """#include <stdlib.h>
#include <string.h>
#define IS_BROKEN(hook) (getenv("BROKEN_HOOK") && strcmp(getenv("BROKEN_HOOK"), hook) == 0)
"""
WRAPPERS = """#include "stream.h"
static char *lasting;

static uint64_t memory["""
HOST_CALL = """static void host_call(uint64_t *x)
{
    rmm_handle_call(x);
}

struct port_rmm"""


@pytest.fixture(scope="module")
def breakable(tmp_path_factory):
    """One build for all: BROKEN_HOOK in the environment says which edit takes effect."""
    tree = shutil.copytree(paths.CONFORMANCE, tmp_path_factory.mktemp("port") / "conformance")
    edit(tree / PORT, "static uint64_t memory[", WRAPPERS)
    edit(tree / "ports/reference/reference.h", "const struct port_rmm", "struct port_rmm")
    edit(tree / HEADER, "const struct port_rmm", HOST_CALL)
    edit(tree / HEADER, "= rmm_handle_call,", "= host_call,")
    for hook, edits in BREAKAGES.items():
        for file, old, new in edits:
            edit(tree / file, old, new.replace("BROKEN", f'IS_BROKEN("{hook}")'))
    for file in {file for edits in BREAKAGES.values() for file, _, _ in edits}:
        (tree / file).write_text(PRELUDE + (tree / file).read_text())
    return build_reference(tree)


def test_every_hook_has_a_breakage():
    assert list(BREAKAGES) == ["boot", *(hook.name for hook in HOOKS)]


def test_a_sound_port_passes(breakable):
    assert {hook.state for hook in examine_port("sound", breakable)} == {"ok"}


@pytest.mark.parametrize("hook", BREAKAGES)
def test_the_broken_hook_alone_is_blamed(hook, breakable, monkeypatch):
    monkeypatch.setenv("BROKEN_HOOK", hook)
    found = list(examine_port("broken", breakable))
    [faulty] = [each for each in found if each.state == "faulty"]
    assert faulty.name == hook and faulty.detail and faulty.cure
    assert all(each.detail == f"it needs {hook}" for each in found if each.state == "untested")


def test_doctor_names_the_hook_and_its_cure(cli, breakable):
    outcome = cli("doctor", "--target", breakable, env={"BROKEN_HOOK": "TLB"})
    assert outcome.status == 1
    assert "after DATA_DESTROY" in outcome.stdout and "kit_stage2_invalidate" in outcome.stdout


def test_a_monitor_alone_is_asked_nothing_of_an_rmm(cli):
    outcome = cli("doctor", "--target", "tf-a", "--json")
    states = {hook["name"]: hook["state"] for hook in outcome.json["hooks"]}
    assert outcome.status == 0 and (states["monitor"], states["SMC entry"]) == ("ok", "absent")


def test_doctor_wants_an_executable(cli):
    outcome = cli("doctor", "--target", "./missing")
    assert outcome.status == 2 and "not an executable" in outcome.stderr


@pytest.mark.parametrize("command", ["doctor", "replay", "generate", "fuzz"])
def test_a_version_without_a_model_is_undecided(command, cli, reference, tmp_path):
    header = json.loads(reference.header.json_line()) | {"rmi": "2.0", "rec_aux": 64}
    target = tmp_path / "newer"
    target.write_text(f"#!/bin/sh\necho '{json.dumps(header)}'\ncat >/dev/null\n")
    target.chmod(0o755)
    outcome = cli(command, "--target", target)
    assert outcome.status == 3
    assert "RMI version 2.0 is not modelled" in outcome.stdout + outcome.stderr
