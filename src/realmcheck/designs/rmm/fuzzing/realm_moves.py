"""What a Realm may do next, with the Host's answer. A Realm is started if none can run."""

from realmcheck.design.dice import Dice
from realmcheck.designs.rmi.addresses import PAGE, entry_size
from realmcheck.designs.rmm.fuzzing import building
from realmcheck.designs.rmm.fuzzing.building import enter, some_running
from realmcheck.designs.rmm.fuzzing.guide import Realm
from realmcheck.designs.rmm.fuzzing.script import MARKS, Call, Script
from realmcheck.designs.rmm.fuzzing.twists import attempt, place, region
from realmcheck.designs.rmm.staging import why_unreal

_DATA_ABORT, _FETCH_ABORT, _VALID = 0x92000000, 0x82000000, 1 << 24
# Translation, permission and external faults.
_FAULT_STATUSES = (0x07, 0x07, 0x06, 0x05, 0x0F, 0x10)
_UNUSED_REALM_IDS = (0xC400019F, 0xC40001AF, 0x8400000B, 0xC4000151)


def _call(script: Script, rec: int, name: str, **args: int) -> bool:
    return enter(script, rec) and attempt(script, Call(name, args, caller=rec))


def _anywhere(script: Script, realm: Realm) -> int:
    page = place(script, realm, protected=script.dice.one_in(2))
    return page + 2 * realm.half * (realm.bits < 48 and script.dice.one_in(16))


def _buffer(script: Script, realm: Realm) -> int:
    ram = [e.ipa for e in script.entries(realm) if (e.hipas, e.ripas) == ("ASSIGNED", "RAM")]
    return script.dice.pick(ram) if ram and not script.dice.one_in(4) else place(script, realm)


def access_memory(script: Script) -> None:
    (realm, rec), dice = some_running(script), script.dice
    for _ in range(3):
        ipa = dice.pick([_buffer, _anywhere])(script, realm) + dice.pick(MARKS)
        if enter(script, rec):
            dice.pick([script.load, script.store])(rec, ipa)
            script.load(rec, ipa)


def _syndrome(dice: Dice) -> int:
    """One that hardware could report."""
    status, store = dice.pick(_FAULT_STATUSES), dice.below(2)
    if dice.one_in(8):
        return _FETCH_ABORT | status
    if status == 0x10 or dice.one_in(5):
        return _DATA_ABORT | store << 6 | status
    size, register = dice.below(4), dice.pick([*range(9), 30, 31])
    signed = not store and size < 3 and dice.one_in(2)
    wide = size == 3 or (signed and (size == 2 or dice.one_in(2)))
    access = size << 22 | signed << 21 | register << 16 | wide << 15 | store << 6
    return _DATA_ABORT | _VALID | access | status


def _is_real(script: Script, realm: Realm, ipa: int, esr: int) -> bool:
    mapped = (e for e in script.entries(realm) if e.hipas.startswith("ASSIGNED"))
    return not (why_unreal(esr, ipa) or any(0 <= ipa - e.ipa < entry_size(e.level) for e in mapped))


def take_abort(script: Script) -> None:
    (realm, rec), dice = some_running(script), script.dice
    for _ in range(6):
        page = _anywhere(script, realm) if dice.one_in(2) else realm.half
        args = {"ipa": page + 8 * dice.below(512), "esr": _syndrome(dice)}
        if script.header.runs_image and not _is_real(script, realm, **args):
            continue
        script.from_realm(rec, "REALM_ABORT", args, event="realm_abort", **args)
        enter(script, rec)


def take_interrupt(script: Script) -> None:
    """Sometimes the Host has given the run page away by then."""
    _, rec = some_running(script)
    _, run_page = script.running[rec]
    lost = script.dice.one_in(3) and script.host("GRANULE_DELEGATE", pa=run_page)
    script.interrupt(rec)
    if lost:
        enter(script, rec)
        script.host("GRANULE_UNDELEGATE", pa=run_page)
        script.read(run_page + script.table.offsets["exit_reason"])


def change_ripas(script: Script) -> None:
    """The Host does all, some or none of what is asked, and maybe to another Realm."""
    (realm, granule), dice = some_running(script), script.dice
    asked = region(script, realm)
    _call(script, granule, "IPA_STATE_SET", **asked, ripas=dice.below(2), flags=dice.below(2))
    for _ in range(dice.pick([1, 2, 3, 0])):
        rec = script.rec_at(granule)
        if rec and rec.base < rec.top:
            if dice.one_in(2):
                building.tables(script, realm, rec.base, dice.pick([3, 2]))
            rd = dice.pick(script.realms()).rd if dice.one_in(3) else realm.rd
            args = {"base": rec.base, "top": dice.pick([rec.top, rec.top, rec.base + PAGE])}
            attempt(script, Call("RTT_SET_RIPAS", {"rd": rd, "rec": granule, **args}))
    if not dice.one_in(4):
        _call(script, granule, "IPA_STATE_GET", **asked)
        script.load(granule, asked["base"])


