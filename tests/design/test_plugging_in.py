"""A design of a user's gets all that ours have, and nothing shared knows any design."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from conftest import edit

from realmcheck import paths
from realmcheck.checking.run import Settings, run_row
from realmcheck.checking.scaffold.extension import write_extension
from realmcheck.design.catalogue import load_model, model_named, shipped_models
from realmcheck.errors import BadFile
from realmcheck.explore.scope import scope_named
from realmcheck.testing.suites import Suites

DATA = Path(__file__).parents[1] / "data"
CODE = """\
from pathlib import Path
from realmcheck.design.narration import Narrator
from realmcheck.design.plugin import Design
from .phrases import ENDING
Path("it-ran").touch()
class Own(Narrator):
    def ending(self, label):
        return ENDING
DESIGN = Design(narrator=lambda bounds: Own())
"""


@pytest.fixture
def gate(tmp_path):
    return Path(shutil.copytree(DATA / "gate", tmp_path / "gate"))


def test_a_design_from_scratch_is_replayed_fuzzed_and_explored_without_python(cli, gate):
    sound = cli("replay", gate, "--json").result
    assert (sound["verdict"], sound["conditions_hit"], sound["traces"]) == ("conforms", 1, 10)
    assert "Ann walks up to the gate" in cli("attack", gate).stdout
    faulty = ["--target", "gate-without-check_ticket", "--json"]
    attack = "realmcheck-out/attacks/check_ticket.itf.json"
    for command in (["replay", gate], ["replay", gate, attack], ["fuzz", gate, "--seed", 1]):
        run = cli(*command, *faulty)
        assert (run.status, run.result["steps"]) == (1, 1), run.stdout
        assert "the model refuses it: unpaid" in run.result["reason"]
    log = run.result["trace"]
    assert cli("validate", gate, log).status == 1
    assert "refused (unpaid)" in cli("explore", gate, "--load", log, stdin="trace\n").stdout
    assert cli("generate", gate, "--json").result["traces"] == 10
    assert cli("fuzz", gate, "--examples", 3).status == 0


def test_no_cached_verdict_or_suite_outlives_a_change_to_the_design(cli, gate):
    assert cli("replay", gate).status == 0
    edit(gate / "Gate.tla", "call.who \\notin m.paid /\\ On", "call.who \\notin m.passed /\\ On")
    assert cli("replay", gate).status == 1
    edit(gate / "Gate.tla", "m.passed /\\ On", "m.paid /\\ On")
    edit(gate / "manifest.toml", "[[checks]]", "[judge.walks.few]\nrounds = 2\n[[checks]]")
    assert cli("replay", gate, "--json").result["traces"] == 2


@pytest.mark.parametrize(
    "name",
    [
        "src/realmcheck/judging/judge.py",
        "src/realmcheck/designs/rmi/rmi-1.0.toml",
        "src/realmcheck/designs/not_written_yet.py",
        "models/tla/rmm/judge/Answers.tla",
        "models/tla/portal/manifest.toml",
        "invariants/Isolation.tla",
        "bridges/tlc/Words.java",
        "traces/vectors/gpc.jsonl",
    ],
)
def test_the_key_of_cached_verdicts_has_every_file_of_the_project(name, tmp_path, monkeypatch):
    (tmp_path / name).parent.mkdir(parents=True)
    assert (paths.PROJECT / name).parent.is_dir()
    monkeypatch.setattr(paths, "PROJECT", tmp_path)
    monkeypatch.setattr(paths, "PACKAGE", tmp_path / "src" / "realmcheck")
    before = paths.edition.__wrapped__()
    (tmp_path / name).write_text("changed")
    assert paths.edition.__wrapped__() != before


def test_the_key_of_cached_verdicts_has_that_edition(reference, monkeypatch):
    suites = Suites(reference.dialect())
    before = suites.verdicts_file("rmm"), suites.key_of_stimuli("rmm")
    monkeypatch.setattr(paths, "edition", lambda: "another")
    assert not {*before} & {suites.verdicts_file("rmm"), suites.key_of_stimuli("rmm")}


def test_code_runs_only_when_its_folder_is_named(cli, gate, tmp_path):
    assert cli("attack", gate).status == cli("replay", gate, "--record", "logs").status == 0
    edit(gate / "manifest.toml", "uses = []", 'uses = []\ncode = "own.py"')
    (gate / "own.py").write_text(CODE)
    (gate / "phrases.py").write_text('ENDING = ", whistling"')
    log, trace = next((tmp_path / "logs").iterdir()), "realmcheck-out/attacks/check_ticket.itf.json"
    assert "name its folder" in cli("validate", log).stdout
    assert cli("replay", trace).status == 3 and cli("explore", "--load", trace).status == 2
    for design in ("./gate", str(gate)):
        edit(log, re.search('"design":"[^"]*"', log.read_text())[0], f'"design":"{design}"')
        assert (cli("validate", log).status, cli("explore", "--load", log).status) == (3, 2)
    assert not (tmp_path / "it-ran").exists()
    assert "walks up to the gate, whistling" in cli("attack", gate).stdout
    (gate / "phrases.py").write_text("1 / 0")
    broken = cli("attack", gate)
    assert broken.status == 2 and "phrases.py:1" in broken.stderr


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('PAY.x = ["who"]', 'PAY.x = ["woh"]', "did you mean who"),
        ('PAY.x = ["who"]', 'PAY.x = ["who - 1"]', "is no sum"),
        ('["ann", "bob"]', "{ first = 0, last = 1_000_000_000_000 }", "which is the limit"),
        ('sources = ["gate.c"]', 'sources = ["gaet.c"]', "has no gaet.c"),
        ("uses = []", 'uses = ["rnm"]', "did you mean rmm"),
        ("uses = []", 'extends = "./"', "extends itself"),
    ],
)
def test_a_wrong_table_gets_its_cause(cli, gate, old, new, complaint):
    edit(gate / "manifest.toml", old, new)
    run = cli("replay", gate)
    assert run.status == 2 and complaint in run.stderr and "manifest.toml:" in run.stderr


def test_a_module_is_found_only_where_the_manifest_says(cli, gate):
    edit(gate / "Gate.tla", "EXTENDS Integers,", "EXTENDS Integers, El3,")
    assert "no El3.tla" in cli("check", gate).stderr
    edit(gate / "manifest.toml", "uses = []", 'uses = ["el3"]')
    assert cli("check", gate).status == 0


def test_a_clash_of_names_is_an_error_but_an_edited_copy_is_none(tmp_path):
    write_extension(tmp_path, model_named("rmm"))
    (tmp_path / "Tables.tla").write_text("---- MODULE Tables ----\nLegs == 4\n====\n")
    with pytest.raises(BadFile, match=r"clashes with .*rmm/Tables\.tla"):
        load_model(tmp_path).rows[0].instance().modules()
    shutil.copy(paths.MODELS / "rmm" / "Tables.tla", tmp_path)
    assert tmp_path / "Tables.tla" in load_model(tmp_path).rows[0].instance().modules()


def test_a_design_extends_a_design_in_turn(cli, tmp_path):
    assert cli("new", "first").status == cli("new", "second", "--from", "./first").status == 0
    assert "CRASH_DUMP2(" in cli("attack", "./second").stdout
    assert {"DumpIsSafe", "DumpIsSafe2"} < load_model(
        tmp_path / "second"
    ).manifest.invariants.keys()


def test_no_firmware_passes_by_a_design_that_the_judge_cannot_see(cli):
    cli("new", "first")
    run = cli("replay", "./first")
    assert run.status == 3 and "outside a [contract]" in run.stdout


def test_added_steps_count_towards_the_depth(tmp_path):
    write_extension(tmp_path, model_named("rmm"))
    edit(
        tmp_path / "Extension.tla",
        "DumpIsSafe ==",
        "DumpIsSafe == dump # {} => depth > 0\nOther ==",
    )
    assert run_row(load_model(tmp_path).rows[0], Settings(tmp_path), print).verdict == "holds"


def test_a_folder_is_explored_within_the_bounds_of_its_only_check(tmp_path):
    write_extension(tmp_path, model_named("rmm"))
    assert scope_named(str(tmp_path)).bounds["From"] == ["sharing"]


def test_manifests_of_the_first_release_still_open():
    """Each attack had a check of its own, and no manifest had `uses` or `code`."""
    model = load_model(DATA / "first-release")
    [attack] = [row for row in model.rows if row.is_attack]
    assert (attack.base.name, attack.check.without) == ("pinning-holds", ["unpin_on_destroy"])


def test_an_extension_of_the_first_release_still_has_its_attack(cli):
    run = cli("attack", DATA / "first-release")
    assert run.status == 0 and "The Host calls DATA_PIN(ipa=page 0, rd=g2): SUCCESS" in run.stdout


def test_no_shared_module_names_a_design():
    names = "|".join(name.replace("-", "[-_]") for name in shipped_models() if name != "rmm")
    for file in paths.files_under(paths.PACKAGE):
        if paths.PACKAGE / "designs" not in file.parents:
            text = file.read_text().replace('"bl31", "rmm"', "")  # Stages of TF-A's build.
            assert not re.search(rf"(?i)\b({names})\b|\"rmm\"", text), file


def test_no_package_has_much_over_a_dozen_modules():
    sizes = Counter(file.parent for file in paths.PACKAGE.rglob("[!_]*.py"))
    assert max(sizes.values()) <= 14, sizes.most_common(1)
