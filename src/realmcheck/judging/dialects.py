"""Which model a firmware's logs are held against."""

from collections.abc import Iterable
from pathlib import Path

from realmcheck.design.catalogue import Model, shipped_models
from realmcheck.design.dialect import Dialect
from realmcheck.design.plugin import design_of, shipped_designs
from realmcheck.engines.tla.modules import variables_in
from realmcheck.errors import BadFile, BadInput, Undecided, not_among
from realmcheck.formats.log import Header
from realmcheck.judging.tabled import TabledDialect


def unmodelled(header: Header) -> str:
    """The header may well be right, but there is no model to judge its firmware by."""
    if header.edition:
        return f"the edition {header.edition} of RMI version {header.rmi} is not modelled"
    hint = " without an `edition` in the header" * (header.rmi or "").startswith("2.")
    return f"RMI version {header.rmi} is not modelled{hint}"


def dialect_for(
    header: Header, named: Model | None = None, source: Path | str = "", allow: Iterable[str] = ()
) -> Dialect:
    """A header chooses among the project's models. Only the user can name another."""
    model = named or _model_for(header, source)
    if header.design not in (None, *(each.name for each in model.lineage)):
        raise BadFile(source, 1, f"the header's design is {header.design}, not {model.name}")
    design = design_of(model)
    if not (design.dialect or model.manifest.judge):
        raise Undecided(f"{model.name} has no judge; docs/designs.md says how to give it one")
    for each in model.lineage[:-1]:
        if each.manifest.contract is None or variables_added_by(each):
            raise Undecided(
                f"{each.name} has steps or state outside a [contract], where the judge cannot "
                "see them; docs/extending.md shows how to move them"
            )
    if design.judges and not design.judges(header):
        raise Undecided(f"{source}: {unmodelled(header)} by {model.name}")
    dialect = (design.dialect or TabledDialect)(model, header)
    dialect.allowed = _allowances_named(model, allow)
    return dialect


def _allowances_named(model: Model, names: Iterable[str]) -> frozenset[str]:
    meanings = {name: [name] for name in model.manifest.allowances} | model.manifest.allowance_sets
    allowed: set[str] = set()
    for name in names:
        if name not in meanings:
            raise BadInput(f"--allow, for {model.name}: {not_among('allowance', name, meanings)}")
        allowed.update(meanings[name])
    return frozenset(allowed)


def variables_added_by(model: Model) -> bool:
    own, inherited = (
        variables_in(each.library.reached([each.manifest.module])) for each in model.lineage[:2]
    )
    return not set(own) <= set(inherited)


def judges_of(header: Header) -> list[Model]:
    """Of logs that name no design."""
    return [model for model, design in shipped_designs() if design.judges and design.judges(header)]


def _model_for(header: Header, source: Path | str) -> Model:
    if header.design in shipped_models():
        return shipped_models()[header.design]
    if header.design:
        raise Undecided(
            f"the header's design, {header.design}, has no model to judge it by; "
            "name its folder on the command line"
        )
    if not (models := judges_of(header)):
        raise Undecided(f"{source}: {unmodelled(header)}; docs/logs.md lists what is")
    return models[0]
