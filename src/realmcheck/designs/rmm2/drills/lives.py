"""The lives of the RMM and of a Realm, and all that can run out."""

from collections.abc import Iterator

from realmcheck.designs.el3.calls import FUNCTIONS
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmi.platform import feature_of
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmm2.drills.scene import REALMS_CPU, Scene, Stage
from realmcheck.designs.rmm2.plans import DONATE
from realmcheck.formats.log import WORD_MASK, Event, Header

Plans = Iterator[tuple[str, list[Event]]]

_GIGABYTE = 2**30
_MOST_REALMS = 256
_MOST_MECS = 8


def _configure(stage: Stage, page: int) -> None:
    bad = (page + 8, stage.outside, 0, 2**63, *filter(None, [stage.tour.secure]))
    for name in ("RMM_CONFIG_GET", "RMM_CONFIG_SET"):
        stage.write(page, [0, 0, 0xBAD])
        for address in (*bad, page):
            stage.call(name, address)
    for field in ("region_size", "granule_size"):
        stage.set(page, **{field: 3})
        stage.call("RMM_CONFIG_SET", page)
        stage.call("RMM_CONFIG_GET", page)
        stage.read(page, page + 8, page + 16)
        stage.set(page, **{field: 0})


def _query(stage: Stage, page: int) -> None:
    for index in (*range(7), 2**32, WORD_MASK):
        stage.call("FEATURES", index)
    region = page // _GIGABYTE * _GIGABYTE
    for address in (region, region + PAGE, region + 8, region + _GIGABYTE, 2**52, 2**63):
        stage.call("GRANULE_TRACKING_GET", address, address + _GIGABYTE)


def activation(header: Header) -> Plans:
    for moment in ("before", "during", "after"):
        for part in ("configuration", "queries", "commands"):
            stage = Stage(header, active=False)
            page = stage.pages(1).start
            if stage.tour.secure:
                x = (FUNCTIONS["delegate"], stage.tour.secure)
                stage.add(event="el3_call", cpu=0, world="secure", x=x)
            if moment != "before":
                stage.start(0, "RMM_ACTIVATE")
            if moment == "after":
                stage.direct("finish", 0)
            if part == "commands":
                names = [n for n in stage.table.called_by("host") if not n.startswith("RMM_")]
                for name in sorted(names, key=lambda name: "REFRESH" in name):
                    stage.call(name, page, page + PAGE)
                    stage.read(page)
            else:
                (_configure if part == "configuration" else _query)(stage, page)
            stage.call("RMM_ACTIVATE")
            stage.direct("finish", 0)
            stage.call("RMM_ACTIVATE")
            stage.tour.realm(stage.tour.bits, 1)
            stage.call("ATTEST_PLAT_TOKEN_REFRESH")
            stage.tour.realm(stage.tour.bits, 1)
            yield f"activation-{moment}-{part}", stage.plan


def configuration_in_use(header: Header) -> Plans:
    scene = Scene(header, running=True)
    for address in scene.roles.values():
        scene.call("RMM_CONFIG_GET", address)
    for name in sorted(interface().commands.keys() - scene.table.commands.keys() - {"DATA_CREATE"}):
        scene.add(event="call", cpu=0, x=(interface().commands[name].id, scene.rd, 0, 3))
    yield "configuration-in-use", scene.ended()


def termination(header: Header) -> Plans:
    for state in ("new", "running", "stopped", "off", "terminated"):
        scene = Scene(header, running=state != "new")
        if state == "off":
            x = (scene.table.commands["SYSTEM_OFF"].id,)
            scene.add(event="realm_call", cpu=REALMS_CPU, x=x)
        elif state != "running":
            scene.stop()
        if state == "terminated":
            scene.call("REALM_TERMINATE", scene.rd)
        ended = scene.fork()
        for rd in (ended.rd + 8, ended.outside, ended.rec, ended.roles["other rd"], ended.rd):
            ended.call("REALM_DESTROY", rd)
            ended.call("REALM_TERMINATE", rd)
            ended.call("REALM_DESTROY", rd)
        ended.look(0)
        yield f"termination-{state}", ended.cleared()
        if state in ("off", "terminated"):
            scene.prepare_creations()
            scene.is_running = False
            for title, command in scene.commands().items():
                late = scene.fork()
                late.call(*command)
                late.enter()
                yield f"{state}-{title}".replace(" ", "-"), late.ended()
    for left in ("rec", "table", "nothing"):
        stage = Stage(header)
        realm = stage.tour.realm(stage.tour.bits, 1)
        if left == "rec":
            stage.tour.rec(realm)
        elif left == "table":
            stage.tour.tables(realm, 0, 2)
        for name in ("REALM_DESTROY", "REALM_TERMINATE", "REALM_DESTROY", "REALM_TERMINATE"):
            stage.call(name, realm.rd)
        stage.take_back(sorted(stage.tour.granules))
        yield f"termination-with-{left}", stage.plan


