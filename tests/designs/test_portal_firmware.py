"""PORTAL's firmware against its model: the suite, the attacks, and the judge itself."""

import random
import secrets

import pytest
from conftest import suites_for

from realmcheck import paths
from realmcheck.design.catalogue import model_named
from realmcheck.design.stimuli import Stimuli
from realmcheck.designs.portal import layout
from realmcheck.designs.portal.dialect import PortalDialect
from realmcheck.designs.portal.lower import Lowering
from realmcheck.designs.portal.scaffolding import creation
from realmcheck.designs.rmi.table import interface
from realmcheck.engines.tla import stepper
from realmcheck.errors import Undecided
from realmcheck.formats import itf, log
from realmcheck.formats.log import Event
from realmcheck.judging.judge import Judge, Tally
from realmcheck.judging.leaks import Access, first_leak, fresh_secret
from realmcheck.judging.tabled import conditions_of, judge_instance
from realmcheck.targets.builds import Firmware, command_of
from realmcheck.targets.target import Target
from realmcheck.testing.trials import judged, tried

MODEL = model_named("portal")
PORTAL, TABLE, CONDITIONS = Firmware(MODEL), Stimuli(MODEL), conditions_of(MODEL)
REFUSALS, GRANULES, NOTICE_REGISTER = MODEL.manifest.judge.refusals, TABLE.numbers["granule"], 8
CALLS = {name: command.id for name, command in interface().commands.items()} | {
    **{
        n: 0xC2000150 + i for i, n in enumerate(["RMI_ATTACH_DEV", "RMI_CREATE_Q", "DETACH", "MAP"])
    },
    **{
        n: 0xC2000190 + i
        for i, n in enumerate(["RSI_ATTACH_DEV", "RSI_DEV_MNG", "RSI_SET_PORTAL", "ASK"])
    },
}
ATTACKS = paths.PROJECT / "traces" / "attacks"
RACE = ATTACKS / "unmap_previous_owner.itf.json"
ROWS = [row for row in model_named("portal").rows if row.is_attack and row.in_tier("ci")]
REMOVABLE = [row for row in ROWS if set(row.check.without) <= set(PORTAL.safeguards)]


def host_call(name, *arguments, cpu=0):
    return Event(event="call", cpu=cpu, x=(CALLS[name], *arguments))


def rd_of(realm):
    return layout.delegated(realm)[0]


def target_named(name):
    return Target(name, command_of(name))


@pytest.fixture(scope="module")
def portal():
    with target_named("portal") as target:
        yield target


@pytest.fixture(scope="module")
def judge(portal):
    with Judge(portal.dialect()) as started:
        yield started


@pytest.fixture(scope="module")
def suite(portal):
    """The stimuli of each generated trace, and the full firmware's run of them."""
    files = suites_for(portal.header).files("portal")
    return [
        (s, portal.run(s)) for s in (suites_for(portal.header).stimuli_of(file) for file in files)
    ]


def leak_in(run):
    return first_leak(PortalDialect(MODEL, None).accesses(enumerate(run.events, start=2)))


def test_the_suite_conforms_and_reaches_every_action_and_refusal(portal, judge, suite):
    tally = Tally()
    for stimuli, run in suite:
        assert judged(portal, judge, stimuli, run, tally).divergence is None
    always_refused = {"QUEUE_WRITE", "HOST_BYPASS"}
    assert {*REFUSALS, *CONDITIONS} - tally.hit == always_refused


def test_coverage_counts_every_action_and_refusal_that_the_model_has(suite, portal):
    issued = model_named("portal").manifest.bounds["Issued"]
    assert set(issued) <= set(REFUSALS)
    traces = map(itf.read_trace, suites_for(portal.header).files("portal"))
    steps = [label for trace in traces for label in trace.labels if "failed" in label]
    met = {f"{s['action']}.{c}" for s in steps for c in s["failed"]["#set"] if c != "impossible"}
    assert met == set(CONDITIONS)


