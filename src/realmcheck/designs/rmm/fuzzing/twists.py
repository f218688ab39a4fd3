"""Addresses worth trying, and calls with a wrong argument. The model says what becomes of each."""

from dataclasses import replace

from realmcheck.designs.rmi.addresses import PAGE, entry_size
from realmcheck.designs.rmm.fuzzing.guide import Realm
from realmcheck.designs.rmm.fuzzing.script import Call, Script
from realmcheck.targets.arena import outside_memory

_GRANULES = {"rd", "rec", "target", "granule", "buffer", "rtt_base", "aux"}
_IPAS = {"ipa", "top"}
# These answer a request, and so get few chances.
_SELDOM_DUE = ("RTT_SET_RIPAS", "PSCI_COMPLETE")
_NUMBERS = (0, 1, 2, 3, 4, 5, -1, -3, -8, 64, 65, 255, 256, PAGE - 8, PAGE, 0xFFFF, 0x10000)
_SPANS = (PAGE, 2 * PAGE, 3 * PAGE, entry_size(2), entry_size(2) + PAGE, entry_size(1))


def place(script: Script, realm: Realm, *, protected: bool = True) -> int:
    """A page in one half: mostly near an entry that is there, or else at the edge of a table."""
    dice, start = script.dice, 0 if protected else realm.half
    near = [e.ipa for e in script.entries(realm) if e.level > realm.level or e.ripas != "EMPTY"]
    near = [ipa - start for ipa in near if 0 <= ipa - start < realm.half]
    if near and not dice.one_in(4):
        offset = dice.pick(near) + dice.pick([0, 0, 0, PAGE, PAGE, 2 * PAGE, -PAGE])
    else:
        block = dice.pick(
            [0, 0, 0, entry_size(2), 5 * entry_size(2), entry_size(1), -entry_size(2)]
        )
        offset = block + PAGE * dice.pick([0, 0, 1, 2, 510, 511])
    return start + offset % realm.half


def region(script: Script, realm: Realm) -> dict[str, int]:
    base, span = place(script, realm), script.dice.pick(_SPANS)
    if span >= entry_size(2) and not script.dice.one_in(3):
        base -= base % entry_size(2)
    return {"base": base, "top": min(base + span, realm.half)}


def attempt(script: Script, call: Call) -> bool:
    """Makes the call after a few wrong ones, which must leave no trace if they are refused."""
    for _ in range(script.dice.pick([0, 0, 1, 2, 4]) * (3 if call.name in _SELDOM_DUE else 1)):
        wrong = twisted(script, call)
        if script.dice.one_in(4):
            wrong = twisted(script, wrong)
        if script.issue(wrong):
            _look(script, wrong)
    taken = script.issue(call)
    _look(script, call)
    return taken


def _look(script: Script, call: Call) -> None:
    ipa = call.args.get("ipa", call.args.get("base"))
    if "rd" in call.args and ipa is not None and call.name != "RTT_READ_ENTRY":
        script.host("RTT_READ_ENTRY", rd=call.args["rd"], ipa=ipa - ipa % PAGE, level=3)


def twisted(script: Script, call: Call) -> Call:
    """The call with one of its registers, or one word of its buffer, changed."""
    dice, arguments = script.dice, script.table.commands[call.name].arguments
    if call.block and dice.one_in(2):
        name = dice.pick([name for name, words in call.block.items() if words])
        words = list(call.block[name])
        n = dice.below(len(words))
        words[n] = _other(script, call, name, words[n])
        return replace(call, block=call.block | {name: words})
    if not arguments:
        return call
    name = dice.pick(
        [argument for argument in arguments if not argument[-1].isdigit()] or arguments
    )
    word = _other(script, call, script.table.field_of(name), call.args.get(name, 0))
    return replace(call, args=call.args | {name: word})


def _other(script: Script, call: Call, field: str, word: int) -> int:
    dice = script.dice
    if field in _GRANULES:
        return _other_granule(script, call, word)
    if field in _IPAS:
        return _other_ipa(script, call, word)
    if field == "descriptor":
        return word ^ 1 << dice.pick([*range(13), 20, 21, 47, 48, 50, 51, 52, 54, 55, 63])
    if field == "level" and not dice.one_in(4):
        return dice.pick(range(-1, 5))
    flipped = word ^ 1 << dice.below(dice.pick([8, 64]))
    return dice.pick([word + 1, word - 1, flipped, flipped, dice.pick(_NUMBERS)])


def _other_granule(script: Script, call: Call, address: int) -> int:
    dice, taken = script.dice, script.granules()
    if dice.one_in(2):
        misaligned, high = address ^ 1 << dice.below(12), address ^ 1 << dice.pick([40, 48, 52, 63])
        return dice.pick([misaligned, misaligned, high, dice.pick(outside_memory(script.header))])
    named = [word for name, word in call.args.items() if script.table.field_of(name) in _GRANULES]
    named += [word for name in call.block if name in _GRANULES for word in call.block[name][:2]]
    state = dice.pick(sorted({"", *taken.values()}))
    in_state = [granule for granule in taken if taken[granule] == state] or [script.pool[-1]]
    alike = [granule for granule in taken if taken[granule] == taken.get(address)] or in_state
    secure = [bank.base for bank in script.header.memory if bank.pas != "ns"] or in_state
    return dice.pick(dice.pick([in_state, in_state, alike, alike, named, named, secure]))


def _other_ipa(script: Script, call: Call, ipa: int) -> int:
    dice = script.dice
    rec = script.rec_at(call.caller) if call.caller else None
    realm = script.realm_at(rec.rd if rec else call.args.get("rd", 0))
    misaligned = ipa ^ 1 << dice.below(12)
    options = [misaligned, misaligned, ipa + dice.pick([-PAGE, *_SPANS])]
    options.append(dice.pick([ipa ^ 1 << dice.below(64), call.args.get("base", 0), -PAGE]))
    if realm:
        edge = dice.pick([realm.half, 2 * realm.half]) + dice.pick([0, PAGE, -PAGE])
        options += [ipa ^ realm.half, edge, place(script, realm, protected=not dice.one_in(3))]
    return dice.pick(options)
