"""The suite for a firmware with PORTAL."""

from collections.abc import Sequence

from realmcheck import paths
from realmcheck.conformance.leaks import first_leak
from realmcheck.conformance.portal import layout, lower, model, walks
from realmcheck.conformance.portal.exchanges import accesses
from realmcheck.conformance.portal.judge import judge_for
from realmcheck.conformance.suite import Suite
from realmcheck.formats.interface import coverage_of
from realmcheck.formats.itf import Trace
from realmcheck.formats.log import Header, Numbered
from realmcheck.formats.results import Result
from realmcheck.formats.values import members


def _leak(events: Sequence[Numbered]) -> str | None:
    leak = first_leak(accesses(events))
    return str(leak) if leak else None


def _describe(traces: list[Trace], _: Header, result: Result) -> None:
    steps = [label for trace in traces for label in trace.labels if "failed" in label]
    hit = {name for s in steps for name in coverage_of(s["action"], members(s["failed"]), [])}
    result.calls = len(steps)
    result.count_coverage(model.CONDITIONS, hit)


SUITE = Suite(
    model=layout.MODEL,
    design=layout.MODEL,
    takes=layout.fits,
    generate=lambda _, progress: walks.generate(progress),
    sized_by_header=False,
    sources=lambda: [paths.MODELS / layout.MODEL / "manifest.toml"],
    stimuli=lower.stimuli,
    conditions=lambda _: model.CONDITIONS,
    judge=judge_for,
    consequence=_leak,
    describe=_describe,
)
