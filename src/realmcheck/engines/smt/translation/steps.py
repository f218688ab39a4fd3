"""Takes an action apart into its cases, as TLC does to find the next states."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from realmcheck.engines.smt.symbolic import scope
from realmcheck.engines.smt.symbolic.sets import Set, as_set
from realmcheck.engines.smt.symbolic.terms import (
    Scalar,
    Term,
    Untranslatable,
    all_of,
    any_of,
    cases_of,
    conjuncts,
    eq,
    implies,
    not_,
    noted,
)
from realmcheck.engines.smt.symbolic.values import Symbolic
from realmcheck.engines.smt.translation.evaluator import (
    Closure,
    Context,
    Evaluator,
    Frame,
    Lazy,
    Refusal,
    given,
    with_value,
)
from realmcheck.engines.smt.translation.tree import CONJUNCTIONS, DISJUNCTIONS, Node

MOST_CASES = 20_000


@dataclass(frozen=True)
class Case:
    # The action that it announces: a string, or a term for one.
    action: Scalar
    guards: Sequence[Scalar]
    # That all of it is defined.
    needs: Scalar
    # None if it is no step.
    state: dict[str, Symbolic] | None
    asked: frozenset[str]
    # The variables whose present values it has used.
    read: frozenset[str]
    # The strings by which it was taken separately.
    variant: Sequence[str] = ()

    @property
    def actions(self) -> list[str]:
        return [name for name in cases_of(self.action) if isinstance(name, str)]

    @property
    def name(self) -> str:
        action = " or ".join(self.actions) or "a step"
        return f"{action} ({', '.join(self.variant)})" if self.variant else action


class _Blocked(Exception):
    """A guard is false."""


class _Reading:
    """One way through an action. It is read from the top, so that no two ways share a value."""

    def __init__(
        self,
        evaluator: Evaluator,
        state: dict[str, Symbolic] | None,
        choices: list[int],
        skipped: Collection[str],
    ) -> None:
        self._evaluator, self._choices, self._skipped = evaluator, choices, skipped
        self._is_initial = state is None
        self.frame = Frame({name: given(value) for name, value in (state or {}).items()})
        self.frame.fork = self._fork
        self.assigned = self.frame.now if self._is_initial else self.frame.next
        self.guards: list[Scalar] = []
        self.needs: list[Scalar] = []
        # How many alternatives there were at each choice.
        self.widths: list[int] = []
        self._decided: dict[Scalar, bool] = {}

    def _choose(self, width: int) -> int:
        if width == 0:
            raise _Blocked
        turn = len(self.widths)
        self.widths.append(width)
        choice = self._choices[turn] if turn < len(self._choices) else 0
        if choice:
            self.needs.clear()  # The first alternative has them.
        return choice

    def _fork(self, term: Term, values: Sequence[Scalar]) -> Scalar:
        known = {part for guard in self.guards for part in conjuncts(guard)}
        if certain := [each for each in values if known >= {*conjuncts(eq(term, each))}]:
            values = certain
        elif {*values} != {True, False} or term.sort != "Bool":
            # Here, since the guard that follows would make it true.
            is_covered = noted(any_of(eq(term, each) for each in values), scope.current.place)
            self.needs.append(implies(all_of(self.guards), is_covered))
        value = self.frame.settled[term] = values[self._choose(len(values))]
        self.guards.append(eq(term, value))
        if term.sort == "Bool" and isinstance(opposite := not_(term), Term):
            self.frame.settled[opposite] = not value
        return value

    def evaluated(self, lazy: Lazy) -> Symbolic:
        value, needs = scope.collected(lazy.value)
        self.needs.append(implies(all_of(self.guards), needs))
        if value is None:
            raise _Blocked
        return value

    def _truth(self, node: Node, context: Context) -> Scalar:
        claim: Scalar = self.evaluated(Lazy(lambda: self._evaluator.truth(node, context)))
        return claim

    def _require(self, claim: Scalar) -> None:
        if claim is False:
            raise _Blocked
        self.guards.append(claim)

    def _acts(self, node: Node, context: Context) -> bool:
        for kind, name in self._evaluator.mentions.of(node):
            if kind == "builtin":
                return True
            if kind == "variable" and self._is_initial and name not in self.assigned:
                return True
            operand = context.names.get(name) if kind == "bound" else None
            if isinstance(operand, Closure) and self._acts(operand.body, operand.context):
                return True
        return False

    def follow(self, node: Node, context: Context) -> None:
        try:
            if not (self._acts(node, context) and self._took_apart(node, context)):
                self._require(self._truth(node, context))
        except Untranslatable as error:
            raise Refusal(node.place, str(error)) from None

    def _took_apart(self, node: Node, context: Context) -> bool:
        operands = node.operands
        if node.kind == "let":
            self.follow(operands[0], self._evaluator.inside_let(node, context))
        elif opened := self._opened(node, context):
            self.follow(*opened)
        elif node.applies(*CONJUNCTIONS):
            for part in operands:
                self.follow(part, context)
        elif node.applies(*DISJUNCTIONS):
            self.follow(operands[self._choose(len(operands))], context)
        elif node.applies("$IfThenElse"):
            self.follow(
                operands[1 if self._branches(operands[0], operands[1], context) else 2], context
            )
        elif node.applies("=>"):
            if self._branches(operands[0], operands[1], context):
                self.follow(operands[1], context)
        elif node.applies("$Case"):
            arms = (arm.operands for arm in operands)
            if arm := next((arm for arm in arms if self._branches(arm[0], arm[1], context)), None):
                self.follow(arm[1], context)
            else:
                scope.current.place = node.place
                self.evaluated(Lazy(lambda: scope.need(False)))
        elif node.applies("$BoundedExists"):
            domains = self.evaluated(Lazy(lambda: self._evaluator.domains(node.binders, context)))
            for names, domain in domains:
                context = with_value(context, names, self._member_of(domain))
            self.follow(operands[0], context)
        elif node.applies("UNCHANGED"):
            self._keep(operands[0], context)
        elif node.applies("=", "\\in") and (name := self._unassigned(operands[0], context)):
            value = Lazy(lambda: self._evaluator.value(operands[1], context))
            is_choice = node.name == "\\in"
            chosen = given(self._member_of(as_set(self.evaluated(value)))) if is_choice else value
            self.assigned[name] = chosen
        else:
            return False
        return True

    def _opened(self, node: Node, context: Context) -> tuple[Node, Context] | None:
        """What a name stands for."""
        if node.kind in ("definition", "bound"):
            meaning = self._evaluator.meaning(node, context)
            if isinstance(meaning, Closure):
                return meaning.body, self._evaluator.inside(meaning, node, context)
        return None

    def _branches(self, condition: Node, then: Node, context: Context) -> bool:
        claim = self._truth(condition, context)
        if not isinstance(claim, Term):
            return bool(claim)
        if claim not in self._decided:
            holds = self._decided[claim] = self._choose(2) == 0
            # "Unless nothing changes": that something does would only distract the solver.
            is_shortcut = claim.quantifies and condition.applies("=") and then.applies("UNCHANGED")
            self.guards += [claim] if holds else [] if is_shortcut else [not_(claim)]
        return self._decided[claim]

    def _member_of(self, domain: Set) -> Symbolic:
        members = domain.listed()
        if members is not None and all(c is True and type(v) is str for c, v in members):
            names = [name for _, name in members if name not in self._skipped]
            return names[self._choose(len(names))]
        is_member, value = self.evaluated(Lazy(lambda: domain.picked([])))
        self._require(is_member)
        return value

    def _unassigned(self, node: Node, context: Context) -> str | None:
        if opened := self._opened(node, context):
            return self._unassigned(*opened)
        if node.applies("'"):
            return self._unassigned(node.operands[0], replace(context, is_primed=True))
        is_target = node.kind == "variable" and context.is_primed != self._is_initial
        return node.name if is_target and node.name not in self.assigned else None

    def _keep(self, node: Node, context: Context) -> None:
        if opened := self._opened(node, context):
            self._keep(*opened)
        elif node.applies("$Tuple"):
            for part in node.operands:
                self._keep(part, context)
        elif node.kind == "variable" and node.name not in self.assigned:
            self.assigned[node.name] = self.frame.now[node.name]
        else:
            self._require(self._truth(Node("builtin", "UNCHANGED", node.place, [node]), context))


def cases(
    evaluator: Evaluator,
    action: Node,
    state: dict[str, Symbolic] | None,
    wanted: Collection[str],
    skipped: Collection[str],
) -> Iterator[Case]:
    """With no `state`, those of an initial predicate.

    Only `wanted` variables are evaluated. Where it chooses among names, none is one of `skipped`.
    """
    pending: list[list[int]] = [[]]
    for _ in range(MOST_CASES):
        if not pending:
            return
        reading = _Reading(evaluator, state, choices := pending.pop(), skipped)
        try:
            reading.follow(action, Context(reading.frame))
            if missing := [v for v in evaluator.tree.variables if v not in reading.assigned]:
                raise Refusal(action.place, f"a step gives {missing[0]} no value")
            after = {name: reading.evaluated(reading.assigned[name]) for name in wanted}
        except _Blocked:
            after = None
        # What is evaluated from now on can add no case.
        reading.frame.fork = None
        for turn in range(len(choices), len(reading.widths)):
            start = choices + [0] * (turn - len(choices))
            pending += [[*start, n] for n in range(reading.widths[turn] - 1, 0, -1)]
        frame = reading.frame
        label = scope.collected(frame.label.value)[0] if frame.label else None
        name = label.get("action", "") if isinstance(label, dict) else ""
        needs = all_of(reading.needs)
        read = frozenset(each for each, value in frame.now.items() if value.is_used)
        variant = [value for value in frame.settled.values() if isinstance(value, str)]
        yield Case(name, reading.guards, needs, after, frozenset(frame.asked), read, variant)
    raise Refusal(action.place, f"it has more than {MOST_CASES:,} cases")
