"""Writes a folder with a module and a manifest that extend one of the project's models."""

import json
import re
import textwrap
import tomllib
from pathlib import Path

from pydantic import BaseModel

from realmcheck.checks.catalogue import Model, Row, shipped_models
from realmcheck.engines.instance import Instance
from realmcheck.errors import BadInput
from realmcheck.formats import manifest as manifests
from realmcheck.formats.manifest import Bound

MODULE_FILE = "Extension.tla"

_HERE = Path(__file__).parent
_WIDTH = 100
_COMMENT = re.compile(r"\(\*.*?\*\)|\\\*[^\n]*", re.S)
_VIEW = """
\\* States with the same view count as one, so it has to have every variable.
ExtendedView == Canonical(<<inherited, added>>)
"""


class Starter(BaseModel):
    """An entry of starters.toml."""

    check: str | None = None
    bounds: dict[str, Bound] = {}
    words: str = "{SecretOf(0)}"


def write_extension(folder: Path, base: Model) -> list[Path]:
    """Overwrites nothing. Returns the files that it wrote."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file; name a folder for the new model")
    starters = tomllib.loads((_HERE / "starters.toml").read_text())
    starter = Starter.model_validate(starters.get(base.name, {}))
    row = next((row for row in base.rows if row.name == starter.check), base.rows[0])
    texts = {
        folder / MODULE_FILE: _module(row, starter),
        folder / manifests.FILE_NAME: _manifest(_name_for(folder), row, starter),
    }
    if taken := next((path for path in texts if path.exists() or path.is_symlink()), None):
        raise BadInput(f"{taken} exists already; name another folder, or move that file away")
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        path.write_text(text)
    return list(texts)


def _name_for(folder: Path) -> str:
    """Traces name their model, so it must not pass for one of ours."""
    name = "-".join(re.findall(r"[A-Za-z0-9_]+", folder.resolve().name)).lstrip("_-") or "design"
    return f"my-{name}" if name in shipped_models() else name


def _module(row: Row, starter: Starter) -> str:
    manifest = row.model.manifest
    variables = _variables(row.instance(), manifest.module, set())
    return _filled(
        MODULE_FILE,
        base=manifest.name,
        module=manifest.module,
        init=manifest.init,
        next=manifest.next,
        variables=textwrap.fill(", ".join(variables), _WIDTH - 15, subsequent_indent=" " * 15),
        words=starter.words,
        added_step="(script = <<>> /\\ AddedStep)" if "script" in variables else "AddedStep",
        view=_VIEW if manifest.view else "",
    )


def _manifest(name: str, row: Row, starter: Starter) -> str:
    bounds = row.check.bounds | starter.bounds
    lines = [_assignment(f"bounds.{constant}", value) for constant, value in bounds.items()]
    if row.idle:
        lines += ["# Actions that these bounds rule out.", _assignment("idle", row.idle)]
    return _filled(
        manifests.FILE_NAME,
        name=name,
        base=row.model.name,
        view='view = "ExtendedView"\n' if row.model.manifest.view else "",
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


def _variables(instance: Instance, module: str, seen: set[str]) -> list[str]:
    """Those of a module of ours and of all that it extends, read without starting Java."""
    source = instance.source_of(module)
    if source is None or module in seen:
        return []
    seen.add(module)
    text = _COMMENT.sub("", source.read_text())
    inherited = [v for name in _listed("EXTENDS", text) for v in _variables(instance, name, seen)]
    return inherited + _listed("VARIABLES?", text)


def _listed(keyword: str, text: str) -> list[str]:
    lists = re.findall(rf"(?m)^{keyword}\s+(\w+(?:\s*,\s*\w+)*)", text)
    return re.findall(r"\w+", " ".join(lists))
