------------------------------- MODULE Toolkit -------------------------------
(* Operators that bridges/tlc/Toolkit.java replaces under TLC. Any other tool *)
(* may use the definitions below: no verdict depends on the difference.       *)
EXTENDS Integers, TLC

(* Names a step for traces and coverage without adding a variable. It is the  *)
(* last conjunct of every action, exactly once. The record has `action` and   *)
(* `args`, and may have `result`, `failed` (a set of condition names) and     *)
(* `setup` (TRUE for a scripted step, which coverage does not count).         *)
\* @type: a => Bool;
Announce(step) == TRUE

\* For display: TLC leaves out the fields that still have their blank value.
\* @type: (a, a) => a;
Given(record, blank) == record

(* For a VIEW: TLC renames interchangeable names (g1, g2, ...) in an order    *)
(* that depends only on how they are used. This is symmetry reduction without *)
(* trying every permutation. A name that the model singles out stays as it is. *)
\* @type: a => a;
Canonical(value) == value

\* For display: TLC takes records that are joined with @@ for a function, until it is told.
\* @type: a => a;
AsRecord(value) == value

\* A name for a value, which no other value has. TLC gives a short one: its fingerprint.
\* @type: a => Str;
Digest(value) == ToString(value)

\* @type: Set(Int) => Int;
Least(numbers) == CHOOSE n \in numbers : \A other \in numbers : n <= other

\* @type: Set(Int) => Int;
Greatest(numbers) == CHOOSE n \in numbers : \A other \in numbers : n >= other
=============================================================================
