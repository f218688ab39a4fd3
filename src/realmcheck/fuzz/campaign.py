"""One run of `fuzz`, from starting the target to the result."""

import contextlib
import hashlib
import textwrap
import time
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from realmcheck.conformance import monitor_suite
from realmcheck.conformance.arena import arena_of
from realmcheck.conformance.builds import executable_of
from realmcheck.conformance.judge import Tally, judge_for
from realmcheck.conformance.platform import interface_of
from realmcheck.conformance.target import DEFAULT_TIMEOUT, Target
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided
from realmcheck.formats import log
from realmcheck.formats.log import Event, Header
from realmcheck.fuzz.depth import DEEP_STATES, deep_states_in
from realmcheck.fuzz.guide import Guide, guide_for
from realmcheck.fuzz.machine import explore
from realmcheck.fuzz.results import Finding, FuzzResult
from realmcheck.fuzz.trials import Bench, Trial

# An example is run again for each divergence that it goes past.
_MAX_PASSED = 12
# Each takes seconds, which a run that has already failed need not spend for long.
_MAX_HANGS = 5


@dataclass(frozen=True, kw_only=True)
class Plan:
    seed: int
    # None is no limit.
    examples: int | None = 50
    seconds: float | None = None
    moves: int = 30
    findings: int = 5
    shrink_seconds: float = 60.0
    # The causes that the user has accepted.
    known: Container[str] = frozenset()


class Fuzzer:
    def __init__(self, bench: Bench, plan: Plan, out: Path, progress: Progress) -> None:
        self._bench = bench
        self._header = bench.target.header
        self._plan = plan
        self._folder = out / "regressions" / Path(bench.target.name).name
        self._progress = progress
        self._started = time.monotonic()
        self._examples = self._hangs = self._dropped = 0
        self._digest = hashlib.sha256()
        self._tally = Tally()
        self._depths: Counter[str] = Counter()
        self._known: Counter[str] = Counter()
        self._findings: dict[str, Finding] = {}
        self._doubts: list[str] = []

    def run(self, guide: Guide) -> FuzzResult:
        """An interrupt, or a tool that fails, loses nothing that has been found."""
        try:
            explore(self._header, guide, self._plan.seed, self._plan.moves, self._examine)
        except Undecided as error:
            self._doubts.insert(0, f"after {self._examples} examples: {error}")
        except KeyboardInterrupt:
            if not self._findings:
                raise
        return self._result()

    def _examine(self, stimuli: list[Event]) -> bool:
        self._examples += 1
        self._digest.update("".join(stimulus.json_line() for stimulus in stimuli).encode())
        self._progress(f"seed {self._plan.seed}, example {self._examples}")
        try:
            trial = self._past_divergences(stimuli)
        except Undecided as error:
            saved = self._folder / "undecided" / f"seed-{self._plan.seed}-{self._examples}.jsonl"
            log.write_log(saved, self._header, stimuli)
            self._doubts.append(f"{saved}: {error}")
            return len(self._doubts) < self._plan.findings and not self._is_over()
        self._tally.calls += trial.tally.calls
        self._tally.unjudged += trial.tally.unjudged
        self._tally.hit |= trial.tally.hit
        self._depths.update(deep_states_in(interface_of(self._header), trial.allowed_events))
        return self._examples != self._plan.examples and not self._is_over()

    def _is_over(self) -> bool:
        plan = self._plan
        return (
            (plan.seconds is not None and time.monotonic() - self._started >= plan.seconds)
            or len(self._findings) >= plan.findings
            or (bool(self._findings) and self._hangs >= _MAX_HANGS)
        )

    def _past_divergences(self, stimuli: list[Event]) -> Trial:
        """Nothing after a divergence can be judged, so the example is run again without it."""
        met: list[str] = []
        while (trial := self._bench.trial(stimuli)).cause is not None:
            if trial.cause not in met:
                self._count(trial, trial.cause)
            met.append(trial.cause)
            self._hangs += any(event.event == "hang" for event in trial.events[-2:])
            rest = stimuli[len(trial.stimuli) :]
            if len(met) > _MAX_PASSED or self._is_over():
                self._dropped += len(rest)
                break
            stimuli = trial.stimuli[:-1] + rest
        return trial

    def _count(self, trial: Trial, cause: str) -> None:
        if cause in self._plan.known:
            self._known[cause] += 1
        elif cause in self._findings:
            self._findings[cause].examples += 1
        else:
            # Saved before it is shrunk as well, in case the run ends meanwhile.
            self._save(trial, trial, "shrinking was interrupted")
            self._progress(f"seed {self._plan.seed}, shrinking example {self._examples}")
            self._save(trial, *self._bench.shrunk(trial, self._plan.shrink_seconds))

    def _save(self, found: Trial, short: Trial, note: str | None) -> None:
        assert short.divergence and short.cause is not None
        kind = hashlib.sha256(short.cause.encode()).hexdigest()[:8]
        path = self._folder / f"seed-{self._plan.seed}-{kind}.jsonl"
        said = f"\nThe target said:\n{short.diagnostics}" if short.diagnostics else ""
        self._findings[short.cause] = Finding(
            cause=short.cause,
            explanation=short.divergence.explanation + said,
            example=self._examples,
            trace=log.write_log(path, self._header, short.events),
            line=short.divergence.line,
            steps=len(short.stimuli),
            unshrunk_steps=len(found.stimuli),
            note=note,
        )

    def _result(self) -> FuzzResult:
        has_rmm = "call" in self._header.recorded
        needed = ["REALM_CREATE"] if has_rmm else ["EL3_REALM_DELEGATE", "EL3_SECURE_DELEGATE"]
        if self._tally.hit.isdisjoint(needed):
            self._doubts.append(
                f"no {' or '.join(needed)} succeeded, so next to nothing was tested"
            )
        findings = list(self._findings.values())
        result = FuzzResult(
            name=self._bench.target.name,
            verdict="diverges" if findings else "undecided" if self._doubts else "conforms",
            seconds=round(time.monotonic() - self._started, 2),
            reason="\n".join([*map(_told, findings), *self._doubts[:1]]) or None,
            traces=self._examples,
            calls=self._tally.calls,
            unjudged=self._tally.unjudged,
            seed=self._plan.seed,
            moves=self._plan.moves,
            stimuli_digest=self._digest.hexdigest()[:16],
            deep_states={state: self._depths[state] for state in DEEP_STATES} if has_rmm else None,
            findings=findings,
            passed_known=dict(self._known),
            stimuli_dropped=self._dropped,
        )
        result.count_coverage(_conditions(self._header), self._tally.hit)
        if findings:
            first = findings[0]
            result.steps, result.line, result.trace = first.steps, first.line, first.trace
        return result


