------------------------------ MODULE MCRmmLocks ------------------------------
(* From each prepared state, every choice of `Calls` calls and every way of    *)
(* interleaving them. Granules are numbers here, because locks are ordered by  *)
(* address; only CPUs are interchangeable.                                     *)
EXTENDS LockInvariants, SmallMachine

CONSTANTS
    \* @type: Int;
    Granules,
    \* @type: Seq(Str);
    CpuCount,
    \* @type: Int;
    Calls

VARIABLE
    \* @type: Int;
    begun

ASSUME Granules \in 1..14

AllCpus == Items(CpuCount)

\* Scripts fill memory from the middle, so spare granules lie both below and above a Realm's.
FromTheMiddle == SubSeq(<<8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1>>, 1, Granules)

\* For Numbered, and for EveryArgument, which here concerns only IPAs: every granule is tried.
Yes == TRUE
No == FALSE

MCInit == Init /\ begun = 0

\* `Idle` keeps the end of a run from counting as a deadlock, so TLC reports any other stop.
Idle == DOMAIN tasks = {} /\ UNCHANGED <<vars, begun>> /\ Announce([action |-> "IDLE", args |-> [begun |-> begun]])

MCNext ==
    \/ begun < Calls /\ begun' = begun + 1 /\ Begin
    \/ UNCHANGED begun /\ Continue
    \/ Idle

View == Canonical(<<vars, begun>>)
=============================================================================
