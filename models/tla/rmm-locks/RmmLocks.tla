------------------------------- MODULE RmmLocks -------------------------------
(* The commands of `rmm` on several CPUs. Taking a lock and copying its        *)
(* granule is one step, and writing back and unlocking is a later one.         *)
(* An argument is chosen at the step that first uses it, which allows the same *)
(* behaviours as choosing it at the call, in far fewer states.                 *)
EXTENDS RmmState, Locking

CONSTANT
    \* @type: Set(Str);
    Cpus

VARIABLES
    \* @type: Str -> $task;
    tasks,
    \* History: whether a command has ever ended in a way that `rmm` does not allow.
    \* @type: Bool;
    unexplained

vars == <<machine, script, promises, tasks, unexplained>>

Init == StateInit /\ tasks = Empty /\ unexplained = FALSE

\* @type: $task => Bool;
CanProceed(task) == \A other \in Values(tasks) : Wanted(task) \intersect other.held = {}

\* @type: (Str, $task, Str, Set(Int)) => Bool;
Did(cpu, task, action, granules) ==
    Announce([action |-> action, cpu |-> cpu,
              args |-> [command |-> task.call.name, granules |-> granules,
                        call |-> Given([task.call EXCEPT !.name = ""], NoCall),
                        holds |-> IF cpu \in DOMAIN tasks' THEN tasks'[cpu].held ELSE {}]])

\* @type: (Str, $task, $machine) => Bool;
Proceed(cpu, task, next) ==
    /\ tasks' = Put(tasks, cpu, task)
    /\ Apply(NoCall, Done(NoResults, next))
    /\ UNCHANGED unexplained

(* Whether `rmm`, at this very step, gives this outcome. That is stronger than  *)
(* some serial order existing. A granule named both as a REC and as auxiliary  *)
(* shows here as a wrong state, and in `rmm` as an alias.                      *)
\* @type: ($task, $outcome) => Bool;
IsAllowed(task, outcome) ==
    LET allowed == Commit(machine, task.claims, task.call).outcome IN
    /\ (outcome.failed = {}) <=> (allowed.failed = {})
    /\ \A failure \in outcome.failed \ allowed.failed :
          failure.status = "ERROR_INPUT" /\ "aux_alias" \in FailedNames(allowed)
    /\ outcome.results = allowed.results
    /\ outcome.next = allowed.next

\* The result is fixed. Locks are dropped, but a destroy command keeps its own while it frees granules.
\* @type: (Str, $task, $outcome, $claims) => Bool;
Conclude(cpu, task, outcome, claims) ==
    /\ tasks' = IF claims = NoClaims THEN Drop(tasks, cpu)
                ELSE Put(tasks, cpu, [NewTask(Named(task.call.name), "releasing") EXCEPT
                         !.claims = claims,
                         !.held = IF outcome.failed = {} /\ claims.granules # <<>>
                                  THEN task.held \ Items(claims.granules) ELSE {}])
    /\ Apply(task.call, outcome)
    /\ unexplained' = (unexplained \/ ~IsAllowed(task, outcome))
    /\ Announce([Label(task.call, outcome) EXCEPT !.cpu = cpu])

\* @type: (Str, $task, Set($failure), $results) => Bool;
Refuse(cpu, task, failed, results) == Conclude(cpu, task, Refused(machine, failed, results), task.claims)

\* @type: $task => { outcome: $outcome, claims: $claims };
Decision(task) == Commit(AsKnownTo(task, machine), task.claims, task.call)

-------------------------------------------------------------------------------
\* Arguments, in the order in which they are chosen

Fetchers == {"REALM_CREATE", "REC_CREATE", "REC_ENTER"}

\* @type: $call => Set($call);
WithParameters(call) ==
    CASE call.name = "REALM_CREATE" -> {[call EXCEPT !.realmParams = p] : p \in RealmParams}
      [] call.name = "REC_CREATE" -> {[call EXCEPT !.recParams = p] : p \in WithAux(Pas)}
      [] call.name = "REC_ENTER" -> {WithEntryFlags(call, flags) : flags \in EntryFlags}

