"""Walks the GPT bytes that a firmware really wrote, after each step of the delegation traces.

The judge first holds each step against the TLA+ model. The GPIs that the model then gives each
granule, under its rule `Permits`, are what the Sail walk must find.
"""

import functools
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from realmcheck import paths
from realmcheck.arch.compare import against_tla
from realmcheck.arch.compare.comparison import Comparison
from realmcheck.arch.model import SPACES, STATES, GpcQuery, GpcResult, Model
from realmcheck.arch.results import ArchResult
from realmcheck.designs.delegation import monitor_suite
from realmcheck.designs.delegation.tf_a import tf_a_program
from realmcheck.designs.el3.calls import monitor_call
from realmcheck.engines.c import Program
from realmcheck.engines.search import Progress
from realmcheck.errors import Undecided
from realmcheck.formats import itf
from realmcheck.formats.log import GRANULE, Event, Header
from realmcheck.formats.values import Record
from realmcheck.formats.vectors import GPIS
from realmcheck.judging.dialects import dialect_for
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.arena import arena_of
from realmcheck.targets.builds import default_firmware
from realmcheck.targets.echo import protocol_breach
from realmcheck.targets.target import Target
from realmcheck.testing.suites import Suites

_OBSERVER = Program("", (paths.CONFORMANCE / "gpt_words.c",), (), ("-Wl,--wrap=log_end",))
_permits = functools.cache(against_tla.permits)
_GRANULES_PER_WORD = 16
_SIZES = {21: "2 MB", 25: "32 MB", 29: "512 MB"}


def observed_build(name: str, tree: Path | None = None) -> Path:
    reference = replace(default_firmware(), tree=tree or paths.CONFORMANCE)
    return (tf_a_program(tree) if name == "tf-a" else reference.program()).plus(_OBSERVER).built()


def _scripts(header: Header, progress: Progress) -> Iterator[tuple[str, list[Event]]]:
    """The model's calls in each trace; and a whole 2 MB, which is then joined as a Realm's."""
    for file in Suites(dialect_for(header)).files("delegation", progress):
        trace = itf.read_trace(file)
        count = sum(label["action"] == "EL3_CALL" for label in trace.labels)
        calls = [s for s in monitor_suite.stimuli(trace, header) if s.event == "el3_call"]
        yield trace.name, calls[:count]
    granules = arena_of(header)[:512]
    there = [monitor_call("realm", "delegate", pa) for pa in granules]
    yield "whole-range", [*there, monitor_call("realm", "undelegate", granules[17])]


