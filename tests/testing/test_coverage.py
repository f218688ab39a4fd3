"""Line coverage of a firmware, and the lines that a report points at."""

import re
import shutil
import subprocess

import pytest
from conftest import edit, generated

from realmcheck import paths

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


def test_coverage_of_a_plain_build_is_refused_before_the_run(cli, tmp_path):
    outcome = cli("replay", "--coverage", "lines.info")
    assert outcome.status == 2 and "built with --coverage" in outcome.stderr
    assert not (tmp_path / "lines.info").exists()
