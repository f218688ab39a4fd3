"""`portal-monitor`: the Monitor's callers, and the page in both GPTs and in the caches."""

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
from realmcheck.formats.values import Record, members

_TABLES = {"normal": "N-GPT", "portal": "P-GPT"}


class PortalMonitorPainter(Painter):
    def actor(self, label: Record, state: Record) -> str:
        action, args = label["action"], label["args"]
        if action in ("CALL", "STEP"):
            return WORLDS[args["world"]]
        if action in ("EVICT", "PREFETCH"):
            return "Cache"
        if action == "REALM_WRITE" or label.get("realm") == 0:
            return "Realm"
        return "Host" if args["table"] == "normal" else "Device"

    def lanes(self, state: Record, waits: Waits) -> list[Lane]:
        calls, holders = field_of(state, "calls"), members(state["lockHolder"])
        return [
            caller_lane(actor, calls[world]["change"], calls[world]["todo"], world, holders)
            if world in calls
            else Lane(actor, "outside the Monitor")
            for world, actor in WORLDS.items()
        ]

    def panels(self, state: Record) -> list[Panel]:
        gpis = field_of(state, "gpis")
        bands = [owner_band(state["use"], gpis["normal"])]
        for table, name in _TABLES.items():
            cached = (SPACES[e["value"]] for e in members(state["staleGpis"]) if e["key"] == table)
            bands += [space_band(name, gpis[table]), *stale_bands(f"cached {name}", cached)]
        bands += [Band("state", state["use"]), *location_bands(state["location"])]
        return [Panel("Memory", [Tile("the page", bands)])]
