"""Operations that are interleaved, abandoned, repeated and fed the wrong thing."""

import itertools

from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm2.drills.lives import Plans
from realmcheck.designs.rmm2.drills.scene import Command, Scene, titled
from realmcheck.designs.rmm2.plans import CONTINUE, DONATE, ENTRIES, OFFERS, RECLAIM
from realmcheck.formats.log import WORD_MASK, Header

_STOP = 1
# More than the handles of any firmware that has been tried.
_MANY = 200
_NEVER_STATEFUL = ("activate", "read entry")
# While these are under way, a command that names their object must not get through.
_HOLDING = ("terminate", "create realm", "create rec", "destroy rec")


def _prepared(header: Header, *, running: bool = False) -> tuple[Scene, dict[str, Command]]:
    """With a third Realm, which can be destroyed."""
    scene = Scene(header, running=running)
    doomed = scene.tour.realm(scene.tour.bits, 1).rd
    scene.call("REALM_TERMINATE", doomed)
    scene.prepare_creations()
    commands = scene.commands() | {"destroy realm": ("REALM_DESTROY", doomed)}
    if running:
        scene.ask_for(0, 6 * PAGE, "EMPTY")
        commands["set ripas"] = ("RTT_SET_RIPAS", scene.rd, scene.rec, 0, 6 * PAGE)
    return scene, commands


def interleavings(header: Header) -> Plans:
    """Each command, in the middle of each that may be stateful."""
    scene, commands = _prepared(header)
    for (title, first), (other, second) in itertools.product(commands.items(), repeat=2):
        if title in _NEVER_STATEFUL:
            continue
        for how, slots in (("during", (0, 1)), ("within", (1, 0)))[: 1 + (title in _HOLDING)]:
            stage = scene.fork()
            stage.start(0, *first)
            stage.direct("until", 0, CONTINUE)
            stage.start(1, *second)
            for slot in slots:
                stage.direct("finish", slot)
            yield titled(how, title, other), stage.ended()


def late_failures(header: Header) -> Plans:
    """A creation loses its grounds while it is under way, and must give back all that it got."""
    scene, commands = _prepared(header)
    rd, tour = scene.roles["other rd"], scene.tour
    rivals: dict[str, list[Command]] = {
        "activate": [("REALM_ACTIVATE", rd)],
        "terminate": [("REALM_TERMINATE", rd)],
        "destroy": [
            ("REALM_TERMINATE", rd),
            ("RTT_DATA_UNMAP", rd, 0, PAGE, 0, 0),
            *(("RTT_DESTROY", rd, base, n) for base in (0, scene.unprotected) for n in (3, 2)),
            ("REALM_DESTROY", rd),
        ],
        "same rec": [("REC_CREATE", rd, scene.spares[2], tour.rec_buffer)],
        "same root": [("REALM_CREATE", scene.spares[2], tour.realm_buffer)],
    }
    for (other, calls), due in itertools.product(rivals.items(), (DONATE, CONTINUE)):
        stage = scene.fork()
        stage.start(0, *commands["create realm" if other == "same root" else "create rec"])
        stage.direct("until", 0, due)
        for call in calls:
            stage.call(*call)
        stage.direct("finish", 0)
        yield titled("late-failure", other, due), stage.ended(rd)


def intrusions(header: Header) -> Plans:
    """At every step of an operation, the Host and the Realm go for what it works on."""
    for running in (False, True):
        scene, commands = _prepared(header, running=running)
        for title, command in commands.items():
            for steps in range(3 * (title not in _NEVER_STATEFUL)):
                stage = scene.fork()
                stage.start(0, *command)
                for _ in range(steps):
                    stage.direct("step", 0)
                stage.look(0, PAGE, stage.unprotected)
                stage.take_back([*stage.spares[:2], stage.roles["data"], stage.roles["donated"]])
                stage.take_back([at for at in command[1:][:2] if at in stage.tour.granules])
                stage.call("RTT_CREATE", stage.roles["other rd"], stage.rec, 2 * ENTRIES * PAGE, 3)
                stage.on(0, "OP_CONTINUE", _STOP)
                stage.direct("finish", 0)
                yield (
                    titled("intrusion", "running" if running else "new", title, steps),
                    stage.cleared(),
                )


def _transferring(header: Header) -> list[tuple[str, Scene]]:
    """Each such command, begun in slot 0."""
    scene, commands = _prepared(header)
    begun = []
    for title in ("create realm", "create rec", "destroy rec", "destroy realm"):
        stage = scene.fork()
        stage.start(0, *commands[title])
        begun.append((title, stage))
    return begun


