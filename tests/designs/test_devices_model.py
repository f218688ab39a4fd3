"""The model of RMM 2.0's devices: what it covers, its words and its picture."""

import re

from conftest import story_of

from realmcheck import paths
from realmcheck.design.catalogue import model_named
from realmcheck.designs.devices.painter import DevicePainter
from realmcheck.formats.itf import read_trace

MODEL = model_named("rmm2-devices")


def stored(name):
    return read_trace(paths.STORED_ATTACKS / f"{name}.itf.json")


def modules():
    return "".join(file.read_text() for file in MODEL.folder.glob("*.tla"))


def test_every_device_command_is_issued():
    commands = set(re.findall(r'"((?:PDEV|PSMMU|VDEV|RTT_DEV)_[A-Z0-9_]+)"', modules()))
    assert commands - {"VDEV_REQUEST"} <= set(MODEL.manifest.bounds["Issued"])


def test_each_repair_has_a_finding_and_the_draft_has_none_of_them():
    repairs = set(re.findall(r'Repaired\(call, "(\w+)"\)', modules()))
    assert repairs <= {name for finding in MODEL.manifest.findings for name in finding.checks}
    assert repairs == set(MODEL.manifest.every_check["devices-draft"].without)


def test_the_page_has_every_safeguard_and_the_real_story_and_counts():
    page = (paths.PROJECT / "docs" / "rmm2-devices.md").read_text()
    assert [name for name in MODEL.manifest.safeguards if f"`{name}`" not in page] == []
    story = story_of(stored("destroy_only_unmapped"))
    assert story[story.index("    1. ") :] in page
    counts = re.findall(r"(?m)^\| `(devices-[\w-]+)` \|.*\| ([\d,]+) \|$", page)
    pinned = MODEL.manifest.every_check
    assert counts and all(f"{pinned[name].distinct_states:,}" == count for name, count in counts)


def test_a_story_says_what_the_device_and_the_smmu_do():
    story = " ".join(story_of(stored("consent_only_when_idle")).split())
    assert "VDEV g14 gives function 0 to Realm g2 as 0x1, with ranges g20-g21, is STARTED" in story
    assert "returns SUCCESS. So the stream table lets function 0 reach Realm g2" in story
    assert "carries the START request to function 0, which accepts it" in story


def test_the_picture_has_the_path_from_each_realm_through_the_function_to_memory():
    trace = stored("ranges_are_the_functions")
    path = DevicePainter(trace.about["bounds"]).panels(trace.steps[-1].state)[0]
    tiles = {tile.name: {band.label: band.text for band in tile.bands} for tile in path.tiles}
    assert path.is_path and list(tiles) == ["Realm", "VDEV g14", "Function 0", "SMMU", "Memory"]
    assert tiles["Realm"] == {"Realm g2, page 1": "g20, valid", "Realm g7, page 1": "g21, valid"}
    assert tiles["SMMU"] == {"stream": "to Realm g2"}
    assert tiles["Memory"]["g6 holds"] == "the secret of Realm g2"
