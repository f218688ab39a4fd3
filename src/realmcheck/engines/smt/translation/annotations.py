"""The types of constants and variables, from Apalache's @type comments."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from realmcheck.errors import BadFile
from realmcheck.formats.files import read_text

_ALIAS = re.compile(r"@typeAlias:\s*(\w+)\s*=([^;]*);")
# The name is the first word after the comment ends.
_DECLARED = re.compile(
    r"@type:([^;]*);(?:(?:(?!\(\*|\\\*).)*?\*\)|[^\n]*)(?:\s|\\\*[^\n]*|\(\*.*?\*\))*"
    r"(?:(?:CONSTANTS?|VARIABLES?)\s+)?(\w+)",
    re.S,
)
_ADDED = re.compile(r"@typeAdds:\s*(\w+)\s*=([^;]*);")
_DEFINING = re.compile(r"\s*(\((?!\*)|==(?!=))")
_TOKEN = re.compile(r"<<|>>|->|\$?\w+|\S")


@dataclass(frozen=True)
class Type:
    # Int, Bool, Str, Set, Seq, Tuple, Record or Function.
    kind: str
    parts: tuple["Type", ...] = ()
    fields: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Text:
    text: str
    file: Path
    line: int

    @classmethod
    def of(cls, found: re.Match[str], group: int, file: Path) -> "_Text":
        line = found.string.count("\n", 0, found.start()) + 1
        return cls(found[group].replace("\\*", " "), file, line)

    def mistake(self, cause: str) -> BadFile:
        return BadFile(self.file, self.line, cause)


class Annotations:
    def __init__(self, modules: Iterable[Path]) -> None:
        self._aliases: dict[str, _Text] = {}
        self._declared: dict[str, _Text] = {}
        self._added: list[tuple[str, _Text]] = []
        for file in modules:
            source = read_text(file)
            self._aliases |= {m[1]: _Text.of(m, 2, file) for m in _ALIAS.finditer(source)}
            self._added += [(m[1], _Text.of(m, 2, file)) for m in _ADDED.finditer(source)]
            for found in _DECLARED.finditer(source):
                # An operator of a LET may have the name of a later variable.
                if not _DEFINING.match(source, found.end()):
                    self._declared[found[2]] = _Text.of(found, 1, file)

    def type_of(self, name: str) -> Type | None:
        """With the fields that a design's contract adds to it."""
        if name not in self._declared:
            return None
        whole = self._parsed(self._declared[name], ())
        for text in (text for variable, text in self._added if variable == name):
            more = self._parsed(text, ())
            if not (whole.fields and more.fields):
                raise text.mistake("@typeAdds gives a record the fields of another")
            whole = Type("Record", whole.parts + more.parts, whole.fields + more.fields)
        return whole

    def _parsed(self, text: _Text, within: tuple[str, ...]) -> Type:
        tokens = _TOKEN.findall(text.text)[::-1]

        def took(token: str) -> bool:
            return tokens[-1:] == [token] and bool(tokens.pop())

        def expect(token: str) -> None:
            if not took(token):
                raise text.mistake(f"the type lacks a {token}")

        def closed(last: str) -> Type:
            inner = whole()
            expect(last)
            return inner

        def whole() -> Type:
            first = simple()
            return Type("Function", (first, whole())) if took("->") else first

        def simple() -> Type:
            token = tokens.pop() if tokens else "nothing"
            if token in ("Int", "Bool", "Str"):
                return Type(token)
            if token == "(":
                return closed(")")
            if token in ("Set", "Seq"):
                expect("(")
                return Type(token, (closed(")"),))
            if token in ("<<", "{", "["):
                fields, parts = list[str](), list[Type]()
                while not parts or took(","):
                    if token != "<<":
                        fields.append(tokens.pop() if tokens else "")
                        expect(":")
                    parts.append(whole())
                expect({"<<": ">>", "{": "}", "[": "]"}[token])
                return Type("Record" if fields else "Tuple", tuple(parts), tuple(fields))
            if (alias := token.removeprefix("$")) in self._aliases and alias not in within:
                return self._parsed(self._aliases[alias], (*within, alias))
            if token.isupper():  # Apalache's uninterpreted types, whose values are strings.
                return Type("Str")
            raise text.mistake(f"a type is needed where it has {token}")

        result = whole()
        if tokens:
            raise text.mistake(f"the type goes on with {tokens[-1]}")
        return result
