"""`delegation` and `portal-monitor`: the Monitor's callers, its lock, and each granule's caches."""

from realmcheck.formats.values import Record, members, pairs
from realmcheck.views.narration import granule_name
from realmcheck.views.pictures.parts import (
    SPACES,
    Band,
    Lane,
    Painter,
    Panel,
    Tile,
    Waits,
    field_of,
    owner_tone,
    space_band,
    stale_bands,
    word_band,
)

_WORLDS = {"realm": "RMM", "secure": "Secure world"}
_TABLES = {"normal": "N-GPT", "portal": "P-GPT"}
_LOCK = ("the GPT lock",)


def _lane(actor: str, doing: str, todo: list[Record], caller: str, holders: list[str]) -> Lane:
    step = todo[0]["op"] if todo else "return"
    holds = _LOCK if caller in holders else ()
    return Lane(actor, f"{doing}; next: {step}", holds, _LOCK if step == "lock" and holders else ())


def _owner(use: str, gpi: str) -> Band:
    if use in ("DATA", "REGION"):
        return Band("owner", "the Realm", owner_tone(1))
    if use == "DELEGATED":
        return Band("owner", "RMM")
    return Band("owner", "Secure world", "secure") if gpi == "secure" else Band("owner", "Host")


def _location(location: Record) -> list[Band]:
    lines = [
        word_band(f"{'dirty' if line['dirty'] else 'clean'} {SPACES[space]} line", line["word"])
        for space, line in pairs(location["lines"])
    ]
    return [word_band("memory", location["memory"]), *lines]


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
                doing = f"{asked} for the {_WORLDS[call['world']]}"
                lanes.append(_lane(cpu, doing, call["todo"], cpu, members(state["holder"])))
            else:
                lanes.append(Lane(cpu, "outside EL3"))
        return lanes

    def panels(self, state: Record) -> list[Panel]:
        uses, locations, tiles = field_of(state, "states"), field_of(state, "locations"), []
        for granule, gpi in pairs(state["gpt"]):
            bands = [_owner(uses[granule], gpi), space_band("GPT", gpi)]
            stale = [e for e in members(state["stale"]) if e["key"]["granule"] == granule]
            for agent in sorted({entry["key"]["agent"] for entry in stale}):
                cached = (SPACES[e["value"]] for e in stale if e["key"]["agent"] == agent)
                bands += stale_bands(f"cached by {agent}", cached)
            bands += [Band("state", uses[granule]), *_location(locations[granule])]
            tiles.append(Tile(granule_name(granule), bands))
        return [Panel("Memory", tiles)]


class PortalMonitorPainter(Painter):
    def actor(self, label: Record, state: Record) -> str:
        action, args = label["action"], label["args"]
        if action in ("CALL", "STEP"):
            return _WORLDS[args["world"]]
        if action in ("EVICT", "PREFETCH"):
            return "Cache"
        if action == "REALM_WRITE" or label.get("realm") == 0:
            return "Realm"
        return "Host" if args["table"] == "normal" else "Device"

    def lanes(self, state: Record, waits: Waits) -> list[Lane]:
        calls, holders = field_of(state, "calls"), members(state["lockHolder"])
        return [
            _lane(actor, calls[world]["change"], calls[world]["todo"], world, holders)
            if world in calls
            else Lane(actor, "outside the Monitor")
            for world, actor in _WORLDS.items()
        ]

    def panels(self, state: Record) -> list[Panel]:
        gpis = field_of(state, "gpis")
        bands = [_owner(state["use"], gpis["normal"])]
        for table, name in _TABLES.items():
            cached = (SPACES[e["value"]] for e in members(state["staleGpis"]) if e["key"] == table)
            bands += [space_band(name, gpis[table]), *stale_bands(f"cached {name}", cached)]
        bands += [Band("state", state["use"]), *_location(state["location"])]
        return [Panel("Memory", [Tile("the page", bands)])]
