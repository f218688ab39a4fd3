"""That `bench` compares like with like. No test here depends on a time."""

import sys

import pytest
from rich.console import Console

from realmcheck.checking import selection
from realmcheck.cli.bench import checks as bench_checks
from realmcheck.cli.bench.guidance import _cpu_seconds
from realmcheck.engines.processes import child
from realmcheck.errors import Undecided
from realmcheck.views.benchmarks import print_figures


def printed(figures):
    console = Console(record=True, width=120)
    print_figures(console, figures)
    return [" ".join(line.split()) for line in console.export_text().splitlines()]


def test_the_benchmarks_name_checks_that_hold():
    names = [*bench_checks.checks_for("check"), *bench_checks.checks_for("pool")]
    assert len(names) == 7
    rows = selection.rows_to_check(names, "deep", [], [])
    assert [row.check.expected for row in rows] == ["holds"] * len(names)
    assert not rows[0].model.manifest.view, "bare TLC would search more states"


def test_bare_tlc_searches_the_states_that_check_does():
    [row] = selection.rows_to_check(["portal-second-system-realm"], "ci", [], [])
    figures = bench_checks.measure_check(print, row.name)
    assert figures["check_states"] == row.check.distinct_states
    assert f"{figures['bare_tlc_seconds']} s, bare TLC" in printed(figures)[1]


def test_the_cpu_time_of_fuzzing_counts_a_child_that_still_runs():
    busy = "import time\nwhile time.process_time() < 0.3: pass\nprint(flush=True)\ninput()"
    before = _cpu_seconds()
    with child([sys.executable, "-c", busy]) as (_, _, output):
        output.readline()
        assert _cpu_seconds() - before >= 0.25


def test_a_baseline_that_finds_a_violation_gives_no_figure():
    with pytest.raises(Undecided, match="bare TLC did not finish"):
        bench_checks.measure_check(print, "set_nse_on_entry")


@pytest.mark.parametrize(
    ("seconds", "ending"), [(21.0, "1.05 1.1: met"), (23.0, "1.15 1.1: MISSED")]
)
def test_a_figure_stands_beside_its_baseline_and_target(seconds, ending):
    _, row, *rest = printed({"check_seconds": seconds, "bare_tlc_seconds": 20.0, "check_states": 9})
    assert row == f"A long check {seconds} s 20.0 s, bare TLC {ending}"
    assert rest == ["", "check states 9"]
