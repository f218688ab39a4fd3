"""Calls to EL3 from the Realm and Secure worlds, on granules that no RMM has heard of."""

from realmcheck.designs.el3.calls import SPACES, calls_for, monitor_call
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm.fuzzing.script import Script
from realmcheck.formats.log import Event
from realmcheck.targets.arena import outside_memory


def _granule(script: Script) -> int:
    """Few, so that calls meet, and at the edges of the GPT's descriptors and contiguous ranges."""
    if script.takes("call"):
        return script.aside[script.dice.pick([0, 1, 15, 16])]
    edge = script.dice.pick([0, 16, 512, 8192, 131072])
    return script.arena[(edge - script.dice.below(2)) % len(script.arena)]


def call_monitor(script: Script) -> None:
    dice, granule = script.dice, _granule(script)
    wrong = [granule + 8, granule | 1 << 48, *outside_memory(script.header)]
    for _ in range(3):
        world, direction = dice.pick(calls_for(script.header))
        address = dice.pick(wrong) if dice.one_in(6) else granule
        cpu = script.free_cpu()
        script.stimuli.append(monitor_call(world, direction, address, cpu))
    for address in (granule, max(granule + dice.pick([PAGE, -PAGE]), 0)):
        if script.takes("probe"):
            probe = {"event": "probe", "pa": address, "pas": dice.pick(SPACES)}
            script.stimuli.append(Event.model_validate(probe))
        if script.takes("read"):
            script.read(address)


MOVES = (call_monitor,)
