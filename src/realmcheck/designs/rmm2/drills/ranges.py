"""Range commands: each argument wrong, each obstacle at each place, each form of addresses."""

import itertools
from collections.abc import Iterator

from realmcheck.designs.rmi.addresses import PAGE, entry_size
from realmcheck.designs.rmm2.drills.lives import Plans
from realmcheck.designs.rmm2.drills.scene import BLOCK, Scene
from realmcheck.designs.rmm2.plans import ADDRESS_LIST, ENTRIES, NO_ADDRESSES, ONE_DESCRIPTOR
from realmcheck.formats.log import WORD_MASK, Header

_FORMS = {"none": NO_ADDRESSES, "single": ONE_DESCRIPTOR, "list": ADDRESS_LIST}
_HIGHEST = WORD_MASK // PAGE * PAGE


def _halves(scene: Scene) -> Iterator[tuple[str, str, int, range]]:
    """Each map with its unmap, where its half begins, and granules for it."""
    yield "RTT_DATA_MAP", "RTT_DATA_UNMAP", 0, scene.spares
    yield "RTT_UNPROT_MAP", "RTT_UNPROT_UNMAP", scene.unprotected, scene.shared


def _wrong_values(scene: Scene, name: str, argument: str, x: dict[str, int]) -> list[int]:
    right, shared = x[argument], scene.unprotected
    if argument == "rd":
        return [right + 8, scene.outside, right + 2**48, scene.rec, scene.spares[-1], scene.list]
    if argument == "flags":
        others = [right & ~3 | form for form in range(4)]
        return [*others, *(right ^ 1 << bit for bit in (16, 18, 21, 22, 23, 32, 63))]
    if argument == "oaddr":
        places = [scene.outside, scene.roles["data"], scene.rd, right + 2**48, right + 2**52]
        if "UNMAP" in name:
            return [right + 4, right + 1, *places, scene.spares[-1]]
        return [right & ~0xFFC, right | 1, right | 3, right | 2**63, *(at | 4 for at in places)]
    ends = [scene.outside] if name.startswith("GRANULE") else [shared, shared + PAGE, 2 * shared]
    return [right + 8, right + PAGE // 2, x["base"], x["top"], 0, _HIGHEST, right + 2**52, *ends]


def arguments(header: Header) -> Plans:
    """A value that happens to be taken changes what the next meets, so each has its own trace."""
    scene = Scene(header)
    for title in ("delegate", "undelegate", "map", "share", "unmap", "unshare"):
        name, *right = scene.commands()[title]
        x = dict(zip(scene.table.commands[name].arguments, right, strict=True))
        for argument in x:
            values = dict.fromkeys(_wrong_values(scene, name, argument, x))
            for value in (each for each in values if each != x[argument]):
                stage = scene.fork()
                stage.start(0, name, *(x | {argument: value}).values())
                stage.direct("finish", 0)
                stage.call(name, *right)
                yield f"{title}-{argument}-{value:x}", stage.plan


def delegations(header: Header) -> Plans:
    scene = Scene(header)
    for obstacle, place in itertools.product(("delegated", "table", "secure"), range(3)):
        stage = scene.fork()
        run = stage.pages(3)
        stage.write(run[-1] + 8, [0xBAD])
        if obstacle == "secure":
            stage.tour.add("SECURE_DELEGATE", granule=run[place])
        else:
            stage.call("GRANULE_RANGE_DELEGATE", run[place], run[place] + PAGE)
        if obstacle == "table":
            stage.call("RTT_CREATE", stage.rd, run[place], BLOCK, 3)
        for name in ("GRANULE_RANGE_DELEGATE", "GRANULE_RANGE_UNDELEGATE"):
            for base in run:
                stage.call(name, base, run.stop)
                stage.read(*run, run[-1] + 8, run.stop)
        if obstacle != "secure" or "el3_call" in header.recorded:
            yield f"delegation-past-{obstacle}-{place}", stage.plan
    stage = scene.fork()
    run, last = stage.delegated(ENTRIES + 2), stage.outside - PAGE
    for name in ("GRANULE_RANGE_DELEGATE", "GRANULE_RANGE_UNDELEGATE"):
        stage.call(name, last, stage.outside + PAGE)
        stage.read(last, run.start, run[-1], run.stop)
    stage.call("GRANULE_RANGE_UNDELEGATE", run.start, run.stop)
    stage.read(*run[:2], *run[-3:])
    yield "delegation-of-many", stage.plan


def pages(header: Header) -> Plans:
    """Three pages by each kind of description, which come back in each form."""
    scene = Scene(header, running=True)
    for name, undo, half, free in _halves(scene):
        one, base = scene.descriptor, half + PAGE
        kinds = {
            "run": [one(free[1], 3)],
            "scattered": [one(free[5]), one(free[1]), one(free[3])],
            "pieces": [one(free[1]), 0, one(free[2], 2)],
            "too-few": [one(free[1]), one(free[4])],
            "too-many": [one(free[1], 2), one(free[5], 3)],
            "long-run": [one(free[1], 5)],
            "short-run": [one(free[1], 2)],
            "repeated": [one(free[1]), one(free[2]), one(free[1])],
            "empty": [],
        }
        for (kind, descriptors), (title, form) in itertools.product(kinds.items(), _FORMS.items()):
            if form != ADDRESS_LIST and kind not in ("run", "scattered"):
                continue
            stage, seen = scene.fork(), scene.first_pages(half)
            stage.map(name, base, 3, *descriptors)
            stage.look(*seen[1:5])
            stage.store(*seen[1:4])
            stage.map(name, base, 3, *descriptors)
            stage.unmap(undo, half + 2 * PAGE, 1, form)
            stage.look(*seen[1:4])
            stage.unmap(undo, half, 6, form)
            stage.look(*seen)
            stage.unmap(undo, half + 3 * PAGE, 1, form)
            stage.map(name, base, 1, one(free[3]))
            stage.look(base)
            yield f"{name}-{kind}-{title}", stage.cleared()


def obstacles(header: Header) -> Plans:
    scene = Scene(header)
    for name, undo, half, free in _halves(scene):
        for place in range(3):
            stage, base = scene.fork(), half + PAGE
            stage.map(name, base + place * PAGE, 1, stage.descriptor(free[-1]))
            stage.map(name, base, 3, stage.descriptor(free.start, 3))
            stage.look(*stage.first_pages(base, 4))
            yield f"{name}-past-entry-{place}", stage.cleared()
        for follows in ("table", "nothing"):
            stage, base = scene.fork(), half + BLOCK - 2 * PAGE
            if follows == "table":
                stage.call("RTT_CREATE", stage.rd, stage.low, half + BLOCK, 3)
            stage.map(name, base, 4, stage.descriptor(free.start, 4))
            stage.look(*stage.first_pages(base, 4))
            stage.unmap(undo, base, 4)
            stage.look(*stage.first_pages(base, 4))
            yield f"{name}-over-the-end-{follows}", stage.cleared()
        stage, base = scene.fork(), half + scene.unprotected - 2 * PAGE
        stage.tour.tables(stage.tour.realms[0], base, 2, 3)
        for count in (3, 2):
            stage.map(name, base, count, stage.descriptor(free.start, count))
            stage.look(base, base + PAGE, half)
            stage.unmap(undo, base, 3)
        stage.unmap(undo, base, 2)
        yield f"{name}-to-the-end-of-its-half", stage.ended()


def lists(header: Header) -> Plans:
    """At the end of a page, whose neighbour is the Host's too; and of each length."""
    scene = Scene(header)
    page = scene.pages(2).start
    for name, undo, half, free in _halves(scene):
        for place, length in itertools.product((page + 8, page + PAGE - 16), (0, 1, 3, 2**14 - 1)):
            stage, base = scene.fork(), half + PAGE
            stage.write(place, [stage.descriptor(granule) for granule in free[1:7:2]])
            stage.call(
                name,
                stage.rd,
                base,
                base + 3 * PAGE,
                stage.flags(name, ADDRESS_LIST, length),
                place,
            )
            stage.look(*stage.first_pages(base, 3))
            stage.map(name, base + 3 * PAGE, 3, *map(stage.descriptor, free[0:6:2]))
            stage.call(
                undo,
                stage.rd,
                base,
                base + 6 * PAGE,
                stage.flags(undo, ADDRESS_LIST, length),
                place,
            )
            stage.read(place - 8, page + PAGE, page + PAGE + 8)
            stage.look(*stage.first_pages(base))
            yield f"{name}-list-at-{place % PAGE:x}-of-{length}", stage.cleared()
        for place in (page + 4, scene.outside, scene.spares[-1], scene.roles["data"]):
            stage = scene.fork()
            stage.call(
                name,
                stage.rd,
                half + PAGE,
                half + 2 * PAGE,
                stage.flags(name, ADDRESS_LIST, 1),
                place,
            )
            yield f"{name}-list-at-{place:x}", stage.ended()


def holes(header: Header) -> Plans:
    """Entries of each level that map nothing, whole and in part."""
    scene = Scene(header)
    for _, undo, half, _ in _halves(scene):
        for level, (title, form) in itertools.product((3, 2, 1), _FORMS.items()):
            stage, size = scene.fork(), entry_size(level)
            count = size // PAGE
            for base, length in (
                (size, count),
                (2 * size, 1),
                (3 * size + size // 2, count),
                (5 * size, 2 * count),
            ):
                stage.unmap(undo, half + base // PAGE * PAGE, length, form)
                stage.look(half + base // PAGE * PAGE)
            stage.unmap(undo, half, scene.unprotected // PAGE, form)
            yield f"{undo}-holes-{level}-{title}", stage.ended(stage.roles["data"])


def blocks(header: Header) -> Plans:
    scene = Scene(header)
    scene.call("RTT_INIT_RIPAS", scene.rd, BLOCK, 3 * BLOCK)
    block = scene.delegated(2 * ENTRIES, ENTRIES)
    scene.activate()
    for name, undo, half, _ in _halves(scene):
        one, base = scene.descriptor, half + BLOCK
        first = block.start if name == "RTT_DATA_MAP" else block.start - BLOCK
        seen = (base, base + BLOCK - PAGE, base + BLOCK)
        kinds = {
            "block": (ENTRIES, [one(first, 1, 2)]),
            "two-blocks": (2 * ENTRIES, [one(first, 2, 2)]),
            "pages": (ENTRIES, [one(first, ENTRIES)]),
            "halves": (ENTRIES, [one(first, 256), one(first + BLOCK // 2, 256)]),
            "swapped-halves": (ENTRIES, [one(first + BLOCK // 2, 256), one(first, 256)]),
            "misaligned": (ENTRIES, [one(first + PAGE, ENTRIES)]),
            "misaligned-block": (ENTRIES, [one(first + PAGE, 1, 2)]),
            "too-few": (ENTRIES, [one(first, ENTRIES - 1)]),
            "short-range": (ENTRIES - 1, [one(first, 1, 2)]),
            "block-and-a-page": (ENTRIES + 1, [one(first, 2, 2)]),
        }
        for kind, (count, descriptors) in kinds.items():
            stage = scene.fork()
            stage.map(name, base + PAGE, count, *descriptors)
            stage.map(name, base, count, *descriptors)
            stage.look(*seen)
            stage.store(*seen * (name == "RTT_DATA_MAP"))
            stage.take_back(block)
            for start, length in ((base + PAGE, ENTRIES), (base, ENTRIES - 1), (base, 2 * ENTRIES)):
                stage.unmap(
                    undo, start, length, ADDRESS_LIST if len(descriptors) > 1 else ONE_DESCRIPTOR
                )
                stage.look(*seen)
            yield f"{name}-{kind}", stage.cleared(block)
        for order in ("split", "joined"):
            stage = scene.fork()
            if order == "joined":
                stage.call("RTT_CREATE", stage.rd, stage.low, base, 3)
            stage.map(name, base, ENTRIES, one(first, 1, 2))
            stage.call(
                *(
                    ("RTT_FOLD", stage.rd)
                    if order == "joined"
                    else ("RTT_CREATE", stage.rd, stage.low)
                ),
                base,
                3,
            )
            stage.look(*seen)
            stage.unmap(undo, base + PAGE, 1)
            stage.unmap(undo, base, ENTRIES)
            stage.look(*seen)
            yield f"{name}-{order}-block", stage.cleared(block)
    stage, base, size = scene.fork(), scene.unprotected + entry_size(1), entry_size(1)
    for level, first in ((2, 0), (1, BLOCK), (0, 0), (1, size)):
        stage.map("RTT_UNPROT_MAP", base, size // PAGE, stage.descriptor(first, 1, level))
        stage.look(base)
        stage.unmap("RTT_UNPROT_UNMAP", base, size // PAGE, ONE_DESCRIPTOR)
    stage.map(
        "RTT_DATA_MAP", size, size // PAGE, stage.descriptor(block.start // size * size, 1, 1)
    )
    yield "largest-blocks", stage.ended()


def permissions(header: Header) -> Plans:
    scene = Scene(header, running=True)
    for s2ap, memattr in ((0, 6), (1, 6), (2, 6), *((3, each) for each in range(8))):
        stage, page = scene.fork(), scene.unprotected + PAGE
        flags = stage.table.packed(form=ONE_DESCRIPTOR, s2ap=s2ap, memattr=memattr)
        stage.call(
            "RTT_UNPROT_MAP", stage.rd, page, page + PAGE, flags, stage.descriptor(stage.shared[1])
        )
        stage.look(page)
        stage.store(page)
        stage.read(stage.shared[1])
        yield f"permissions-{s2ap}-{memattr}", stage.plan


DRILLS = (arguments, delegations, pages, obstacles, lists, holes, blocks, permissions)
