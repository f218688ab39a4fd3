"""The steps of `rmm2-devices` in words: those of `rmm2`, with VDEVs, functions and the SMMU."""

from collections.abc import Iterator

from realmcheck.design.narration import NOBODY, changed_entries, failed_conditions, granule_name
from realmcheck.design.picture import field_of
from realmcheck.designs.devices.vocabulary import (
    REALM_CALLS,
    TRANSFERS,
    UNLOCKED,
    DeviceVocabulary,
    is_device_call,
    nonces_text,
    ranges_text,
    realm_name,
    without_devices,
)
from realmcheck.designs.rmi.vocabulary import argument_text, word_text
from realmcheck.designs.rmm2.narrator import Rmm2Narrator
from realmcheck.formats.values import Record, members, pairs

_PROGRESS = {
    "active": "the RMM has a request for the device",
    "done": "the transaction is complete",
    "ready": "the transaction is complete",
    "error": "the transaction fails",
}
_STAGES = {
    "asked": "waits for the Host to name the VDEV",
    "named": "takes effect at its next entry",
    "mapping": "has passed its checks, and waits for RTT_DEV_VALIDATE",
}
_LEFTOVERS = {
    "stream entry": "a stream entry that still leads to another Realm",
    "cached entry": "a stream entry of another Realm's in the SMMU's cache",
    "permission": "that the Realm which was there may still have devices",
    "nonces": "the nonces of the VDEV that was there before",
    "mapping": "that another Realm maps its registers",
    "secret": "another Realm's secret in the device",
}


def caller_of(args: Record, state: Record) -> str:
    return realm_name(field_of(state["machine"], "recs")[args["rec"]["granule"]]["rd"])


def request_text(request: Record) -> str:
    return f"{request['call']['name']} {_STAGES[request['stage']]}"


def _vdev_text(granule: int, vdev: Record) -> str:
    return (
        f"VDEV {granule_name(granule)} gives function {vdev['function']} to "
        f"{realm_name(vdev['rd'])} as {vdev['name']}, with ranges {ranges_text(vdev['ranges'])}"
    )


def _entry_outcome(result: Record) -> str:
    if result.get("exit") == "DEV_MEM_MAP":
        return "the Realm's request passes its checks, and exits for the Host to validate"
    return f"the Realm runs, and its {result['answers']} returns {result['status']}"


class DeviceNarrator(Rmm2Narrator):
    vocabulary = DeviceVocabulary()

    def setting(self, state: Record) -> list[str]:
        devices, lines = state["machine"]["devices"], super().setting(without_devices(state))
        lines += [] if members(devices["smmus"]) else ["the SMMU is not active"]
        lines += [
            f"PDEV {granule_name(granule)} is a {pdev['state']} {pdev['category']}"
            for granule, pdev in pairs(devices["pdevs"])
        ]
        lines += [
            f"{_vdev_text(granule, vdev)}, is {vdev['state']}, "
            f"and has nonces {nonces_text(vdev['nonces'])}"
            for granule, vdev in pairs(devices["vdevs"])
        ]
        lines += [f"function {n} is in {each['state']}" for n, each in pairs(devices["functions"])]
        lines += [
            f"the SMMU lets function {n} reach {realm_name(entry['rd'])}"
            for n, entry in pairs(devices["entries"])
        ]
        return lines + [
            f"on REC {granule_name(rec)}, {request_text(request)}"
            for rec, request in pairs(devices["requests"])
        ]

    def step(self, label: Record, before: Record) -> str:
        action, args = label["action"], dict(pairs(label["args"]))
        result, device = dict(pairs(label["result"])), args.get("device", {})
        refusal = self.vocabulary.outcome(label) if failed_conditions(label) else ""
        if action == "DEVICE_MESSAGE":
            verb = "accepts" if result["status"] == "accepted" else "refuses"
            carried = f"The Host carries the {device['message']} request"
            return f"{carried} to function {device['id']}, which {verb} it"
        if action == "FUNCTION_RESET":
            return f"The Host resets function {device['id']}"
        if action in TRANSFERS:
            return _transfer(action, args) + (", which is blocked" if refusal else "")
        if action in REALM_CALLS:
            call = self.vocabulary.call(action, args)
            return f"{caller_of(args, before)} calls {call}{refusal or ', and exits to the Host'}"
        if action.endswith("_COMMUNICATE") and not refusal:
            call = self.vocabulary.call(action, args | {"device": {}})
            return f"The Host calls {call}: {_PROGRESS[device['choice']]}"
        if is_device_call(action):
            call = self.vocabulary.call(action, args)
            return f"The Host calls {call}{self.vocabulary.outcome(label)}"
        if result.get("answers") in REALM_CALLS or result.get("exit") == "DEV_MEM_MAP":
            return f"The Host calls {self.vocabulary.call(action, args)}: {_entry_outcome(result)}"
        return super().step(label, before)

    def changes(self, before: Record, after: Record) -> list[str]:
        old, new = before["machine"]["devices"], after["machine"]["devices"]
        plain = super().changes(without_devices(before), without_devices(after))
        told = [each for each in members(after["told"]) if each not in members(before["told"])]
        return [
            *plain,
            *_object_changes(old, new),
            *_smmu_changes(old, new),
            *(f"{realm_name(e['rd'])} learns the nonces {nonces_text(e['nonces'])}" for e in told),
        ]

    def observation(self, evidence: Record, state: Record) -> str:
        action, args = evidence["action"], evidence["args"]
        if action in TRANSFERS:
            reader = "the Host" if evidence["realm"] == NOBODY else realm_name(evidence["realm"])
            return f"{_transfer(action, args)} for {reader}, and sees {word_text(evidence['word'])}"
        if action == "UNACCEPTED_DMA":
            return (
                f"{_transfer('DMA_READ', args)}, and reaches the memory of a Realm "
                "that has not accepted it in its present lock"
            )
        if action == "DMA_REACH":
            return (
                f"{_transfer('DMA_READ', args)}, and reaches {argument_text(args['granule'])}, "
                "which its Realm does not have there"
            )
        if action == "UNACCEPTED_ACCESS":
            return (
                f"{caller_of(args, state)} reads {argument_text(args['ipa'])}, and reaches "
                "registers that it has not validated in their function's present lock"
            )
        if action == "SHARED":
            drivers = " and ".join(map(realm_name, members(evidence["realms"])))
            return f"{drivers} both drive function {args['device']['id']}"
        if "what" in evidence:
            return _about_granule(action, args["granule"]["granule"], evidence["what"], state)
        return super().observation(evidence, state)


