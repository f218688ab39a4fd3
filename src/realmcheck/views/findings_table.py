"""Findings as a Markdown table, each row with the command that reproduces it."""

from collections.abc import Sequence

from realmcheck.checking.findings import Answer

_SOURCES = {
    "unsafe": "The text says something unsafe",
    "silent": "The text does not say",
    "excluded": "Outside the text's threat model",
    "suffices": "The text suffices",
    None: "",
}


def findings_table(answers: Sequence[Answer]) -> str:
    rows = [["#", "Question", "Verdict", "Reading", "Reproduce"], ["---"] * 5]
    rows += [_row(answer) for answer in answers]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _row(answer: Answer) -> list[str]:
    finding = answer.finding
    reading = [f"{_SOURCES[finding.source]}." if finding.source else "", finding.note]
    if finding.rests_on:
        reading.append(f"Rests on {', '.join(f'`{name}`' for name in finding.rests_on)}.")
    command = f"`realmcheck check {' '.join(finding.checks)}`" if finding.checks else ""
    cells = [finding.name, finding.question, _verdict(answer), " ".join(filter(None, reading))]
    return [" ".join(cell.replace("|", "\\|").split()) for cell in [*cells, command]]


def _verdict(answer: Answer) -> str:
    if answer.verdict == "attack":
        broken = dict.fromkeys(r.invariant for r in answer.results if r.verdict == "violated")
        return f"**Attack** on {', '.join(map(str, broken))}"
    if answer.verdict == "holds":
        states = sum(result.distinct_states or 0 for result in answer.results)
        return f"Holds within the bounds ({states:,} states)"
    return answer.verdict.capitalize()
