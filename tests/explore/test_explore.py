"""What both front ends can do, through the terminal's commands."""

import json
import threading
from xml.etree import ElementTree

import pytest
from conftest import lines

from realmcheck import paths
from realmcheck.cli.bench.explore import step_milliseconds
from realmcheck.design.catalogue import every_shipped, shipped_models
from realmcheck.errors import BadFile, BadInput, Undecided
from realmcheck.explore import files
from realmcheck.explore.scope import scope_named
from realmcheck.explore.search import Limits, search
from realmcheck.explore.session import Session
from realmcheck.explore.terminal.commands import Commands
from realmcheck.formats.itf import read_trace
from realmcheck.formats.values import comparable

REGRESSIONS = paths.PROJECT / "traces" / "regressions" / "tf-rmm"
# An attack on each model, and something that only its own picture says at the end of it.
ATTACKS = {
    "delegation": ("gpt_lock", "cached by device1: Realm"),
    "ideal": ("ideal-copied-secret", "Tables of Realm"),
    "nanozone": ("invalidate_on_l3_switch", "L3: bypass window *open gigabyte: 2 (was 1)"),
    "opencca": ("flush_on_entry", "NSE': set"),
    "opencca-gpts": ("lock_second_gpt", "*second: Root (was Non-secure)"),
    "portal": ("unmap_previous_owner", "SMMU stream entry *stream: open (was blocked)"),
    "portal-monitor": ("flush_released_region", "P-GPT:"),
    "rmm": ("invalidate_on_unmap", "the TLB may still map page 0"),
    "rmm-locks": ("hand_over_hand", "waits for: g"),
    "rmm2": ("wipe_on_reclaim", "Operation h1 command: REC_DESTROY"),
    "rmm2-device-locks": ("relock_in_address_order", "waits for: g"),
    "rmm2-devices": ("invalidate_smmu_tlb", "*cached pages: g6"),
    "rmm2-locks": ("maps-lock-in-opposite-orders", "waits for: g"),
}


@pytest.fixture
def session():
    with Session() as opened:
        yield opened


@pytest.fixture
def do(session, tmp_path):
    """Runs commands, and gives what they print on one line."""
    commands = Commands(session, tmp_path, None)

    def run(*script):
        return " ".join(" ".join(line for each in script for line in commands.run(each)).split())

    return run


@pytest.fixture
def gate(session, turnstile, do):
    session.open(scope_named(str(turnstile)))
    return do


def stored(name):
    return paths.STORED_ATTACKS / f"{name}.itf.json"


def test_every_model_has_an_attack_here():
    assert ATTACKS.keys() == shipped_models().keys()


@pytest.mark.parametrize("model", ATTACKS)
def test_an_attack_opens_in_its_model_s_own_terms(model, session, do):
    name, pictured = ATTACKS[model]
    files.load(session, stored(name), every_shipped())
    trace, shown = read_trace(stored(name)), do("state")
    assert f"This breaks {trace.about['invariant']}" in shown and pictured in shown
    for variable, value in trace.steps[-1].state.items():
        # Only a check's limits on the number of steps are lifted.
        if variable != "depth":
            assert comparable(session.here.step.state[variable]) == comparable(value), variable

    do("undo")
    guide = session.guide(session.here.scope)
    labels = [move.label for move in session.moves()]
    with guide.asking() as stepper:
        copy = stepper.adopt(session.here.step.state, guide.instance.model_values)
    assert labels and [label for _, label in guide.labels(copy)] == labels


def test_an_operation_is_played_by_its_handle_and_what_it_holds_is_refused_in_words(session, do):
    session.open(scope_named("rmm2-donations"))
    begun = do("REC_CREATE rec=g7 params=g1 answer=lend")
    assert "INCOMPLETE as h1, wanting one of the Host's granules" in begun
    assert "state: PARTIAL" in do("state") and "held by: operation h1" in do("state")
    refused = do("why GRANULE_RANGE_UNDELEGATE base=g7")
    assert "BLOCKED (held)" in refused and "an operation that is half done holds" in refused
    assert "g1 is on loan to operation h1" in do("OP_MEM_DONATE granule=g1 list=g1 entries=1")
    assert "OP_MEM_RECLAIM" in do("OP_CANCEL handle=h1")


def test_undoing_and_branching_forget_nothing(gate, session):
    assert "PAY(coin=1). So paid becomes 1" in gate("PAY")
    gate("PAY", "undo", "PASS")
    assert session.here.step.state == {"paid": 1, "passed": 1}
    assert "*passed = 1" in gate("state") and "*paid" not in gate("state")
    gate("branch 1")
    assert session.here.step.state == {"paid": 2, "passed": 0}
    gate("jump 0", "next")
    assert session.here.step.state == {"paid": 1, "passed": 0}
    assert len(session.branches) == 2


