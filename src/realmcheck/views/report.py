"""The results of a run as one HTML file, which needs nothing else and fetches nothing."""

import base64
import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from realmcheck.design.catalogue import shipped_models, shipped_proofs
from realmcheck.formats.itf import Trace
from realmcheck.formats.output import Kind
from realmcheck.formats.results import Result, exit_status
from realmcheck.views import summary
from realmcheck.views.diagram import Diagram
from realmcheck.views.scenes import Picture, Scene, Stage, waits_in
from realmcheck.views.summary import model_of
from realmcheck.views.templating import ASSETS, render

FILE_NAME = "report.html"
_KIND = Kind("the report", r"<!doctype html>.*<title>realmcheck")

_LONGEST_EXCERPT = 200


@dataclass(frozen=True)
class _Attack:
    # The result's place in the run, since two models may have a check of one name.
    number: int
    result: Result
    diagram: Diagram
    # At the end of set-up, and after each step.
    pictures: list[Picture]

    @property
    def length(self) -> int:
        return len(self.diagram.scenes)


@dataclass(frozen=True)
class _Matrix:
    model: str
    invariants: list[str]
    cells: dict[str, dict[str, list[_Attack]]]
    meanings: dict[str, str]

    @property
    def untried(self) -> list[str]:
        return [name for name in self.meanings if name not in self.cells]


def _attack(number: int, result: Result, trace: Trace) -> _Attack:
    stage = Stage(model_of(result), trace.steps[0].state, trace.about.get("bounds", {}))
    set_up, last = trace.set_up_length, trace.steps[-1]
    scenes, pictures = [], [stage.picture(trace.steps[set_up].state, None, {})]
    for before, step in itertools.pairwise(trace.steps[set_up:]):
        waits = waits_in(trace) if step is last else {}
        scenes.append(stage.scene(before.state, step, waits))
        pictures.append(stage.picture(step.state, before.state, waits))
    observations = stage.observations(trace.evidence, last.state)
    if "loop" in trace.about:
        actor = (observations or scenes or [Scene("System", "")])[-1].actor
        observations.insert(0, Scene(actor, "It can go on like this for ever"))
    statement = trace.about.get("statement", "some step is always possible")
    verdict = f"This breaks {result.invariant}: {statement}."
    if trace.may_be_unreachable:
        verdict += " The first state may be unreachable."
    left_out = trace.about.get("left_out", [])
    diagram = Diagram(trace.name, left_out, set_up, scenes, observations, verdict)
    return _Attack(number, result, diagram, pictures)


def _matrices(attacks: list[_Attack]) -> list[_Matrix]:
    """A violation whose base does not hold is undecided, and so no attack."""
    by_model: dict[str, dict[str, dict[str, list[_Attack]]]] = {}
    for attack in attacks:
        result = attack.result
        if (
            result.safeguard
            and result.verdict == "violated"
            and result.model not in shipped_proofs()
        ):
            row = by_model.setdefault(str(result.model), {}).setdefault(result.safeguard, {})
            row.setdefault(str(result.invariant), []).append(attack)
    matrices = []
    for name, cells in by_model.items():
        manifest = shipped_models()[name].manifest if name in shipped_models() else None
        declared = manifest.invariants.items() if manifest else ()
        observable = [each for each, invariant in declared if not invariant.bookkeeping]
        invariants = list(dict.fromkeys(itertools.chain(observable, *cells.values())))
        matrices.append(_Matrix(name, invariants, cells, manifest.safeguards if manifest else {}))
    return matrices


def _excerpt(log: Path) -> str:
    """The end of a reproducer, where it diverges."""
    try:
        lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError as error:
        return f"It cannot be read: {error.strerror}"
    numbered = [f"{number:4} {line}" for number, line in enumerate(lines, start=1)]
    return "\n".join(numbered[-_LONGEST_EXCERPT:])


def _allowance(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def write_report(results: Sequence[Result], title: str, out: Path) -> Path:
    style = "".join((ASSETS / name).read_text("utf-8") for name in ("common.css", "report.css"))
    script = "".join((ASSETS / name).read_text("utf-8") for name in ("lanes.js", "report.js"))
    attacks = [_attack(n, r, r.counterexample) for n, r in enumerate(results) if r.counterexample]
    # Whatever went wrong comes first, and expected attacks last.
    verdicts = sorted(
        enumerate(results), key=lambda r: (not r[1].exit_status, bool(r[1].counterexample))
    )
    html = render(
        "report.html",
        title=title,
        policy=f"default-src 'none'; img-src data:; style-src {_allowance(style)}; "
        f"script-src {_allowance(script)}",
        style=style,
        script=script,
        status=exit_status(list(results)),
        total=summary.total_of(results),
        verdicts=verdicts,
        verdict_of=summary.verdict_of,
        figures_of=summary.figures_of,
        notes_of=summary.notes_of,
        assumptions={r.model or r.name: r.assumptions for r in results if r.assumptions},
        matrices=_matrices(attacks),
        attacks=attacks,
        covered=[result for result in results if result.conditions_total],
        diverging=[result for result in results if result.verdict == "diverges"],
        excerpt=_excerpt,
    )
    return _KIND.write(out / FILE_NAME, html)
