"""Each comparison must fail when either side is wrong."""

import re
import shutil
from pathlib import Path

import pytest
from conftest import build_reference, edit

from realmcheck import paths
from realmcheck.arch import campaign
from realmcheck.arch.compare import against_qemu, against_tables, against_tla, comparison
from realmcheck.arch.compare.comparison import Comparison, Difference, known_differences
from realmcheck.arch.model import Model
from realmcheck.arch.source import MODEL, Source
from realmcheck.arch.stored import current_vectors
from realmcheck.designs.delegation import against_sail as against_firmware
from realmcheck.designs.delegation.tf_a import tf_a_tree
from realmcheck.designs.el3.calls import monitor_call

NO_TOOLS = dict.fromkeys(("REALMCHECK_SAIL", "REALMCHECK_Z3"), "/no/such/tool")


@pytest.fixture(scope="module")
def slipped(tmp_path_factory):
    """A model in which Root passes a Realm granule, and encoding 1010 is writable."""
    folder = Path(shutil.copytree(MODEL.parent, tmp_path_factory.mktemp("slipped") / "sail"))
    edit(
        folder / "gpt_format.sail",
        "0b1011 => pas == PasRealm",
        "0b1011 => pas == PasRealm | pas == PasRoot",
    )
    edit(folder / "rights.sail", "0b1010 => READ | EXECUTE", "0b1010 => READ | WRITE | EXECUTE")
    source = Source(folder / MODEL.name)
    model = Model(source=source)
    source.digest = Source().digest
    return model


def test_qemu_shows_a_slip_in_the_model(slipped):
    result = against_qemu.compare(slipped)
    assert result.verdict == "diverges"
    assert result.differing - sum(result.known.values()) > 20


def test_the_tla_rules_show_a_slip_in_the_model(slipped):
    result = against_tla.compare(slipped)
    assert result.verdict == "diverges" and "Permits(realm, root)" in result.reason


def test_arms_tables_show_a_slip_in_the_model(slipped, tmp_path):
    folder = against_tables.usual_folder()
    if not folder.is_dir():
        pytest.skip("the truth tables of Arm's Sail model (../shared/oracles) are not here")
    for name in against_tables.TABLES:
        header, *rows = (folder / name).read_text().splitlines()
        (tmp_path / name).write_text("\n".join([header, *(rows[::61] if rows[99:] else rows)]))
    assert [r.verdict for r in against_tables.compare(slipped, tmp_path)] == ["diverges"] * 2


def test_a_wrong_contiguous_descriptor_shows_where_the_kits_walk_misses_it(tmp_path):
    """This TF-A gives 2 MB the size of 32 MB. Each descriptor still has its own granules' GPI."""
    tree = Path(shutil.copytree(tf_a_tree(), tmp_path / "tf-a"))
    edit(
        tree / "lib/gpt_rme/gpt_rme_private.h",
        "GPT_L1_CONTIG_2MB\t\tUL(1)",
        "GPT_L1_CONTIG_2MB\t\tUL(2)",
    )

    def one_call(header, _):
        yield "one", [monitor_call("realm", "delegate", header.memory[0].base)]

    permits = against_tla.permits()
    result = against_firmware.compare(Model(), "tf-a", permits, tree=tree, scripts=one_call)
    assert result.verdict == "diverges" and "mixed range" in result.reason


def test_a_listed_difference_covers_only_its_own_cases_and_must_show():
    listed = [Difference("quirk", "it", "because", when={"rule": "A"}, observed=["odd"])]

    def verdict(*cases):
        counted = Comparison("it", listed)
        for observed, rule in cases:
            counted.record("case", "right", observed, {"rule": rule})
        return counted.result().verdict

    usual = [("right", "A"), ("odd", "A")]
    assert verdict(*usual) == "conforms"
    assert verdict(*usual, ("odd", "B")) == verdict(*usual, ("other", "A")) == "diverges"
    assert verdict(("right", "A")) == "diverges"
    assert Comparison("it", []).result().verdict == "undecided"
    assert all(d.reason and (d.observed or d.hardware) for d in known_differences())


