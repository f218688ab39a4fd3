"""`delegation`: EL3's callers, its lock, and each granule's caches."""

from realmcheck.design.narration import granule_name
from realmcheck.design.picture import (
    SPACES,
    Band,
    Lane,
    Painter,
    Panel,
    Tile,
    Waits,
    field_of,
    space_band,
    stale_bands,
)
from realmcheck.designs.el3.words import WORLDS, caller_lane, location_bands, owner_band
from realmcheck.formats.values import Record, members, pairs


class DelegationPainter(Painter):
    def actor(self, label: Record, state: Record) -> str:
        args = label["args"]
        otherwise = "Host" if label["action"] in ("ASSIGN", "RECLAIM") else "Cache"
        return str(args.get("cpu") or args.get("agent") or otherwise)

    def lanes(self, state: Record, waits: Waits) -> list[Lane]:
        busy, lanes = field_of(state, "busy"), []
        for cpu in (f"cpu{n + 1}" for n in range(self.bounds["CpuCount"])):
            if call := busy.get(cpu):
                asked = f"{call['direction']} {granule_name(call['granule'])}"
                doing = f"{asked} for the {WORLDS[call['world']]}"
                lanes.append(caller_lane(cpu, doing, call["todo"], cpu, members(state["holder"])))
            else:
                lanes.append(Lane(cpu, "outside EL3"))
        return lanes

    def panels(self, state: Record) -> list[Panel]:
        uses, locations, tiles = field_of(state, "states"), field_of(state, "locations"), []
        for granule, gpi in pairs(state["gpt"]):
            bands = [owner_band(uses[granule], gpi), space_band("GPT", gpi)]
            stale = [e for e in members(state["stale"]) if e["key"]["granule"] == granule]
            for agent in sorted({entry["key"]["agent"] for entry in stale}):
                cached = (SPACES[e["value"]] for e in stale if e["key"]["agent"] == agent)
                bands += stale_bands(f"cached by {agent}", cached)
            bands += [Band("state", uses[granule]), *location_bands(locations[granule])]
            tiles.append(Tile(granule_name(granule), bands))
        return [Panel("Memory", tiles)]
