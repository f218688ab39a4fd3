"""Finds the lines of a log in what a console has recorded."""

import gzip
import json
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from realmcheck.errors import BadFile

MAX_LINE = 65_536

_COLOUR = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_OBJECT = re.compile(r"""\{\s*["']""")
# What is left of an event that has lost its beginning, its end or its quotes.
_REMAINS = re.compile(
    r"""["']\s*[:\]}]|["']0[xX]|\{\s*$|(?:\]|\b(?:true|false|null)|\w)\s*\}$|\bevent["']?\s*[:=]\s*["']?[a-z_]+["']?\s*,"""
)


@dataclass
class Omissions:
    # Lines that are no part of the log, such as boot messages.
    messages: int = 0
    # The last line, if it ends in the middle of an event.
    cut_line: int | None = None


def stream_of(path: Path) -> IO[str]:
    """`-` is standard input."""
    if path.suffix == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig", errors="replace")
    piped = str(path) == "-"
    file = sys.stdin.fileno() if piped else path
    return open(file, encoding="utf-8-sig", errors="replace", closefd=not piped)


def objects_in(path: Path, stream: IO[str], omitted: Omissions) -> Iterator[tuple[int, str]]:
    """Each line's JSON, without its prefix. Whether that is sound is for the caller to say."""
    lines = _lines(path, stream)
    has_begun = False
    for number, text in lines:
        start = found.start() if (found := _OBJECT.search(text)) else len(text)
        if _REMAINS.search(text[:start]) and (has_begun or found):
            if text.endswith("{") and not next(lines, None):
                omitted.cut_line = number
                return
            raise BadFile(path, number, f"this has part of an event: {text[:start]!r:.80}")
        if not found:
            omitted.messages += 1
        elif has_begun and _is_cut(text[start:]) and not next(lines, None):
            omitted.cut_line = number
        else:
            has_begun = True
            yield number, text[start:]


def is_cut(error: json.JSONDecodeError) -> bool:
    """Whether the text is the beginning of some JSON."""
    rest = error.doc[error.pos :].rstrip()
    is_word = any(word.startswith(rest) for word in ("true", "false", "null", "-"))
    return is_word or error.msg.startswith("Unterminated")


def _is_cut(text: str) -> bool:
    if text.endswith("}"):
        return False
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return is_cut(error)
    except RecursionError:
        pass
    return False


def _lines(path: Path, stream: IO[str]) -> Iterator[tuple[int, str]]:
    try:
        for number, text in enumerate(iter(lambda: stream.readline(MAX_LINE + 2), ""), start=1):
            if len(text.rstrip("\n")) > MAX_LINE:
                raise BadFile(path, number, f"the line is longer than {MAX_LINE} characters")
            if '"\0l\0o\0g\0"' in text or '"\0e\0v\0e\0n\0t\0"' in text:
                raise BadFile(path, number, "this is not UTF-8 text; save the log as UTF-8")
            if plain := _COLOUR.sub("", text).strip():
                yield number, plain
    except (OSError, EOFError, zlib.error) as error:
        raise BadFile(path, None, f"it cannot be read to its end: {error}") from error