\* @type: $call => Set($call);
WithGranules(call) ==
    LET name == KindOf(call) IN
    CASE name \in {"GRANULE_DELEGATE", "GRANULE_UNDELEGATE"} -> {[call EXCEPT !.granule = g] : g \in Pas}
      [] name \in {"REC_DESTROY", "REC_ENTER"} -> {[call EXCEPT !.rec = g] : g \in Pas}
      [] name = "REALM_CREATE" ->
            {[call EXCEPT !.rd = rd, !.realmParams = [@ EXCEPT !.root = g]] : rd \in Pas, g \in Pas}
      [] name \in {"REC_CREATE", "RTT_SET_RIPAS"} ->
            {[call EXCEPT !.rd = rd, !.rec = g] : rd \in Pas, g \in Pas}
      [] name = "PSCI_COMPLETE" -> {[call EXCEPT !.rec = g, !.target = target] : g \in Pas, target \in Pas}
      [] name = "DATA_CREATE" ->
            {[call EXCEPT !.rd = rd, !.granule = g, !.flags = 1, !.fetched = TRUE] : rd \in Pas, g \in Pas}
      [] name \in {"RTT_CREATE", "DATA_CREATE_UNKNOWN"} ->
            {[call EXCEPT !.rd = rd, !.granule = g] : rd \in Pas, g \in Pas}
      [] OTHER -> {[call EXCEPT !.rd = rd] : rd \in Pas}

\* DATA_CREATE copies its source last, under its locks.
\* @type: $call => Set($call);
WithSource(call) ==
    IF KindOf(call) = "DATA_CREATE" THEN {[call EXCEPT !.buffer = src, !.fetched = FALSE] : src \in Pas}
    ELSE {call}

-------------------------------------------------------------------------------
\* Steps

\* `rmm` does not look again at a buffer that is fetched, so the read itself is held to what it allows.
\* @type: (Str, $call) => Bool;
Fetch(cpu, call) ==
    IF BufferFailures(machine, call) # {}
    THEN Refuse(cpu, NewTask(call, "claiming"), BufferFailures(machine, call), NoResults)
    ELSE \E read \in WithParameters([call EXCEPT !.fetched = TRUE]) :
            /\ tasks' = Put(tasks, cpu, NewTask(read, "claiming"))
            /\ Apply(NoCall, Done(NoResults, machine))
            /\ unexplained' = (unexplained \/ BufferFailures(machine, call) # {})
            /\ Did(cpu, NewTask(read, "claiming"), "FETCH", {call.buffer.granule})

\* @type: (Str, $task, Set($failure), $claimed) => Bool;
Claim(cpu, task, failed, claimed) ==
    IF failed # {} THEN Refuse(cpu, task, failed, NoResults)
    ELSE /\ Proceed(cpu, [task EXCEPT !.claims = claimed.claims], claimed.next)
         /\ Did(cpu, task, "CLAIM", Items(claimed.claims.granules) \ Items(task.claims.granules))

\* With all arguments locked, every condition that needs no further granule is checked.
\* @type: (Str, $task, Int) => Bool;
CheckArguments(cpu, task, g) ==
    \E outcome \in {Decision(task).outcome} :
        \E failed \in {{failure \in outcome.failed :
                           /\ failure.status # "ERROR_RTT"
                           /\ failure.name = "data_state" => task.call.granule.granule \in task.seen}} :
            IF failed # {} THEN Refuse(cpu, task, failed, outcome.results)
            ELSE Proceed(cpu, [task EXCEPT !.stage = "walking"], machine) /\ Did(cpu, task, "LOCK", {g})

