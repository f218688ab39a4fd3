"""Where a model's TLA+ modules are, read without starting Java."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from realmcheck import paths
from realmcheck.errors import BadFile
from realmcheck.formats.files import read_text

# Every model may use these.
_COMMON = [*(paths.MODELS / name for name in ("support", "hardware", "judge")), paths.INVARIANTS]
_COMMENT = re.compile(r"\(\*.*?\*\)|\\\*[^\n]*", re.S)
DEFINITION = re.compile(r"(?m)^(?:LOCAL +)?(\w+)(?:\([^=]*?\))?\s*==")


def is_shipped(path: Path) -> bool:
    return path.is_relative_to(paths.MODELS) or path.is_relative_to(paths.INVARIANTS)


@dataclass(frozen=True)
class Library:
    # The model's own folder, and then those that it extends or uses.
    declared: tuple[Path, ...]
    # Otherwise, a module that none of them has is looked for in all of the project's folders.
    is_closed: bool = False

    @functools.cached_property
    def _ranks(self) -> list[list[Path]]:
        others = [] if self.is_closed else sorted(paths.MODELS.iterdir())
        ranks = [*self.declared, *_COMMON], others
        parts = [[part for folder in rank for part in (folder, folder / "judge")] for rank in ranks]
        return [list(dict.fromkeys(filter(Path.is_dir, rank))) for rank in parts]

    @property
    def folders(self) -> list[Path]:
        return list(dict.fromkeys(folder for rank in self._ranks for folder in rank))

    @property
    def own_files(self) -> list[Path]:
        """A user's modules."""
        own = (folder for folder in self.folders if not is_shipped(folder))
        return [file for folder in own for file in sorted(folder.glob("*.tla"))]

    def _candidates(self, module: str) -> list[Path]:
        files = ([folder / f"{module}.tla" for folder in rank] for rank in self._ranks)
        return next(filter(None, (list(filter(Path.is_file, rank)) for rank in files)), [])

    def source_of(self, module: str) -> Path | None:
        return next(iter(self._candidates(module)), None)

    def reached(self, roots: Iterable[str]) -> list[Path]:
        """These modules and all that they need, each after its own. Raises BadFile for a clash."""
        found: list[Path] = []
        seen: set[Path] = set()

        def visit(module: str, importer: Path | None) -> None:
            first, *others = self._candidates(module) or [Path()]
            is_meant = importer is None or (
                importer.parent == first.parent and not is_shipped(first)
            )
            for other in () if is_meant else others:
                if not _is_copy(first, other):
                    cure = "rename one, unless it is meant as an edited copy of the other"
                    raise BadFile(first, None, f"its name clashes with {other}; {cure}")
            if first.name and first not in seen:
                seen.add(first)
                for name in _listed("EXTENDS|INSTANCE", first):
                    visit(name, first)
                found.append(first)

        for root in roots:
            visit(root, None)
        return found


def _code_of(module: Path) -> str:
    return _COMMENT.sub("", read_text(module))


def _listed(keywords: str, module: Path) -> list[str]:
    lists = re.findall(rf"\b(?:{keywords})\s+(\w+(?:\s*,\s*\w+)*)", _code_of(module))
    return re.findall(r"\w+", " ".join(lists))


def variables_in(modules: Iterable[Path]) -> list[str]:
    return [name for module in modules for name in _listed("VARIABLES?", module)]


def operators_in(modules: Iterable[Path]) -> set[str]:
    return {name for module in modules for name in DEFINITION.findall(_code_of(module))}


def fields_in(modules: Iterable[Path]) -> set[str]:
    """Those of the records that they write out."""
    return {name for module in modules for name in re.findall(r"(\w+) *\|->", _code_of(module))}


def _is_copy(module: Path, original: Path) -> bool:
    theirs = operators_in([original])
    return not is_shipped(module) and 2 * len(theirs & operators_in([module])) >= len(theirs)
