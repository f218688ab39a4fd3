"""A console capture gives the events of its log, and a damaged one is never lost in silence."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from realmcheck import paths
from realmcheck.errors import BadFile
from realmcheck.formats import log
from realmcheck.formats.captures import Omissions

LOG = paths.PROJECT / "traces/regressions/tf-rmm/rel0-unaligned-root-tables.jsonl"
LINES = LOG.read_text().splitlines()
PREFIXES = [
    "",
    "[   12.000345] ",
    "CPU3: ",
    "2027-01-01T10:00:00Z [cpu 1] ",
    "\x1b[32mINFO\x1b[0m ",
]
MESSAGES = [
    "NOTICE:  BL31: v2.12(release)",
    "\0\0\ufffd\ufffdBooting RMM",
    "{1}[Hardware Error]: event severity: corrected",
    'Machine model: "FVP Base"',
    "[    0.000000] x0 : 0000000000000000",
]


def read(path):
    omitted = Omissions()
    with log.opened(path, omitted) as (header, events):
        return (header, [event for _, event in events]), omitted


@pytest.fixture(scope="module")
def captured(tmp_path_factory):
    path = tmp_path_factory.mktemp("captures") / "console.txt"

    def run(lines):
        path.write_text("\r\n".join(lines))
        return read(path)

    return run


@given(st.data())
def test_prefixes_and_messages_change_no_event(captured, data):
    prefix = data.draw(st.sampled_from(PREFIXES))
    lines = [prefix + line for line in LINES]
    messages = data.draw(st.lists(st.sampled_from(MESSAGES), max_size=6))
    for message in messages:
        lines.insert(data.draw(st.integers(0, len(lines))), message)
    assert captured(lines) == (read(LOG)[0], Omissions(len(messages)))


@pytest.mark.parametrize("prefix", PREFIXES[:2])
def test_an_event_that_is_damaged_anywhere_is_refused(captured, prefix):
    fault = json.dumps({"event": "read", "pa": "0x80000000", "fault": True})
    for event in (LINES[-1], fault):
        for cut in range(1, len(event) - 1):
            head, tail = prefix + event[:cut], event[cut:]
            for damaged in ([head], [prefix + tail], [head + MESSAGES[0], tail], [head + event]):
                with pytest.raises(BadFile, match=r":[34]: "):
                    captured([*LINES[:2], *damaged, *LINES[2:]])


@pytest.mark.parametrize("prefix", PREFIXES[:2])
def test_a_last_line_may_be_cut_anywhere(captured, prefix):
    last = json.dumps({"event": "read", "pa": "0x80000000", "cpu": -1, "fault": True})
    for cut in range(1, len(last)):
        assert captured([*LINES, prefix + last[:cut]]) == (
            read(LOG)[0],
            Omissions(0, len(LINES) + 1),
        )


def test_a_compressed_log_is_read_whole_or_refused(tmp_path):
    path = tmp_path / "run.jsonl.gz"
    path.write_bytes(gzip.compress(LOG.read_bytes()))
    assert read(path) == read(LOG)
    for broken in (path.read_bytes()[:-20], LOG.read_bytes()):
        path.write_bytes(broken)
        with pytest.raises(BadFile, match="cannot be read to its end"):
            read(path)


def test_validate_says_what_it_passed_over(cli, tmp_path):
    lines = [MESSAGES[0], *(PREFIXES[1] + line for line in LINES[:-1]), MESSAGES[2], LINES[-1][:30]]
    (tmp_path / "console.txt").write_text("\n".join(lines))
    (tmp_path / "whole.txt").write_text("\n".join([*lines[:-1], LINES[-1]]))
    cut, whole = cli("validate", "console.txt", "whole.txt", "--json").json["results"]
    assert (cut["passed_over"], cut["cut_line"]) == (2, len(lines))
    assert (whole["verdict"], whole["line"]) == ("diverges", len(lines))
