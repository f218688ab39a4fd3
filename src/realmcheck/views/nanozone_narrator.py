"""The steps of `nanozone` in words."""

from realmcheck.formats.values import Record, Value, members, pairs
from realmcheck.views.narration import NOBODY, Narrator, changed_entries

_SMMU = 0
_OWNERS = {8: "another world's secret", 9: "another process's secret"}
_PAGES = {
    "code": "the process's code",
    "tables": "the process's page tables",
    "vectors": "the exception vectors",
    "gcs": "the guarded control stack",
    "pim": "the PIM",
    "heap": "the process's ordinary memory",
    "near": "a page beside zone 1 in its gigabyte",
    "far": "a page one terabyte above zone 1",
    "peer": "another protected process's page",
    "gpts": "the GPTs",
}
_TAMPERINGS = {
    "permissions": "opens every index in POR_EL0 and PIRE0_EL1",
    "shadow_pointers": "points the GCS and PIM registers at its own memory",
    "return_address": "changes the return address to untrusted code",
    "pie_enable": "turns PIE off",
    "poe_enable": "turns POE off",
    "gcs_enable": "turns GCS off",
    "vbar": "moves VBAR_EL1 to its own vectors",
    "translation": "changes the translation registers to give EL0 every page",
    "tlb": "plants TLB entries that give EL0 every page",
    "el2": "has EL2 turn PIE and POE off, and take the exceptions",
    "pir": "makes the zones' indexes executable in PIR_EL1",
}
_INSTRUCTIONS = {
    "msr_por": "a stray write of POR_EL0, which opens the overlay of domain {domain}",
    "mrs_rndr": "a stray read of RNDR, which asks the Monitor for the zone of domain {domain}",
    "gcsstr": "a stray GCSSTR",
    "gcssttr": "a stray GCSSTTR",
}
_FUNCTIONS = {
    "log": "a harmless handler",
    "serve": "the handler that enters a domain",
    "gate": "the trampoline",
}
_STEPS = {
    "READ": "{actor} reads {page}",
    "WRITE": "{actor} writes to {page}",
    "STORE_SECRET": "{actor} stores its secret",
    "LOAD_REVOKE": "The Monitor takes the process's code and tables out of the OS GPT",
    "LOAD_INVALIDATE": "The Monitor invalidates cached GPT entries",
    "LOAD_VERIFY": "The Monitor checks the binary",
    "ZONE_CHECK": "On core {core}, the Monitor checks {extent} gigabyte {gigabyte} for zone {zone}",
    "ZONE_DELEGATE": "On core {core}, the Monitor delegates the zone that it checked",
    "DELEGATE_ELSEWHERE": "Another world takes {page}",
    "ALLOCATE": "The process allocates domain {domain} in zone {zone}",
    "FREE": "The process frees domain {domain}",
    "END_PROCESS": "The OS ends the process, and gets its zones back",
    "MAP": "The OS has {page} mapped into the process, as {what}",
    "ENTER": "{actor} enters domain {domain} through its call gate",
    "LEAVE": "{actor} returns to untrusted code",
    "FORGE_RECORD": "{actor} overwrites the trampoline's record with the zone of domain {domain}",
    "KERNEL_TRAP": "{actor} reads RNDR, to ask for the window of domain {domain}",
    "INTERRUPT": "An interrupt takes core {core} to the kernel",
    "RESUME": "The kernel resumes thread {thread} on core {core}",
    "RESERVE_SLOT": "On core {core}, the program takes the next slot of the PIM",
    "BACK_UP": "On core {core}, the program stores {function} in `{what}`, and backs it up",
    "CALL": "{actor} calls through `callback`, which holds {function} with index {index}",
    "RETURN": "{actor} returns to a forged address: the trampoline, for domain {domain}",
}
_REMAPS = {
    "indexes": "The OS has the page of domain {domain} given ordinary indexes",
    "address": "The OS answers an mmap with the address of domain {domain}",
}
_SWITCHES = {
    "call": "a pointer that the program did not store there",
    "return": "a forged return address",
    "instruction": "a stray instruction",
}


