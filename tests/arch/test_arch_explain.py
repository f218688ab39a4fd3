import shlex
import struct

import pytest
from conftest import Outcome
from typer.testing import CliRunner

from realmcheck.arch.model import ACCESSES, GpcQuery, Hardware, Model, Stage1Query, fields_of
from realmcheck.arch.source import Source
from realmcheck.arch.stored import current_vectors
from realmcheck.cli.arch import app
from realmcheck.views import decision

WALK = "--gpccr 0x13502 --gptbr 0x41000 --pa 0x80003000"
TABLE = f"{WALK} --level0 0x41100003"
REALM = 0x9999_9999_9999_B999


@pytest.fixture
def explain(tmp_path, monkeypatch):
    """In this process, since starting another costs far more than the answer."""
    monkeypatch.chdir(tmp_path)

    def run(text):
        done = CliRunner().invoke(app, ["explain", *shlex.split(text)], catch_exceptions=False)
        return Outcome(done.exit_code, done.stdout, done.stderr)

    return run


def test_a_granule_protection_fault_is_told_step_by_step(cli):
    done = cli("arch", "explain", *TABLE.split(), "--level1", hex(REALM))
    assert done.status == 0
    for words in (
        "1 TB in granules of 4 KB",
        "level-0 descriptor at 0x41000010",
        "level-1 descriptor at 0x41100000",
        "nibble 3 gives the 4 KB at 0x80003000 the GPI 1011 (Realm)",
        "granule protection fault at level 1",
        "GPCSC 0x0d if SCR_EL3.GPF is set",
    ):
        assert words in done.stdout


def test_every_form_of_dump_gives_the_same_answer(explain, tmp_path):
    (tmp_path / "l0.bin").write_bytes(struct.pack("<3Q", 1, 1, 0x4110_0003))
    (tmp_path / "l1.bin").write_bytes(struct.pack("<Q", REALM))
    gdb = f"0x41000008 <gpt+8>:\t{1:#018x}\t{0x41100003:#018x}\r\n0x41100000:\t{REALM:#018x}\r\n"
    (tmp_path / "gdb.txt").write_text(gdb)
    (tmp_path / "uboot.txt").write_text(
        f"41000010: {0x41100003:016x} {0:016x}  ...A............\n41100000: {REALM:016x}\n"
    )
    wanted = explain(f"{TABLE} --level1 {REALM} --state realm --json").json
    assert wanted["passes"] and wanted["gpc"]["gpi"] == "0xb"
    for dumps in ("l0.bin@0x41000000 --dump l1.bin@0x41100000", "gdb.txt", "uboot.txt"):
        assert explain(f"{WALK} --state realm --json --dump {dumps}").json == wanted


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        (f"{TABLE} --level1 0x2999", "GPT walk fault at level 1"),
        (f"{TABLE} --level1 abort", "GPCSC 0x15"),
        ("--gpccr 0x1f502 --pa 0", "GPT walk fault at level 0"),
        ("--gpccr 0x20013502 --gpcbw 0x6000000000 --pa 0", "GPT walk fault at level 0"),
        ("--gpccr 0x20013502 --gpcbw 2 --pa 0x80003000 --state root", "passes"),
        (f"{WALK} --level0 0x81 --state secure --hardware secure_el2=false", "walk fault"),
        (f"{WALK} --level0 0x1 --scr 0x1", "taken as an ordinary abort"),
        ("--descriptor 0x403 --pir 0xb", "from the base permission"),
        ("--descriptor 0x403 --el0 --pire0 6 --por-el0 7 --access store", "from the overlay"),
        (f"--descriptor 0x423 --state root {WALK} --level0 0x91", "passes"),
        (f"--descriptor 0xc23 --state root {WALK} --level0 0x91", "granule protection fault"),
    ],
)
def test_reserved_and_unusual_values_get_the_architectures_answer(explain, arguments, ending):
    done = explain(arguments)
    assert done.status == 0 and ending in done.stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "give --descriptor"),
        ("--gpccr 0x13502", "needs --pa"),
        ("--gpccr 1350f --pa 0", "hex needs 0x"),
        ("--gpccr 0 --pa 0x100000000000000", "56 bits"),
        (TABLE, "level-1 descriptor at 0x41100000"),
        (f"{WALK} --level0 0x91 --pas realm", "cannot issue"),
        (f"{WALK} --dump none.txt", "none.txt"),
        (f"{WALK} --dump short.txt", "short.txt:1"),
        (f"{WALK} --dump short.txt@0x41000000", "0x41000010, which no dump has"),
        (f"{WALK} --dump twice.txt", "disagree"),
        (f"{WALK} --level0 0xa1 --regime el3", "give --descriptor"),
        (f"{WALK} --level0 0xb1 --state realm --scr 1", "selects the NonSecure state"),
        (f"{WALK} --level0 0x81 --scr {1 << 62}", "NSE set and NS clear"),
        (f"--gpccr 0x13502 --pa {1 << 52}", "over 52 bits"),
        ("--descriptor 0x403 --state root --el0", "no EL0"),
        (f"--descriptor {1 << 64 | 0x403}", "D128 is off"),
        ("--descriptor 0x403 --hardware gpc4=true", "did you mean"),
    ],
)
def test_malformed_input_exits_2_with_the_cause(explain, tmp_path, arguments, cause):
    (tmp_path / "short.txt").write_text("41000010: 41100003\n")
    (tmp_path / "twice.txt").write_text(f"41000010: {0xB1:016x}\n41000010: {0x91:016x}\n")
    done = explain(arguments)
    assert done.status == 2 and cause in done.stderr and not done.stdout


def test_every_vector_can_be_told_and_each_rule_differently():
    model, last_steps = Model(), {}
    gpc, stage1, _ = current_vectors(Source())
    for vector in gpc.all:
        given = vector.input
        on = model.on(Hardware(**fields_of(given, "hardware")))
        query, state, pas = GpcQuery(**fields_of(given, "query")), given["state"], given["pas"]
        walk = on.gpc(query, state, pas)
        *_, last = decision.gpc_steps(on, query, state, pas, walk)
        assert last_steps.setdefault(last, walk.rule) == walk.rule
        assert ("Fault" in decision.gpc_ending(on, walk, state, None)) != walk.passes
    for vector in stage1.all[:: len(ACCESSES) + 2]:
        query = Stage1Query(**fields_of(vector.input, "query"))
        page = model.stage1(query)
        assert list(decision.stage1_steps(model, query, page))
        assert ("Fault" in decision.stage1_ending(page)) != page.passes