def donations(header: Header) -> Plans:
    for title, scene in _transferring(header)[:2]:
        page = scene.list
        words = {
            "list at": [page + 4, scene.outside, scene.spares[-1], page + PAGE - 8],
            "length": [0, 1, ENTRIES, 2**32, 2**61, WORD_MASK],
            "first is": [scene.shared[1], scene.outside, *scene.spares[:2], *scene.roles.values()],
        }
        words["last is"] = words["first is"]
        for number, flaw in enumerate(OFFERS):
            for word, then in itertools.product(words.get(flaw, [0]), ("continue", "donate")):
                if then == "donate" and flaw == "first is":
                    continue
                stage = scene.fork()
                stage.direct("offer", 0, number, word)
                if then == "continue":
                    stage.on(0, "OP_CONTINUE", 0)
                stage.direct("finish", 0)
                yield titled("donation", title, flaw, f"{word:x}", then), stage.ended()


def reclaims(header: Header) -> Plans:
    for title, scene in _transferring(header)[2:]:
        page, end = scene.list, scene.list + PAGE - 8
        wrong = (
            page + 4,
            scene.outside,
            scene.spares[-1],
            scene.roles["data"],
            scene.roles["donated"],
        )
        lists = [(page, 0), (page, 1), (page, 2), (end, 2), (page + 8, WORD_MASK), (page, 2**32)]
        for place, length in (*lists, *((place, 1) for place in wrong)):
            stage = scene.fork()
            stage.direct("until", 0, RECLAIM)
            stage.write(page + 24, [0xBAD])
            for _ in range(2):
                stage.on(0, "OP_MEM_RECLAIM", place, length)
                stage.read(page + 24, page + PAGE)
            stage.direct("finish", 0)
            yield titled("reclaim", title, f"{place:x}", f"{length:x}"), stage.ended(stage.rec)


def turns(header: Header) -> Plans:
    """Each call on a handle at each step, and again once the handle is no more."""
    scene, commands = _prepared(header)
    calls = {
        "OP_CANCEL": (),
        "OP_CONTINUE": (0,),
        "OP_MEM_DONATE": (scene.list, 1),
        "OP_MEM_RECLAIM": (scene.list, 1),
    }
    scene.write(scene.list, [scene.descriptor(scene.spares[-1])])
    for title in (
        "create realm",
        "create rec",
        "destroy rec",
        "destroy realm",
        "map",
        "unmap",
        "terminate",
    ):
        for (name, arguments), steps in itertools.product(calls.items(), range(3)):
            stage = scene.fork()
            stage.start(0, *commands[title])
            for _ in range(steps):
                stage.direct("step", 0)
            for _ in range(2):
                stage.on(0, name, *arguments)
            stage.direct("finish", 0)
            stage.on(0, name, *arguments)
            stage.call(*commands[title])
            yield titled("turn", title, name, steps), stage.ended(stage.spares[-1])
    scene.start(0, *commands["create rec"])
    for name, arguments in calls.items():
        for handle in (*range(1, 12), 160, 2**16, 2**32, 2**32 + 1, 2**63, WORD_MASK):
            scene.call(name, handle, *arguments)
    scene.direct("finish", 0)
    yield "other-handles", scene.ended()


def changes(header: Header) -> Plans:
    """What an operation has been given changes, or goes away, before it ends."""
    scene, commands = _prepared(header)
    tour = scene.tour
    buffers = {
        "create realm": tour.realm_buffer,
        "create rec": tour.rec_buffer,
        "load": tour.source,
        "unmap": scene.list,
    }
    for (title, page), change in itertools.product(buffers.items(), ("written", "delegated")):
        for due in (DONATE, CONTINUE):
            stage = scene.fork()
            stage.start(0, *commands[title])
            stage.direct("until", 0, due)
            if change == "written":
                stage.set(page, mpidr=5, s2sz=1)
            else:
                stage.call("GRANULE_RANGE_DELEGATE", page, page + PAGE)
            stage.direct("finish", 0)
            stage.activate()
            stage.add(event="realm_call", cpu=1, x=(stage.table.commands["MEASUREMENT_READ"].id, 0))
            yield titled("buffer", title, change, due), stage.ended()


def handles(header: Header) -> Plans:
    """All in use at once; and many commands that fail or end, none of which may keep one."""
    scene, commands = _prepared(header)
    stage = scene.fork()
    for slot, rec in enumerate(stage.delegated(_MANY)):
        stage.start(slot, "REC_CREATE", stage.roles["other rd"], rec, stage.tour.rec_buffer)
    for command in commands.values():
        stage.call(*command)
    for slot in range(3):
        stage.on(slot, "OP_CANCEL")
        stage.direct("finish", slot)
    stage.call(*commands["destroy rec"])
    yield "all-handles", stage.ended()
    for title, command in commands.items():
        stage, name, (first, *rest) = scene.fork(), command[0], command[1:]
        wrong = [(first + 8, *rest), (first, *(word + 8 for word in rest)), (first, *rest)]
        for arguments in wrong * (
            _MANY if title in ("map", "unmap", "unshare", "destroy rec") else 10
        ):
            stage.call(name, *arguments)
        stage.call("REC_CREATE", stage.roles["other rd"], stage.spares[-1], stage.tour.rec_buffer)
        yield titled("often", title), stage.plan


DRILLS = (interleavings, late_failures, intrusions, donations, reclaims, turns, changes, handles)
