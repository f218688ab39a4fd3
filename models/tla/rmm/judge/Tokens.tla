-------------------------------- MODULE Tokens --------------------------------
(* Attestation tokens (A7.2): how long one may be, where its bytes lie, and what *)
(* it must claim. A token is judged once the log has shown every byte of it.     *)
EXTENDS Digests

\* Part of a token within one word of a page: `count` bytes from `first` on, which come at `position` in the token.
\* @typeAlias: scrap = { granule: Int, offset: Int, first: Int, count: Int, position: Int };
\* @typeAlias: bytes = { word: Str, first: Int, count: Int, position: Int };
(* `bound` is what TOKEN_INIT promised. `extended` has each state of the extensible *)
(* measurements since. `lost` says that some bytes can no longer be seen.           *)
(* @typeAlias: token = { rd: Int, challenge: Int -> Str, bound: Int, length: Int, extended: Set(Int -> Str),
                         unread: Set($scrap), read: Set($bytes), lost: Bool, complete: Bool };
*)
TokenTypes == TRUE

\* @type: ($machine, $call, Seq(Str)) => $token;
Begun(m, call, x) ==
    [rd |-> RecOf(m, call).rd, challenge |-> Unlabelled(call.words),
     bound |-> IF Len(x) < 2 \/ Signed(x[2]) < 0 THEN Huge ELSE Signed(x[2]), length |-> 0,
     extended |-> {CallingRealm(m, call).extended}, unread |-> {}, read |-> {}, lost |-> FALSE, complete |-> FALSE]

\* B5.3.1.1.3, B5.3.2.1.3. `x` are the results of a TOKEN_CONTINUE that did not fail.
\* @type: ($token, $call, Seq(Str)) => Str;
LengthObjection(token, call, x) ==
    IF Len(x) < 2 THEN ""
    ELSE IF Signed(x[2]) \notin 0..call.size THEN "gives a length that its buffer cannot hold"
    ELSE IF token.length + Signed(x[2]) > token.bound THEN "makes the token longer than ATTESTATION_TOKEN_INIT said it could be"
    ELSE IF call.latitude = "last" /\ ~token.lost /\ token.length + Signed(x[2]) = 0 THEN "ends a token that is empty"
    ELSE ""

\* @type: $token => $token;
Lost(token) == [token EXCEPT !.lost = TRUE, !.unread = {}, !.read = {}]

\* @type: ($token, $scrap => Bool) => $token;
Losing(token, Gone(_)) == IF \E scrap \in token.unread : Gone(scrap) THEN Lost(token) ELSE token

\* By REC, after a piece of `length` bytes has gone to `granule`.
\* @type: (Int -> $token, $call, Int, Int) => (Int -> $token);
WithPiece(tokens, call, granule, length) ==
    LET from == call.number
        to == from + length
        \* @type: $scrap => Bool;
        IsCovered(scrap) ==
            scrap.granule = granule /\ Greatest({from, scrap.offset + scrap.first}) < Least({to, scrap.offset + scrap.first + scrap.count})
        others == TLCEval([rec \in DOMAIN tokens |-> Losing(tokens[rec], IsCovered)])
        token == others[call.rec.granule]
        \* @type: Int => $scrap;
        Scrap(offset) ==
            LET start == Greatest({from, offset}) IN
            [granule |-> granule, offset |-> offset, first |-> start - offset, count |-> Least({to, offset + 8}) - start,
             position |-> token.length + start - from]
    IN  Put(others, call.rec.granule,
            [token EXCEPT !.length = @ + length, !.complete = call.latitude = "last",
                          !.unread = IF token.lost THEN {} ELSE @ \union {Scrap(offset) : offset \in WordsOver(from, length)}])

\* Beyond its length, a buffer is as it was, or cleared.
\* @type: ($machine, $call, Int, Int, Int -> $word) => $machine;
WithRestOfBuffer(m, call, granule, length, old) ==
    LET rest == {at \in WordsOver(call.number, call.size) \ WordsOver(call.number, length) : Load(m, granule, at) = Unspecified}
        \* @type: $word => $word;
        Kept(word) == IF word \in {Zero, Unspecified} THEN word ELSE Public(Either(word.value, Zero.value))
    IN  StoredAll(m, granule, TLCEval([at \in rest |-> Kept(Get(old, at, Zero))]))

\* @type: (Int -> $token, $pa, Str) => (Int -> $token);
WithWordRead(tokens, pa, word) ==
    LET \* @type: $token => $token;
        Reading(token) ==
            LET here == {scrap \in token.unread : scrap.offset = pa.offset /\ scrap.granule = pa.granule} IN
            [token EXCEPT !.unread = @ \ here,
                          !.read = @ \union {[word |-> word, first |-> s.first, count |-> s.count, position |-> s.position] : s \in here}]
    IN  TLCEval([rec \in DOMAIN tokens |-> Reading(tokens[rec])])

