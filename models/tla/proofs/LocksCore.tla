------------------------------- MODULE LocksCore -------------------------------
(* The locking of `rmm-locks`, without the commands. A step is anything that a  *)
(* CPU can do to the granules that no other holds, as long as it chooses its    *)
(* next lock by one of two rules. It looks at no other CPU's wishes.            *)
EXTENDS Integers, Safeguards, TLC

CONSTANTS
    \* @type: Set(Int);
    Granules,
    \* @type: Set(Str);
    Cpus,
    \* @type: Int;
    Deepest

ASSUME Granules \subseteq 0..(2 ^ 30) /\ Deepest \in 0..64

VARIABLES
    \* 0 for a granule that the Host names, and more for each table on the way to one that it does not.
    \* @type: Int -> Int;
    depth,
    \* <<g, guard>>: g keeps its depth while a CPU holds `guard`, such as the table that links it.
    \* @type: Set(<<Int, Int>>);
    guards,
    \* @type: Str -> Set(Int);
    held,
    \* What each CPU must lock before it goes on.
    \* @type: Str -> Set(Int);
    wanted

\* @type: (Int -> Int, Int, Int) => Bool;
Precedes(depths, one, other) == depths[one] < depths[other] \/ (depths[one] = depths[other] /\ one < other)

\* @type: (Set(Int), Int, Int -> Int, Set(<<Int, Int>>)) => Bool;
MayWant(holds, next, depths, guarding) ==
    \* An argument, which may turn out to be in any state.
    \/ \A g \in holds : (On("check_each_lock_at_once") => depths[g] = 0) /\ (On("lock_in_address_order") => g < next)
    \* A granule that it has found from one which it holds.
    \/ /\ \E g \in holds : <<next, g>> \in guarding
       /\ \A g \in holds : Precedes(depths, g, next)

IsTyped ==
    /\ depth \in [Granules -> 0..Deepest] /\ guards \in SUBSET (Granules \X Granules)
    /\ held \in [Cpus -> SUBSET Granules] /\ wanted \in [Cpus -> SUBSET Granules]

Init ==
    /\ depth = TLCEval([g \in Granules |-> 0]) /\ guards = {}
    /\ held = TLCEval([cpu \in Cpus |-> {}]) /\ wanted = held

\* @type: Str => Set(Int);
FreeFor(cpu) == {g \in Granules : \A other \in Cpus \ {cpu} : g \notin held[other]}

\* @type: (Str, Set(Int), Set(Int), Int -> Int, Set(<<Int, Int>>)) => Bool;
Step(cpu, holds, wants, depths, guarding) ==
    LET free == FreeFor(cpu) IN
    /\ holds \subseteq free
    /\ \A pair \in guards : pair[2] \notin free => pair \in guarding /\ depths[pair[1]] = depth[pair[1]]
    /\ \A g \in Granules \ free : depths[g] = depth[g]
    /\ \A next \in wants : MayWant(holds, next, depths, guarding)
    /\ held' = [held EXCEPT ![cpu] = holds] /\ wanted' = [wanted EXCEPT ![cpu] = wants]
    /\ depth' = depths /\ guards' = guarding
=============================================================================
