"""What the [wording] of `delegation` leaves to be worked out."""

from realmcheck.design.narration import NOBODY, Narrator, changed_entries, granule_name
from realmcheck.design.picture import SPACES
from realmcheck.designs.el3.words import WORLDS, location_changes, word_name
from realmcheck.formats.values import Record, members, pairs


def _actor(access: Record) -> str:
    if not access["agent"].startswith("cpu"):
        return f"By DMA, {access['agent']}"
    actors = {"ns": "the Host", "secure": "the Secure world", "realm": "the Realm"}
    return f"On {access['agent']}, {actors[access['pas']]}"


class DelegationNarrator(Narrator):
    def words(self, label: Record, state: Record) -> dict[str, str]:
        return {"granule": granule_name(label["args"]["granule"])}

    def ending(self, label: Record) -> str:
        result = label.get("result", {})
        if "ok" in result:
            return " with success" if result["ok"] else " with a refusal"
        if "found" in result and result["found"] != label["args"]["space"]:
            return f", finds it {SPACES[result['found']]}, and gives up"
        return ""

    def step(self, label: Record, before: Record) -> str:
        if label["action"] in ("WRITE", "DMA_WRITE"):
            return self._access(label["args"], "writes", before)
        return super().step(label, before)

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
            returning = f"On {access['cpu']}, EL3 returns to the {WORLDS[access['world']]}"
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
