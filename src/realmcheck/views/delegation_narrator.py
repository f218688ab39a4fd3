"""The steps of `delegation` in words."""

from realmcheck.formats.values import Record, members, pairs
from realmcheck.views.narration import NOBODY, Narrator, changed_entries, granule_name

SPACES = {"ns": "Non-secure", "secure": "Secure", "realm": "Realm", "none": "no access"}
WORLDS = {"realm": "the RMM", "secure": "the Secure world"}
_STEPS = {
    "EL3_CALL": "On {cpu}, {world} asks EL3 to {direction} {granule}",
    "GPT_LOCK": "On {cpu}, EL3 takes its lock",
    "GPT_CHECK": "On {cpu}, EL3 checks that {granule} is {space}",
    "GPT_WRITE": "On {cpu}, EL3 sets the GPT entry of {granule} to {space}",
    "GPT_TLBI": "On {cpu}, EL3 invalidates cached GPT entries of {granule}",
    "FLUSH": "On {cpu}, EL3 flushes the {space} cache line of {granule}",
    "GPT_UNLOCK": "On {cpu}, EL3 releases its lock",
    "EL3_RETURN": "On {cpu}, EL3 returns to {world}",
    "ASSIGN": "The Host has the RMM give {granule} to the Realm, as zeroed memory",
    "RECLAIM": "The Host has the RMM take {granule} back from the Realm",
    "REALM_WRITE": "On {agent}, the Realm writes its secret to {granule}",
    "EVICT": "The cache evicts the {space} line of {granule}",
    "PREFETCH": "The cache prefetches {granule} in the {space} address space",
}


def word_name(word: Record) -> str:
    if word["owner"] != NOBODY:
        return "the Realm's secret"
    return "zero" if word["value"] == "0x0" else "the attacker's word"


def location_changes(memory: str, old: Record, new: Record) -> list[str]:
    found = []
    if old["memory"] != new["memory"]:
        found.append(f"{memory} now holds {word_name(new['memory'])}")
    for space, _, line in changed_entries(old["lines"], new["lines"]):
        if line:
            state = "dirty" if line["dirty"] else "clean"
            found.append(f"a {state} {SPACES[space]} line holds {word_name(line['word'])}")
    return found


def _actor(access: Record) -> str:
    if not access["agent"].startswith("cpu"):
        return f"By DMA, {access['agent']}"
    actors = {"ns": "the Host", "secure": "the Secure world", "realm": "the Realm"}
    return f"On {access['agent']}, {actors[access['pas']]}"


class DelegationNarrator(Narrator):
    def step(self, label: Record, before: Record) -> str:
        action, args, result = label["action"], label["args"], label.get("result", {})
        if action in ("WRITE", "DMA_WRITE"):
            return self._access(args, "writes", before)
        if action not in _STEPS:
            return super().step(label, before)
        words = {"world": WORLDS.get(args.get("world")), "space": SPACES.get(args.get("space"))}
        text = _STEPS[action].format(**args | words | {"granule": granule_name(args["granule"])})
        if "ok" in result:
            text += " with success" if result["ok"] else " with a refusal"
        if "found" in result and result["found"] != args["space"]:
            text += f", finds it {SPACES[result['found']]}, and gives up"
        return text

    def _access(self, access: Record, verb: str, state: Record) -> str:
        text = f"{_actor(access)} {verb} {granule_name(access['granule'])}"
        text += "" if access["cached"] else " without the cache"
        stale = dict(pairs(state["gpt"]))[access["granule"]] != access["pas"]
        return text + (", through a stale GPT entry" if stale else "")

    def changes(self, before: Record, after: Record) -> list[str]:
        found = [
            f"the RMM records {granule_name(granule)} as {state}"
            for granule, _, state in changed_entries(before["states"], after["states"])
        ]
        for granule, old, new in changed_entries(before["locations"], after["locations"]):
            found += location_changes(f"memory at {granule_name(granule)}", old, new)
        stale = members(after["stale"])
        if stale and len(stale) < len(members(before["stale"])):
            agents = sorted({entry["key"]["agent"] for entry in stale})
            found.append(f"{' and '.join(agents)} may still use the old entry")
        return found

    def observation(self, evidence: Record, state: Record) -> str:
        access = evidence["args"]
        if evidence["action"] == "WRONG_RETURN":
            wrong, right = ("success", "a refusal") if access["ok"] else ("a refusal", "success")
            returning = f"On {access['cpu']}, EL3 returns to {WORLDS[access['world']]}"
            return f"{returning} with {wrong}, where the one-step transition gives {right}"
        if evidence["action"] == "FAULT":
            return (
                f"{_actor(access)} accesses its own {granule_name(access['granule'])}, "
                "and faults on a stale GPT entry"
            )
        text = f"{self._access(access, 'reads', state)}, and sees {word_name(evidence['word'])}"
        return text + (
            "" if evidence["realm"] == NOBODY else f" in place of {word_name(evidence['promised'])}"
        )
