"""How every command ends: one JSON object or text, and an exit status."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NoReturn

import typer
from rich.console import Console

from realmcheck.errors import BadInput, RealmcheckError
from realmcheck.formats.results import Result, exit_status
from realmcheck.formats.values import Record
from realmcheck.views.summary import print_results

INTERRUPTED = 130


def console() -> Console:
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def finish_json(status: int, results: Sequence[Result] = (), **further: object) -> NoReturn:
    listed: list[Record] = [result.model_dump(mode="json", exclude_none=True) for result in results]
    print(json.dumps({"ok": status == 0, "results": listed, **further}))
    raise typer.Exit(status)


def finish(
    results: list[Result], as_json: bool, *, every_story: bool = False, detail: bool = False
) -> NoReturn:
    if as_json:
        finish_json(exit_status(results), results)
    print_results(console(), results, every_story=every_story, detail=detail)
    raise typer.Exit(exit_status(results))


def require_writable(out: Path) -> None:
    """Before a long run, rather than when its results are due."""
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(
            f"cannot use {out} for results: {error.strerror}; choose another --out"
        ) from error


@contextlib.contextmanager
def errors_reported(as_json: bool) -> Iterator[None]:
    try:
        yield
    except (typer.Exit, BrokenPipeError):
        raise
    except RealmcheckError as error:
        _fail(error.exit_status, str(error), as_json)
    except OSError as error:
        _fail(BadInput.exit_status, f"{error.filename or 'the system'}: {error.strerror}", as_json)
    except KeyboardInterrupt:
        _fail(INTERRUPTED, "interrupted", as_json)
    except Exception as error:
        # Python's own status for this, 1, would read as a violation.
        _fail(3, f"internal error, so nothing is decided: {error!r}", as_json)


def _fail(status: int, message: str, as_json: bool) -> NoReturn:
    typer.echo(f"realmcheck: {message}", err=True)
    if as_json:
        finish_json(status, error=message)
    raise typer.Exit(status)