\* After a call that has succeeded, and is no part of a token.
\* @type: (Int -> $token, $call, $outcome) => (Int -> $token);
TokensAfter(tokens, call, outcome) ==
    LET \* @type: $scrap => Bool;
        IsDestroyed(scrap) == scrap.granule \in BlockAt(outcome.results.granule, call)
    IN
    CASE call.name = "REC_DESTROY" -> Drop(tokens, call.rec.granule)
      [] call.name = "DATA_DESTROY" -> TLCEval([rec \in DOMAIN tokens |-> Losing(tokens[rec], IsDestroyed)])
      [] call.name = "MEASUREMENT_EXTEND" ->
            TLCEval([rec \in DOMAIN tokens |->
                        IF tokens[rec].complete \/ Cardinality(tokens[rec].extended) >= MaxDigests THEN tokens[rec]
                        ELSE [tokens[rec] EXCEPT !.extended = @ \union {outcome.next.realms[tokens[rec].rd].extended}]])
      [] OTHER -> tokens

\* The RECs whose tokens have been shown in full.
\* @type: (Int -> $token) => Set(Int);
ShownInFull(tokens) == {rec \in DOMAIN tokens : tokens[rec].complete /\ ~tokens[rec].lost /\ tokens[rec].unread = {}}

-------------------------------------------------------------------------------
(* A7.2.3.1. `claims` is the decoded token: for each string of bytes NAME, its      *)
(* size "NAME.0" and its words "NAME.1" and so on. If it has no such form, then     *)
(* `claims` has only "malformed".                                                   *)

\* @type: (Str -> Str, Str) => (Int -> Str);
Claimed(claims, name) == TLCEval([n \in DigestWords |-> Get(claims, PartOf(name, n), Zero.value)])

\* @type: (Str -> Str, Int) => (Int -> Str);
ClaimedExtension(claims, slot) == Claimed(claims, PartOf("extensible", slot))

\* The digests if the claimed extensible measurements are those of one of these states, and otherwise none.
\* @type: ($digests, $machine, $token, Str -> Str) => Set($digests);
WithClaimedExtensions(digests, m, token, claims) ==
    LET \* @type: (Set($digests), Int -> Str, Int) => Set($digests);
        Slot(sofar, extended, slot) ==
            {WithDigest(d, m, ClaimedExtension(claims, slot), Get(extended, slot, "")) :
                d \in {each \in sofar : DigestFits(each, ClaimedExtension(claims, slot), Get(extended, slot, ""), m.realms[token.rd].hash)}}
    IN  UNION {Slot(Slot(Slot(Slot({digests}, e, 1), e, 2), e, 3), e, 4) : e \in token.extended}

\* IANA's names are only recommended, so a name is wrong if it is that of another algorithm.
\* @type: Int => Set(Str);
OtherHashes(hash) ==
    LET \* @type: Seq(Set(Str));
        names == <<{"sha-256", "sha256"}, {"sha-512", "sha512"}, {"sha-384", "sha384"}, {"sha-224", "sha224"}>>
    IN  UNION {names[n] : n \in DOMAIN names \ {hash + 1}}

Profile == IF IsRmm2 THEN "tag:arm.com,2024:realm#2.0.0" ELSE "tag:arm.com,2023:realm#1.0.0"

\* `initial` is the Realm's initial measurement, if that is known.
\* @type: ($digests, $machine, $token, Int -> Str, Str -> Str) => Str;
ClaimsObjection(digests, m, token, initial, claims) ==
    LET realm == m.realms[token.rd]
        \* @type: (Str, Int -> Str) => Bool;
        Differs(name, words) == \E n \in DOMAIN words : Claimed(claims, name)[n + 1] # words[n]
        Size(name) == Signed(claims[PartOf(name, 0)])
        \* A short digest may be padded with zeros.
        sizes == IF realm.hash = 0 THEN {32, 48, 64} ELSE IF realm.hash = 2 THEN {48, 64} ELSE {64}
    IN  IF "malformed" \in DOMAIN claims THEN "is malformed"
        ELSE IF Size("challenge") # 64 \/ Differs("challenge", token.challenge) THEN "has a wrong challenge"
        ELSE IF \/ Size("personalisation") # 64
                \/ Differs("personalisation", TLCEval([n \in 0..7 |-> Get(realm.config, ConfigPersonalisation + 8 * n, Zero).value]))
        THEN "has a wrong personalisation value"
        ELSE IF claims["hash"] \in OtherHashes(realm.hash) THEN "names a wrong hash algorithm"
        ELSE IF Get(claims, "profile", "") \notin {"", Profile} THEN "names a wrong profile"
        ELSE IF \/ Size("initial") \notin sizes \/ Differs("initial", initial)
                \/ ~DigestFits(digests, Claimed(claims, "initial"), HistoryOf(realm.initial), realm.hash)
        THEN "has a wrong initial measurement"
        ELSE IF \/ \E slot \in 1..LastSlot : Size(PartOf("extensible", slot)) \notin sizes
                \/ WithClaimedExtensions(digests, m, token, claims) = {}
        THEN "has a wrong extensible measurement"
        ELSE ""
=============================================================================
