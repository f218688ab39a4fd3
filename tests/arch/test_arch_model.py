"""The Sail model's builds, and the guards around its proofs and vectors."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import edit

from realmcheck import paths
from realmcheck.arch import tools
from realmcheck.arch.c_build import Compiled, c_build
from realmcheck.arch.model import (
    Decision,
    GpcQuery,
    GpcResult,
    Hardware,
    Model,
    Stage1Query,
    Stage1Result,
    flattened,
    page,
)
from realmcheck.arch.solving import isla, prove, sampling, vectors
from realmcheck.arch.source import CLAIMS, MODEL, Source
from realmcheck.arch.stored import current_vectors
from realmcheck.engines.c import STRICT
from realmcheck.errors import BadFile, BadInput, Undecided
from realmcheck.formats import vectors as stored

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(scope="module")
def model():
    return Model()


def test_sail_is_formatted(tmp_path):
    for file in Source(MODEL, CLAIMS).files:
        copy = Path(shutil.copy(file, tmp_path))
        settings = ["--sail-config", MODEL.with_name("format.json")]
        subprocess.run([*tools.debian_sail(), *settings, "--fmt", copy], cwd=tmp_path, check=True)
        assert copy.read_text() == file.read_text(), f"run `sail --fmt` on {file}"


def test_the_driver_passes_clippy_and_rustfmt_which_can_fail(tmp_path, monkeypatch):
    isla.lint()
    copy = Path(shutil.copytree(isla.DRIVER, tmp_path / "isla"))
    monkeypatch.setattr(isla, "DRIVER", copy)
    edit(copy / "src/main.rs", "pairs.len() != inputs.len()", "pairs.len() == 0")
    with pytest.raises(Undecided, match="len_zero"):
        isla.lint()
    edit(copy / "src/nearest.rs", "fn ", "fn  ")
    with pytest.raises(Undecided, match="format"):
        isla.lint()


def test_every_sail_file_is_part_of_the_model_or_its_properties():
    written = {*MODEL.parent.glob("*.sail"), *paths.INVARIANTS.glob("*.sail")}
    source = Source(MODEL, CLAIMS)
    assert set(source.files) == written
    properties = prove.properties(source)
    assert len(properties) >= 15
    assert all("\nTwin: " in function.comment for function in properties.values())


def test_a_property_in_an_unknown_form_is_not_passed_over(tmp_path):
    file = tmp_path / "claims.sail"
    file.write_text("val hidden : bool -> Claim\nfunction hidden(twin) = claim(true, false)\n")
    with pytest.raises(BadInput, match="function hidden"):
        Source(file)


def test_the_records_mirror_the_structs():
    source = Source()
    for record in (Hardware, GpcQuery, GpcResult, Stage1Query, Stage1Result, Decision):
        leaves = source.leaves([("it", record.__name__)])
        assert [leaf.name for leaf in leaves] == [f"it.{name}" for name in record._fields]


def test_the_c_build_confirms_every_stored_vector(model):
    for file in current_vectors(model.compiled.source):
        for vector in file.all:
            found = model.compiled[file.function].by_name(vector.input)
            assert vector.result.items() <= found.items(), vector.name


def test_the_vectors_reach_every_rule_and_verdict():
    source = Source()
    for file, field in zip(current_vectors(source), ("rule", "verdict", "ending"), strict=True):
        [leaf] = [leaf for leaf in source.outputs(file.function) if leaf.name == f"result.{field}"]
        on_paths = {v.result[field] for v in file.others if v.name.startswith("path-")}
        assert on_paths == set(leaf.members)


def test_a_walk_reads_where_the_geometry_says(model):
    memory = {0x4100_0010: 0x4110_0003, 0x4110_0008: 0x9999_9999_9999_B999}
    query = GpcQuery(pa=0x8001_3FFF)
    assert model.walk(query, "Realm", "PasRealm", memory.get).passes
    assert model.walk(query, "Root", "PasNonSecure", memory.get).fault == "ProtectionFault"
    elsewhere = model.walk(query._replace(pa=0x8002_3000), "Realm", "PasRealm", memory.get)
    assert (elsewhere.fault, elsewhere.level) == ("ExternalAbort", 1)


def test_page_spreads_its_indexes(model):
    for index in range(16):
        result = model.stage1(Stage1Query(descriptor=page(index, index % 8)))
        assert (result.pi_index, result.po_index) == (index, index % 8)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("in_window", 0, 1 << 64), "no bits\\(64\\)"),
        (("in_window", 0, -1), "no bits"),
        (("in_window", 0), "takes gpcbw, pa"),
        (("own_space", "realm"), "did you mean Realm"),
        (("in_widow", 0, 0), "did you mean in_window"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_not_cut(model, arguments, cause):
    with pytest.raises(BadInput, match=cause):
        model.call(*arguments)


def test_c_firmware_can_link_the_model(tmp_path):
    build = c_build()
    command = [os.environ.get("CC", "cc"), *STRICT, f"-I{build.include}", DATA / "sail_user.c"]
    subprocess.run([*command, build.object, "-o", tmp_path / "user"], check=True)
    assert subprocess.check_output([tmp_path / "user"], text=True) == "1 0 1 0\n"


@pytest.fixture(scope="module")
def doubtful():
    return Source(MODEL.with_name("prelude.sail"), DATA / "doubtful.sail")


def test_a_proof_counts_only_if_it_could_have_failed(doubtful):
    found = {result.name: result for result in prove.prove(source=doubtful)}
    assert {name: result.verdict for name, result in found.items()} == {
        "is_true": "holds",
        "is_false_once": "violated",
        "is_vacuous": "undecided",
        "has_a_true_twin": "undecided",
    }
    assert found["is_false_once"].refuted_by == {"value": "0x123456789abcdef"}
    assert "premise" in found["is_vacuous"].reason
    assert "twin" in found["has_a_true_twin"].reason


def test_the_c_build_catches_what_a_wrong_proof_would_let_through(doubtful):
    """A counterexample lies one bit from the seed, as when a back end mistreats one case."""
    run = Compiled(doubtful)["is_false_once"]
    sampled = sampling.sample(run, [{"value": 0x0123_4567_89AB_CDEE}])
    assert sampled.counterexample == {"value": 0x0123_4567_89AB_CDEF}


def test_z3_without_an_answer_is_no_proof(doubtful, tmp_path, monkeypatch):
    prove.prove(["is_true"], source=doubtful)
    fake = tmp_path / "z3"
    fake.write_text('#!/bin/sh\n[ "$1" = --version ] && echo 4.15.4 || echo unknown\n')
    fake.chmod(0o755)
    monkeypatch.setenv("REALMCHECK_Z3", str(fake))
    [result] = prove.prove(["is_true"], source=doubtful)
    assert result.verdict == "undecided" and "unknown" in result.reason


def test_isla_finds_each_path_and_replaces_an_input_that_left_its_own():
    source, typical = Source(), flattened(level1=0x191)
    found = isla.paths_of(source, "contiguous_bits", typical)
    expected = {0x591: 0, 0x191: 21, 0x291: 25, 0x391: 29, 0x091: 0}
    assert {given["level1"]: result["result"] for given, result in found} == expected
    others = [{"level1": given["level1"] ^ 0xF0} for given, _ in found]
    assert [
        given for given, _ in isla.paths_of(source, "contiguous_bits", typical, others)
    ] == others
    assert isla.paths_of(source, "contiguous_bits", typical, [{"level1": 0x191}] * 5) == found


def test_a_changed_result_makes_the_vectors_out_of_date(tmp_path):
    copy = Path(shutil.copy(stored.file_of("stage1"), tmp_path))
    edit(copy, '"verdict":"DirtyFault"', '"verdict":"BaseFault"')
    [result] = vectors.make("stage1", tmp_path, lambda _: None, check=True)
    assert result.verdict == "diverges" and "out of date" in result.reason


def test_vectors_of_another_model_are_not_used(tmp_path):
    folder = Path(shutil.copytree(MODEL.parent, tmp_path / "sail"))
    edit(folder / "rights.sail", "0b1001 => READ | GCS", "0b1001 => GCS")
    with pytest.raises(Undecided, match="arch vectors --update"):
        current_vectors(Source(folder / MODEL.name))


@pytest.mark.parametrize(
    ("line", "cause"),
    [("{", "not a vector"), ('{"name":"x"}', "'input' is missing"), ("[]", "not a vector")],
)
def test_a_broken_vector_is_named_by_its_line(tmp_path, line, cause):
    file = tmp_path / "gpc.jsonl"
    file.write_text(stored.file_of("gpc").read_text().splitlines()[0] + f"\n{line}\n")
    with pytest.raises(BadFile, match=f":2: .*{cause}"):
        stored.read_vectors(file)
