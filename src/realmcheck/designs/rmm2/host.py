"""A Host of RMI 2.0. It plays a plan, and donates, reclaims and continues as the firmware asks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from realmcheck.design.suite import Conversation
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmi.table import table_of
from realmcheck.designs.rmm2 import plans
from realmcheck.designs.rmm2.plans import ADDRESS_LIST, CONTINUE, DONATE, ENTRIES, ONE_DESCRIPTOR
from realmcheck.designs.rmm2.stock import Stock
from realmcheck.formats.log import Event, Header
from realmcheck.targets.arena import is_memory

# Beyond these, the judge says that the firmware makes no progress.
_MOST_CALLS, _MOST_BUSY = 1110, 8
_MOST_IN_DESCRIPTOR = 1023
_NO_HANDLE = 0xBAD


@dataclass
class Operation:
    command: Event = field(default_factory=lambda: Event(event="call", x=(0,)))
    handle: int = _NO_HANDLE
    # The call that it wants next; None once it has ended, or if it never began.
    due: int | None = None
    request: int = 0
    # The results of its last call, if that has returned.
    results: tuple[int, ...] = ()


class Host:
    def __init__(self, header: Header, conversation: Conversation, stock: Stock) -> None:
        self._header, self._table = header, table_of(header)
        self._talk, self._stock = conversation, stock
        self._statuses = self._table.codes["status"]
        self._slots: dict[int, Operation] = defaultdict(Operation)
        self._first_to_lend: list[int] = []
        self._reclaimed: list[int] = []
        self._list = 0
        # From a race on, the answers differ by schedule.
        self._is_blind = False

    def play(self, stimulus: Event) -> None:
        self._is_blind |= stimulus.event == "race"
        if stimulus.event == "agent" and stimulus.name in plans.DIRECTIVES:
            self._follow(str(stimulus.name), stimulus.x[0], stimulus.x[1:])
        elif stimulus.event == "call":
            self.complete(stimulus)
        else:
            self._talk.tell(stimulus)

    def complete(self, command: Event) -> tuple[int, ...]:
        """Sees a command through, to the top of its range if it has one. Gives the last results."""
        rest: Event | None = command
        while rest:
            operation = self._started(rest)
            self._until(operation, None)
            rest = self._rest_of(rest, operation.results)
        return operation.results

    def sweep(self) -> None:
        """What was reclaimed must really be the Host's again, and wiped."""
        for granule in self._reclaimed:
            self.complete(self._call("GRANULE_RANGE_UNDELEGATE", granule, granule + PAGE))
            self._read(granule, granule + PAGE - 8)

    def _follow(self, directive: str, slot: int, x: Sequence[int]) -> None:
        operation = self._slots[slot]
        match directive:
            case "start":
                self._slots[slot] = self._started(plans.event(event="call", cpu=0, x=tuple(x)))
            case "on":
                self._on(operation, x[0], *x[1:])
            case "on cpu":
                self._answer(
                    plans.event(event="call", cpu=x[0], x=(x[1], operation.handle, *x[2:]))
                )
            case "step" if operation.due is not None:
                self._step(operation)
            case "until":
                self._until(operation, x[0])
            case "finish":
                self._until(operation, None)
            case "lend":
                self._first_to_lend = list(x)
            case "offer" if operation.due == DONATE:
                self._offer(operation, plans.OFFERS[x[0]], x[1])
            case "dispose":
                self._dispose(plans.event(event="call", cpu=slot, x=tuple(x)))

    def _call(self, name: str, *arguments: int, cpu: int = 0) -> Event:
        return plans.call(self._table, name, *arguments, cpu=cpu)

    def _answer(self, call: Event, tries: int = _MOST_BUSY) -> tuple[int, ...]:
        if self._is_blind:
            self._talk.tell(call)
            return ()
        for _ in range(tries):
            before = len(self._talk.stimuli)
            if not (events := self._talk.ask(call)):  # A Realm runs there, or the trace is over.
                self._talk.take_back(before)
                if not self._talk.ask(plans.event(event="irq", cpu=call.cpu)):
                    self._is_blind = True
                    self._talk.take_back(before)
                    return self._answer(call)
                events = self._talk.ask(call)
            if not events or events[-1].event != "return":
                self._is_blind |= not events or events[-1].event != "realm"
                return ()
            if events[-1].x[0] != self._statuses["BUSY"]:
                break
        return tuple(map(events[-1].register, range(4)))

    def _started(self, command: Event) -> Operation:
        operation = Operation(command)
        self._note(operation, self._answer(command))
        if operation.due is not None:
            operation.handle = operation.results[1]
        return operation

    def _note(self, operation: Operation, results: tuple[int, ...]) -> None:
        operation.results, operation.due = results, None
        if results and results[0] & 0xFF == self._statuses["INCOMPLETE"]:
            operation.due, operation.request = self._table.extracted(results[0], "due"), results[2]
        elif results and not results[0] and self._name_of(operation.command) in plans.UNMAPS:
            command = operation.command
            if self._table.extracted(command.register(4), "form") == ADDRESS_LIST:
                self._read_list(command.register(5), results[3])

    def _name_of(self, command: Event) -> str | None:
        return self._table.command_name("host", command.x[0])

    def _rest_of(self, command: Event, results: tuple[int, ...]) -> Event | None:
        """The same command from where it has stopped. A list is not gone through again."""
        name, x = self._name_of(command), [command.register(n) for n in range(7)]
        at = 1 if name in plans.DELEGATIONS else 2 + (name == "RTT_DEV_MAP")
        if name not in (*plans.DELEGATIONS, *plans.MAPS, *plans.UNMAPS) or results[:1] != (0,):
            return None
        if not x[at] < results[1] < x[at + 1]:
            return None
        if name in plans.MAPS:
            flags, addresses = x[at + 2 : at + 4]
            left = plans.described(self._table, addresses)[(results[1] - x[at]) // PAGE :]
            level = 3 - self._table.extracted(addresses, "block_size")
            count, part = divmod(len(left), ENTRIES ** (3 - level))
            if self._table.extracted(flags, "form") != ONE_DESCRIPTOR or part or not count:
                return None
            x[at + 3] = plans.descriptor(self._table, left.start, count, level)
        x[at] = results[1]
        return plans.event(event="call", cpu=command.cpu, x=tuple(x[: len(command.x)]))

    def _dispose(self, destroy: Event) -> None:
        before = len(self._talk.stimuli)
        if not self._is_blind:
            # A Realm that the plan cannot destroy yet has to stay alive for the rest of it.
            self.complete(self._call("REALM_TERMINATE", destroy.register(1), cpu=destroy.cpu))
            operation = self._started(destroy)
            if self._is_blind or operation.due is not None or operation.results[:1] == (0,):
                self._until(operation, None)
                return
            self._talk.take_back(before)
        self.complete(destroy)

    # Operations

    def _until(self, operation: Operation, due: int | None) -> None:
        for _ in range(_MOST_CALLS):
            if operation.due in (None, due) or self._is_blind:
                return
            self._step(operation)

    def _step(self, operation: Operation) -> None:
        if operation.due == DONATE:
            self._offer(operation, "", 0)
        elif operation.due == CONTINUE:
            self._on(operation, self._table.commands["OP_CONTINUE"].id, 0)
        else:
            self._on(operation, self._table.commands["OP_MEM_RECLAIM"].id, self._page(), ENTRIES)
        if operation.due is not None and operation.results[:1] == (self._statuses["ERROR_INPUT"],):
            operation.due = None  # It refuses the very call that it has asked for.

    def _on(self, operation: Operation, function: int, *arguments: int) -> None:
        x = (function, operation.handle, *arguments)
        results = self._answer(plans.event(event="call", cpu=operation.command.cpu, x=x))
        name = self._table.command_name("host", function)
        goes_on = bool(results) and results[0] & 0xFF == self._statuses["INCOMPLETE"]
        if name == "OP_MEM_RECLAIM" and goes_on:
            for word in self._read_list(arguments[0], results[1]):
                granules = plans.described(self._table, word)[:ENTRIES]
                self._reclaimed += [each for each in granules if is_memory(self._header, each)]
        if goes_on or not results or (name == "OP_CONTINUE" and operation.due == CONTINUE):
            self._note(operation, results)
        else:
            operation.results = results

    def _page(self) -> int:
        self._list = self._list or self._stock.take(1).start
        return self._list

    def _read(self, *addresses: int) -> None:
        for address in addresses:
            self._talk.tell(plans.event(event="read", pa=address))

    def _read_list(self, first: int, count: int) -> list[int]:
        places = range(first // 8 * 8, first // PAGE * PAGE + PAGE, 8)[:count]
        answers = [self._talk.ask(plans.event(event="read", pa=place)) for place in places]
        return [events[0].value or 0 for events in answers if events]

    # Donations

    def _offer(self, operation: Operation, flaw: str, word: int) -> None:
        table, request, cpu = self._table, operation.request, operation.command.cpu
        size, count = (table.extracted(request, f"wanted_{part}") for part in ("size", "count"))
        is_contiguous = table.extracted(request, "wanted_contiguous")
        is_undelegated = table.extracted(request, "wanted_undelegated")
        count = min(count, _MOST_IN_DESCRIPTOR - 1) + (flaw == "one more") - (flaw == "one fewer")
        block = ENTRIES**size
        alignment = block * (1 << (count - 1).bit_length() if is_contiguous and count else 1)
        run = self._stock.take(max(count, 1) * block * (1 + (flaw == "scattered")), alignment)
        if not is_undelegated:
            self.complete(self._call("GRANULE_RANGE_DELEGATE", run.start, run.stop, cpu=cpu))
        starts = list(run[:: block * (1 + (flaw == "scattered"))][:count])
        if not is_contiguous:  # So that they are not adjacent in their order.
            starts = starts[count // 2 :] + starts[: count // 2]
        lent = self._first_to_lend[: len(starts)]
        if size == is_undelegated == 0 and (not is_contiguous or len(lent) == count):
            starts[: len(lent)] = lent
            del self._first_to_lend[: len(lent)]
        state = table.packed(undelegated=is_undelegated ^ (flaw == "other state"))
        words = [each | state for each in self._descriptors(starts, 3 - size, flaw, word)]
        place = word if flaw == "list at" else self._page() + 8 * (flaw == "length")
        for address, value in zip(range(place // 8 * 8, place + PAGE, 8), words, strict=False):
            if is_memory(self._header, address):
                self._talk.tell(plans.event(event="write", pa=address, value=value))
        length = word if flaw == "length" else len(words)
        self._on(operation, table.commands["OP_MEM_DONATE"].id, place, length)
        if place // PAGE == self._list // PAGE and place % 8 == 0:  # For the next list.
            for address in range(place, place + 8 * len(words), 8):
                self._talk.tell(plans.event(event="write", pa=address, value=0))

    def _descriptors(self, starts: list[int], level: int, flaw: str, word: int) -> list[int]:
        if starts and flaw in ("first is", "last is", "twice"):
            starts[0 if flaw == "first is" else -1] = starts[0] if flaw == "twice" else word
        runs: list[list[int]] = []
        for start in starts:
            is_next = runs and start == runs[-1][-1] + PAGE * ENTRIES ** (3 - level)
            if is_next and flaw != "one by one":
                runs[-1].append(start)
            else:
                runs.append([start])
        words = [plans.descriptor(self._table, run[0], len(run), level) for run in runs]
        if flaw == "as a block":
            return [plans.descriptor(self._table, (starts or [0])[0] | PAGE, 1, 2)]
        if flaw == "spare bits":
            return [each | self._table.packed(reserved=1) for each in words]
        return [part for each in words for part in (0, each)] if flaw == "with gaps" else words


def react(plan: Sequence[Event], header: Header, conversation: Conversation) -> None:
    host = Host(header, conversation, Stock(header, plan))
    for stimulus in plan:
        host.play(stimulus)
    host.sweep()