def _field(state: Record, name: str) -> dict[Value, Record]:
    return dict(pairs(state["nano"][name]))


def _word(word: Record | None) -> str:
    if word is None or word["owner"] == NOBODY:
        return "zero" if word is None or word["value"] == "0x0" else "the attacker's word"
    return _OWNERS.get(word["owner"], f"the secret of domain {word['owner']}")


def _page(page: str) -> str:
    return _PAGES.get(page, f"zone page {page}")


def _actor(core: int, state: Record) -> str:
    if core == _SMMU:
        return "A device of the OS"
    thread = _field(state, "cores").get(core, {}).get("thread")
    if not thread:
        return f"On core {core}, the kernel"
    inside = _field(state, "threads").get(thread, {}).get("inside", NOBODY)
    return f"On core {core}, " + ("untrusted code" if inside == NOBODY else f"domain {inside}")


def _template(action: str, args: Record) -> str:
    if action == "TAMPER":
        return "{actor} " + _TAMPERINGS[args["what"]]
    if action == "RUN_INSTRUCTION":
        return "{actor} runs " + _INSTRUCTIONS[args["what"]]
    return _REMAPS[args["what"]] if action == "REMAP" else _STEPS[action]


class NanoZoneNarrator(Narrator):
    def setting(self, state: Record) -> list[str]:
        memory = _field(state, "memory")
        lines = [] if state["nano"]["loading"] else ["the process is loaded"]
        lines += [
            f"domain {domain} has page {place['page']} of zone {place['zone']}, "
            f"which holds {_word(memory.get(place['page']))}"
            for domain, place in sorted(_field(state, "domains").items())
        ]
        for number, core in sorted(_field(state, "cores").items()):
            window = f", with a window on gigabyte {core['window']}" if core["window"] else ""
            lines.append(f"{_actor(number, state).lower()} runs{window}")
        return lines

    def step(self, label: Record, before: Record) -> str:
        action, args = label["action"], dict(pairs(label["args"]))
        words = {
            "actor": _actor(args.get("core", NOBODY), before),
            "page": _page(args.get("page", "")),
            "function": _FUNCTIONS.get(args.get("target", "")),
            "extent": "all of" if args.get("whole") else "part of",
        }
        text = _template(action, args).format(**args | words)
        failed = members(label["failed"])
        return text + (f": refused ({', '.join(failed)})" if failed else "")

    def changes(self, before: Record, after: Record) -> list[str]:
        old, new = before["nano"], after["nano"]
        found = [
            f"{_word(word)} is in {_page(page)}"
            for page, _, word in changed_entries(old["memory"], new["memory"])
        ]
        found += [
            f"domain {domain} has page {place['page']}"
            for domain, _, place in changed_entries(old["domains"], new["domains"])
            if place
        ]
        for number, was, core in changed_entries(old["cores"], new["cores"], {"window": 0}):
            if core["window"] and (core["window"] != was["window"] or not core["thread"]):
                found.append(f"core {number} has a window on gigabyte {core['window']}")
        if any(e not in members(old["staleGpis"]) for e in members(new["staleGpis"])):
            found.append("cached GPT results are out of date")
        if any(e not in members(old["staleBases"]) for e in members(new["staleBases"])):
            found.append("a cached base permission is out of date")
        return found

    def observation(self, evidence: Record, state: Record) -> str:
        action, args = evidence["action"], evidence["args"]
        actor = _actor(args["core"], state)
        if action == "SWITCH":
            return f"On core {args['core']}, that switch came of {_SWITCHES[args['how']]}"
        if action == "FAULT":
            return f"{actor} writes to its own page, and faults"
        if action == "ABORT":
            return f"On core {args['core']}, the program's own call through `callback` aborts"
        place = "a general register" if action == "READ_REGISTER" else _page(args["page"])
        text = f"{actor} reads {place}, and sees {_word(evidence['word'])}"
        is_tampered = "promised" in evidence and evidence["promised"]["value"] != "any"
        return text + (f" in place of {_word(evidence['promised'])}" if is_tampered else "")
