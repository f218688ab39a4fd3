import pytest

from realmcheck.cli.mutate import figures_of
from realmcheck.errors import BadInput
from realmcheck.testing.mutation.mutants import mutants_of
from realmcheck.testing.mutation.score import Fate, all_mutants, chosen_mutants, equivalents, fates


def test_each_operator_changes_only_its_own_text(tmp_path):
    file = tmp_path / "a.c"
    file.write_text(
        "int f(int a) { if (a < 1 /* b < 2 */ || g(a)) unlock(a); return RMI_SUCCESS; }"
    )
    assert {mutant.applied().decode()[15:-2] for mutant in mutants_of(file)} == {
        "if (0) unlock(a); return RMI_SUCCESS;",
        "if (0 /* b < 2 */ || g(a)) unlock(a); return RMI_SUCCESS;",
        "if (a < 1 /* b < 2 */ || 0) unlock(a); return RMI_SUCCESS;",
        "if (a <= 1 /* b < 2 */ || g(a)) unlock(a); return RMI_SUCCESS;",
        "if (a >= 1 /* b < 2 */ || g(a)) unlock(a); return RMI_SUCCESS;",
        "if (a < 1 /* b < 2 */ || g(a)) ; return RMI_SUCCESS;",
        "if (a < 1 /* b < 2 */ || g(a)) unlock(a); return RMI_ERROR_INPUT;",
    }


def test_a_sample_follows_from_its_seed():
    assert chosen_mutants(20, 1, []) == chosen_mutants(20, 1, []) != chosen_mutants(20, 2, [])
    with pytest.raises(BadInput, match="nonesuch"):
        chosen_mutants(None, 0, ["nonesuch"])


def test_each_argued_equivalent_is_a_mutant():
    assert not equivalents().keys() - {mutant.name for mutant in all_mutants()}


def test_only_a_refused_log_is_a_kill():
    """The first mutant changes logs too, but between two errors that are not ordered."""
    names = [
        "init_ripas: top <= base -> top < base",
        "rmi_realm_destroy: vmid_release",
    ]
    results = list(fates(chosen_mutants(None, 0, names), lambda _: None))
    assert [result.fate for result in results] == ["survived", "killed"]
    assert "REALM_CREATE" in results[1].reason


def test_a_survivor_lowers_the_score_and_an_equivalent_only_the_raw_one():
    kinds = ["killed"] * 3 + ["survived", "equivalent", "does not compile"]
    figures = figures_of([Fate(mutant="m", operator="o", line=1, fate=kind) for kind in kinds])
    assert (figures["percent_of_compiled"], figures["percent_of_not_equivalent"]) == (60, 75)
