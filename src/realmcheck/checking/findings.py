"""The verdict on each question that a manifest asks about a design, from its checks' results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from realmcheck.design.catalogue import Model, Row
from realmcheck.errors import BadInput
from realmcheck.formats.manifests.schema import Finding
from realmcheck.formats.results import Result


@dataclass(frozen=True)
class Answer:
    finding: Finding
    results: list[Result]

    @property
    def verdict(self) -> Literal["attack", "holds", "not expressible", "undecided"]:
        """One attack answers a question, but it holds only if all of its checks do."""
        verdicts = {result.verdict for result in self.results}
        if not verdicts:
            return "not expressible"
        if "violated" in verdicts:
            return "attack"
        return "holds" if verdicts == {"holds"} else "undecided"


def rows_behind(models: Sequence[Model]) -> list[Row]:
    rows = [
        row
        for model in models
        for row in model.rows
        if any(row.name in finding.checks for finding in model.manifest.findings)
    ]
    if not rows:
        raise BadInput(f"{', '.join(model.name for model in models)} has no findings")
    return rows


def answers(models: Sequence[Model], results: Sequence[Result]) -> list[Answer]:
    """In the order of the questions' numbers, whichever model answers them."""
    found = {(result.model, result.name): result for result in results}
    listed = [
        Answer(finding, [found[model.name, name] for name in finding.checks])
        for model in models
        for finding in model.manifest.findings
    ]
    return sorted(listed, key=lambda answer: _order(answer.finding.name))


def _order(name: str) -> tuple[str, int, str]:
    digits = "".join(filter(str.isdecimal, name))
    return name.partition(digits or name)[0], int(digits or 0), name
