"""A session as lines for a terminal."""

import itertools
import textwrap
from collections.abc import Iterator, Sequence

from realmcheck.design.picture import Band, Tree
from realmcheck.explore.comparison.side_by_side import Comparison
from realmcheck.explore.history import Node
from realmcheck.explore.moves import Move, by_actor, told_apart
from realmcheck.views.story import WIDTH

CHANGED = "*"
_MODEL_COLUMN = 42


def wrapped(lead: str, text: str) -> str:
    return textwrap.fill(
        text, WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )


def event(node: Node, lead: str = "", *, in_passing: bool = False) -> Iterator[str]:
    """The step that led to a node, what it changed, and what is broken; `in_passing`, if newly."""
    scene = node.scene
    if node.place == 0 and node.parent:
        yield f"{lead}   0. After {len(node.path) - 1} steps of honest set-up."
    else:
        changes = f" So {'; '.join(scene.changes)}." if scene.changes else ""
        yield wrapped(f"{lead}{node.place:4}. ", f"{scene.text}.{changes}")
    indent = " " * (len(lead) + 6)
    yield from (wrapped(indent, f"{reason}.") for reason in node.refusals)
    if node.verdict and not (
        in_passing and node.parent and node.parent.violation == node.violation
    ):
        yield from (wrapped(indent, f"{seen.text}.") for seen in node.observations)
        yield wrapped(indent, node.verdict)
    if node.note:
        yield textwrap.indent(node.note, indent)
    if node.overlap:
        yield f"{indent}As they overlapped:"
        for each in node.overlap:
            locks = "".join(f"; {lane.actor} {lane.locks}" for lane in each.lanes if lane.locks)
            yield wrapped(f"{indent}  {each.actor}  ", each.text + locks)


def status(node: Node) -> str:
    if node.broken is None:
        return "The invariants have not been judged here."
    holding = [name for name in node.scope.invariants if name not in node.broken]
    parts = [f"BROKEN: {', '.join(node.broken)}."] if node.broken else []
    return wrapped("", " ".join([*parts, f"Holding here: {', '.join(holding) or 'none'}."]))


def _band(band: Band) -> str:
    text = f"{band.label}: {band.text}" if band.label else band.text
    return text if band.was is None else CHANGED + text + (f" (was {band.was})" if band.was else "")


def state(node: Node) -> Iterator[str]:
    picture = node.picture
    for panel in picture.panels:
        yield panel.title
        width = max((len(tile.name) for tile in panel.tiles), default=0)
        for tile in panel.tiles:
            yield wrapped(f"  {tile.name:{width}}  ", " | ".join(map(_band, tile.bands)))
    yield from trees(picture.trees)


def trees(forest: Sequence[Tree], depth: int = 0) -> Iterator[str]:
    for tree in forest:
        yield wrapped("  " * depth, CHANGED * tree.changed + tree.text)
        yield from trees(tree.children, depth + 1)


def listing(moves: Sequence[Move]) -> Iterator[str]:
    return (wrapped(f"{move.number:6}  ", text) for move, text in told_apart(moves))


def overview(moves: Sequence[Move]) -> Iterator[str]:
    for actor, groups in by_actor(moves).items():
        yield f"{actor} can:"
        yield from listing([m for group in groups if group.is_short for m in group.effective])
        if long := [g for g in groups if g.effective and not g.is_short]:
            yield wrapped("  also  ", ", ".join(f"{g.command}({len(g.effective)})" for g in long))
        if idle := [group.command for group in groups if not group.effective]:
            yield wrapped("  to no effect  ", ", ".join(idle))
    if not moves:
        yield "No step is enabled."


def side_by_side(comparison: Comparison) -> Iterator[str]:
    yield wrapped("", comparison.headline)
    yield f"{'':6}{'Model':{_MODEL_COLUMN}} | Firmware: {comparison.target}"
    for pair in comparison.shown:
        left = [s for line in pair.model.splitlines() for s in textwrap.wrap(line, _MODEL_COLUMN)]
        room = WIDTH - _MODEL_COLUMN - 9
        # The arrow stays with its word.
        lines: Iterator[str] = (
            line.replace("<- ", "<-\N{NO-BREAK SPACE}") for line in pair.firmware
        )
        lines = itertools.chain(lines, ["^ DECIDED HERE"] * pair.decides)
        parts = (s for line in lines for s in textwrap.wrap(line, room, subsequent_indent="  "))
        right = [line.replace("\N{NO-BREAK SPACE}", " ") for line in parts]
        for title, model, firmware in itertools.zip_longest(
            [pair.title], left, right, fillvalue=""
        ):
            yield f"{title:>4}  {model:{_MODEL_COLUMN}} | {firmware}".rstrip()
    yield comparison.verdict
