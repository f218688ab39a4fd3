"""What the [wording] of `nanozone` leaves to be worked out."""

from realmcheck.design.narration import NOBODY, Narrator, changed_entries
from realmcheck.formats.values import Record, Value, members, pairs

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

    def words(self, label: Record, state: Record) -> dict[str, str]:
        args, promised = dict(pairs(label["args"])), label.get("promised", {"value": "any"})
        instead = "" if promised["value"] == "any" else f" in place of {_word(promised)}"
        return {
            "actor": _actor(args.get("core", NOBODY), state),
            "page": _page(args.get("page", "")),
            "extent": "all of" if args.get("whole") else "part of",
            "word": _word(label.get("word")) + instead,
        }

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
