"""`portal`: the cores, the way from each device's driver to memory, both GPTs, and stage 2."""

from realmcheck.design.narration import NOBODY
from realmcheck.design.picture import (
    SPACES,
    Band,
    Lane,
    Painter,
    Panel,
    Tile,
    Tree,
    Waits,
    field_of,
    listed,
    owner_tone,
    space_band,
    stale_bands,
    word_band,
)
from realmcheck.formats.values import Record, members, pairs

_HOST_VMID, _BYPASS = 0, -2
_OUTSIDE_AGENTS = {8: "Secure stream", 9: "Other device"}
_SYSTEM_STEPS = ("SYSTEM_", "STREAM_", "SMMU_", "DEVICE_RESET")
_REALM_STEPS = ("RSI_", "QUEUE_WRITE", "REC_EXIT", "WAIT", "READ_LOG")
_TABLES = {"normal": "N-GPT", "portal": "P-GPT"}
_NAMES = {"smmu": "SMMU registers", "tables": "SMMU tables"}
_CONTROLS = ("cpu_gpts", "cpu_gpc", "device_gpt", "device_gpc")


def _realm(soc: Record, realm: int) -> str:
    if realm == NOBODY:
        return "Host"
    is_genuine = field_of(soc, "realms").get(realm, {}).get("genuine")
    return "System Realm" if is_genuine else f"Realm {realm}"


def _with_vmid(soc: Record, label: str, vmid: int) -> Band:
    for realm, tenant in pairs(soc["realms"]):
        if tenant["vmid"] == vmid:
            return Band(label, _realm(soc, realm), owner_tone(realm))
    others = {_HOST_VMID: "Host", NOBODY: "RMM", _BYPASS: "nobody: no stage 2"}
    return Band(label, others.get(vmid, f"VMID {vmid}"))


def _job(job: Record | None) -> str:
    return f"{job['op']} {job['page']}" if job else "none"


def _owner(soc: Record, page: str) -> Band:
    if granule := field_of(soc, "granules").get(page):
        return _with_vmid(soc, "region of" if granule["region"] else "owner", granule["vmid"])
    owners = {"secure": "Secure world", "root": "Monitor"}
    return Band("owner", owners.get(field_of(soc, "normal").get(page, ""), "Host"))


def _drivers(soc: Record, device: str) -> Tile:
    having = [entry["realm"] for entry in members(soc["stage2"]) if entry["page"] == device]
    is_hosts = field_of(soc, "normal").get(device, "ns") == "ns"
    names = [_realm(soc, realm) for realm in [*having, *[NOBODY] * is_hosts]]
    tone = owner_tone(having[0]) if len(names) == 1 and having else ""
    cached = (e["key"]["vmid"] for e in members(soc["staleStage2"]) if e["key"]["page"] == device)
    stale = stale_bands("cached for", (_with_vmid(soc, "", vmid).text for vmid in cached))
    return Tile("Driver", [Band("registers mapped for", listed(names, "nobody"), tone), *stale])


def _device(soc: Record, device: str) -> Tile:
    assignment = field_of(soc, "assignments").get(device, {"state": "FREE", "owner": _HOST_VMID})
    flight = field_of(soc, "flights").get(device, {})
    relation = "owner" if assignment["state"] in ("FREE", "OCCUPIED") else "going to"
    return Tile(
        device,
        [
            Band("state", assignment["state"]),
            _with_vmid(soc, relation, assignment["owner"]),
            Band("job", _job(field_of(soc, "jobs").get(device))),
            Band("in flight", _job(flight.get("job"))),
            word_band("register", field_of(soc, "memory").get(device)),
        ],
    )


