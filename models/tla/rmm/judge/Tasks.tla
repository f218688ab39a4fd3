--------------------------------- MODULE Tasks ---------------------------------
(* Calls that a log has begun and not yet answered. Each takes the steps of     *)
(* Claims.tla, at any time between its two events.                              *)
EXTENDS Effects

\* @type: $task => Set(Int);
NamedBy(task) ==
    LET call == task.call
        params == call.realmParams
        roots == IF params.roots \in 1..16 THEN Roots(Stage2Of(params)) ELSE {}
        pas == {call.rd, call.rec, call.target, call.granule, call.buffer} \union Items(call.recParams.aux)
    IN  ({pa.granule : pa \in pas} \union roots \union Items(task.claims.granules) \union task.claims.rds) \ {NoGranule}

(* A claim shows only to a call that names the granule, and one granule is       *)
(* enough to get that call refused. So granules are claimed in batches up to the *)
(* first that such a call names, and released up to its last. 0 is no batch.     *)
\* @type: ($judged, Int) => Set(Set(Int));
OthersName(j, cpu) == {NamedBy(j.tasks[other]) : other \in DOMAIN j.tasks \ {cpu}}

\* @type: (Set(Set(Int)), Seq(Int), Set(Int) => Int) => Int;
Batch(named, granules, Pick(_)) ==
    LET places == {{i \in DOMAIN granules : granules[i] \in set} : set \in named} \ {{}}
    IN  IF places = {} THEN 0 ELSE Least({Pick(set) : set \in places})

\* @type: ($judged, Int, $task) => Set($claimed);
EarlyClaims(j, cpu, task) ==
    LET m == j.machine
        call == task.call
        aux == SubSeq(call.recParams.aux, Len(task.claims.granules) + 1, Len(call.recParams.aux))
        unharmed == {named \in OthersName(j, cpu) : named \intersect Items(task.claims.granules) = {}}
        batch == SubSeq(aux, 1, Batch(unharmed, GranulesIn(aux), LAMBDA places : Least(places)))
    IN
    CASE call.name = "REALM_CREATE" ->
            When(task.claims = NoClaims /\ VmidFailures(m, call.realmParams.vmid) = {},
                 VmidClaimed(m, task.claims, call.realmParams.vmid))
      [] call.name = "REC_CREATE" ->
            When(batch # <<>> /\ Cardinality(Items(batch)) = Len(batch)
                 /\ \A pa \in Items(batch) : AuxFailures(m, pa) = {},
                 AuxClaimed(m, task.claims, GranulesIn(batch)))
      [] call.name = "REC_ENTER" ->
            When(RecFailures(m, call.rec) = {} /\ ~IsRunning(RecOf(m, call)), RecClaimed(m, task.claims, call))
      [] OTHER -> {}

(* A refused REC_CREATE gives its granules back in the order in which it took    *)
(* them. After the last that anybody names, the rest go with the whole claim.    *)
\* @type: ($judged, Int, $task) => Set($claimed);
LateReleases(j, cpu, task) ==
    LET batch == Batch(OthersName(j, cpu), task.claims.granules, LAMBDA places : Greatest(places)) IN
    IF task.claims = NoClaims THEN {}
    ELSE IF batch > 0 THEN {GranulesReleased(j.machine, task.claims, batch)}
    ELSE {[next |-> AllReleased(j.machine, task.claims), claims |-> NoClaims]}

\* TF-RMM records an undelegation after the GPT has changed, and until then refuses the page as a buffer.
\* @type: ($judged, $call) => Bool;
IsBeingUndelegated(j, call) ==
    \E task \in Values(j.tasks) :
        task.call.name = "GRANULE_UNDELEGATE" /\ task.stage = "done" /\ task.failed = {}
        /\ task.call.granule = call.buffer

\* Every next step of the task on one CPU.
\* @type: ($judged, Int) => Set($judged);
StepsOf(j, cpu) ==
    LET task == j.tasks[cpu]
        \* @type: ($judged, $task) => $judged;
        Keeping(next, changed) == [next EXCEPT !.tasks = Put(@, cpu, changed)]
        \* @type: $claimed => $judged;
        Claiming(claimed) == Keeping([j EXCEPT !.machine = claimed.next], [task EXCEPT !.claims = claimed.claims])
        \* @type: $call => $judged;
        Committing(call) == LET done == Committed(j, cpu, task, call) IN Keeping(done.next, done.task)
        stillDelegated == [j EXCEPT !.machine = WithGpi(@, task.call.buffer.granule, "realm")]
    IN
    CASE task.stage = "issued" ->
            {IF call.fetched THEN Keeping(j, [task EXCEPT !.stage = "fetched", !.call = call]) ELSE Committing(call) :
                call \in {each \in CallsOf(j, task) : AreAllowed(AllowancesOf(each))}}
            \union When(IsBeingUndelegated(j, task.call),
                        Keeping(j, Committed(stillDelegated, cpu, task, task.call).task))
            \* TF-RMM marks a REC as running before it reads the run page.
            \union (IF task.call.name = "REC_ENTER" /\ IsMemory(task.call.buffer)
                    THEN {Claiming(c) : c \in EarlyClaims(j, cpu, task)} ELSE {})
      [] task.stage = "fetched" -> {Committing(task.call)} \union {Claiming(c) : c \in EarlyClaims(j, cpu, task)}
      [] task.stage = "done" -> {Claiming(c) : c \in LateReleases(j, cpu, task)}
=============================================================================
