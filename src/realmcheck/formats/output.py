"""Writing results: whole or not at all, and never over an input or a file of another kind."""

import re
import secrets
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from realmcheck.errors import BadInput

_RECOGNISED_WITHIN = 65_536


@dataclass(frozen=True)
class Kind:
    """A kind of file that we write. `beginning` matches the start of one."""

    name: str
    beginning: str

    def require_room(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        """Refuses a path that holds something which writing there would lose."""
        if path.is_dir():
            raise BadInput(f"{path} is a folder; name a file for {self.name}")
        if not path.is_file():
            return
        if any(each.exists() and path.samefile(each) for each in inputs):
            raise BadInput(f"{self.name} would overwrite {path}, which is an input")
        with path.open(encoding="utf-8-sig", errors="replace") as stream:
            start = stream.read(_RECOGNISED_WITHIN).lstrip()
        if start and not re.match(self.beginning, start, re.DOTALL):
            raise BadInput(
                f"{self.name} would overwrite {path}, which is another kind of file; "
                "choose another name, or move that file away"
            )

    def write(self, path: Path, text: str, inputs: Iterable[Path] = ()) -> Path:
        self.require_room(path, inputs)
        write_whole(path, text.encode(errors="replace"))
        return path


def write_whole(path: Path, contents: bytes) -> None:
    """A reader finds the old contents or the new. A link and a mode are kept."""
    if path.exists() and not path.is_file():  # A pipe or a device, such as /dev/stdout.
        path.write_bytes(contents)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{secrets.token_hex(6)}")
    try:
        partial.write_bytes(contents)
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)
