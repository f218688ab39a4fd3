"""From a trace of `rmm2` with two-entry tables to a plan, to replay an attack.

The model's firmware chose which commands are stateful. One that chooses otherwise gets the
Host's calls as far as they apply to it.
"""

from collections.abc import Iterator

from realmcheck.design.suite import BadStep
from realmcheck.designs.rmi.addresses import PAGE, ipa_number, pa_number
from realmcheck.designs.rmi.lowering.enlarge import Enlarger
from realmcheck.designs.rmi.lowering.lower import Lowering
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmm2 import plans
from realmcheck.designs.rmm2.translation import header_in_1_0
from realmcheck.errors import Undecided
from realmcheck.formats.interface import Interface
from realmcheck.formats.itf import Trace
from realmcheck.formats.log import Event, Header
from realmcheck.formats.values import Record

_LONG_FORMS = ("continue", "donate", "lend")
# For the delegation of a further root, and for observations that have no stimulus of their own.
_NEAREST = {
    "GRANULE_DELEGATE": "GRANULE_RANGE_DELEGATE",
    "STRANDED": "GRANULE_RANGE_UNDELEGATE",
    "SUBSTITUTED": "RTT_READ_ENTRY",
}


def plan_of(trace: Trace, header: Header) -> list[Event]:
    table, older = interface(header.edition), header_in_1_0(header)
    enlarger, lowering, plan = (
        Enlarger(trace.about["bounds"]["RootLevel"], older),
        Lowering(older, table),
        list[Event](),
    )
    # An attack is followed by the forbidden observation that it ends in.
    for state, label in enumerate([*trace.labels, *trace.evidence[:1]], 1):
        try:
            for real in enlarger.labels(label):
                plan += steps_of(table, lowering, real)
        except BadStep.CAUSES as error:
            raise BadStep(state, error) from error
    return plan


def steps_of(table: Interface, lowering: Lowering, label: Record) -> Iterator[Event]:
    action, args = str(label["action"]), label["args"] or {}
    if action.startswith("OP_"):
        yield from _on_handle(table, action, args)
        return
    if action == "SUBSTITUTED":
        args = args | {"level": 3}
    action, raw = _NEAREST.get(action, action), {}
    if words := _range_arguments(table, action, args):
        raw["x"] = [hex(word) for word in (table.commands[action].id, *words)]
    elif action == "REALM_CREATE":
        flags = table.packed(mec_policy=args.get("flags", 0))
        if (args.get("device") or {}).get("flag"):
            flags |= table.packed(with_devices=1)
        raw["realm_flags"] = [hex(flags)]
    *writes, last = lowering.stimuli(label | {"action": action, "args": args, "raw": raw})
    yield from writes
    is_left_open = args.get("latitude") in _LONG_FORMS
    yield plans.directive("start", _slot(args), *last.x) if is_left_open else last


def _slot(args: Record) -> int:
    return int(args["word"]["value"].removeprefix("h"))


def _on_handle(table: Interface, action: str, args: Record) -> Iterator[Event]:
    slot, function = _slot(args), table.commands[action].id
    match action:
        case "OP_MEM_DONATE":
            flaw = plans.OFFERS.index("first is")
            yield plans.directive("offer", slot, flaw, pa_number(args["granule"]))
        case "OP_MEM_RECLAIM":
            yield plans.directive("on", slot, function, pa_number(args["buffer"]), args["number"])
        case "OP_CANCEL":
            yield plans.directive("on", slot, function)
        case _:
            yield plans.directive("until", slot, plans.CONTINUE)
            yield plans.directive("step" if args.get("latitude") else "finish", slot)


def _range_arguments(table: Interface, action: str, args: Record) -> tuple[int, ...]:
    if action in plans.DELEGATIONS:
        first = pa_number(args["granule"])
        return first, first + PAGE
    if action not in (*plans.MAPS, *plans.UNMAPS):
        return ()
    rd, base, top = pa_number(args["rd"]), ipa_number(args["ipa"]), ipa_number(args["top"])
    form = args.get("flags", plans.NO_ADDRESSES)
    if action in plans.UNMAPS:
        is_list = form == plans.ADDRESS_LIST
        flags = table.packed(form=form, list_length=args.get("number", 0))
        return rd, base, top, flags, pa_number(args["buffer"]) if is_list else 0
    if args.get("size", 0) > 1 and action != "RTT_DEV_MAP":
        raise Undecided("a block of two pages has no counterpart at real sizes")
    entry = args["descriptor"]["offset"] if "descriptor" in args else 0
    flags = table.packed(form=form, memattr=entry >> 2 & 7, s2ap=entry >> 6 & 3)
    addresses = plans.descriptor(table, pa_number(args["granule"]), args.get("size", 0))
    vdev = [pa_number(args["target"])] if action == "RTT_DEV_MAP" else []
    return rd, *vdev, base, top, flags, addresses
