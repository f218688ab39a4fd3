"""Each tutorial's commands print what its page shows. REALMCHECK_COMMAND names an installed one."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ENVIRONMENT

from realmcheck import paths

TUTORIALS = sorted((paths.PROJECT / "docs").glob("tutorial-*.md"))
STATUSES = {"attack": [0, 0, 0], "design": [0, 0, 1, 0, 0], "firmware": [0, 0, 0, 0, 0, 0, 0, 1, 1]}


def shell_functions():
    if installed := os.environ.get("REALMCHECK_COMMAND"):
        return f"unset PYTHONPATH; PATH={shlex.quote(str(Path(installed).parent))}:$PATH\n"
    python = shlex.quote(sys.executable)
    return f'python() {{ {python} "$@"; }}; realmcheck() {{ python -m realmcheck "$@"; }}\n'


@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_a_tutorial_does_what_its_page_says(page, tmp_path):
    functions, statuses = shell_functions(), []
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```", page.read_text())
    for session in re.split(r"(?m)^\$ ", "".join(blocks))[1:]:
        command, *lines = session.splitlines()
        typed = "".join(f"{line[2:]}\n" for line in lines if line.startswith("> "))
        run = subprocess.run(
            ["bash", "-c", functions + command],
            cwd=tmp_path,
            env=ENVIRONMENT,
            input=typed,
            capture_output=True,
            text=True,
        )
        functions += f"{command}\n" if "() (" in command else ""
        printed = " ".join(run.stdout.split())
        missing = [line for line in lines if " ".join(line.split()) not in printed]
        assert missing == [], run.stdout + run.stderr
        statuses.append(run.returncode)
    assert statuses == STATUSES[page.stem.removeprefix("tutorial-")]
