"""The terminal's commands. A docstring's first line is the usage, and the rest the help."""

import inspect
import itertools
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from realmcheck.design.catalogue import Model
from realmcheck.design.picture import variables
from realmcheck.errors import BadInput, not_among
from realmcheck.explore import files, hunting
from realmcheck.explore.comparison.side_by_side import compare, targets_for
from realmcheck.explore.moves import matching, words_of
from realmcheck.explore.search import Limits, search
from realmcheck.explore.session import Session, number_in
from realmcheck.explore.terminal import text
from realmcheck.explore.why import commands_of, why
from realmcheck.formats import itf
from realmcheck.targets.builds import DEFAULT_TARGET
from realmcheck.views.progress import Activity
from realmcheck.views.summary import bound_text

Lines: TypeAlias = Iterator[str]

QUIT = "quit"
_ALIASES = {
    "exit": QUIT,
    "back": "undo",
    "redo": "next",
    "goto": "jump",
    "?": "help",
    "show": "state",
}
_LIMIT = re.compile(r"--(\w+)[ =]\s*(\S*)\s*")
_MOST_LISTED = 40


class Commands:
    def __init__(self, session: Session, out: Path, target: str | None) -> None:
        self._session = session
        self._out = out
        self._target = target
        self.has_quit = False
        self.table: dict[str, Callable[[str], Lines]] = {
            name.removeprefix("do_"): getattr(self, name)
            for name in vars(Commands)
            if name.startswith("do_")
        }

    @property
    def _model(self) -> Model:
        return self._session.here.scope.model

    def run(self, line: str) -> Lines:
        name, _, rest = line.strip().replace("\t", " ").partition(" ")
        name = _ALIASES.get(name, name)
        if not name or name.startswith("#"):
            return iter(())
        if name in self.table:
            return self.table[name](rest.strip())
        if name.isdecimal() or words_of(line)[0].upper() in map(
            str.upper, commands_of(self._session)
        ):
            return self.do_step(line)
        raise BadInput(not_among("command", name, self.table))

    def completions(self, words: list[str]) -> Iterable[str]:
        """What may follow these words."""
        node, first = self._session.here, words[0] if words else None
        if first is None:
            return [*self.table, *commands_of(self._session)]
        asked = words[1:] if first in ("step", "steps", "why") else words
        if asked and asked[0] not in self.table:
            given = {word.partition("=")[0] for word in asked}
            moves = matching(self._session.moves(), asked)
            pairs = (pair for move in moves for pair in move.arguments.items())
            return sorted({f"{k}={v.replace(' ', '')}" for k, v in pairs if k not in given})
        safeguards = self._model.manifest.safeguards
        choices: dict[str, Iterable[str]] = {
            "help": self.table,
            "with": node.scope.without,
            "without": [name for name in safeguards if name not in node.scope.without],
            "search": [*node.scope.invariants, *(f"--{name}" for name in vars(Limits()))],
            "set": [f"{name}=" for name in node.scope.bounds],
            "attack": [row.name for row in files.attacks_of(self._model)],
            "replay": targets_for(node.scope),
            "variables": node.step.state,
        }
        return choices.get(first, [] if asked else commands_of(self._session))

    def welcome(self) -> Lines:
        node, manifest = self._session.here, self._model.manifest
        yield text.wrapped("", ": ".join(filter(None, [manifest.name, manifest.summary])))
        yield from (text.wrapped("Left out: ", f"{step}.") for step in node.scope.about["left_out"])
        yield from (
            line
            for each in node.path[:-1]
            if each.place > 0
            for line in text.event(each, in_passing=True)
        )
        yield from self.arrival(with_state=True)
        if (count := self._session.count_starts()) > 1:
            yield f"There are {count} initial states, which `start NUMBER` goes to."
        yield "A step's number takes it. `help` lists the commands, and `attack` the attacks."

    def arrival(self, *, with_state: bool = False) -> Lines:
        node = self._session.here
        yield from text.event(node)
        yield from text.state(node) if with_state else ()
        yield text.status(node)
        yield from text.overview(self._session.moves())

    def do_help(self, name: str) -> Lines:
        """help [COMMAND]
        Lists the commands, or tells more of one."""
        name = _ALIASES.get(name, name)
        if name and name not in self.table:
            raise BadInput(not_among("command", name, self.table))
        for each in [name] if name else self.table:
            usage, summary, *more = str(inspect.getdoc(self.table[each])).splitlines()
            yield from [usage, summary, *more] if name else [text.wrapped(f"{usage:36}", summary)]

    def do_state(self, _: str) -> Lines:
        """state
        Shows the state, with * on what the last step changed."""
        yield from self.arrival(with_state=True)

    def do_variables(self, name: str) -> Lines:
        """variables [NAME]
        Shows the model's own variables, which a predicate can name."""
        node = self._session.here
        state = node.step.state
        if name and name not in state:
            raise BadInput(not_among("variable", name, state))
        before = node.parent.step.state if node.parent else None
        yield from text.trees(variables({name: state[name]} if name else state, before))

    def do_invariants(self, _: str) -> Lines:
        """invariants
        Says of each invariant whether it holds here."""
        broken, judged = self._session.here.broken, self._session.here.scope.invariants
        for name, invariant in self._model.manifest.invariants.items():
            status = "unjudged"
            if broken is not None and name in judged:
                status = "BROKEN" if name in broken else "holds"
            lead = f"{'temporal' if invariant.temporal else status:10}"
            yield text.wrapped(lead, f"{name}: {invariant.statement}")

    def do_steps(self, words: str) -> Lines:
        """steps [COMMAND [NAME=VALUE]...]
        Lists the enabled steps by actor, or all those of a command."""
        moves = self._session.moves()
        if not words:
            yield from text.overview(moves)
        elif found := matching(moves, words_of(words)):
            yield from text.listing(found)
        else:
            yield from why(self._session, words_of(words))

    def do_step(self, words: str) -> Lines:
        """step NUMBER|COMMAND [NAME=VALUE]...
        Takes a step. After `undo`, another step starts a branch.
        The word `step` may be left out. So may arguments, if only one step has an effect."""
        if not words:
            raise BadInput("say which step, by its number or its command; `steps` lists them")
        if words.strip().isdecimal():
            self._session.take(number_in(words, "a step"))
        else:
            found = matching(self._session.moves(), words_of(words))
            found = [move for move in found if move.changes_state and not move.failed] or found
            if not found:
                raise BadInput(
                    "\n".join(["there is no such step here.", *why(self._session, words_of(words))])
                )
            if len(found) > 1:
                listed = itertools.islice(text.listing(found), _MOST_LISTED)
                lead = f"{len(found)} steps fit; give a number, or more arguments:"
                raise BadInput("\n".join([lead, *listed]))
            self._session.take(found[0].number)
        yield from self.arrival()

    def do_why(self, words: str) -> Lines:
        """why COMMAND [NAME=VALUE]...
        Says which failure conditions would refuse it, or why it is not enabled."""
        yield from (text.wrapped("", line) for line in why(self._session, words_of(words)))

    def do_undo(self, count: str) -> Lines:
        """undo [COUNT]
        Goes back. Nothing is forgotten."""
        yield from self.do_jump(str(self._session.here.place - number_in(count or "1", "a count")))

    def do_next(self, count: str) -> Lines:
        """next [COUNT]
        Goes forward along the current branch."""
        yield from self.do_jump(str(self._session.here.place + number_in(count or "1", "a count")))

    def do_jump(self, place: str) -> Lines:
        """jump STEP|end
        Goes to a step of the current branch. 0 is the end of set-up."""
        end = self._session.here.line[-1].place
        self._session.jump(end if place == "end" else number_in(place, "a step"))
        yield from self.arrival()

    def do_trace(self, _: str) -> Lines:
        """trace
        Tells the current branch, with > at the current step."""
        here = self._session.here
        for node in here.line:
            if node.place >= min(here.place, 0):
                yield from text.event(
                    node, ">" if node is here else " ", in_passing=node is not here
                )

    def do_branches(self, _: str) -> Lines:
        """branches
        Lists every branch that has been tried."""
        current = self._session.here.line[-1]
        for number, end in enumerate(self._session.branches, start=1):
            yield text.wrapped(f"{'>' if end is current else ' '}{number:3}  ", end.summary)

    def do_branch(self, number: str) -> Lines:
        """branch NUMBER
        Goes to the end of a branch."""
        self._session.go_to_branch(number_in(number, "a branch"))
        yield from self.arrival()

    def do_start(self, number: str) -> Lines:
        """start [NUMBER]
        Begins a branch at an initial state, after its set-up."""
        self._session.open(self._session.here.scope, number_in(number or "1", "an initial state"))
        yield from self.arrival(with_state=True)

    def do_search(self, words: str) -> Lines:
        """search [INVARIANT|PREDICATE]
        Goes by a shortest way to a violation, or to where a TLA+ predicate is true.
        Limits come first: search --steps 8 --states 100000 --seconds 60 PREDICATE
        Ctrl-C cancels it."""
        limits = {}
        while option := _LIMIT.match(words):
            if option[1] not in vars(Limits()):
                raise BadInput(not_among("limit", option[1], vars(Limits())))
            limits[option[1]], words = number_in(option[2], f"--{option[1]}"), words[option.end() :]
        origin = self._session.here
        with Activity() as activity, activity.watch("search") as progress:
            outcome = search(self._session, words, Limits(**limits), progress, threading.Event())
        yield text.wrapped("", outcome)
        if way := self._session.here.path[len(origin.path) :]:
            yield from (line for node in way[:-1] for line in text.event(node, in_passing=True))
            yield from self.arrival()

    def do_hunt(self, seconds: str) -> Lines:
        """hunt [SECONDS]
        Searches the model deep, with these safeguards off, and goes to any flaw that it finds.
        It starts from the model's own wide bounds, not from here. Ctrl-C cancels it."""
        limit = number_in(seconds, "a time") if seconds else hunting.SECONDS
        origin = self._session.here
        with Activity() as activity, activity.watch("hunt") as progress:
            outcome = hunting.hunt(self._session, limit, progress, threading.Event())
        yield text.wrapped("", outcome)
        yield from () if self._session.here is origin else self.do_trace("")

    def do_safeguards(self, _: str) -> Lines:
        """safeguards
        Lists the safeguards, and which are off."""
        for name, meaning in self._model.manifest.safeguards.items():
            is_off = name in self._session.here.scope.without
            yield text.wrapped("OFF  " if is_off else "on   ", f"{name}: {meaning}")

    def do_without(self, names: str) -> Lines:
        """without SAFEGUARD...
        Switches safeguards off, and takes the same steps again."""
        yield from self._switch(names, on=False)

    def do_with(self, names: str) -> Lines:
        """with SAFEGUARD...
        Switches them on, and takes the same steps again."""
        yield from self._switch(names, on=True)

    def _switch(self, names: str, *, on: bool) -> Lines:
        if not names:
            raise BadInput("say which safeguard; `safeguards` lists them")
        scope = self._session.here.scope.switched(names.split(), on=on)
        outcome = self._session.rescope(scope)
        yield text.wrapped("", f"Off: {', '.join(scope.without) or 'none'}. {outcome}")
        yield from self.arrival()

    def do_set(self, settings: str) -> Lines:
        """set [NAME=VALUE]...
        Shows the bounds, or changes them. NAME=all is the model's default."""
        scope = self._session.here.scope
        if settings:
            yield self._session.rescope(scope.with_settings(settings.split())) or "Set."
            yield from self.arrival()
            return
        for name, value in scope.bounds.items():
            shown = ", ".join(map(str, value)) if isinstance(value, list) else bound_text(value)
            yield text.wrapped(f"{name:15}", shown)

    def do_attack(self, name: str) -> Lines:
        """attack [NAME]
        Lists the model's attacks, or goes to the start of one."""
        if not name:
            meanings = self._model.manifest.safeguards
            for row in files.attacks_of(self._model):
                left_out = "; ".join(meanings[each] for each in row.check.without)
                yield text.wrapped(f"{row.name:34}", f"left out: {left_out}")
            return
        with Activity() as activity, activity.watch(name) as progress:
            outcome = files.open_attack(
                self._session, self._model, name, progress, threading.Event()
            )
        yield from self.do_trace("")
        yield f"{outcome} `next` and `jump` move along the branch."

    def do_load(self, file: str) -> Lines:
        """load FILE
        Loads a trace, a saved exploration, or a firmware's log."""
        if not file:
            raise BadInput("say which file to load")
        yield files.load(
            self._session, Path(file).expanduser(), [self._model], self._session.here.scope
        )
        yield from self.do_trace("")
        yield text.status(self._session.here)

    def do_save(self, file: str) -> Lines:
        """save [FILE]
        Saves every branch and the position, or as *.svg a diagram of this branch."""
        names = (
            self._out / "explored" / f"{self._model.name}-{n}{itf.SUFFIX}"
            for n in itertools.count(1)
        )
        path = Path(file).expanduser() if file else next(p for p in names if not p.exists())
        yield f"Saved {files.save(self._session, path)}"

    def do_replay(self, target: str) -> Lines:
        """replay [TARGET]
        Runs the steps up to here on a firmware, and shows both side by side."""
        node = self._session.here
        name = target or self._target or next(iter(targets_for(node.scope)), DEFAULT_TARGET)
        yield from text.side_by_side(compare(node, name))

    def do_quit(self, _: str) -> Lines:
        """quit
        Ends the session, as the end of input does."""
        self.has_quit = True
        yield from ()
