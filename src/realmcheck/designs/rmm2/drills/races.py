"""Pairs of calls that race, where one of them is new in 2.0."""

import functools
import itertools
from collections.abc import Sequence

from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm2.drills.aliases import shapes
from realmcheck.designs.rmm2.drills.lives import Plans
from realmcheck.designs.rmm2.drills.scene import REALMS_CPU, Command, Drills, Scene, titled
from realmcheck.designs.rmm2.plans import CONTINUE, DONATE, RECLAIM, call, event
from realmcheck.formats.log import Event, Header

_NEW = ("delegate", "undelegate", "terminate", "load", "map", "share", "unmap", "unshare")
_TRANSFERRING = ("create realm", "create rec", "destroy rec")
# These take a granule that the Host names, and may be handed one that they or others have locked.
_TAKING = ("map", "load", "create table", "create rec", "create realm")
_WALKING = ("read entry", "unmap", "destroy rec", "load", "create table")
_SECOND_CPU = 2


def _raced(scene: Scene, racers: Sequence[Event], *granules: int) -> list[Event]:
    """Nothing reacts after a race, so what follows only reads, and undelegates."""
    scene.plan.extend([event(event="race"), *racers, event(event="join")])
    for page in (0, PAGE, 2 * PAGE):
        scene.call("RTT_READ_ENTRY", scene.rd, page, 3, cpu=_SECOND_CPU + 1)
    for granule in (*scene.spares[:2], *granules):
        scene.call("GRANULE_RANGE_UNDELEGATE", granule, granule + PAGE, cpu=_SECOND_CPU + 1)
        scene.read(granule)
    return scene.plan


def _calls(scene: Scene, *commands: Command) -> list[Event]:
    cpus = (0, _SECOND_CPU)
    return [call(scene.table, *each, cpu=cpu) for each, cpu in zip(commands, cpus, strict=False)]


def _scene(header: Header, *, running: bool = False) -> Scene:
    scene = Scene(header, running=running)
    scene.prepare_creations()
    return scene


def pairs(header: Header) -> Plans:
    scene = _scene(header)
    commands = scene.commands()
    for one, other in itertools.combinations_with_replacement(commands, 2):
        if one in _NEW or other in _NEW:
            racers = _calls(scene, commands[one], commands[other])
            yield titled(one, other), _raced(scene.fork(), racers, scene.roles["data"])


def against_the_realm(header: Header) -> Plans:
    scene = _scene(header, running=True)
    commands, table = scene.commands(), scene.table
    steps = {
        "read": event(event="realm_read", cpu=REALMS_CPU, ipa=0),
        "exit": event(event="irq", cpu=REALMS_CPU),
        "config": event(
            event="realm_call", cpu=REALMS_CPU, x=(table.commands["REALM_CONFIG"].id, 0)
        ),
        "off": event(event="realm_call", cpu=REALMS_CPU, x=(table.commands["SYSTEM_OFF"].id,)),
        "enter": call(table, "REC_ENTER", scene.rec, scene.tour.run, cpu=REALMS_CPU),
    }
    for title, (name, step) in itertools.product(
        ("terminate", "unmap", "destroy rec"), steps.items()
    ):
        stage = scene.fork()
        if name == "enter":
            stage.stop()
        if step.event in header.recorded:
            yield (
                titled(title, name),
                _raced(stage, [*_calls(stage, commands[title]), step], stage.roles["data"]),
            )


def on_handles(header: Header) -> Plans:
    """An operation's last call against each command, and each two calls on one handle."""
    scene = _scene(header)
    commands = scene.commands()
    scene.write(scene.shared[-1], [scene.descriptor(scene.spares[-1])])
    calls = {
        "OP_CONTINUE": (0,),
        "OP_CANCEL": (),
        "OP_MEM_DONATE": (scene.shared[-1], 1),
        "OP_MEM_RECLAIM": (scene.list, 1),
    }

    def on(stage: Scene, slot: int, name: str, cpu: int) -> Event:
        before = len(stage.plan)
        stage.direct("on cpu", slot, cpu, stage.table.commands[name].id, *calls[name])
        return stage.plan.pop(before)

    rivals = commands | {
        "undelegate the gift": ("GRANULE_RANGE_UNDELEGATE", scene.spares[-1], scene.spares.stop)
    }
    rivals["terminate its realm"] = ("REALM_TERMINATE", scene.roles["other rd"])
    for title, (due, name) in itertools.product(
        _TRANSFERRING,
        {CONTINUE: "OP_CONTINUE", DONATE: "OP_MEM_DONATE", RECLAIM: "OP_MEM_RECLAIM"}.items(),
    ):
        if due == (DONATE if title.startswith("destroy") else RECLAIM):
            continue
        begun = scene.fork()
        begun.start(0, *commands[title])
        begun.direct("until", 0, due)
        for second in calls:
            stage = begun.fork()
            racers = [on(stage, 0, name, 0), on(stage, 0, second, _SECOND_CPU)]
            yield titled(title, name, second), _raced(stage, racers, stage.spares[-1])
        for other, command in rivals.items() if due == CONTINUE else list(rivals.items())[-2:]:
            stage = begun.fork()
            racers = [on(stage, 0, name, 0), call(stage.table, *command, cpu=_SECOND_CPU)]
            yield titled(title, name, other), _raced(stage, racers, stage.spares[-1], stage.rec)


def with_aliases(header: Header, *, rivals: Sequence[str]) -> Plans:
    """A command is handed a granule that has a part: against others, and against its mirror."""
    scene = _scene(header)
    commands = scene.commands()
    mirror = {
        at: scene.roles.get(name.removeprefix("other ") if "other" in name else f"other {name}", at)
        for name, at in scene.roles.items()
    }
    for shape in sorted(
        (each for each in shapes(scene) if each.title in _TAKING), key=lambda each: each.title
    ):
        argument = next(name for name, at in shape.right.items() if at == scene.spares[0])
        for role, granule in scene.roles.items():
            if "shared" in role:
                continue
            given = shape.right | {argument: granule}
            for rival in ("mirror", *rivals):
                stage = scene.fork()
                mirrored = {name: mirror.get(at, at) for name, at in given.items()}
                second = shape.make(stage, mirrored) if rival == "mirror" else commands[rival]
                racers = _calls(stage, shape.make(stage, given), second)
                yield titled(shape.title, role, rival), _raced(stage, racers)


RACES: dict[str, Sequence[Drills]] = {
    "ci": (
        pairs,
        against_the_realm,
        on_handles,
        functools.partial(with_aliases, rivals=_WALKING[:1]),
    ),
    "deep": (
        pairs,
        against_the_realm,
        on_handles,
        functools.partial(with_aliases, rivals=_WALKING),
    ),
}
