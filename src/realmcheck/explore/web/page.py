"""What the browser can ask of a session, and the HTML that it gets back."""

import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from realmcheck.design.catalogue import Model, shipped_models
from realmcheck.design.picture import variables
from realmcheck.errors import BadInput, RealmcheckError, not_among
from realmcheck.explore import files, hunting, stored
from realmcheck.explore.comparison.side_by_side import Comparison, compare, targets_for
from realmcheck.explore.history import Node
from realmcheck.explore.moves import Group, Move, by_actor, matching, told_apart, words_of
from realmcheck.explore.scope import Scope
from realmcheck.explore.search import Limits, search
from realmcheck.explore.session import Session, number_in
from realmcheck.explore.why import commands_of, why
from realmcheck.formats import itf
from realmcheck.formats.values import Record
from realmcheck.views.diagram import Diagram
from realmcheck.views.templating import render

_MOST_LISTED = 200
_MOST_OFFERED = 6
# These mean something only in the state that the page showed.
_POSITIONAL = ("step", "jump", "search", "hunt", "why", "switch", "set", "start", "replay")


class Shown(BaseModel):
    """The node that a page shows, and the end of its branch. The catalogue shows neither."""

    at: int | None = None
    end: int | None = None


class Request(Shown):
    verb: str
    argument: str = ""
    # Lets that page, and no other, watch and cancel it.
    ticket: str = ""
    model: str = ""
    # Of a file to load.
    text: str = ""
    steps: int = Limits.steps
    states: int = Limits.states
    seconds: int = Limits.seconds


@dataclass(frozen=True)
class Answer:
    text: str = ""
    is_error: bool = False
    # The verb of the form under which it is shown, if not at the top.
    beside: str = ""


