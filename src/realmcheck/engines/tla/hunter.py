"""Runs one seeded hunt. bridges/tlc/hunt has the search, and bridges/tlc/closures its evaluator."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from realmcheck.engines.processes import child, last_lines
from realmcheck.engines.search import Progress
from realmcheck.engines.tla import java
from realmcheck.engines.tla.diagnosis import parse_problem, require_known_safeguards
from realmcheck.engines.tla.instance import ROOT, Instance
from realmcheck.errors import Undecided
from realmcheck.formats.itf import Step
from realmcheck.formats.values import Record, compact

_BRIEF_FILE = "brief.json"


class Unsupported(Undecided):
    """The closures cannot run this model, but TLC's evaluator can."""


@dataclass(frozen=True)
class Brief:
    """Brief.java explains the fields."""

    invariants: list[str]
    bookkeeping: list[str]
    deadlock: bool
    actions: list[str]
    limits: list[str]
    seed: int
    milliseconds: int
    compiled: bool = True


@dataclass(frozen=True)
class Report:
    states: int = 0
    depth: int = 0
    # Whether it stopped early because nothing was left to try.
    exhausted: bool = False
    # The invariant that the trail breaks. Without one, a trail leads to something with no value.
    broken: str | None = None
    ground: int = 0
    trail: list[Step] = field(default_factory=list)
    # The grounds that were left out, since an ASSUME is false there.
    refused: list[int] = field(default_factory=list)
    # The limits that the model uses as sizes. With any, there was no search.
    sizes: list[str] = field(default_factory=list)
    reached: list[str] = field(default_factory=list)
    # By MODULE:LINE:COLUMN, whether it was taken.
    branches: dict[str, bool] = field(default_factory=dict)


def hunt(grounds: Sequence[Instance], brief: Brief, progress: Progress) -> Report:
    """The grounds differ only in their constants. TLC's evaluator takes the first alone."""
    first = grounds[0]
    named = [
        {c: f"RealmcheckGround{n}{c}" for c in each.constants} for n, each in enumerate(grounds)
    ]
    values = {
        names[c]: g.constants[c] for names, g in zip(named, grounds, strict=True) for c in names
    }
    whole = replace(
        first,
        definitions=first.definitions | values,
        model_values=list(dict.fromkeys(name for each in grounds for name in each.model_values)),
    )
    request = asdict(brief) | {"init": first.named("INIT")[0], "next": first.named("NEXT")[0]}
    request["grounds"] = [names | first.bind | first.replaced or {"#map": []} for names in named]
    options = [f"-Xmx{java.heap()}", "-Xmn128m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"]
    options += java.THRIFTY_COMPILER
    with whole.written() as scratch, (scratch / "errors").open("w+") as errors:
        (scratch / _BRIEF_FILE).write_text(compact(request))
        jvm = java.command(
            "Hunter", scratch=scratch, library=whole.library.folders, options=options
        )
        said: Record = {}
        with child([*jvm, ROOT, _BRIEF_FILE], folder=scratch, errors=errors) as (_, _, printed):
            for said in (json.loads(line) for line in printed if line.startswith("{")):
                if "safeguards" in said:
                    break
                shortening = f"{said.get('broken')} fails; shortening the trace"
                progress(
                    shortening
                    if "broken" in said
                    else "{states:,} states, depth {depth}".format(**said)
                )
        if "safeguards" not in said:
            errors.seek(0)
            output = errors.read()
            raise parse_problem(whole, output) or Undecided(
                f"the hunt ended early; it may need a larger REALMCHECK_HEAP\n{last_lines(output)}"
            )
    require_known_safeguards(whole, said.pop("safeguards"))
    if "unsupported" in said:
        raise Unsupported(said["unsupported"])
    trail = [Step(step["step"], step["state"]) for step in said.pop("trail", [])]
    return Report(**said, trail=trail)
