"""What the proofs about NanoZone's Figure 9 take for granted, against binutils and QEMU."""

import re
import struct
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from realmcheck.arch.compare import against_qemu, qemu
from realmcheck.arch.model import GpcQuery, Model, Stage1Query
from realmcheck.arch.source import CLAIMS, MODEL, Source
from realmcheck.engines import aarch64

PRINTED, GCSSTR, GCSSTTR = 0xD91FC101, 0xD91F0C01, 0xD91F1C01
words = st.integers(0, 2**64 - 1)


@pytest.fixture(scope="module")
def model():
    return Model(source=Source(MODEL, CLAIMS))


@given(words, words)
def test_the_comparison_is_unsigned(model, left, right):
    for other in (right, left, left ^ 1, left ^ 1 << 63):
        assert model.call("is_lower", left, other) == (left < other)


def test_binutils_decodes_the_same_stores(model, tmp_path):
    tried = [word ^ (1 << bit >> 1) for word in (PRINTED, GCSSTR, GCSSTTR) for bit in range(33)]
    (tmp_path / "words").write_bytes(struct.pack(f"<{len(tried)}I", *tried))
    objdump = aarch64.utility("objdump")
    command = [*objdump, "-D", "-b", "binary", "-m", "aarch64", tmp_path / "words"]
    listing = subprocess.check_output(command, text=True)
    texts = re.findall(r"^ +\w+:\t\w{8} \t(.*)", listing, re.MULTILINE)
    for word, text in zip(tried, texts, strict=True):
        kind, data, base, offset = model.call("decode_store", word)
        if kind == "OtherInstruction":
            assert not re.match(r"(stlur|gcsstr|gcssttr)\tx", text)
        else:
            added = f", #{(offset ^ 1 << 63) - (1 << 63)}" if offset else ""
            assert text == f"{kind.lower()}\tx{data}, [x{base}{added}]"


def test_qemu_refuses_the_printed_word_on_a_gcs_page(model):
    """The word runs at EL0 with x8 = x0 + 4, so that it aims at the same slot as the others."""
    add, svc, code = 0x9100_1008, 0xD400_0001, qemu.SPARE_CODE
    experiments, expected, granule = [], [], GpcQuery(gpccr=0)
    for word in (PRINTED, GCSSTR, GCSSTTR):
        for pire0 in (0b1001, 0b0101):
            access = model.call("access_of", model.call("store_kind", word))
            query = Stage1Query(el0=True, access=access, pire0=pire0)
            page = model.stage1(query)
            staged = qemu.staged(query, page, granule, model.gpc(granule, page.state, page.pas))
            writes = staged.writes | {code: word << 32 | add, code + 8: svc}
            experiments.append(staged._replace(pc=code, writes=writes))
            expected.append("Allowed" if page.passes else page.verdict)
    _, *rows = qemu.run(experiments)
    assert [against_qemu.observation(syndrome) for syndrome, *_ in rows] == expected
    assert expected == ["BaseFault", "Allowed", *["Allowed", "BaseFault"] * 2]
