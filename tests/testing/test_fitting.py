"""A rehearsal that is remembered must give what a new one would."""

from types import SimpleNamespace

import pytest

from realmcheck.designs.rmi.table import interface
from realmcheck.formats.log import Event
from realmcheck.targets.target import Target
from realmcheck.testing.conversation import Rehearsals
from realmcheck.testing.fitting import Fitter
from realmcheck.testing.scripts import Script

GRANULE = 0x80000000
OTHER_ERROR = "rmm/rmi_granule.c", "RMI_ERROR_INPUT", "RMI_ERROR_REALM"


def call(name, *arguments):
    return Event(event="call", cpu=0, x=(interface().commands[name].id, *arguments))


def plan(*, takes_back):
    """Its last stimulus has the status of a refused call."""

    def react(_plan, _header, talk):
        status = talk.ask(call("GRANULE_DELEGATE", GRANULE + 1))[-1].x[0]
        if takes_back:
            talk.take_back(0)
        talk.tell(Event(event="write", pa=GRANULE, value=status))

    return Script("plan", [], SimpleNamespace(react=react))


def fitted(target, file, script):
    [(own, run)] = Fitter(target, file).fitted([script])
    assert run is None or run.events == target.run(own.stimuli).events
    return own.stimuli


@pytest.mark.parametrize("takes_back", [False, True])
def test_only_another_answer_leads_to_another_rehearsal(
    takes_back, reference, faulty, tmp_path, monkeypatch
):
    file, script = tmp_path / "fitted.json", plan(takes_back=takes_back)
    first = fitted(reference, file, script)
    with monkeypatch.context() as patch:
        patch.delattr(Rehearsals, "played")
        assert fitted(reference, file, script) == first
    with Target("changed", faulty(OTHER_ERROR)) as changed:
        assert fitted(changed, file, script) == fitted(changed, None, script) != first


@pytest.mark.parametrize("text", ["", "[[], {", '[[], {"plan": [[[3], ""]]}]', "7"])
def test_a_damaged_file_is_not_used(text, reference, tmp_path):
    (file := tmp_path / "fitted.json").write_text(text)
    assert fitted(reference, file, plan(takes_back=True))[-1].value == 1


def test_what_is_skipped_or_left_out_leaves_the_rest_in_step(reference):
    delegate, undelegate = (call(f"GRANULE_{n}", GRANULE) for n in ("DELEGATE", "UNDELEGATE"))

    def react(_plan, _header, talk):
        assert talk.ask(delegate)[-1].x[0] == 0
        assert not talk.ask(Event(event="irq", cpu=0))
        talk.take_back(1)
        assert not talk.ask(undelegate)
        assert talk.ask(delegate)[-1].x[0] == 1

    with Rehearsals(reference, lambda stimulus: stimulus is undelegate) as rehearsals:
        assert rehearsals.played(react, []) == [delegate, undelegate, delegate]
        assert rehearsals.detours == []
