"""The steps of `rmm`, `rmm-locks` and `ideal` in words."""

from collections.abc import Iterator

from realmcheck.design.narration import (
    NOBODY,
    Narrator,
    changed_entries,
    failed_conditions,
    granule_name,
    plain,
)
from realmcheck.designs.rmi import instructions
from realmcheck.designs.rmi.refusals import refusals
from realmcheck.designs.rmi.table import interface
from realmcheck.formats.values import Record, Value, members, pairs

# With two-entry tables, three levels cover this many pages.
_PAGES_PER_HIGH = 8
_DEPARTED = -2
_NOT_RUNNING = -1
_INTERRUPTIONS = {"IRQ": "An interrupt", "FIQ": "A fast interrupt", "SERROR": "A system error"}
_PUBLIC_WORDS = {
    "0x0": "zero",
    "0xbad": "a word of the Host's choosing",
    "0x5ec2e7": "a word that a Realm has published",
    "unspecified": "part of a token",
    "no RAM": "a fault",
}


def _word(word: Record) -> str:
    if word["owner"] == NOBODY:
        return _PUBLIC_WORDS.get(word["value"], str(word["value"]))
    if word["owner"] == _DEPARTED:
        return "the secret of the destroyed Realm"
    return f"the secret of Realm {granule_name(word['owner'])}"


def _argument(value: Value) -> str:
    if not isinstance(value, dict):
        return str(value)
    if "text" in value:
        return str(value["text"])
    if "offset" not in value:
        return _word(value) if "owner" in value else plain(value)
    offset = f"+{value['offset']}" if value["offset"] else ""
    if "page" in value:
        return f"page {value['high'] * _PAGES_PER_HIGH + value['page']}{offset}"
    return ("outside memory" if value["high"] else granule_name(value["granule"])) + offset


def call_arguments(name: str, args: Record) -> dict[str, str]:
    """By the names that the interface gives them."""
    table = interface()
    names = table.commands[name].arguments if name in table.commands else list(args)
    given = {
        argument: args[field] for argument in names if (field := table.field_of(argument)) in args
    }
    if params := args.get("realmParams"):
        given |= {"vmid": params["vmid"]} | (
            {} if params["root"]["high"] < 0 else {"root": params["root"]}
        )
    if "desc" in given:
        given["desc"] = given["desc"] | {"offset": 0}
    if args.get("entry", {}).get("emulated"):
        given["flags"] = "emulated MMIO"
    given |= {f"aux{n}": aux for n, aux in pairs(args.get("recParams", {}).get("aux", []))}
    return {key: _argument(value) for key, value in given.items()}


def _call(name: str, args: Record) -> str:
    given = call_arguments(name, args)
    return f"{name}({', '.join(f'{key}={value}' for key, value in given.items())})"


def _granules(granules: Value) -> str:
    return " and ".join(map(granule_name, members(granules)))


def entry_name(entry: Record) -> str:
    if entry["hipas"] == "TABLE":
        return f"table {granule_name(entry['granule'])}"
    if entry["hipas"] == "ASSIGNED_NS":
        return f"the Host's {granule_name(entry['granule'])}"
    backing = granule_name(entry["granule"]) if entry["hipas"] == "ASSIGNED" else "unassigned"
    return f"{backing} ({entry['ripas']})"


def _entries(table: Value) -> list[Record]:
    stored = dict(pairs(table))
    return [stored[0], stored.get(1, stored[0])]


def _realm_of(rec: Record, machine: Record) -> str:
    granule = rec["granule"]
    rd = dict(pairs(machine["recs"]))[granule]["rd"]
    return f"Realm {granule_name(rd)} (on REC {granule_name(granule)})"


