"""Which rows a command line asks for."""

from collections.abc import Iterable, Sequence

from realmcheck.checking.hunting.grounds import Quarry
from realmcheck.design.catalogue import (
    Model,
    Row,
    is_folder,
    model_named,
    shipped_models,
    shipped_proofs,
)
from realmcheck.engines.tla.modules import is_shipped
from realmcheck.errors import BadInput, not_among
from realmcheck.formats.manifests.schema import Check
from realmcheck.formats.manifests.table import Tier
from realmcheck.formats.results import Result, exit_status


def models_named(names: Sequence[str]) -> list[Model]:
    return [model_named(name) for name in dict.fromkeys(names or list(shipped_models()))]


def rows_to_check(
    names: Sequence[str], tier: Tier, settings: Sequence[str], without: Sequence[str]
) -> list[Row]:
    """A model stands for its checks of the tier, or for the most apt one if anything is changed."""
    everything = [*shipped_models(), *([] if settings or without else shipped_proofs())]
    named = [model_or_row(name) for name in dict.fromkeys(names or everything)]
    manifests = [(item.model if isinstance(item, Row) else item).manifest for item in named]
    bounds = dict(map(_setting, settings))
    _require_known("bound", bounds, (name for manifest in manifests for name in manifest.bounds))
    _require_known(
        "safeguard", without, (name for manifest in manifests for name in manifest.safeguards)
    )
    rows: list[Row] = []
    for item in named:
        if isinstance(item, Row):
            rows.append(item.with_changes(bounds, without))
        elif bounds or without:
            changed = [row.with_changes(bounds, without) for row in _apt_rows(item, without)]
            rows += [row for row in changed if row.altered or names]
        else:
            rows += [row for row in item.rows if row.in_tier(tier)]
    if not rows:
        raise BadInput(f"no check of {', '.join(names)} is in the {tier} tier; try --tier deep")
    return rows


def changed(rows: Sequence[Row], settings: Sequence[str], without: Sequence[str]) -> list[Row]:
    bounds = dict(map(_setting, settings))
    manifests = [row.model.manifest for row in rows]
    _require_known("bound", bounds, (name for each in manifests for name in each.bounds))
    _require_known("safeguard", without, (name for each in manifests for name in each.safeguards))
    return [row.with_changes(bounds, without) for row in rows]


def unchecked_in(names: Sequence[str]) -> list[Result]:
    """A model does not pass as a whole while it has a property that nothing checks."""
    return [
        Result(
            name=f"{model.name}/{name}",
            model=model.name,
            verdict="undecided",
            reason=f"no check has {name}; add it to a check's `invariants`",
        )
        for model in map(model_or_row, dict.fromkeys(names))
        if isinstance(model, Model)
        for name in model.unchecked
    ]


def _apt_rows(model: Model, without: Sequence[str]) -> list[Row]:
    """The bounds under which the safeguards' attacks are found, or else the first check's."""
    attacked = [
        row.base for row in model.rows if row.is_attack and set(row.check.without) & set(without)
    ]
    return list({row.name: row for row in attacked if row}.values()) or model.rows[:1]


def attack_rows(names: Sequence[str], without: Sequence[str]) -> list[Row]:
    """A safeguard with no row of its own is tried under the first holding check's bounds."""
    models = models_named(names)
    _require_known(
        "safeguard", without, (name for model in models for name in model.manifest.safeguards)
    )
    rows = [
        row
        for model in models
        for safeguard in model.manifest.safeguards
        if safeguard in without or not without
        for row in _attacks_on(model, safeguard)
    ]
    if not rows:
        raise BadInput(f"{', '.join(names)} has no safeguards to switch off")
    return rows


def quarries(
    names: Sequence[str], without: Sequence[str], settings: Sequence[str] = ()
) -> list[Quarry]:
    """With no names, the project's models that have what is to be changed."""
    models = models_named(names)
    bounds = dict(map(_setting, settings))
    _require_known("bound", bounds, (name for m in models for name in m.manifest.bounds))
    _require_known("safeguard", without, (name for m in models for name in m.manifest.safeguards))
    chosen = [Quarry(m, [s for s in without if s in m.manifest.safeguards], bounds) for m in models]
    return [each for each in chosen if names or each.without or not without]


def quarries_behind(
    names: Sequence[str], results: Sequence[Result], without: Sequence[str], settings: Sequence[str]
) -> list[Quarry]:
    """A user's models whose checks say that they hold. Those checks may all be too shallow."""
    bounds = dict(map(_setting, settings))
    chosen = []
    for model in map(model_or_row, dict.fromkeys(names)):
        if isinstance(model, Model) and not is_shipped(model.file):
            own = [result for result in results if result.manifest == model.file]
            quarry = Quarry(
                model,
                [name for name in without if name in model.manifest.safeguards],
                {k: v for k, v in bounds.items() if k not in model.manifest.limits},
                spares_known=True,
            )
            has_passed = any(r.verdict == "holds" for r in own) and not exit_status(own)
            chosen += [quarry] if has_passed and quarry.can_fail else []
    return chosen


def _attacks_on(model: Model, safeguard: str) -> list[Row]:
    if listed := [row for row in model.rows if row.is_attack and row.check.without == [safeguard]]:
        return listed
    base = next(
        (
            r
            for r in model.rows
            if r.check.expected == "holds" and not (r.check.without or r.check.simulate)
        ),
        None,
    )
    if base is None or base.check.inductive:
        raise BadInput(f"{model.name} has no holding check to look for an attack under")
    attack = {"name": safeguard, "base": base.name, "without": [safeguard], "expected": "violated"}
    return [Row(model, Check.model_validate(attack))]


def model_or_row(name: str) -> Model | Row:
    shipped = shipped_models() | shipped_proofs()
    checks = {row.name: row for model in shipped.values() for row in model.rows}
    if name in checks:
        return checks[name]
    if name in shipped or is_folder(name):
        return model_named(name)
    raise BadInput(not_among("model or check", name, [*shipped, *checks]))


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise BadInput(f"--set takes NAME=VALUE, such as Granules=7, not '{text}'")
    return name.strip(), value.strip()


def _require_known(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    choices = set(known)
    for name in names:
        if name not in choices:
            raise BadInput(not_among(kind, name, choices))
