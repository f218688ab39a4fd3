"""What there is to check and to replay on."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from realmcheck.design.catalogue import Model, Row
from realmcheck.formats.values import Record
from realmcheck.targets.builds import every_target, targets_of
from realmcheck.targets.image import builds as images


def inventory(models: Sequence[Model]) -> Record:
    targets = every_target()
    targets |= {target.name: target for model in models for target in targets_of(model)}
    return {
        "models": [
            {
                "name": model.name,
                "summary": model.manifest.summary,
                "bounds": model.manifest.bounds,
                "assumptions": model.manifest.assumptions,
                "invariants": {name: i.statement for name, i in model.manifest.invariants.items()},
                "safeguards": model.manifest.safeguards,
                "checks": [_check(row) for row in model.rows],
            }
            for model in models
        ],
        "targets": {name: target.summary for name, target in targets.items()}
        | {images.TARGET: images.SUMMARY},
    }


def _check(row: Row) -> Record:
    fields = row.check.model_dump(include={"name", "tier", "about", "without", "expected"})
    if row.check.engine == "apalache":
        fields["tier"] = "apalache"
    return fields | {"bounds": row.bounds, "attack": row.is_attack}


def print_inventory(console: Console, listed: Record) -> None:
    for model in listed["models"]:
        console.print(Text.assemble((model["name"], "bold"), f": {model['summary']}"))
        checks = {
            c["name"]: f"[{c['tier']}] {_about(c)}" for c in model["checks"] if not c["attack"]
        }
        for title, entries in {
            "checks": checks,
            "invariants": model["invariants"],
            "safeguards": model["safeguards"],
        }.items():
            print_entries(console, title, entries)
        console.print(f"  bounds for --set: {', '.join(model['bounds'])}\n")
    print_entries(console, "targets", listed["targets"])


def _about(check: Record) -> str:
    without = f" without {', '.join(check['without'])}" if check["without"] else ""
    return str(check["about"] or f"{check['expected']}{without}")


def print_entries(console: Console, title: str, entries: dict[str, str]) -> None:
    table = Table(box=None, padding=(0, 0, 0, 2))
    table.add_column(title, no_wrap=True)
    table.add_column(overflow="fold")
    for name, text in entries.items():
        table.add_row(Text(f"  {name}"), Text(text))
    console.print(table, soft_wrap=False)
