"""Shows on standard error what is running: live on a terminal, and a line now and then in a log."""

import contextlib
import re
import threading
import time
from collections.abc import Iterator
from typing import Self

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from realmcheck.engines.search import Progress

_SECONDS_BETWEEN_LOG_LINES = 15
_COUNT = re.compile(r"(\d+) of (\d+)$")
_BAR_WIDTH = 40


class Activity:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._started = time.monotonic()
        self._running: dict[str, str] = {}
        self._done = self._total = 0
        self._ended = threading.Event()
        self._display = contextlib.ExitStack()

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            live = Live(console=self._console, get_renderable=self._with_bars, transient=True)
            self._display.enter_context(live)
        else:
            threading.Thread(target=self._log, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._display.close()

    @contextlib.contextmanager
    def watch(self, name: str, total: int = 1) -> Iterator[Progress]:
        # A command may run one batch after another.
        self._done, self._total = 0 if self._done == self._total else self._done, total
        self._running[name] = ""
        try:
            yield lambda detail: self._running.update({name: detail})
        finally:
            self._running.pop(name, None)
            self._done += 1

    def _status(self) -> Text:
        running = [
            f"{name} ({detail})" if detail else name
            for name, detail in self._running.copy().items()
        ]
        elapsed = time.monotonic() - self._started
        return Text(
            f"{elapsed:.0f} s, {self._done} of {self._total} done; running {', '.join(running)}"
        )

    def _with_bars(self) -> RenderableType:
        counts = (_COUNT.search(detail) for detail in self._running.copy().values())
        bars = [ProgressBar(int(n[2]), int(n[1]), width=_BAR_WIDTH) for n in counts if n]
        return Group(self._status(), *bars[:1])

    def _log(self) -> None:
        while not self._ended.wait(_SECONDS_BETWEEN_LOG_LINES):
            self._console.print(self._status())
