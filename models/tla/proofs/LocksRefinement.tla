---------------------------- MODULE LocksRefinement ----------------------------
(* `rmm-locks`, with LocksCore's view of each state beside it. Every step must  *)
(* be one of LocksCore's.                                                       *)
EXTENDS MCRmmLocks

VARIABLES
    \* @type: { depth: Int -> Int, guards: Set(<<Int, Int>>), held: Str -> Set(Int), wanted: Str -> Set(Int) };
    core,
    \* @type: Bool;
    refines

BelowEveryTable == 6

\* The core keeps every safeguard, whichever `rmm-locks` leaves out.
Core == INSTANCE LocksCore WITH
    Without <- {}, Granules <- Items(GranuleList), Deepest <- BelowEveryTable,
    depth <- core.depth, guards <- core.guards, held <- core.held, wanted <- core.wanted

\* A REC keeps its Realm's roots. What a command has yet to give back is guarded by the lock that it keeps.
Guards ==
    {<<use.granule, use.by>> : use \in {u \in Uses : u.state \notin {"RD", "REC"}}}
    \union UNION {Roots(machine.recs[g].stage2) \X {g} : g \in DOMAIN machine.recs}
    \union UNION {Items(task.claims.granules) \X task.held : task \in {t \in Values(tasks) : t.stage = "releasing"}}

\* @type: Set(<<Int, Int>>) => (Int -> Int);
Depths(guards) ==
    LET \* @type: Set(Int) => Set(Int);
        Under(tables) == {pair[1] : pair \in {p \in guards : p[2] \in tables}}
        second == Under(DOMAIN machine.tables)
        third == Under(second)
        fourth == Under(third)
        \* @type: Int => Int;
        DepthOf(g) ==
            CASE StateOf(machine, g) = "DATA" -> BelowEveryTable
              [] StateOf(machine, g) \notin {"RTT", "REC_AUX"} -> 0
              [] OTHER -> 1 + Cardinality({n \in 1..4 : g \in <<second, third, fourth, Under(fourth)>>[n]})
    IN  TLCEval([g \in Items(GranuleList) |-> DepthOf(g)])

CoreView ==
    LET guards == Guards IN
    [depth |-> Depths(guards), guards |-> guards,
     held |-> TLCEval([cpu \in Cpus |-> IF cpu \in DOMAIN tasks THEN tasks[cpu].held ELSE {}]),
     wanted |-> TLCEval([cpu \in Cpus |-> IF cpu \in DOMAIN tasks THEN Wanted(tasks[cpu]) ELSE {}])]

RefinementInit == MCInit /\ core = CoreView /\ refines = Core!Init

RefinementNext ==
    /\ MCNext
    /\ core' = IF machine' = machine /\ tasks' = tasks THEN core ELSE CoreView'
    /\ refines' = (core' = core \/ \E cpu \in Cpus : Core!Step(cpu, core'.held[cpu], core'.wanted[cpu], core'.depth, core'.guards))

RefinementView == Canonical(<<vars, begun, core, refines>>)

RefinesCore == refines /\ Core!IsTyped
=============================================================================