def test_the_sanitized_build_does_the_same(suite):
    with target_named("portal-sanitized") as sanitized:
        for stimuli, run in suite:
            again = sanitized.run(stimuli)
            assert (again.lines, again.diagnostics) == (run.lines, "")


def test_the_judge_uses_nothing_that_is_unsound_on_the_default_tlc():
    with stepper.started(judge_instance(MODEL)) as judge:
        assert judge.unsound_constructs() == []


def test_all_safeguards_but_two_can_be_left_out():
    # The first is the stock RMM's check of a granule's state, and the second is the architecture's.
    fixed = {"exclusive_stage2", "cpu_gpc_in_root"}
    assert set(PORTAL.safeguards) == set(model_named("portal").manifest.safeguards) - fixed


@pytest.mark.parametrize("safeguard", PORTAL.safeguards)
def test_the_suite_alone_finds_a_missing_safeguard(safeguard, judge, suite):
    with target_named(f"portal-without-{safeguard}") as target:
        # The directed traces come last, and find the most.
        for stimuli, full in reversed(suite):
            run = target.run(stimuli)
            if run.lines != full.lines and judged(target, judge, stimuli, run, Tally()).divergence:
                return
    pytest.fail("no trace diverges")


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)
def test_the_full_firmware_stops_each_attack(row, portal, judge):
    stimuli = suites_for(portal.header).stimuli_of(ATTACKS / f"{row.name}.itf.json")
    run = portal.run(stimuli)
    assert judged(portal, judge, stimuli, run, Tally()).divergence is None
    assert leak_in(run) is None


@pytest.mark.parametrize("row", REMOVABLE, ids=lambda row: row.name)
def test_each_attack_works_without_its_safeguard(row, judge, monkeypatch):
    """One on Confidentiality delivers the secret. The others have none, and must diverge."""
    chosen = []
    draw = secrets.randbits
    monkeypatch.setattr(secrets, "randbits", lambda bits: chosen.append(draw(bits)) or chosen[-1])
    with target_named(f"portal-without-{','.join(row.check.without)}") as target:
        stimuli = suites_for(target.header).stimuli_of(ATTACKS / f"{row.name}.itf.json")
        run = target.run(stimuli)
        assert judged(target, judge, stimuli, run, Tally()).divergence
    if row.check.violates == "Confidentiality":
        secret = leak_in(run).load.value
        assert secret in chosen
        given = {(s.event, s.cpu) for s in stimuli if secret in (s.value, s.pa, s.ipa, *s.x)}
        assert [event for event, _ in given] == ["realm_write"]
        assert leak_in(run).load.party != f"Realm {given.pop()[1]}"


def test_replay_shows_where_the_secret_arrived(cli):
    run = cli("replay", RACE, "--target", "portal-without-unmap_previous_owner")
    told = " ".join(run.stdout.split())
    assert run.status == 1
    assert "which Realm 2 stored to p2" in told
    assert "arrived: Realm 1 read it from the gpu's register" in told


def test_each_replay_has_a_new_secret(portal):
    first, second = (suites_for(portal.header).stimuli_of(RACE) for _ in range(2))
    assert {a.event for a, b in zip(first, second, strict=True) if a != b} == {"realm_write"}


def test_the_published_design_leaks_through_each_repair_s_attack():
    with target_named("portal-published") as target:
        for row in ROWS:
            if row.name in PORTAL.repairs and row.check.violates == "Confidentiality":
                stimuli = suites_for(target.header).stimuli_of(ATTACKS / f"{row.name}.itf.json")
                assert leak_in(target.run(stimuli)), row.name
        defended = suites_for(target.header).stimuli_of(ATTACKS / "root_in_normal_gpt.itf.json")
        assert leak_in(target.run(defended)) is None


def test_an_unknown_safeguard_is_bad_input(cli):
    run = cli("replay", RACE, "--target", "portal-without-reset_devise")
    assert run.status == 2 and "reset_device" in run.stderr


