"""The steps of `portal` in words."""

from realmcheck.formats.values import Record, Value, members, pairs
from realmcheck.views.narration import NOBODY, Narrator, changed_entries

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
_STEPS = {
    "DMA_ISSUE": "The {device} starts its job",
    "DMA_LAND": "The {device}'s transaction completes",
    "REALM_CREATE": "The Host creates {realm} with VMID {vmid}",
    "REALM_DESTROY": "The Host destroys {realm}",
    "RMI_CREATE_Q": "The Host calls RMI_CREATE_Q for {realm}",
    "REC_ENTER": "The Host enters {realm}",
    "REC_EXIT": "{realm} exits to the Host",
    "SECURE_INTERRUPT": "An interrupt hands the core of {realm} to the Secure world",
    "SECURE_RETURN": "The Secure world lets {realm} resume",
    "SECURE_DELEGATE": "The Secure world asks the Monitor for {page}",
    "SECURE_UNDELEGATE": "The Secure world gives {page} back",
    "DATA_CREATE": "The Host gives {page} to {realm}",
    "DATA_DESTROY": "The Host takes back {page}",
    "MAP_UNPROTECTED": "The Host maps {page} into the unprotected half of {realm}",
    "UNMAP_UNPROTECTED": "The Host unmaps {page} from the unprotected half of {realm}",
    "RSI_SET_PORTAL": "{realm} calls RSI_SET_PORTAL on {page}, for the {device}",
    "RSI_MAP_REQUEST": "{realm} asks the System Realm to map {page} for the {device}",
    "QUEUE_WRITE": "{realm} rewrites its queued request to name {page}",
    "HOST_MAP": "The Host asks the System Realm to map {page} for the {device}",
    "HOST_UNMAP": "The Host has the System Realm unmap {page}",
    "HOST_BYPASS": "The Host asks the System Realm to turn off stage 2 for the {device}",
    "SYSTEM_CHECK": "The System Realm checks the oldest request of {queue}",
    "SYSTEM_MAP": "The System Realm carries out the request of {queue}",
    "RSI_ATTACH_DEV": "{realm} calls RSI_ATTACH_DEV for the {device}, and exits",
    "RMI_ATTACH_DEV": "The Host answers {realm} with RMI_ATTACH_DEV, giving {page}",
    "RMI_DETACH_DEV": "The Host takes the {device} back",
    "RSI_DEV_MNG_ATTACH": "{realm} asks for the {device} with RSI_DEV_MNG",
    "RSI_DEV_MNG_DETACH": "{realm} tells the RMM that the {device} may be detached",
    "STREAM_BREAK": "The System Realm blocks the {device}'s stream",
    "SMMU_SYNC": "The System Realm synchronises with the SMMU",
    "DEVICE_RESET": "The {device} is reset",
    "STREAM_SWITCH": "The System Realm writes the {device}'s stream entry",
    "RSI_DEV_MNG_DONE": "{realm} tells the RMM that the SMMU is ready for the {device}",
}


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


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

    def step(self, label: Record, before: Record) -> str:
        action, args = label["action"], label["args"]
        failed = members(label["failed"])
        refusal = f": refused ({', '.join(failed)})" if failed else ""
        if action in ("READ", "WRITE"):
            return f"{_actor(args, before)} {action.lower()}s {_place(args['page'])}{refusal}"
        if action == "SUBMIT":
            return f"{_actor(args, before)} tells the {args['device']} to {_job(args)}{refusal}"
        words = {
            "realm": _realm(args.get("realm", NOBODY), before),
            "page": _place(args.get("page", "")),
            "device": "SMMU" if args.get("device") == "smmu" else args.get("device"),
            "queue": _with_vmid(args.get("vmid", _HOST_VMID), before),
        }
        text = _capital(_STEPS[action].format(**args | words))
        if action == "REC_ENTER" and "page" in args:
            text += f", with {words['page']} for a run page"
        return text + refusal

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

    def observation(self, evidence: Record, state: Record) -> str:
        action, args = evidence["action"], evidence["args"]
        realm = _capital(_realm(args.get("realm", NOBODY), state))
        device, page = args.get("device"), _place(args.get("page", ""))
        if action == "WAIT":
            return f"{realm} was told that the {device} would be its own, and never gets it"
        if action == "READ_LOG":
            has = "has" if evidence["attached"] else "does not have"
            return f"{realm} {has} the {device}, but its measured log says otherwise"
        if action == "LEFTOVER":
            holder = _capital(_realm(evidence["realm"], state))
            earlier = _realm(args.get("realm", NOBODY), state)
            return f"{holder} has the {device}, with a secret or a job of {earlier} still in it"
        if action == "RUN_READ":
            return (
                f"The Host enters Realm {args['realm']} with {page} for a run page, and the RMM "
                f"hands that Realm {_word(evidence['word'])}"
            )
        actor = _actor(args, state)
        if action == "FAULT":
            return f"{actor} accesses its own {page}, and faults"
        if action == "DMA_REACH":
            return f"{actor} drives the {device}, which can reach {page}"
        how = f"has the {device} load {page}, reads its register" if device else f"reads {page}"
        text = f"{actor} {how}, and sees {_word(evidence['word'])}"
        is_promised = evidence["promised"]["value"] != "any"
        return text + (f" in place of {_word(evidence['promised'])}" if is_promised else "")
