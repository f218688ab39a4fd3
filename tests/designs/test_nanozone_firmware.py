"""NanoZone's firmware against its model: the suite, the attacks, and the judge itself."""

import functools
import itertools
import random
import re

import pytest
from conftest import suites_for

from realmcheck import paths
from realmcheck.design.catalogue import model_named
from realmcheck.design.stimuli import Stimuli
from realmcheck.designs.nanozone.dialect import NanoZoneDialect
from realmcheck.engines.tla import stepper
from realmcheck.errors import Undecided
from realmcheck.formats import itf, log
from realmcheck.formats.log import Event
from realmcheck.judging.judge import Judge, Tally
from realmcheck.judging.leaks import first_leak, fresh_secret
from realmcheck.judging.tabled import conditions_of, judge_instance
from realmcheck.targets.builds import Firmware, command_of
from realmcheck.targets.target import Target
from realmcheck.testing.trials import judged, tried

ATTACKS = paths.PROJECT / "traces" / "attacks"
MANIFEST = model_named("nanozone").manifest
ROWS = [row for row in model_named("nanozone").rows if row.is_attack and row.in_tier("ci")]
ON_SECRETS = ("Confidentiality", "OsIsBlind")
OWNERS_OWN_STORES = ("store_secret", "peer_store", "delegate_elsewhere")


MODEL = model_named("nanozone")
NANOZONE, TABLE, CONDITIONS = Firmware(MODEL), Stimuli(MODEL), conditions_of(MODEL)
GRANULES, ZONE_BASES, PAGE, GIGABYTE = (
    TABLE.numbers["granule"],
    TABLE.numbers["zone_base"],
    4096,
    2**30,
)
WORDS = {page: GRANULES[page] + offset for page, offset in TABLE.numbers["offset"].items()}
IN_VIEW, ZONE_ADDRESSES, DATA_VIEW = (
    TABLE.numbers["in_view"],
    TABLE.numbers["zone_address"],
    0x80000,
)
lifted = TABLE.lift


def move(name, *values):
    return {"name": name, **dict(zip(TABLE.domains(name), values, strict=True))}


def moves_named(name):
    return [move(name, *values) for values in itertools.product(*TABLE.domains(name).values())]


def stimulus_of(wanted, stored=0):
    return TABLE.lower(wanted["name"], wanted, stored)


def agent(name, *x):
    return Event(event="agent", name=name, x=x)


def target_named(name):
    return Target(name, command_of(name))


@pytest.fixture(scope="module")
def nanozone():
    with target_named("nanozone") as target:
        yield target


@pytest.fixture(scope="module")
def judge(nanozone):
    with Judge(nanozone.dialect()) as started:
        yield started


@pytest.fixture(scope="module")
def suite(nanozone):
    """The stimuli of each generated trace, also as lines, and the full firmware's run of them."""
    files = suites_for(nanozone.header).files("nanozone")
    traces = [suites_for(nanozone.header).stimuli_of(file) for file in files]
    return [(s, [each.json_line() for each in s], nanozone.run(s)) for s in traces]


def attack(name, target):
    return suites_for(target.header).stimuli_of(ATTACKS / f"{name}.itf.json")


def leak_in(run):
    return first_leak(NanoZoneDialect(MODEL, None).accesses(enumerate(run.events, start=2)))


def test_the_suite_conforms_and_reaches_every_move_and_refusal(nanozone, judge, suite):
    tally = Tally()
    for stimuli, _, run in suite:
        assert judged(nanozone, judge, stimuli, run, tally).divergence is None
        assert leak_in(run) is None
    always_refused = {"FORGE_RECORD", "KERNEL_TRAP", "REMAP", "RETURN", "RUN_INSTRUCTION"}
    possible = {name for name in tally.hit if not name.endswith((".impossible", ".uncached"))}
    assert possible == {*TABLE.names, *CONDITIONS} - always_refused


def test_coverage_counts_every_move_and_refusal_that_the_model_has():
    text = "".join(file.read_text() for file in (paths.MODELS / "nanozone").glob("Nano*.tla"))
    replies = text[text.index("BaseOutcome(m, c) ==") :].partition("\n\n")[0]
    judges_own = {"CALL_STORED", "READ_REGISTER", "WHERE", "PEER_STORE"}
    assert set(re.findall(r'"([A-Z_]+)"', replies)) == set(TABLE.names) - judges_own
    assert set(re.findall(r'"(\w+)" :> \w+\("', text.partition("Restored ==")[2])) >= set(
        TABLE.numbers["tampering"]
    )
    assert {name for name in MANIFEST.actions if "." in name} <= set(CONDITIONS)