class RmmNarrator(Narrator):
    def words(self, label: Record, state: Record) -> dict[str, str]:
        return call_arguments(label["action"], dict(pairs(label["args"])))

    def ending(self, label: Record) -> str:
        return _outcome(label) if failed_conditions(label) else ""

    def refusals(self, label: Record, before: Record) -> list[str]:
        return refusals(label, self.words(label, before), before["machine"])

    def setting(self, state: Record) -> list[str]:
        machine = state["machine"]
        lines = [
            f"Realm {granule_name(rd)} is {realm['state']}, with VMID {realm['stage2']['vmid']} "
            f"and root table {granule_name(realm['stage2']['root'])}"
            for rd, realm in pairs(machine["realms"])
        ]
        for granule, rec in pairs(machine["recs"]):
            doing = (
                "is idle"
                if rec["run"] == _NOT_RUNNING
                else f"is running, with run page {granule_name(rec['run'])}"
            )
            if (request := rec["request"])["ripas"]:
                doing = (
                    f"has asked for {request['ripas']} from {_argument(request['next'])} "
                    f"up to {_argument(request['top'])}"
                )
            lines.append(f"REC {granule_name(granule)} of Realm {granule_name(rec['rd'])} {doing}")
        for granule, table in pairs(machine["tables"]):
            entries = " and ".join(map(entry_name, _entries(table)))
            lines.append(f"table {granule_name(granule)} maps {entries}")
        lines += _memory_changes([], machine["memory"], "holds")
        spare = [granule_name(g) for g, use in pairs(machine["states"]) if use == "DELEGATED"]
        return lines + ([f"delegated and unused: {', '.join(spare)}"] if spare else [])

    def step(self, label: Record, before: Record) -> str:
        action, args = label["action"], dict(pairs(label["args"]))
        if "command" in args:
            return _locking_step(label)
        if action == "HOST_WRITE":
            return f"The Host writes to {_argument(args['granule'])}"
        if action.startswith("SECURE_"):
            verb = "takes" if action == "SECURE_DELEGATE" else "gives back"
            return f"The Secure world {verb} {_argument(args['granule'])}"
        command = interface().commands.get(action)
        is_users_own = not command and "rec" not in args and "statuses" in label
        if is_users_own or (command and command.caller == "host"):
            if label.get("cpu"):
                return f"On {label['cpu']}, {_call(action, args)} ends{_outcome(label)}"
            return f"The Host calls {_call(action, args)}{_outcome(label)}"
        if "rec" not in args:
            return super().step(label, before)
        realm = _realm_of(args["rec"], before["machine"])
        if action in _INTERRUPTIONS:
            return f"{_INTERRUPTIONS[action]} stops {realm}"
        if action == "INSTRUCTION":
            return f"{realm} executes {instructions.name_of(int(args['esr'], 16))}"
        if action in ("REALM_READ", "REALM_WRITE", "REALM_ABORT"):
            stores = action == "REALM_WRITE" or args.get("access") == "store"
            verb = "writes its secret to" if stores else "reads"
            return f"{realm} {verb} {_argument(args['ipa'])}{_fault(label['result'])}"
        refusal = _outcome(label) if members(label["failed"]) else ""
        return f"{realm} calls {_call(action, args)}{refusal}"

    def changes(self, before: Record, after: Record) -> list[str]:
        return list(_machine_changes(self, before["machine"], after["machine"]))

    def entry_changes(self, granule: Value, before: Value, after: Value) -> Iterator[str]:
        for index, (was, entry) in enumerate(zip(_entries(before), _entries(after), strict=True)):
            if was != entry:
                yield f"entry {index} of table {granule_name(granule)} becomes {entry_name(entry)}"

    def memory_changes(self, before: Value, after: Value) -> Iterator[str]:
        return _memory_changes(before, after, "now holds")

    def observation(self, evidence: Record, state: Record) -> str:
        action, args = evidence["action"], evidence["args"]
        if action == "WAIT":
            waiting = f"On {evidence['cpu']}, {args['command']} holds {_granules(args['holds'])}"
            return f"{waiting} and waits for ever for {_granules(args['granules'])}"
        if action == "REMEASURED":
            return f"Realm {_argument(args['rd'])} now attests to another initial measurement"
        if "by" in evidence:
            return _sight(evidence, state)
        if "rec" not in args:
            reader = "The Host" if action == "HOST_READ" else "The Secure world"
            return (
                f"{reader} reads {_argument(args['granule'])}, and sees {_word(evidence['word'])}"
            )
        reading = f"{_realm_of(args['rec'], state['machine'])} reads {_argument(args['ipa'])}"
        if action == "FAULT":
            return f"{reading}, which it has, and takes a granule protection fault"
        if action == "TRESPASS":
            return f"{reading}, and still reaches the page that the Host has taken back"
        entitled = (
            ""
            if evidence["promised"]["value"] == "any"
            else f" in place of {_word(evidence['promised'])}"
        )
        return f"{reading}, and sees {_word(evidence['word'])}{entitled}"