\* Lock order, rule 2: a granule in the wrong state ends the command at once.
\* @type: (Str, $task) => Bool;
LockArgument(cpu, before) ==
    \E argument \in {NextArgument(before)} :
        LET g == argument.granule
            wrong == StateOf(machine, g) # argument.state
            kept == argument.state # "DELEGATED" \/ On("keep_new_granule_locked")
        IN
        \E task \in {[Copied(before, machine, g) EXCEPT !.todo = @ \ {argument},
                                                        !.held = @ \union When(kept, g)]} :
            IF wrong /\ On("check_each_lock_at_once")
            THEN Refuse(cpu, task, Input(TRUE, argument.condition),
                        IF task.todo = {} THEN Decision(task).outcome.results ELSE NoResults)
            ELSE IF task.todo # {} THEN Proceed(cpu, task, machine) /\ Did(cpu, task, "LOCK", {g})
            ELSE \E call \in WithAddresses(task.call) : CheckArguments(cpu, [task EXCEPT !.call = call], g)

\* @type: $call => Bool;
FirstLockRefuses(call) ==
    \E first \in {FirstOf(Arguments(call))} : StateOf(machine, first.granule) # first.state

(* The calls that their first lock refuses all lead to one state, so one can stand   *)
(* for all if `rmm` is asked about the others elsewhere. It is, when the other calls *)
(* under way have claimed nothing: without those, the same machine is reached.       *)
\* @type: (Str, $task) => Set($call);
DistinctCalls(cpu, task) ==
    LET calls == WithGranules(task.call)
        others == DOMAIN tasks \ {cpu}
        held == UNION {tasks[other].held : other \in others}
        refused == {call \in calls : FirstLockRefuses(call)}
        \* @type: $call => Bool;
        IsFree(call) == FirstOf(Arguments(call)).granule \notin held
    IN  IF /\ others # {} /\ \A other \in others : tasks[other].claims = NoClaims
           /\ On("check_each_lock_at_once")
           /\ \E call \in refused : IsFree(call)
        THEN (calls \ refused) \union {CHOOSE call \in refused : IsFree(call)}
        ELSE calls

\* A call that waits for its first lock holds none, which is the same as being issued later.
\* @type: (Str, $task) => Bool;
LockFirstArgument(cpu, before) ==
    \E call \in DistinctCalls(cpu, before) :
        \E task \in {[before EXCEPT !.call = call, !.stage = "arguments", !.todo = Arguments(call)]} :
            CanProceed(task) /\ LockArgument(cpu, task)

\* Lock order, rule 4: hand over hand. Most commands drop the RD once they hold the root.
\* @type: (Str, $task, Int) => Bool;
LockTable(cpu, task, g) ==
    LET copied == Copied(task, machine, g)
        dropped == DOMAIN task.copies.tables \union When(~KeepsRd(task.call), task.call.rd.granule)
        kept == On("hand_over_hand") \/ NextTable(copied) = {}
    IN  /\ Proceed(cpu, [copied EXCEPT !.held = (@ \ dropped) \union When(kept, g)], machine)
        /\ Did(cpu, task, "LOCK", {g})

\* @type: (Str, $task, Int) => Bool;
LockDoomed(cpu, task, g) ==
    /\ Proceed(cpu, [Copied(task, machine, g) EXCEPT !.held = @ \union Wanted(task)], machine)
    /\ Did(cpu, task, "LOCK", {g})

\* @type: (Str, $task) => Bool;
WriteBack(cpu, before) ==
    \E call \in WithSource(before.call) : \E task \in {[before EXCEPT !.call = call]} :
        \E decision \in {Decision(task)} :
            \E outcome \in {[decision.outcome EXCEPT !.next = WrittenBack(machine, AsKnownTo(task, machine), @)]} :
                Conclude(cpu, task, outcome, decision.claims)

\* @type: (Str, $task) => Bool;
WalkOn(cpu, task) ==
    IF NextTable(task) # {} THEN \E g \in NextTable(task) : LockTable(cpu, task, g)
    ELSE IF NextDoomed(task) # {} THEN \E g \in NextDoomed(task) : LockDoomed(cpu, task, g)
    ELSE WriteBack(cpu, task)

