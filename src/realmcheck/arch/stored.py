"""The committed vectors. They need no tool."""

from realmcheck.arch.source import Source
from realmcheck.errors import Undecided
from realmcheck.formats import vectors
from realmcheck.formats.vectors import Vectors

FUNCTIONS = ("gpc", "stage1", "decide")


def current_vectors(source: Source, functions: tuple[str, ...] = FUNCTIONS) -> list[Vectors]:
    """Vectors of another text of the model would say nothing about this one."""
    files = [vectors.file_of(function) for function in functions]
    stored = [vectors.read_vectors(file) if file.is_file() else None for file in files]
    for file, found in zip(files, stored, strict=True):
        if not found or found.model != source.digest:
            raise Undecided(
                f"{file} was not made from today's models/sail; "
                "`realmcheck arch vectors --update` renews it"
            )
    return [found for found in stored if found]
