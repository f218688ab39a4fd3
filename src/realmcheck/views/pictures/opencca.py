"""`opencca`: `rmm` with each core's NSE' bit and TLB. `opencca-gpts`: each granule in each GPT."""

from realmcheck.formats.values import Record, members, pairs
from realmcheck.views.narration import granule_name
from realmcheck.views.pictures.parts import (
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
from realmcheck.views.pictures.rmm import RmmPainter

_NOTHING = -1
_SIDES = {"host": "the Host", "rmm": "the RMM"}
_TABLES = ("first", "second", "template", "shadow")


def _tag(key: Record) -> str:
    if key["regime"] == "guest":
        return f"VMID {key['id']}"
    return "global" if key["id"] == _NOTHING else f"ASID {key['id']}"


class OpenCcaPainter(RmmPainter):
    def actor(self, label: Record, state: Record) -> str:
        return str(label.get("core") or super().actor(label, state))

    def arguments(self, label: Record) -> dict[str, str]:
        return ({"core": label["core"]} if label.get("core") else {}) | super().arguments(label)

    def panels(self, state: Record) -> list[Panel]:
        tiles = []
        for name, core in pairs(state["cores"]):
            runs = "the Host" if core["rec"] == _NOTHING else f"REC {granule_name(core['rec'])}"
            bit, tone = ("set", "realm") if name in members(state["nseBits"]) else ("clear", "ns")
            bands = [Band("runs", runs), Band("NSE'", bit, tone)]
            for side, words in _SIDES.items():
                left = (_tag(e["key"]) for e in members(core["tlb"]) if e["value"] == side)
                bands += stale_bands(f"TLB entries of {words}", left)
            tiles.append(Tile(name, bands))
        [memory] = super().panels(state)
        memory.title = "Memory, whose GPT the board does not enforce"
        return [Panel("Cores", tiles), memory]


def _lock(table: str) -> str:
    return f"the {table} GPT's lock"


class OpenCcaGptsPainter(Painter):
    def actor(self, label: Record, state: Record) -> str:
        return str(label["args"].get("cpu", "Software"))

    def lanes(self, state: Record, waits: Waits) -> list[Lane]:
        jobs, lanes = field_of(state, "jobs"), []
        for cpu in (f"cpu{n + 1}" for n in range(self.bounds["CpuCount"])):
            if not (job := jobs.get(cpu)):
                lanes.append(Lane(cpu, "outside EL3"))
                continue
            steps, lock = [each["op"] for each in job["todo"]], (_lock(job["table"]),)
            is_building = job["granule"] == _NOTHING
            doing = f"{job['job']} {granule_name(job['granule'])}"
            doing = f"build the {job['job']}" if is_building else doing
            holds = next((step for step in steps if step in ("lock", "unlock")), "") == "unlock"
            is_waiting = steps[0] == "lock" and job["table"] in members(state["locked"])
            lanes.append(Lane(cpu, f"{doing}; next: {steps[0]}", lock * holds, lock * is_waiting))
        return lanes

    def panels(self, state: Record) -> list[Panel]:
        tables = {name: dict(pairs(table)) for name, table in pairs(state["gpts"])}
        tiles = []
        for granule, gpi in tables["first"].items():
            owner = "Secure world" if gpi == "secure" else "Host"
            bands = [Band("owner", "RMM" if granule in members(state["delegated"]) else owner)]
            bands += [space_band(n, tables[n][granule]) for n in _TABLES if n in tables]
            tiles.append(Tile(granule_name(granule), bands))
        return [Panel("Memory, in each GPT", tiles)]
