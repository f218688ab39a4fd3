---------------------------- MODULE LocksCoreProof ----------------------------
(* Freedom from deadlock in LocksCore, and an inductive invariant that implies it. *)
EXTENDS LocksCore, Toolkit

Next ==
    \E cpu \in Cpus, holds, wants \in SUBSET Granules, depths \in [Granules -> 0..Deepest],
       guarding \in SUBSET (Granules \X Granules) :
        /\ Step(cpu, holds, wants, depths, guarding)
        /\ Announce([action |-> "STEP", args |-> [cpu |-> cpu, holds |-> holds, wants |-> wants]])

-------------------------------------------------------------------------------

OneHolder == \A one, other \in Cpus : one = other \/ held[one] \intersect held[other] = {}

\* The rule by which a CPU chose its next lock holds for as long as it waits.
RulesLast == \A cpu \in Cpus : \A next \in wanted[cpu] : MayWant(held[cpu], next, depth, guards)

LocksInOrder == \A cpu \in Cpus : \A g \in held[cpu], next \in wanted[cpu] : Precedes(depth, g, next)

Inductive == IsTyped /\ OneHolder /\ RulesLast /\ LocksInOrder

\* In any group of CPUs, one waits for none of them: whoever has the last lock that they contest.
NoDeadlock ==
    \A cpus \in SUBSET Cpus :
        LET contested == {g \in Granules : \E one, other \in cpus : g \in wanted[one] /\ g \in held[other]}
            deepest == Greatest({d \in 0..Deepest : \E g \in contested : depth[g] = d})
            last == Greatest({g \in contested : depth[g] = deepest})
        IN  \/ contested = {}
            \/ \E cpu \in cpus : last \in held[cpu] /\ \A other \in cpus : wanted[cpu] \intersect held[other] = {}
=============================================================================
