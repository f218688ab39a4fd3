"""How calls, their arguments and their answers read, in stories and in pictures."""

from realmcheck.design.narration import NOBODY, granule_name, plain
from realmcheck.designs.rmi.table import interface
from realmcheck.formats.interface import Interface
from realmcheck.formats.values import Record, Value, members, pairs

# With two-entry tables, three levels cover this many pages.
_PAGES_PER_HIGH = 8
_DEPARTED = -2
_PUBLIC_WORDS = {
    "0x0": "zero",
    "0xbad": "a word of the Host's choosing",
    "0x5ec2e7": "a word that a Realm has published",
    "unspecified": "part of a token",
    "no RAM": "a fault",
}


def word_text(word: Record) -> str:
    if word["owner"] == NOBODY:
        return _PUBLIC_WORDS.get(word["value"], str(word["value"]))
    if word["owner"] == _DEPARTED:
        return "the secret of the destroyed Realm"
    return f"the secret of Realm {granule_name(word['owner'])}"


def argument_text(value: Value) -> str:
    if not isinstance(value, dict):
        return str(value)
    if "text" in value:
        return str(value["text"])
    if "offset" not in value:
        return word_text(value) if "owner" in value else plain(value)
    offset = f"+{value['offset']}" if value["offset"] else ""
    if "page" in value:
        return f"page {value['high'] * _PAGES_PER_HIGH + value['page']}{offset}"
    return ("outside memory" if value["high"] else granule_name(value["granule"])) + offset


class Vocabulary:
    """That of 1.0."""

    @property
    def table(self) -> Interface:
        return interface()

    def arguments(self, name: str, args: Record) -> dict[str, str]:
        """By the names that the interface gives them."""
        table = self.table
        names = table.commands[name].arguments if name in table.commands else list(args)
        given = {each: args[field] for each in names if (field := table.field_of(each)) in args}
        if params := args.get("realmParams"):
            given |= {"vmid": params["vmid"]} | (
                {} if params["root"]["high"] < 0 else {"root": params["root"]}
            )
        if "desc" in given:
            given["desc"] = given["desc"] | {"offset": 0}
        if args.get("entry", {}).get("emulated"):
            given["flags"] = "emulated MMIO"
        given |= {f"aux{n}": aux for n, aux in pairs(args.get("recParams", {}).get("aux", []))}
        return {key: argument_text(value) for key, value in given.items()}

    def call(self, name: str, args: Record) -> str:
        given = self.arguments(name, args)
        return f"{name}({', '.join(f'{key}={value}' for key, value in given.items())})"

    def outcome(self, label: Record) -> str:
        if failed := members(label["failed"]):
            return f": {' or '.join(members(label['statuses']))} ({', '.join(failed)})"
        return ": the Realm runs" if "runs" in label["result"] else ": SUCCESS"

    def locks(self, locks: Value) -> tuple[str, ...]:
        return tuple(map(granule_name, members(locks)))
