------------------------------- MODULE Digests -------------------------------
(* Measurements whose bytes the specification does not fix (A7.1.2): equal *)
(* histories have equal digests, and different ones different digests.     *)
EXTENDS Readings

(* `shown` has the words that the log has shown for each history. An extension may *)
(* be padded with zeros (B3.42), so histories with one `padded` may share a digest. *)
\* @typeAlias: digests = { shown: Str -> (Int -> Str), padded: Str -> Str };
\* @type: $digests;
NoDigests == [shown |-> Empty, padded |-> Empty]

DigestWords == 1..8
MaxDigests == 256

\* Nothing measured reads as zero, and SHA-256 fills four words, SHA-384 six and SHA-512 eight. `shown` may be only the first few.
\* @type: ($digests, Int -> Str, Str, Int) => Bool;
DigestFits(digests, shown, history, hash) ==
    LET \* @type: (Int -> Str) => Bool;
        Agrees(known) == \A i \in DOMAIN known \intersect DOMAIN shown : known[i] = shown[i]
        Padded(each) == Get(digests.padded, each, each)
        zero == Values(shown) \subseteq {Zero.value}
    IN  \/ DOMAIN shown = {}
        \/ history = "" /\ zero
        \/ /\ history # "" /\ ~zero
           /\ hash = 0 => \A i \in DOMAIN shown \ 1..4 : shown[i] = Zero.value
           /\ hash = 2 => \A i \in DOMAIN shown \ 1..5 : (shown[i] = Zero.value) = (i > 6)
           /\ hash = 1 /\ 8 \in DOMAIN shown => shown[8] # Zero.value
           /\ history = UnknownHistory \/ \A other \in DOMAIN digests.shown :
                 IF other = history THEN Agrees(digests.shown[other])
                 ELSE Agrees(digests.shown[other]) => Padded(other) = Padded(history)

\* To keep memory flat, a full table keeps only the histories that a Realm has now.
\* @type: ($digests, $machine) => $digests;
Pruned(digests, m) ==
    LET current == UNION {{HistoryOf(realm.initial)} \union Values(realm.extended) : realm \in Values(m.realms)}
        past == (DOMAIN digests.shown \union DOMAIN digests.padded) \ current
    IN  IF Cardinality(DOMAIN digests.shown) < MaxDigests /\ Cardinality(DOMAIN digests.padded) < 4 * MaxDigests THEN digests
        ELSE [shown |-> DropAll(digests.shown, past), padded |-> DropAll(digests.padded, past)]

\* @type: ($digests, $machine, Int -> Str, Str) => $digests;
WithDigest(digests, m, shown, history) ==
    IF history \in {"", UnknownHistory} \/ DOMAIN shown = {} THEN digests
    ELSE [Pruned(digests, m) EXCEPT !.shown = Put(@, history, shown @@ Get(@, history, Empty))]

\* After a MEASUREMENT_EXTEND that has succeeded.
\* @type: ($digests, $machine, $call, $machine) => $digests;
WithExtension(digests, m, call, next) ==
    LET old == Get(CallingRealm(m, call).extended, call.number, "")
        data == Unlabelled(DropAll(call.words, {n \in DOMAIN call.words : call.words[n] = Zero}))
        padded == Followed(Get(digests.padded, old, old), [hash |-> CallingRealm(m, call).hash, data |-> data])
    IN  [Pruned(digests, m) EXCEPT !.padded = Put(@, Get(CallingRealm(next, call).extended, call.number, ""), padded)]
=============================================================================
