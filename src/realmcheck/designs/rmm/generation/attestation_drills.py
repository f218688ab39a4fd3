"""Scripts in which a Realm fetches tokens."""

from collections.abc import Callable, Sequence

from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm.generation.tours import Tour
from realmcheck.formats.values import members

_CHALLENGE = [0xC4A1_1E46_E000_0001 + (n << 8) for n in range(8)]


def _edges(tour: Tour) -> None:
    """Pieces at the edges of their page. Firmware may end the token with any of them."""
    realm = tour.realm(tour.bits, 1)
    tour.tables(realm, 0, 2, 3)
    tour.data(realm, 0, copied=True)
    rec = tour.started(realm)
    edges = [[(PAGE, 0), (PAGE - 1, 2), (PAGE - 1, 0)], [(PAGE - 1, 1)]]
    for pieces in (*edges, [(0, 8), (8, 8), (16, PAGE - 16), (0, 8)], [(0, PAGE)]):
        tour.add("ATTESTATION_TOKEN_INIT", rec=rec)
        for offset, size in pieces:
            tour.add("ATTESTATION_TOKEN_CONTINUE", rec=rec, ipa=0, number=offset, size=size)


def _fetch(tour: Tour, code: int, sizes: Sequence[int]) -> None:
    """How long a piece will be is not known in advance, so each has a buffer of its own."""
    realm = tour.realm(tour.bits, 1, hash=code)
    tour.tables(realm, 0, 2, 3)
    total = sum(sizes)
    for page in range(0, total, PAGE):
        tour.data(realm, page, copied=True)
    rec, other = tour.rec(realm), tour.rec(realm)
    tour.add("REALM_ACTIVATE", rd=realm.rd)
    tour.enter(rec)
    tour.enter(other)
    for slot in (1, 2, 4):
        tour.add("MEASUREMENT_EXTEND", rec=rec, number=slot, size=8, words=[slot])
        tour.add("MEASUREMENT_READ", rec=rec, number=slot)
    # Neither a token that was abandoned nor another REC's may show in this one.
    tour.add("ATTESTATION_TOKEN_INIT", rec=rec, words=_CHALLENGE[::-1])
    tour.add("ATTESTATION_TOKEN_CONTINUE", rec=rec, ipa=0, number=0, size=8)
    tour.add("ATTESTATION_TOKEN_INIT", rec=rec, words=_CHALLENGE)
    tour.add("ATTESTATION_TOKEN_INIT", rec=other, words=_CHALLENGE[::-1])
    start = 0
    for size in sizes:
        page, offset = divmod(start, PAGE)
        tour.add("ATTESTATION_TOKEN_CONTINUE", rec=rec, ipa=page * PAGE, number=offset, size=size)
        start += size
    for address in range(0, total, 8):
        tour.add("REALM_READ", rec=rec, ipa=address)


def _in_large_pieces(tour: Tour) -> None:
    sizes = [13, 51, PAGE - 64, *[PAGE // 4] * 4]
    _fetch(tour, min(members(tour.platform["hashes"])), sizes)


def _in_small_pieces(tour: Tour) -> None:
    _fetch(tour, max(members(tour.platform["hashes"])), [64] * (PAGE // 64))


SCRIPTS: dict[str, Callable[[Tour], None]] = {
    "tokens": _edges,
    "token-claims": _in_large_pieces,
    "token-pieces": _in_small_pieces,
}
