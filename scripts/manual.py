"""Hooks for MkDocs: the reference of options comes from the program."""

import re
import subprocess
import sys
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

_SOURCE = Path(__file__).parents[1] / "src"
_COMMANDS = Path(__file__).with_name("every_command.py")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    typer = [sys.executable, "-m", "typer", str(_COMMANDS), "utils", "docs"]
    typer += ["--name", "realmcheck", "--title", "Every option"]
    reference = subprocess.check_output(typer, cwd=_SOURCE, text=True)
    files.append(File.generated(config, "options.md", content=reference))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    """A block that is a file has its name after its language, which MkDocs does not take."""
    return re.sub(r"(?m)^```(\w+) (\S+)$", r"`\2`:\n\n```\1", markdown)
