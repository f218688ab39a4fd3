"""What the Host's pages hold, as far as lowering can be sure. It only saves writes."""

from realmcheck.designs.rmi.addresses import PAGE, pa_number
from realmcheck.formats.values import Record


class Buffers:
    def __init__(self, exit_offset: int) -> None:
        self._exit_offset = exit_offset
        self._words: dict[int, dict[int, int]] = {}
        # Any other page is zero where it has not been written.
        self._disturbed: set[int] = set()
        self._run_pages: set[int] = set()
        self._shared = False
        # Offsets at which a Realm may have stored, into whichever page of the Host's.
        self._stored_at: set[int] = set()

    def changes(self, page: int, offset: int, word: int) -> bool:
        """Notes a write, and says whether it may be needed."""
        words = self._words.setdefault(page, {})
        held = words.get(offset, None if page in self._disturbed else 0)
        words[offset] = word
        in_exit_record = page in self._run_pages and offset >= self._exit_offset
        return held != word or in_exit_record or offset in self._stored_at

    def follow(self, action: str, args: Record, result: Record) -> None:
        if "granule" in args and action != "HOST_READ":
            page = pa_number(args["granule"]) // PAGE * PAGE
            self._words.pop(page, None)
            self._disturbed.add(page)
        if result.get("runs") and "buffer" in args:
            self._run_pages.add(pa_number(args["buffer"]))
        self._shared |= action == "RTT_MAP_UNPROTECTED"
        if self._shared and action == "REALM_WRITE":
            self._stored_at.add(args["ipa"]["offset"])
