"""What the [wording] of `portal` leaves to be worked out."""

from realmcheck.design.narration import NOBODY, Narrator, changed_entries
from realmcheck.formats.values import Record, Value, members, pairs

_HOST_VMID, _HOST_CORE, _BYPASS = 0, 0, -2
_OUTSIDE_AGENTS = {8: "A Secure stream", 9: "A device with a GPT check of its own"}
_PLACES = {
    "smmu": "the SMMU's registers",
    "tables": "the SMMU's tables",
    "cpu_gpts": "the cores' GPTs",
    "cpu_gpc": "the registers of the cores' GPT check",
    "device_gpt": "the devices' GPT",
    "device_gpc": "the registers of the devices' GPT check",
}


def _field(state: Record, name: str) -> dict[Value, Value]:
    return dict(pairs(state["soc"][name]))


def _place(page: str) -> str:
    is_memory = page[:1] == "p" and page[1:].isdecimal()
    return page if is_memory else _PLACES.get(page, f"the {page}'s register")


def _realm(realm: int, state: Record) -> str:
    if realm == NOBODY:
        return "the Host"
    is_genuine = _field(state, "realms").get(realm, {}).get("genuine")
    return "the System Realm" if is_genuine else f"Realm {realm}"


def _with_vmid(vmid: int, state: Record) -> str:
    having = [realm for realm, tenant in _field(state, "realms").items() if tenant["vmid"] == vmid]
    if having:
        return _realm(having[0], state)
    return "the Host" if vmid == _HOST_VMID else f"VMID {vmid}"


def _word(word: Record | None) -> str:
    if word and word["owner"] != NOBODY:
        return f"the secret of Realm {word['owner']}"
    return "the attacker's word" if word and word["value"] != "0x0" else "zero"


def _actor(args: Record, state: Record) -> str:
    agent = args["agent"]
    world = _field(state, "cores").get(agent, {}).get("world")
    if agent in _OUTSIDE_AGENTS:
        return _OUTSIDE_AGENTS[agent]
    if world == "realm":
        half = ", through its unprotected half," if args["via"] == "unprotected" else ""
        return f"Realm {agent}{half}"
    actor = "Secure world" if "secure" in (world, args["via"]) else "Host"
    return f"The {actor}" if agent == _HOST_CORE else f"On the core of Realm {agent}, the {actor}"


def _job(job: Record) -> str:
    page = _place(job["page"])
    return f"load {page}" if job["op"] == "load" else f"store its register to {page}"


def _assignment(device: str, assignment: Record | None, state: Record) -> str:
    if not assignment:
        return f"the {device} is the Host's"
    owner = _with_vmid(assignment["owner"], state)
    if assignment["state"] == "OCCUPIED":
        return f"the {device} is OCCUPIED by {owner}"
    phase = "in TRANSITION" if assignment["state"] == "TRANSITION" else assignment["state"]
    return f"the {device} is {phase}, on its way to {owner}"


def _stream(device: str, stream: Record | None, state: Record) -> str:
    table = stream["table"] if stream else _HOST_VMID
    if table == _BYPASS:
        return f"the {device} has no stage 2"
    return f"the {device} uses the I/O page table of {_with_vmid(table, state)}"


def _mapping(entry: Record, state: Record) -> str:
    return f"the I/O page table of {_with_vmid(entry['vmid'], state)} maps {_place(entry['page'])}"


def _granule(page: str, granule: Record, state: Record) -> str:
    if granule["vmid"] == NOBODY:
        return f"a region covers {_place(page)}"
    kind = "a region" if granule["region"] else "private memory"
    return f"{kind} of {_with_vmid(granule['vmid'], state)} covers {_place(page)}"


class PortalNarrator(Narrator):
    def setting(self, state: Record) -> list[str]:
        soc, cores = state["soc"], _field(state, "cores")
        running = [_realm(r, state) for r in _field(state, "realms") if r in cores]
        lines = [
            f"running: {', '.join(running) or 'no Realm'}",
            f"{_realm(soc['system'], state)} has the SMMU",
        ]
        lines += [_assignment(d, a, state) for d, a in _field(state, "assignments").items()]
        for page, granule in sorted(_field(state, "granules").items()):
            if _place(page) == page:
                mapped = any(entry["page"] == page for entry in members(soc["dma"]))
                holds = f"holds {_word(_field(state, 'memory').get(page))}"
                for_dma = " and is mapped for DMA" if mapped else ""
                lines.append(f"{_granule(page, granule, state)}, which {holds}{for_dma}")
        lines += [f"the {d} has a job: {_job(job)}" for d, job in _field(state, "jobs").items()]
        return lines

    def words(self, label: Record, state: Record) -> dict[str, str]:
        args, promised = label["args"], label.get("promised", {"value": "any"})
        page, device = _place(args.get("page", "")), args.get("device", "")
        instead = "" if promised["value"] == "any" else f" in place of {_word(promised)}"
        return {
            "actor": _actor(args, state) if "agent" in args else "",
            "realm": _realm(args.get("realm", NOBODY), state),
            "holder": _realm(label.get("realm", NOBODY), state),
            "page": page,
            "run_page": f", with {page} for a run page" if "page" in args else "",
            "job": _job(args) if "op" in args else "",
            "queue": _with_vmid(args.get("vmid", _HOST_VMID), state),
            "has": "has" if label.get("attached") else "does not have",
            "word": _word(label.get("word")) + instead,
            "device": "SMMU" if device == "smmu" else device,
        }

    def changes(self, before: Record, after: Record) -> list[str]:
        old, new = before["soc"], after["soc"]
        found = [
            _assignment(device, assignment, after)
            for device, _, assignment in changed_entries(old["assignments"], new["assignments"])
        ]
        found += [
            _granule(page, granule, after)
            for page, _, granule in changed_entries(old["granules"], new["granules"])
            if granule and granule["region"]
        ]
        found += [
            _stream(device, stream, after)
            for device, _, stream in changed_entries(old["streams"], new["streams"])
            if not stream or stream["valid"]
        ]
        found += [_mapping(e, after) for e in members(new["dma"]) if e not in members(old["dma"])]
        found += [
            f"{_word(word)} is in {_place(page)}"
            for page, _, word in changed_entries(old["memory"], new["memory"])
        ]
        return found
