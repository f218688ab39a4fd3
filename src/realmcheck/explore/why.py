"""Why a command would be refused, or is not enabled. The answer is the model's own."""

from collections import defaultdict
from collections.abc import Sequence

from realmcheck.errors import BadInput, not_among
from realmcheck.explore.moves import Move, matching
from realmcheck.explore.session import Session
from realmcheck.formats.files import read_text
from realmcheck.formats.values import Record

_MOST_TOLD = 12


def commands_of(session: Session) -> list[str]:
    manifest = session.here.scope.model.manifest
    listed = {name.partition(".")[0] for name in manifest.actions_under(manifest.bounds)}
    return sorted(listed | {session.here.stage.command(move.label) for move in session.moves()})


def why(session: Session, words: Sequence[str]) -> list[str]:
    """`words` are a command and any of its arguments."""
    if not words:
        raise BadInput("say which command, with any of its arguments: why COMMAND [NAME=VALUE]...")
    node, known = session.here, {name.upper(): name for name in commands_of(session)}
    if words[0].upper() not in known:
        raise BadInput(not_among("command", words[0], known.values()))
    moves, widest = session.moves(), node.scope.widest()
    found = matching(moves, words)
    aside = []
    # With some arguments left open, the calls that the bounds skip are among those asked about.
    skips = widest.bounds.get("EveryArgument") != node.scope.bounds.get("EveryArgument")
    if widest != node.scope and (not found or (skips and len(words) <= len(found[0].arguments))):
        moves = session.guide(widest).moves(node)
        offered, found = found, matching(moves, words)
        if not offered and any(not move.failed for move in found):
            changed = [
                name for name, value in widest.bounds.items() if value != node.scope.bounds[name]
            ]
            settings = " ".join(f"{name}=all" for name in changed if name != "EveryArgument")
            aside = [f"The bounds leave it out. To take it, set {settings}"] if settings else []
    return (
        _outcomes(found) + aside
        if found
        else _not_enabled(session, moves, known[words[0].upper()], words)
    )


def _outcomes(moves: list[Move]) -> list[str]:
    by_conditions: dict[tuple[str, ...], list[Move]] = defaultdict(list)
    for move in moves:
        by_conditions[tuple(move.failed)].append(move)
    lines = []
    for failed in sorted(by_conditions, key=lambda conditions: (len(conditions), conditions)):
        first, *others = by_conditions[failed]
        verdict = f"Refused by {', '.join(failed)}" if failed else "No failure condition holds"
        lines.append(f"{verdict}. {first.text}" + (f", and {len(others)} more." if others else "."))
        lines[-1] += "".join(
            f" {r}." for r in first.origin.stage.refusals(first.label, first.origin.step.state)
        )
    return _cut(lines, "other sets of conditions; give more arguments")


def _not_enabled(
    session: Session, moves: list[Move], command: str, words: Sequence[str]
) -> list[str]:
    node = session.here
    if others := matching(moves, [command]):
        lines = [f"No {command} here has {' '.join(words[1:])}. Within these bounds:"]
        for name in (word.partition("=")[0] for word in words[1:]):
            values = dict.fromkeys(
                move.arguments[name] for move in others if name in move.arguments
            )
            lines.append(f"{name} is one of {', '.join(values)}")
        return lines
    guide = session.guide(node.scope)
    number = guide.number(node)
    with guide.asking() as model:
        guards = model.false_guards(number, node.scope.model.manifest.next, command)
    if not guards:
        return [f"{command} is not enabled here: nobody is in a position to take that step."]
    lines = [_guard(session, guard) for guard in guards]
    return [f"{command} is not enabled here:", *_cut(lines, "more")]


def _guard(session: Session, guard: Record) -> str:
    (first, start), (last, end) = guard["from"], guard["to"]
    source = session.guide(session.here.scope).instance.source_of(guard["module"])
    lines = read_text(source).splitlines()[first - 1 : last] if source else [""]
    lines[-1] = lines[-1][:end]
    text = " ".join(" ".join(lines)[start - 1 :].split())
    choices = f" for {guard['choices']}" if guard["choices"] else ""
    return f"{guard['module']}.tla:{first}: {text} is {guard['is']}{choices}"


def _cut(lines: list[str], rest: str) -> list[str]:
    more = len(lines) - _MOST_TOLD
    return lines[:_MOST_TOLD] + ([f"And {more} {rest}."] if more > 0 else [])
