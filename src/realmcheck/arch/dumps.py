"""Memory dumps: raw bytes at a given address, or a debugger's listing of 64-bit words."""

import re
from collections.abc import Sequence
from pathlib import Path

from realmcheck.errors import BadFile, BadInput

# As from gdb's `x/gx`, with or without a symbol, and from U-Boot's `md.q`, which adds the text.
_LINE = re.compile(
    r"\s*(?:0x)?([0-9a-f]+)(?:\s*<[^>]*>)?\s*:((?:\s{1,3}(?:0x)?[0-9a-f]{16}\b)+)(\s{2,}.*|\s*)",
    re.IGNORECASE,
)


def number(name: str, text: str, bits: int = 64) -> int:
    try:
        value = int(text, 0)
    except ValueError:
        raise BadInput(f"{name} is '{text}', which is no number; hex needs 0x before it") from None
    if not 0 <= value < 1 << bits:
        raise BadInput(f"{name} is {text}, which does not fit in {bits} bits")
    return value


def _listed_words(file: Path) -> dict[int, set[int]]:
    """A debugger's session may list one address twice, with different values."""
    raw = file.read_bytes()
    encoding = "utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    words: dict[int, set[int]] = {}
    for line, text in enumerate(raw.decode(encoding, "replace").splitlines(), start=1):
        if not text.strip() or text.lstrip().startswith(("#", "(gdb)", "=>")):
            continue
        if not (found := _LINE.fullmatch(text)):
            raise BadFile(
                file,
                line,
                "expected `ADDRESS: WORD...` with words of 16 hex digits; "
                f"give raw bytes as {file}@ADDRESS",
            )
        start = int(found[1], 16)
        if start % 8:
            raise BadFile(file, line, f"the address {start:#x} is not a multiple of 8")
        for n, word in enumerate(found[2].split()):
            words.setdefault(start + 8 * n, set()).add(int(word, 16))
    if not words:
        raise BadFile(file, None, "the dump is empty")
    return words


class Dumps:
    """Each is FILE for a listing, or FILE@ADDRESS for raw little-endian bytes."""

    def __init__(self, specifications: Sequence[str]) -> None:
        self._listed: list[dict[int, set[int]]] = []
        self._raw: list[tuple[Path, range]] = []
        for text in specifications:
            name, at, address = text.rpartition("@")
            if at and not Path(text).exists():
                start = number(f"the address of {name}", address)
                self._raw.append((Path(name), range(start, start + Path(name).stat().st_size - 7)))
            else:
                self._listed.append(_listed_words(Path(text)))

    def word(self, address: int) -> int:
        """What a dump lacks is unknown, which is not to say that the hardware's read aborts."""
        found = {word for words in self._listed for word in words.get(address, ())}
        for file, addresses in self._raw:
            if address in addresses:
                with file.open("rb") as raw:
                    raw.seek(address - addresses.start)
                    found.add(int.from_bytes(raw.read(8), "little"))
        if len(found) != 1:
            problem = "the dumps disagree on" if found else "no dump has"
            raise BadInput(f"the walk reads the 8 bytes at {address:#x}, which {problem}")
        return found.pop()
