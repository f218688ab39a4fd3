"""Which proofs `check --engine` runs, and Apalache's checks of types."""

import functools
import time
from collections.abc import Sequence
from dataclasses import replace

from realmcheck.checking import selection
from realmcheck.checking.run import undecided_result
from realmcheck.checking.schedule import Watcher, run_jobs
from realmcheck.design.catalogue import Model, Row, every_shipped, shipped_models, shipped_proofs
from realmcheck.engines.search import Progress
from realmcheck.engines.tla import apalache
from realmcheck.errors import BadFile, BadInput, Undecided
from realmcheck.formats.manifests.schema import Check
from realmcheck.formats.manifests.table import Tier
from realmcheck.formats.results import Result


def rows_for_apalache(
    names: Sequence[str],
    tier: Tier,
    settings: Sequence[str],
    without: Sequence[str],
    *,
    bounded: bool,
) -> list[Row]:
    """A model stands for its proofs, unless anything is changed or the search is `bounded`."""
    if bounded:
        return list(map(_from_init, _searches(names, tier, settings, without)))
    if settings or without:
        return _searches(names, tier, settings, without)
    if not names:
        return [row for proof in shipped_proofs().values() for row in _proofs_in(proof)]
    rows = (
        row
        for name in names
        for row in _proofs_of(selection.model_or_row(name)) or _searches([name], tier, [], [])
    )
    return list({row.key: row for row in rows}.values())


def _searches(
    names: Sequence[str], tier: Tier, settings: Sequence[str], without: Sequence[str]
) -> list[Row]:
    rows = selection.rows_to_check(names, tier, settings, without)
    if others := [row for row in rows if not row.is_for_z3]:
        return others
    raise BadInput(f"{rows[0].name} belongs to a proof by Z3; leave out --engine apalache")


def rows_for_z3(names: Sequence[str], settings: Sequence[str], without: Sequence[str]) -> list[Row]:
    """A model stands for its proofs, and for those of the cores that support it."""
    every = [m.name for m in every_shipped() if any(r.check.engine == "z3" for r in m.rows)]
    named = [selection.model_or_row(name) for name in dict.fromkeys(names or every)]
    rows = [_under_z3(row) for item in named for row in _inductive_rows(item)]
    changed = selection.changed(list({row.key: row for row in rows}.values()), settings, without)
    return [row for row in changed if row.altered or not (settings or without)]


def _inductive_rows(named: Model | Row) -> list[Row]:
    if isinstance(named, Row):
        if not named.check.inductive:
            cure = f"name its model, {named.model.name}"
            raise BadInput(f"{named.name} is a search, and Z3 only proves by induction; {cure}")
        return [named]
    rows = (row for model in _with_supporters(named) for row in model.rows)
    proofs = [row for row in rows if row.check.inductive and not row.check.without]
    if own := [row for row in proofs if row.check.engine == "z3"] or proofs[:1]:
        return own
    if not named.manifest.induction:
        cause = "Z3 proves an inductive invariant, and there is no [induction] table that names one"
        raise BadFile(named.file, None, f"{cause}; see docs/proofs.md")
    return [Row(named, Check(name=f"{named.name}-proof", inductive=True))]


def _under_z3(row: Row) -> Row:
    check = row.check.model_copy(update={"engine": "z3", "distinct_states": None})
    return replace(row, check=check)


def _with_supporters(model: Model) -> list[Model]:
    proofs = shipped_proofs().values() if model in shipped_models().values() else ()
    return [model, *(proof for proof in proofs if proof.manifest.supports == model.name)]


def for_verify(tier: Tier) -> tuple[list[Row], list[Result]]:
    """The rows that need Apalache and will run, and a result for each proof that will not."""
    rows = rows_for_apalache([], tier, [], [], bounded=False)
    try:
        apalache.launcher()
    except Undecided as error:
        reason = str(error)
    else:
        if tier == "deep":
            return rows, []
        reason = "it takes minutes; run `check --engine apalache`, or the deep tier"
    proofs = [row for row in rows if row.check.expected == "holds"]
    return [], [
        undecided_result(row, reason).model_copy(update={"optional": True}) for row in proofs
    ]


def _from_init(row: Row) -> Row:
    if not row.check.inductive:
        return row
    goals = [name for name in row.invariants if name != row.inductive_invariant]
    check = row.check.model_copy(update={"inductive": False, "invariants": goals})
    return replace(row, check=check, altered=True)


def _proofs_in(model: Model) -> list[Row]:
    return [row for row in model.rows if row.check.engine == "apalache"]


def _proofs_of(named: Model | Row) -> list[Row]:
    if isinstance(named, Row):
        return []
    return [row for model in _with_supporters(named) for row in _proofs_in(model)]


def check_types(names: Sequence[str], watcher: Watcher) -> list[Result]:
    named = map(
        selection.model_or_row, dict.fromkeys(names or [*shipped_models(), *shipped_proofs()])
    )
    models = [item.model if isinstance(item, Row) else item for item in named]
    jobs = [(model.name, functools.partial(_types_of, model)) for model in models]
    return [result for [result] in run_jobs(jobs, watcher)]


def _types_of(model: Model, _: Progress) -> list[Result]:
    result = Result(name=f"{model.name}/types", verdict="undecided", model=model.name)
    started = time.monotonic()
    try:
        result.engine = apalache.typecheck(model.rows[0].instance(symmetric=False))
        result.verdict = "holds"
    except Undecided as error:
        result.reason = str(error)
    result.seconds = round(time.monotonic() - started, 2)
    return [result]
