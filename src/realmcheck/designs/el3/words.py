"""A granule's word, its cache lines and EL3's callers, in words and as parts of a picture."""

from realmcheck.design.narration import NOBODY, changed_entries
from realmcheck.design.picture import SPACES, Band, Lane, owner_tone, word_band
from realmcheck.formats.values import Record, pairs

WORLDS = {"realm": "RMM", "secure": "Secure world"}
_LOCK = ("the GPT lock",)


def word_name(word: Record) -> str:
    if word["owner"] != NOBODY:
        return "the Realm's secret"
    return "zero" if word["value"] == "0x0" else "the attacker's word"


def location_changes(memory: str, old: Record, new: Record) -> list[str]:
    found = []
    if old["memory"] != new["memory"]:
        found.append(f"{memory} now holds {word_name(new['memory'])}")
    for space, _, line in changed_entries(old["lines"], new["lines"]):
        if line:
            state = "dirty" if line["dirty"] else "clean"
            found.append(f"a {state} {SPACES[space]} line holds {word_name(line['word'])}")
    return found


def caller_lane(
    actor: str, doing: str, todo: list[Record], caller: str, holders: list[str]
) -> Lane:
    step = todo[0]["op"] if todo else "return"
    holds = _LOCK if caller in holders else ()
    return Lane(actor, f"{doing}; next: {step}", holds, _LOCK if step == "lock" and holders else ())


def owner_band(use: str, gpi: str) -> Band:
    if use in ("DATA", "REGION"):
        return Band("owner", "the Realm", owner_tone(1))
    if use == "DELEGATED":
        return Band("owner", "RMM")
    return Band("owner", "Secure world", "secure") if gpi == "secure" else Band("owner", "Host")


def location_bands(location: Record) -> list[Band]:
    lines = [
        word_band(f"{'dirty' if line['dirty'] else 'clean'} {SPACES[space]} line", line["word"])
        for space, line in pairs(location["lines"])
    ]
    return [word_band("memory", location["memory"]), *lines]
