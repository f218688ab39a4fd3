"""The figures of `bench`, each beside its baseline."""

from dataclasses import dataclass

from rich.console import Console
from rich.table import Table


@dataclass(frozen=True)
class Comparison:
    """`figure` and `baseline` are keys of the figures."""

    title: str
    figure: str
    against: str
    baseline: str
    unit: str = "s"
    # The target for their ratio.
    at_most: float | None = None
    at_least: float | None = None


COMPARISONS = [
    Comparison("A long check", "check_seconds", "bare TLC", "bare_tlc_seconds", at_most=1.1),
    Comparison("Short checks side by side", "side_by_side_seconds", "in turn", "in_turn_seconds"),
    Comparison(
        "Suite, first run", "suite_first_seconds", "compiling", "compile_seconds", at_most=1
    ),
    Comparison("Suite, judging all", "suite_judging_all_seconds", "compiling", "compile_seconds"),
    Comparison(
        "Suite, unchanged", "suite_unchanged_seconds", "compiling", "compile_seconds", at_most=0.25
    ),
    Comparison(
        "An event, Realm 10x", "loading_microseconds_10x", "1x", "loading_microseconds", "µs", 1.2
    ),
    Comparison("Validate 10x: time", "seconds_10x", "1x", "seconds", at_most=12),
    Comparison("Validate 10x: memory", "megabytes_10x", "1x", "megabytes", "MB"),
    Comparison("Guided fuzzing", "guided_found", "unguided", "unguided_found", "faults"),
    Comparison("Explorer's step, p95", "step_p95_ms", "the limit", "step_limit_ms", "ms", 1),
    Comparison(
        "Blind recall", "hunt_found", "all safeguards", "safeguards", "flaws", at_least=0.95
    ),
    Comparison(
        "The same, of a sample", "compared_hunt_found", "TLC", "compared_tlc_found", "flaws"
    ),
    Comparison("", "compared_hunt_found", "random walks", "compared_walks_found", "flaws"),
]


def print_figures(console: Console, figures: dict[str, float]) -> None:
    table = Table("", "Figure", "Baseline", "Ratio", "Target", box=None, pad_edge=False)
    shown = set()
    for row in (row for row in COMPARISONS if row.figure in figures):
        figure, baseline = figures[row.figure], figures[row.baseline]
        ratio = figure / baseline if baseline > 0 else float("inf")
        bound = row.at_most or row.at_least
        is_met = (row.at_least or 0) <= ratio <= (row.at_most or float("inf"))
        target = bound and f"{bound:g}: {'met' if is_met else 'MISSED'}"
        beside = f"{baseline:,} {row.unit}, {row.against}"
        table.add_row(row.title, f"{figure:,} {row.unit}", beside, f"{ratio:.2f}", target or "")
        shown |= {row.figure, row.baseline}
    console.print(table)
    console.print()
    for name, figure in figures.items():
        is_ratio = "_to_" in name or "_ratio_" in name
        if name not in shown and not is_ratio:
            console.print(f"{name.replace('_', ' '):32}{figure:,}")
