"""Results as JUnit XML: a test suite for each result, and in it a test case for each cause."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from realmcheck.formats.output import Kind
from realmcheck.formats.results import Result

KIND = Kind("the JUnit report", r"(<\?xml[^>]*>\s*)?<testsuites?\b")

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
# A target's diagnostics may hold what XML cannot.
_FORBIDDEN = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def write_junit(path: Path, results: list[Result]) -> None:
    root = Element("testsuites", name="realmcheck")
    root.extend([_suite(result) for result in results])
    for element in (root, *root):
        element.attrib |= {key: str(len(list(element.iter(tag)))) for key, tag in _COUNTED.items()}
    indent(root)
    KIND.write(path, tostring(root, encoding="utf-8", xml_declaration=True).decode())


def _suite(result: Result) -> Element:
    suite = Element("testsuite", name=_clean(result.name), time=str(result.seconds))

    def case(name: str, outcome: str = "", message: str = "", text: str = "") -> None:
        added = SubElement(suite, "testcase", classname=_clean(result.name), name=_clean(name))
        if outcome:
            SubElement(added, outcome, message=_clean(message)).text = _clean(text)

    for finding in result.divergences or []:
        told = f"{finding.explanation}\nline {finding.line} of {finding.trace}"
        outcome = ("skipped", "a known divergence") if finding.known else ("failure", finding.cause)
        case(finding.cause, *outcome, told)
    reason = result.reason or ""
    if result.verdict == "undecided":
        case("verdict", "skipped" if result.optional else "error", "undecided", reason)
    elif result.verdict == "diverges" and not result.divergences:
        case("verdict", "failure", f"diverges at line {result.line}", reason)
    elif doubts := [*(result.undecided or []), *(result.untested or [])]:
        case("verdict", "error", "undecided", "\n".join(doubts))
    elif not result.exit_status:
        case("verdict")
    if result.coverage_lost:
        case("coverage", "failure", "coverage has dropped", "\n".join(result.coverage_lost))
    if result.not_run:
        case("not run", "skipped", f"{result.not_run} traces were not run")
    return suite


def _clean(text: str) -> str:
    return _FORBIDDEN.sub("\ufffd", text)
