------------------------------- MODULE RmmState -------------------------------
(* The variables that `rmm` and `rmm-locks` share, and how a step records its  *)
(* history for the invariants.                                                 *)
EXTENDS Commands, Moves, Promises

CONSTANT
    \* Behaviours begin with one of these, so a prepared state is always a reachable one.
    \* @type: Set(Seq($call));
    Scripts

VARIABLES
    \* @type: $machine;
    machine,
    \* What is left of the script.
    \* @type: Seq($call);
    script,
    \* History, read only by invariants.
    \* @type: $promises;
    promises

StateInit == machine = Boot /\ script \in Scripts /\ promises = Empty

\* @type: ($call, $outcome) => Bool;
Apply(call, outcome) ==
    IF outcome.next = machine THEN UNCHANGED <<machine, promises>>
    ELSE /\ machine' = IF call.name = "REALM_DESTROY" THEN WithOrphansLabelled(outcome.next)
                       ELSE outcome.next
         /\ promises' = PromisesIn(machine', Pages, promises, OwnWrites(machine, call, outcome))

\* @type: ($call, $outcome) => Bool;
Scripted(call, outcome) ==
    /\ script' = Tail(script)
    /\ Assert(outcome.failed = {}, "A set-up call was refused")
    /\ Apply(call, outcome)
    /\ Announce([Label(call, outcome) EXCEPT !.setup = TRUE])
=============================================================================
