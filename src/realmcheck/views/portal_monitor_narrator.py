"""The steps of `portal-monitor` in words."""

from realmcheck.formats.values import Record
from realmcheck.views.delegation_narrator import SPACES, WORLDS, location_changes, word_name
from realmcheck.views.narration import NOBODY, Narrator

_SPACES = SPACES | {"root": "Root"}
_CHANGES = {
    "delegate": "delegate the page",
    "undelegate": "undelegate the page",
    "set_portal": "make the page a region",
    "release": "release the region to the Host",
}
_MONITOR_STEPS = {
    "lock": "takes its lock",
    "unlock": "releases its lock",
    "check": "checks that the N-GPT says {space}",
    "write_normal": "writes {space} to the N-GPT",
    "write_portal": "writes {space} to the P-GPT",
    "invalidate": "invalidates cached GPT entries",
    "flush": "flushes the {space} cache line",
}
_RMM_STEPS = {
    "scrub": "The RMM zeroes the page in the {space} address space",
    "unmap": "The RMM unmaps the page from the Realm",
    "record": "The RMM records the page as {space}",
}
_OTHER_STEPS = {
    "REALM_WRITE": "The Realm writes its secret in the {space} address space",
    "EVICT": "The cache evicts the {space} line",
    "PREFETCH": "The cache prefetches the page in the {space} address space",
}


def _access(access: Record, verb: str) -> str:
    actor = "The Host" if access["table"] == "normal" else "Under the P-GPT, a device of the Host"
    return f"{actor} {verb} the page" + ("" if access["cached"] else " without the cache")


class PortalMonitorNarrator(Narrator):
    def step(self, label: Record, before: Record) -> str:
        action, args = label["action"], label["args"]
        if action == "WRITE":
            return _access(args, "writes")
        if action == "CALL":
            return f"T{WORLDS[args['world']][1:]} sets out to {_CHANGES[args['change']]}"
        if action != "STEP":
            text = _OTHER_STEPS[action]
        elif args["op"] in _RMM_STEPS:
            text = _RMM_STEPS[args["op"]]
        else:
            text = f"For {WORLDS[args['world']]}, the Monitor {_MONITOR_STEPS[args['op']]}"
        return text.format(space=_SPACES.get(args["space"], args["space"]))

    def changes(self, before: Record, after: Record) -> list[str]:
        return location_changes("memory", before["location"], after["location"])

    def observation(self, evidence: Record, state: Record) -> str:
        seen = word_name(evidence["word"])
        if evidence["realm"] == NOBODY:
            return f"{_access(evidence['args'], 'reads')}, and sees {seen}"
        promised = word_name(evidence["promised"])
        return f"The Realm reads the page, and sees {seen} in place of {promised}"
