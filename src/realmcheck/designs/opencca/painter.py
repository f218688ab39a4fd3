"""`opencca`: `rmm` with each core's NSE' bit and TLB."""

from realmcheck.design.narration import granule_name
from realmcheck.design.picture import Band, Panel, Tile, stale_bands
from realmcheck.designs.rmi.painter import RmmPainter
from realmcheck.formats.values import Record, members, pairs

_NOTHING = -1
_SIDES = {"host": "the Host", "rmm": "the RMM"}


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
