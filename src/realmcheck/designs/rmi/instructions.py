"""A Realm's instructions, each written as the syndrome that it has when it traps."""

from realmcheck.designs.rmi.table import interface
from realmcheck.formats.interface import SystemRegister

WAIT, HVC, REGISTER = CLASSES = 0x01, 0x16, 0x18
SERROR = 0x2F
WAITS = ("WFI", "WFE", "WFIT", "WFET")

_LONG = 1 << 25
_ENCODING = 0x3FFC1E
# CV, and the condition "always".
_UNCONDITIONAL = 0x1E << 20
_OPERAND_VALID = 1 << 2


def class_of(esr: int) -> int:
    return esr >> 26 & 0x3F


def operand_of(esr: int) -> int:
    return esr >> 5 & 0x1F


def wait(name: str, operand: int = 0) -> int:
    timeout = operand << 5 | _OPERAND_VALID if name.endswith("T") else 0
    return WAIT << 26 | _LONG | _UNCONDITIONAL | timeout | WAITS.index(name)


def hvc(immediate: int) -> int:
    return HVC << 26 | _LONG | immediate


def access(register: str | SystemRegister, operand: int, *, read: bool) -> int:
    known = interface().system_registers[register] if isinstance(register, str) else register
    return REGISTER << 26 | _LONG | known.syndrome | operand << 5 | read


def name_of(esr: int) -> str:
    """Without its general register."""
    if class_of(esr) != REGISTER:
        return WAITS[esr & 3] if class_of(esr) == WAIT else "HVC"
    names = (n for n, r in interface().system_registers.items() if r.syndrome == esr & _ENCODING)
    numbered = (
        f"S{esr >> 20 & 3}_{esr >> 14 & 7}_C{esr >> 10 & 15}_C{esr >> 1 & 15}_{esr >> 17 & 7}"
    )
    return f"{'MRS' if esr & 1 else 'MSR'} {next(names, numbered)}"
