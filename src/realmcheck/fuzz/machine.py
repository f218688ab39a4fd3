"""The Hypothesis state machine. Each move is a rule, and each run of it is an example."""

import contextlib
import hashlib
import sys
from collections.abc import Callable
from typing import NoReturn, TypeAlias
from unittest import mock

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.internal.conjecture.providers import HypothesisProvider
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from realmcheck import paths
from realmcheck.formats.log import Event, Header
from realmcheck.fuzz import host_moves, monitor_moves, realm_moves
from realmcheck.fuzz.building import NoRoom
from realmcheck.fuzz.dice import Dice
from realmcheck.fuzz.guide import Guide
from realmcheck.fuzz.script import Script

# Hypothesis bounds the bytes of one example, and would cut a longer one short.
MAX_MOVES = 200

# From its tenth example on, a run of Hypothesis mostly makes near copies. So there are many runs.
_EXAMPLES_PER_RUN = 9
_ODDS_OF_FOLDED_RAM = 16
_DRAWN = hypothesis.strategies.binary(min_size=11, max_size=11)

Move: TypeAlias = Callable[[Script], None]
# Takes the stimuli of an example, and says whether another is wanted.
Examiner: TypeAlias = Callable[[list[Event]], bool]


class _Ended(BaseException):
    """Hypothesis would take an Exception for a failing example, and run it again."""

    def __init__(self, error: Exception | None = None) -> None:
        self.error = error


def _as_rule(move: Move) -> Callable[..., None]:
    def step(machine: "_Firmware", drawn: bytes) -> None:
        machine.roll(drawn)
        machine.make(move)

    step.__name__ = move.__name__
    return rule(drawn=_DRAWN)(step)


class _Firmware(RuleBasedStateMachine):
    """The model follows each move as it is made. The target runs the example once it is whole."""

    def __init__(self, script: Script, examine: Examiner) -> None:
        super().__init__()
        self._script = script
        self._examine = examine
        self._handling = sys.exception()
        self._drawn = hashlib.sha512()
        self._idle = False

    def roll(self, drawn: bytes) -> None:
        """Hypothesis may repeat a draw, but the dice depend on all the earlier ones too."""
        self._drawn.update(drawn)
        self._script.dice = Dice(self._drawn.digest())

    def make(self, move: Move) -> None:
        if self._idle:
            return
        try:
            with contextlib.suppress(NoRoom):
                move(self._script)
        except Exception as error:
            raise _Ended(error) from error

    @initialize(drawn=_DRAWN)
    def begin(self, drawn: bytes) -> None:
        # Every run starts with the same example, of nothing but zeros.
        self._idle = not any(drawn)
        self.roll(drawn)
        if self._script.takes("call") and self._script.dice.one_in(_ODDS_OF_FOLDED_RAM):
            self.make(host_moves.fold_ram)

    def teardown(self) -> None:
        # Hypothesis also tears down an example that it has abandoned.
        if self._idle or sys.exception() is not self._handling:
            return
        if self._script.takes("call"):
            self.make(host_moves.take_everything_back)
        try:
            wanted = self._examine(self._script.stimuli)
        except Exception as error:
            raise _Ended(error) from error
        if not wanted:
            raise _Ended


def explore(header: Header, guide: Guide, seed: int, moves: int, examine: Examiner) -> None:
    """The examples depend on the header, the seed and `moves`, and not on what the target does."""
    possible: list[Move] = []
    if "call" in header.recorded:
        possible += [*host_moves.MOVES, *realm_moves.MOVES]
    if "el3_call" in header.recorded:
        possible += monitor_moves.MOVES
    machine = type("Firmware", (_Firmware,), {move.__name__: _as_rule(move) for move in possible})
    # Otherwise it leaves its caches in the user's folder.
    set_hypothesis_home_dir(paths.home() / "hypothesis")
    try:
        # Hypothesis mixes into its draws the constants of whichever modules are loaded, so another
        # process would get other examples from the same seed. It has no setting against that.
        with mock.patch.object(
            HypothesisProvider, "_maybe_draw_constant", lambda *_, **__: None, create=True
        ):
            _run_forever(lambda: machine(Script(header, guide), examine), seed, moves)
    except _Ended as ended:
        if ended.error:
            raise ended.error from None


def _run_forever(machine: Callable[[], _Firmware], seed: int, moves: int) -> NoReturn:
    settings = hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=_EXAMPLES_PER_RUN,
        stateful_step_count=moves + 1,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    run = 0
    while True:
        run += 1
        seeded = hypothesis.seed(f"{seed}/{run}")(machine)
        run_state_machine_as_test(seeded, settings=settings)  # type: ignore[arg-type]
