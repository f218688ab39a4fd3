"""What the shipped manifests must promise. The `ci` tier then holds the models to it."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import edit, story_of

from realmcheck import paths
from realmcheck.design.catalogue import load_model, shipped_models
from realmcheck.designs.rmi.platform import real_size_instance
from realmcheck.designs.rmi.table import interface
from realmcheck.engines.tla import apalache, stepper, tlc
from realmcheck.engines.tla.modules import Library
from realmcheck.errors import Undecided
from realmcheck.formats.itf import read_trace

MODELS = shipped_models()
ROWS = [row for model in MODELS.values() for row in model.rows]
IN_CI = [row for row in ROWS if row.in_tier("ci")]
# A model of RMM 2.0 has the very steps and invariants of its 1.0, where it has their names.
OLDER = {"rmm2": "rmm", "rmm2-locks": "rmm-locks"}
# It takes the granules that the Host names by the same rules as these.
SIBLINGS = {"rmm2-device-locks": ("rmm-locks", "rmm2-locks")}
# The `ci` tier has room for only some of its checks.
MOSTLY_DEEP = {"rmm2-devices"}
WITH_DEVICES = {"rmm2-devices", "rmm2-device-locks"}
each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
# No safeguard stands for what these guard. test_blind_spots.py breaks them.
ONLY_FOR_FAULTS = {
    ("opencca", "OneCoreEach"),
    ("opencca-gpts", "GptAgrees"),
    ("rmm", "ArgumentsAreTheHosts"),
    ("rmm", "HalvesStayApart"),
    ("rmm2", "ArgumentsAreTheHosts"),
    ("rmm2", "HalvesStayApart"),
    ("rmm2-devices", "ArgumentsAreTheHosts"),
}


def test_check_names_are_unique_across_models():
    assert len({row.name for row in ROWS} | set(MODELS)) == len(ROWS) + len(MODELS)


@each_model
def test_every_safeguard_has_an_attack_and_one_in_ci_unless_1_0_has_that(model):
    def attacked(rows):
        return {name for row in rows if row.is_attack for name in row.check.without}

    assert attacked(model.rows) == set(model.manifest.safeguards)
    sharing = {model.name, OLDER.get(model.name), *SIBLINGS.get(model.name, ())}
    in_ci = attacked(row for row in IN_CI if row.model.name in sharing)
    assert len(in_ci) >= 12 if model.name in MOSTLY_DEEP else in_ci >= attacked(model.rows)


def test_every_command_is_issued_in_rmm_and_each_that_locks_in_rmm_locks():
    issued = {name: set(model.manifest.bounds.get("Issued", [])) for name, model in MODELS.items()}
    assert issued["rmm"] == issued["ideal"] >= set(interface().commands)
    assert all(
        name.endswith(("VERSION", "FEATURES")) for name in issued["rmm"] - issued["rmm-locks"]
    )


def test_every_command_is_issued_in_rmm2_and_each_that_locks_in_rmm2_locks():
    issued, locking = (set(MODELS[name].manifest.bounds["Issued"]) for name in OLDER)
    # All memory is tracked alike, so the judge answers that one alone.
    assert issued >= set(interface("bet1").commands) - {"GRANULE_TRACKING_GET"}
    assert all(
        name.endswith(("VERSION", "FEATURES", "REFRESH")) or name.startswith("RMM_")
        for name in issued - locking
    )


def test_every_command_that_rmm2_devices_adds_is_issued_in_rmm2_device_locks():
    issued = {name: set(MODELS[name].manifest.bounds["Issued"]) for name in WITH_DEVICES}
    prefixes = ("PDEV_", "VDEV_", "PSMMU_", "RTT_DEV_")
    added = {name for name in issued["rmm2-devices"] if name.startswith(prefixes)}
    assert added and added <= issued["rmm2-device-locks"]


def test_a_secret_that_shows_in_a_status_fails_only_the_two_run_check(tmp_path):
    folder = tmp_path / "leaky"
    shutil.copytree(MODELS["ideal"].folder, folder)
    edit(
        Path(shutil.copy(MODELS["rmm"].folder / "DataCommands.tla", folder)),
        'walk.entry.hipas = "ASSIGNED"),',
        'walk.entry.hipas = "ASSIGNED" /\\ Load(m, data, 0).value # "0x0"),',
    )
    row = load_model(folder).rows[0]
    found = {}
    for invariant in ("NonInterference", "RefinesIdeal"):
        only = replace(row, check=row.check.model_copy(update={"invariants": [invariant]}))
        search = tlc.search(only.instance(), workers=1, brief=True, evidence=[], progress=print)
        found[invariant] = search.counterexample[-1].label["action"] if search.violated else None
    assert found == {"NonInterference": "DATA_DESTROY", "RefinesIdeal": None}


def test_the_manifests_list_every_safeguard_of_the_models():
    listed = {name for model in MODELS.values() for name in model.manifest.safeguards}
    text = "".join(module.read_text() for module in paths.MODELS.rglob("*.tla"))
    assert {part.partition('"')[0] for part in text.split('On("')[1:]} <= listed
    assert all(f'"{name}"' in text for name in listed)


def test_every_invariant_falls_to_some_safeguard_or_seeded_fault():
    """`rmm-locks` shares the operators of the invariants that it has in common with `rmm`."""
    family = {name: name if name in MOSTLY_DEEP else name.partition("-")[0] for name in MODELS}

    def fallen(rows):
        attacks = (row for row in rows if row.check.without and not row.check.inductive)
        return {(family[r.model.name], r.check.violates) for r in attacks if r.check.violates}

    invariants = {(family[n], i) for n, model in MODELS.items() for i in model.manifest.invariants}
    invariants -= {(family[name], invariant) for name, invariant in ONLY_FOR_FAULTS}
    assert invariants == fallen(ROWS)
    in_ci = fallen(IN_CI)
    beyond_ci = {(name, each) for name, each in invariants - in_ci if name not in MOSTLY_DEEP}
    assert all((OLDER.get(name), each) in in_ci for name, each in beyond_ci)


@each_model
def test_every_action_must_fire_in_some_holding_check(model):
    rows = [row for row in model.rows if row in IN_CI or model.name in MOSTLY_DEEP]
    holding = [row for row in rows if row.check.expected == "holds"]
    fired = {
        a for row in holding for a in model.manifest.actions_under(row.bounds) if a not in row.idle
    }
    assert fired == set(model.manifest.actions_under(model.manifest.bounds))


def test_every_search_is_pinned():
    for row in (row for row in ROWS if not (row.check.simulate or row.check.inductive)):
        assert row.check.distinct_states or (row.check.violates and row.check.steps), row.name


@each_model
def test_models_avoid_what_the_default_tlc_gets_wrong(model):
    with stepper.started(model.rows[0].instance()) as loaded:
        assert loaded.unsound_constructs() == []


def test_the_judge_avoids_it_too(reference):
    with stepper.started(reference.dialect().instance()) as loaded:
        assert loaded.unsound_constructs() == []


def test_renaming_keeps_exactly_the_states_that_tlc_s_symmetry_does(tmp_path):
    row = MODELS["rmm"].rows[0].with_changes({"From": "reset", "Granules": "4", "Depth": "4"}, [])
    (tmp_path / "Symmetric.tla").write_text(
        "---- MODULE Symmetric ----\nEXTENDS MCRmm\nAll == Permutations(Items(Granules))\n====\n"
    )
    renamed = row.instance()
    directives = [line.replace("VIEW View", "SYMMETRY All") for line in renamed.directives]
    permuted = replace(
        renamed, module="Symmetric", library=Library((tmp_path,)), directives=directives
    )
    counts = [
        tlc.search(instance, workers=1, brief=True, evidence=[], progress=print).distinct_states
        for instance in (renamed, permuted, row.instance(symmetric=False))
    ]
    assert counts[0] == counts[1] < counts[2]


# The device modules add a field to the machine's record, which Apalache's types do not allow.
@pytest.mark.parametrize("name", [*sorted(MODELS.keys() - WITH_DEVICES), "judge"])
def test_apalache_accepts_the_types(name, reference):
    try:
        apalache.launcher()
    except Undecided:
        pytest.skip("Apalache is not installed")
    judge = real_size_instance(MODELS["rmm"], reference.header)
    apalache.typecheck(MODELS[name].rows[0].instance() if name in MODELS else judge)


@pytest.mark.parametrize("row", [row for row in IN_CI if row.is_attack], ids=lambda row: row.name)
def test_each_stored_attack_is_told_in_words(row):
    story = story_of(read_trace(paths.PROJECT / "traces" / "attacks" / f"{row.name}.itf.json"))
    assert "    1. " in story and f"This breaks {row.check.violates}" in story
    assert not set("[{<") & set(story), "the narrator fell back on dumping values"


def test_the_readme_s_story_is_the_real_one():
    story = story_of(read_trace(paths.PROJECT / "traces/attacks/keep_vmid_when_refused.itf.json"))
    assert story in (paths.PROJECT / "README.md").read_text()
