"""A booted image, which answers stimuli with events and can be put back as it was."""

import contextlib
import itertools
from collections import deque
from collections.abc import Iterator, Sequence

from realmcheck.errors import Undecided
from realmcheck.formats.log import GRANULE, REALM_STIMULI, Event, Header
from realmcheck.targets.image import host, rmi, survey
from realmcheck.targets.image.board import DRAM, Board, Stuck
from realmcheck.targets.image.debugger import Registers
from realmcheck.targets.image.host import SPARE_CPU, Command, Host, Outcome
from realmcheck.targets.image.realms import Realms

# As the kit has it.
_HANG_SECONDS = 3.0
_RESULTS = 17
_CALLS = ("call", "el3_call")


class Machine:
    header: Header

    def __init__(self, board: Board, payload: bytes, header: Header | None = None) -> None:
        """Without a header, the firmware is asked for it."""
        self._board = board
        try:
            with _watched(board):
                board.start()
                self._host = Host(board)
                self._host.boot(payload)
                self._clear_normal_world()
                board.save()
                self._realms = Realms(board)
                self.header = header or survey.header_of(self._host, board.console.text)
                self.reset()
        except (Stuck, survey.NoRmm) as failure:
            raise Undecided(self._why_no_boot(failure)) from failure
        board.patience = _HANG_SECONDS
        # The CPU of the stimulus that is under way.
        self.cpu = 0

    def _clear_normal_world(self) -> None:
        """Of the device tree and BL33, since a log's memory starts zeroed."""
        dram = self._board.dram
        pages = [at for start, end in dram.touched() for at in range(start, end, GRANULE)]
        pages = [at for at in pages if at < len(DRAM)]
        reads = self._host.run(0, [Command(host.READ, [DRAM.start + at]) for at in pages])
        for at, read in zip(pages, reads, strict=True):
            if not read.faulted:
                dram.erase(at, at + GRANULE)

    def _why_no_boot(self, failure: Exception) -> str:
        console = self._board.console
        if isinstance(failure, Stuck):
            what = str(failure)
            usual = "TF-A needs PLAT=qemu, ENABLE_RME=1 and QEMU_USE_GIC_DRIVER=QEMU_GICV3, "
            usual += "and the RMM must be built for that board and that TF-A"
        else:
            what, usual = "no RMM answers", "TF-A was built without ENABLE_RME=1"
        cause = console.cause_of_no_boot or usual
        return f"the image does not boot: {what}\nLikely cause: {cause}.\n{console.ending}"

    def reset(self) -> None:
        """Raises Stuck if only a new board will do."""
        with _watched(self._board):
            for cpu in self._realms.running:
                self._host.interrupt(cpu)
                if self._host.go_on(cpu, self._board.debugger.run(cpu)).level == 1:
                    raise Stuck("hang", "a Realm cannot be stopped")
            self._board.restore()
            self._board.debugger.watch_only([host.IDLE])
            self._host.run(SPARE_CPU, [Command(host.FORGET)])
        self._realms = Realms(self._board)
        self._board.console.clear()

    def answers(self, waiting: deque[Event]) -> Iterator[Event | None]:
        """Takes one stimulus or more, and gives None for one that does not fit its CPU."""
        first = waiting[0]
        if problem := self._objection(first):
            raise Undecided(problem)
        self.cpu = first.cpu
        with _watched(self._board):
            if not self._fits(first):
                waiting.popleft()
                yield None
            elif first.event in REALM_STIMULI:
                yield from self._in_realm(waiting.popleft())
            else:
                yield from self._in_host(waiting)
        self._board.console.clear()

    def _objection(self, stimulus: Event) -> str | None:
        kind, function = stimulus.event, rmi.function_of(stimulus.register(0))
        if kind not in self.header.recorded & {*REALM_STIMULI, *_CALLS, "read", "write"}:
            return f"this image takes no `{kind}`"
        if stimulus.cpu >= SPARE_CPU:
            return f"`cpu` is 0 to {SPARE_CPU - 1}"
        if kind == "el3_call" and (
            stimulus.world != "realm" or function not in rmi.BY_TEST_PAYLOAD
        ):
            return "an image's EL3 can be asked only to delegate or undelegate, by the Realm world"
        if kind == "write" and stimulus.pa not in DRAM:
            return f"{stimulus.pa:#x} is not the board's RAM, and may be a device"
        return None

    def _fits(self, stimulus: Event) -> bool:
        if stimulus.cpu in self._realms.running:
            return stimulus.event not in _CALLS
        return stimulus.event not in REALM_STIMULI

    def _batch(self, waiting: deque[Event]) -> tuple[int, list[Event]]:
        """The Host's next stimuli, as far as one CPU can take them without the driver."""
        cpu, batch = SPARE_CPU, []
        for stimulus in itertools.islice(waiting, host.MOST_COMMANDS):
            if (
                stimulus.event in REALM_STIMULI
                or self._objection(stimulus)
                or not self._fits(stimulus)
            ):
                break
            if stimulus.event in _CALLS:
                if cpu not in (SPARE_CPU, stimulus.cpu):
                    break
                cpu = stimulus.cpu
            batch.append(stimulus)
            if any(rmi.may_be(name, stimulus.register(0)) for name in ("REC_CREATE", "REC_ENTER")):
                break
        return cpu, batch

    def _in_host(self, waiting: deque[Event]) -> Iterator[Event]:
        cpu, batch = self._batch(waiting)
        self.cpu = cpu
        try:
            at = self._host.go_on(cpu, self._host.start(cpu, [_command(each) for each in batch]))
        except (Stuck, ConnectionError):
            yield from self._done(cpu, batch, waiting)
            raise
        yield from self._done(cpu, batch, waiting)
        if at.level == 1:
            done = len(self._host.outcomes(cpu))
            self._host.drop_after(cpu, done)
            self._realms.entered(cpu, batch[done].register(1))
            yield self._realms.stopped(cpu, at)
        elif len(self._host.outcomes(cpu)) < len(batch):
            raise Stuck("crash", "the Host took an exception in place of an answer")

    def _done(self, cpu: int, batch: Sequence[Event], waiting: deque[Event]) -> Iterator[Event]:
        """The events of what has ended, and the echo of a call that has not."""
        outcomes = self._host.outcomes(cpu)
        for stimulus, outcome in zip(batch, outcomes, strict=False):
            yield from _events(waiting.popleft(), outcome)
            if rmi.may_be("REC_CREATE", stimulus.register(0)) and not outcome.x[0]:
                self._realms.created(stimulus.register(2), stimulus.register(3))
        if len(outcomes) < len(batch) and waiting[0].event in _CALLS:
            yield waiting.popleft()

    def _in_realm(self, stimulus: Event) -> Iterator[Event]:
        cpu, debugger = stimulus.cpu, self._board.debugger
        at: Registers | None
        if stimulus.event == "irq":
            yield stimulus
            self._host.interrupt(cpu)
            at = debugger.run(cpu)
        else:
            echo, at = self._realms.perform(stimulus)
            yield echo
        if at is None:
            return
        if at.level != 1 and at.pc != host.IDLE:
            at = self._host.go_on(cpu, debugger.run(cpu))
        if at.level == 1:
            yield self._realms.stopped(cpu, at)
            return
        del self._realms.running[cpu]
        yield Event(event="return", cpu=cpu, x=self._host.outcomes(cpu)[-1].x[:_RESULTS])


def _command(stimulus: Event) -> Command:
    if stimulus.event == "call":
        return Command(host.CALL, stimulus.x)
    if stimulus.event == "el3_call":
        function = rmi.BY_TEST_PAYLOAD[rmi.function_of(stimulus.x[0])]
        return Command(host.CALL, (function, stimulus.register(1)))
    return Command(
        host.READ if stimulus.event == "read" else host.WRITE, (stimulus.pa, stimulus.value or 0)
    )


def _events(stimulus: Event, outcome: Outcome) -> list[Event]:
    if stimulus.event == "call":
        return [stimulus, Event(event="return", cpu=stimulus.cpu, x=outcome.x[:_RESULTS])]
    if stimulus.event == "el3_call":
        return [stimulus, Event(event="el3_return", cpu=stimulus.cpu, x=outcome.x[:1])]
    seen = {"fault": True} if outcome.faulted else {"value": outcome.x[1]}
    return [stimulus.model_copy(update=seen)]


@contextlib.contextmanager
def _watched(board: Board) -> Iterator[None]:
    try:
        yield
    except ConnectionError as error:
        board.listen()
        raise Stuck(
            "crash", board.console.last_words or "the board was reset or turned off"
        ) from error
