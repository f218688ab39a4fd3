"""Which deep states a firmware reached, as shown by a log that the judge has allowed."""

from collections.abc import Iterable

from realmcheck.formats.interface import Interface
from realmcheck.formats.log import ANSWERS, Event

DEEP_STATES = {
    "running_rec": "a running REC",
    "two_running_recs": "two RECs running at once",
    "two_realms": "two Realms",
    "two_realms_running": "two Realms running at once",
    "folded_block": "a folded block",
    "folded_ram": "a folded block of RAM",
    "ripas_changed": "a RIPAS change that a Realm asked for",
    "psci_completed": "a completed PSCI request",
    "realm_destroyed": "a Realm destroyed after it ran",
}

_SHOWN_BY_SUCCESS = {"RTT_SET_RIPAS": "ripas_changed", "PSCI_COMPLETE": "psci_completed"}


class _Watcher:
    def __init__(self, table: Interface) -> None:
        self.reached: set[str] = set()
        self._codes = table.codes
        self._realms: set[int] = set()
        self._have_run: set[int] = set()
        self._realm_of_rec: dict[int, int] = {}
        self._realm_on_cpu: dict[int, int] = {}
        # The RD and IPA of the last call, if it folded a table.
        self._folded: tuple[int, ...] = ()

    def entered(self, cpu: int, rec: int) -> None:
        self._realm_on_cpu[cpu] = self._realm_of_rec[rec]
        self._have_run.add(self._realm_of_rec[rec])
        self._note("running_rec", True)
        self._note("two_running_recs", len(self._realm_on_cpu) > 1)
        self._note("two_realms_running", len(set(self._realm_on_cpu.values())) > 1)

    def exited(self, cpu: int) -> None:
        self._realm_on_cpu.pop(cpu, None)

    def succeeded(self, name: str, call: Event, answer: Event) -> None:
        rd, rd_and_ipa = call.register(1), call.x[1:3]
        if name == "REALM_CREATE":
            self._realms.add(rd)
            self._note("two_realms", len(self._realms) > 1)
        elif name == "REALM_DESTROY":
            self._note("realm_destroyed", rd in self._have_run)
            self._realms.discard(rd)
            self._have_run.discard(rd)
        elif name == "REC_CREATE":
            self._realm_of_rec[call.register(2)] = rd
        elif name == "RTT_READ_ENTRY" and rd_and_ipa == self._folded:
            block = answer.register(2) == self._codes["hipas"]["ASSIGNED"]
            self._note("folded_block", block)
            self._note("folded_ram", block and answer.register(4) == self._codes["ripas"]["RAM"])
        elif name in _SHOWN_BY_SUCCESS:
            self._note(_SHOWN_BY_SUCCESS[name], True)
        self._folded = rd_and_ipa if name == "RTT_FOLD" else ()

    def _note(self, state: str, holds: bool) -> None:
        if holds:
            self.reached.add(state)


def deep_states_in(table: Interface, events: Iterable[Event]) -> set[str]:
    """No calls overlap in the log, except that the Host goes on while Realms run."""
    watcher = _Watcher(table)
    call: Event | None = None
    for event in events:
        if call and event.event == "realm":
            watcher.entered(event.cpu, call.register(1))
        elif call and event.event == "return" and event.x[0] == 0:
            watcher.succeeded(table.command_name("host", call.x[0]) or "", call, event)
        elif not call and event.event == "return":
            watcher.exited(event.cpu)
        if event.event == "call" or event.event in ANSWERS:
            call = event if event.event == "call" else None
    return watcher.reached
