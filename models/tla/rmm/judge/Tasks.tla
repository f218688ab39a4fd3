--------------------------------- MODULE Tasks ---------------------------------
(* Calls that a log has begun and not yet answered. Each takes the steps of     *)
(* Claims.tla, at any time between its two events.                              *)
EXTENDS Answers, Claims, Orderings, Resumption, InitialMeasurement, Wipes, El3Judge

(* `stage` is "issued", "fetched" or "done". A task that is done remembers what *)
(* the log may show of it, and which conditions held.                           *)
(* @typeAlias: task = { stage: Str, call: $call, args: Str -> Str, set: Seq(Str), claims: $claims,
                        allowed: Set($allowed), failed: Set(Str), outranked: Set(Str) };
*)
(* `running` is the REC on each CPU that is in a Realm, and `digests` has the   *)
(* digest that the log has shown for each history. `registers` has what each    *)
(* REC last had, if the log's Realms change theirs only by their calls, and     *)
(* `places` then has where it resumes, and `gics` the GIC state that each       *)
(* running REC will hand back. `initial` has each Realm's initial measurement.  *)
(* @typeAlias: judged = { machine: $machine, running: Int -> Int, tasks: Int -> $task, el3: $el3Call,
                          digests: Str -> (Int -> Str), registers: Int -> (Int -> Str),
                          places: Int -> $place, gics: Int -> (Int -> $word),
                          initial: Int -> (Int -> Str), wipes: $wipes };
*)
\* @type: $judged;
Unread == [machine |-> Boot, running |-> Empty, tasks |-> Empty, el3 |-> NoEl3Call, digests |-> Empty,
           registers |-> Empty, places |-> Empty, gics |-> Empty, initial |-> Empty, wipes |-> NoWipes]

\* @type: ($judged, Int, Seq(Str)) => $judged;
WithRegisters(j, rec, x) ==
    IF ~Interface.keepsRegisters \/ x = <<>> THEN j
    ELSE [j EXCEPT !.registers = Put(@, rec, TLCEval([i \in {n \in 0..8 : n < Len(x)} |-> x[i + 1]]))]

(* A Realm finds its registers as it left them: all, from x4 on after a call that *)
(* is no RSI's, and from x7 on after an exit for PSCI (A4.2.2).                   *)
\* @type: ($judged, $call, $results, $allowed) => $allowed;
WithKeptRegisters(j, call, results, allowed) ==
    LET known == Get(j.registers, call.rec.granule, Empty)
        changed == IF call.name = "REC_ENTER" THEN (IF results.status # "" THEN 0..6 ELSE {})
                   ELSE IF call.name \in {"REALM_READ", "REALM_WRITE", "REALM_ABORT"} THEN {} ELSE 0..3
    IN  IF ~results.runs \/ DOMAIN results.registers # {} THEN allowed
        ELSE IF allowed.keeps = KeepsAfterCall THEN [allowed EXCEPT !.kept = known]
        ELSE [allowed EXCEPT !.x = @ @@ DropAll(known, changed)]

\* @type: ($judged, $call, $outcome, $allowed) => $allowed;
WithInitialDigest(j, call, outcome, allowed) ==
    LET digest == Get(j.initial, RecOf(j.machine, call).rd, Empty) IN
    IF call.name # "MEASUREMENT_READ" \/ call.number # 0 \/ outcome.failed # {} \/ DOMAIN digest = {} THEN allowed
    ELSE [allowed EXCEPT !.x = @ @@ TLCEval([n \in 1..8 |-> digest[n - 1]]), !.history = "", !.hash = Blank]

\* An aborted store shows its register (A4.3.4.3), or only as much of it as it would have stored.
\* @type: ($judged, $call) => $call;
WithStoredWord(j, call) ==
    LET known == Put(Get(j.registers, call.rec.granule, Empty), 31, Zero.value)
        source == Bits(call.esr, 16, 5)
    IN  IF call.name # "REALM_ABORT" \/ source \notin DOMAIN known THEN call
        ELSE [call EXCEPT !.word = Public(OneOf({Low(known[source], width, FALSE) :
                                                    width \in {8 * 2 ^ Bits(call.esr, 22, 2), IF Flag(call.esr, 15) THEN 64 ELSE 32, 64}}))]

\* @type: ($judged, Int, Str, Str -> Str, Seq(Str)) => Set($task);
NewTasks(j, cpu, name, args, set) ==
    {[stage |-> "issued", args |-> args, set |-> set, claims |-> NoClaims,
      allowed |-> {}, failed |-> {}, outranked |-> {},
      call |-> IF name \in ByRealms THEN WithStoredWord(j, [call EXCEPT !.rec = Pa(j.running[cpu])]) ELSE call] :
        call \in Readings(name, args)}

\* Every call that a task may stand for, with what its buffer holds now.
\* @type: ($machine, $task) => Set($call);
CallsOf(m, task) ==
    {WithMeasuredParams(m, each) :
        each \in UNION {{call} \union OtherReadings(m, call, task.args) \union Departures(m, call) :
                           call \in WithBuffer(m, task.call)}}

\* @type: ($machine, $call, $machine) => $machine;
WithConfigPage(m, call, next) ==
    LET granule == Reached(m, call).granule IN
    StoredAll(next, granule, ConfigPage(Contents(m, granule), CallingRealm(m, call).config))

\* The command takes effect. The task is not stored: the caller does that, or ends it.
\* @type: ($judged, Int, $task, $call) => { next: $judged, task: $task };
Committed(before, cpu, task, call) ==
    LET j == WithRegisters(before, call.rec.granule, task.set)
        commit == Commit(j.machine, task.claims, call)
        outcome == commit.outcome
        failed == FailedNames(outcome)
        running == IF outcome.results.exit # "" THEN Drop(j.running, cpu)
                   ELSE IF outcome.results.runs THEN Put(j.running, cpu, call.rec.granule) ELSE j.running
        \* A buffer that was read in an earlier step may have changed since.
        pc == When(task.stage = "issued", Item(j.machine, call, "pc", 0))
        places == IF Interface.keepsRegisters /\ call.rec # NoPa
                  THEN PlacesAfter(j.places, j.machine, call, pc, outcome) ELSE j.places
        rec == call.rec.granule
        exits == outcome.results.exit # ""
        gics == IF exits THEN Drop(j.gics, rec)
                ELSE IF Interface.keepsRegisters /\ call.name = "REC_ENTER" /\ failed = {} /\ task.stage = "issued"
                THEN Put(j.gics, rec, GicHandedBack(j.machine, call)) ELSE j.gics
        recorded == IF call.name = "REALM_CONFIG" /\ failed = {} /\ ~exits THEN WithConfigPage(j.machine, call, outcome.next)
                    ELSE WithExitRecord(j.machine, call, task.args, outcome)
        machine == IF exits /\ ~outcome.results.exitLost /\ rec \in DOMAIN j.gics
                   THEN StoredAll(recorded, RecOf(j.machine, call).run, j.gics[rec]) ELSE recorded
        gone == call.name = "REC_DESTROY" /\ failed = {}
        outcomes == {outcome} \union IF failed = {} THEN {} ELSE Unordered(j.machine, call, failed)
    IN  [next |-> [j EXCEPT !.machine = machine, !.running = running, !.places = places, !.gics = gics,
                            !.registers = IF gone THEN Drop(@, rec) ELSE @,
                            !.initial = IF failed = {} THEN DigestsAfter(@, j.machine, call, outcome.next) ELSE @,
                            !.wipes = IF failed = {} THEN WipesAfter(@, j.machine, call, outcome.results) ELSE @],
         task |-> [task EXCEPT !.stage = "done", !.call = call, !.claims = commit.claims, !.failed = failed,
                               !.allowed = {WithInitialDigest(j, call, outcome, WithKeptRegisters(j, call, outcome.results, a)) :
                                                a \in UNION {Observable(j.machine, call, task.args, o) : o \in outcomes}},
                               !.outranked = IF failed = {} THEN {} ELSE Outranked(j.machine, call, failed)]]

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
                call \in {each \in CallsOf(j.machine, task) : AreAllowed(AllowancesOf(each))}}
            \union When(IsBeingUndelegated(j, task.call),
                        Keeping(j, Committed(stillDelegated, cpu, task, task.call).task))
            \* TF-RMM marks a REC as running before it reads the run page.
            \union (IF task.call.name = "REC_ENTER" /\ IsMemory(task.call.buffer)
                    THEN {Claiming(c) : c \in EarlyClaims(j, cpu, task)} ELSE {})
      [] task.stage = "fetched" -> {Committing(task.call)} \union {Claiming(c) : c \in EarlyClaims(j, cpu, task)}
      [] task.stage = "done" -> {Claiming(c) : c \in LateReleases(j, cpu, task)}

(* Tasks that share nothing commute, so those that are unrelated to the one that *)
(* the log now answers can wait. A granule that an object has may be freed by a  *)
(* call that does not name it, and a Realm's access may reach any.               *)
Everything == -2
TheVmids == -3

\* @type: ($judged, $task) => Set(Int);
Footprint(j, task) ==
    LET m == j.machine
        name == task.call.name
        named == NamedBy(task)
        unread == task.stage = "issued" /\ name \in {"REALM_CREATE", "REC_CREATE"}
        recs == {m.recs[g] : g \in named \intersect DOMAIN m.recs}
    IN  named \union (({rec.rd : rec \in recs} \union {rec.run : rec \in recs}) \ {NoGranule})
        \union When(name \in {"REALM_CREATE", "REALM_DESTROY"}, TheVmids)
        \union When(unread \/ name \in {"REALM_READ", "REALM_WRITE"}
                    \/ \E g \in named : StateOf(m, g) \in {"DATA", "RTT", "REC_AUX"}, Everything)

\* @type: ($judged, Int) => Set(Int);
Related(j, cpu) ==
    LET prints == TLCEval([c \in DOMAIN j.tasks |-> Footprint(j, j.tasks[c])])
        Grown(cpus) ==
            LET shared == UNION {prints[c] : c \in cpus}
            IN  cpus \union {c \in DOMAIN prints : prints[c] \intersect shared # {}}
        near == Grown(Grown(Grown({cpu})))
    IN  IF Everything \in UNION Values(prints) \/ Grown(near) # near THEN DOMAIN j.tasks ELSE near
=============================================================================
