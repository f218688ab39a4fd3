"""Faults in a model's own text that no safeguard stands for. Each must break an invariant."""

from dataclasses import replace

import pytest
from conftest import report_of

from realmcheck.checking.hunting.grounds import Quarry
from realmcheck.design.catalogue import shipped_models

FAULTS = {
    "every measurement is the same": (
        "rmm/Measurements",
        ("IF Platform.measuring /\\ Unspecified.value \\in Values(contents)", "IF TRUE"),
        "AllIsMeasured",
    ),
    "a VMID is too wide": (
        "rmm/RealmCommands",
        ("vmid >= Platform.vmidCount", "FALSE"),
        "WholePagesOnly",
    ),
    "an auxiliary granule's high bits are ignored": (
        "rmm/Calls",
        ('~IsMemory(pa) \\/ ~Is(m, pa, "DELEGATED"), "aux', '~Is(m, pa, "DELEGATED"), "aux'),
        "WholePagesOnly",
    ),
    "the Host may decline to take memory back": (
        "rmm/RecEntry",
        ('entry.reject /\\ request.ripas = "RAM"', "entry.reject"),
        "RipasAsAsked",
    ),
    "a token needs no challenge": ("rmm/RsiCommands", ("~rec.token", "FALSE"), "AllIsMeasured"),
    "a private context is not counted": (
        "rmm2/Lifecycles",
        ("!.private = @ \\union {call.rd.granule}", "!.private = @"),
        "RequestsAreRecorded",
    ),
    "a running function serves the Host": (
        "rmm2-devices/Functions",
        ('IF pas = "realm" THEN "RUN"', 'IF pas # "realm" THEN "RUN"'),
        "Integrity",
    ),
    "a validation does not advance": (
        "rmm2-devices/DeviceMappings",
        ("[request EXCEPT !.call = rest]", "request"),
        "RipasAsAsked",
    ),
    "a Realm is told that all its registers are validated": (
        "rmm2-devices/DeviceRequests",
        ("EXCEPT !.base = asked.ipa, !.response", "EXCEPT !.base = asked.top, !.response"),
        "RipasAsAsked",
    ),
    "registers that are unmapped become ordinary memory": (
        "rmm2-devices/DeviceMappings",
        ('pages), "DEV_DELEGATED"), call', 'pages), "DELEGATED"), call'),
        "DeviceGranulesAgree",
    ),
    "a root port is connected as an endpoint": (
        "rmm2-devices/StreamCommands",
        ('PdevAt(m, call.granule).category # "endpoint"', "FALSE"),
        "NoCallCrashes",
    ),
    "a request is served again": (
        "rmm2-devices/DeviceRequests",
        ("WithoutRequest(plain.next, call.rec.granule)", "plain.next"),
        "CallsReachOwnDevice",
    ),
    "an endpoint is connected as a root port": (
        "rmm2-devices/StreamCommands",
        ('PdevAt(m, call.target).category # "root port"', "FALSE"),
        "NoCallCrashes",
    ),
    "a VDEV's granule stays free": (
        "rmm2-devices/VdevCommands",
        ('WithState(m, g, "VDEV")', "m"),
        "NoCallCrashes",
    ),
    "a VDEV is made in a granule that is in use": (
        "rmm2-devices/VdevCommands",
        ('Is(m, call.granule, "DELEGATED")', "TRUE"),
        "NoCallCrashes",
    ),
    "a REC starts without its context": (
        "rmm/RecEntry",
        (", !.registers = rec.starts", ""),
        "PowerAsAsked",
    ),
    "any operation takes its object's loans": (
        "rmm2/Operations",
        ("call.name \\notin Destroyers", "FALSE"),
        "RequestsAreRecorded",
    ),
    "parameters come from any page": (
        "rmm/Calls",
        ('readable, "params_align"', 'TRUE, "params_align"'),
        "ArgumentsAreTheHosts",
    ),
    "a descriptor's reserved bits go into the table": (
        "rmm/SharingCommands",
        ("Input(reserved \\/ memAttr", "Input(memAttr"),
        "ArgumentsAreTheHosts",
    ),
    "the configuration comes from any page": (
        "rmm2/Lifecycles",
        ("Then(ConfigFailures(m, call), Input", "Then({}, Input"),
        "ArgumentsAreTheHosts",
    ),
    "a device's key comes from any page": (
        "rmm2-devices/PdevCommands",
        ("m, Then(BufferFailures(m, call), ParamsFailures(call))", "m, ParamsFailures(call)"),
        "ArgumentsAreTheHosts",
    ),
    "a CPU fetches its parameters from any page": (
        "rmm-locks/RmmLocks",
        ("IF BufferFailures(machine, call) # {}", "IF FALSE"),
        "RefinesRmm",
    ),
    "a Realm's page is mapped in the unprotected half": (
        "rmm/TableCommands",
        ("~IsProtected(stage2, ipa)", "~InRange(stage2, ipa)"),
        "HalvesStayApart",
    ),
    "the Host's page is mapped in the protected half": (
        "rmm2/RangeCommands",
        ("~IsProtected(stage2, call.ipa) /\\ ", ""),
        "HalvesStayApart",
    ),
    "no access faults": (
        "portal/PortalHardware",
        ("~Reaches(m, c.agent, c.via, c.page)", "FALSE"),
        "Confidentiality",
    ),
    "leaving a domain does nothing": (
        "nanozone/NanoZone",
        ("Left(m, c.core)", "m"),
        "SwitchesAreIntact",
    ),
    "a page that is reclaimed stays the Realm's": (
        "delegation/Delegation",
        ('Put(states, g, "DELEGATED")', "states"),
        "Integrity",
    ),
    "a refused entry puts a core on the REC": (
        "opencca/OpenCca",
        ('"REC_ENTER" /\\ outcome.failed = {}', '"REC_ENTER"'),
        "OneCoreEach",
    ),
    "the RMM records the Secure world's granule": (
        "opencca-gpts/CaseStudies",
        (' /\\ after.world = "realm"', ""),
        "GptAgrees",
    ),
}


@pytest.mark.parametrize(("place", "fault", "invariant"), FAULTS.values(), ids=FAULTS)
def test_a_hunt_finds_it(place, fault, invariant, tmp_path):
    name, module = place.split("/")
    model = shipped_models()[name]
    text = (model.folder / f"{module}.tla").read_text()
    assert text.count(fault[0]) == 1
    (tmp_path / f"{module}.tla").write_text(text.replace(*fault))
    report = report_of(Quarry(replace(model, overlay=tmp_path)), 120_000, invariants=[invariant])
    assert report.broken == invariant