def _transfer(action: str, args: Record) -> str:
    verb = "reads" if action.endswith("_READ") else "writes to"
    manner = ", against TDISP," if action.startswith("ROGUE_") else ""
    return f"Function {args['device']['id']}{manner} {verb} {argument_text(args['ipa'])} by DMA"


def _about_granule(action: str, granule: int, what: str, state: Record) -> str:
    if action == "SHORTFALL":
        return f"The Host has no call left to make, and {realm_name(granule)} lacks the {what}"
    subject = f"{field_of(state['machine'], 'states')[granule]} {granule_name(granule)}"
    if action == "LEFTOVER":
        return f"The owner of {subject} finds {_LEFTOVERS[what]}"
    return f"A command on {subject} reaches for its {what}, and there is none"


def _object_changes(old: Record, new: Record) -> Iterator[str]:
    for granule, was, pdev in changed_entries(old["pdevs"], new["pdevs"]):
        if was and pdev and was["state"] != pdev["state"]:
            yield f"PDEV {granule_name(granule)} becomes {pdev['state']}"
    for granule, was, stream in changed_entries(old["streams"], new["streams"]):
        if not stream or (was and stream["state"] == "CONNECTED"):
            yield f"the stream of PDEV {granule_name(granule)} is {'ready' if stream else 'gone'}"
    for granule, was, vdev in changed_entries(old["vdevs"], new["vdevs"]):
        if was and vdev and was["state"] != vdev["state"]:
            yield f"VDEV {granule_name(granule)} becomes {vdev['state']}"
        if was and vdev and was["nonces"] != vdev["nonces"]:
            yield f"its nonces are now {nonces_text(vdev['nonces'])}"
    for number, was, function in changed_entries(old["functions"], new["functions"], UNLOCKED):
        if was["state"] != function["state"]:
            yield f"function {number} goes to {function['state']}"


def _smmu_changes(old: Record, new: Record) -> Iterator[str]:
    for number, _, entry in changed_entries(old["entries"], new["entries"]):
        reach = realm_name(entry["rd"]) if entry else "nothing"
        yield f"the stream table lets function {number} reach {reach}"
    for _, _, entry in changed_entries(old["staleEntries"], new["staleEntries"]):
        yield f"the SMMU may still use the entry that led to {realm_name(entry['rd'])}"
    for page in members(new["stalePages"]):
        if page not in members(old["stalePages"]):
            place = f"{argument_text(page['ipa'])} of VMID {page['vmid']}"
            yield f"the SMMU may still map {place} to {granule_name(page['entry']['granule'])}"
