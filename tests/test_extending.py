"""`new`, the walk-through of docs/extending.md, and what keeps a user's model from passing idly."""

import re
import shlex

import pytest
from conftest import edit

from realmcheck import paths
from realmcheck.checks import selection
from realmcheck.checks.catalogue import load_model, shipped_models
from realmcheck.checks.run import Settings, run_row
from realmcheck.engines import diagnosis, stepper
from realmcheck.errors import BadFile
from realmcheck.explore import files
from realmcheck.explore.session import Session
from realmcheck.scaffold.extension import write_extension
from realmcheck.views.story import tell

MODELS = shipped_models()


def apply_diff(folder, diff):
    for name, body in re.findall(r"(?ms)^--- (\S+)\n(.*?)(?=^--- |\Z)", diff):
        sides = [
            "".join(f"{line[1:]}\n" for line in body.splitlines() if not line.startswith(other))
            for other in "+-"
        ]
        edit(folder / name, *sides)


def test_the_walk_through_does_what_its_page_says(cli, tmp_path):
    page = (paths.PROJECT / "docs" / "extending.md").read_text()
    statuses = []
    for kind, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page):
        if kind == "tla":
            (tmp_path / "pinning" / "Extension.tla").write_text(block)
        elif kind == "diff":
            apply_diff(tmp_path, block)
        else:
            command, *shown = block.splitlines()
            run = cli(*shlex.split(command.removeprefix("$ realmcheck ")))
            assert [line for line in shown if line not in run.stdout] == [], run.stdout + run.stderr
            statuses.append(run.status)
    assert statuses == [0, 1, 0]


@pytest.mark.parametrize("base", MODELS)
def test_an_extension_of_any_model_has_the_attack_of_its_example(base, tmp_path):
    write_extension(tmp_path, MODELS[base])
    assert load_model(tmp_path).manifest.invariants.keys() > MODELS[base].manifest.invariants.keys()
    [row] = selection.attack_rows([str(tmp_path)], [])
    result = run_row(row, Settings(tmp_path / "out"), print)
    assert (result.verdict, result.invariant) == ("violated", "DumpIsSafe"), result.reason
    story = tell(result.counterexample)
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
