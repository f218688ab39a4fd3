"""Proves the properties in invariants/*.sail, with Sail's SMT back end and Z3."""

import contextlib
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from realmcheck import paths
from realmcheck.arch import tools
from realmcheck.arch.c_build import CFunction, Compiled, run_sail
from realmcheck.arch.results import ArchResult
from realmcheck.arch.solving import sampling
from realmcheck.arch.source import CLAIMS, MODEL, Fields, Function, Leaf, Source
from realmcheck.engines import processes, programs
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided, not_among
from realmcheck.formats.results import Result
from realmcheck.formats.vectors import Flat, encoded

TIMEOUT_SECONDS = 300

# What Z3 is asked to refute: the property, its twin, and that the premise never holds. Each is a
# setting of the arguments `twin` and `concludes`.
_QUESTIONS = {
    "property": ("false", "true"),
    "twin": ("true", "true"),
    "premise": ("false", "false"),
}


def properties(source: Source) -> dict[str, Function]:
    """Whatever gives a Claim and takes `twin`."""
    return {
        name: function
        for name, function in source.functions.items()
        if function.result == "Claim" and name != "claim"
    }


def _free_inputs(source: Source, name: str) -> list[Leaf]:
    return [leaf for leaf in source.inputs(name) if leaf.name != "twin"]


def _question(source: Source, name: str) -> str:
    """Each leaf is an argument of its own, which makes Z3's answer easy to read."""
    leaves = _free_inputs(source, name)
    variable = {leaf.name: f"leaf{n}" for n, leaf in enumerate(leaves)} | {"twin": "twin"}

    def struct(_: str, fields: Fields) -> str:
        return f"struct {{ {', '.join(f'{field} = {value}' for field, value in fields)} }}"

    parameters = ", ".join(f"{variable[leaf.name]} : {leaf.type}" for leaf in leaves)
    arguments = source.arguments(name, variable.__getitem__, struct)
    return (
        "$[property]\n"
        f"function ask_{name}(twin : bool, concludes : bool, {parameters}) -> bool = {{\n"
        f"  let said = {name}({arguments});\n"
        "  not(said.premise) | (concludes & said.conclusion)\n}\n"
    )


def _translated(source: Source, names: Sequence[str]) -> Path:
    sail = tools.sail()
    text = "".join(_question(source, name) for name in names)

    def build(folder: Path) -> None:
        (folder / "questions.sail").write_text(text)
        options: list[str | Path] = ["--smt", "-o", "q", *source.roots, "questions.sail"]
        run_sail(sail, options, "translate the properties for Z3", folder)

    key = paths.digest(source.files, text, programs.version_of(*sail))
    return paths.cached(f"sail/smt-{key}", build)


def _number(leaf: Leaf, text: str) -> int:
    if leaf.members:
        return leaf.members.index(text[1:].replace("zz", "z"))
    return int(text.replace("#", "0"), 0) if text.startswith("#") else text == "true"


def _refutation(file: Path, question: str, leaves: list[Leaf]) -> Flat | None:
    """None if there is none. Only Z3's own word counts, since its exit status says nothing."""
    problem = file.read_text().replace("(check-sat)", "")
    # Sail renames the arguments, and keeps their order.
    constants = re.findall(r"^\(declare-const (\S+)", problem, re.MULTILINE)
    if len(constants) != 2 + len(leaves):
        raise Undecided(f"{file} does not declare exactly the property's arguments")
    for constant, value in zip(constants, _QUESTIONS[question], strict=False):
        problem += f"(assert (= {constant} {value}))\n"
    with processes.child([programs.z3(), f"-T:{TIMEOUT_SECONDS}", "-in"]) as (_, requests, replies):
        with contextlib.suppress(BrokenPipeError):
            requests.write(f"{problem}(check-sat)\n")
            requests.flush()
        answer = replies.readline().strip()
        if answer == "unsat":
            return None
        if answer != "sat":
            raise Undecided(f"Z3 did not decide the {question}: {answer or 'it ended early'}")
        requests.write(f"(get-value ({' '.join(constants[2:])}))\n")
        requests.close()
        values = re.findall(r"\([^\s()]+\s+([^\s()]+)\)", replies.read())
    return {
        leaf.name: leaf.value(_number(leaf, text))
        for leaf, text in zip(leaves, values, strict=True)
    }


def _judged(
    function: Function, run: CFunction, found: dict[str, Flat | None], examples: int
) -> ArchResult:
    statement, _, twin = function.comment.partition("\nTwin: ")
    result = ArchResult(name=function.name, verdict="undecided", statement=statement, twin=twin)
    witness, against_twin = found["premise"], found["twin"]
    if counterexample := found["property"]:
        if sampling.refutes(run, counterexample, twin=False):
            result.verdict, result.refuted_by = "violated", encoded(counterexample)
            result.reason = "Z3 refutes it, and the C build agrees"
        else:
            result.reason = "Z3 has a counterexample that the C build does not confirm"
    elif not witness:
        result.reason = "no input meets its premise, so it says nothing"
    elif not against_twin:
        result.reason = "its false twin holds too, so this proof could not have failed"
    elif not sampling.refutes(run, against_twin, twin=True):
        result.reason = "the C build does not confirm Z3's counterexample to its twin"
    else:
        result.twin_counterexample = encoded(against_twin)
        sampled = sampling.sample(run, [witness, against_twin], examples)
        result.examples, result.examples_in_premise = sampled.tried, sampled.in_premise
        if sampled.counterexample:
            result.verdict, result.refuted_by = "violated", encoded(sampled.counterexample)
            result.reason = "Z3 proves it but the C build refutes it: one of Sail's back ends errs"
        elif sampled.in_premise:
            result.verdict = "holds"
        else:
            result.reason = "no input met its premise on the C build"
    return result


def prove(
    names: Sequence[str] = (),
    examples: int = sampling.EXAMPLES,
    progress: Progress = lambda _: None,
    source: Source | None = None,
) -> list[Result]:
    claims = source or Source(MODEL, CLAIMS)
    known = properties(claims)
    if unknown := [name for name in names if name not in known]:
        raise BadInput(not_among("property", unknown[0], known))
    chosen = list(dict.fromkeys(names or known))
    progress("compiling")
    compiled, folder = Compiled(claims), _translated(claims, chosen)
    versions = {
        "sail": programs.version_of(*tools.sail()),
        "z3": programs.version_of(programs.z3()),
    }

    def solve(name: str) -> tuple[dict[str, Flat | None] | Undecided, float]:
        started, leaves = time.monotonic(), _free_inputs(claims, name)
        found: dict[str, Flat | None] | Undecided
        try:
            found = {k: _refutation(folder / f"q_ask_{name}.smt2", k, leaves) for k in _QUESTIONS}
        except Undecided as error:
            found = error
        return found, time.monotonic() - started

    results: list[Result] = []
    with ThreadPoolExecutor(processes.cores()) as pool:
        try:
            for name, (found, seconds) in zip(chosen, pool.map(solve, chosen), strict=True):
                progress(name)
                started = time.monotonic()
                if isinstance(found, Undecided):
                    result = ArchResult(name=name, verdict="undecided", reason=str(found))
                else:
                    result = _judged(known[name], compiled[name], found, examples)
                result.model, result.engine, result.tools = "sail", "z3", versions
                result.seconds = round(seconds + time.monotonic() - started, 2)
                results.append(result)
        except BaseException:
            with processes.stopping():
                pool.shutdown(cancel_futures=True)
            raise
    return results