class _Machine:
    """The firmware's bytes, beside the TLA+ model's GPIs."""

    def __init__(self, model: Model, header: Header) -> None:
        self._model, self._header = model, header
        # The later run counts, where two overlap.
        self._runs: list[tuple[range, int]] = []
        self._registers = GpcQuery()
        self.gpis: dict[int, str] = {}
        # Granules that have had a Contiguous descriptor, which also speaks for others.
        self._joined: set[int] = set()

    def _word(self, address: int) -> int | None:
        return next((word for place, word in reversed(self._runs) if address in place), None)

    def walk(self, pa: int) -> tuple[GpcQuery, GpcResult]:
        query = self._registers._replace(pa=pa)
        query = self._model.with_descriptors(query, "Root", "PasRoot", self._word)
        return query, self._model.gpc(query, "Root", "PasRoot")

    def gpi(self, pa: int) -> str | None:
        banks = (bank for bank in self._header.memory if pa // GRANULE in bank.granules)
        return self.gpis.get(pa) or next((bank.pas for bank in banks), None)

    def is_uniform(self, start: int, size: int, gpi: str) -> bool:
        changed = [new for pa, new in self.gpis.items() if 0 <= pa - start < size]
        others = {self.gpi(start), self.gpi(start + size - GRANULE)}
        unchanged = (
            {bank.pas for bank in self._header.memory} if len(changed) < size // GRANULE else ()
        )
        return {*changed, *others, *unchanged} == {gpi}

    def step(self, event: Event, extras: Record) -> set[int]:
        """The granules that this step bears on: those written, and at the ends of each new run."""
        gpccr, gptbr = (int(word, 16) for word in extras["gpt_registers"])
        self._registers = GpcQuery(gpccr=gpccr, gptbr=gptbr)
        runs = [[int(word, 16) for word in run] for run in extras["gpt_words"]]
        self._runs += [(range(at, at + 8 * count, 8), word) for at, count, word in runs]
        touched = {event.register(1)} if event.event == "el3_call" else set()
        if event.event == "gpt_write" and event.gpi:
            touched = set(range(event.pa, event.pa + event.size, GRANULE))
            self.gpis |= dict.fromkeys(touched, event.gpi)
            touched |= self._joined
        span = _GRANULES_PER_WORD * GRANULE
        for bank in self._header.memory if runs else ():
            table = self.walk(bank.base)[1].level1_address
            for at, count, word in runs:
                start = bank.base + (at - table) // 8 * span
                ends = (start, start + (count - 1) * span)
                touched |= {end + n * GRANULE for end in ends for n in range(_GRANULES_PER_WORD)}
                self._joined |= set(ends if self._model.call("is_contiguous", word) else ())
        return {pa for pa in touched if self.gpi(pa)}


class _Walker:
    def __init__(
        self, model: Model, permits: dict[tuple[str, str], bool], comparison: Comparison
    ) -> None:
        self._model, self._permits, self._comparison = model, permits, comparison
        # The traces share their beginnings, and each distinct walk is counted once.
        self._seen: set[tuple[object, ...]] = set()
        self.descriptors: set[str] = set()

    def check(self, case: str, machine: _Machine, pa: int) -> None:
        query, walk = machine.walk(pa)
        gpi = machine.gpi(pa) or "none"
        # A TLB may use a Contiguous descriptor's GPI anywhere in its range.
        size = 1 << walk.range_bits
        uniform = walk.descriptor != "Contiguous" or machine.is_uniform(pa - pa % size, size, gpi)
        if (key := (query, gpi, uniform)) in self._seen:
            return
        self._seen.add(key)
        self.descriptors.add(_SIZES.get(walk.range_bits, walk.descriptor))
        passing = [n for n, pas in SPACES.items() if self._model.gpc(query, STATES[n], pas).passes]
        permitted = [name for name in SPACES if self._permits[gpi, name]]
        ours = f"{walk.rule} {walk.gpi:04b} for {passing}" + (
            "" if uniform else " in a mixed range"
        )
        self._comparison.record(
            f"{case}, at {pa:#x}", ours, f"ByGpi {GPIS[gpi]:04b} for {permitted}"
        )


def compare(
    model: Model,
    name: str,
    permits: dict[tuple[str, str], bool],
    progress: Progress = lambda _: None,
    *,
    tree: Path | None = None,
    scripts: Callable[[Header, Progress], Iterable[tuple[str, list[Event]]]] = _scripts,
) -> ArchResult:
    """`tree` is another copy of the firmware's sources."""
    comparison = Comparison(name)
    walker, steps, traces = _Walker(model, permits, comparison), 0, 0
    with Target(name, observed_build(name, tree)) as target, Judge(target.dialect()) as judge:
        for trace, stimuli in scripts(target.header, progress):
            progress(trace)
            run = target.run(stimuli)
            numbered = enumerate(run.events, start=2)
            wrong = judge.first_divergence(name, numbered, Tally(), complete=True)
            if wrong or protocol_breach(stimuli, run):
                cause = wrong.explanation if wrong else "the target broke the protocol"
                reason = f"{trace} departs from the TLA+ model, so it has no GPIs to go by: {cause}"
                return ArchResult(name=name, model="sail", verdict="diverges", reason=reason)
            machine = _Machine(model, target.header)
            extras = [json.loads(line) for line in run.lines if '"event"' in line]
            for number, (event, extra) in enumerate(zip(run.events, extras, strict=True), 1):
                for pa in sorted(machine.step(event, extra)):
                    walker.check(f"step {number} of {trace}", machine, pa)
            steps, traces = steps + len(run.events), traces + 1
    result = comparison.result()
    unseen = set(_SIZES.values()) - walker.descriptors
    if name == "tf-a" and unseen and result.verdict == "conforms":
        raise Undecided(f"TF-A wrote no Contiguous descriptor of {min(unseen)}, so none was split")
    result.traces, result.steps = traces, steps
    return result


def oracle(name: str, progress: Progress) -> list[ArchResult]:
    return [compare(Model(), name, _permits(), progress)]
