"""The section of the specification that a divergence breaks."""

import re

from realmcheck.design.dialect import Exchange
from realmcheck.formats.interface import Interface
from realmcheck.formats.log import GRANULE
from realmcheck.formats.values import Record, members

_OF_ANY_CALL = {
    "leaves a value in a register that should be zero": "B1.2, on registers without a result",
    "changes a register that the Realm should keep": "A4.2.2, on a Realm's registers at entry",
    "resumes the Realm in the wrong place or state": "A4.2, on entering a REC",
    "gives a wrong digest": "A7.1, on measurements",
}
_OF_STIMULI = {
    "HOST_READ": "A2.2.1, on who may access a granule",
    "HOST_WRITE": "A2.2.1, on who may access a granule",
    "PROBE": "A2.2.1, on who may access a granule",
    "REALM_READ": "A5.2.9, on a Realm's accesses",
    "REALM_WRITE": "A5.2.9, on a Realm's accesses",
    "REALM_ABORT": "A4.3.4 and A5.2.9, on aborts",
    "INSTRUCTION": "A2.1.2 and A4.3.4, on a Realm's processor",
    "IRQ": "A4.3.5, on exits for an IRQ",
    "FIQ": "A4.3.6, on exits for a FIQ",
    "SERROR": "A4.3.10, on exits for an SError",
    "UNKNOWN_CALL": "B1.1, on the calling convention",
    "UNKNOWN_REALM_CALL": "B1.1, on the calling convention",
    "TOKEN": "A7.2.3, on the form of a token",
}


def of_stimulus(table: Interface, name: str) -> str:
    """Empty for a command that a design has added."""
    section = table.sections.get(name)
    return f"{section}, on {name}" if section else _renumbered(table, _OF_STIMULI.get(name, ""))


def broken_by(table: Interface, name: str, question: Exchange, ruling: Record, got: str) -> str:
    if name == "HOST_READ" and got.startswith("shows a list"):
        return "A5.3.3.3 and B4.3.2.3, on address lists"
    if name == "HOST_READ" and got == "gives a wrong value":
        may_be_record = question.stimulus[1].pa % GRANULE >= table.offsets["exit_reason"]
        rules = "A4.3, on exit records, or else " * may_be_record + "A2.2.4, on wiping"
        return _renumbered(table, rules)
    if members(ruling["failed"]) and (section := table.sections.get(name)):
        return f"{section}.2, on the failure conditions of {name}"
    return _OF_ANY_CALL.get(got) or of_stimulus(table, name)


def _renumbered(table: Interface, rule: str) -> str:
    return re.sub(r"[AB][\d.]*\d", lambda found: table.renumbered.get(found[0], found[0]), rule)