def test_a_value_that_others_stored_too_is_no_secret():
    own = Access(1, "Realm 1", "p1", 7, stores=True, private=True)
    read = Access(3, "the Host", "p1", 7, stores=False)
    assert first_leak([own, read]).load == read
    assert first_leak([own, Access(2, "the Host", "p2", 7, stores=True), read]) is None
    assert first_leak([own, Access(2, "Realm 1", "p1", 7, stores=False)]) is None


def lowered(*requests):
    """Each is an action and its arguments."""
    lowering = Lowering(TABLE, fresh_secret)
    steps = [itf.Step({"action": name, "args": args}, {}) for name, args in requests]
    return [event for step in steps for event in lowering(step)]


def claim(realm, device):
    return [
        ("RSI_ATTACH_DEV", {"realm": realm, "device": device}),
        ("RMI_ATTACH_DEV", {"realm": realm, "page": device}),
        ("REC_ENTER", {"realm": realm}),
    ]


def start(realm, vmid, genuine=False):
    return [
        ("REALM_CREATE", {"realm": realm, "vmid": vmid} | ({"genuine": True} if genuine else {})),
        ("REC_ENTER", {"realm": realm}),
    ]


SYSTEM = [*start(4, 4, genuine=True), *claim(4, "smmu")]
TENANTS = [*SYSTEM, *(s for r in (1, 2) for s in [*start(r, r), ("RMI_CREATE_Q", {"realm": r})])]
ATTACHED = [*TENANTS, *claim(1, "gpu"), ("RSI_DEV_MNG_DONE", {"realm": 4, "device": "gpu"})]
REGION = [
    ("DATA_CREATE", {"realm": 1, "page": "p1"}),
    ("RSI_SET_PORTAL", {"realm": 1, "page": "p1", "device": "gpu"}),
]
OWN = {"agent": 1, "via": "protected", "page": "p1"}
ENDING = [
    ("RSI_DEV_MNG_ATTACH", {"realm": 2, "device": "gpu"}),
    ("WRITE", OWN),
    ("READ", OWN),
    ("READ_LOG", {"realm": 1}),
    ("READ_LOG", {"realm": 1}),
    ("REC_EXIT", {"realm": 1}),
    ("REC_ENTER", {"realm": 1}),
]


@pytest.fixture(scope="module")
def honest_log(portal):
    return portal.run(lowered(*ATTACHED, *REGION, *ENDING)).events


def verdict(judge, events, complete=True):
    return judge.first_divergence("log", enumerate(events, start=2), Tally(), complete=complete)


def answer_to(events, name, nth=-1):
    calls = [n for n, e in enumerate(events) if "call" in e.event and e.x[0] == CALLS[name]]
    return calls[nth] + 1


def with_register(event, number, value):
    return event.model_copy(update={"x": (*event.x[:number], value, *event.x[number + 1 :])})


