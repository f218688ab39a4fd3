"""`rmm`, `rmm-locks` and `ideal`: CPUs and RECs, granules, and each Realm's tables."""

from collections.abc import Iterator

from realmcheck.design.narration import NOBODY, granule_name
from realmcheck.design.picture import (
    Band,
    Evaluate,
    Lane,
    Painter,
    Panel,
    Tile,
    Tree,
    Waits,
    field_of,
    owner_tone,
    space_band,
    word_band,
)
from realmcheck.designs.rmi.vocabulary import Vocabulary
from realmcheck.formats.values import Record, Value, members, pairs, set_of

_DEPARTED = -2
_NOT_RUNNING = -1
_PAGE_LEVEL = 3


def _realm(rd: Value) -> str:
    return f"Realm {granule_name(rd)}"


def _roots(realm: Record) -> list[Value]:
    root, count = realm["stage2"]["root"], realm["stage2"]["roots"]
    return [root, *(root + n for n in range(1, count))]


def _mapped(tables: Record, table: Value, level: int) -> Iterator[Value]:
    """By level, because tables may form a cycle when a safeguard is off."""
    yield table
    for _, entry in pairs(tables.get(table, [])):
        if entry["hipas"] == "TABLE" and level < _PAGE_LEVEL:
            yield from _mapped(tables, entry["granule"], level + 1)
        elif entry["hipas"] == "ASSIGNED":
            yield from (
                entry["granule"] + n if n else entry["granule"] for n in range(entry["pages"])
            )


def _owners(machine: Record) -> dict[Value, list[Value]]:
    tables, uses = field_of(machine, "tables"), []
    for rd, realm in pairs(machine["realms"]):
        level = realm["stage2"]["level"]
        uses += [
            (rd, rd),
            *((g, rd) for root in _roots(realm) for g in _mapped(tables, root, level)),
        ]
    for granule, rec in pairs(machine["recs"]):
        uses += [(g, rec["rd"]) for g in (granule, *(aux for _, aux in pairs(rec["aux"])))]
    owners: dict[Value, list[Value]] = {}
    for granule, rd in dict.fromkeys(uses):
        owners.setdefault(granule, []).append(rd)
    return owners


def _tone(rd: Value, machine: Record) -> str:
    """By rank, since the numbers of two granules may fall on one colour."""
    return owner_tone(1 + sorted({rd, *field_of(machine, "realms")}).index(rd))


def _owner_band(realms: list[Value], use: str, gpi: str, machine: Record) -> Band:
    if realms:
        tone = _tone(realms[0], machine) if len(realms) == 1 else "stale"
        return Band("owner", " and ".join(map(_realm, realms)), tone)
    if use != "UNDELEGATED":
        return Band("owner", "RMM")
    return Band("owner", "Secure world", "secure") if gpi == "secure" else Band("owner", "Host")


def _contents(words: list[Record]) -> Band:
    secret = next((word for word in words if word["owner"] != NOBODY), None)
    if secret is None and len(words) > 1:
        return Band("holds", f"{len(words)} words")
    if secret is None:
        return word_band("holds", next(iter(words), None))
    owner = "a destroyed Realm" if secret["owner"] == _DEPARTED else _realm(secret["owner"])
    return Band("holds", f"secret of {owner}", "secret")


