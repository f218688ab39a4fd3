"""Writes a folder with a module and a manifest that extend another model."""

import itertools
import json
import os
import re
import textwrap
from pathlib import Path

from realmcheck.design.catalogue import Model, Row, shipped_models
from realmcheck.engines.tla.modules import is_shipped, variables_in
from realmcheck.errors import BadInput
from realmcheck.formats.manifests.reading import FILE_NAME
from realmcheck.formats.manifests.table import Bound

_HERE = Path(__file__).parent
_WIDTH = 100
_VIEW = """
\\* States with the same view count as one, so it has to have every variable.
ExtendedView{n} == Canonical(<<inherited{n}, added{n}{depth}>>)
"""
_COUNTED = """
    /\\ Depth = 0 \\/ depth < Depth
    /\\ depth' = IF Depth = 0 THEN depth ELSE depth + 1"""


def write_extension(folder: Path, base: Model) -> list[Path]:
    """Overwrites nothing. Returns the files that it wrote."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file; name a folder for the new model")
    starter = base.manifest.starter
    row = next((row for row in base.rows if row.name == starter.check), base.rows[0])
    # Each name of the example has this number, so that it is not that of a base's.
    modules = {file.stem for file in base.library.own_files}
    n = next(
        n
        for n in itertools.chain([""], map(str, itertools.count(2)))
        if f"Extension{n}" not in modules
    )
    texts = {
        folder / f"Extension{n}.tla": _module(row, n),
        folder / FILE_NAME: _manifest(folder, row, n),
    }
    if taken := next((path for path in texts if path.exists() or path.is_symlink()), None):
        raise BadInput(f"{taken} exists already; name another folder, or move that file away")
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        path.write_text(text)
    return list(texts)


def _name_for(folder: Path, base: Model) -> str:
    """Traces name their model, so it must not pass for one of ours or for a base."""
    name = "-".join(re.findall(r"[A-Za-z0-9_]+", folder.resolve().name)).lstrip("_-") or "design"
    return f"my-{name}" if name in {*shipped_models(), *(m.name for m in base.lineage)} else name


def _module(row: Row, n: str) -> str:
    manifest = row.model.manifest
    variables = variables_in(row.instance().modules())
    is_counted = "depth" in variables and "Depth" in manifest.bounds
    inherited = ", ".join(name for name in variables if name != "depth" or not is_counted)
    words = (model.manifest.starter.words for model in row.model.lineage)
    return _filled(
        "Extension.tla",
        n=n,
        base=manifest.name,
        module=manifest.module,
        init=manifest.init,
        next=manifest.next,
        variables=textwrap.fill(inherited, _WIDTH - 15, subsequent_indent=" " * 15),
        words=next(filter(None, words), "{SecretOf(0)}"),
        counted=_COUNTED * is_counted,
        added_step=f"(script = <<>> /\\ AddedStep{n})"
        if "script" in variables
        else f"AddedStep{n}",
        view=_VIEW.format(n=n, depth=", depth" * is_counted) if manifest.view else "",
    )


def _manifest(folder: Path, row: Row, n: str) -> str:
    base = row.model
    bounds = row.check.bounds | base.manifest.starter.bounds
    lines = [_assignment(f"bounds.{constant}", value) for constant, value in bounds.items()]
    if row.idle:
        lines += ["# Actions that these bounds rule out.", _assignment("idle", row.idle)]
    place = Path(os.path.relpath(base.folder.resolve(), folder.resolve()), "_").as_posix()[:-1]
    return _filled(
        FILE_NAME,
        n=n,
        name=_name_for(folder, base),
        base=base.name,
        extends=json.dumps(base.name if is_shipped(base.file) else place, ensure_ascii=False),
        view=f'view = "ExtendedView{n}"\n' if base.manifest.view else "",
        bounds="\n".join(lines),
    )


def _filled(file_name: str, **fields: str) -> str:
    return (_HERE / f"{file_name}.in").read_text().format(**fields)


def _assignment(key: str, value: Bound) -> str:
    line = f"{key} = {json.dumps(value)}"
    if len(line) <= _WIDTH:
        return line
    indent = " " * 4
    items = textwrap.fill(
        f"{json.dumps(value)[1:-1]},",
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )
    return f"{key} = [\n{items}\n]"
