"""Results for a terminal."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from rich.console import Console
from rich.text import Text

from realmcheck.arch.results import ArchResult
from realmcheck.design.catalogue import Model, load_model
from realmcheck.formats.results import Finding, Result, exit_status
from realmcheck.formats.values import Value
from realmcheck.views import arch_figures, story

_COLOURS = {0: "green", 1: "red", 2: "red", 3: "yellow"}
_LONGEST_LIST_SHOWN = 5
# In characters. The JSON has them all.
_MOST_UNREACHED = 600

# By a target's folder of reproducers and a cause, the first result that has it.
_Told: TypeAlias = dict[tuple[Path, str], str]


def print_results(
    console: Console, results: Sequence[Result], *, every_story: bool, detail: bool
) -> None:
    """A line for each result, after the stories. A surprise always gets its story."""
    for result in results:
        if result.counterexample and (every_story or result.exit_status == 1):
            console.print(Text(f"{result.model}: {result.name}", style="bold"))
            console.print(
                f"{story.tell(result.counterexample, model_of(result))}\nTrace: {result.trace}\n"
            )
    width = max((len(result.name) for result in results), default=0)
    told: _Told = {}
    for result in results:
        colour = "yellow" if result.optional else _COLOURS[result.exit_status]
        verdict = Text(f"{verdict_of(result):10}", style=colour)
        console.print(Text.assemble(verdict, f"{result.name:{width}}  {figures_of(result)}"))
        if notes := notes_of(result, detail, told):
            console.print(textwrap.indent("\n".join(notes), " " * 10))
    if detail:
        assumptions = {
            r.model: r.assumptions for r in results if r.assumptions and r.verdict == "holds"
        }
        for model, assumed in assumptions.items():
            console.print(textwrap.fill(f"{model} assumes: {'; '.join(assumed)}.", story.WIDTH))
    console.print(Text(total_of(results), style=_COLOURS[exit_status(list(results))]))


def model_of(result: Result) -> Model:
    assert result.manifest
    return load_model(result.manifest)


def verdict_of(result: Result) -> str:
    if result.optional:
        return "not run"
    if result.sampled:
        return "sampled"
    if result.unmet and result.verdict == "violated":
        return "no proof"
    if result.obligations:
        return "proved"
    if result.verdict == result.expected == "diverges":
        return "known"
    return (
        "attack"
        if result.verdict == result.expected == "violated" and result.safeguard
        else result.verdict
    )


def figures_of(result: Result) -> str:
    parts = arch_figures.figures(result) if isinstance(result, ArchResult) else []
    if result.proof and result.proof.any:
        parts.append(f"for runs of any length, and any {', '.join(result.proof.any)}")
    elif result.obligations:
        parts.append("for runs of any length, at these sizes")
        parts += [f"{result.distinct_states:,} states"] if result.distinct_states else []
    elif result.verdict == "holds" and result.distinct_states:
        parts.append(f"within its bounds, {result.distinct_states:,} states")
    if result.unmet:
        off = f" without {result.safeguard}" if result.safeguard else ""
        parts.append(f"{result.unmet} fails for {result.invariant}{off}")
    elif result.invariant:
        set_up = result.counterexample.set_up_length if result.counterexample else 0
        steps = (result.steps or 0) - set_up
        after = f"{set_up} steps of set-up and {steps} more" if set_up else f"{steps} steps"
        parts.append(f"{result.invariant} fails after {after}")
    if result.seed is not None and result.invariant:
        way = "on a random walk of" if result.states is None else "found with"
        parts.append(f"{way} seed {result.seed}")
    if result.states and result.sampled:
        parts.append(f"{result.states:,} states, up to {result.depth} steps deep")
    if result.divergences:
        count, known = len(result.divergences), sum(bool(d.known) for d in result.divergences)
        parts.append(f"{count} cause{'s' * (count > 1)}" + (f" ({known} known)" if known else ""))
    elif result.verdict == "diverges" and result.line:
        parts.append(f"at line {result.line}" + (f" of {result.trace}" if result.trace else ""))
    counts = {"traces": result.traces, "schedules": result.schedules, "outcomes": result.outcomes}
    counts |= {"calls": result.calls, "not run": result.not_run}
    parts += [f"{count:,} {name}" for name, count in counts.items() if count]
    if result.conditions_total:
        parts.append(f"{result.conditions_hit} of {result.conditions_total} failure conditions")
    if result.orderings_total:
        parts.append(f"{result.orderings_hit} of {result.orderings_total} orderings")
    if result.unjudged:
        parts.append(f"{result.unjudged:,} values unjudged")
    return ", ".join([*parts, f"{result.seconds:.1f} s"])


def _entry(finding: Finding, result: Result, told: _Told) -> str:
    """A fault that several suites meet is told once."""
    if finding.known:
        return f"known: {finding.cause}"
    first = told.setdefault((finding.trace.parent, finding.cause), result.name)
    again = f"as under {first}: {finding.cause} (in {finding.trace})"
    return str(finding) if first == result.name else again


def notes_of(result: Result, detail: bool, told: _Told | None = None) -> list[str]:
    notes = [result.reason] if result.reason else []
    notes += arch_figures.notes(result) if isinstance(result, ArchResult) else []
    if result.divergences:
        notes = [_entry(each, result, {} if told is None else told) for each in result.divergences]
    consequences = (result.consequences or [])[:_LONGEST_LIST_SHOWN]
    notes += [f"{each.text} (in {each.trace})" for each in consequences]
    notes += [f"undecided: {doubt}" for doubt in (result.undecided or [])[:1]]
    if more := len((result.undecided or [])[1:]):
        notes.append(f"undecided: {more} more")
    notes += (result.untested or []) if result.divergences else []
    if proof := result.proof:
        notes.append(f"it implies {', '.join(proof.implies)}")
        notes += [f"it replaces {', '.join(proof.replaced)}"] if proof.replaced else []
    if result.allowances_needed:
        notes.append(f"allowances needed: {', '.join(result.allowances_needed)}")
    if result.passed_over:
        notes.append(f"lines passed over, since they have no event: {result.passed_over:,}")
    if result.cut_line:
        notes.append(f"the last line, {result.cut_line:,}, is cut short and was not judged")
    if keys := result.ignored_keys:
        listed = textwrap.shorten(", ".join(map(ascii, keys)), 400, placeholder=" ...")
        notes.append(f"keys taken for your own, and ignored: {listed}")
    notes += [f"known, but no longer seen: {cause}" for cause in result.known_not_seen or []]
    if result.coverage_lost:
        notes.append(textwrap.fill(f"coverage lost: {', '.join(result.coverage_lost)}", 90))
    if result.expected and result.verdict not in (result.expected, "undecided"):
        notes.append(f"the manifest expects: {result.expected}")
    for kind, names in (
        ("actions", result.unreached_actions),
        ("branches", result.unreached_branches),
    ):
        if names:
            listed = textwrap.shorten(", ".join(names), _MOST_UNREACHED, placeholder=" ...")
            notes.append(textwrap.fill(f"{kind} never taken ({len(names)}): {listed}", 90))
    notes += [f"{count:,} not run: {why}" for why, count in (result.not_run_because or {}).items()]
    if result.not_offered:
        notes.append(
            f"outside this verdict, since the header lacks it: {', '.join(result.not_offered)}"
        )
    if result.conditions_missed and result.verdict != "diverges":
        notes.append(textwrap.fill(f"not reached: {', '.join(result.conditions_missed)}", 90))
    if detail and result.bounds and (result.verdict == "holds" or result.sampled):
        bounds = " ".join(f"{name}={bound_text(value)}" for name, value in result.bounds.items())
        notes.append(textwrap.fill(f"{result.engine}; {bounds}", 90))
    if result.trace and result.verdict == "holds":
        notes.append(f"saved in {result.trace}")
    return notes


def bound_text(value: Value) -> str:
    if not isinstance(value, list):
        return str(value).lower() if isinstance(value, bool) else str(value)
    return (
        f"{{{len(value)} names}}"
        if len(value) > _LONGEST_LIST_SHOWN
        else f"{{{','.join(map(str, value))}}}"
    )


def total_of(results: Sequence[Result]) -> str:
    counts = Counter(None if result.optional else result.exit_status for result in results)
    words = {0: "as expected", 1: "failed", 2: "unreadable", 3: "undecided", None: "not run"}
    return (
        ", ".join(f"{counts[status]} {word}" for status, word in words.items() if counts[status])
        + "."
    )
