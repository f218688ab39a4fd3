------------------------------- MODULE Conflicts -------------------------------
(* What the stepper loads to find the calls that conflict in a prepared state:  *)
(* each call that can be made there, with what it locks and what else it uses.  *)
EXTENDS MCRmmLocks

\* @type: (Str, Int) => Seq($call);
Preparing(name, spares) ==
    LET prepared == Preparation(name)
        \* @type: Int => $call;
        Spare(n) == Delegate(G(prepared.free + n - 1))
    IN  prepared.calls \o Sequence(spares, Spare)

\* @type: ($machine, $call) => { label: $label, next: $machine };
Performed(m, call) == LET outcome == Outcome(m, call) IN [label |-> Label(call, outcome), next |-> outcome.next]

\* @type: $call => Set($argument);
HostArguments(call) == IF call.name \in RealmNames \union OutsideNames THEN {} ELSE Arguments(call)

\* What a call with good arguments locks, if it runs alone.
\* @type: ($machine, $call) => Set(Int);
Locked(m, call) ==
    LET \* @type: $task => $task;
        Further(task) ==
            LET next == IF NextTable(task) # {} THEN NextTable(task) ELSE NextDoomed(task)
            IN  IF next = {} THEN task ELSE Copied(task, m, Least(next))
        named == {argument.granule : argument \in HostArguments(call)}
        first == [NewTask(call, "walking") EXCEPT !.seen = named,
                                                  !.copies = [m EXCEPT !.tables = Empty]]
    IN  Further(Further(Further(Further(first)))).seen
        \union When(call.name \in RdLockers, RecOf(m, call).rd)
        \union (IF call.name = "REC_DESTROY" THEN Items(RecOf(m, call).aux) ELSE {})

\* The granules that a call uses without their locks.
\* @type: ($machine, $call, $outcome) => Set(Int);
Unlocked(m, call, outcome) ==
    ({call.buffer.granule}
     \union When(call.name \in OutsideNames, call.granule.granule)
     \union When(call.name \in RealmNames, call.rec.granule)
     \union When(call.name \in {"REC_ENTER", "REC_DESTROY", "CPU_ON", "AFFINITY_INFO"}, RecOf(m, call).rd)
     \union When(outcome.results.exit # "", RecOf(m, call).run)) \ {NoGranule}

(* `roles` has, for each granule that the call uses, its state and the part    *)
(* that it plays. `named` are the Host's granules, and `right` those of them   *)
(* that are in the state that the command needs.                               *)
(* @typeAlias: option = { label: $label, changes: Bool, locks: Set(Int), named: Set(Int), right: Set(Int),
                          roles: Int -> { state: Str, part: Str } };
   @type: ($machine, $call, Bool) => $option;
*)
Option(m, call, wellNamed) ==
    LET outcome == Outcome(m, call)
        arguments == HostArguments(call)
        aux == {pa.granule : pa \in Items(call.recParams.aux)}
        walks == wellNamed /\ \A failure \in outcome.failed : failure.status # "ERROR_INPUT"
        locks == {argument.granule : argument \in arguments} \union aux
                 \union IF walks THEN Locked(m, call) ELSE {}
        Part(g) == IF \E argument \in arguments : argument.granule = g
                   THEN ToString({argument.position : argument \in {a \in arguments : a.granule = g}})
                   ELSE IF g \in aux THEN "auxiliary" ELSE IF g \in locks THEN "reached" ELSE "unlocked"
    IN  [label |-> Label(call, outcome), changes |-> outcome.next # m, locks |-> locks,
         named |-> {argument.granule : argument \in arguments},
         right |-> {argument.granule : argument \in {a \in arguments : StateOf(m, a.granule) = a.state}},
         roles |-> TLCEval([g \in locks \union Unlocked(m, call, outcome) |->
                               [state |-> StateOf(m, g), part |-> Part(g)]])]

\* The calls whose granules are all in the state that the command needs.
\* @type: ($machine, Set(Str)) => Set($option);
WellNamed(m, names) ==
    UNION {{Option(m, call, TRUE) : call \in WithAddresses(move)} : move \in UNION {Moves(m, name) : name \in names}}

(* The calls that name two granules, of which only one is right. They are      *)
(* refused, but hold that one's lock while they may wait for the other's.      *)
\* @type: ($machine, Set(Str)) => Set($option);
HalfNamed(m, names) ==
    LET \* @type: Str => $call;
        Plain(name) == [Named(name) EXCEPT !.buffer = Pa(Buffer), !.ipa = Page(0), !.top = Page(1), !.level = PageLevel,
                                           !.realmParams = IF name = "REALM_CREATE" THEN Params(Vmids - 1) ELSE @,
                                           !.recParams = IF name = "REC_CREATE" THEN [@ EXCEPT !.index = 0] ELSE @]
        \* @type: $call => Bool;
        IsHalfRight(call) == {StateOf(m, a.granule) = a.state : a \in Arguments(call)} = BOOLEAN
    IN  {Option(m, [call EXCEPT !.fetched = FALSE], FALSE) :
            call \in {c \in UNION {WithGranules(Plain(name)) : name \in names \ (RealmNames \union OutsideNames)} :
                         IsHalfRight(c)}}
=============================================================================