def test_truth_tables_that_are_absent_are_not_run_unless_asked_for(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(against_tables, "usual_folder", lambda: tmp_path)
    monkeypatch.delenv("REALMCHECK_ORACLES", raising=False)
    assert all(r.optional and r.verdict == "undecided" for r in against_tables.compare(Model()))
    (tmp_path / "gpc.csv").write_text("case,pas,l0_desc,l1_desc,gpcsc_decimal\n0,NS,0x3,zero,5\n")
    done = cli("arch", "compare", "sail-arm", "--oracles", tmp_path)
    assert done.status == 2 and "gpc.csv:2" in done.stderr


@pytest.mark.parametrize("command", [["prove"], ["compare", "qemu"], ["vectors", "stage1"]])
def test_a_missing_tool_is_undecided_and_names_the_cure(cli, command):
    done = cli("arch", *command, "--json", env=NO_TOOLS)
    assert done.status == 3 and done.result["verdict"] == "undecided"
    assert "unset it, or set REALMCHECK_" in done.result["reason"]


@pytest.mark.parametrize("command", ["prove", "compare", "vectors"])
def test_an_unknown_name_is_bad_input(cli, command):
    done = cli("arch", command, "nothing")
    assert done.status == 2 and "unknown" in done.stderr


def test_verify_needs_no_sail_and_says_what_it_left_out(monkeypatch):
    for name, value in NO_TOOLS.items():
        monkeypatch.setenv(name, value)
    compared, *others = campaign.verify(lambda _: None)
    assert compared.verdict == "conforms" and compared.agreeing > 500
    assert [(r.name, r.optional) for r in others] == [
        (f"sail/{command}", True) for command in ("prove", "vectors", "compare")
    ]


def test_a_slip_in_each_tla_rule_shows_with_sail_and_without(tmp_path, monkeypatch):
    folder = Path(shutil.copytree(against_tla.HARDWARE, tmp_path / "hardware"))
    edit(folder / "Gpt.tla", 'gpi = "any"', 'gpi = "any" \\/ pas = "root"')
    edit(folder / "Gpt.tla", '{"ns", world}', "{world}")
    for old, new in {
        "{3, 10}": "{3}",
        "nibble >= 8": "nibble > 9",
        "index < 8": "index < 4",
        "10 + stride": "11 + stride",
    }.items():
        edit(folder / "Permissions.tla", old, new)
    monkeypatch.setattr(comparison, "_DIFFERENCES_TOLD", 10**6)
    stored = {"Permits", "InWindow", "IndirectRights", "DirectRights"}

    def blamed(result):
        assert result.verdict == "diverges"
        return set(re.findall(r"(\w+)\(", result.reason))

    assert blamed(against_tla.compare_vectors(*current_vectors(Source())[:2], folder)) == stored
    others = {"SpacesOf", "BaseRights", "OverlayRights"}
    assert blamed(against_tla.compare(Model(), folder)) == stored | others


def test_the_vectors_replay_and_catch_a_monitor_that_writes_the_wrong_gpi(cli, tmp_path):
    made = cli("generate", "gpc", "--json", env=NO_TOOLS).result
    folder = tmp_path / made["trace"]
    sound = cli("replay", folder, "--target", "tf-a", "--json", env=NO_TOOLS).result
    assert sound["verdict"] == "conforms" and sound["traces"] > 100 and sound["not_run"]
    assert sound["traces"] + sound["not_run"] == len(list(folder.iterdir()))

    tree = Path(shutil.copytree(paths.CONFORMANCE, tmp_path / "conformance"))
    edit(
        tree / "firmware/el3/gpt.c",
        "(uint64_t)gpi << gpi_shift(pa)",
        "(uint64_t)(gpi == GPI_REALM ? GPI_ANY : gpi) << gpi_shift(pa)",
    )
    done = cli("replay", folder, "--target", build_reference(tree), "--json")
    assert done.status == 1 and "EL3 sets the GPI" in done.result["reason"]
    assert cli("validate", done.result["trace"]).status == 1

    unfit = next(folder.glob("*window-edge*"))
    assert cli("replay", unfit).status == 3
