"""That `opencca` is held against the text of `rmm`, and that its page tells real stories."""

import shutil
from pathlib import Path

from conftest import edit, story_of

from realmcheck import paths
from realmcheck.checking.run import Settings, run_row
from realmcheck.design.catalogue import load_model, shipped_models
from realmcheck.formats.itf import read_trace

OPENCCA, RMM = shipped_models()["opencca"], shipped_models()["rmm"]


def test_the_board_is_given_every_call_of_rmm():
    assert OPENCCA.manifest.bounds["Issued"] == RMM.manifest.bounds["Issued"]


def test_refinement_fails_if_rmm_comes_to_rely_on_the_gpt_check_elsewhere(tmp_path):
    folder = shutil.copytree(OPENCCA.folder, tmp_path / "opencca")
    edit(
        Path(shutil.copy(RMM.folder / "RealmCommands.tla", folder)),
        "NotNew(realm)), NoResults,",
        'NotNew(realm) \\union Input(Accessible(m, call.rd, "ns"), "rd_pas")), NoResults,',
    )
    result = run_row(load_model(folder).rows[0], Settings(tmp_path), print)
    assert (result.verdict, result.invariant) == ("violated", "RefinesRmm")
    assert "That is a refusal (rd_pas), where `rmm` gives success" in story_of(
        result.counterexample
    )


def test_the_page_s_stories_are_the_real_ones():
    page = (paths.PROJECT / "docs" / "opencca.md").read_text()
    for name in ("opencca-hostile-host", "host_separates_vmids"):
        story = story_of(read_trace(paths.PROJECT / "traces" / "attacks" / f"{name}.itf.json"))
        assert story[story.index("    1. ") :] in page
