import pytest
from conftest import lines

from realmcheck.errors import BadFile
from realmcheck.formats.captures import MAX_LINE

DELEGATE = {"event": "call", "cpu": 0, "x": ["0xc4000151", "0x80003000"]}
SUCCESS = {"event": "return", "cpu": 0, "x": [0]}
REFUSAL = {"event": "return", "cpu": 0, "x": [1]}


def test_logs_of_tf_rmm_get_their_known_results(cli, recorded_logs):
    files = sorted(recorded_logs.glob("*.jsonl"))
    run = cli("validate", *files, "--allow", "tf-rmm", "--json")
    assert run.status == 1
    for file, result in zip(files, run.json["results"], strict=True):
        last_line = len(file.read_text().splitlines())
        expected = ("diverges", last_line) if ".bad" in file.name else ("conforms", None)
        assert (result["verdict"], result.get("line")) == expected, file.name


def test_a_divergence_names_the_call_the_allowed_result_the_reason_and_the_result(judged):
    divergence, _ = judged(DELEGATE, SUCCESS, DELEGATE, SUCCESS)
    assert divergence.line == 5
    for part in ("GRANULE_DELEGATE(pa=0x80003000)", "ERROR_INPUT", "gran_state", "returns SUCCESS"):
        assert part in divergence.explanation


@pytest.mark.parametrize("address", [0x80003008, 0x80003000 | 1 << 42, 0x80003000 | 1 << 63, 0])
def test_lifting_keeps_the_bits_that_make_an_address_wrong(judged, address):
    call = DELEGATE | {"x": [0xC4000151, address]}
    assert judged(call, REFUSAL)[0] is None
    assert judged(call, SUCCESS)[0].line == 3


def test_the_host_cannot_read_a_delegated_granule(judged):
    read = {"event": "read", "pa": "0x80003ff8"}
    assert judged(DELEGATE, SUCCESS, read | {"fault": True})[0] is None
    assert judged(DELEGATE, SUCCESS, read | {"value": 0})[0].line == 4


@pytest.mark.parametrize("events", [[DELEGATE], [{**DELEGATE, "x": [0xC4000165, 0]}, SUCCESS]])
def test_what_is_left_out_goes_unjudged_in_a_recording_and_diverges_in_a_replay(judged, events):
    divergence, tally = judged(*events)
    assert (divergence, tally.unjudged) == (None, 1)
    assert judged(*events, complete=True)[0] is not None


@pytest.mark.parametrize("failure", ["crash", "hang"])
def test_a_crash_or_a_hang_diverges(judged, failure):
    divergence, _ = judged(DELEGATE, {"event": failure, "cpu": 0})
    assert divergence.line == 3 and f"a {failure}" in divergence.explanation


@pytest.mark.parametrize(
    ("events", "complaint"),
    [
        ([SUCCESS], ":2: `return` on CPU 0 answers no call"),
        ([DELEGATE, DELEGATE], ":3: CPU 0 has had no answer to line 2"),
        ([{"event": "cal"}], ":2: unknown event 'cal'; did you mean call"),
        (['{"event":"call","cpu":0,"x":["0xc4', DELEGATE], ":2: the line is cut off"),
        ([DELEGATE | {"x": ["12"]}], ":2: x.0: a 64-bit value is an integer or a hex string"),
        ([DELEGATE | {"x": [2**64]}], ":2: x.0: a 64-bit value"),
        ([DELEGATE, SUCCESS | {"x": []}], ":3: `return` needs `x`"),
        ([{"event": "irq", "cpu": 0}], ":2: `irq` on CPU 0, where no Realm runs"),
        ([{"event": "read", "pa": 4}], ":2: an access is 8 aligned bytes"),
        ([DELEGATE | {"note": "x" * MAX_LINE}], ":2: the line is longer than"),
    ],
)
def test_a_broken_log_gets_its_line_and_cause(judged, events, complaint):
    with pytest.raises(BadFile, match=complaint):
        judged(*events)


@pytest.mark.parametrize(
    ("header", "complaint"),
    [
        ("", ":1: the header is missing"),
        (DELEGATE, ":1: the header is missing"),
        ({"log": "realmcheck/2"}, ":1: log version realmcheck/2 is unknown"),
        ({"log": "realmcheck/1", "memory": [{"base": 0, "size": 4096}]}, "no calls"),
    ],
)
def test_a_log_that_shows_nothing_exits_2(cli, header, complaint):
    run = cli("validate", "-", stdin=lines(header))
    assert run.status == 2 and complaint in run.stderr


def test_a_log_as_windows_saves_it_gets_the_same_verdict(cli, reference):
    text = lines(reference.header.json_line(), "", DELEGATE, SUCCESS, DELEGATE, SUCCESS).rstrip()
    run = cli("validate", "-", "--json", stdin="\ufeff" + text.replace("\n", "\r\n"))
    assert (run.status, run.result["line"]) == (1, 6)


def test_a_broken_log_does_not_cost_the_others_their_verdicts(cli, reference, tmp_path):
    (tmp_path / "good.jsonl").write_text(lines(reference.header.json_line(), DELEGATE, SUCCESS))
    run = cli("validate", "missing.jsonl", "good.jsonl", "--json")
    assert run.status == 2
    assert [result["verdict"] for result in run.json["results"]] == ["undecided", "conforms"]
