"""`rmm2-devices`: the picture of `rmm2`, with the way from a Realm to a function and to memory."""

from collections.abc import Iterator

from realmcheck.design.narration import NOBODY, granule_name
from realmcheck.design.picture import Band, Panel, Tile, Tree, field_of, listed, stale_bands
from realmcheck.designs.devices.narrator import caller_of, request_text
from realmcheck.designs.devices.vocabulary import (
    REALM_CALLS,
    UNLOCKED,
    DeviceVocabulary,
    is_device_call,
    nonces_text,
    ranges_text,
    realm_name,
    without_devices,
)
from realmcheck.designs.rmi.vocabulary import word_text
from realmcheck.designs.rmm2.painter import Rmm2Painter
from realmcheck.formats.values import Record, members, pairs

# Each function's granules, as in SmallBus.tla.
_REGISTERS = {0: (20, 21), 1: (22,), 2: (23,)}
_PAGE_LEVEL = 3
_FANOUT = 2


def _pages(machine: Record, stage2: Record) -> Iterator[tuple[int, int, Record]]:
    """Each page that is mapped, with its granule and its entry."""
    tables = field_of(machine, "tables")
    for page in range(_FANOUT * _FANOUT):
        entry = {"hipas": "TABLE", "granule": stage2["root"]}
        for level in range(stage2["level"], _PAGE_LEVEL + 1):
            if entry["hipas"] == "TABLE" and (
                table := dict(pairs(tables.get(entry["granule"], [])))
            ):
                entry = table.get(page // _FANOUT ** (_PAGE_LEVEL - level) % _FANOUT, table[0])
        if entry["hipas"].startswith("ASSIGNED"):
            yield page, entry["granule"] + page % entry["pages"], entry


def _holding(machine: Record, granule: int) -> Band:
    word = dict(pairs(field_of(machine, "memory").get(granule, []))).get(0)
    tone = "secret" if word and word["owner"] != NOBODY else ""
    return Band(f"{granule_name(granule)} holds", word_text(word) if word else "zero", tone)


def _drivers(machine: Record, number: int) -> Tile:
    bands = [
        Band(
            f"{realm_name(rd)}, page {page}",
            f"{granule_name(granule)}, {'valid' if entry['ripas'] == 'DEV' else 'not valid'}",
        )
        for rd, realm in pairs(machine["realms"])
        for page, granule, entry in _pages(machine, realm["stage2"])
        if granule in _REGISTERS[number] and entry["hipas"] == "ASSIGNED_DEV"
    ]
    return Tile("Realm", bands or [Band("registers mapped for", "nobody")])


def _transaction(device: Record) -> Band:
    is_idle = device["channel"] == "IDLE"
    return Band("transaction", "none" if is_idle else f"{device['op']} {device['channel']}".strip())


def _vdev(granule: int, vdev: Record) -> Tile:
    bands = [
        Band("of", f"{realm_name(vdev['rd'])}, as {vdev['name']}"),
        Band("state", vdev["state"]),
        _transaction(vdev),
        Band("ranges", ranges_text(vdev["ranges"])),
        Band("nonces", nonces_text(vdev["nonces"])),
    ]
    return Tile(f"VDEV {granule_name(granule)}", bands)


def _function(machine: Record, number: int) -> Tile:
    function = field_of(machine["devices"], "functions").get(number, UNLOCKED)
    accepting = map(realm_name, members(function["dma"])) if "dma" in function else ()
    bands = [Band("TDISP", function["state"]), Band("DMA accepted by", listed(accepting, "nobody"))]
    return Tile(f"Function {number}", bands + [_holding(machine, g) for g in _REGISTERS[number]])


def _path(machine: Record, number: int) -> Panel:
    devices = machine["devices"]
    entry, cached = (field_of(devices, name).get(number) for name in ("entries", "staleEntries"))
    streams = [each for each in (entry, cached) if each]
    vmids = {each["stage2"]["vmid"] for each in streams}
    stale = [
        page["entry"]["granule"] for page in members(devices["stalePages"]) if page["vmid"] in vmids
    ]
    mapped = {
        granule
        for stream in streams
        for _, granule, each in _pages(machine, stream["stage2"])
        if each["ripas"] in ("RAM", "DEV") or each["hipas"] == "ASSIGNED_NS"
    }
    smmu = [
        Band("stream", f"to {realm_name(entry['rd'])}")
        if entry
        else Band("stream", "blocked", "none"),
        *stale_bands("cached stream to", [realm_name(cached["rd"])] if cached else []),
        *stale_bands("cached pages", map(granule_name, stale)),
    ]
    reached = [_holding(machine, granule) for granule in sorted({*mapped, *stale})]
    vdevs = [_vdev(g, vdev) for g, vdev in pairs(devices["vdevs"]) if vdev["function"] == number]
    tiles = [_drivers(machine, number), *(vdevs or [Tile("VDEV", [Band("of", "nobody")])])]
    tiles += [_function(machine, number), Tile("SMMU", smmu)]
    tiles += [Tile("Memory", reached or [Band("pages", "none")])]
    return Panel(f"From a Realm to function {number}, and on to memory", tiles, is_path=True)


def _objects(devices: Record) -> Panel:
    firsts = (table["first"] for table in members(devices["tables"]))
    state = Band("state", "active" if members(devices["smmus"]) else "not active")
    tiles = [Tile("PSMMU", [state, Band("tables from stream", listed(firsts))])]
    for granule, pdev in pairs(devices["pdevs"]):
        bands = [Band("is", pdev["category"]), Band("state", pdev["state"]), _transaction(pdev)]
        if stream := field_of(devices, "streams").get(granule):
            bands.append(Band("stream", f"{stream['state']}, {ranges_text(stream['ranges'])}"))
        tiles.append(Tile(f"PDEV {granule_name(granule)}", bands))
    tiles += [
        Tile(f"REC {granule_name(rec)}", [Band("call", request_text(request))])
        for rec, request in pairs(devices["requests"])
    ]
    return Panel("The SMMU, the PDEVs and the Realms' calls", tiles)


class DevicePainter(Rmm2Painter):
    vocabulary = DeviceVocabulary()

    def __init__(self, bounds: Record) -> None:
        super().__init__(bounds | {"RootLevel": 2})

    def actor(self, label: Record, state: Record) -> str:
        action, args = label["action"], dict(pairs(label["args"]))
        if action in REALM_CALLS:
            return caller_of(args, state)
        if action.startswith(("DMA_", "ROGUE_")) or action in ("UNACCEPTED_DMA", "SHARED"):
            return f"Function {args['device']['id']}"
        return "Host" if is_device_call(action) else super().actor(label, state)

    def panels(self, state: Record) -> list[Panel]:
        machine, devices = state["machine"], state["machine"]["devices"]
        numbers = {0, *self.bounds["FunctionIds"], *field_of(devices, "functions")}
        numbers |= {vdev["function"] for _, vdev in pairs(devices["vdevs"])}
        paths = [_path(machine, number) for number in sorted(numbers)]
        return [*paths, _objects(devices), super().panels(without_devices(state))[-1]]

    def trees(self, state: Record) -> list[Tree]:
        return super().trees(without_devices(state))