\* @type: (Str, $task) => Bool;
Release(cpu, task) ==
    \E released \in {Released(machine, task.claims)} :
        /\ tasks' = IF released.claims = NoClaims THEN Drop(tasks, cpu)
                    ELSE Put(tasks, cpu, [task EXCEPT !.claims = released.claims,
                                                      !.held = IF released.claims.granules = <<>> THEN {} ELSE @])
        /\ Apply(NoCall, Done(NoResults, released.next))
        /\ UNCHANGED unexplained
        /\ Did(cpu, task, "RELEASE", NextReleased(task.claims))

\* @type: (Str, $task) => Bool;
Step(cpu, task) ==
    LET vmid == task.call.realmParams.vmid IN
    CASE task.stage = "claiming" ->
            IF task.call.name = "REALM_CREATE" /\ task.claims = NoClaims
            THEN Claim(cpu, task, VmidFailures(machine, vmid), VmidClaimed(machine, task.claims, vmid))
            ELSE IF AuxToClaim(task) = {} THEN LockFirstArgument(cpu, task)
            ELSE \E g \in AuxToClaim(task) :
                    Claim(cpu, task, AuxFailures(machine, Pa(g)), AuxClaimed(machine, task.claims, <<g>>))
      [] task.stage = "arguments" -> LockArgument(cpu, task)
      [] task.stage = "walking" -> WalkOn(cpu, task)
      [] task.stage = "releasing" -> Release(cpu, task)

\* What needs no lock is one step of `rmm`.
\* @type: $call => Bool;
LockFree(call) ==
    \E outcome \in {Outcome(machine, call)} :
        /\ Apply(call, outcome)
        /\ UNCHANGED <<tasks, unexplained>>
        /\ Announce(Label(call, outcome))

\* A running REC belongs to its CPU, which reads it without a lock.
\* @type: (Str, $call) => Bool;
BeginRealmCall(cpu, call) ==
    LET task == Copied(NewTask(call, "walking"), machine, call.rec.granule)
        rd == [position |-> 1, granule |-> RecOf(machine, call).rd, state |-> "RD", condition |-> "rd_state"]
    IN  \E first \in {IF call.name \in RdLockers THEN [task EXCEPT !.stage = "arguments", !.todo = {rd}] ELSE task} :
            CanProceed(first) /\ IF call.name \in RdLockers THEN LockArgument(cpu, first) ELSE WalkOn(cpu, first)

\* The running RECs that are not in the middle of a call.
InRealm == RunningRecs(machine) \ {task.call.rec.granule : task \in {t \in Values(tasks) : t.call.name \in RealmNames}}

\* @type: Str => Bool;
BeginOutsideRmi(name) ==
    IF name \in OutsideNames THEN \E call \in OutsideCalls(name) : LockFree(call)
    ELSE \E rec \in InRealm : \E call \in RealmCalls(name, rec) :
            IF name \notin RealmWalkers \union RdLockers THEN LockFree(call)
            ELSE \E cpu \in Cpus \ DOMAIN tasks : BeginRealmCall(cpu, call)

\* @type: Str => Bool;
BeginNamed(name) ==
    IF name \in OutsideNames \union RealmNames THEN BeginOutsideRmi(name)
    ELSE \E cpu \in Cpus \ DOMAIN tasks :
            IF name \in Fetchers THEN \E buffer \in Pas : Fetch(cpu, [Named(name) EXCEPT !.buffer = buffer])
            ELSE LockFirstArgument(cpu, NewTask(Named(name), "arguments"))

Begin == script = <<>> /\ UNCHANGED script /\ \E name \in Issued : BeginNamed(name)

Continue ==
    \/ /\ script # <<>> /\ UNCHANGED <<tasks, unexplained>>
       /\ \E outcome \in {Outcome(machine, Head(script))} : Scripted(Head(script), outcome)
    \/ UNCHANGED script /\ \E cpu \in DOMAIN tasks : CanProceed(tasks[cpu]) /\ Step(cpu, tasks[cpu])

Next == Begin \/ Continue
=============================================================================
