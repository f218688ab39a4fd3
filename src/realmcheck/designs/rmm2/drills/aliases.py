"""Each granule argument as each granule that has a part, and each two as one granule."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm2.drills.lives import Plans
from realmcheck.designs.rmm2.drills.scene import BLOCK, Command, Scene
from realmcheck.designs.rmm2.plans import ADDRESS_LIST, ENTRIES, ONE_DESCRIPTOR
from realmcheck.formats.log import Header


class Shape(NamedTuple):
    """A command as a function of its granules, which may first write to the Host's pages."""

    title: str
    right: dict[str, int]
    make: Callable[[Scene, dict[str, int]], Command]


def _of_registers(scene: Scene, title: str, command: Command) -> Shape:
    name, *words = command
    x = dict(zip(scene.table.commands[name].arguments, words, strict=True))
    granules = ("rd", "rec", "rtt", "data", "src", "params", "run", "calling", "target", "config")
    right = {key: x[key] for key in x if key in granules or (key == "oaddr" and "UNMAP" in name)}
    return Shape(title, right, lambda _, given: (name, *(x | given).values()))


def _realm(scene: Scene, given: dict[str, int]) -> Command:
    scene.set(scene.tour.realm_buffer, rtt_base=given["root"])
    return "REALM_CREATE", given["rd"], given["params"]


def _delegation(name: str) -> Callable[[Scene, dict[str, int]], Command]:
    return lambda _, given: (name, given["base"], given["base"] + PAGE)


def _map(name: str, base: int) -> Callable[[Scene, dict[str, int]], Command]:
    def make(scene: Scene, given: dict[str, int]) -> Command:
        if "list" not in given:
            addresses = scene.flags(name, ONE_DESCRIPTOR), scene.descriptor(given["granule"])
            return name, given["rd"], base, base + PAGE, *addresses
        scene.write(scene.list, [scene.descriptor(given[each]) for each in ("first", "second")])
        addresses = scene.flags(name, ADDRESS_LIST, 2), given["list"]
        return name, given["rd"], base, base + 2 * PAGE, *addresses

    return make


def shapes(scene: Scene) -> Iterator[Shape]:
    rd, spare, tour = scene.rd, scene.spares[0], scene.tour
    others: dict[str, Command] = {
        "destroy realm": ("REALM_DESTROY", rd),
        "enter": ("REC_ENTER", scene.rec, tour.run),
        "set ripas": ("RTT_SET_RIPAS", rd, scene.rec, 0, PAGE),
        "complete": ("PSCI_COMPLETE", scene.rec, spare, 0),
    }
    commands = scene.commands() | others
    for title in commands.keys() - {"delegate", "undelegate", "create realm", "map", "share"}:
        yield _of_registers(scene, title, commands[title])
    yield Shape(
        "create realm", {"rd": spare, "root": spare + PAGE, "params": tour.realm_buffer}, _realm
    )
    for name in ("GRANULE_RANGE_DELEGATE", "GRANULE_RANGE_UNDELEGATE"):
        yield Shape(name, {"base": spare}, _delegation(name))
    for title, name, base in (
        ("map", "RTT_DATA_MAP", PAGE),
        ("share", "RTT_UNPROT_MAP", scene.unprotected + PAGE),
    ):
        yield Shape(title, {"rd": rd, "granule": spare}, _map(name, base))
        listed = {"rd": rd, "list": scene.list, "first": spare, "second": spare + 2 * PAGE}
        yield Shape(f"{title} list", listed, _map(name, base))


def aliases(header: Header) -> Plans:
    """Whatever succeeds changes what the next call meets, so each role has a trace of its own."""
    scene = Scene(header)
    scene.prepare_creations()
    roles = scene.roles | {"spare": scene.spares[0], "low spare": scene.low, "list": scene.list}
    for shape in sorted(shapes(scene), key=lambda shape: shape.title):
        groups = [*itertools.combinations(shape.right, 2), *itertools.combinations(shape.right, 1)]
        for role, granule in roles.items():
            stage = scene.fork()
            for group in sorted(
                groups, key=lambda group: all(shape.right[each] == granule for each in group)
            ):
                stage.call(*shape.make(stage, shape.right | dict.fromkeys(group, granule)))
            yield f"alias-{shape.title}-{role}".replace(" ", "-"), stage.ended()


def aliases_in_blocks(header: Header) -> Plans:
    """A block has, at its start, in its middle or at its end, a granule that the map uses."""
    scene = Scene(header)
    block = scene.delegated(ENTRIES, ENTRIES)
    for role, place in itertools.product(
        ("rd", "root", "table", "data", "undelegated", "list"), (0, 200, -1)
    ):
        stage, granule = scene.fork(), block[place]
        rd, root, table = (
            {role: granule}.get(each, spare)
            for each, spare in zip(("rd", "root", "table"), scene.spares, strict=False)
        )
        stage.set(stage.tour.realm_buffer, rtt_base=root)
        stage.call("REALM_CREATE", rd, stage.tour.realm_buffer)
        stage.call("RTT_CREATE", rd, table, 0, 2)
        if role == "data":
            stage.map("RTT_DATA_MAP", PAGE, 1, stage.descriptor(granule))
        elif role in ("undelegated", "list"):
            stage.take_back([granule])
        page = granule if role == "list" else stage.list
        stage.write(page, [stage.descriptor(block.start, 1, 2)])
        stage.call(
            "RTT_DATA_MAP", rd, BLOCK, 2 * BLOCK, stage.flags("RTT_DATA_MAP", ADDRESS_LIST, 1), page
        )
        stage.call("RTT_READ_ENTRY", rd, BLOCK, 2)
        stage.take_back([*block[:2], *block[199:202], *block[-2:]])
        yield f"alias-in-block-{role}-{place % ENTRIES}", stage.plan


DRILLS = (aliases, aliases_in_blocks)
