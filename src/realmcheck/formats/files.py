"""Reading a user's file, with its name and line in every complaint."""

from pathlib import Path

from pydantic import ValidationError

from realmcheck.errors import BadFile


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadFile(path, None, error.strerror or str(error)) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadFile(path, line, "this is not UTF-8 text") from error


def first_problem(error: ValidationError) -> tuple[tuple[int | str, ...], str]:
    """The place and cause of what pydantic refused. A misspelt key explains a missing one."""
    problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    place = ".".join(map(str, problem["loc"]))
    cause = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        cause = "unknown key"
    elif problem["type"] != "missing":
        cause += f", but it is {problem['input']!r:.60}"
    return problem["loc"], f"{place}: {cause}" if place else cause
