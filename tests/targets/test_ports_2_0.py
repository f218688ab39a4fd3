"""`doctor --target` on ports of RMI 2.0 with one hook broken each."""

import shutil

import pytest
from conftest import built, edit
from test_ports import BREAKAGES as OLDER
from test_ports import PLATFORM, PRELUDE

from realmcheck import paths
from realmcheck.design.catalogue import shipped_models
from realmcheck.designs.rmm2.port_checks import HOOKS
from realmcheck.targets.builds import Firmware
from realmcheck.targets.doctor import examine_port

[HEADER] = (
    file.relative_to(paths.CONFORMANCE)
    for file in paths.CONFORMANCE.glob("ports/reference-2.0/*.c")
)
WRAPPER = """#include "platform.h"
static void host_call(uint64_t *x)
{
    const uint64_t function = x[0], index = x[1];
    /* before */
    rmm_handle_call(x);
    /* after */
}

const struct port_rmm reference_rmm"""


def before(statement):
    return [(HEADER, "/* before */", f"if (BROKEN) {statement}\n/* before */")]


def after(statement):
    return [(HEADER, "/* after */", f"if (BROKEN) {statement}\n/* after */")]


# For each hook whose test is not that of 1.0, and some whose test is, the edits that break it.
BREAKAGES = {
    **{hook: OLDER[hook] for hook in ("GPT", "Realm entry", "Host access", "CPUs", "TLB")},
    "SMC entry": after("x[1] = 0;"),
    "activation": before("rmm_handle_call((uint64_t[KIT_REGISTERS]){0xc4000202});"),
    "mapping": before("x[5] = 0;"),
    "header": after("x[1] ^= function == 0xc4000165 && index == 4;"),
    "VMIDs": [
        ("firmware/rmm2/realms.c", "[tree.vmid] = true", "[tree.vmid] = !BROKEN || tree.vmid < 16")
    ],
    "donated granules": before(
        "for (int i = 1; function == 0xc4000203 && i < 64; i++)"
        ' platform_write(PAS_NS, MEMORY_BASE + MEMORY_SIZE - i * GRANULE_SIZE + 0xfc0, "!", 1);'
    ),
    "range invalidation": [(PLATFORM, "ipa, size);", "ipa, BROKEN ? GRANULE_SIZE : size);")],
    "Realm state": [
        ("firmware/rmm2/realms.c", "if (has_running_rec(", "if (!BROKEN && has_running_rec(")
    ],
}


@pytest.fixture(scope="module")
def breakable(tmp_path_factory):
    tree = shutil.copytree(paths.CONFORMANCE, tmp_path_factory.mktemp("port") / "conformance")
    edit(tree / HEADER, "const struct port_rmm reference_rmm", WRAPPER)
    edit(tree / HEADER, "= rmm_handle_call,", "= host_call,")
    for hook, edits in BREAKAGES.items():
        for file, old, new in edits:
            edit(tree / file, old, new.replace("BROKEN", f'IS_BROKEN("{hook}")'))
    for file in {file for edits in BREAKAGES.values() for file, _, _ in edits}:
        (tree / file).write_text(PRELUDE + (tree / file).read_text())
    return built(Firmware(shipped_models()["rmm2"], tree).targets()[0])


def test_every_new_hook_has_a_breakage():
    assert {hook.name for hook in HOOKS} <= {*OLDER, *BREAKAGES}


@pytest.mark.parametrize("target", ["reference-2.0", "reference-2.0-long"])
def test_a_sound_port_passes_in_the_short_and_the_long_form(cli, target):
    outcome = cli("doctor", "--target", target, "--json")
    states = {hook["name"]: hook["state"] for hook in outcome.json["hooks"]}
    assert states == dict.fromkeys(["boot", *(hook.name for hook in HOOKS)], "ok")


@pytest.mark.parametrize("hook", BREAKAGES)
def test_the_broken_hook_alone_is_blamed(hook, breakable, monkeypatch):
    monkeypatch.setenv("BROKEN_HOOK", hook)
    [faulty] = [each for each in examine_port("broken", breakable) if each.state == "faulty"]
    assert faulty.name == hook and faulty.detail and faulty.cure
