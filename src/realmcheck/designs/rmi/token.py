"""Decodes an attestation token (A7.2.3). Tokens.tla says what it must claim."""

import io
import struct
from collections.abc import Mapping, Sequence
from typing import TypeVar

import cbor2

from realmcheck.formats.values import Record

_TAG_OF_1_0, _SIGNED_TAG = 399, 18
_PLATFORM, _REALM = 44234, 44241
_PROFILE, _HASH, _KEY, _EXTENSIBLE, _KEY_HASH = 265, 44236, 44237, 44239, 44240
_STRINGS = {"challenge": 10, "personalisation": 44235, "initial": 44238}
_KEY_TYPE = 1
_MOST_WORDS = 8

_Kind = TypeVar("_Kind")


class _Malformed(Exception):
    pass


def claims_in(scraps: list[Record], tag: int) -> dict[str, str]:
    """From the `bytes` of Tokens.tla to its `claims`."""
    token = b"".join(
        int(scrap["word"], 16).to_bytes(8, "little")[scrap["first"] :][: scrap["count"]]
        for scrap in sorted(scraps, key=lambda scrap: scrap["position"])
    )
    try:
        return _claims(token, tag)
    except _Malformed as error:
        return {"malformed": str(error)}


def _claims(token: bytes, tag: int) -> dict[str, str]:
    parts = _tagged(_decoded(token, "the token"), tag, "the token")
    if tag != _TAG_OF_1_0 and isinstance(parts, Mapping):
        parts = {label: _unwrapped(part) for label, part in parts.items()}
    # The platform's part comes from outside the RMM.
    _entry(parts, _PLATFORM, bytes, "platform token")
    name = "the Realm token"
    signed = _tagged(_decoded(_entry(parts, _REALM, bytes, "Realm token"), name), _SIGNED_TAG, name)
    match signed:
        case [bytes(), Mapping(), bytes() as payload, bytes()]:
            given = _decoded(payload, "its payload")
        case _:
            raise _Malformed(f"{name} is no COSE_Sign1")
    key = _decoded(_entry(given, _KEY, bytes, "public key"), "its public key")
    if not isinstance(key, Mapping) or _KEY_TYPE not in key:
        raise _Malformed("its public key is no COSE_Key")
    _entry(given, _KEY_HASH, str, "hash algorithm for its public key")
    strings = {
        name: _entry(given, label, bytes, f"{name} claim") for name, label in _STRINGS.items()
    }
    extensible = _entry(given, _EXTENSIBLE, object, "extensible measurements")
    if not isinstance(extensible, Sequence) or [type(e) for e in extensible] != [bytes] * 4:
        raise _Malformed("it does not have four extensible measurements")
    strings |= {f"extensible.{slot}": digest for slot, digest in enumerate(extensible, start=1)}
    claims = {"hash": _entry(given, _HASH, str, "hash algorithm").lower()}
    if isinstance(given, Mapping) and _PROFILE in given:
        claims["profile"] = _entry(given, _PROFILE, str, "profile") or "none"
    for name, string in strings.items():
        words = struct.unpack_from(f"<{_MOST_WORDS}Q", string.ljust(8 * _MOST_WORDS, b"\0"))
        claims |= {f"{name}.{n}": hex(word) for n, word in enumerate(words, start=1)}
        claims[f"{name}.0"] = hex(len(string))
    return claims


def _unwrapped(part: object) -> object:
    """From 2.0 on, each part comes with the number of its content format."""
    match part:
        case [int(), bytes() as content]:
            return content
    return None


def _decoded(data: bytes, name: str) -> object:
    stream = io.BytesIO(data)
    try:
        item = cbor2.CBORDecoder(stream, allow_duplicate_keys=False).decode()
    except cbor2.CBORDecodeError as error:
        raise _Malformed(f"{name} is not CBOR: {error}") from error
    if rest := len(data) - stream.tell():
        raise _Malformed(f"{name} is followed by {rest} more bytes")
    return item


def _tagged(item: object, tag: int, name: str) -> object:
    if not isinstance(item, cbor2.CBORTag) or item.tag != tag:
        raise _Malformed(f"{name} lacks the tag {tag}")
    return item.value


def _entry(item: object, label: int, kind: type[_Kind], name: str) -> _Kind:
    if not isinstance(item, Mapping) or label not in item:
        raise _Malformed(f"it has no {name} ({label})")
    if not isinstance(value := item[label], kind):
        raise _Malformed(f"its {name} ({label}) has the wrong type")
    return value