def _told(finding: Finding) -> str:
    more = f" and {finding.examples - 1} more" if finding.examples > 1 else ""
    note = f" ({finding.note})" if finding.note else ""
    return (
        f"example {finding.example}{more}: {finding.steps} of {finding.unshrunk_steps} stimuli "
        f"kept{note}, in {finding.trace}\n{textwrap.indent(finding.explanation, '  ')}"
    )


def _conditions(header: Header) -> list[str]:
    table = interface_of(header)
    if "call" in header.recorded:
        return table.conditions + table.orderings
    return monitor_suite.CONDITIONS


def _require_fit(name: str, header: Header) -> None:
    if header.design:
        raise Undecided(f"`fuzz` makes no calls of the design {header.design}; use `replay`")
    if not {"call", "el3_call"} & header.recorded:
        raise BadInput(f"the header of {name} has neither `rmi` nor `el3_call` among its `events`")
    arena_of(header)


def fuzz(
    name: str, plan: Plan, out: Path, progress: Progress, timeout: float = DEFAULT_TIMEOUT
) -> FuzzResult:
    try:
        with contextlib.ExitStack() as stack:
            target = stack.enter_context(Target(name, executable_of(name), timeout))
            _require_fit(name, target.header)
            bench = Bench(target, stack.enter_context(judge_for(target.header)))
            guide = stack.enter_context(guide_for(target.header))
            return Fuzzer(bench, plan, out, progress).run(guide)
    except Undecided as error:
        return FuzzResult(
            name=name, verdict="undecided", reason=str(error), seed=plan.seed, moves=plan.moves
        )