def _path(soc: Record, device: str) -> Panel:
    stream = field_of(soc, "streams").get(device, {"valid": True, "table": _HOST_VMID})
    cached = [entry["value"] for entry in members(soc["staleStreams"]) if entry["key"] == device]
    entry = [
        Band("stream", "open") if stream["valid"] else Band("stream", "blocked", "none"),
        _with_vmid(soc, "table of", stream["table"]),
        *stale_bands("cached table of", (_with_vmid(soc, "", vmid).text for vmid in cached)),
    ]

    def pages_in(name: str) -> list[str]:
        mappings = (e for e in members(soc[name]) if e["device"] == device)
        return sorted(e["page"] for e in mappings if e["vmid"] == stream["table"])

    table = [Band("maps", listed(pages_in("dma"), "nothing"))]
    table += stale_bands("cached", pages_in("staleDma"))
    reached = [
        band
        for page in pages_in("dma")
        for band in (
            space_band(f"{page} in P-GPT", field_of(soc, "portal").get(page, "ns")),
            word_band(f"{page} holds", field_of(soc, "memory").get(page)),
        )
    ]
    tiles = [_drivers(soc, device), _device(soc, device), Tile("SMMU stream entry", entry)]
    tiles += [Tile("I/O page table", table), Tile("Memory", reached or [Band("pages", "none")])]
    return Panel(f"From the driver of the {device} to memory", tiles, is_path=True)


class PortalPainter(Painter):
    def actor(self, label: Record, state: Record) -> str:
        soc, action, args = state["soc"], label["action"], label["args"]
        if "agent" in args:
            world = field_of(soc, "cores").get(args["agent"], {}).get("world")
            if world == "realm":
                return _realm(soc, args["agent"])
            outside = "Secure world" if "secure" in (world, args["via"]) else "Host"
            return _OUTSIDE_AGENTS.get(args["agent"], outside)
        if action == "LEFTOVER":
            return _realm(soc, label["realm"])
        if action.startswith(_REALM_STEPS):
            return _realm(soc, args["realm"])
        if action.startswith("DMA_"):
            return str(args["device"])
        if action.startswith(_SYSTEM_STEPS):
            return "System Realm"
        return "Secure world" if action.startswith("SECURE_") else "Host"

    def lanes(self, state: Record, waits: Waits) -> list[Lane]:
        soc, lanes = state["soc"], []
        for realm, _ in sorted(pairs(soc["realms"]), key=lambda pair: pair[0]):
            core = field_of(soc, "cores").get(realm, {"world": "host", "table": "normal"})
            doing = {"realm": "running", "secure": "interrupted"}.get(core["world"], "not running")
            wanted = [each["device"] for each in members(soc["waiting"]) if each["realm"] == realm]
            doing += f"; its core has the {_TABLES[core['table']]}"
            lanes.append(Lane(_realm(soc, realm), doing, waits=tuple(wanted)))
        return lanes

    def panels(self, state: Record) -> list[Panel]:
        soc, tiles = state["soc"], []
        memory, devices = field_of(soc, "memory"), self.bounds["Devices"]
        # The GPTs and their registers are shown only if they are exposed.
        exposed = [c for c in _CONTROLS if field_of(soc, "normal").get(c) != "root" or c in memory]
        for page in [*self.bounds["Pages"], *devices, *_NAMES, *exposed]:
            cached = (e["value"] for e in members(soc["staleGpis"]) if e["key"]["page"] == page)
            bands = [_owner(soc, page)]
            bands += [space_band(n, field_of(soc, t).get(page, "ns")) for t, n in _TABLES.items()]
            bands += stale_bands("cached GPI", (SPACES[gpi] for gpi in cached))
            name = f"{page} registers" if page in devices else _NAMES.get(page, page)
            tiles.append(Tile(name, [*bands, word_band("holds", memory.get(page))]))
        return [*(_path(soc, device) for device in devices), Panel("Memory", tiles)]

    def trees(self, state: Record) -> list[Tree]:
        soc, trees = state["soc"], []
        for realm, tenant in sorted(pairs(soc["realms"]), key=lambda pair: pair[0]):
            parts = [
                Tree(f"{e['via']}: {_NAMES.get(e['page'], e['page'])} ({SPACES[e['pas']]})")
                for e in members(soc["stage2"])
                if e["realm"] == realm
            ]
            parts += [
                Tree(f"for DMA by the {e['device']}: {e['page']}")
                for e in members(soc["dma"])
                if e["vmid"] == tenant["vmid"]
            ]
            parts += [
                Tree(f"queued: map {request['page']} for the {request['device']}")
                for request in field_of(soc, "queues").get(tenant["vmid"], [])
            ]
            title = f"Tables of {_realm(soc, realm)}, VMID {tenant['vmid']}"
            trees += [Tree(title, parts, owner_tone(realm))] if parts else []
        return trees
