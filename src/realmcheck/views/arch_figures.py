"""What a summary says of a result of `arch`."""

from realmcheck.arch.results import ArchResult
from realmcheck.formats.values import compact


def figures(result: ArchResult) -> list[str]:
    parts = []
    if result.verdict == "holds":
        parts += ["proved", "twin refuted"]
        parts.append(f"{result.examples_in_premise} of {result.examples} C runs in its premise")
    counts = {
        "paths": result.paths,
        "vectors": result.vectors,
        "agree": result.agreeing,
        "differ": result.differing,
        "not applicable": result.not_applicable,
    }
    return parts + [f"{count:,} {name}" for name, count in counts.items() if count is not None]


def notes(result: ArchResult) -> list[str]:
    lines = [f"{count:,} differ as listed: {name}" for name, count in (result.known or {}).items()]
    if result.refuted_by:
        lines += [f"it says: {result.statement}", f"but not for: {compact(result.refuted_by)}"]
    if result.vectors and result.verdict == "conforms":
        lines.append(f"in {result.trace}")
    return lines
