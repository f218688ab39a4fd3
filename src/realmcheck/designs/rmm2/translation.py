"""From the stimuli of RMI 1.0 to a plan for 2.0, so that tours, races and moves are written once.

Nothing rests on the two meaning the same: the judge sees only what the firmware of 2.0 did.
"""

from collections.abc import Iterable, Iterator

from realmcheck.designs.rmi.addresses import PAGE, entry_size
from realmcheck.designs.rmi.platform import feature_of
from realmcheck.designs.rmi.table import VERSION, interface
from realmcheck.designs.rmm2 import plans
from realmcheck.formats.interface import Interface
from realmcheck.formats.log import WORD_MASK, Event, Header

_MAJOR_1_OR_2 = 0x30000
_NO_SUCH_FORM = 3
_HOSTS_ATTRIBUTES = 0xDC


def header_in_1_0(header: Header) -> Header:
    """The same machine, with RECs that have no auxiliary granules."""
    fields = interface().features.items()
    features = sum(feature_of(header, name) << low for name, (low, _) in fields)
    changes = {"rmi": VERSION, "features": features, "rec_aux": 0}
    return header.model_copy(
        update=changes | {"edition": None, "more_features": None, "devices": None}
    )


def activation(table: Interface) -> list[Event]:
    return [plans.call(table, name) for name in ("RMM_ACTIVATE", "ATTEST_PLAT_TOKEN_REFRESH")]


def translated(table: Interface, stimuli: Iterable[Event]) -> Iterator[Event]:
    for stimulus in stimuli:
        if stimulus.event in ("call", "realm_call") and table.unmodelled_part(stimulus.x[0]):
            continue
        name = stimulus.event == "call" and interface().command_name("host", stimulus.x[0])
        if name == "REALM_DESTROY":
            yield plans.directive("dispose", stimulus.cpu, *stimulus.x)
        elif name and (call := _in_2_0(table, name, [stimulus.register(n) for n in range(1, 5)])):
            # The rest of x0 stays, and so does what the Host has left in further registers.
            function = stimulus.x[0] - interface().commands[name].id + table.commands[call[0]].id
            words = (function, *(word & WORD_MASK for word in call[1]))
            yield plans.event(event="call", cpu=stimulus.cpu, x=words + stimulus.x[len(words) :])
        elif name != "REC_AUX_COUNT":
            yield stimulus


def _in_2_0(table: Interface, name: str, x: list[int]) -> tuple[str, list[int]] | None:
    def end(address: int, level: int = 3) -> int:
        return address // PAGE * PAGE + entry_size(level if 0 <= level <= 3 else 3)

    match name:
        case "VERSION":
            return name, [x[0] ^ _MAJOR_1_OR_2 if x[0] >> 16 in (1, 2) else x[0]]
        case "GRANULE_DELEGATE" | "GRANULE_UNDELEGATE":
            return name.replace("_", "_RANGE_"), [x[0], end(x[0])]
        case "DATA_CREATE_UNKNOWN":
            form = _NO_SUCH_FORM if x[1] & ~plans.ADDRESS_BITS else plans.ONE_DESCRIPTOR
            return "RTT_DATA_MAP", [x[0], x[2], end(x[2]), form, plans.descriptor(table, x[1])]
        case "DATA_DESTROY":
            return "RTT_DATA_UNMAP", [x[0], x[1], end(x[1]), plans.ONE_DESCRIPTOR, 0]
        case "RTT_UNMAP_UNPROTECTED":
            return "RTT_UNPROT_UNMAP", [x[0], x[1], end(x[1], x[2]), plans.ONE_DESCRIPTOR, 0]
        case "RTT_MAP_UNPROTECTED":
            rd, ipa, level, entry = x
            is_valid = 1 <= level <= 3 and not entry & ~(plans.ADDRESS_BITS | _HOSTS_ATTRIBUTES)
            form = plans.ONE_DESCRIPTOR if is_valid else _NO_SUCH_FORM
            flags = table.packed(form=form, memattr=entry >> 2 & 7, s2ap=entry >> 6 & 3)
            block = plans.descriptor(table, entry, 1, level if is_valid else 3)
            return "RTT_UNPROT_MAP", [rd, ipa, end(ipa, level), flags, block]
    return None
