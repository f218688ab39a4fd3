"""No option loses a file."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from realmcheck import paths
from realmcheck.formats.output import write_whole

LOG = paths.PROJECT / "traces/regressions/tf-rmm/rel0-unaligned-root-tables.jsonl"
ATTACK = paths.PROJECT / "traces/attacks/unique_vmid.itf.json"


@pytest.mark.parametrize(
    "command",
    [
        "validate --junit a.jsonl b.jsonl",
        "validate --junit notes.xml b.jsonl",
        "validate --junit empty empty",
        "replay --junit a.jsonl b.jsonl",
        "replay --write-known a.jsonl b.jsonl",
        "replay --write-known new --junit new b.jsonl",
        "replay --record a.jsonl a.jsonl",
        "replay --record a.jsonl b.jsonl notes.jsonl",
        "replay --record notes.jsonl b.jsonl",
        "replay --record . a.jsonl",
        "fuzz --add-known a.jsonl",
    ],
)
def test_an_input_or_a_file_of_another_kind_is_not_overwritten(command, cli, tmp_path):
    files = {"a.jsonl": LOG.read_text(), "b.jsonl": LOG.read_text(), "empty": ""}
    files |= {"notes.xml": "<notes/>", "notes.jsonl": '{"note":1}'}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert cli(*command.split()).status == 2
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_a_file_of_the_same_kind_is_replaced(cli, tmp_path):
    shutil.copy(LOG, tmp_path / "run.jsonl")
    options = "--junit", "report.xml", "--write-known", "known.json", "--record", "run.jsonl"
    assert [cli("replay", ATTACK, *options).status for _ in range(2)] == [0, 0]
    assert (tmp_path / "run.jsonl").read_text() != LOG.read_text()


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def half_written(path, contents):
        with path.open("wb") as stream:
            stream.write(contents[:1])
        raise OSError(28, "No space left on device")

    file = tmp_path / "known.json"
    file.write_text("old")
    monkeypatch.setattr(Path, "write_bytes", half_written)
    with pytest.raises(OSError, match=r"known\.json"):
        write_whole(file, b"new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_link_a_mode_and_a_pipe_stay_what_they_are(tmp_path):
    file, link, pipe = tmp_path / "file", tmp_path / "link", tmp_path / "pipe"
    file.touch(0o600)
    link.symlink_to(file)
    write_whole(link, b"new")
    assert (link.is_symlink(), file.read_text(), stat.S_IMODE(file.stat().st_mode)) == (
        True,
        "new",
        0o600,
    )
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, b"new")
        assert reader.read() == b"new"
