------------------------------ MODULE Soundness ------------------------------
(* Each operator is TRUE, and some TLC has taken it for FALSE or failed on it. *)
EXTENDS Integers, Sequences, TLC

VARIABLES gate, tickets, served

Init == gate = 0 /\ tickets = <<4, 5>> /\ served = 0
Next == UNCHANGED <<gate, tickets, served>>

\* An EXCEPT on a function that is not evaluated yet is lost when it becomes a sequence (tlaplus issue 1145),
Rest(sequence) == SubSeq(sequence, 2, 3)
ExceptOutlivesSubSeq == Rest([[n \in 1..3 |-> "old"] EXCEPT ![3] = "new"])[2] = "new"

\* and is spoilt for a second function that shares it (issue 1302).
Keys == [{"k"} -> {"a", "b"}]
Key(letter) == [k \in {"k"} |-> letter]
ExceptIsNotShared ==
    \E once \in {[[key \in Keys |-> 0] EXCEPT ![Key("a")] = Key("a") :> 7]} :
        \E twice \in {[once EXCEPT ![Key("b")] = 8]} :
            /\ ToString(once) # ""
            /\ once = (Key("a") :> (Key("a") :> 7)) @@ (Key("b") :> 0)
            /\ twice = (Key("a") :> (Key("a") :> 7)) @@ (Key("b") :> 8)

\* ENABLED takes one variable for another through INSTANCE (issue 725),
    ---- MODULE Counter ----
    VARIABLES open, gate2, queue
    Impossible ==
        /\ gate2' = 9 /\ open' = 4
        /\ queue' = SelectSeq(queue, LAMBDA ticket : ticket # open')
        /\ queue' = queue
    IsPossible == ENABLED Impossible
    Following == open'
    ====

C == INSTANCE Counter WITH open <- gate, gate2 <- served, queue <- tickets
EnabledSeesSubstitutions == ~C!IsPossible

\* and misses an assignment that is written through INSTANCE or LET.
EnabledSeesAssignments == ENABLED (C!Following = 1) /\ ENABLED ((LET later == gate' IN later) = 1)
=============================================================================
