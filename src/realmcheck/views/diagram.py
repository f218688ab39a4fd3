"""A trace as an SVG diagram: a lane for each actor, time downwards, and locks along the lanes."""

import functools
import re
import textwrap
from dataclasses import dataclass, field

from realmcheck.views.scenes import Scene
from realmcheck.views.templating import render

# In pixels, for a font of 12. No font is embedded, so these widths allow for a wide one.
_CHARACTER = 6.3
_CAPITAL = 8.3
_LINE = 15
_MARGIN = 34
_PADDING = 7
_GAP = 9
_HEADING = 30
_WIDTH = 900
_LANE_WIDTHS = (180, 560)
_NARROW = 300
_LONGEST_CHANGE = 200
# The page draws every step of a branch again at each step.
_TEXTS_REMEMBERED = 4096
_KEY = "A lane is thick while its actor holds a lock, and dotted while it waits."
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class _Box:
    # The step's number, from 1. An observation has that of the last step.
    number: int
    is_observation: bool
    refused: bool
    x: int
    y: int
    height: int
    # Each with its kind: "step", "change" or "locks".
    lines: list[tuple[str, str]]


@dataclass(frozen=True)
class _Bar:
    """A stretch of a lane in which its actor holds a lock, or waits."""

    x: int
    top: int
    bottom: int
    waits: bool


@dataclass(frozen=True)
class Diagram:
    title: str
    left_out: list[str]
    set_up: int
    scenes: list[Scene]
    observations: list[Scene] = field(default_factory=list)
    verdict: str = ""

    def svg(self, *, embedded: bool = False) -> str:
        """When `embedded`, the page around it has the heading, and styles the current step."""
        scenes = [*self.scenes, *self.observations]
        actors = list(dict.fromkeys(scene.actor for scene in scenes))
        lane = min(max(_WIDTH // max(len(actors), 1), _LANE_WIDTHS[0]), _LANE_WIDTHS[1])
        lefts = {actor: _MARGIN + n * lane for n, actor in enumerate(actors)}
        width = max(_MARGIN + len(actors) * lane, _MARGIN + _LANE_WIDTHS[1])
        notes = [] if embedded else [f"Left out: {step}." for step in self.left_out]
        notes += [f"After {self.set_up} steps of honest set-up:"] if self.set_up else []
        if not embedded and any(each.locks for scene in scenes for each in scene.lanes):
            notes.insert(len(self.left_out), _KEY)
        heading = [line for note in notes for line in _wrapped(note, width - _MARGIN)]
        top = len(heading) * _LINE + _GAP
        boxes = self._boxes(lefts, lane, top + _HEADING + _GAP)
        bottom = (boxes[-1].y + boxes[-1].height if boxes else top) + _GAP
        caption = _wrapped(self.verdict, (width - _MARGIN) * 0.9)
        return render(
            "diagram.svg",
            title=_NOT_IN_XML.sub("?", self.title),
            embedded=embedded,
            width=width,
            height=bottom + len(caption) * _LINE + _GAP,
            heading=heading,
            top=top,
            bottom=bottom,
            lanes=[(_NOT_IN_XML.sub("?", actor), left) for actor, left in lefts.items()],
            box_width=lane - _GAP,
            boxes=boxes,
            bars=self._bars(lefts, lane, boxes, bottom),
            caption=caption,
            margin=_MARGIN,
            padding=_PADDING,
            line_height=_LINE,
        )

    def _boxes(self, lefts: dict[str, int], lane: int, y: int) -> list[_Box]:
        boxes = []
        locks: dict[str, str] = {}
        for index, scene in enumerate([*self.scenes, *self.observations]):
            parts = [("step", f"{scene.text}.")]
            if scene.changes:
                changes = textwrap.shorten(
                    "; ".join(scene.changes), _LONGEST_CHANGE, placeholder=" …"
                )
                parts.append(("change", f"So {changes}."))
            for each in scene.lanes:
                if each.locks != locks.get(each.actor, ""):
                    parts.append(("locks", f"{each.actor} {each.locks or 'is free'}"))
                locks[each.actor] = each.locks
            room = lane - _GAP - 2 * _PADDING
            lines = [
                (kind, line)
                for kind, text in parts
                for line in _wrapped(text, room * (0.9 if kind == "locks" else 1))
            ]
            height = len(lines) * _LINE + 2 * _PADDING - 2
            number, is_observation = min(index + 1, len(self.scenes)), index >= len(self.scenes)
            boxes.append(
                _Box(number, is_observation, scene.refused, lefts[scene.actor], y, height, lines)
            )
            y += height + _GAP
        return boxes

    def _bars(self, lefts: dict[str, int], lane: int, boxes: list[_Box], bottom: int) -> list[_Bar]:
        ends = [*(box.y for box in boxes[1 : len(self.scenes)]), bottom]
        return [
            _Bar(lefts[each.actor] + (lane - _GAP) // 2, box.y, end, waits)
            for scene, box, end in zip(self.scenes, boxes, ends, strict=False)
            for each in scene.lanes
            for waits, locks in ((False, each.holds), (True, each.waits))
            if locks and each.actor in lefts
        ]


def _width(text: str) -> float:
    return len(text) * _CHARACTER + sum(map(str.isupper, text)) * (_CAPITAL - _CHARACTER)


@functools.lru_cache(maxsize=_TEXTS_REMEMBERED)
def _wrapped(text: str, room: float) -> list[str]:
    text = _NOT_IN_XML.sub("?", text)
    if room < _NARROW:
        # A call's name and its first argument need not share a line.
        text = re.sub(r"(?<=\w{8})\(", " (", text)
    lines: list[str] = []
    for word in text.split():
        if lines and _width(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        else:
            lines += [word] if _width(word) <= room else textwrap.wrap(word, int(room / _CAPITAL))
    return lines
