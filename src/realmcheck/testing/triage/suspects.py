"""Where to look for a defect: lines that its reproducer runs, and conforming traces seldom do."""

import itertools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from realmcheck.engines.search import Progress
from realmcheck.formats.results import Finding
from realmcheck.targets import coverage
from realmcheck.targets.coverage import Counts
from realmcheck.targets.target import Target
from realmcheck.testing.scripts import Script, script_of
from realmcheck.testing.suites import Suites

# Of a line that conforming traces run so often, counted for each trace, no more is said.
_SELDOM = 0.1
_MOST_PLACES = 8
# Lines that are so near are told as one place.
_NEAR = 3


def covered(
    target: Target,
    suites: Suites,
    scripts: Sequence[Script],
    findings: Sequence[Finding],
    progress: Progress,
) -> Counts:
    """The counts of all the scripts. Each new finding is given its suspects."""
    diverging = {name for finding in findings for name in finding.traces}
    progress("counting lines")
    conforming = [script.lines for script in scripts if script.name not in diverging]
    usual = coverage.counts_of(target, conforming)
    new = [finding for finding in findings if not finding.known]
    booting = +coverage.counts_of(target, []) if new else Counter()
    for finding in new:
        reached = coverage.counts_of(target, [script_of(finding.trace, suites).lines])
        rare = [p for p in +reached if p not in booting and usual[p] <= _SELDOM * len(conforming)]
        finding.suspects = _places(rare, usual) or None
    if diverging:
        usual.update(coverage.counts_of(target, [s.lines for s in scripts if s.name in diverging]))
    return usual


def _places(lines: list[tuple[Path, int]], usual: Counts) -> list[str]:
    """The rarest first."""
    places: list[tuple[int, Path, int, int]] = []
    for (count, file), group in itertools.groupby(
        sorted((usual[place], *place) for place in lines), key=lambda each: each[:2]
    ):
        for *_, line in group:
            is_near = places and places[-1][:2] == (count, file) and line - places[-1][3] <= _NEAR
            places.append((count, file, places.pop()[2] if is_near else line, line))
    return [
        f"{file}:{first}" + f"-{last}" * (last > first)
        for _, file, first, last in places[:_MOST_PLACES]
    ]