def parameters(header: Header) -> Plans:
    """Those that 1.0 lacks. What a platform has of planes would leave the log undecided."""
    table, most = interface(header.edition), feature_of(header, "max_planes")
    changes = [{"ats_plane": 1}, {"num_aux_planes": most + 1}, {"num_aux_planes": 2**32 + most + 1}]
    changes += [{"realm_flags": 1 << bit} for bit in range(3, 10)] + [{"flags1": 1}]
    changes += [{"realm_flags": table.packed(mec_policy=3)}, {"hash": 3}]
    lacking = {2: "indirect_permissions", 4: "ats"}
    changes += [{"flags1": bit} for bit, name in lacking.items() if not feature_of(header, name)]
    scene = Scene(header)
    scene.prepare_creations()
    for number, change in enumerate(changes):
        stage = scene.fork()
        stage.set(stage.tour.realm_buffer, **change)
        stage.call(*stage.commands()["create realm"])
        stage.take_back(stage.spares[:2])
        yield f"parameters-{number}", stage.plan


def measurements(header: Header) -> Plans:
    for algorithm in range(3):
        stage = Stage(header)
        tour, commands = stage.tour, stage.table.commands
        realm = tour.realm(tour.bits, 1, hash=algorithm)
        tour.tables(realm, 0, 2, 3)
        tour.data(realm, 0, copied=True)
        tour.data(realm, PAGE, copied=False)
        stage.call("RTT_INIT_RIPAS", realm.rd, 0, 3 * PAGE)
        rec = tour.rec(realm)
        stage.call("REALM_ACTIVATE", realm.rd)
        stage.call("REC_ENTER", rec, tour.run)
        calls = [("MEASUREMENT_READ", 0), ("MEASUREMENT_EXTEND", 1, 8, 7), ("MEASUREMENT_READ", 1)]
        calls += [("RSI_FEATURES", 0), ("RSI_VERSION", 0x10001), ("REALM_CONFIG", PAGE)]
        calls += [("ATTESTATION_TOKEN_INIT", 7), ("ATTESTATION_TOKEN_CONTINUE", 0, 0, PAGE)]
        for name, *arguments in calls:
            stage.add(event="realm_call", cpu=0, x=(commands[str(name)].id, *arguments))
        for address in (*range(PAGE, PAGE + 48, 8), *range(0, PAGE, 8)):
            stage.add(event="realm_read", cpu=0, ipa=address)
        yield f"measurements-{algorithm}", stage.plan


def scarcity(header: Header) -> Plans:
    """One Realm too many, which is refused again; and then one in the place of the first."""
    private = interface(header.edition).packed(mec_policy=1)
    for title, count, flags in (
        ("vmids", 2 ** (header.vmid_bits or 0), 0),
        ("mecs", feature_of(header, "private_mecs"), private),
    ):
        stage = Stage(header)
        tour = stage.tour
        first = tour.realm(tour.bits, 1, raw={"realm_flags": [flags]})
        count = min(count, _MOST_REALMS if title == "vmids" else _MOST_MECS)
        run = stage.delegated(2 * count + 2)
        for rd in (*run[::2], run[-2]):
            stage.set(tour.realm_buffer, rtt_base=rd + PAGE)
            stage.call("REALM_CREATE", rd, tour.realm_buffer)
        stage.call("REALM_TERMINATE", first.rd)
        stage.call("REALM_CREATE", run[-2], tour.realm_buffer)
        stage.call("REALM_DESTROY", first.rd)
        # One that is given up must not keep what it has reserved.
        stage.start(0, "REALM_CREATE", run[-2], tour.realm_buffer)
        stage.direct("until", 0, DONATE)
        stage.on(0, "OP_CANCEL")
        stage.direct("finish", 0)
        stage.call("REALM_CREATE", run[-2], tour.realm_buffer)
        yield f"too-many-{title}", stage.plan


DRILLS = (activation, configuration_in_use, termination, parameters, measurements, scarcity)
