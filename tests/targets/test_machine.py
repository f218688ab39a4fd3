"""The kit's hardware: TLB maintenance, EL2 controls, and banks of memory."""

import shutil
from dataclasses import replace

import pytest
from conftest import edit, generated

from realmcheck import paths
from realmcheck.judging.judge import Judge
from realmcheck.targets.builds import default_firmware
from realmcheck.targets.target import Target
from realmcheck.testing.replay import Options, Replayer

# HOW lists the instructions with which a page or a table of pages is invalidated, as NAME or
# NAME:OPERAND. That is p for each page, r for a range, or with a digit, a hint of that level.
MAINTENANCE = r"""
#include <stdlib.h>
static uint64_t setting(const char *name)
{
    return getenv(name) ? strtoull(getenv(name), NULL, 0) : 0;
}

static void maintain(char *step, uint64_t vttbr, uint64_t ipa, uint64_t size)
{
    char *form = strchr(step, ':');
    uint64_t level = form && form[2] ? (uint64_t)(form[2] - '0') : 0;
    if (form)
        *form++ = '\0';
    if (strncmp(step, "dsb", 3) == 0)
        kit_dsb(step + 3);
    else if (!form)
        kit_tlbi(step, 0, vttbr, 0);
    else if (*form == 'r')
        kit_tlbi(step, UINT64_C(1) << 46 | (size > 8192 ? UINT64_C(39) << 39 : 0) |
                           level << 37 | ipa >> 12, vttbr, 0);
    else
        for (uint64_t at = ipa; at < ipa + size; at += 4096)
            kit_tlbi(step, (level ? 4 | level : 0) << 44 | at >> 12, vttbr, 0);
}

static void invalidate(unsigned vmid, uint64_t ipa, uint64_t size)
{
    char steps[200];
    if (!getenv("HOW") || size > 1 << 21) {
        kit_stage2_invalidate(vmid, ipa, size);
        return;
    }
    strcpy(steps, getenv("HOW"));
    for (char *step = strtok(steps, " "); step; step = strtok(NULL, " "))
        maintain(step, (uint64_t)vmid << 48, ipa, size);
}

static struct lock gpt_lock;"""
ENTRY = """context->hcr ^= setting("HCR");
    if (getenv("AT_ENTRY")) {
        kit_tlbi(getenv("AT_ENTRY"), 0, context->vttbr, context->vtcr);
        kit_dsb("nsh");
    }
    kit_realm_state("""
THEN_STAGE_1 = "dsbish vmalle1is dsbish"
FB = 1 << 9


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    copy = shutil.copytree(paths.CONFORMANCE, tmp_path_factory.mktemp("machine") / "conformance")
    platform = copy / "ports/reference/platform.c"
    edit(platform, "kit_stage2_invalidate(vmid", "invalidate(vmid")
    edit(platform, "static struct lock gpt_lock;", MAINTENANCE)
    edit(platform, "kit_realm_state(", ENTRY)
    edit(
        platform,
        "context->vttbr, context->vtcr);\n    return",
        'context->vttbr, context->vtcr ^ setting("VTCR"));\n    return',
    )
    return copy


def build(tree, *flags):
    return replace(default_firmware(), tree=tree).program(*flags).built()


@pytest.fixture
def replayed(tree, judge, reference, tmp_path, monkeypatch):
    def run(*traces, **settings):
        for name, value in settings.items():
            monkeypatch.setenv(name, str(value))
        with Target("machine", build(tree)) as target:
            replayer = Replayer(target, judge, tmp_path, Options(investigate=False))
            return replayer.replay_file(generated(reference.header, tmp_path, *traces), print)

    return run


@pytest.mark.parametrize(
    ("how", "verdict"),
    [
        (f"ipas2e1is:p {THEN_STAGE_1}", "conforms"),
        ("ipas2e1osnxs:p dsbosh vmalle1os dsbsy", "conforms"),
        (f"ripas2e1is:r {THEN_STAGE_1}", "conforms"),
        (f"ripas2e1is:r3 {THEN_STAGE_1}", "conforms"),
        (f"ipas2e1is:p3 {THEN_STAGE_1}", "conforms"),
        ("vmalls12e1is dsbish", "conforms"),
        ("alle1os dsbsy", "conforms"),
        (f"ipas2e1is:p2 {THEN_STAGE_1}", "diverges"),
        (f"ripas2e1is:r1 {THEN_STAGE_1}", "diverges"),
        (f"ipas2le1is:p {THEN_STAGE_1}", "diverges"),
        (f"ipas2e1:p {THEN_STAGE_1}", "diverges"),
        ("ipas2e1is:p dsbish", "diverges"),
        ("ipas2e1is:p vmalle1is dsbish", "diverges"),
        ("vmalle1is dsbish", "diverges"),
        ("vmalls12e1 dsbsy", "diverges"),
        ("vmalls12e1is", "diverges"),
        ("vmalls12e1is dsbnsh", "diverges"),
        ("vmalls12e1is dsbishst", "diverges"),
        ("alle2is dsbish", "diverges"),
    ],
)
def test_each_way_to_invalidate_gets_the_architecture_s_verdict(replayed, how, verdict):
    assert replayed("moved-tables", "banks", HOW=how).verdict == verdict


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"HCR": 1 << 5}, "AMO"),
        ({"HCR": 1 << 27}, "TGE"),
        ({"HCR": 1 << 32}, "HCR_EL2.CD"),
        ({"HCR": 1 << 42}, "HCR_EL2.NV"),
        ({"HCR": FB}, "HCR_EL2.FB"),
        ({"HCR": 1 << 10}, "BSU"),
        ({"VTCR": 1 << 8}, "IRGN0"),
    ],
)
def test_a_wrong_control_is_named(replayed, settings, named):
    [finding] = replayed("migration", **settings).divergences
    assert finding.cause.startswith("REC_ENTER crashes") and named in finding.explanation


def test_a_firmware_may_invalidate_at_entry_in_place_of_forcing_broadcasts(replayed):
    assert replayed("migration", HCR=FB, AT_ENTRY="vmalle1").verdict == "conforms"


def test_memory_high_and_in_two_banks_conforms_but_not_with_too_few_address_bits(
    tree, tmp_path, monkeypatch
):
    # The two would have the same number in the model, if it took bits 41:12.
    high = build(tree, "-DMEMORY_BASE=0x40080000000ull", "-DFAR_MEMORY_BASE=0x880080000000ull")
    with Target("high", high) as target, Judge(target.dialect()) as judge:
        chosen = generated(target.header, tmp_path, "banks", "lifecycle-end", "RTT_MAP_UNPROTECTED")
        replayer = Replayer(target, judge, tmp_path, Options(investigate=False))
        result = replayer.replay_file(chosen, print)
        assert result.verdict == "conforms" and result.conditions_hit > 5
        monkeypatch.setenv("VTCR", str((5 ^ 4) << 16))
        with Target("narrow", high) as narrow:
            replayer = Replayer(narrow, judge, tmp_path, Options(investigate=False))
            findings = replayer.replay_file(chosen, print).divergences
    assert [name.split("-")[2] for each in findings for name in each.traces] == ["banks"]
