"""`nanozone`: the three tiers as each core has them, the domains under them, and both GPTs."""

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

_CORES = (1, 2)
_SMMU = 0
# ZonePages of NanoState.tla: gigabyte, PIE index, POE index. A test compares the two.
ZONE_PAGES = {"1a": (1, 6, 1), "1b": (1, 6, 2), "1c": (1, 3, 1), "2a": (2, 6, 1)}
_TABLES = {"os": "OS GPT", "proc": "process GPT"}
_STRANGERS = {8: "another world", 9: "another process"}
_IN_KERNEL = {"thread": 0, "table": "os", "window": 0, "tampered": {"#set": []}}
_NEW_THREAD = {"inside": NOBODY, "bases": {"#set": []}, "overlays": {"#set": []}}


def _core(nano: Record, number: int) -> tuple[Record, Record]:
    core = field_of(nano, "cores").get(number, _IN_KERNEL)
    return core, field_of(nano, "threads").get(core["thread"], _NEW_THREAD)


def _running(core: Record, thread: Record) -> Band:
    if not core["thread"]:
        return Band("runs", "the kernel")
    if thread["inside"] == NOBODY:
        return Band("runs", "untrusted code")
    return Band("runs", f"domain {thread['inside']}", owner_tone(thread["inside"]))


def _opened(label: str, indexes: list[int]) -> Band:
    return Band(label, listed(indexes), "any" if indexes else "")


def _tiers(nano: Record, number: int) -> Panel:
    core, thread = _core(nano, number)
    pages = (e["key"]["page"] for e in members(nano["staleGpis"]) if e["key"]["unit"] == number)
    bases = (e["key"]["pie"] for e in members(nano["staleBases"]) if e["key"]["unit"] == number)
    code = [_running(core, thread), *stale_bands("tampered", members(core["tampered"]))]
    pie = [_opened("open index", members(thread["bases"])), *stale_bands("cached open", bases)]
    window = [
        _opened("open gigabyte", [core["window"]] if core["window"] else []),
        Band("otherwise", _TABLES[core["table"]]),
        *stale_bands("cached open", pages),
    ]
    tiles = [
        Tile("Code", code),
        Tile("L1: POE", [_opened("open index", members(thread["overlays"]))]),
    ]
    tiles += [Tile("L2: PIE", pie), Tile("L3: bypass window", window)]
    return Panel(f"The three tiers on core {number}", tiles, is_path=True)


def _contents(word: Record | None) -> Band:
    if word and word["owner"] in _STRANGERS:
        return Band("holds", f"secret of {_STRANGERS[word['owner']]}", "secret")
    return word_band("holds", word, "domain")


class NanoZonePainter(Painter):
    def actor(self, label: Record, state: Record) -> str:
        action, core = label["action"], dict(pairs(label["args"])).get("core", NOBODY)
        if core != NOBODY:
            return "Device" if core == _SMMU else f"core {core}"
        if action.startswith("LOAD_"):
            return "Monitor"
        return "Other world" if action == "DELEGATE_ELSEWHERE" else "OS"

    def lanes(self, state: Record, waits: Waits) -> list[Lane]:
        nano, lanes = state["nano"], []
        for number in _CORES:
            core, thread = _core(nano, number)
            doing = _running(core, thread).text
            doing += f" on thread {core['thread']}" if core["thread"] else ""
            if claim := field_of(nano, "claims").get(number):
                doing = f"the Monitor, delegating zone {claim['zone']}"
            lanes.append(Lane(f"core {number}", doing))
        return lanes

    def panels(self, state: Record) -> list[Panel]:
        nano, tiles = state["nano"], []
        memory, tables = field_of(nano, "memory"), {t: field_of(nano, t) for t in _TABLES}
        domains = {place["page"]: domain for domain, place in pairs(nano["domains"])}
        others = sorted({*memory, *tables["os"], *tables["proc"]} - set(ZONE_PAGES))
        for page in [*ZONE_PAGES, *others]:
            bands = [space_band(name, tables[t].get(page, "ns")) for t, name in _TABLES.items()]
            if page in domains:
                bands.insert(0, Band("owner", f"domain {domains[page]}", owner_tone(domains[page])))
            cached = (e["value"] for e in members(nano["staleGpis"]) if e["key"]["page"] == page)
            bands += stale_bands("cached GPI", (SPACES[gpi] for gpi in cached))
            tiles.append(Tile(page, [*bands, _contents(memory.get(page))]))
        return [*(_tiers(nano, number) for number in _CORES), Panel("Memory", tiles)]

    def trees(self, state: Record) -> list[Tree]:
        nano, trees = state["nano"], []
        for zone, claim in sorted(pairs(nano["zones"]), key=lambda pair: pair[0]):
            by_base: dict[int, list[Tree]] = {}
            for domain, place in pairs(nano["domains"]):
                if place["zone"] == zone:
                    _, pie, poe = ZONE_PAGES[place["page"]]
                    text = f"POE index {poe}: domain {domain}, page {place['page']}"
                    by_base.setdefault(pie, []).append(Tree(text, tone=owner_tone(domain)))
            bases = [Tree(f"PIE index {pie}", leaves) for pie, leaves in by_base.items()]
            trees.append(Tree(f"Zone {zone}: window on gigabyte {claim['gigabyte']}", bases))
        return trees
