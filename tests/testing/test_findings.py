"""What a CI job relies on: causes, minimal traces, --known, --junit and --record."""

import json
import shutil
from xml.etree import ElementTree

import pytest
from conftest import generated, suites_for

from realmcheck import paths
from realmcheck.errors import BadFile
from realmcheck.formats.log import Event
from realmcheck.formats.results import Result
from realmcheck.judging.judge import Tally
from realmcheck.targets.target import Target
from realmcheck.testing.replay import Options, Replayer
from realmcheck.testing.scripts import script_of
from realmcheck.testing.triage import examination, hangs
from realmcheck.testing.triage.known import Known, known_from, read_known
from realmcheck.testing.trials import tried

ATTACKS = paths.PROJECT / "traces" / "attacks"
ATTACK = ATTACKS / "keep_vmid_when_refused.itf.json"

FREES_VMID = "rmm/v1_rmi_realm.c", "if (live) { /*", "if (live) { vmid_release(tree.vmid); /*"
ANY_TOP = "rmm/rmi_ripas.c", "if (top % GRANULE_SIZE != 0)", "if (false)"
# This one comes later in the very traces that ANY_TOP makes diverge.
WRONG_STATUS = "rmm/rmi_ripas.c", "size_valid */\n        return RMI_ERROR_INPUT", "*/ return 2"
# These two look alike: the Host reads a word that should have been wiped.
KEEPS_DATA = (
    "rmm/v1_rmi_data.c",
    "granule_retire(granule_lock(entry.pa, GRANULE_DATA));",
    "struct granule *g = granule_lock(entry.pa, GRANULE_DATA);"
    " g->state = GRANULE_DELEGATED; granule_unlock(g);",
)
KEEPS_REC = (
    "rmm/v1_rmi_rec.c",
    "granule_retire(granule);",
    "granule->state = GRANULE_DELEGATED; granule_unlock(granule);",
)
# This one shows in most traces, and many times in each.
WRONG_RIPAS = "rmm/rmi_rtt.c", "results[3] = entry.ripas;", "results[3] = entry.ripas ^ 1;"
# The call that has this one also has KEEPS_DATA.
WRONG_TOP = "rmm/v1_rmi_data.c", "*top = rtt_next_live(leaf, ipa);", "*top = 0;"
# These two have the same title and the same fingerprint.
ANY_HASH = "rmm/rmi_realm.c", "(hash == HASH_SHA_256 || hash == HASH_SHA_512)", "true"
ANY_BREAKPOINTS = "rmm/rmi_realm.c", " && breakpoints <= MAX_BREAKPOINTS", ""


@pytest.fixture
def replayed(faulty, judge, tmp_path):
    def run(faults, *names, known=None):
        options = Options(known=known)
        with Target("faulty", faulty(*faults)) as target:
            chosen = generated(target.header, tmp_path, *names)
            result = Replayer(target, judge, tmp_path, options).replay_file(chosen, print)
        if known:
            known.apply([result], target.header, whole=False)
        return result

    return run


def test_each_defect_is_one_entry_with_a_minimal_trace(faulty, judge, reference, tmp_path):
    chosen = generated(reference.header, tmp_path, "lifecycle-RTT_SET", "lifecycle-REALM_DESTROY")
    with Target("faulty", faulty(FREES_VMID, ANY_TOP)) as target:
        result = Replayer(target, judge, tmp_path).replay_file(chosen, print)
        assert sorted(finding.cause for finding in result.divergences) == [
            "REALM_CREATE with vmid_valid returns SUCCESS, after a refused REALM_DESTROY",
            "RTT_SET_RIPAS with top_gran_align returns SUCCESS",
        ]
        stimuli = script_of(result.trace, suites_for(target.header)).stimuli
        assert tried(target, judge, stimuli, Tally()).divergence.line == result.line
        for n in range(len(stimuli)):
            assert not tried(target, judge, stimuli[:n] + stimuli[n + 1 :], Tally()).divergence