class RmmPainter(Painter):
    vocabulary = Vocabulary()

    def actor(self, label: Record, state: Record) -> str:
        action, args = label["action"], dict(pairs(label["args"]))
        command = self.vocabulary.table.commands.get(action)
        if label.get("cpu"):
            return str(label["cpu"])
        if action.startswith("SECURE_"):
            return "Secure world"
        if action == "REMEASURED":
            return _realm(args["rd"]["granule"])
        if "rec" not in args or (command and command.caller == "host"):
            return "Host"
        return _realm(field_of(state["machine"], "recs")[args["rec"]["granule"]]["rd"])

    def command(self, label: Record) -> str:
        return str(dict(pairs(label["args"])).get("command", label["action"]))

    def arguments(self, label: Record) -> dict[str, str]:
        args = dict(pairs(label["args"]))
        call = dict(pairs(args["call"])) if "command" in args else args
        caller = {"rec": granule_name(call["rec"]["granule"])} if "rec" in call else {}
        cpu = {"cpu": label["cpu"]} if label.get("cpu") else {}
        return cpu | caller | self.vocabulary.arguments(self.command(label), call)

    def waits(self, state: Record, evaluate: Evaluate) -> Waits:
        tasks = dict(pairs(state.get("tasks", [])))
        held = {granule for task in tasks.values() for granule in members(task["held"])}
        wanted = {cpu: members(evaluate("Wanted", task)) for cpu, task in tasks.items()}
        return {
            cpu: list(self.vocabulary.locks(set_of([g for g in locks if g in held])))
            for cpu, locks in wanted.items()
        }

    def lanes(self, state: Record, waits: Waits) -> list[Lane]:
        tasks = dict(pairs(state.get("tasks", [])))
        lanes = []
        for cpu in (f"cpu{n + 1}" for n in range(self.bounds.get("CpuCount", 0))):
            if task := tasks.get(cpu):
                holds = self.vocabulary.locks(task["held"])
                lanes.append(Lane(cpu, task["call"]["name"], holds, tuple(waits.get(cpu, ()))))
            else:
                lanes.append(Lane(cpu, "idle"))
        recs = field_of(state["machine"], "recs")
        for rd, realm in pairs(state["machine"]["realms"]):
            doing = [
                f"REC {granule_name(g)} {'idle' if rec['run'] == _NOT_RUNNING else 'running'}"
                for g, rec in recs.items()
                if rec["rd"] == rd
            ]
            lanes.append(Lane(_realm(rd), ", ".join([realm["state"], *doing])))
        return lanes

    def panels(self, state: Record) -> list[Panel]:
        machine = state["machine"]
        gpt, uses, memory = (field_of(machine, name) for name in ("gpt", "states", "memory"))
        owners = _owners(machine)
        granules = {*gpt, *uses, *memory, *owners}
        count = self.bounds.get("Granules", 0)
        is_named = count and "tasks" not in state and not self.bounds.get("Numbered")
        granules |= {f"g{n + 1}" for n in range(count if is_named else 0)}
        tiles = []
        for granule in sorted(granules, key=lambda g: (len(str(g)), str(g))):
            use, gpi = uses.get(granule, "UNDELEGATED"), gpt.get(granule, "ns")
            words = [word for _, word in pairs(memory.get(granule, []))]
            bands = [
                _owner_band(owners.get(granule, []), use, gpi, machine),
                space_band("GPT", gpi),
            ]
            bands += [Band("state", use)]
            bands += (
                [_contents(words)] if words or use in ("DATA", "DELEGATED", "UNDELEGATED") else []
            )
            tiles.append(Tile(granule_name(granule), bands))
        if not is_named and len(granules) != count:
            tiles.append(Tile("the rest", [Band("owner", "Host"), space_band("GPT", "ns")]))
        return [Panel("Memory", tiles)]

    def trees(self, state: Record) -> list[Tree]:
        machine = state["machine"]
        tables = field_of(machine, "tables")
        trees = []
        for rd, realm in pairs(machine["realms"]):
            vmid, level = realm["stage2"]["vmid"], realm["stage2"]["level"]
            parts = [self._table("root ", tables, root, level) for root in _roots(realm)]
            parts += [
                Tree(
                    f"the TLB may still map page {entry['key']['ipa']['page']} "
                    f"to {granule_name(entry['value']['granule'])}",
                    tone="stale",
                )
                for entry in members(machine["stale"])
                if entry["key"]["vmid"] == vmid
            ]
            trees.append(Tree(f"Tables of {_realm(rd)}, VMID {vmid}", parts, _tone(rd, machine)))
        return trees

    def _table(self, lead: str, tables: Record, table: Value, level: int) -> Tree:
        """A stored entry stands for all those up to the next stored one."""
        stored = sorted(pairs(tables.get(table, [])), key=lambda pair: pair[0])
        ends = [*(index for index, _ in stored[1:]), 2 if "RootLevel" in self.bounds else 512]
        children = []
        for (index, entry), end in zip(stored, ends, strict=False):
            place = f"entry {index}: " if end == index + 1 else f"entries {index} to {end - 1}: "
            target = granule_name(entry["granule"])
            if entry["hipas"] == "TABLE" and level < _PAGE_LEVEL:
                children.append(self._table(place, tables, entry["granule"], level + 1))
            elif entry["hipas"] == "ASSIGNED_NS":
                children.append(Tree(f"{place}the Host's {target}", tone="ns"))
            elif entry["hipas"] == "ASSIGNED":
                children.append(Tree(f"{place}{target} ({entry['ripas']})", tone="realm"))
            else:
                children.append(Tree(f"{place}unassigned ({entry['ripas']})"))
        return Tree(f"{lead}table {granule_name(table)}, level {level}", children)
