"""What the judge needs beside the rest where a header describes devices."""

import dataclasses

from realmcheck.design.catalogue import shipped_models
from realmcheck.design.dialect import Exchange
from realmcheck.engines.tla.instance import Instance
from realmcheck.errors import Undecided
from realmcheck.formats.interface import Interface
from realmcheck.formats.log import Header, Range
from realmcheck.formats.values import Record, as_tla, map_of, set_of

MODEL = "rmm2-devices"
STREAM_TABLE_SIZE = 64
_HIGHEST_ADDRESS = 2**42
_MOST_STREAMS = 2**30


def _range(bank: Range) -> Record:
    return {"from": bank.granules.start, "to": bank.granules.stop}


def with_devices(instance: Instance, header: Header) -> Instance:
    devices = header.devices
    assert devices
    if any(bank.base + bank.size >= _HIGHEST_ADDRESS for bank in devices.memory + header.memory):
        raise Undecided("with devices, all memory must lie below 2^42")
    smmus = [smmu.base for smmu in devices.smmus]
    bus = {
        "memory": set_of(map(_range, devices.memory)),
        "streams": [min(2**smmu.stream_bits, _MOST_STREAMS) for smmu in devices.smmus],
        "tableSize": STREAM_TABLE_SIZE,
        "functions": map_of({each.id: _range(each) for each in devices.functions}),
    }
    ports = (
        {"bridge": hex(port.host_bridge), "id": port.id, "smmu": smmus.index(port.smmu) + 1}
        for port in devices.root_ports
    )
    wiring = {"smmus": [hex(base) for base in smmus], "ports": set_of(ports)}
    own = {"Bus": bus, "Wiring": wiring}
    constants = instance.constants | {name: as_tla(value) for name, value in own.items()}
    library = shipped_models()[MODEL].library
    return dataclasses.replace(instance, library=library, constants=constants)


class Requests:
    """Follows one log, to name the entry that answers a Realm's device call after that call."""

    def __init__(self, table: Interface) -> None:
        self._names = {name for name in table.called_by("realm") if name.startswith("VDEV_")}
        self._running: dict[int, int] = {}
        self._waiting: dict[int, str] = {}

    def answered_by(self, exchange: Exchange) -> str:
        event, outcome = exchange.stimulus[1], exchange.last[1].event
        if exchange.name == "REC_ENTER":
            rec = self._running[event.cpu] = event.register(1)
            return self._waiting.pop(rec, "") if outcome == "realm" else ""
        if exchange.name in self._names and outcome == "return" and event.cpu in self._running:
            self._waiting[self._running[event.cpu]] = exchange.name
        return ""
