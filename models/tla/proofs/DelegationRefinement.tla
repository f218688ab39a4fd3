-------------------------- MODULE DelegationRefinement --------------------------
(* `delegation`, with DelegationCore's view of each state beside it. Every step *)
(* must be one of DelegationCore's, or leave that view as it is.                *)
EXTENDS MCDelegation

VARIABLES
    (* @type: { gpt: Int -> Str, stale: Set({ granule: Int, gpi: Str }), states: Int -> Str,
                memory: Int -> Str, line: <<Int, Str>> -> Str, dirty: <<Int, Str>> -> Bool,
                counter: Str -> Int, caller: Str -> Str, subject: Str -> Int, promised: Int -> Str }; *)
    core,
    \* @type: Bool;
    refines

\* The core keeps every safeguard, whichever `delegation` leaves out.
Core == INSTANCE DelegationCore WITH
    Without <- {}, gpt <- core.gpt, stale <- core.stale, states <- core.states, memory <- core.memory,
    line <- core.line, dirty <- core.dirty, counter <- core.counter, caller <- core.caller,
    subject <- core.subject, promised <- core.promised

\* @type: $word => Str;
NameOf(word) == IF word.owner # Nobody THEN "secret" ELSE IF word = Zero THEN "zero" ELSE "foreign"

\* @type: $transition => Int;
CounterOf(t) == (IF ~t.ok THEN 22 ELSE IF t.direction = "delegate" THEN 8 ELSE 20) - Len(t.todo)

\* @type: <<Int, Str>> => Bool;
IsCached(l) == l[2] \in DOMAIN locations[l[1]].lines

\* @type: <<Int, Str>> => { word: $word, dirty: Bool };
LineAt(l) == locations[l[1]].lines[l[2]]

CoreView ==
    [gpt |-> gpt, states |-> states,
     stale |-> {[granule |-> old.key.granule, gpi |-> old.value] : old \in stale},
     memory |-> TLCEval([g \in Granules |-> NameOf(locations[g].memory)]),
     line |-> TLCEval([l \in Core!Lines |-> IF IsCached(l) THEN NameOf(LineAt(l).word) ELSE "absent"]),
     dirty |-> TLCEval([l \in Core!Lines |-> IsCached(l) /\ LineAt(l).dirty]),
     counter |-> TLCEval([cpu \in Cpus |-> IF cpu \in FreeCpus THEN Core!Idle ELSE CounterOf(busy[cpu])]),
     caller |-> TLCEval([cpu \in Cpus |-> IF cpu \in FreeCpus THEN "" ELSE busy[cpu].world]),
     subject |-> TLCEval([cpu \in Cpus |-> IF cpu \in FreeCpus THEN Core!Idle ELSE busy[cpu].granule]),
     promised |-> TLCEval([g \in Granules |-> NameOf(Get(promised, g, Zero))])]

\* @type: (Str, Int) => Bool;
Silently(action, g) == TRUE

RefinementInit == Init /\ core = CoreView /\ refines = Core!Init

RefinementNext ==
    /\ Next
    /\ core' = CoreView'
    /\ refines' = (core' = core \/ Core!Steps(Silently))

RefinementView == Canonical(<<vars, core, refines>>)

\* Whatever an outsider can reach in `delegation`, it can reach in the core.
ReachIsCovered ==
    \A access \in OutsideAccesses : access.pas \in SpacesOf("secure") /\ Core!MayPass(access.granule, access.pas)

RefinesCore == refines /\ ReachIsCovered
=============================================================================