def test_the_sanitized_build_does_the_same(suite):
    with target_named("nanozone-sanitized") as sanitized:
        for _, lines, run in suite:
            again = sanitized.run_lines(lines)
            assert (again.lines, again.diagnostics) == (run.lines, "")


def test_the_judge_uses_nothing_that_is_unsound_on_the_default_tlc():
    with stepper.started(judge_instance(MODEL)) as judge:
        assert judge.unsound_constructs() == []


def test_every_safeguard_can_be_left_out():
    assert set(NANOZONE.safeguards) == set(MANIFEST.safeguards)


@pytest.mark.parametrize("safeguard", NANOZONE.safeguards)
def test_the_suite_alone_finds_a_missing_safeguard(safeguard, judge, suite):
    with target_named(f"nanozone-without-{safeguard}") as target:
        for stimuli, lines, full in suite:
            run = target.run_lines(lines)
            if run.lines != full.lines and judged(target, judge, stimuli, run, Tally()).divergence:
                return
    pytest.fail("no trace diverges")


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)
def test_the_full_firmware_stops_each_attack(row, nanozone, judge):
    stimuli = attack(row.name, nanozone)
    run = nanozone.run(stimuli)
    assert judged(nanozone, judge, stimuli, run, Tally()).divergence is None
    assert leak_in(run) is None


@pytest.mark.parametrize("row", ROWS, ids=lambda r: r.name)
def test_each_attack_works_without_its_safeguard(row, judge):
    """One on a secret delivers it, to a read that the model's attack ends with."""
    with target_named(f"nanozone-without-{','.join(row.check.without)}") as target:
        stimuli = attack(row.name, target)
        run = target.run(stimuli)
        assert judged(target, judge, stimuli, run, Tally()).divergence
    assert run.diagnostics == ""
    if row.check.violates in ON_SECRETS:
        leak = leak_in(run)
        [given] = [each for each in stimuli if leak.load.value in each.x]
        assert given.name in OWNERS_OWN_STORES
        read, _ = lifted(run.events[leak.load.line - 2])
        evidence = itf.read_trace(ATTACKS / f"{row.name}.itf.json").about["evidence"]
        seen = {"action": read["name"], "core": read["core"], "page": read.get("page", "")}
        assert seen in [{"action": each["action"], **each["args"]} for each in evidence]


# Section 6.2's attacks, and the safeguard that stops each.
PAPERS = {
    "the over-read": "clear_overlay_on_leave",
    "the pointer overwrite": "check_function_pointers",
    "the forged descriptor": "hide_page_tables",
    "the forged registers": "restore_permission_registers",
}


@pytest.mark.parametrize("safeguard", PAPERS.values(), ids=PAPERS)
def test_the_paper_s_attacks_give_untrusted_code_a_new_secret_each_time(safeguard):
    with target_named(f"nanozone-without-{safeguard}") as target:
        first, second = (leak_in(target.run(attack(safeguard, target))) for _ in range(2))
    assert (first.store.party, first.load.party) == ("domain 1", "untrusted code")
    assert first.load.value != second.load.value


def test_replay_shows_where_the_secret_arrived(cli):
    name = "close_window_on_interrupt"
    run = cli("replay", ATTACKS / f"{name}.itf.json", "--target", f"nanozone-without-{name}")
    told = " ".join(run.stdout.split())
    assert run.status == 1
    assert "which domain 1 stored" in told and "arrived: the kernel read it from 1a" in told


def test_the_published_design_leaks_through_each_repair_s_attack():
    with target_named("nanozone-published") as target:
        for row in ROWS:
            if row.name in NANOZONE.repairs and row.check.violates == "Confidentiality":
                assert leak_in(target.run(attack(row.name, target))), row.name
        for defended in PAPERS.values():
            assert leak_in(target.run(attack(defended, target))) is None


def test_without_sail_the_target_is_not_run(cli):
    run = cli("replay", "--target", "nanozone", "--json", env={"REALMCHECK_SAIL": "no-such-sail"})
    assert (run.status, run.result["verdict"]) == (3, "undecided")
    assert run.result["reason"].startswith("not run") and "REALMCHECK_SAIL" in run.result["reason"]