class Page:
    """One request at a time. `progress_of` and `cancel` are for other threads."""

    def __init__(self, session: Session, target: str | None, *, shows_catalogue: bool) -> None:
        self._session = session
        self._target = target
        self._shows_catalogue = shows_catalogue
        own = [session.here.scope.model] if session.is_open else []
        self._models: dict[str, Model] = {
            m.name: m for m in [*own, *shipped_models().values(), *own]
        }
        self._comparison: Comparison | None = None
        self._offered: tuple[Scope, list[str]] | None = None
        self._asked: list[Move] = []
        self._ticket = ""
        self._progress = {"text": "", "cancellable": False}
        self._cancelled = threading.Event()
        self._verbs: dict[str, Callable[[Request], str | None]] = {
            "catalogue": lambda _: None,
            "open": lambda r: session.open(Scope.of(self._model(r.argument), {}, [])),
            "attack": self._attack,
            "load": self._load,
            "step": lambda r: session.take(number_in(r.argument, "a step")),
            "jump": lambda r: session.jump(number_in(r.argument, "a step")),
            "branch": lambda r: session.go(session.node(number_in(r.argument, "a branch"))),
            "start": lambda r: session.open(session.here.scope, number_in(r.argument, "a start")),
            "switch": self._switch,
            "set": lambda r: session.rescope(session.here.scope.with_settings(r.argument.split())),
            "search": self._search,
            "hunt": lambda r: hunting.hunt(session, r.seconds, self._report, self._cancelled),
            "why": self._why,
            "replay": self._replay,
        }

    def do(self, request: Request) -> str:
        self._ticket = request.ticket
        self._cancelled.clear()
        self._progress = {"text": "Asking the model …", "cancellable": False}
        self._comparison, self._asked = None, []
        beside = request.verb if request.verb in ("search", "hunt", "why") else ""
        try:
            if request.verb not in self._verbs:
                raise BadInput(not_among("request", request.verb, self._verbs))
            if request.verb in _POSITIONAL and not self._is_current(request):
                self._shows_catalogue, beside = False, ""
                raise BadInput("another page has moved this session on; this is where it is now")
            answer = Answer(self._verbs[request.verb](request) or "", beside=beside)
            self._shows_catalogue = request.verb == "catalogue"
        except RealmcheckError as error:
            answer = Answer(f"{str(error)[:1].upper()}{str(error)[1:]}", True, beside)
        return self.view(answer)

    def progress_of(self, ticket: str) -> Record:
        waiting = {"text": "Waiting for another page's request …", "cancellable": False}
        return self._progress if ticket == self._ticket else waiting

    def cancel(self, ticket: str) -> None:
        if ticket == self._ticket:
            self._cancelled.set()

    def _is_current(self, shown: Shown) -> bool:
        here = self._session.here
        return shown.at == here.number and shown.end in (None, here.line[-1].number)

    def _nodes(self, shown: Shown) -> tuple[Node, Node]:
        """Where that page is, and the end of its branch."""
        node = self._session.here if shown.at is None else self._session.node(shown.at)
        end = node.line[-1] if shown.end is None else self._session.node(shown.end)
        if node not in end.path:
            raise BadInput(f"node {node.number} is not on the branch that ends at {end.number}")
        return node, end

    def _model(self, name: str) -> Model:
        if name not in self._models:
            raise BadInput(not_among("model", name, self._models))
        return self._models[name]

    def _report(self, text: str) -> None:
        self._progress = {"text": f"Searching: {text}", "cancellable": True}

    def _attack(self, request: Request) -> str:
        model = self._model(request.model)
        return files.open_attack(
            self._session, model, request.argument, self._report, self._cancelled
        )

    def _load(self, request: Request) -> str:
        """The page sends the file itself, so that it cannot name one of this machine's."""
        scope = None if request.at is None else self._session.node(request.at).scope
        models = [*([scope.model] if scope else []), *self._models.values()]
        with tempfile.TemporaryDirectory(prefix="realmcheck-") as folder:
            path = Path(folder) / (
                "log.jsonl" if request.argument.endswith(".jsonl") else "trace.json"
            )
            path.write_text(request.text, encoding="utf-8", errors="replace")
            try:
                files.load(self._session, path, models, scope)
            except BadInput as error:
                problem = str(error).replace(str(path), f"file {request.argument}")
                raise BadInput(problem) from error
        return f"Loaded {request.argument}."

    def _switch(self, request: Request) -> str:
        scope, name = self._session.here.scope, request.argument
        on = name in scope.without
        outcome = self._session.rescope(scope.switched([name], on=on))
        return f"{name} is {'on' if on else 'off'}. {outcome}"

    def _search(self, request: Request) -> str:
        limits = Limits(request.steps, request.states, request.seconds)
        return search(self._session, request.argument, limits, self._report, self._cancelled)

    def _why(self, request: Request) -> str:
        lines = why(self._session, words_of(request.argument))
        self._asked = matching(self._session.moves(), words_of(request.argument))
        return "\n".join(lines)

    def _targets(self) -> list[str]:
        """Kept while the scope lasts, since it takes reading every firmware's source."""
        scope = self._session.here.scope
        if not self._offered or self._offered[0] != scope:
            self._offered = scope, [*filter(None, [self._target]), *targets_for(scope)]
        return self._offered[1]

    def _replay(self, request: Request) -> None:
        """The page chooses among targets, and cannot name a program to run."""
        if request.argument not in self._targets():
            raise BadInput(not_among("target", request.argument, self._targets()))
        self._progress = {
            "text": f"Building and running {request.argument} …",
            "cancellable": False,
        }
        self._comparison = compare(self._session.here, request.argument)

    def view(self, answer: Answer = Answer()) -> str:
        if self._shows_catalogue or not self._session.is_open:
            return self._catalogue(answer)
        node = self._session.here
        actors: dict[str, list[Group]] = {}
        commands, trouble = [], ""
        try:
            actors, commands = by_actor(self._session.moves()), commands_of(self._session)
        except RealmcheckError as error:
            trouble = f"The steps cannot be listed: {error}"
        line = node.line
        return render(
            "explorer.html",
            answer=Answer(trouble, True) if trouble and not answer.text else answer,
            node=node,
            place=node.place,
            last=line[-1].place,
            line_end=line[-1],
            diagram=files.diagram_of(line).svg(embedded=True),
            overlap=node.overlap and Diagram("the log", [], 0, node.overlap).svg(embedded=True),
            picture=node.picture,
            comparison=self._comparison,
            limits=vars(Limits()),
            commands=commands,
            asked=told_apart(self._asked)[:_MOST_OFFERED],
            branches=self._session.branches,
            targets=self._targets(),
            actors=actors,
            trouble=trouble,
            told_apart=told_apart,
        )

    def _catalogue(self, answer: Answer) -> str:
        catalogue = [(model, files.attacks_of(model)) for model in self._models.values()]
        featured = [(m.name, m.manifest.featured) for m, _ in catalogue if m.manifest.featured]
        return render(
            "catalogue.html",
            answer=answer,
            catalogue=catalogue,
            featured=featured[-1] if featured else None,
            current=self._session.here if self._session.is_open else None,
            has_steps=any(not node.is_set_up for node in self._session.nodes),
        )

    def moves_of(self, shown: Shown, actor: str, command: str) -> str:
        groups = by_actor(self._session.moves(self._nodes(shown)[0])).get(actor, [])
        moves = [move for group in groups if group.command == command for move in group.moves]
        return render("moves.html", told=told_apart(moves), most=_MOST_LISTED)

    def variables(self, shown: Shown) -> str:
        node = self._nodes(shown)[0]
        before = node.parent.step.state if node.parent else None
        return render("variables.html", trees=variables(node.step.state, before))

    def exploration(self, shown: Shown) -> str:
        return itf.text_of(stored.whole(self._session.nodes, *self._nodes(shown), "explored"))

    def diagram(self, shown: Shown) -> str:
        return files.diagram_of(self._nodes(shown)[1].path).svg()
