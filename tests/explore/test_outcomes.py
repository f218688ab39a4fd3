"""Side by side says whether the attack worked, apart from whether the firmware conforms."""

import re

import pytest

from realmcheck import paths
from realmcheck.design.catalogue import shipped_models
from realmcheck.designs.rmi.table import interface
from realmcheck.explore import files
from realmcheck.explore.comparison.side_by_side import compare, targets_for
from realmcheck.explore.moves import words_of
from realmcheck.explore.scope import Scope
from realmcheck.explore.session import Session
from realmcheck.explore.terminal.commands import Commands
from realmcheck.explore.web.page import Page

NO_SCRUB = "rmm/granule.c", "memset(granule_contents(granule), 0, GRANULE_SIZE);", "(void)granule;"
UNORDERED = "rmm/granule.c", "(!lowest || claims[i].pa < lowest->pa)", "!lowest"


@pytest.fixture(scope="module")
def session():
    with Session() as opened:
        yield opened


@pytest.fixture
def do(session, tmp_path):
    return lambda line: " ".join(" ".join(Commands(session, tmp_path, None).run(line)).split())


def opened(session, attack):
    files.load(session, paths.STORED_ATTACKS / f"{attack}.itf.json", [])
    return session.here


@pytest.mark.parametrize(
    ("attack", "target", "kind", "row", "diverges"),
    [
        ("scrub_on_data_destroy", "reference", "stopped", "then", False),
        ("scrub_on_data_destroy", NO_SCRUB, "succeeded", "then", True),
        ("undelegate_only_unused", NO_SCRUB, "stopped", "1", False),
        ("unmap_previous_owner", "portal-published", "stopped", "then", True),
        ("reset_device-queued-job", "portal-published", "succeeded", "then", True),
        ("hand_over_hand", "reference", "stopped", "1-8", False),
        ("hand_over_hand", NO_SCRUB, "stopped", "1-8", None),
    ],
)
def test_the_outcome_is_told_with_its_row(session, faulty, attack, target, kind, row, diverges):
    target = target if isinstance(target, str) else str(faulty(target))
    comparison = compare(opened(session, attack), target)
    assert comparison.outcome.kind == kind, comparison.headline
    assert [each.title for each in comparison.shown if each.decides] == [row]
    assert diverges in (None, comparison.diverges)
    assert comparison.headline.startswith(f"On {target}, the attack ")
    assert all(each.firmware for each in comparison.shown)


def test_a_deadlock_is_shown_though_another_fault_diverges_first(session, faulty):
    target = str(faulty(UNORDERED, NO_SCRUB))
    comparison = compare(opened(session, "lock_in_address_order"), target)
    assert "succeeded: the firmware hangs in one of" in comparison.headline


def test_an_attack_that_is_cut_short_is_not_called_stopped(session, do):
    opened(session, "scrub_on_data_destroy")
    do("undo")
    assert do("replay").startswith("On reference, the attack was not run to its end")


def test_only_targets_that_take_the_model_are_offered():
    offered = {name: targets_for(Scope.of(m, {}, [])) for name, m in shipped_models().items()}
    assert "tf-a" in offered["delegation"] and "tf-a" not in offered["rmm"]
    assert "reference" in offered["rmm-locks"] and not offered["portal-monitor"]


def test_a_refusal_is_told_with_what_is_at_fault_and_can_be_typed_back(session, do):
    opened(session, "scrub_on_data_destroy")
    do("jump 0")
    told = do("The Host calls REALM_DESTROY(rd=g2): ERROR_REALM (realm_live)")
    assert "realm_live: Realm g2 still has REC g5 and table g4 (B4.3.10)" in told
    assert "g4 is RTT, not DELEGATED (B4.3.6)" in do("why GRANULE_UNDELEGATE pa=g4")
    assert "g6 becomes DELEGATED" in do("DATA_DESTROY rd=g2, ipa=page 0")
    assert words_of("RTT_FOLD(rd=g2, ipa=page 0)") == ["RTT_FOLD", "rd=g2", "ipa=page 0"]


def test_every_condition_has_words_that_name_only_its_command_s_arguments():
    sentences = interface().refusals
    for name, command in interface().commands.items():
        known = {"ipa", "realm_is", "live", "root", "vmid", *command.arguments}
        known |= {f"{argument}_is" for argument in command.arguments}
        for condition in (*command.conditions, *command.further):
            sentence = sentences.get(f"{name}.{condition}") or sentences[condition]
            assert name in interface().sections
            assert set(re.findall(r"\{(\w+)\}", sentence)) <= known, (name, condition)


def test_a_hunt_opens_what_it_finds(session, do):
    session.open(Scope.of(shipped_models()["delegation"], {}, ["invalidate_devices"]))
    assert do("hunt 60").startswith("The hunt breaks") and session.here.broken


def test_a_race_s_reproducer_is_shown_as_it_overlapped(session, do, cli, faulty, tmp_path):
    attack = paths.STORED_ATTACKS / "lock_in_address_order.itf.json"
    result = cli("replay", attack, "--target", faulty(UNORDERED), "--json").result
    told = do(f"load {tmp_path / result['trace']}").partition("As they overlapped:")[2]
    assert {scene.actor for scene in session.here.overlap} >= {"CPU 1", "CPU 2"}
    assert re.search(r"a hang; CPU \d holds 0x\w+; waits for 0x\w+; CPU \d holds", told)
    assert 'id="overlap"' in Page(session, None, shows_catalogue=False).view()