def test_each_move_has_a_stimulus_of_its_own():
    for name in TABLE.names:
        for each in moves_named(name):
            assert lifted(stimulus_of(each, 7)) == (each, 7 if TABLE.stores(name) else None)
    assert len(moves_named("READ")) == 3 * len(WORDS)


def test_a_trace_that_is_too_large_for_the_machine_is_not_run():
    with pytest.raises(Undecided, match=r"no room for ENTER\(core=3"):
        stimulus_of(move("ENTER", 3, 1))


LOADED = [move(name) for name in ("LOAD_REVOKE", "LOAD_INVALIDATE", "LOAD_VERIFY")]
ONE_ZONE = [*LOADED, move("ZONE_CHECK", 1, 1, 1, True), move("ZONE_DELEGATE", 1)]
IN_DOMAIN = [*ONE_ZONE, move("RESUME", 1, 1), move("ALLOCATE", 1, 1, 1), move("ENTER", 1, 1)]


@pytest.fixture(scope="module")
def honest_log(nanozone):
    ending = [
        move("STORE_SECRET", 1),
        move("READ", 1, "1a"),
        move("READ", 2, "1a"),
        move("INTERRUPT", 1),
        move("READ_REGISTER", 1),
    ]
    events = functools.partial(nanozone.dialect().events, secret=fresh_secret)
    return nanozone.run(
        [e for each in [*IN_DOMAIN, *ending] for e in events(each["name"], each)]
    ).events


def verdict(judge, events, complete=True):
    return judge.first_divergence("log", enumerate(events, start=2), Tally(), complete=complete)


