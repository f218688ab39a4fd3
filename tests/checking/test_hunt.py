import shutil
from pathlib import Path

import pytest
from conftest import edit, report_of

from realmcheck.checking.hunting import confirmation
from realmcheck.checking.hunting.grounds import UNLIMITED, Quarry
from realmcheck.design.catalogue import load_model, shipped_models
from realmcheck.formats.itf import Step, read_trace

MODELS = shipped_models()
COMBINATION = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]


@pytest.fixture
def vault(tmp_path):
    return Path(shutil.copytree(Path(__file__).parents[1] / "data/vault", tmp_path / "vault"))


@pytest.fixture
def flawed(vault):
    edit(vault / "manifest.toml", "Backdoor = false", "Backdoor = true")
    return vault


def test_a_flaw_beyond_the_checks_is_found_minimised_told_and_opened(cli, flawed, tmp_path):
    assert cli("check", flawed, "--hunt", 0).status == 0
    run = cli("hunt", flawed)
    assert run.status == 1 and "This breaks StaysShut" in run.stdout
    [file] = tmp_path.glob("realmcheck-out/counterexamples/*")
    *dialled, pulled = read_trace(file).steps[1:]
    assert [step.label["args"]["digit"] for step in dialled] == COMBINATION
    assert pulled.label["action"] == "PULL"
    opened = cli("explore", flawed, "--load", file, stdin="quit\n")
    assert opened.status == 0 and "StaysShut" in opened.stdout


def test_check_hunts_in_a_folder_by_default(cli, flawed):
    run = cli("check", flawed, "--json", env={"REALMCHECK_HUNT": ""})
    assert run.status == 1
    assert [result["verdict"] for result in run.json["results"]] == ["holds", "violated"]


def test_check_does_not_hunt_what_the_manifest_expects_to_fail(cli, flawed):
    known = '[[checks]]\nname = "deep"\nbounds.Depth = 13\nexpected = "violated"\n\n[[checks]]'
    edit(flawed / "manifest.toml", "[[checks]]", known)
    assert cli("check", flawed, "--hunt", 60).status == 0
    assert cli("hunt", flawed).status == 1


def test_a_failure_that_is_expected_of_another_design_spares_nothing(vault):
    known = (
        '[[checks]]\nname = "first"\nbounds.Backdoor = true\nexpected = "violated"\n\n[[checks]]'
    )
    edit(vault / "manifest.toml", "[[checks]]", known)
    assert Quarry(load_model(vault), spares_known=True).invariants == ["StaysShut"]


def test_no_find_is_a_sample_and_says_what_was_never_reached(cli, vault):
    edit(vault / "manifest.toml", '"PULL"]', '"PULL", "DRILL"]')
    run = cli("hunt", vault, "--json", "--seconds", 2)
    assert (run.status, run.result["verdict"], run.result["sampled"]) == (0, "undecided", True)
    assert run.result["unreached_actions"] == ["DRILL"]
    assert run.result["unreached_branches"] == ["Vault.tla:31"]


def test_a_safeguard_that_is_off_and_not_missed_is_no_pass(cli, vault):
    assert cli("hunt", vault, "--without", "ask_for_key").status == 1
    edit(vault / "Vault.tla", "THEN TRUE", "THEN FALSE")
    assert cli("hunt", vault, "--without", "ask_for_key", "--seconds", 2).status == 3


def test_a_step_with_no_value_is_undecided_with_tlc_s_words(cli, vault):
    edit(vault / "Vault.tla", "matched < Len(Combination) /\\ ", "")
    run = cli("hunt", vault, "--json", "--seconds", 2)
    assert run.status == 3 and "has no value" in run.result["reason"]


def test_a_depth_that_is_a_size_is_not_lifted(cli, vault):
    edit(vault / "Vault.tla", "StaysShut == ~open", "StaysShut == ~open /\\ depth \\in 0..3")
    assert cli("hunt", vault).status == 1
    edit(vault / "Vault.tla", "depth < Depth", "depth + 1 \\in 1..Depth")
    run = cli("hunt", vault, "--json")
    assert run.result["sampled"] and run.result["depth"] <= 3


def test_a_depth_that_is_assumed_to_be_small_is_not_lifted(cli, vault):
    edit(vault / "Vault.tla", "Init ==", "ASSUME Depth < 9\n\nInit ==")
    run = cli("check", vault, "--hunt", 5)
    assert run.status == 0 and "not lifted" in run.stdout


def test_a_hunt_that_fills_its_heap_goes_on(vault, monkeypatch):
    made = "[n \\in 1..400 |-> <<(31 * old + digit + n) % 1000003>>]"
    module = vault / "Vault.tla"
    edit(module, "    depth\n\n", "    depth,\n    scratches\n\n")
    edit(module, "Init == ", "Init == scratches = <<<<1>>>> /\\ ")
    edit(module, "Dial(digit) ==\n", f"Wear(old, digit) == {made}\nDial(digit) ==\n")
    edit(module, "UNCHANGED open", "UNCHANGED open /\\ scratches' = Wear(scratches[1][1], digit)")
    edit(module, "UNCHANGED matched", "UNCHANGED <<matched, scratches>>")
    monkeypatch.setenv("REALMCHECK_HEAP", "96m")
    assert report_of(Quarry(load_model(vault)), 5000).states > 100


def test_a_race_is_found_among_all_commands(cli):
    run = cli("hunt", "rmm-locks", "--without", "keep_rd_while_mapping", "--json", "--seconds", 600)
    assert run.status == 1 and run.result["verdict"] == "violated"


