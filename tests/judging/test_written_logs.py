"""Small logs, written from the specification's text, get the verdict that it gives."""

import hashlib
import struct

import pytest
from conftest import lines


def call(function, *arguments):
    return [
        {"event": "call", "cpu": 0, "x": [function, *arguments]},
        {"event": "return", "cpu": 0, "x": [0]},
    ]


@pytest.mark.parametrize(
    ("before", "after", "read", "conforms"),
    [
        (7, None, 0xA5A5A5A5A5A5A5A5, True),
        (7, None, 0x9E3779B97F4A7C15, True),
        (7, None, 7, False),
        (0x1122334455667788, None, 0x1100000000000000, False),
        (0x1122334455667788, None, 0xA5A5A5A555667788, False),
        (0x1111111111111111, None, 0x1111111111111111, False),
        (7, 0, 0xA5A5A5A5A5A5A5A5, False),
        (7, 9, 0xA5A5A5A5A5A5A5A5, False),
    ],
)
def test_a_wipe_may_leave_a_pattern_but_nothing_that_was_stored(
    judged, before, after, read, conforms
):
    page = 0x80003000
    events = [
        {"event": "write", "pa": page, "value": before},
        *call(0xC4000151, page),
        *call(0xC4000152, page),
    ]
    events += [] if after is None else [{"event": "write", "pa": page, "value": after}]
    assert (judged(*events, {"event": "read", "pa": page, "value": read})[0] is None) == conforms


def test_what_a_wipe_left_stays(judged):
    page, words = 0x80003000, (0x9E3779B97F4A7C15, 0x9E3779B97F4A7C15, 0xA5A5A5A5A5A5A5A5)
    reads = [{"event": "read", "pa": page, "value": word} for word in words]
    assert judged(*call(0xC4000151, page), *call(0xC4000152, page), *reads)[0].line == 8


def recorded(cli, reference, events, **changes):
    header = reference.header.model_copy(update={"keeps_registers": False} | changes)
    return cli("validate", "-", stdin=lines(header.json_line(), *events))


def realm_created(rd, bits, status=0):
    params = {
        8: bits,
        0x18: 1,
        0x20: 1,
        0x800: rd >> 12 & 0xFF,
        0x808: rd + 0x1000,
        0x810: 1,
        0x818: 1,
    }
    return [
        *({"event": "write", "pa": 0x80000000 + at, "value": word} for at, word in params.items()),
        *call(0xC4000151, rd),
        *call(0xC4000151, rd + 0x1000),
        call(0xC4000158, rd, 0x80000000)[0],
        {"event": "return", "cpu": 0, "x": [status]},
    ]


@pytest.mark.parametrize(
    ("creations", "status"),
    [
        ([(31, 0), (32, 0)], 0),
        ([(32, 1), (36, 0)], 0),
        ([(32, 0), (36, 1)], 1),
        ([(32, 1), (32, 0)], 1),
        ([(39, 1)], 1),
    ],
)
def test_the_least_ipa_width_is_the_platform_s_but_is_fixed(cli, reference, creations, status):
    events = [
        event
        for n, (bits, answer) in enumerate(creations, start=1)
        for event in realm_created(0x80000000 + 0x2000 * n, bits, answer)
    ]
    assert recorded(cli, reference, events).status == status


@pytest.mark.parametrize(("counts", "status"), [((0, 0, 5), 0), ((0, 1, 5), 1), ((3, 3, 5), 1)])
def test_the_auxiliary_count_may_differ_by_realm_but_is_fixed(cli, reference, counts, status):
    first, second, rec, params = 0x80002000, 0x80004000, 0x80006000, 0x80007000
    events = realm_created(first, 39) + realm_created(second, 39)
    for rd, count in zip((first, first, second), counts, strict=True):
        events += [call(0xC4000167, rd)[0], {"event": "return", "cpu": 0, "x": [0, count]}]
    events += call(0xC4000151, rec) + call(0xC400015A, first, rec, params)
    assert recorded(cli, reference, events).status == status


def test_a_feature_register_with_no_breakpoints_diverges(cli, reference):
    features = reference.header.features & ~(0x3F << 14)
    events = [call(0xC4000165, 0)[0], {"event": "return", "cpu": 0, "x": [0, features]}]
    run = recorded(cli, reference, events, features=features)
    assert run.status == 1 and "reserved value" in run.stdout


def test_a_page_that_was_never_wiped_has_no_pattern(judged):
    assert judged({"event": "read", "pa": 0x80003000, "value": 2**64 - 1})[0].line == 2


@pytest.mark.parametrize(("code", "algorithm"), [(0, hashlib.sha256), (1, hashlib.sha512)])
def test_the_initial_measurement_is_a_real_hash(judged, reference, code, algorithm):
    params, rec_params, run, rd, root, rec, *aux = range(0x80010000, 0x80030000, 0x1000)
    aux = aux[: reference.header.rec_aux]
    realm = {8: 39, 0x18: 1, 0x20: 1, 0x30: code}
    unmeasured = {0x808: root, 0x810: 1, 0x818: 1}
    of_rec = {0: 1, 0x200: 0x4000, 0x338: 0x77}
    auxiliary = {0x800: len(aux)} | {0x808 + 8 * n: pa for n, pa in enumerate(aux)}

    def digest(size, words, *parts):
        block = bytearray(size)
        for offset, word in words.items():
            struct.pack_into("<Q", block, offset, word)
        for offset, part in parts:
            block[offset : offset + 64] = part
        return algorithm(block).digest().ljust(64, b"\0")

    expected = digest(
        256, {0: 1, 8: 256}, (0x10, digest(4096, realm)), (0x50, digest(4096, of_rec))
    )
    events = [
        {"event": "write", "pa": page + offset, "value": word}
        for page, words in ((params, realm | unmeasured), (rec_params, of_rec | auxiliary))
        for offset, word in words.items()
    ]
    events += [event for pa in (rd, root, rec, *aux) for event in call(0xC4000151, pa)]
    events += (
        call(0xC4000158, rd, params) + call(0xC400015A, rd, rec, rec_params) + call(0xC4000157, rd)
    )
    events += [call(0xC400015C, rec, run)[0], {"event": "realm", "cpu": 0, "x": [0]}]
    events += [{"event": "realm_call", "cpu": 0, "x": [0xC4000192, 0]}]
    words = struct.unpack("<8Q", expected)
    assert judged(*events, {"event": "realm", "cpu": 0, "x": [0, *words]})[0] is None
    wrong = judged(*events, {"event": "realm", "cpu": 0, "x": [0, words[0] ^ 1, *words[1:]]})[0]
    assert "digest" in wrong.cause
