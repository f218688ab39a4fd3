"""How the calls on devices, and a machine that has them, read in stories and in pictures."""

from realmcheck.design.narration import granule_name
from realmcheck.design.picture import listed
from realmcheck.designs.rmi.vocabulary import argument_text
from realmcheck.designs.rmm2.narrator import Vocabulary2
from realmcheck.formats.values import Record, Value, map_of, members, pairs

REALM_CALLS = ("VDEV_GET_INFO", "VDEV_VALIDATE_MAPPING", "VDEV_DMA_ENABLE", "VDEV_DMA_DISABLE")
TRANSFERS = ("DMA_READ", "DMA_WRITE", "ROGUE_READ", "ROGUE_WRITE")
UNLOCKED: Record = {"state": "UNLOCKED"}

_HOST_PAGE = 1
# For the calls that begin so, the first that fits: what each field is called.
_NAMES = {
    "PDEV_STREAM_": {"granule": "pdev", "target": "port"},
    "PDEV_": {"granule": "pdev"},
    "PSMMU_": {},
    "VDEV_GET_INFO": {"ipa": "addr"},
    "VDEV_VALIDATE_MAPPING": {"ipa": "base", "top": "top", "granule": "pa"},
    "VDEV_DMA_": {},
    "VDEV_COMPLETE": {"rec": "rec", "granule": "vdev"},
    "VDEV_CREATE": {"rd": "rd", "target": "pdev", "granule": "vdev"},
    "VDEV_": {"granule": "vdev"},
    "RTT_DEV_": {
        "rd": "rd",
        "rec": "rec",
        "target": "vdev",
        "ipa": "base",
        "top": "top",
        "granule": "oaddr",
    },
    "DMA_": {"ipa": "ipa"},
    "ROGUE_": {"ipa": "ipa"},
    "DEVICE_MESSAGE": {},
    "FUNCTION_RESET": {},
}


def is_device_call(name: str) -> bool:
    return name.startswith(tuple(_NAMES))


def realm_name(rd: Value) -> str:
    return f"Realm {granule_name(rd)}"


def _span(span: Record, prefix: str = "") -> str:
    first, last = span["from"], span["to"] - 1
    if last < first:
        return "none"
    return f"{prefix}{first}" + (f"-{prefix}{last}" if last > first else "")


def ranges_text(ranges: Record) -> str:
    return listed(_span(each, "g") for each in members(ranges))


def nonces_text(nonces: Record) -> str:
    return "/".join(nonces[kind]["value"] for kind in ("lock", "measurements", "report"))


def without_devices(state: Record) -> Record:
    """As `rmm2` can tell it: registers as pages, and only the words that invariants observe."""
    machine = state["machine"]

    def as_page(entry: Record) -> Record:
        return entry | {"hipas": entry["hipas"].removesuffix("_DEV")}

    tables = {
        granule: map_of({index: as_page(entry) for index, entry in pairs(table)})
        for granule, table in pairs(machine["tables"])
    }
    firsts = {granule: dict(pairs(words)).get(0) for granule, words in pairs(machine["memory"])}
    memory = {granule: map_of({0: word}) for granule, word in firsts.items() if word}
    return state | {"machine": machine | {"tables": map_of(tables), "memory": map_of(memory)}}


def _further(name: str, device: Record) -> dict[str, str]:
    plain = ["category", "message", "choice"]
    given: dict[str, str] = {field: device[field] for field in plain if field in device}
    if name == "PDEV_CREATE":
        if device["category"] == "endpoint":
            given["requesters"] = _span(device.get("requesters", {"from": 0, "to": 0}))
    elif "id" in device and name != "PDEV_STREAM_CONNECT":
        given["sid" if name.startswith("PSMMU_") else "function"] = str(device["id"])
    if "name" in device:
        given["vdev_id"] = device["name"]
    if name in ("VDEV_CREATE", "PDEV_STREAM_CONNECT"):
        given["ranges"] = ranges_text(device["ranges"]) if "ranges" in device else "none"
    if name in ("VDEV_VALIDATE_MAPPING", "VDEV_DMA_ENABLE"):
        given["nonces"] = nonces_text(device["nonces"]) if "nonces" in device else "0x0/0x0/0x0"
    return given


class DeviceVocabulary(Vocabulary2):
    def arguments(self, name: str, args: Record) -> dict[str, str]:
        """What a VDEV implies is left out, and so is the Host's own page."""
        if not is_device_call(name):
            return super().arguments(name, args)
        names = next(names for start, names in _NAMES.items() if name.startswith(start))
        given = {each: argument_text(args[field]) for field, each in names.items() if field in args}
        if args.get("descriptor", {}).get("granule", _HOST_PAGE) != _HOST_PAGE:
            given["request"] = argument_text(args["descriptor"])
        if "latitude" in args:
            given["answer"] = args["latitude"]
        return given | _further(name, args.get("device", {}))
