"""A step must leave each variable with its declared type, or the next would not be covered."""

from realmcheck.engines.smt.symbolic import scope
from realmcheck.engines.smt.symbolic.maps import Map
from realmcheck.engines.smt.symbolic.sets import Set
from realmcheck.engines.smt.symbolic.terms import Untranslatable, sort_of
from realmcheck.engines.smt.symbolic.values import Compound, Symbolic
from realmcheck.engines.smt.translation.annotations import Type


def require_type(value: Symbolic, wanted: Type, path: str) -> bool:
    """True, so that a quantifier can apply it to any member."""
    kind, parts = wanted.kind, wanted.parts
    if value is None:
        return True
    if isinstance(value, dict) and kind == "Record" and value.keys() == set(wanted.fields):
        fields = zip(wanted.fields, parts, strict=True)
        return all(require_type(value[name], of, f"{path}.{name}") for name, of in fields)
    if (
        isinstance(value, dict)
        and (more := sorted(value.keys() - {*wanted.fields}))
        and wanted.fields
    ):
        cure = f"add it, or write \\* @typeAdds: {path} = {{ {more[0]}: ... }};"
        raise Untranslatable(f"the @type comment of {path} lacks the field {more[0]}; {cure}")
    if isinstance(value, Set) and kind == "Set":
        scope.unchecked(
            lambda: value.every(lambda v: require_type(v, parts[0], f"{path}'s member"))
        )
        return True
    if isinstance(value, Map) and kind == "Tuple" and value.length == len(parts):
        return all(require_type(value.at(n), of, f"{path}[{n}]") for n, of in enumerate(parts, 1))
    if isinstance(value, Map) and (
        kind == "Function" or (kind == "Seq" and value.length is not None)
    ):
        keys, results = parts if kind == "Function" else (Type("Int"), parts[0])

        def conforms(key: Symbolic) -> bool:
            require_type(key, keys, f"a key of {path}")
            return require_type(value.at(key), results, f"{path}[...]")

        scope.unchecked(lambda: value.domain.every(conforms))
        return True
    if not isinstance(value, dict | Compound) and sort_of(value) == kind:
        return True
    raise Untranslatable(f"{path} gets a value that is not the {kind} of its @type comment")