# Which event is changed, how, and what the judge then says.
FORGERIES = {
    "a call refused": (
        lambda log: answer_to(log, "RSI_SET_PORTAL"),
        lambda event: with_register(event, 0, 1),
        "is refused, but in the model it succeeds",
    ),
    "scaffolding refused": (
        lambda log: answer_to(log, "RTT_CREATE"),
        lambda event: with_register(event, 0, 1),
        "is refused, as a step in building a Realm",
    ),
    "a region given back": (
        lambda log: answer_to(log, "GRANULE_UNDELEGATE"),
        lambda event: with_register(event, 0, 0),
        "the model refuses it",
    ),
    "a wrong word": (
        lambda log: max(n for n, e in enumerate(log) if e.event == "realm_read"),
        lambda event: event.model_copy(update={"value": 1}),
        "gives 0x1",
    ),
    "no notice": (
        lambda log: answer_to(log, "REC_ENTER"),
        lambda event: with_register(event, NOTICE_REGISTER, 0),
        "notices 0x0",
    ),
    "an attachment unlogged": (
        lambda log: answer_to(log, "MEASUREMENT_READ", 0),
        lambda event: event.model_copy(update={"x": (0,) * 9}),
        "the model's log has changed",
    ),
    "a log that changes by itself": (
        lambda log: answer_to(log, "MEASUREMENT_READ"),
        lambda event: with_register(event, 1, 1),
        "the model's log has not changed",
    ),
    "an exit unwritten": (
        lambda log: max(n for n, e in enumerate(log) if e.event == "irq") + 1,
        lambda event: with_register(event, 0, 1),
        "does not write the run page",
    ),
    "a call that goes to the Host": (
        lambda log: answer_to(log, "RSI_DEV_MNG"),
        lambda event: event.model_copy(update={"event": "return"}),
        "goes to the Host",
    ),
    "a crash": (
        lambda log: answer_to(log, "RMI_CREATE_Q"),
        lambda _: Event(event="crash"),
        "RMI_CREATE_Q(realm=2)\nallowed: an answer",
    ),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_the_judge_refuses_a_forged_log_at_that_line(forgery, judge, honest_log):
    place, change, words = FORGERIES[forgery]
    at = place(honest_log)
    divergence = verdict(judge, [*honest_log[:at], change(honest_log[at]), *honest_log[at + 1 :]])
    assert divergence.line == at + 2 and words in divergence.explanation


def test_a_recorded_log_may_end_anywhere_but_a_replay_may_not(judge, honest_log):
    assert verdict(judge, honest_log) is None
    assert verdict(judge, honest_log[:-1], complete=False) is None
    assert "no answer" in verdict(judge, honest_log[:-1]).explanation


UNLIFTABLE = {
    "a stock call that the model lacks": host_call("RTT_FOLD", rd_of(1), layout.CHIP, 3),
    "memory outside the layout": Event(event="read", pa=layout.MEMORY),
    "another word of a page": Event(event="read", pa=GRANULES["p1"]),
    "an access of the System Realm": Event(event="realm_read", cpu=4, ipa=GRANULES["smmu"]),
}


@pytest.mark.parametrize("stimulus", UNLIFTABLE.values(), ids=UNLIFTABLE)
def test_what_cannot_be_lifted_is_undecided(stimulus, portal, judge):
    with pytest.raises(Undecided, match="cannot be judged"):
        tried(portal, judge, [*lowered(*TENANTS), stimulus], Tally())


def test_a_realm_built_in_another_way_is_undecided(portal, judge):
    stimuli = list(creation(1, 1, False, True))
    del stimuli[-3]
    with pytest.raises(Undecided, match="goes on with"):
        tried(portal, judge, stimuli, Tally())


def test_a_recorded_log_can_be_validated(cli, tmp_path, portal, honest_log):
    honest = log.write_log(tmp_path / "honest.jsonl", portal.header, honest_log)
    forged = [*honest_log[:-1], with_register(honest_log[-1], NOTICE_REGISTER, 0)]
    forged = log.write_log(tmp_path / "forged.jsonl", portal.header, forged)
    results = cli("validate", honest, forged, "--json").json["results"]
    assert [result["verdict"] for result in results] == ["conforms", "diverges"]


def test_generate_needs_no_target(cli):
    result = cli("generate", "portal", "--json").result
    assert result["conditions_hit"] == result["conditions_total"] == len(CONDITIONS)


def realm_call(cpu, name, *arguments):
    return Event(event="realm_call", cpu=cpu, x=(CALLS[name], *arguments))


P1_IPA = layout.RAM[3]
BLOCK_IPA = layout.UNPROTECTED + 0x20_0000
MAP_BLOCK = host_call("RTT_MAP_UNPROTECTED", rd_of(2), BLOCK_IPA, 2, GRANULES["p1"] | 0xD8)
SET_PORTAL = realm_call(1, "RSI_SET_PORTAL", P1_IPA, GRANULES["gpu"])
FREE_IMAGE = host_call("DATA_DESTROY", rd_of(1), layout.IMAGE)
FREE_TABLE = host_call("RTT_DESTROY", rd_of(1), layout.CHIP, 3)

# What the model has no words for: requests that lead up to it, and stimuli whose last fails.
BEYOND_THE_MODEL = {
    "a block over a region": ([*TENANTS, *REGION], [MAP_BLOCK]),
    "a region under a block": ([*TENANTS, REGION[0]], [MAP_BLOCK, SET_PORTAL]),
    "the table under a region": ([*TENANTS, *REGION], [FREE_IMAGE, FREE_TABLE]),
    "the table under a device": (ATTACHED, [FREE_IMAGE, FREE_TABLE]),
    "a queue for the Host's VMID": (
        [*SYSTEM, *start(1, 0)],
        [host_call("RMI_CREATE_Q", rd_of(1), layout.delegated(1)[3])],
    ),
    "the SMMU for the Host's VMID": (
        start(4, 0, genuine=True),
        [realm_call(4, "RSI_ATTACH_DEV", GRANULES["smmu"])],
    ),
    "taking back a queue": (
        TENANTS,
        [host_call("DATA_DESTROY", rd_of(4), layout.CHIP + 0x10_1000)],
    ),
    "taking back the mailbox": (
        TENANTS,
        [host_call("DATA_DESTROY", rd_of(4), layout.CHIP + 0x4000)],
    ),
    "a region as a Realm's buffer": ([*TENANTS, *REGION], [realm_call(1, "HOST_CALL", P1_IPA)]),
    "a region as the Host's buffer": (
        [*TENANTS, *REGION],
        [
            host_call("GRANULE_DELEGATE", GRANULES["p2"]),
            # Past the buffer, the answer would be that the Realm is active.
            host_call("DATA_CREATE", rd_of(2), GRANULES["p2"], P1_IPA, GRANULES["p1"], 0),
        ],
    ),
    "a region for the Secure world": (
        [],
        [Event(event="el3_call", cpu=0, world="secure", x=(0xC20001B0, GRANULES["p1"] | 1))],
    ),
}


@pytest.mark.parametrize("case", BEYOND_THE_MODEL)
def test_the_firmware_refuses_what_the_model_leaves_out(case, portal):
    requests, stimuli = BEYOND_THE_MODEL[case]
    run = portal.run([*lowered(*requests), *stimuli])
    *earlier, last = [event.x[0] for event in run.events[1 - 2 * len(stimuli) :: 2]]
    assert not any(earlier) and run.diagnostics == ""
    assert last in {1, 0x304, log.WORD_MASK}


def test_no_argument_crashes_the_sanitized_build():
    dice = random.Random(1)
    words = [0, 1, 2, 3, 4, 8, log.WORD_MASK, layout.UNPROTECTED, layout.IMAGE, P1_IPA]
    words += [
        *GRANULES.values(),
        GRANULES["gpu"] + 1,
        layout.CHIP + 0x4000,
        layout.CHIP + 0x10_1000,
    ]
    granules = [at for realm in (1, 2, 4) for at in layout.delegated(realm)[:9]]
    numbers = [*CALLS.values(), *list(CALLS.values())[-8:] * 4, 0xC2000194]
    agents = ["load", "handover", "dma_issue", "dma_land", "secure_interrupt", "secure_return"]
    agents += ["system_check", "system_map", "host_unmap", "host_bypass"]

    def junk():
        x = [dice.choice(dice.choice([words, words, granules])) for _ in range(4)]
        cpu = dice.choice([1, 2])
        yield Event(
            event="call", cpu=0, x=(dice.choice(numbers), dice.choice(granules + words), *x)
        )
        yield Event(event="realm_call", cpu=cpu, x=(dice.choice(numbers), *x))
        yield host_call("REC_ENTER", layout.delegated(cpu)[1], layout.kept(cpu)[3], cpu=cpu)
        yield Event(event="agent", name=dice.choice(agents), x=tuple(x))

    with target_named("portal-sanitized") as target:
        for _ in range(5):
            stimuli = [event for _ in range(400) for event in junk()]
            run = target.run([*lowered(*ATTACHED, *REGION), *stimuli])
            assert (run.diagnostics, run.error) == ("", None)
            assert run.events[-1].event == "agent"
