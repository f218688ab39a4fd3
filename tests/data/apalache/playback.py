"""Stands in for Apalache: each call plays the next recording that $PLAYBACK lists in a file.

The recordings are what Apalache 0.62.1 printed and wrote, less the folder that it ran in.
"""

import os
import re
import shutil
import sys
from pathlib import Path

playlist = Path(os.environ["PLAYBACK"])
first, *rest = playlist.read_text().splitlines()
playlist.write_text("\n".join(rest))
recording = Path(__file__).parent / first
if (violation := recording.with_suffix(".itf.json")).exists():
    Path("run").mkdir()
    shutil.copy(violation, "run/violation.itf.json")
output = recording.with_suffix(".txt").read_text()
print(output)
failure = re.search(r"EXITCODE: ERROR \((\d+)\)", output)
sys.exit(int(failure[1]) if failure else 0)