def test_a_safeguard_is_switched_under_the_same_steps(gate, session):
    assert "passed < paid is false" in gate("why PASS")
    assert "BROKEN: NoFreeRide" in gate("without check_payment", "PASS")
    assert "Step 1 is not possible now" in gate("with check_payment")
    assert not session.here.broken
    assert "Breaks NoFreeRide" in gate("branches")


def test_a_search_finds_a_shortest_way_or_says_what_it_covered(gate, session):
    assert "there is no way from here to a violation of NoFreeRide (6 states)" in gate("search")
    stopped = gate("search --steps 3 passed = 2")
    assert "undecided: no way of up to 3 steps" in stopped and session.here.place == 0
    assert "a shortest way has 4 steps" in gate("search passed = 2")
    assert session.here.step.state == {"paid": 2, "passed": 2}
    with pytest.raises(BadInput, match=r"cannot search for `nobody = 1`.*nobody"):
        gate("search nobody = 1")
    with pytest.raises(BadInput, match="neither TRUE nor FALSE"):
        gate("search paid")


def test_a_cancelled_search_is_undecided(session, turnstile):
    session.open(scope_named(str(turnstile), ["Coins=100000"]))
    cancelled = threading.Event()
    outcome = search(session, "", Limits(10**6, 10**9), lambda _: cancelled.set(), cancelled)
    assert outcome.startswith("Cancelled, so this is undecided")


def test_why_gives_the_failure_conditions_of_any_call(session, do):
    session.open(scope_named("rmm"))
    do("GRANULE_DELEGATE pa=g2")
    assert "Refused by gran_state" in do("why GRANULE_DELEGATE pa=g2")
    assert "No failure condition holds" in do("why GRANULE_UNDELEGATE pa=g2")
    assert "Refused by rd_state" in do("why REALM_ACTIVATE rd=g2")


def test_bad_input_names_its_cause_and_moves_nothing(gate, session, tmp_path):
    start = session.here
    (tmp_path / "file").write_text('{"#meta": {"model": "gpc"}, "states": [{}]}')
    for command, complaint in {
        "serch": "search",
        "99": "there is no step 99",
        "undo": "this branch has the steps 0 to 0",
        "PAY coins=1": "coins",
        "without payment": "check_payment",
        "set Coins=many": "Coins",
        "search --steps 0": "from 1",
        "load nowhere.itf.json": "nowhere.itf.json",
        f"load {tmp_path}/file": "only for `realmcheck replay`",
        f"save {tmp_path}/file/x.svg": "cannot save",
        "replay": "take a step first",
    }.items():
        with pytest.raises(BadInput, match=complaint):
            gate(command)
        assert session.here is start


def test_what_is_saved_loads_again_and_draws(gate, session, tmp_path):
    gate("attack check_payment", "jump end", "PAY", "save", f"save {tmp_path}/paper.svg")
    saved, end = tmp_path / "explored" / "turnstile-1.itf.json", session.here
    assert [label["action"] for label in read_trace(saved).labels] == ["PASS", "PAY"]
    gate("start", f"load {saved}")
    assert session.here is end
    words = " ".join(ElementTree.parse(tmp_path / "paper.svg").getroot().itertext())
    assert "Left out: the gate opens only for a coin" in words and "PASS(person=1)" in words

    saved.write_text(saved.read_text().replace('"coin":1', '"coin":2'))
    with pytest.raises(BadFile, match="PAY is not allowed"):
        gate(f"load {saved}")
    saved.write_text(saved.read_text().replace('"exploration"', '"other"'))
    with pytest.raises(BadFile, match="does not allow state 2, PAY"):
        gate(f"load {saved}")
    assert session.here.place == 1

    (tmp_path / "figure.svg").write_text("<svg>mine</svg>")
    with pytest.raises(BadInput, match="another kind of file"):
        gate(f"save {tmp_path}/figure.svg")


def test_another_process_restores_every_branch_and_the_position(cli, tmp_path):
    look = "branches\ntrace\n"
    steps = lines("attack scrub_on_data_destroy", "save at-once.svg", "IRQ")
    steps += lines("with scrub_on_data_destroy", "branch 2", "undo", "save all.itf.json")
    first = cli("explore", "rmm", stdin=steps + look)
    again = cli("explore", "--load", "all.itf.json", stdin=look)
    assert first.status == again.status == 0, first.stderr
    shown = [run.stdout.partition("> branches\n")[2] for run in (first, again)]
    assert shown[0] == shown[1] and "\n   4  " in shown[0]
    assert "GRANULE_UNDELEGATE" in (tmp_path / "at-once.svg").read_text()
    assert cli("replay", "all.itf.json").status == 0


def test_a_saved_starvation_keeps_its_loop_and_its_violation(do, session, tmp_path):
    stored = paths.STORED_ATTACKS / "one_transfer_at_a_time-starves.itf.json"
    files.load(session, stored, every_shipped())
    do("jump 0", f"save {tmp_path}/starves")
    saved, attack = read_trace(tmp_path / "starves.itf.json"), read_trace(stored)
    assert len(saved.steps) == len(attack.steps)
    assert all(saved.about[key] == attack.about[key] for key in ("loop", "invariant", "statement"))
    assert "for ever, which breaks" in do(f"load {tmp_path}/starves.itf.json", "jump end")


