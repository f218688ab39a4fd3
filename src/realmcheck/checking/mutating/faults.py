"""Each small fault of a model's steps, as an edit of its text. Sites.java finds the places."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from realmcheck.design.catalogue import Model
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.modules import DEFINITION
from realmcheck.formats.files import read_text
from realmcheck.formats.values import Record

_LONGEST_QUOTE = 70
_COMPARISON = re.compile(r"<=|=<|>=|/=|\\leq|\\geq|[<>=#]")
_CHANGED = {"<": "<=", ">": ">=", "=": "#", "#": "=", "/=": "="}
_CHANGED |= dict.fromkeys(["<=", "=<", "\\leq"], "<") | dict.fromkeys([">=", "\\geq"], ">")
# For each kind of site: what to call its faults, and what takes its place.
_REPLACED = {
    "conjunct": ("drop a conjunct", ["TRUE"]),
    "disjunct": ("drop a disjunct", ["FALSE"]),
    "argument": ("drop a condition", ["FALSE"]),
    "branch": ("force a branch", ["TRUE", "FALSE"]),
    "change": ("leave out an effect", ["@"]),
    "members": ("leave out members", ["{}"]),
}


@dataclass(frozen=True)
class Fault:
    name: str
    operator: str
    file: Path
    line: int
    start: int
    end: int
    replacement: str

    def applied(self) -> str:
        """All else keeps its line and, if there is room, its column, on which lists depend."""
        text = _text_of(self.file)
        blank = re.sub(r"[^\n]", " ", text[self.start : self.end])
        room = min(len(self.replacement), len(blank.partition("\n")[0]))
        padding = "" if "\n" in self.replacement else blank[room:]
        return text[: self.start] + self.replacement + padding + text[self.end :]


def faults_of(model: Model) -> list[Fault]:
    """Those in the modules of its own folder, but for its `harness`."""
    instance = model.rows[0].instance()
    with stepper.started(instance) as loaded:
        sites = loaded.sites([model.manifest.next, *instance.replaced.values()])
    faults = []
    for module in sorted({site["module"] for site in sites} - {*model.manifest.harness}):
        if (file := instance.source_of(module)) and file.parent == model.folder:
            faults += _faults_in(file, [site for site in sites if site["module"] == module])
    counts = Counter[str]()
    named = []
    for fault in faults:
        counts[fault.name] += 1
        suffix = f" #{counts[fault.name]}" if counts[fault.name] > 1 else ""
        named.append(replace(fault, name=fault.name + suffix))
    return named


def _text_of(file: Path) -> str:
    """With the columns that the parser counts."""
    return read_text(file).expandtabs()


def _faults_in(file: Path, sites: list[Record]) -> list[Fault]:
    text = _text_of(file)
    lines = [0, *itertools.accumulate(len(line) + 1 for line in text.split("\n"))]
    definitions = list(DEFINITION.finditer(text))
    faults = {}
    for site in sites:
        spans = [(lines[a - 1] + b - 1, lines[c - 1] + d) for a, b, c, d in site["spans"]]
        # The parser takes an expression that begins with @ to begin at its clause's `!`.
        spans = [(text.index("@", a) if text[a] == "!" else a, b) for a, b in spans]
        start, end = spans[0]
        within = next((each[1] for each in reversed(definitions) if each.start() <= start), "")
        for operator, new in _edits(site["kind"], text, spans):
            if (old := _quoted(text[start:end])) != _quoted(new):
                name = f"{file.stem} {within}: {old} -> {_quoted(new)}"
                line = site["spans"][0][0]
                faults[start, end, new] = Fault(name, operator, file, line, start, end, new)
    return [faults[key] for key in sorted(faults)]


def _edits(kind: str, text: str, spans: list[tuple[int, int]]) -> Iterator[tuple[str, str]]:
    (start, end), *parts = spans
    if kind in _REPLACED:
        operator, replacements = _REPLACED[kind]
        yield from ((operator, each) for each in replacements)
    elif kind == "assignment":
        yield "leave out an effect", text[slice(*parts[0])]
    elif kind == "effect":
        before, after = text[start : parts[0][0]], text[parts[0][1] : end]
        kept = re.sub(r"[^\n]", " ", before) + text[slice(*parts[0])]
        yield "leave out an effect", kept + re.sub(r"[^\n]", " ", after)
    elif sign := _COMPARISON.search(text, parts[0][1], parts[1][0]):
        changed = text[start : sign.start()] + _CHANGED[sign[0]].ljust(len(sign[0]))
        yield "change a comparison", changed + text[sign.end() : end]


def _quoted(code: str) -> str:
    words = " ".join(code.split())
    half = _LONGEST_QUOTE // 2
    return words if len(words) <= _LONGEST_QUOTE else f"{words[:half]}...{words[-half:]}"