def test_a_check_that_is_inverted_is_one_entry(replayed):
    inverted = "rmm/v1_rmi_rec.c", "!= REC_AUX_GRANULES) /* num", "== REC_AUX_GRANULES) /* num"
    [finding] = replayed([inverted], "lifecycle-REC_CREATE").divergences
    assert finding.cause == "REC_CREATE returns ERROR_INPUT"
    assert "REC_CREATE with num_aux returns SUCCESS" in finding.also


def test_a_wrong_result_is_one_entry_whether_or_not_the_call_succeeds(replayed):
    [finding] = replayed([WRONG_TOP], "lifecycle-DATA_DESTROY").divergences
    assert any(" with " in title for title in (finding.cause, *finding.also))


def test_a_cause_that_two_traces_meet_is_told_once(cli, faulty, tmp_path):
    twin = shutil.copy(ATTACK, tmp_path / "twin.itf.json")
    said = cli("replay", ATTACK, twin, "--target", faulty(FREES_VMID)).stdout
    assert said.count("allowed:") == 1 and said.count("as under") == 1


def test_a_command_that_keeps_hanging_is_left_out_and_hides_nothing(replayed, monkeypatch):
    monkeypatch.setattr(hangs, "_OF_ONE_COMMAND", 1)
    line = "results[3] = entry.ripas;"
    spins = "rmm/rmi_rtt.c", line, f"{line} for (volatile int on = 1; on;) {{}}"
    result = replayed([spins, ANY_TOP], "lifecycle-RTT_SET_RIPAS")
    by_cause = {finding.cause: finding for finding in result.divergences}
    assert by_cause.keys() == {
        "RTT_READ_ENTRY hangs",
        "RTT_SET_RIPAS with top_gran_align returns SUCCESS",
    }
    assert len(by_cause["RTT_READ_ENTRY hangs"].traces) == 1
    assert by_cause["RTT_READ_ENTRY hangs"].steps < 15
    assert result.undecided == ["RTT_READ_ENTRY keeps hanging, so it was left out of later traces"]


def test_a_target_that_falls_silent_is_still_told_what_was_left_out(judge):
    noted, read = hangs.Hangs(judge.dialect), Event(event="read", pa=0)
    for _ in range(3):
        noted.note(read, is_racing=False)
    assert noted.leaves_out(read)
    noted.is_mute = True
    silence, left_out = noted.doubts()
    assert "flush" in silence and "keeps hanging" in left_out


@pytest.mark.parametrize(
    ("old", "new", "traces", "mention"),
    [
        (ANY_TOP, WRONG_STATUS, "lifecycle-RTT_SET_RIPAS-inert", "size_valid"),
        (WRONG_STATUS, ANY_TOP, "lifecycle-RTT_SET_RIPAS-inert", "top_gran_align"),
        (KEEPS_DATA, KEEPS_REC, "lifecycle-end", "after REC_DESTROY"),
        (WRONG_TOP, KEEPS_DATA, "lifecycle-end", "after DATA_DESTROY"),
        (WRONG_RIPAS, KEEPS_REC, "lifecycle-RTT_", "after REC_DESTROY"),
        (ANY_HASH, ANY_BREAKPOINTS, "lifecycle-REALM_CREATE", "REALM_CREATE with params"),
    ],
)
def test_a_known_defect_hides_no_other(old, new, traces, mention, replayed, reference):
    known = known_from([replayed([old], traces)], reference.header, None)
    assert replayed([old], traces, known=known).exit_status == 0
    both = replayed([old, new], traces, known=known)
    assert both.exit_status == 1
    assert sum(mention in f.cause for f in both.divergences if not f.known) == 1
    assert all(f.trace.parent.name == ("known" if f.known else "minimal") for f in both.divergences)


def test_what_is_left_unexamined_is_undecided(replayed, reference, monkeypatch):
    traces = "lifecycle-RTT_SET_RIPAS-inert"
    known = known_from([replayed([ANY_TOP], traces)], reference.header, None)
    monkeypatch.setattr(examination, "_MOST_RUNS", 1)
    result = replayed([ANY_TOP], traces, known=known)
    assert result.exit_status == 3 and "were not examined" in result.undecided[0]


