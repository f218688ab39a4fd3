------------------------------- MODULE Sparse -------------------------------
(* Maps that store only what differs from a default, so that a state is as   *)
(* small at a million granules as at six, and has one form.                  *)
(* Models change maps only through these operators: the default TLC can lose *)
(* an EXCEPT on a function that it has not evaluated yet.                    *)
EXTENDS Integers, Sequences, TLC

\* @type: () => (a -> b);
Empty == TLCEval([key \in {} |-> CHOOSE value \in {} : TRUE])

\* @type: (a -> b, a, b) => b;
Get(map, key, default) == IF key \in DOMAIN map THEN map[key] ELSE default

\* @type: (a -> b, a, b) => (a -> b);
Put(map, key, value) == (key :> value) @@ map

\* @type: (a -> b, Set(a), b) => (a -> b);
PutAll(map, keys, value) == TLCEval([key \in keys |-> value]) @@ map

\* @type: (a -> b, Set(a)) => (a -> b);
DropAll(map, keys) == TLCEval([key \in DOMAIN map \ keys |-> map[key]])

\* @type: (a -> b, a) => (a -> b);
Drop(map, key) == IF key \in DOMAIN map THEN DropAll(map, {key}) ELSE map

\* @type: (a -> b, a, b, b) => (a -> b);
PutUnless(map, key, value, default) ==
    IF value = default THEN Drop(map, key) ELSE Put(map, key, value)

\* @type: (a -> b) => Set(b);
Values(map) == {map[key] : key \in DOMAIN map}

\* @type: Seq(a) => Set(a);
Items(sequence) == {sequence[i] : i \in DOMAIN sequence}

\* Up to 16 items, written out because Apalache does not take a function for a sequence.
\* @type: (Int, Int => a) => Seq(a);
Sequence(length, Item(_)) ==
    LET \* @type: Int => Seq(a);
        One(i) == IF i <= length THEN <<Item(i)>> ELSE <<>>
        Four(i) == IF i <= length THEN One(i) \o One(i + 1) \o One(i + 2) \o One(i + 3) ELSE <<>>
    IN  Four(1) \o Four(5) \o Four(9) \o Four(13)

\* @type: (Bool, a) => Set(a);
When(condition, item) == IF condition THEN {item} ELSE {}
=============================================================================
