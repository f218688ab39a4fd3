"""What the Host may do next. A move is a few calls, and a look at what they did."""

import contextlib
from collections.abc import Iterator

from realmcheck.designs.rmi.addresses import PAGE, entry_size
from realmcheck.designs.rmm.fuzzing import building
from realmcheck.designs.rmm.fuzzing.building import delegated, running, some_realm, tables
from realmcheck.designs.rmm.fuzzing.guide import Entry, Realm
from realmcheck.designs.rmm.fuzzing.script import MARKS, Call, Script
from realmcheck.designs.rmm.fuzzing.twists import attempt, place, region
from realmcheck.formats.log import Event

_BLOCK = entry_size(2)
# MemAttr and S2AP: read and write, read only, write only, no access, and device memory.
_ATTRIBUTES = (0xD8, 0xD8, 0xD8, 0x58, 0x98, 0x18, 0xC4)
_UNUSED_RMI_IDS = (0xC4000156, 0xC4000160, 0xC4000163, 0xC400018F)


@contextlib.contextmanager
def _watched(script: Script, realm: Realm, ipa: int) -> Iterator[None]:
    """The Realm uses an address before and after, so that a stale TLB entry shows."""
    ipa += script.dice.pick(MARKS)
    if rec := running(script, realm):
        script.store(rec, ipa) if script.dice.one_in(2) else script.load(rec, ipa)
    yield
    if rec and building.enter(script, rec):
        script.load(rec, ipa)


def _some_entry(script: Script, realm: Realm, hipas: str) -> Entry | None:
    entries = script.entries(realm)
    fitting = [entry for entry in entries if entry.hipas == hipas or script.dice.one_in(16)]
    return script.dice.pick(fitting) if fitting else None


def create_realm(script: Script) -> None:
    if len(script.realms()) < building.MAX_REALMS:
        building.new_realm(script)


def activate_realm(script: Script) -> None:
    building.furnish(script, some_realm(script, "NEW"))


def destroy_realm(script: Script) -> None:
    """Mostly it is live, and must keep its VMID."""
    realm = some_realm(script)
    if script.dice.one_in(4):
        _dismantle(script, realm)
    attempt(script, Call("REALM_DESTROY", {"rd": realm.rd}))
    again = building.realm_creation(script)
    if script.issue(Call(again.name, again.args, again.block | {"vmid": [realm.vmid]})):
        script.host("REALM_DESTROY", rd=again.args["rd"])


def create_rec(script: Script) -> None:
    """Now and then as many as a Realm may have, and one more, if that is only a few."""
    realm, limit = some_realm(script, "NEW"), script.platform["maxRecs"]
    for _ in range(limit + 1 if limit < 8 and script.dice.one_in(16) else 1):
        building.add_rec(script, realm, runnable=not script.dice.one_in(3))


def destroy_rec(script: Script) -> None:
    if recs := script.recs():
        attempt(script, Call("REC_DESTROY", {"rec": script.dice.pick(recs).granule}))


def enter_any_rec(script: Script) -> None:
    if recs := script.recs():
        attempt(script, building.entry_of(script, script.dice.pick(recs)))


def create_table(script: Script) -> None:
    realm, dice = some_realm(script), script.dice
    tables(script, realm, place(script, realm, protected=not dice.one_in(3)), dice.pick([3, 2]))


def remove_table(script: Script) -> None:
    realm, dice = some_realm(script), script.dice
    if table := _some_entry(script, realm, "TABLE"):
        span = range(table.ipa, table.ipa + entry_size(table.level))
        below = [e for e in script.entries(realm) if e.ipa in span and e.hipas == "ASSIGNED_NS"]
        args = {"rd": realm.rd, "ipa": table.ipa, "level": table.level + 1}
        with _watched(script, realm, dice.pick(below or [table]).ipa):
            attempt(script, Call(dice.pick(["RTT_DESTROY", "RTT_FOLD"]), args))


def read_entry(script: Script) -> None:
    realm, dice = some_realm(script), script.dice
    ipa, level = place(script, realm, protected=not dice.one_in(3)), dice.pick([3, 2, 1])
    args = {"rd": realm.rd, "ipa": ipa - ipa % entry_size(level), "level": level}
    attempt(script, Call("RTT_READ_ENTRY", args))


def init_ripas(script: Script) -> None:
    realm = some_realm(script, "NEW")
    attempt(script, Call("RTT_INIT_RIPAS", {"rd": realm.rd, **region(script, realm)}))


def create_data(script: Script) -> None:
    realm = some_realm(script)
    ipa = place(script, realm)
    with _watched(script, realm, ipa):
        building.add_page(script, realm, ipa)


def destroy_data(script: Script) -> None:
    realm = some_realm(script)
    if page := _some_entry(script, realm, "ASSIGNED"):
        with _watched(script, realm, page.ipa):
            attempt(script, Call("DATA_DESTROY", {"rd": realm.rd, "ipa": page.ipa}))
        if script.dice.one_in(2):
            building.add_page(script, realm, page.ipa)


def _share(script: Script, realm: Realm, level: int) -> int:
    ipa, size = place(script, realm, protected=False), entry_size(level)
    ipa -= ipa % size
    tables(script, realm, ipa, level)
    memory = script.shared if level == 3 else script.shared - script.shared % size
    args = {"rd": realm.rd, "ipa": ipa, "level": level}
    args["desc"] = memory | script.dice.pick(_ATTRIBUTES)
    attempt(script, Call("RTT_MAP_UNPROTECTED", args))
    return ipa


def share(script: Script) -> None:
    realm = some_realm(script)
    ipa = _share(script, realm, script.dice.pick([3, 3, 2, 2, 1]))
    if rec := running(script, realm):
        script.store(rec, ipa + PAGE - 8)
        script.read(script.shared + PAGE - 8)
    if script.dice.one_in(6):
        building.add_page(script, realm, ipa)
    if script.dice.one_in(3):
        remove_table(script)