def test_a_file_without_places_accepts_by_fingerprint(replayed, reference):
    traces = "lifecycle-RTT_SET_RIPAS-inert"
    stored = known_from([replayed([ANY_TOP], traces)], reference.header, None).model_dump_json(
        exclude={"divergences": {"__all__": {"places"}}, "coverage": {"__all__": {"traces_digest"}}}
    )
    known = Known.model_validate_json(stored)
    assert replayed([ANY_TOP], traces, known=known).exit_status == 0
    assert replayed([ANY_TOP, WRONG_STATUS], traces, known=known).exit_status == 1


def test_lost_coverage_fails_although_nothing_diverges(reference):
    def run(header=reference.header, model="rmm", **figures):
        result = Result(name="t", model=model, verdict="conforms", **figures)
        known.apply([result], header, whole=True)
        return result.exit_status, result.coverage_lost

    before = Result(name="t", model="rmm", verdict="conforms", conditions_missed=["A.a"], not_run=1)
    known = known_from([before], reference.header, None)
    assert run(conditions_missed=["A.a"], not_run=1) == run() == (0, None)
    assert run(conditions_missed=["B.b"]) == (1, ["B.b"])
    assert run(not_run=3) == (1, ["2 more traces not run"])
    assert run(model="delegation") == (1, ["the suite rmm"])
    fewer = [event for event in reference.header.events if event != "realm_read"]
    assert run(reference.header.model_copy(update={"events": fewer})) == (
        1,
        ["the event realm_read"],
    )


def test_a_ci_job(cli, faulty, tmp_path):
    def job(executable, *options):
        attacks = ATTACK, ATTACKS / "top_is_whole_page.itf.json"
        run = cli("replay", *attacks, "--target", executable, "--junit", "ci/report.xml", *options)
        report = ElementTree.parse(tmp_path / "ci/report.xml").getroot()
        return run.status, int(report.get("failures")), int(report.get("skipped"))

    assert job(faulty(FREES_VMID), "--write-known", "known.json") == (0, 0, 1)
    assert job(faulty(FREES_VMID, ANY_TOP), "--known", "known.json") == (1, 1, 1)


def test_a_note_survives_rewriting(replayed, reference):
    result = replayed([ANY_TOP], "lifecycle-RTT_SET_RIPAS-inert")
    known = known_from([result], reference.header, None)
    known.divergences[0].note = "ticket 12"
    assert known_from([result], reference.header, known) == known


@pytest.mark.parametrize(
    ("text", "mention"),
    [("", "EOF"), ("{}", "known"), ('{"known":"realmcheck/1","divergenses":[]}', "unknown key")],
)
def test_a_broken_known_file_is_bad_input(text, mention, tmp_path):
    (tmp_path / "known.json").write_text(text)
    with pytest.raises(BadFile, match=mention):
        read_known(tmp_path / "known.json")


def test_a_recorded_log_is_accepted_by_validate(cli):
    replay = cli("replay", ATTACK, "--record", "run.jsonl", "--json").result
    validation = cli("validate", "run.jsonl", "--json").result
    assert (validation["verdict"], validation["calls"]) == ("conforms", replay["calls"])
    refused = cli("replay", "run.jsonl", "--record", "run.jsonl")
    assert refused.status == 2 and "overwrite" in refused.stderr


def test_only_a_log_that_conformed_is_spared_the_judge(faulty, judge, reference, tmp_path):
    class Counting:
        dialect, header, logs = judge.dialect, judge.header, 0

        def divergences(self, *arguments, complete):
            self.logs += 1
            return judge.divergences(*arguments, complete=complete)

    def run(target):
        counting = Counting()
        replayer = Replayer(target, counting, tmp_path, Options(remember=True))
        result = replayer.replay_suite("delegation", lambda _: None)
        return json.loads(result.model_dump_json(exclude={"seconds"})), counting.logs

    first, _ = run(reference)
    assert run(reference) == (first, 0)
    # The fault shows at the last granule of memory, and so in few traces.
    fault = (
        "el3/monitor.c",
        "!is_delegable_granule(pa)",
        "!is_delegable_granule(pa) || pa == 0x80fff000",
    )
    with Target("reference", faulty(fault)) as target:
        result, judged = run(target)
    assert result["verdict"] == "diverges" and judged > 0