# The last event of which move is changed, how, and what the judge then says.
FORGERIES = {
    "a refusal": (move("ENTER", 1, 1), {"fault": True}, "is refused, but in the model it succeeds"),
    "no fault": (move("READ", 2, "1a"), {"fault": None, "value": 0}, "refuses it: gpc"),
    "a lost secret": (move("READ", 1, "1a"), {"value": 0}, "gives 0x0"),
    "no value": (move("READ", 1, "1a"), {"value": None}, "leaves out the value"),
    "a register": (move("READ_REGISTER", 1), {"value": 5}, "gives 0x5, but the model has 0x0"),
    "a wrong place": (move("WHERE", 1), {"value": 1}, "the model has 0xe1"),
    "nobody there": (move("STORE_SECRET", 1), {"x": (2, 5)}, "cannot happen now"),
    "a crash": (move("INTERRUPT", 1), {"event": "crash"}, "got:     a crash"),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_the_judge_refuses_a_forged_log_at_that_line(forgery, judge, honest_log):
    changed, changes, words = FORGERIES[forgery]
    at = max(n for n, event in enumerate(honest_log) if lifted(event)[0] == changed)
    forged = [*honest_log[:at], honest_log[at].model_copy(update=changes), *honest_log[at + 1 :]]
    divergence = verdict(judge, forged)
    assert divergence.line == at + 2 and words in divergence.explanation


def test_only_a_stale_entry_may_be_missing(judge):
    revoke, write = stimulus_of(LOADED[0]), stimulus_of(move("WRITE", 1, "code"), 1)
    refused = write.model_copy(update={"fault": True})
    assert verdict(judge, [revoke, write]) is None and verdict(judge, [revoke, refused]) is None
    assert verdict(judge, [refused]) and verdict(judge, [revoke, stimulus_of(LOADED[1]), write])


UNLIFTABLE = {
    "an event that is no agent's": Event(event="read", pa=WORDS["heap"]),
    "another word of a page": agent("read", 1, GRANULES["heap"]),
    "a write that leaves the code as it is": stimulus_of(move("WRITE", 1, "code"), 0),
}


@pytest.mark.parametrize("stimulus", UNLIFTABLE.values(), ids=UNLIFTABLE)
def test_what_cannot_be_lifted_is_undecided(stimulus, nanozone, judge):
    with pytest.raises(Undecided, match="cannot be judged"):
        tried(nanozone, judge, [stimulus], Tally())


def test_a_recorded_log_can_be_validated(cli, tmp_path, nanozone, honest_log):
    honest = log.write_log(tmp_path / "honest.jsonl", nanozone.header, honest_log)
    forged = [*honest_log[:-1], honest_log[-1].model_copy(update={"value": 1})]
    forged = log.write_log(tmp_path / "forged.jsonl", nanozone.header, forged)
    results = cli("validate", honest, forged, "--json").json["results"]
    assert [result["verdict"] for result in results] == ["conforms", "diverges"]


def zone_check(zone, gigabyte, **changes):
    base = ZONE_BASES[gigabyte]
    x = {"base": base, "size": GIGABYTE, "address": ZONE_ADDRESSES[gigabyte], "slots": 2**28 - 1}
    return agent("zone_check", 1, zone, *(x | changes).values())


def test_each_of_two_zones_56_domains_reads_its_own_page_and_no_other(nanozone):
    zones = [event for z in (1, 2) for event in (zone_check(z, z), agent("zone_delegate", 1))]
    words = [base + slot * PAGE + 0x7F8 for base in ZONE_BASES.values() for slot in range(28)]
    domains = range(1, len(words) + 1)
    setup = [*map(stimulus_of, LOADED), *zones, agent("resume", 1, 1)]
    for domain in domains:
        setup += [agent("allocate", 1, domain, (domain - 1) // 28 + 1), agent("enter", 1, domain)]
        setup += [agent("store_secret", 1, 1000 + domain)]
    reads = [agent("read", 1, word) for word in words]
    visits = [event for domain in domains for event in (agent("enter", 1, domain), *reads)]
    events = nanozone.run([*setup, *visits, agent("leave", 1), *reads]).events
    seen = [(n // 57 + 1, e.value) for n, e in enumerate(events[len(setup) :]) if e.value]
    assert seen == [(domain, 1000 + domain) for domain in domains]


# What the model has no words for: the moves that lead up to it, and a stimulus that must fail.
BEYOND_THE_MODEL = {
    "an unaligned zone": (LOADED, zone_check(1, 1, base=ZONE_BASES[1] + PAGE)),
    "a zone of two gigabytes": (LOADED, zone_check(1, 1, size=2 * GIGABYTE)),
    "Root memory as a zone": (LOADED, zone_check(1, 1, base=GRANULES["gpts"])),
    "the process's gigabyte as a zone": (LOADED, zone_check(1, 1, base=2 * GIGABYTE)),
    "a zone at the code's address": (LOADED, zone_check(1, 1, address=0)),
    "a zone at another's address": (ONE_ZONE, zone_check(2, 2, address=ZONE_ADDRESSES[1])),
    "a 29th slot": (LOADED, zone_check(1, 1, slots=1 << 28)),
    "a mapping where a domain will be": (
        ONE_ZONE,
        agent("map", IN_VIEW["1a"], GRANULES["heap"], 0),
    ),
    "indexes within an address": (
        LOADED,
        agent("map", DATA_VIEW, GRANULES["heap"] | 1 << 60, 0),
    ),
    "a mapping of the trampoline's records": (
        LOADED,
        agent("map", DATA_VIEW, GRANULES["gcs"] + PAGE, 0),
    ),
    "a write to those records": (IN_DOMAIN, agent("write", 0, GRANULES["gcs"] + PAGE, 1)),
}


@pytest.mark.parametrize("case", BEYOND_THE_MODEL)
def test_the_firmware_refuses_what_the_model_leaves_out(case, nanozone):
    moves, stimulus = BEYOND_THE_MODEL[case]
    *earlier, last = nanozone.run([*map(stimulus_of, moves), stimulus]).events
    assert last.fault and not any(event.fault for event in earlier)


def test_no_argument_crashes_the_sanitized_build():
    dice = random.Random(1)
    words = [0, 1, 2, 3, 4, 63, 64, PAGE, GIGABYTE, log.WORD_MASK, -PAGE & log.WORD_MASK]
    words += [*GRANULES.values(), *WORDS.values(), 511 * PAGE, 512 * PAGE]

    def junk():
        event = stimulus_of(dice.choice(moves_named(dice.choice(list(TABLE.names)))), 1)
        return agent(
            event.name, *(dice.choice(words) if dice.random() < 0.2 else n for n in event.x)
        )

    with target_named("nanozone-sanitized") as target:
        for start in ([], LOADED, IN_DOMAIN) * 5:
            run = target.run([*map(stimulus_of, start), *(junk() for _ in range(300))])
            assert (run.diagnostics, run.error) == ("", None)
            assert run.events[-1].event == "agent"
