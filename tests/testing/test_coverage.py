"""Line coverage of a firmware, and the lines that a report points at."""

import json
import re
import shutil
import subprocess
from collections import Counter

import pytest
from conftest import edit, generated

from realmcheck import paths
from realmcheck.formats.log import Event
from realmcheck.targets import coverage
from realmcheck.targets.arcs import arc_counter
from realmcheck.targets.arena import arena_of
from realmcheck.targets.target import Target

LIVE = "if (live) { /* realm_live */"


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    tree = shutil.copytree(paths.CONFORMANCE, tmp_path_factory.mktemp("counted") / "conformance")
    edit(
        tree / "firmware/rmm/v1_rmi_realm.c",
        LIVE,
        "if (live) {\n        vmid_release(tree.vmid); // FAULT",
    )
    folders = ("kit", "firmware/el3", "firmware/rmm", "ports/reference")
    sources = [file for folder in folders for file in tree.glob(f"{folder}/*.c")]
    command = ["cc", "-std=c11", "--coverage", "-Ikit", "-Ifirmware", *sources, "-o", "counted"]
    subprocess.run(command, cwd=tree, check=True)
    return tree / "counted"


def test_an_entry_names_its_rule_and_the_faulty_line(cli, counted, reference, tmp_path):
    traces = generated(reference.header, tmp_path, "lifecycle-REALM_DESTROY", "lifecycle-end")
    outcome = cli("replay", traces, "--target", counted, "--coverage", "lines.info", "--json")
    [finding] = outcome.result["divergences"]
    assert "rule:    B4.3.9.2" in finding["explanation"]
    source = counted.parent / "firmware/rmm/v1_rmi_realm.c"
    faulty = next(n for n, line in enumerate(source.read_text().split("\n"), 1) if "FAULT" in line)
    places = [re.fullmatch(rf"{source}:(\d+)(?:-(\d+))?", each) for each in finding["suspects"]]
    assert any(int(each[1]) <= faulty <= int(each[2] or each[1]) for each in places if each)

    records = (tmp_path / "lines.info").read_text().split("end_of_record\n")
    [record] = [each for each in records if f"SF:{source}\n" in each]
    counts = dict(re.findall(r"DA:(\d+),(\d+)", record))
    assert int(counts[str(faulty)]) > 0 and f"LF:{len(counts)}\n" in record
    assert any(re.search(r"psci\.c\n(DA:\d+,0\n)+LF", each) for each in records)
    assert not any("/kit/" in each for each in records)


def test_the_arcs_of_a_trace_are_counted_as_gcov_counts_them(counted, tmp_path):
    with Target("counted", counted) as target, arc_counter(target) as counter:
        granules = arena_of(target.header)[:37]
        delegations = [Event(event="call", cpu=0, x=(0xC4000151, each)) for each in granules]
        stimuli = delegations + delegations[:11]
        hits = counter.run(stimuli)[1]
        assert counter.run(stimuli)[1] == hits
        assert counter.run(delegations)[1].keys() < hits.keys()
        with coverage.counting(target, tmp_path) as counting:
            counting.run(stimuli)
        files = coverage.data_and_notes(target, tmp_path)
    for file, notes in files:
        shutil.copy(notes, file.parent)
    command = ["gcov", "--json-format", "--stdout", "-b", *(file for file, _ in files)]
    units = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    sources = [source for unit in units for source in json.loads(unit)["files"]]
    of_firmware, of_kit = Counter(), Counter()
    for source in sources:
        counts = (branch["count"] for line in source["lines"] for branch in line["branches"])
        (of_kit if "kit/" in source["file"] else of_firmware).update(filter(None, counts))
    assert of_firmware[11] and of_firmware <= Counter(hits.values())
    assert not of_kit <= Counter(hits.values())


def test_coverage_of_a_plain_build_is_refused_before_the_run(cli, tmp_path):
    outcome = cli("replay", "--coverage", "lines.info")
    assert outcome.status == 2 and "built with --coverage" in outcome.stderr
    assert not (tmp_path / "lines.info").exists()
