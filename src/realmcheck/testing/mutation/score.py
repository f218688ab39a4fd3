"""Runs the generated suites on each mutant until the judge refuses a log."""

import contextlib
import tempfile
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from realmcheck import paths
from realmcheck.checking.mutating.sampling import sampled
from realmcheck.design.port import Run
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided
from realmcheck.judging.judge import Judge, Tally
from realmcheck.targets.builds import DEFAULT_TARGET, shipped_firmware
from realmcheck.targets.target import Target
from realmcheck.testing.fitting import Fitter
from realmcheck.testing.mutation.mutants import Mutant, mutants_of
from realmcheck.testing.mutation.workshop import Workshop
from realmcheck.testing.scripts import Script, scripts_of_suite
from realmcheck.testing.suites import Suites
from realmcheck.testing.triage.causes import symptom_of
from realmcheck.testing.trials import judged
from realmcheck.testing.verdicts import Verdicts, digest_of

FIRMWARE = paths.CONFORMANCE / "firmware"
EQUIVALENTS = FIRMWARE / "equivalents.toml"


class Fate(BaseModel):
    mutant: str
    operator: str
    line: int
    # `identical` compiles to the very same code, and `equivalent` is argued in EQUIVALENTS.
    fate: Literal["killed", "survived", "equivalent", "identical", "does not compile"]
    # What killed it, or why nothing can.
    reason: str = ""


def all_mutants(target: str = DEFAULT_TARGET) -> list[Mutant]:
    sources = shipped_firmware(target).program().sources
    files = {file for file in sources if file.parent.parent.is_relative_to(FIRMWARE)}
    files |= {header for file in files for header in file.parent.glob("*.h")}
    return [mutant for file in sorted(files) for mutant in mutants_of(file)]


def chosen_mutants(
    count: int | None,
    seed: int,
    patterns: Sequence[str],
    skip: int = 0,
    target: str = DEFAULT_TARGET,
) -> list[Mutant]:
    mutants = [m for m in all_mutants(target) if not patterns or any(p in m.name for p in patterns)]
    if not mutants:
        raise BadInput(
            f"no mutant's name has {' or '.join(patterns)} in it; try a file, such as rtt.c"
        )
    return sampled(mutants, count, seed, skip)


def equivalents() -> dict[str, str]:
    groups = tomllib.loads(EQUIVALENTS.read_text())["equivalent"]
    return {name: group["why"] for group in groups for name in group["mutants"]}


def fates(
    mutants: Sequence[Mutant], progress: Progress, target: str = DEFAULT_TARGET
) -> Iterator[Fate]:
    """A mutant is killed if it is in any variant of the firmware."""
    argued = equivalents()
    with contextlib.ExitStack() as running:
        progress("building")
        builds = []
        for name in (target, *(each.name for each in shipped_firmware(target).variants())):
            folder = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="realmcheck-")))
            workshop, executable = Workshop(folder, target, name), folder / "mutant"
            with Target(name, workshop.linked({}, executable)) as original:
                judge = running.enter_context(Judge(original.dialect()))
                builds.append((workshop, executable, Hunter(original, judge, progress)))
        for number, mutant in enumerate(mutants, start=1):
            progress(f"mutant {number} of {len(mutants)}")
            fate = Fate(
                mutant=mutant.name, operator=mutant.operator, line=mutant.line, fate="identical"
            )
            for workshop, executable, hunter in builds:
                changed = workshop.changed_objects({mutant.file: mutant.applied()})
                if changed is None:
                    fate.fate = "does not compile"
                    break
                if changed and (kill := hunter.kill(mutant, workshop.linked(changed, executable))):
                    fate.fate, fate.reason = "killed", kill
                    break
                if changed:
                    fate.reason = argued.get(mutant.name, "")
                    fate.fate = "equivalent" if fate.reason else "survived"
            yield fate


class Hunter:
    """A log that the unmutated firmware also gives is not judged again."""

    def __init__(self, original: Target, judge: Judge, progress: Progress) -> None:
        self._judge = judge
        self._scripts: list[Script] = []
        self._plans: dict[str, Script] = {}
        # By script, the digest of the first log.
        self._unmutated: dict[str, str] = {}
        self._verdicts: dict[str, Verdicts] = {}
        self._kills: dict[object, Counter[str]] = defaultdict(Counter)
        suites = Suites(judge.dialect)
        for name, suite in suites.taken.items():
            if suite.tier != "quick" or suite.is_partial:
                continue
            plans = scripts_of_suite(suites, name, progress)
            scripts = [each.script for each in Fitter(original).fitted(plans)]
            verdicts = Verdicts(suites.verdicts_file(name))
            for script in scripts:
                progress(f"{script.name}, unmutated")
                self._verdicts[script.name] = verdicts
                if refusal := self._refusal(original, script):
                    raise Undecided(f"the unmutated firmware diverges, in {refusal}")
            verdicts.save()
            self._scripts += scripts
            self._plans |= {plan.name: plan for plan in plans if suite.react}

    def kill(self, mutant: Mutant, executable: Path) -> str | None:
        """The first divergence. Traces that have killed mutants nearby are tried first."""
        places = (mutant.file, mutant.function), mutant.file, None
        order = sorted(self._scripts, key=lambda s: self._promise(s, places), reverse=True)
        with contextlib.ExitStack() as running:
            try:
                target = running.enter_context(Target("mutant", executable))
            except BadInput:
                return "it does not boot"
            for script in order:
                # A log that cannot be judged is no kill.
                with contextlib.suppress(Undecided):
                    if refusal := self._refusal(target, script):
                        for place in places:
                            self._kills[place][script.name] += 1
                        return refusal
        return None

    def _promise(self, script: Script, places: Sequence[object]) -> tuple[int, ...]:
        return *(self._kills[place][script.name] for place in places), script.name.endswith("-end")

    def _refusal(self, target: Target, script: Script) -> str | None:
        run = target.run_lines(script.lines)
        digest = digest_of(script.lines, run)
        is_as_before = digest == self._unmutated.setdefault(script.name, digest)
        refusal = self._judged(target, script, run, digest)
        if refusal or is_as_before or script.name not in self._plans:
            return refusal
        # Its answers differ, and a Host that reacts to them may go another way.
        [(own, _)] = Fitter(target).fitted([self._plans[script.name]])
        run = target.run_lines(own.lines)
        return self._judged(target, own, run, digest_of(own.lines, run))

    def _judged(self, target: Target, script: Script, run: Run, digest: str) -> str | None:
        verdicts, tally = self._verdicts[script.name], Tally()
        if verdicts.recall(digest):
            return None
        if divergence := judged(target, self._judge, script.stimuli, run, tally).divergence:
            return f"{script.name}: {symptom_of(divergence)}"
        verdicts.note(digest, tally)
        return None