@pytest.mark.parametrize(
    ("model", "safeguard"),
    [
        # A dozen steps, of honest routines in another order.
        ("rmm2-devices", "unlock_only_unmapped"),
        # A call that will be refused takes two locks in the wrong order.
        ("rmm2-device-locks", "check_each_lock_at_once"),
    ],
)
def test_a_long_attack_is_found_with_no_hint(model, safeguard):
    assert report_of(Quarry(MODELS[model], [safeguard]), 120_000).broken


def test_a_find_is_confirmed_though_the_flaw_leaves_other_steps_without_a_value(cli):
    """Once its Realm is gone, a REC's calls have none."""
    narrow = "From=emptied", "Granules=8", "Spares=2", "RootLevel=2", "AuxCount=0", "Numbered=false"
    settings = [word for bound in narrow for word in ("--set", bound)]
    run = cli("hunt", "rmm", "--without", "recs_keep_realm_live", *settings)
    assert run.status == 1 and "REALM_DESTROY" in run.stdout


def test_what_the_closures_lack_is_run_by_tlc_s_evaluator(cli, flawed):
    edit(flawed / "Vault.tla", "Sequences,", "Sequences, Bags,")
    edit(flawed / "Vault.tla", "0..9", "BagToSet(SetToBag(0..9))")
    assert cli("hunt", flawed, "--json").result["invariant"] == "StaysShut"


def test_a_seed_gives_the_same_find():
    quarry = Quarry(MODELS["portal"], ["keep_smmu_tables"])
    first, second = report_of(quarry), report_of(quarry)
    assert first.broken and (first.trail, first.states) == (second.trail, second.states)


def test_a_trace_that_tlc_does_not_have_is_no_find(flawed):
    quarry = Quarry(load_model(flawed))
    trail, [row] = report_of(quarry).trail, quarry.grounds
    assert confirmation.confirmed(row, trail, "StaysShut").violated == "StaysShut"
    forged = Step(trail[-1].label, trail[1].state | {"open": True, "depth": 2})
    for wrong in ([*trail[:2], forged], trail[:-1]):
        with pytest.raises(confirmation.Unconfirmed):
            confirmation.confirmed(row, wrong, "StaysShut")


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_no_safeguard_changes_where_a_model_is_hunted(model):
    manifest = model.manifest
    grounds = [row.bounds for row in Quarry(model).grounds]
    for name in manifest.safeguards:
        assert [row.bounds for row in Quarry(model, [name]).grounds] == grounds
    for bounds in grounds:
        assert all(bounds[limit] == UNLIMITED for limit in Quarry(model).limits)
        assert manifest.actions_under(bounds) == manifest.actions_under(manifest.bounds)


def test_mutate_tells_which_faults_the_checks_catch_and_which_the_hunt(cli, vault):
    run = cli("mutate", vault, "Pull", "Backdoor", "--json", "--seconds", 3)
    fates = {m["mutant"].split(": ")[1]: m for m in run.json["mutants"]}
    key = 'Backdoor \\/ ~On("ask_for_key")'
    [deep] = [m for name, m in fates.items() if name.strip("(").startswith(key)]
    assert (deep["fate"], deep["checks"], deep["hunt"]) == ("killed", None, "StaysShut")
    assert any(m["checks"] == m["hunt"] == "StaysShut" for m in fates.values())
    assert fates["Backdoor -> FALSE"]["fate"] == "survived" and run.status == 1


def test_a_mutant_whose_step_has_no_value_is_stopped(cli, vault):
    edit(vault / "manifest.toml", "Depth = 3", "Depth = 14")
    run = cli("mutate", vault, "matched < Len(Combination) ->", "Backdoor -> ", "--json")
    assert [mutant["fate"] for mutant in run.json["mutants"]] == ["stopped", "stopped", "survived"]


def test_mutate_refuses_a_model_that_fails_as_it_is(cli, flawed):
    run = cli("mutate", flawed, "--sample", 1)
    assert run.status == 3 and "no fault seeded" in run.stderr


def test_repin_rewrites_the_pin_alone_and_shows_it(cli, vault):
    manifest = vault / "manifest.toml"
    edit(manifest, "Depth = 3", "Depth = 4")
    stale = b"\xef\xbb\xbf" + manifest.read_bytes().replace(b"\n", b"\r\n")
    manifest.write_bytes(stale)
    assert cli("repin", vault, "--dry-run").status == 1 and manifest.read_bytes() == stale
    run = cli("repin", vault)
    assert run.status == 0 and "+distinct_states = 15" in run.stdout
    assert manifest.read_bytes() == stale.replace(b"= 10", b"= 15")
    assert cli("check", vault).status == 0


def test_repin_finds_nothing_to_do_where_checks_lie_apart(cli, vault):
    more = '\n[[hunts]]\nabout = "Between"\n\n[[checks]]\nname = "vault-again"\n'
    (vault / "manifest.toml").write_text((vault / "manifest.toml").read_text() + more)
    assert cli("repin", vault, "--dry-run").status == 0


def test_repin_leaves_a_check_that_has_the_wrong_verdict(cli, flawed):
    edit(flawed / "manifest.toml", "Depth = 3", "Depth = 13")
    before = (flawed / "manifest.toml").read_text()
    assert cli("repin", flawed).status == 1 and (flawed / "manifest.toml").read_text() == before


def test_bench_puts_the_hunt_beside_tlc_and_random_walks(cli, turnstile):
    run = cli("bench", "--only", "hunt", "--model", turnstile, "--seconds", 30, "--json")
    found = {name: count for name, count in run.json["figures"].items() if name.endswith("found")}
    assert len(found) == 4 and set(found.values()) == {1}
