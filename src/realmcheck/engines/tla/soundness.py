"""Which constructs a TLC can get wrong. Each jar is tried once, on Soundness.tla."""

import json
from pathlib import Path

from realmcheck import paths
from realmcheck.engines.processes import time_limit
from realmcheck.engines.tla import java, stepper
from realmcheck.engines.tla.instance import Instance
from realmcheck.engines.tla.modules import Library
from realmcheck.engines.tla.stepper import EvaluationError, Stepper
from realmcheck.formats.values import Record

# For each construct that Lint.java finds, the operators that must be TRUE.
_TRIALS = {
    "function": ("ExceptOutlivesSubSeq", "ExceptIsNotShared"),
    "enabled": ("EnabledSeesSubstitutions", "EnabledSeesAssignments"),
}
_MODULE = paths.BRIDGE / "Soundness.tla"


def unsound_among(constructs: list[Record]) -> list[Record]:
    """Those of Lint.java's findings on which the jar in use can miss a violation."""
    failed = failed_trials() if constructs else []
    return [found for found in constructs if set(failed) & set(_TRIALS[found["construct"]])]


def failed_trials() -> list[str]:
    def try_into(folder: Path) -> None:
        instance = Instance(
            _MODULE.stem, Library((_MODULE.parent,)), {}, directives=["INIT Init", "NEXT Next"]
        )
        with time_limit(None), stepper.started(instance) as model:
            failed = [
                name for names in _TRIALS.values() for name in names if not _holds(model, name)
            ]
        (folder / "failed.json").write_text(json.dumps(failed))

    key = paths.digest([java.tlc_jar(), _MODULE])
    return list(
        json.loads((paths.cached(f"soundness/{key}", try_into) / "failed.json").read_text())
    )


def _holds(model: Stepper, operator: str) -> bool:
    try:
        return model.evaluate_in(model.initial()[0][0], operator) is True
    except EvaluationError:
        return False
