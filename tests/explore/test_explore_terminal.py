"""The prompt, through a pseudo-terminal."""

import json
import os
import signal

import pexpect
import pytest
from conftest import COMMAND, ENVIRONMENT, edit, stepper_of

from realmcheck.formats.itf import read_trace

UP = "\x1b[A"


@pytest.fixture
def terminal(tmp_path):
    started = []

    def start(*arguments):
        child = pexpect.spawn(
            COMMAND[0],
            [*COMMAND[1:], "explore", *map(str, arguments)],
            cwd=tmp_path,
            # pexpect does not say where its cursor is.
            env=ENVIRONMENT | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"},
            encoding="utf-8",
            timeout=180,
            dimensions=(50, 120),
        )
        started.append(child)
        return child

    yield start
    for child in started:
        child.close(force=True)


def answer(child, typed, prompt):
    """What is printed from entering a line up to the next prompt."""
    child.send(typed + "\r")
    # prompt-toolkit turns bracketed paste off when a line is entered, and on at each prompt.
    child.expect_exact("\x1b[?2004l")
    child.expect_exact("\x1b[?2004h")
    printed = " ".join(child.before.split())
    child.expect_exact(prompt)
    return printed


def test_from_the_first_screen_to_a_violation(terminal, tmp_path):
    child = terminal("portal")
    child.expect_exact("Host can:")
    child.expect_exact("portal 0>")
    assert "search [INVARIANT|PREDICATE]" in answer(child, "help", "portal 0>")

    child.send("attack unmap_prev\t")
    child.expect_exact("ious_owner")
    assert "6 steps lie ahead" in answer(child, "", "portal 0>")
    assert "Realm 2 asks for the gpu" in answer(child, "next", "portal 1>")
    child.send(UP)
    child.expect_exact("next")
    assert "may be detached" in answer(child, "", "portal 2>")
    found = answer(child, "search Confidentiality", "portal 6>")
    assert "a shortest way has 4 steps" in found and "This breaks Confidentiality" in found

    answer(child, "save race", "portal 6>")
    child.send("quit\r")
    child.expect(pexpect.EOF)
    assert child.wait() == 0
    assert read_trace(tmp_path / "race.itf.json").about["invariant"] == "Confidentiality"


def test_a_session_outlives_a_cancelled_search_and_a_dead_stepper(terminal, turnstile, tmp_path):
    child = terminal(turnstile, "--set", "Coins=100000")
    child.expect_exact("turnstile 0>")
    answer(child, "PAY", "turnstile 1>")

    child.send("search --steps 1000000 --states 1000000000 --seconds 600\r")
    child.expect_exact("steps deep")
    child.sendintr()
    child.expect_exact("Cancelled.")
    child.expect_exact("turnstile 1>")

    os.kill(stepper_of(child.pid), signal.SIGKILL)
    complaint = answer(child, "PAY", "turnstile 1>")
    assert "the stepper ended unexpectedly" in complaint and "can be saved" in complaint
    answer(child, "save kept", "turnstile 1>")
    assert read_trace(tmp_path / "kept.itf.json").steps[-1].state == {"paid": 1, "passed": 0}
    assert "paid becomes 2" in answer(child, "PAY", "turnstile 2>")

    stepper = stepper_of(child.pid)
    child.sendeof()
    child.expect(pexpect.EOF)
    assert child.wait() == 0
    with pytest.raises(ProcessLookupError):
        os.kill(stepper, 0)


def test_text_from_a_file_cannot_steer_the_terminal(cli, turnstile, tmp_path):
    edit(turnstile / "manifest.toml", "without paying", "\\u001b]0;title\\u0007")
    other = {"#meta": {"model": "\x1b[2J"}, "states": [{}]}
    (tmp_path / "other.json").write_text(json.dumps(other))
    run = cli("explore", turnstile, stdin="invariants\nload other.json\n")
    assert "?]0;title?" in run.stdout and "a trace of ?[2J; open it with" in run.stderr
    opening = cli("explore", turnstile, "--load", "other.json")
    assert opening.status == 2 and "ITS_FOLDER" in opening.stderr
    assert "\x1b" not in run.stdout + run.stderr + opening.stderr
