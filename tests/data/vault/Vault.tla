-------------------------------- MODULE Vault --------------------------------
(* A lock that a long combination opens. Its one check stops well short of it. *)
EXTENDS Integers, Sequences, Safeguards, Toolkit

CONSTANTS
    \* @type: Int;
    Depth,
    \* @type: Bool;
    Backdoor

VARIABLES
    \* How many digits in a row have been right.
    \* @type: Int;
    matched,
    \* @type: Bool;
    open,
    \* @type: Int;
    depth

\* @type: Seq(Int);
Combination == <<3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8>>

Init == matched = 0 /\ open = FALSE /\ depth = 0

Dial(digit) ==
    /\ matched' = IF matched < Len(Combination) /\ Combination[matched + 1] = digit THEN matched + 1 ELSE 0
    /\ UNCHANGED open
    /\ Announce([action |-> "DIAL", args |-> [digit |-> digit]])

Pull ==
    /\ open' = IF matched = Len(Combination) /\ (Backdoor \/ ~On("ask_for_key")) THEN TRUE ELSE open
    /\ UNCHANGED matched
    /\ Announce([action |-> "PULL", args |-> [matched |-> matched]])

Next == depth < Depth /\ depth' = depth + 1 /\ (Pull \/ \E digit \in 0..9 : Dial(digit))

StaysShut == ~open
==============================================================================
