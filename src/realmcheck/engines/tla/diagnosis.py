"""Turns a complaint about a model, a tool's or the bridge's, into its file, line and cause."""

import re

from realmcheck.engines.tla.instance import ROOT, Instance
from realmcheck.errors import BadFile, BadInput, not_among
from realmcheck.formats.values import Record

_LOCATION = re.compile(
    r"line (\d+), col(?:umn)? \d+ to line \d+, col(?:umn)? \d+ (?:of|in)(?: module)? (\w+)", re.I
)
_SYNTAX = re.compile(r"\*\*\*Parse Error\*\*\*\s+(.*?at line (\d+), column \d+[^\n]*)", re.S)
_LEXICAL = re.compile(r"(Lexical error(?: at line (\d+))?[^\n]*)")
_NOISE = re.compile(
    r"TLC threw an unexpected exception\.|This was probably caused by an error[^\n]*"
    r"|@!@!@.*?@!@!@|See the User Output[^\n]*|The exception was a \S+\s*:"
)

_UNSOUND = ", on which this TLC can miss a violation; {}, or set REALMCHECK_TLC_JAR to a newer one"
# For each construct that Lint.java or Omissions.java finds: what is wrong, and the cure.
_DOUBTS = {
    "function": "has a function constructor outside TLCEval"
    + _UNSOUND.format("write TLCEval([x \\in S |-> ...]) for it and for each one inside it"),
    "enabled": "has ENABLED or fairness" + _UNSOUND.format("spell out the action's guard instead"),
    "unviewed": "has a view without the variable {name}, so states that differ in it count as one; "
    "add it to the view, whole",
    "unannounced": "has an action without Announce, so nothing shows that it can fire; "
    'end it with Announce([action |-> "NAME", args |-> ...])',
    "early": "has a guard after an Announce, so an action may count as fired though the guard "
    "rules it out; put the guard first",
    "constant": "has {name} without any variable, so no step can break it",
    "timeless": "has {name} without a temporal operator, so only the first state would be checked; "
    "remove its `temporal` from the manifest",
    "unfired": "has the action {name}, which never fired, or was always refused; check its guard "
    "and that the next-state relation has it, or list it in the manifest's `actions` and in the "
    "check's `idle`",
}
_MOST_DOUBTS = 5


def require_known_safeguards(instance: Instance, used: list[Record]) -> None:
    """`used` is from Safeguards.java. One that no manifest lists could never be switched off."""
    for found in used:
        if found["name"] not in instance.safeguards:
            cause = not_among("safeguard", found["name"], instance.safeguards)
            raise _located(instance, found["module"], found["line"], cause)


def doubt(instance: Instance, unsound: list[Record], omissions: list[Record]) -> str | None:
    """Why a search that Checker.java reports as finished may have missed a violation."""
    listed = {action.partition(".")[0] for action in instance.listed_actions}
    findings = [
        *unsound,
        *(
            found
            for found in omissions
            if found["construct"] != "unfired" or found["name"] not in listed
        ),
    ]
    lines = dict.fromkeys(
        f"{instance.source_of(found['module'])}:{found['line']} "
        + _DOUBTS[found["construct"]].format(name=found["name"])
        for found in findings
    )
    return "\n".join(list(lines)[:_MOST_DOUBTS]) or None


def parse_problem(instance: Instance, output: str) -> BadInput | None:
    """What the parser refused, if it refused anything."""
    if syntax := _SYNTAX.search(output) or _LEXICAL.search(output):
        module = re.findall(r"Parsing file (?:\S*/)?(\w+)\.tla", output[: syntax.start()])[-1]
        return _located(instance, module, int(syntax[2] or 0), syntax[1])
    if missing := re.search(
        r"Cannot find source file for module (\w+) imported in module (\w+)", output
    ):
        cause = f"there is no {missing[1]}.tla here or among the project's modules"
        cause += " that the manifest `uses`" * instance.library.is_closed
        return _located(instance, missing[2], None, cause)
    _, failed, errors = output.partition("*** Errors:")
    if not failed:
        _, failed, errors = output.partition("Fatal errors while parsing")
    if failed and (place := _LOCATION.search(errors)):
        cause = errors[place.end() :].strip().split("\n\n")[0]
        return _located(instance, place[2], int(place[1]), cause)
    return _located(instance, ROOT, None, errors.split("@!@")[0]) if failed else None


def evaluation_problem(instance: Instance, messages: list[str]) -> BadInput:
    """An error in evaluating a model. TLC lists the expressions that it was in, innermost last."""
    asserted = re.search(r'the second argument was:\s*"(.*?)"', "".join(messages), re.S)
    cause = asserted[1] if asserted else _NOISE.sub("", messages[0])
    places = [place for text in messages for place in _LOCATION.findall(text)]
    ours = [(module, int(line)) for line, module in places if instance.source_of(module)]
    module, line = ours[-1] if ours else (ROOT, None)
    return _located(instance, module, line, cause)


def _located(instance: Instance, module: str, line: int | None, cause: str) -> BadInput:
    cause = " ".join(cause.split())[:600]
    if source := instance.source_of(module):
        return BadFile(source, line, cause)
    return BadFile(instance.source_of(instance.module) or instance.folder, None, cause)
