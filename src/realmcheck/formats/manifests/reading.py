"""Reads a manifest, with what it inherits."""

import re
import tomllib
from pathlib import Path

from pydantic import ValidationError

from realmcheck import paths
from realmcheck.errors import BadFile, not_among
from realmcheck.formats.files import first_problem, read_text
from realmcheck.formats.manifests.consistency import inconsistencies
from realmcheck.formats.manifests.schema import Manifest
from realmcheck.formats.manifests.table import Place
from realmcheck.formats.values import Record, Value

FILE_NAME = "manifest.toml"
# What `extends` passes on. The first are replaced key by key, and the second are merged throughout.
_INHERITED = (
    *("unsaved", "deadlock", "assumptions", "actions", "issued"),
    *("bind", "names", "bounds", "invariants", "contract", "commands", "picture"),
    *("allowances", "allowance_sets", "limits"),
)
_MERGED = ("judge", "wording")
# These would lack any new variable, but a contract keeps its state in the base's.
_INHERITED_BY_CONTRACT = ("init", "next", "view")


def read_manifest(path: Path) -> Manifest:
    text = read_text(path)
    try:
        manifest = Manifest.model_validate(_with_inherited(path, ()))
    except ValidationError as error:
        place, cause = first_problem(error)
        raise BadFile(path, _line_of(text, place), cause) from error
    for place, cause in inconsistencies(manifest):
        raise BadFile(path, _line_of(text, place), cause)
    return manifest


def mistake_in(path: Path, place: Place, cause: str) -> BadFile:
    return BadFile(path, _line_of(read_text(path), place), cause)


def folder_named(path: Path, key: str, name: str) -> Path:
    """For the manifest's `extends` or `uses`: one of the project's, or a path from its own."""
    if "/" in name:
        folder = (path.parent / name).resolve()
        if not ((folder / FILE_NAME).is_file() if key == "extends" else folder.is_dir()):
            raise mistake_in(path, (key,), f"there is no model in {folder}")
        return folder
    pattern = f"*/{FILE_NAME}" if key == "extends" else "*/*.tla"
    shipped = {file.parent.name for file in paths.MODELS.glob(pattern)}
    if name not in shipped:
        raise mistake_in(path, (key,), not_among("model", name, shipped))
    return paths.MODELS / name


def _with_inherited(path: Path, heirs: tuple[Path, ...]) -> Record:
    """What is of the wrong type is left for validation."""
    text = read_text(path)
    try:
        own = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise BadFile(path, int(line[1]) if line else text.count("\n"), str(error)) from error
    if not isinstance(name := own.get("extends"), str):
        return own
    if path.resolve() in heirs:
        raise mistake_in(path, ("extends",), "the model extends itself")
    base = _with_inherited(
        folder_named(path, "extends", name) / FILE_NAME, (*heirs, path.resolve())
    )
    keys = (*_INHERITED, *_MERGED, *(_INHERITED_BY_CONTRACT if "contract" in own else ()))
    for key in base.keys() & keys:
        own[key] = _joined(base[key], own.get(key, base[key]), throughout=key in _MERGED)
    if isinstance(table := own.get("induction"), dict) and "module" in base.get("induction", ()):
        own["induction"] = _on_top_of(base, table, own["invariants"])
    return own


def _on_top_of(base: Record, table: Record, invariants: Value) -> Record:
    """A proof goes on from the base's, and implies what that does and all that the model adds."""
    inherited = dict(base["induction"])
    if "implies" in inherited and isinstance(invariants, dict):
        known = {*base["invariants"], table.get("invariant")}
        inherited["implies"] = [*inherited["implies"], *(n for n in invariants if n not in known)]
    joined = (key for key in table.keys() & inherited.keys() if key != "implies")
    return (
        inherited | table | {k: _joined(inherited[k], table[k], throughout=False) for k in joined}
    )


def _joined(inherited: Value, added: Value, *, throughout: bool) -> Value:
    if isinstance(inherited, list) and isinstance(added, list):
        return inherited + [item for item in added if item not in inherited]
    if not (isinstance(inherited, dict) and isinstance(added, dict)):
        return added
    tables = [key for key in added if throughout and isinstance(inherited.get(key), dict)]
    return inherited | added | {k: _joined(inherited[k], added[k], throughout=True) for k in tables}


def _line_of(text: str, place: Place) -> int:
    """Follows keys down the text, as far as they can be found: tomllib keeps no positions."""
    at = 0
    for parent, part in zip(("", *place), place, strict=False):
        if isinstance(part, int):
            starts = [found.start() for found in re.finditer(rf"(?m)^\[\[{parent}\]\]", text)]
            at = starts[part] if part < len(starts) else at
        elif found := re.compile(rf"(?m)(^|[\[.{{,]) *{re.escape(part)} *[=\].]").search(text, at):
            at = found.start()
    return text.count("\n", 0, at) + 1
