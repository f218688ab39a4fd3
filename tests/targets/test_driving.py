"""A target as a command with arguments, and one call at a time."""

import shlex

from conftest import build_reference

from realmcheck import paths
from realmcheck.designs.el3.calls import monitor_call
from realmcheck.designs.rmi.table import interface
from realmcheck.formats.log import Event
from realmcheck.testing.suites import Suites


def test_a_target_may_be_a_command_with_arguments(cli, tmp_path):
    wrapper = tmp_path / "a wrapper"
    wrapper.write_text('#!/bin/sh\n[ "$1" = "two words" ] && exec "$2"\n')
    wrapper.chmod(0o755)
    trace = paths.PROJECT / "traces/attacks/unique_vmid.itf.json"
    firmware = str(build_reference())
    for words in ([str(wrapper), "two words", firmware], ["env", "UNUSED=$(false)", firmware]):
        assert cli("replay", trace, "--target", shlex.join(words)).status == 0
    for wrong, cause in (("missing --flag", "missing is not an executable"), ("'open", "quot")):
        run = cli("replay", trace, "--target", wrong)
        assert run.status == 2 and cause in run.stderr


def test_call_by_call_gives_the_log_of_the_whole_trace(reference):
    suites = Suites(reference.dialect())
    stimuli = suites.stimuli_of(paths.PROJECT / "traces/attacks/scrub_on_data_destroy.itf.json")
    stimuli += [Event(event="irq", cpu=5), monitor_call("secure", "delegate", 0x80F00000, cpu=4)]
    with reference.dialogue() as ask:
        answers = [ask(stimulus.json_line()) for stimulus in stimuli]
    assert [event for answer in answers for event in answer] == reference.run(stimuli).events
    assert answers[-2] == [] and answers[-1][-1].event == "el3_return"


def test_a_crash_ends_a_dialogue_and_leaves_the_target_ready(reference):
    granule, commands = reference.header.memory[0].base, interface().commands
    delegate, undelegate = (
        Event(event="call", cpu=0, x=(commands[f"GRANULE_{name}"].id, granule))
        for name in ("DELEGATE", "UNDELEGATE")
    )
    with reference.dialogue() as ask:
        assert ask(delegate.json_line())[-1].x[0] == 0
        ask(monitor_call("realm", "undelegate", granule).json_line())
        assert ask(undelegate.json_line())[-1].event == "crash"
        assert ask(delegate.json_line()) is None
    assert reference.run([delegate]).events[-1].x[0] == 0