def call_host(script: Script) -> None:
    """The Host may take the page away before it replies."""
    (realm, rec), dice = some_running(script), script.dice
    page = _buffer(script, realm)
    block = page + dice.pick([0, 0x100, 0xF00])
    script.store(rec, block + dice.pick([0, 8, 0xF8]))
    _call(script, rec, "HOST_CALL", addr=block)
    if dice.one_in(6):
        script.host("DATA_DESTROY", rd=realm.rd, ipa=page)
    enter(script, rec)
    for offset in (0, 8, 0x10, 0x48, 0xF8):
        script.load(rec, block + offset)


def measure(script: Script) -> None:
    (_, rec), dice = some_running(script), script.dice
    slot, size = dice.pick([1, 4]), dice.pick([8, 0, 4, 12, 64])
    data = {f"data{n}": dice.pick([1, 1 << 40]) for n in (0, 1, 7)}
    _call(script, rec, "MEASUREMENT_EXTEND", index=slot, size=size, **data)
    for index in (0, slot):
        _call(script, rec, "MEASUREMENT_READ", index=index)


def compare_twins(script: Script) -> None:
    """Two Realms are built alike but for at most one thing, and read their measurements."""
    if len(script.realms()) > building.MAX_REALMS:
        return
    dice = script.dice
    change = dice.pick(["", "contents", "address", "flags", "range"])
    for twin, own_dice in enumerate(dice.twins()):
        differs = {change: twin}
        script.dice = own_dice
        creation = building.realm_creation(script)
        script.issue(creation)
        if not (realm := script.realm_at(creation.args["rd"])):
            return
        script.dice = Dice()
        building.tables(script, realm, 0)
        script.write(script.source + 8, differs.get("contents", 0))
        page = {"data": building.delegated(script), "ipa": PAGE * differs.get("address", 0)}
        flags = 1 - differs.get("flags", 0)
        script.host("DATA_CREATE", rd=realm.rd, src=script.source, flags=flags, **page)
        top = PAGE * (3 + differs.get("range", 0))
        script.host("RTT_INIT_RIPAS", rd=realm.rd, base=2 * PAGE, top=top)
        building.add_rec(script, realm, runnable=True)
        script.host("REALM_ACTIVATE", rd=realm.rd)
        for rec in script.recs(realm):
            _call(script, rec.granule, "MEASUREMENT_READ", index=0)


def attest(script: Script) -> None:
    (realm, rec), dice = some_running(script), script.dice
    if not dice.one_in(4):
        _call(script, rec, "ATTESTATION_TOKEN_INIT")
    page, offset = _buffer(script, realm), dice.pick([0, 16, PAGE - 24])
    size = dice.pick([8, 16, 0, 64])
    _call(script, rec, "ATTESTATION_TOKEN_CONTINUE", addr=page, offset=offset, size=size)
    for around in (offset - 8, offset + size):
        script.load(rec, page + around % PAGE)


def ask_services(script: Script) -> None:
    (realm, rec), dice = some_running(script), script.dice
    page = _buffer(script, realm)
    _call(script, rec, "REALM_CONFIG", addr=page)
    for offset in (0, 8, 0x200, 0x238):
        script.load(rec, page + offset)
    _call(script, rec, "IPA_STATE_GET", **region(script, realm))
    _call(script, rec, "RSI_VERSION", wanted=0x10000)
    psci = [command.id for command in script.table.commands.values() if command.is_psci]
    name = dice.pick(["RSI_FEATURES", "PSCI_VERSION", "PSCI_FEATURES"])
    _call(script, rec, name, function=dice.pick(psci))
    unknown = (dice.pick(_UNUSED_REALM_IDS), page)
    script.from_realm(rec, "UNKNOWN_REALM_CALL", {}, event="realm_call", x=unknown)


def start_cpu(script: Script) -> None:
    (realm, rec), dice = some_running(script), script.dice
    recs = script.recs(realm)
    target = dice.pick([each for each in recs if each.granule != rec or dice.one_in(4)] or recs)
    args = {"mpidr": building.mpidr_of(target.index), "entry_point": PAGE, "context": dice.bits(64)}
    _call(script, rec, dice.pick(["CPU_ON", "CPU_ON", "AFFINITY_INFO"]), **args)
    if dice.one_in(3) and (caller := script.rec_at(rec)):
        script.issue(building.entry_of(script, caller))
    enter(script, rec)
    enter(script, target.granule)


def stop_cpu(script: Script) -> None:
    _, rec = some_running(script)
    ways = ["CPU_SUSPEND", "CPU_SUSPEND", "CPU_OFF", "CPU_OFF", "SYSTEM_OFF", "SYSTEM_RESET"]
    _call(script, rec, script.dice.pick(ways))
    enter(script, rec)


MOVES = (
    access_memory,
    take_abort,
    take_interrupt,
    change_ripas,
    call_host,
    measure,
    compare_twins,
    attest,
    ask_services,
    start_cpu,
    stop_cpu,
)
