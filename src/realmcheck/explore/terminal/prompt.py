"""The prompt, and commands from a script."""

import contextlib
import os
import re
import sys
from collections.abc import Iterable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from realmcheck import paths
from realmcheck.errors import RealmcheckError, Undecided
from realmcheck.explore.session import Session
from realmcheck.explore.terminal.commands import Commands

# A loaded file must not be able to steer the terminal.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class _Completer(Completer):
    def __init__(self, commands: Commands) -> None:
        self._commands = commands

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        *words, begun = re.split(r"\s+", document.text_before_cursor.lstrip())
        if words[:1] in (["load"], ["save"]):
            yield from PathCompleter(expanduser=True).get_completions(Document(begun), event)
            return
        with contextlib.suppress(RealmcheckError):
            choices = list(self._commands.completions(words))
            fitting = [choice for choice in choices if choice.startswith(begun)]
            for choice in fitting or [c for c in choices if c.lower().startswith(begun.lower())]:
                yield Completion(choice, -len(begun))


def _printable(line: str) -> str:
    return (
        _CONTROL_CHARACTERS.sub("?", line)
        .encode(sys.stdout.encoding, "replace")
        .decode(sys.stdout.encoding)
    )


def tell(lines: Iterable[str]) -> int:
    """Gives the exit status that an error in making the lines stands for."""
    try:
        for line in lines:
            print(_printable(line), flush=True)
    except RealmcheckError as error:
        print(_printable(f"realmcheck: {error}"), file=sys.stderr, flush=True)
        return error.exit_status
    except BrokenPipeError:
        raise
    except Exception as error:
        # The session goes on, so that the work so far can be saved.
        print(_printable(f"realmcheck: internal error: {error!r}"), file=sys.stderr, flush=True)
        return Undecided.exit_status
    return 0


def _answer(commands: Commands, line: str) -> Iterator[str]:
    yield from commands.run(line)


def _prompt(session: Session) -> str:
    return f"{session.here.scope.model.name} {session.here.place}> "


def run_script(session: Session, commands: Commands) -> int:
    """It goes on after a command fails, so that a later `save` still runs."""
    status = 0
    for raw in sys.stdin.buffer:
        line = raw.decode(errors="replace").strip()
        tell([_prompt(session) + line])
        failure = tell(_answer(commands, line))
        status = status or failure
        if commands.has_quit:
            break
    return status


def _history() -> History:
    with contextlib.suppress(OSError):
        paths.home().mkdir(parents=True, exist_ok=True)
    is_kept = os.access(paths.home(), os.W_OK)
    return FileHistory(paths.home() / "explore-history") if is_kept else InMemoryHistory()


def run_prompt(session: Session, commands: Commands) -> None:
    prompt: PromptSession[str] = PromptSession(
        history=_history(), completer=_Completer(commands), complete_while_typing=False
    )
    while not commands.has_quit:
        try:
            tell(_answer(commands, prompt.prompt(_prompt(session))))
        except EOFError:
            break
        except KeyboardInterrupt:
            print("Cancelled. `quit` or Ctrl-D ends the session.")