def test_a_trace_of_another_tool_is_followed_by_its_states(gate, session, tmp_path):
    constants = {"Coins": {"#bigint": "3"}, "Without": {"#set": ["check_payment"]}}
    states = [constants | {"gate::paid": 0, "gate::passed": passed} for passed in (0, 1, 3)]
    foreign = tmp_path / "violation.itf.json"
    foreign.write_text(json.dumps({"vars": ["paid", "passed"], "states": states[:2]}))
    assert "PASS(person=1)" in gate(f"load {foreign}") and "NoFreeRide" in session.here.broken
    assert session.here.scope.bounds == {"Coins": 3}
    foreign.write_text(json.dumps({"vars": ["paid", "passed"], "states": states}))
    with pytest.raises(BadFile, match="does not reach state 2"):
        gate(f"load {foreign}")


def test_a_user_s_extension_is_explored_by_a_script(cli):
    assert cli("new", "design", "--from", "delegation").status == 0
    run = cli("explore", "design", stdin="oops\nattack\nquit\nhelp\n")
    assert run.status == 2 and "oops" in run.stderr and "Lists the commands" not in run.stdout
    safeguard = run.stdout.partition("> attack\n")[2].split()[0]
    run = cli("explore", "design", "--without", safeguard, stdin="search\nstate\nsave found")
    assert run.status == 0 and "BROKEN" in run.stdout and "Saved found.itf.json" in run.stdout
    assert "GPT: Realm" in run.stdout and "Added variables\n  *dump" in run.stdout
    assert "So dump becomes" in " ".join(run.stdout.split())


def test_a_divergence_is_explored_on_from_and_replayed(session, do, tmp_path):
    files.load(session, REGRESSIONS / "rel0-unaligned-root-tables.jsonl", every_shipped())
    told = "root=0x8000d000): ERROR_INPUT (rtt_align). rtt_align: the root tables at 0x8000d000 "
    assert f"{told}are not aligned to their size (B4.3.9). The firmware diverges here" in do(
        "trace"
    )
    assert "The firmware conforms" in do("replay")
    assert "0x8000d000 becomes UNDELEGATED" in do("undo", "GRANULE_UNDELEGATE pa=0x8000d000")
    state = session.here.step.state
    do(f"save {tmp_path}/on", f"load {tmp_path}/on.itf.json")
    assert comparable(session.here.step.state) == comparable(state)


@pytest.mark.parametrize(
    ("model", "refused"),
    [("portal", "to load p2: refused (fault)"), ("nanozone", "page 1a: refused (gpc)")],
)
def test_a_design_s_attack_is_set_beside_its_firmware(model, refused, session, do, cli, tmp_path):
    name = ATTACKS[model][0]
    files.load(session, stored(name), every_shipped())
    beside = do("replay")
    assert f"Firmware: {model}-without-{name}" in beside and "<- DIVERGES" in beside
    assert "(0 lines)" not in beside, "the set-up's stimuli stand beside another step"

    replayed = cli("replay", stored(name), "--target", f"{model}-without-{name}", "--json")
    reproducer = tmp_path / replayed.result["trace"]
    assert f"{refused}. The firmware diverges here" in do(f"load {reproducer}")
    assert session.moves()


def test_a_log_of_el3_s_calls_is_followed_in_delegation(session, do, reference, tmp_path):
    call = {"event": "el3_call", "cpu": 0, "world": "realm", "x": ["0xc40001b0", "0x80001000"]}
    success = {"event": "el3_return", "cpu": 0, "x": [0]}
    path = tmp_path / "unlocked.jsonl"
    path.write_text(lines(reference.header.json_line(), call, success))
    files.load(session, path, every_shipped())
    assert session.here.scope.model.name == "delegation"
    assert "EL3 must next take its lock" in do("state") and "GPT: Realm" in do("state")
    assert "takes its lock" in do("jump 2")


def test_a_model_with_no_firmware_says_so(gate):
    with pytest.raises(Undecided, match="a trace of turnstile cannot be replayed"):
        gate("PAY", "replay")


def test_a_counterexample_to_induction_is_only_ever_data(gate, session, tmp_path):
    def trace(state):
        meta = {"model": "turnstile", "unmet": "implication"}
        (tmp_path / "t.json").write_text(json.dumps({"#meta": meta, "states": [state]}))
        return f"load {tmp_path}/t.json"

    assert "BROKEN: NoFreeRide" in gate(trace({"paid": 0, "passed": 2}))
    for state in ({"paid": 0}, {"paid": 0, "passed = 1 /\\ paid": 0}, {"paid": "x", "passed": 1}):
        with pytest.raises(BadFile, match="does not fit the model"):
            gate(trace(state))
    assert "passed = 2" in gate("state")


def test_the_benchmark_takes_real_steps(turnstile):
    assert len(step_milliseconds(str(turnstile), 10)) == 10
