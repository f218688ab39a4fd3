"""A deadline for every call to a target, where a timer would cost a thread each time."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator

_SECONDS_BETWEEN_LOOKS = 0.05


class Watchdog:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._alarm: tuple[float, Callable[[], None]] | None = None
        self._is_watching = False

    @contextlib.contextmanager
    def armed(self, seconds: float, give_up: Callable[[], None]) -> Iterator[None]:
        with self._lock:
            self._alarm = time.monotonic() + seconds, give_up
            if not self._is_watching:
                self._is_watching = True
                threading.Thread(target=self._watch, daemon=True).start()
        try:
            yield
        finally:
            with self._lock:
                self._alarm = None

    def _watch(self) -> None:
        """Ends when it finds nothing to watch."""
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            with self._lock:
                if self._alarm and time.monotonic() >= self._alarm[0]:
                    self._alarm[1]()
                    self._alarm = None
                if not self._alarm:
                    self._is_watching = False
                    return
