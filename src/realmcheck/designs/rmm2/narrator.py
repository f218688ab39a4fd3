"""The steps of `rmm2` in words: those of `rmm`, with ranges, operations and loans."""

from collections.abc import Iterator

from realmcheck.design.narration import changed_entries, failed_conditions, granule_name
from realmcheck.designs.rmi.narrator import RmmNarrator
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmi.vocabulary import Vocabulary, argument_text, word_text
from realmcheck.formats.interface import Interface
from realmcheck.formats.values import Record, members, pairs

# The edition that the model follows.
_EDITION = "bet1"
_ADDRESS_LIST = 2
_PRIVATE_MEC = 1
_THE_RMM = -1
_DEMANDS = {
    "continue": "OP_CONTINUE",
    "donate": "a DELEGATED granule",
    "lend": "one of the Host's granules",
    "reclaim": "OP_MEM_RECLAIM",
}
STAGES = {
    "begun": "has not taken effect",
    "done": "has taken effect",
    "failed": "has failed",
    "cancelled": "is cancelled",
}
_ENDINGS = {"FAILED": "an error, since its command has failed", "CANCELLED": "it is cancelled"}


def command_of(operation: Record) -> str:
    name: str = operation["call"]["name"]
    return "RTT_DATA_MAP_INIT" if name == "DATA_CREATE" else name


def demand_of(operation: Record) -> str:
    demand = operation["demand"]
    return _DEMANDS[demand["due"] if demand["delegated"] else "lend"]


def borrower_of(loan: Record, machine: Record) -> str:
    if loan["handle"]:
        return f"operation {loan['handle']}"
    if loan["object"] == _THE_RMM:
        return "the RMM"
    kind = dict(pairs(machine["states"])).get(loan["object"])
    noun = {"RD": "Realm", "REC": "REC"}.get(kind or "", "what was in")
    return f"{noun} {granule_name(loan['object'])}"


def _run(args: Record) -> str:
    first, size = args["granule"], args.get("size", 1)
    if size <= 1 or first["high"]:
        return argument_text(first) if size else "nothing"
    return f"{argument_text(first)} to {granule_name(first['granule'] + size - 1)}"


class Vocabulary2(Vocabulary):
    @property
    def table(self) -> Interface:
        return interface(_EDITION)

    def arguments(self, name: str, args: Record) -> dict[str, str]:
        """An address set reads as the granules that it has, or as the page of its list."""
        if name.startswith("GRANULE_RANGE_"):
            base = argument_text(args["granule"])
            return {"base": base} | ({} if args.get("top", {"page": 1})["page"] else {"top": base})
        given = super().arguments(name, args)
        if name in ("RTT_DATA_MAP", "RTT_UNPROT_MAP", "RTT_DATA_UNMAP", "RTT_UNPROT_UNMAP"):
            if given.pop("flags", None) == str(_ADDRESS_LIST):
                given["list"] = argument_text(args["buffer"])
            given |= {"oaddr": _run(args)} if "granule" in args else {}
        elif name.startswith("OP_"):
            given.pop("flags", None)
            given |= {"granule": _run(args)} if "granule" in args else {}
        elif name == "REALM_CREATE" and args.get("flags") == _PRIVATE_MEC:
            given["mec"] = "private"
        return given

    def outcome(self, label: Record) -> str:
        if failed_conditions(label):
            return super().outcome(label)
        action, result = label["action"], dict(pairs(label["result"]))
        if result.get("status") in _ENDINGS:
            return f": {_ENDINGS[result['status']]}"
        told = super().outcome(label)
        if result.get("status") == "INCOMPLETE":
            handle = "" if action.startswith("OP_") else f" as {label['args']['word']['value']}"
            told = f": INCOMPLETE{handle}, wanting {_DEMANDS[result['response']]}"
        if action.startswith("OP_MEM_") and result["count"] > 1:
            return f"{told}, after {result['count']} entries of the list"
        if action.endswith(("_MAP", "_UNMAP", "_RIPAS")) and "top" in result:
            return f"{told}, up to {argument_text(result['top'])}"
        return told


class Rmm2Narrator(RmmNarrator):
    vocabulary = Vocabulary2()

    def setting(self, state: Record) -> list[str]:
        rmm = state["rmm"]
        lines = [] if rmm["active"] else ["the RMM is not active"]
        lines += super().setting(state)
        lines += [
            f"operation {handle}, a {command_of(each)}, {STAGES[each['stage']]} "
            f"and wants {demand_of(each)}"
            for handle, each in pairs(rmm["operations"])
        ]
        return lines + [
            f"{granule_name(granule)} is on loan to {borrower_of(loan, state['machine'])}"
            for granule, loan in pairs(rmm["loans"])
        ]

    def changes(self, before: Record, after: Record) -> list[str]:
        return super().changes(before, after) + list(_global_changes(before["rmm"], after))

    def observation(self, evidence: Record, state: Record) -> str:
        action, args = evidence["action"], evidence["args"]
        if action == "STRANDED":
            return (
                f"The Host can never get {argument_text(args['granule'])} back: it is INTERNAL, "
                "but no operation or object has it"
            )
        if action == "SUBSTITUTED":
            return (
                f"Realm {argument_text(args['rd'])} would start with {word_text(evidence['word'])} "
                f"at {argument_text(args['ipa'])}, where its measurement has "
                f"{word_text(evidence['promised'])}"
            )
        return super().observation(evidence, state) + _whose(args, state)


def _whose(args: Record, state: Record) -> str:
    """Why a granule that somebody reads should be hidden, whatever it holds."""
    granule, rmm = args.get("granule", {}).get("granule"), state["rmm"]
    if loan := dict(pairs(rmm["loans"])).get(granule):
        return f", though it is on loan to {borrower_of(loan, state['machine'])}"
    takers = (h for h, each in pairs(rmm["operations"]) if granule in members(each["takes"]))
    return next((f", though operation {handle} is building on it" for handle in takers), "")


def _global_changes(old: Record, after: Record) -> Iterator[str]:
    new = after["rmm"]
    if new["active"] != old["active"]:
        yield "the RMM becomes active"
    if new["attested"] != old["attested"]:
        yield "the RMM has a platform token"
    for handle, was, operation in changed_entries(old["operations"], new["operations"]):
        if not operation:
            yield f"operation {handle} ends"
        elif not was:
            held = " and ".join(map(granule_name, members(operation["holds"])))
            yield f"operation {handle} begins" + (f", and holds {held}" if held else "")
        elif was["stage"] != operation["stage"]:
            yield f"operation {handle} {STAGES[operation['stage']]}"
    for granule, _, loan in changed_entries(old["loans"], new["loans"]):
        whose = f"on loan to {borrower_of(loan, after['machine'])}" if loan else "given back"
        yield f"{granule_name(granule)} is {whose}"