def unshare(script: Script) -> None:
    realm = some_realm(script)
    if shared := _some_entry(script, realm, "ASSIGNED_NS"):
        args = {"rd": realm.rd, "ipa": shared.ipa, "level": shared.level}
        with _watched(script, realm, shared.ipa):
            attempt(script, Call("RTT_UNMAP_UNPROTECTED", args))


def split_and_fold(script: Script) -> None:
    """A block becomes a table and, unless a page is taken out meanwhile, a block again."""
    realm, dice = some_realm(script), script.dice
    blocks = [e for e in script.entries(realm) if e.level == 2 and e.hipas.startswith("ASSIGNED")]
    ipa = dice.pick(blocks).ipa if blocks else _share(script, realm, 2)
    page = ipa + dice.pick([0, PAGE, _BLOCK - PAGE])
    with _watched(script, realm, page):
        tables(script, realm, ipa)
        if dice.one_in(4):
            removal = "DATA_DESTROY" if ipa < realm.half else "RTT_UNMAP_UNPROTECTED"
            script.host(removal, rd=realm.rd, ipa=page, level=3)
        attempt(script, Call("RTT_FOLD", {"rd": realm.rd, "ipa": ipa, "level": 3}))


def fold_ram(script: Script) -> None:
    """A new Realm gets a block of RAM, if memory has room. That takes over a thousand calls."""
    first = -(-script.beyond.start // _BLOCK) * _BLOCK
    if first + _BLOCK - PAGE not in script.beyond:
        return
    realm = building.new_realm(script)
    tables(script, realm, _BLOCK)
    script.host("RTT_INIT_RIPAS", rd=realm.rd, base=_BLOCK, top=2 * _BLOCK)
    for offset in range(0, _BLOCK, PAGE):
        script.host("GRANULE_DELEGATE", pa=first + offset)
        script.host("DATA_CREATE_UNKNOWN", rd=realm.rd, data=first + offset, ipa=_BLOCK + offset)
    script.accepted.clear()
    attempt(script, Call("RTT_FOLD", {"rd": realm.rd, "ipa": _BLOCK, "level": 3}))


def recycle_granule(script: Script) -> None:
    """Any granule of the RMM's is asked back, and any is offered."""
    dice, taken = script.dice, script.granules()
    unused = [granule for granule, state in taken.items() if state == "DELEGATED"]
    granule = dice.pick(unused if unused and not dice.one_in(4) else [*taken, delegated(script)])
    for name in ("GRANULE_UNDELEGATE", "GRANULE_DELEGATE")[: 1 + dice.one_in(2)]:
        attempt(script, Call(name, {"pa": granule}))
        script.read(granule + dice.pick([*MARKS, 8 * dice.below(512)]))


def lend_to_secure_world(script: Script) -> None:
    if script.takes("el3_call"):
        granule = script.dice.pick([script.pool[-2], script.dice.pick(script.pool[:32])])
        script.secure("undelegate" if granule in script.granules() else "delegate", granule)
        script.host("GRANULE_DELEGATE", pa=granule)
        script.read(granule)


def query(script: Script) -> None:
    rd = some_realm(script).rd
    attempt(script, Call("VERSION", {"wanted": 0x10000}))
    attempt(script, Call("FEATURES", {"index": 0}))
    attempt(script, Call("REC_AUX_COUNT", {"rd": rd}))
    unknown = (script.dice.pick(_UNUSED_RMI_IDS), rd)
    script.stimuli.append(Event(event="call", cpu=script.free_cpu(), x=unknown))


def repeat_call(script: Script) -> None:
    """Earlier calls are made again, out of turn."""
    for _ in range(3 if script.accepted else 0):
        name = script.dice.pick(sorted({call.name for call in script.accepted}))
        attempt(script, script.dice.pick([call for call in script.accepted if call.name == name]))


def _dismantle(script: Script, realm: Realm) -> None:
    """The Realm is asked for at each stage, since either its RECs or its tables keep it live."""

    def destroy_recs() -> None:
        for rec in script.recs(realm):
            script.interrupt(rec.granule)
            script.host("REC_DESTROY", rec=rec.granule)

    def destroy_tables() -> None:
        for entry in sorted(script.entries(realm), key=lambda entry: -entry.level):
            if entry.hipas == "ASSIGNED":
                script.host("DATA_DESTROY", rd=realm.rd, ipa=entry.ipa)
            elif entry.hipas == "TABLE":
                script.host("RTT_DESTROY", rd=realm.rd, ipa=entry.ipa, level=entry.level + 1)

    for stage in [destroy_recs, destroy_tables][:: script.dice.pick([1, -1])]:
        stage()
        script.host("REALM_DESTROY", rd=realm.rd)


def take_everything_back(script: Script) -> None:
    """What was in use must come back empty. Of the many auxiliary granules, a few are tried."""
    used = script.granules()
    for realm in script.realms():
        _dismantle(script, realm)
    for granule, state in used.items():
        if state not in ("REC_AUX", "DELEGATED") or script.dice.one_in(8):
            script.host("GRANULE_UNDELEGATE", pa=granule)
            for offset in MARKS:
                script.read(granule + offset)


MOVES = (
    create_realm,
    activate_realm,
    destroy_realm,
    create_rec,
    destroy_rec,
    enter_any_rec,
    create_table,
    remove_table,
    read_entry,
    init_ripas,
    create_data,
    destroy_data,
    share,
    unshare,
    split_and_fold,
    recycle_granule,
    lend_to_secure_world,
    query,
    repeat_call,
)
