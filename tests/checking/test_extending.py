"""`new`, and what keeps a user's model from passing idly."""

import re

import pytest
from conftest import edit

from realmcheck import paths
from realmcheck.checking import selection
from realmcheck.checking.run import Settings, run_row
from realmcheck.checking.scaffold.extension import write_extension
from realmcheck.design.catalogue import load_model, shipped_models
from realmcheck.engines.tla import diagnosis, stepper
from realmcheck.engines.tla.modules import operators_in
from realmcheck.errors import BadFile
from realmcheck.explore import files
from realmcheck.explore.session import Session
from realmcheck.views.story import tell

MODELS = shipped_models()


def test_every_operator_that_the_page_lists_is_there():
    page = (paths.PROJECT / "docs" / "extending.md").read_text()
    table = page.partition("## What an extension may rely on")[2].partition("\n## ")[0]
    listed = set(re.findall(r"`(?:IF .* THEN )?([A-Z][a-z]\w*)", table))
    defined = operators_in(MODELS["rmm"].library.reached(["SimRmm", "RmmProof"]))
    defined |= {"Pas", "Ipas", "Levels", "RmmProof"}
    assert len(listed) > 40 and listed <= defined


@pytest.mark.parametrize("base", MODELS)
def test_an_extension_of_any_model_has_the_attack_of_its_example(base, tmp_path):
    write_extension(tmp_path, MODELS[base])
    assert load_model(tmp_path).manifest.invariants.keys() > MODELS[base].manifest.invariants.keys()
    [row] = selection.attack_rows([str(tmp_path)], [])
    result = run_row(row, Settings(tmp_path / "out"), print)
    assert (result.verdict, result.invariant) == ("violated", "DumpIsSafe"), result.reason
    story = tell(result.counterexample, row.model)
    assert ". CRASH_DUMP(" in story and not set("[{<") & set(story), story
    with Session() as session:
        files.load(session, result.trace, [row.model])
        assert session.here.step.label["action"] == "CRASH_DUMP" and session.moves()


def test_new_overwrites_nothing_and_knows_its_models(cli, tmp_path):
    assert cli("new", "a b/rmm", "--from", "portal", "--json").json["files"]
    folder = tmp_path / "a b" / "rmm"
    assert load_model(folder).name == "my-rmm"
    (folder / "Extension.tla").unlink()
    again = cli("new", folder)
    assert again.status == 2 and "manifest.toml exists already" in again.stderr
    assert [file.name for file in folder.iterdir()] == ["manifest.toml"]
    misspelt = cli("new", "other", "--from", "rnm")
    assert misspelt.status == 2 and "did you mean rmm" in misspelt.stderr
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('extends = "rmm"', 'extends = "rnm"', ":4: unknown model 'rnm'; did you mean rmm"),
        ('["CRASH_DUMP"]', '"CRASH_DUMP"', ":10: actions: Input should be a valid list"),
        ("bounds.Depth", "bounds.Dept", "did you mean Depth"),
    ],
)
def test_a_wrong_extension_gets_its_line_and_cause(tmp_path, old, new, complaint):
    write_extension(tmp_path, MODELS["rmm"])
    edit(tmp_path / "manifest.toml", old, new)
    with pytest.raises(BadFile, match=complaint):
        load_model(tmp_path)


def test_an_unsound_construct_is_found_in_a_local_definition(turnstile):
    (turnstile / "Prices.tla").write_text(
        "---- MODULE Prices ----\nEXTENDS TLC\n"
        "LOCAL Table == TLCEval([a \\in {1} |->\n    [b \\in {1} |-> 1]])\n"
        "Price == Table[1][1]\n====\n"
    )
    edit(turnstile / "Turnstile.tla", "Toolkit", "Toolkit, Prices")
    instance = load_model(turnstile).rows[0].instance()
    with stepper.started(instance) as model:
        doubt = diagnosis.doubt(instance, model.unsound_constructs(), [])
    assert doubt.startswith(f"{turnstile}/Prices.tla:4 has a function constructor outside TLCEval")
    assert "write TLCEval(" in doubt and "\n" not in doubt
