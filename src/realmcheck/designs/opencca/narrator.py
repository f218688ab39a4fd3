"""The steps of `opencca` in words: those of `rmm`, with the core and the TLB entry that it used."""

from realmcheck.design.narration import granule_name
from realmcheck.designs.el3.words import word_name
from realmcheck.designs.rmi.narrator import RmmNarrator
from realmcheck.formats.values import Record, members

_GLOBAL = -1
_MISROUTED = {
    "NOT_SUPPORTED": "EL3 finds NSE' set, takes the Host for the RMM, and refuses",
    "NO_ANSWER": "EL3 finds NSE' clear, takes the RMM's reply for a call of the Host's, "
    "and never returns",
}


def _entry(via: Record, owner: str) -> str:
    if via["regime"] == "guest":
        return f"the TLB entry of an ordinary VM with VMID {via['id']}"
    if via["id"] == _GLOBAL:
        return f"a global TLB entry that the {owner} has left"
    return f"a TLB entry that the {owner} has left under ASID {via['id']}"


def _answer(answer: Record) -> str:
    results = dict(answer["results"])
    if failed := members(answer["failed"]):
        return f"a refusal ({', '.join(failed)})"
    if "word" in results and "runs" not in results:
        return (
            "a word of the RMM's"
            if results["word"]["value"] == "rmm"
            else word_name(results["word"])
        )
    if "fault" in results:
        return "a fault"
    if results.get("status") in _MISROUTED:
        return "no answer from the RMM"
    return "an exit that cannot write its run page" if "exitLost" in results else "success"


class OpenCcaNarrator(RmmNarrator):
    def step(self, label: Record, before: Record) -> str:
        told = super().step(label, before)
        if "via" not in label:
            return told
        told = told if told.startswith("Realm") else told[0].lower() + told[1:]
        told = f"On {label['core']}, {told}"
        if misrouted := _MISROUTED.get(dict(label["result"]).get("status", "")):
            return f"{told.rpartition(': ')[0]}: {misrouted}"
        if not label["via"]["regime"]:
            return told
        if label["action"] == "HOST_WRITE":
            return f"{told}, by way of {_entry(label['via'], 'RMM')}"
        writer = "It goes" if label["via"]["regime"] == "guest" else "The RMM writes"
        return f"{told}. {writer} by way of {_entry(label['via'], 'Host')}"

    def observation(self, evidence: Record, state: Record) -> str:
        if "rmm" not in evidence:
            return super().observation(evidence, state)
        board, rmm = _answer(evidence["board"]), _answer(evidence["rmm"])
        if evidence["action"] == "HOST_READ":
            page = granule_name(evidence["args"]["granule"]["granule"])
            way = f" by way of {_entry(evidence['via'], 'RMM')}" * bool(evidence["via"]["regime"])
            return (
                f"On {evidence['core']}, the Host reads {page}{way}, and sees {board} "
                f"where `rmm` gives {rmm}"
            )
        if evidence["board"] == evidence["rmm"]:
            return "`rmm` gives the same answer, but leaves memory otherwise"
        return f"That is {board}, where `rmm` gives {rmm}"
