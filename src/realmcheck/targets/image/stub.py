"""The page of code that a real Realm needs, and the instruction for each of its stimuli."""

import struct

from realmcheck.errors import Undecided
from realmcheck.formats.log import Event

# By the least IPA width: protected addresses that no suite uses, each far from any that one does.
ADDRESSES = {42: 0x1A5_6A40_0000, 39: 0x25_6A40_0000, 32: 0x6A40_0000}
# The register of a log's loads and stores.
TRANSFER = 9
# Of a synchronous exception from EL1, on either stack.
VECTORS = (0, 0x200)
LAST_VECTOR = VECTORS[-1]

_SP = 31
CALL, NOP, _WAIT_HERE = 0xD400_0003, 0xD503_201F, 0x1400_0000
_CLASS_WAIT, _CLASS_HVC, _CLASS_REGISTER, _CLASS_FETCH, _CLASS_DATA = 0x01, 0x16, 0x18, 0x20, 0x24
_LONG, _DESCRIBED, _SIGNED, _WIDE, _STORE = 1 << 25, 1 << 24, 1 << 21, 1 << 15, 1 << 6
_STATUS, _TRANSLATION = 0x3F, range(4, 8)
_DOUBLEWORD = _CLASS_DATA << 26 | _LONG | _DESCRIBED | 3 << 22 | TRANSFER << 16 | _WIDE | 7


def class_of(esr: int) -> int:
    return esr >> 26 & 0x3F


def is_fetch(esr: int) -> bool:
    return class_of(esr) == _CLASS_FETCH


def is_wait(esr: int) -> bool:
    return class_of(esr) == _CLASS_WAIT


def has_expired(esr: int) -> bool:
    """Whether it is a wait whose timeout is the zero register."""
    return is_wait(esr) and bool(esr & 2) and esr >> 5 & 31 == 31


def size_of(esr: int) -> int:
    return 4 if is_fetch(esr) else 1 << (esr >> 22 & 3) if esr & _DESCRIBED else 8


def nearest_real(esr: int) -> int | None:
    """The syndrome of the same access where nothing is mapped. None for any other kind of fault."""
    if esr & _STATUS not in _TRANSLATION or class_of(esr) not in (_CLASS_FETCH, _CLASS_DATA):
        return None
    plain = class_of(esr) << 26 | _LONG | esr & _STATUS
    if is_fetch(esr) or not esr & _DESCRIBED:
        return plain | (0 if is_fetch(esr) else esr & _STORE)
    size = size_of(esr)
    signed = bool(esr & _SIGNED) and not esr & _STORE and size < (8 if esr & _WIDE else 4)
    wide = size == 8 or (signed and bool(esr & _WIDE))
    return (
        plain | esr & (_DESCRIBED | 3 << 22 | 31 << 16 | _STORE) | signed * _SIGNED | wide * _WIDE
    )


def is_same_abort(asked: int, raised: int) -> bool:
    """The tables decide which fault an access meets."""
    return asked == raised or (nearest_real(asked) == asked and asked | _STATUS == raised | _STATUS)


def as_access(abort: Event) -> Event:
    """What stands in the log for an abort whose load or store has not faulted."""
    word = abort.ipa - abort.ipa % 8
    if abort.esr & _STORE:
        return Event(event="realm_write", cpu=abort.cpu, ipa=word, value=0)
    return Event(event="realm_read", cpu=abort.cpu, ipa=word)


def access(esr: int, address: int) -> int:
    """A load or store from SP, which holds the address less its low four bits."""
    operands = address % 16 << 12 | _SP << 5
    if not esr & _DESCRIBED:  # Hardware does not describe one that writes its base back.
        return 0xF800_0C00 | (not esr & _STORE) << 22 | operands | TRANSFER
    opcode = 0 if esr & _STORE else 1 if not esr & _SIGNED else 2 if esr & _WIDE else 3
    return 0x3800_0000 | (esr >> 22 & 3) << 30 | opcode << 22 | operands | esr >> 16 & 31


def load(address: int) -> int:
    return access(_DOUBLEWORD, address)


def store(address: int) -> int:
    return access(_DOUBLEWORD | _STORE, address)


def trapping_with(esr: int) -> int:
    """The wait, HVC or access to a system register whose trap has this syndrome."""
    operand = esr >> 5 & 31
    if is_wait(esr):  # WFI, WFE, WFIT, WFET
        return (0xD503_207F, 0xD503_205F, 0xD503_1020 | operand, 0xD503_1000 | operand)[esr & 3]
    if class_of(esr) == _CLASS_HVC:
        return 0xD400_0002 | (esr & 0xFFFF) << 5
    if class_of(esr) != _CLASS_REGISTER:
        raise Undecided(f"esr {esr:#x} is no wait, HVC or access to a register")
    op0, op2, op1, crn, crm = (
        esr >> 20 & 3,
        esr >> 17 & 7,
        esr >> 14 & 7,
        esr >> 10 & 15,
        esr >> 1 & 15,
    )
    name = op0 << 19 | op1 << 16 | crn << 12 | crm << 8 | op2 << 5
    return 0xD500_0000 | (esr & 1) << 21 | name | operand


# Each is followed by a loop. Any other instruction is first written over the last.
_INSTRUCTIONS = [CALL, load(0), load(8), store(0), store(8), NOP]
OFFSETS = {instruction: 8 * n for n, instruction in enumerate(_INSTRUCTIONS[:-1])}
SPARE = 8 * len(OFFSETS)
WORDS = [_WAIT_HERE << 32 | instruction for instruction in _INSTRUCTIONS]
FIXED_CODE = struct.pack(f"<{len(OFFSETS)}Q", *WORDS[:-1])
