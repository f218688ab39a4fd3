"""The steps of `rmm`, `rmm-locks` and `ideal` in words."""

from collections.abc import Iterator

from realmcheck.design.narration import (
    NOBODY,
    Narrator,
    changed_entries,
    failed_conditions,
    granule_name,
)
from realmcheck.designs.rmi import instructions
from realmcheck.designs.rmi.refusals import refusals
from realmcheck.designs.rmi.vocabulary import Vocabulary, argument_text, word_text
from realmcheck.formats.values import Record, Value, members, pairs

_NOT_RUNNING = -1
_LOCKING = {
    "FETCH": "reads its parameters from",
    "CLAIM": "claims",
    "LOCK": "locks",
    "RELEASE": "lets go of",
}
_INTERRUPTIONS = {"IRQ": "An interrupt", "FIQ": "A fast interrupt", "SERROR": "A system error"}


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
    vocabulary = Vocabulary()

    def words(self, label: Record, state: Record) -> dict[str, str]:
        return self.vocabulary.arguments(label["action"], dict(pairs(label["args"])))

    def ending(self, label: Record) -> str:
        return self.vocabulary.outcome(label) if failed_conditions(label) else ""

    def refusals(self, label: Record, before: Record) -> list[str]:
        return refusals(label, self.words(label, before), before["machine"], self.vocabulary.table)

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
                    f"has asked for {request['ripas']} from {argument_text(request['next'])} "
                    f"up to {argument_text(request['top'])}"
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
            return self._locking_step(label)
        if action == "HOST_WRITE":
            return f"The Host writes to {argument_text(args['granule'])}"
        if action.startswith("SECURE_"):
            verb = "takes" if action == "SECURE_DELEGATE" else "gives back"
            return f"The Secure world {verb} {argument_text(args['granule'])}"
        command = self.vocabulary.table.commands.get(action)
        is_users_own = not command and "rec" not in args and "statuses" in label
        if is_users_own or (command and command.caller == "host"):
            call, outcome = self.vocabulary.call(action, args), self.vocabulary.outcome(label)
            if label.get("cpu"):
                return f"On {label['cpu']}, {call} ends{outcome}"
            return f"The Host calls {call}{outcome}"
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
            return f"{realm} {verb} {argument_text(args['ipa'])}{_fault(label['result'])}"
        refusal = self.vocabulary.outcome(label) if members(label["failed"]) else ""
        return f"{realm} calls {self.vocabulary.call(action, args)}{refusal}"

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
            held, wanted = self._locks(args["holds"]), self._locks(args["granules"])
            waiting = f"On {evidence['cpu']}, {args['command']} holds {held}"
            return f"{waiting} and waits for ever for {wanted}"
        if action == "REMEASURED":
            return f"Realm {argument_text(args['rd'])} now attests to another initial measurement"
        if "by" in evidence:
            return _sight(evidence, state)
        if "rec" not in args:
            reader = "The Host" if action == "HOST_READ" else "The Secure world"
            seen = word_text(evidence["word"])
            return f"{reader} reads {argument_text(args['granule'])}, and sees {seen}"
        reading = f"{_realm_of(args['rec'], state['machine'])} reads {argument_text(args['ipa'])}"
        if action == "FAULT":
            return f"{reading}, which it has, and takes a granule protection fault"
        if action == "TRESPASS":
            return f"{reading}, and still reaches the page that the Host has taken back"
        entitled = (
            ""
            if evidence["promised"]["value"] == "any"
            else f" in place of {word_text(evidence['promised'])}"
        )
        return f"{reading}, and sees {word_text(evidence['word'])}{entitled}"

    def _locks(self, locks: Value) -> str:
        return " and ".join(self.vocabulary.locks(locks))

    def _locking_step(self, label: Record) -> str:
        action, args = label["action"], label["args"]
        target = self._locks(args["granules"]) or "its reservation"
        call = self.vocabulary.call(args["command"], dict(pairs(args["call"])))
        held = f", and holds {self._locks(args['holds']) or 'no lock'}" if action == "LOCK" else ""
        return f"On {label['cpu']}, {call} {_LOCKING[action]} {target}{held}"


def _fault(result: Record) -> str:
    if not result.get("fault"):
        return ""
    shown = ", showing it a register" if pairs(result.get("shown", [])) else ""
    return f", and the fault exits to the Host{shown}" if "exit" in result else ", and faults"


def _sight(evidence: Record, state: Record) -> str:
    """What `ideal` finds that somebody can read, but should not or only in one of the twins."""
    args, word = evidence["args"], evidence["word"]
    seen = word_text(word) + (
        " (zero in the twin run)" if word["owner"] != NOBODY and word["value"] == "0x0" else ""
    )
    if "granule" in args:
        return f"The Host reads {argument_text(args['granule'])}, and sees {seen}"
    place = f"at {argument_text(args['ipa'])}" if "ipa" in args else "in its registers"
    return f"{_realm_of(args['rec'], state['machine'])} finds {seen} {place}"


def _memory_changes(before: Value, after: Value, verb: str) -> Iterator[str]:
    for granule, _, words in changed_entries(before, after, []):
        contents = " and ".join(word_text(word) for _, word in pairs(words))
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
            page = f"{argument_text(key['ipa'])} of VMID {key['vmid']}"
            yield f"the TLB may still map {page} to {granule_name(entry['value']['granule'])}"
