"""`list`: what there is to check."""

from realmcheck.checking import selection
from realmcheck.cli.options import Json, Models
from realmcheck.cli.output import console, errors_reported, finish_json
from realmcheck.design.catalogue import shipped_models, shipped_proofs
from realmcheck.views import listing


def list_all(models: Models = None, as_json: Json = False) -> None:
    """List the models with their checks, invariants and safeguards, and the targets."""
    with errors_reported(as_json):
        listed = listing.inventory(
            selection.models_named(models or [*shipped_models(), *shipped_proofs()])
        )
        if as_json:
            finish_json(0, (), **listed)
        listing.print_inventory(console(), listed)
