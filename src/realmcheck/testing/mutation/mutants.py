"""The small faults to seed in a C file: a step or a check dropped, or a token changed."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import tree_sitter_c
from tree_sitter import Language, Node, Parser

# Off by one, and the opposite.
_COMPARISONS = {
    "==": ["!="],
    "!=": ["=="],
    "<": ["<=", ">="],
    "<=": ["<", ">"],
    ">": [">=", "<="],
    ">=": [">", "<"],
}
# A code becomes the next of its family: statuses, exit reasons, states and address spaces.
_FAMILIES = [
    "RMI_SUCCESS RMI_ERROR_INPUT RMI_ERROR_REALM RMI_ERROR_REALM_OFF RMI_ERROR_REC",
    "RSI_SUCCESS RSI_ERROR_INPUT RSI_ERROR_STATE RSI_INCOMPLETE",
    "PSCI_SUCCESS PSCI_NOT_SUPPORTED PSCI_INVALID_PARAMS PSCI_DENIED PSCI_ALREADY_ON "
    "PSCI_INVALID_ADDRESS",
    "PSCI_AFFINITY_ON PSCI_AFFINITY_OFF",
    "RSI_ACCEPT RSI_REJECT",
    "MONITOR_SUCCESS MONITOR_BAD_PAS",
    "MONITOR_BAD_ADDRESS MONITOR_SUCCESS",
    "EXIT_SYNC EXIT_IRQ EXIT_PSCI EXIT_RIPAS_CHANGE EXIT_HOST_CALL",
    "RMI_UNASSIGNED RMI_ASSIGNED RMI_TABLE",
    "GRANULE_UNDELEGATED GRANULE_DELEGATED GRANULE_RD GRANULE_REC GRANULE_REC_AUX GRANULE_DATA "
    "GRANULE_RTT",
    "REALM_NEW REALM_ACTIVE REALM_SYSTEM_OFF",
    "RIPAS_EMPTY RIPAS_RAM RIPAS_DESTROYED",
    "HIPAS_UNASSIGNED HIPAS_ASSIGNED HIPAS_UNASSIGNED_NS HIPAS_ASSIGNED_NS HIPAS_TABLE",
    "GPI_NONE GPI_NS GPI_REALM GPI_SECURE GPI_ROOT",
    "PAS_NS PAS_REALM PAS_ROOT",
    "TO_REALM TO_HOST",
]
_NEXT_CODE = {
    code: codes[(n + 1) % len(codes)]
    for codes in map(str.split, reversed(_FAMILIES))
    for n, code in enumerate(codes)
}
_DROPPED_CALLS = {
    "unlock": "drop an unlock",
    "invalidate|flush|barrier": "drop an invalidation, a flush or a barrier",
    "memset|retire": "drop a scrub",
}


@dataclass(frozen=True)
class Mutant:
    # It has no line number, so that it outlasts edits elsewhere in the file.
    name: str
    operator: str
    file: Path
    line: int
    function: str
    span: tuple[int, int]
    replacement: str

    def applied(self) -> bytes:
        source = self.file.read_bytes()
        return source[: self.span[0]] + self.replacement.encode() + source[self.span[1] :]


def mutants_of(file: Path) -> Iterator[Mutant]:
    tree = Parser(Language(tree_sitter_c.language())).parse(file.read_bytes())
    names: Counter[str] = Counter()
    for function in _within(tree.root_node):
        if function.type != "function_definition":
            continue
        title = re.findall(r"(\w+)\(", _text(_field(function, "declarator")))[0]
        for node in _within(_field(function, "body")):
            for operator, replacement in _changes(node):
                name = f"{file.name} {title}: {_brief(_text(node))} -> {_brief(replacement)}"
                names[name] += 1
                name += f" #{names[name]}" if names[name] > 1 else ""
                span = node.start_byte, node.end_byte
                yield Mutant(
                    name, operator, file, node.start_point[0] + 1, title, span, replacement
                )


def _changes(node: Node) -> Iterator[tuple[str, str]]:
    text = _text(node)
    if node.type == "expression_statement" and not text.startswith("(void)"):
        kinds = (kind for calls, kind in _DROPPED_CALLS.items() if re.search(calls, text))
        yield next(kinds, "drop another statement"), ";"
    if node.type == "identifier" and text in _NEXT_CODE:
        yield "change a code", _NEXT_CODE[text]
    if node.type == "binary_expression":
        left, right = _text(_field(node, "left")), _text(_field(node, "right"))
        for other in _COMPARISONS.get(_operator(node), ()):
            yield "change a comparison", f"{left} {other} {right}"
    parent = node.parent
    if parent and parent.type == "if_statement" and node == _field(parent, "condition"):
        yield "drop a check", "(0)"
    elif parent and node.is_named and node.type != "comment":
        joined = _operator(parent)
        if joined in ("&&", "||") and _operator(node) != joined:
            yield "drop a check", "1" if joined == "&&" else "0"


def _within(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from _within(child)


def _field(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    assert child
    return child


def _operator(node: Node) -> str:
    return _text(_field(node, "operator")) if node.type == "binary_expression" else ""


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _brief(text: str) -> str:
    return " ".join(text.split())[:70]