def _fault(result: Record) -> str:
    if not result.get("fault"):
        return ""
    shown = ", showing it a register" if pairs(result.get("shown", [])) else ""
    return f", and the fault exits to the Host{shown}" if "exit" in result else ", and faults"


def _sight(evidence: Record, state: Record) -> str:
    """What `ideal` finds that somebody can read, but should not or only in one of the twins."""
    args, word = evidence["args"], evidence["word"]
    seen = _word(word) + (
        " (zero in the twin run)" if word["owner"] != NOBODY and word["value"] == "0x0" else ""
    )
    if "granule" in args:
        return f"The Host reads {_argument(args['granule'])}, and sees {seen}"
    place = f"at {_argument(args['ipa'])}" if "ipa" in args else "in its registers"
    return f"{_realm_of(args['rec'], state['machine'])} finds {seen} {place}"


def _outcome(label: Record) -> str:
    if failed := members(label["failed"]):
        return f": {' or '.join(members(label['statuses']))} ({', '.join(failed)})"
    return ": the Realm runs" if "runs" in label["result"] else ": SUCCESS"


def _locking_step(label: Record) -> str:
    args = label["args"]
    doing = {
        "FETCH": "reads its parameters from",
        "CLAIM": "claims",
        "LOCK": "locks",
        "RELEASE": "lets go of",
    }
    target = _granules(args["granules"]) or "its reservation"
    call = _call(args["command"], dict(pairs(args["call"])))
    text = f"On {label['cpu']}, {call} {doing[label['action']]} {target}"
    return text + (
        f", and holds {_granules(args['holds']) or 'no lock'}" if label["action"] == "LOCK" else ""
    )


def _memory_changes(before: Value, after: Value, verb: str) -> Iterator[str]:
    for granule, _, words in changed_entries(before, after, []):
        contents = " and ".join(_word(word) for _, word in pairs(words))
        yield f"{granule_name(granule)} {verb} {contents or 'zero'}"


def _machine_changes(narrator: RmmNarrator, old: Record, new: Record) -> Iterator[str]:
    for granule, _, state in changed_entries(old["states"], new["states"], "UNDELEGATED"):
        yield f"{granule_name(granule)} becomes {state}"
    for rd, was, realm in changed_entries(old["realms"], new["realms"]):
        if was and realm and was["state"] != realm["state"]:
            yield f"Realm {granule_name(rd)} becomes {realm['state']}"
        if was and realm and was["initial"] != realm["initial"]:
            yield f"the initial measurement of Realm {granule_name(rd)} is extended"
    for granule, was, table in changed_entries(old["tables"], new["tables"]):
        if was and table:
            yield from narrator.entry_changes(granule, was, table)
    yield from narrator.memory_changes(old["memory"], new["memory"])
    for vmid in sorted(set(members(old["vmids"])) - set(members(new["vmids"]))):
        yield f"VMID {vmid} is free again"
    for entry in members(new["stale"]):
        if entry not in members(old["stale"]):
            key = entry["key"]
            page = f"{_argument(key['ipa'])} of VMID {key['vmid']}"
            yield f"the TLB may still map {page} to {granule_name(entry['value']['granule'])}"
