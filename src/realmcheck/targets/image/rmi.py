"""The little of RMM 1.0 that the driver must know. A test holds it against the whole table."""

IDS = {
    "VERSION": 0xC400_0150,
    "GRANULE_DELEGATE": 0xC400_0151,
    "GRANULE_UNDELEGATE": 0xC400_0152,
    "REALM_CREATE": 0xC400_0158,
    "REC_CREATE": 0xC400_015A,
    "REC_ENTER": 0xC400_015C,
    "FEATURES": 0xC400_0165,
    "REC_AUX_COUNT": 0xC400_0167,
    "CPU_ON": 0xC400_0003,
}
OFFSETS = {
    "s2sz": 0x8,
    "num_bps": 0x18,
    "num_wps": 0x20,
    "hash": 0x30,
    "vmid": 0x800,
    "rtt_base": 0x808,
    "rtt_level_start": 0x810,
    "rtt_num_start": 0x818,
    "pc": 0x200,
}
VERSION = 0x1_0000
SHA256_FEATURE = 1 << 32
NOT_SUPPORTED = 2**64 - 1
# The functions that EL3 hands on to the RMM.
FORWARDED = range(0xC400_0150, 0xC400_0190)
# TF-A's test payload makes each of these calls to EL3 when the Host makes the other.
BY_TEST_PAYLOAD = {0xC400_01B0: IDS["GRANULE_DELEGATE"], 0xC400_01B1: IDS["GRANULE_UNDELEGATE"]}

_SVE_HINT, _WIDE = 1 << 16, 1 << 30


def function_of(x0: int) -> int:
    return x0 & 0xFFFF_FFFF & ~_SVE_HINT


def may_be(name: str, x0: int) -> bool:
    """In either width."""
    return function_of(x0) | _WIDE == IDS[name]
