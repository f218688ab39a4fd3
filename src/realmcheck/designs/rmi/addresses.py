"""Addresses as the model splits them at real sizes; Words.tla does the same for the judge."""

from realmcheck.formats.values import Record

PAGE = 4096


def pa(address: int) -> Record:
    return {"high": address >> 42, "granule": (address >> 12) % 2**30, "offset": address % PAGE}


def ipa(address: int) -> Record:
    return {"high": address >> 39, "page": (address >> 12) % 2**27, "offset": address % PAGE}


def pa_number(address: Record) -> int:
    return int((address["high"] << 42) + (address["granule"] << 12) + address["offset"])


def ipa_number(address: Record) -> int:
    return int((address["high"] << 39) + (address["page"] << 12) + address["offset"])


def entry_size(level: int) -> int:
    return PAGE << (9 * (3 - level))
