------------------------------- MODULE Rmm2Locks ------------------------------
(* The commands of `rmm2` on several CPUs, with the locks and the order of `rmm-locks`.    *)
(* A call on a handle first locks that, and copies its operation. All else in `rmm`, such  *)
(* as the marks on what operations hold, is atomic, and read afresh at each step.          *)
EXTENDS RmmLocks, Rmm2State

VARIABLE
    \* For each CPU in a call on a handle: that call, and its copy of the operation.
    \* @type: Str -> { call: $call, operation: $operation };
    resumed

vars2 == <<vars, rmm, resumed>>

Init2 == Init /\ rmm = Inactive /\ resumed = Empty

\* Locks are numbered as granules are, and those of handles lie below any.
\* @type: Str => Int;
LockOf(handle) == -10 - CHOOSE n \in DOMAIN HandleNames : HandleNames[n] = handle

\* @type: Str => Set(Int);
HeldByOthers(cpu) == UNION {tasks[other].held : other \in DOMAIN tasks \ {cpu}}

-------------------------------------------------------------------------------
\* Arguments, in the order in which they are chosen, after the granules

\* @type: $call => $call;
WithForm(call) ==
    CASE call.name \in Delegations -> [call EXCEPT !.ipa = Page(0), !.top = Page(1)]
      [] call.name \in Maps -> [call EXCEPT !.flags = OneDescriptor]
      [] call.name \in Unmaps -> [call EXCEPT !.flags = NoAddresses]
      [] call.name = "REALM_CREATE" -> [call EXCEPT !.flags = 0]
      [] OTHER -> call

\* @type: $call => Set($call);
WithSizes(call) ==
    CASE call.name = "RTT_DATA_MAP" -> {[call EXCEPT !.size = size] : size \in RunLengths}
      [] call.name = "RTT_UNPROT_MAP" -> {each \in Moves2(machine, rmm, call.name) : each.rd = call.rd}
      [] OTHER -> {call}

-------------------------------------------------------------------------------
\* What a CPU decides on

(* REALM_TERMINATE and REC_ENTER share no lock. They meet in a word of the RD that has its  *)
(* state and counts its running RECs, which each tests and changes in one compare-and-swap. *)
(* Without that, each has only what it read with its first lock.                            *)
\* @type: $task => $task;
WithRunWordRead(task) ==
    CASE task.call.name = "REALM_TERMINATE" /\ ~On("terminate_in_one_step") ->
            [task EXCEPT !.copies = [@ EXCEPT !.recs = machine.recs]]
      [] task.call.name = "REC_ENTER" /\ ~On("enter_in_one_step") ->
            [task EXCEPT !.copies = [@ EXCEPT !.realms = machine.realms]]
      [] OTHER -> task

\* @type: $task => $machine;
Known(task) ==
    LET known == AsKnownTo(task, machine) IN
    CASE task.call.name = "REALM_TERMINATE" /\ On("terminate_in_one_step") -> [known EXCEPT !.recs = machine.recs]
      [] task.call.name = "REC_ENTER" /\ ~On("enter_in_one_step") -> [known EXCEPT !.realms = task.copies.realms]
      [] OTHER -> known

\* @type: Str => $rmm;
RmmKnownTo(cpu) ==
    IF cpu \in DOMAIN resumed THEN WithOperation(rmm, HandleOf(resumed[cpu].call), resumed[cpu].operation) ELSE rmm

\* @type: (Str, $task, $call) => $attempt;
Decision2(cpu, task, call) ==
    LET known == Known(task)
        attempt == Answered2(known, RmmKnownTo(cpu), call)
    IN  [attempt EXCEPT !.outcome = [@ EXCEPT !.next = WrittenBack(machine, known, @)]]

\* @type: (Str, $task) => $call;
CallOn(cpu, task) == IF cpu \in DOMAIN resumed THEN resumed[cpu].call ELSE task.call

\* The calls that a task may turn out to be: the rest of its arguments, and the firmware's choices.
\* @type: (Str, $task) => Set($call);
Endings(cpu, task) ==
    LET call == CallOn(cpu, task)
        known == Known(task)
        calls == CASE call.name = "OP_CONTINUE" -> {[call EXCEPT !.latitude = latitude] : latitude \in {"", "continue"}}
                   [] call.name \in {"OP_MEM_DONATE", "OP_MEM_RECLAIM"} -> {WithList(call, pa) : pa \in Pas}
                   [] call.name \in Unmaps -> {call} \union {WithList([call EXCEPT !.flags = AddressList], pa) : pa \in Pas}
                   [] OTHER -> WithSource(call)
    IN  {each \in UNION {WithLongForms(known, rmm, complete) : complete \in calls} : IsChoice(known, RmmKnownTo(cpu), each)}

-------------------------------------------------------------------------------
\* How a call ends

\* @type: Set($failure) => Set(Str);
Statuses(failed) == {ToString(<<failure.status, failure.index>>) : failure \in failed}

\* Whether `rmm2`, at this very step, gives this answer. A caller sees statuses, and not conditions.
\* @type: ($call, $attempt) => Bool;
IsAllowed2(call, attempt) ==
    LET allowed == Answered2(machine, rmm, call) IN
    /\ (attempt.outcome.failed = {}) <=> (allowed.outcome.failed = {})
    /\ Statuses(attempt.outcome.failed) \subseteq Statuses(allowed.outcome.failed)
    /\ attempt.outcome.failed = {} => IsChoice(machine, rmm, call) /\ attempt.effect = allowed.effect
    /\ attempt.outcome.results = allowed.outcome.results
    /\ attempt.outcome.next = allowed.outcome.next
    /\ attempt.rmm = allowed.rmm

\* @type: (Str, $call, $attempt, Bool) => Bool;
Ended(cpu, call, attempt, isAllowed) ==
    /\ tasks' = Drop(tasks, cpu) /\ resumed' = Drop(resumed, cpu)
    /\ rmm' = attempt.rmm
    /\ Apply(attempt.effect, attempt.outcome)
    /\ unexplained' = (unexplained \/ ~isAllowed)
    /\ Announce([Label2(RmmKnownTo(cpu), call, attempt) EXCEPT !.cpu = cpu])

\* @type: ($call, Set($failure), $results) => $attempt;
Refusal(call, failed, results) == Attempted(call, Refused(machine, failed, results), rmm)

\* A map that has no range yet must be refused so for every one. Only a Realm gives a range a meaning.
\* @type: (Str, $call, Set($failure), $results) => Bool;
Refuse2(cpu, call, failed, results) ==
    LET isOpen == call.name \in Maps /\ call.ipa = NoIpa /\ Is(machine, call.rd, "RD") IN
    \E refusal \in {Refusal(call, failed, results)} :
        Ended(cpu, call, refusal, \A each \in IF isOpen THEN UNION {WithRanges(sized) : sized \in WithSizes(call)} ELSE {call} :
                                     IsAllowed2(each, refusal))

\* @type: (Str, $task) => Bool;
WriteBack2(cpu, task) ==
    \E call \in Endings(cpu, task) : \E attempt \in {Decision2(cpu, task, call)} :
        Ended(cpu, call, attempt, IsAllowed2(call, attempt))

(* The rest of a block comes after the tables, against the order, so a map only tries those *)
(* locks. If another CPU has one, it answers BUSY, and the Host calls again (B4.3.5).       *)
\* @type: (Str, $task) => Bool;
TryRestAndWriteBack(cpu, task) ==
    \E rest \in {IF task.call.name = "RTT_DATA_MAP" THEN BlockToMap(task) \ task.seen ELSE {}} :
        IF rest \intersect HeldByOthers(cpu) = {}
        THEN WriteBack2(cpu, [task EXCEPT !.copies = [@ EXCEPT !.states = DropAll(machine.states, DOMAIN machine.states \ rest) @@ @]])
        ELSE Ended(cpu, CallOn(cpu, task), Refusal(task.call, Fails(TRUE, "contended", "BUSY", 0), NoResults), TRUE)

-------------------------------------------------------------------------------
\* Locking

\* @type: (Str, $task, Int) => Bool;
Locked2(cpu, task, g) == UNCHANGED <<rmm, resumed>> /\ Proceed(cpu, task, machine) /\ Did(cpu, task, "LOCK", {g})

\* These have a meaning only once the walk has ended.
\* @type: $failure => Bool;
NeedsWalk(failure) ==
    \/ failure.status \in {"ERROR_RTT", "BLOCKED"}
    \/ failure.name \in {"oaddr_size", "oaddr_align", "trk_untracked", "gran_state"}

\* With all arguments locked, a new command has its addresses, and checks what needs no further granule.
\* @type: (Str, $task, Int) => Bool;
CheckArguments2(cpu, before, g) ==
    \E sized \in WithSizes(before.call) : \E call \in WithRanges(sized) :
        \E task \in {[before EXCEPT !.call = call, !.stage = "walking"]} :
            \E outcome \in {Attempt2(Known(task), rmm, call).outcome} :
                \E failed \in {{failure \in outcome.failed : ~NeedsWalk(failure)}} :
                    IF failed # {} THEN Refuse2(cpu, call, failed, outcome.results) ELSE Locked2(cpu, task, g)

\* A granule in the wrong state, or one that another operation holds, ends the call at once.
\* @type: (Str, $task) => Bool;
LockArgument2(cpu, before) ==
    \E argument \in {NextArgument(before)} :
        LET g == argument.granule
            isResumed == cpu \in DOMAIN resumed
            isOwn == isResumed /\ g \in resumed[cpu].operation.takes
            others == IF isResumed THEN HoldingNothing(RmmKnownTo(cpu), HandleOf(resumed[cpu].call)) ELSE rmm
        IN
        \E failed \in {Then(Blocked(others, {g}), Input(StateOf(machine, g) # argument.state /\ ~isOwn, argument.condition))} :
        \E task \in {WithRunWordRead([Copied(before, machine, g) EXCEPT !.todo = @ \ {argument}, !.held = @ \union {g}])} :
            IF failed # {} /\ On("check_each_lock_at_once")
            THEN IF isResumed THEN WriteBack2(cpu, task)
                 ELSE Refuse2(cpu, task.call, failed,
                              IF task.todo = {} THEN Attempt2(Known(task), rmm, task.call).outcome.results ELSE NoResults)
            ELSE IF task.todo # {} THEN Locked2(cpu, task, g)
            ELSE IF isResumed THEN Locked2(cpu, [task EXCEPT !.stage = "walking"], g)
            ELSE CheckArguments2(cpu, task, g)

\* A task that has no granules yet takes each choice of them. It waits for its first lock as if it were issued later.
\* @type: (Str, $task) => Bool;
LockNextArgument(cpu, before) ==
    \E task \in IF before.todo # {} THEN {before}
                ELSE {[before EXCEPT !.call = WithForm(call), !.stage = "arguments", !.todo = Arguments(call)] :
                         call \in DistinctCalls(cpu, before)} :
        CanProceed(task) /\ LockArgument2(cpu, task)

\* @type: (Str, $call) => Bool;
Fetch2(cpu, call) ==
    IF BufferFailures(machine, call) # {} THEN Refuse2(cpu, call, BufferFailures(machine, call), NoResults)
    ELSE UNCHANGED <<rmm, resumed>> /\ Fetch(cpu, call)

Resumable ==
    RangeNames \union Destroyers \union {"REALM_CREATE", "REC_CREATE", "REALM_TERMINATE", "RTT_CREATE", "RTT_DESTROY", "RTT_FOLD",
                                         "RTT_INIT_RIPAS", "RTT_SET_RIPAS", "RTT_DATA_MAP_INIT"}

\* An operation's command, by the name that the Host has called.
\* @type: ($operation, Str) => $call;
CommandOf(operation, handle) ==
    [OnHandle(operation.call, handle) EXCEPT !.name = CHOOSE name \in Resumable : AsIn1(Named(name)).name = operation.call.name]

\* Handles come before all granules in the order. OP_CONTINUE goes on as the operation's own command.
\* @type: (Str, $call) => Bool;
LockHandle(cpu, call) ==
    LET operation == rmm.operations[HandleOf(call)]
        lock == LockOf(HandleOf(call))
        performs == call.name = "OP_CONTINUE" /\ operation.stage = "begun"
        \* @type: Str => Set($argument);
        Loan(state) == {[position |-> 1, granule |-> call.granule.granule, state |-> state, condition |-> "mem_state"]}
        todo == CASE performs -> Arguments(operation.call)
                  [] call.name = "OP_MEM_DONATE" -> Loan(IF operation.demand.delegated THEN "DELEGATED" ELSE "UNDELEGATED")
                  [] call.name = "OP_MEM_RECLAIM" -> Loan("INTERNAL")
                  [] OTHER -> {}
        task == [NewTask(IF performs THEN CommandOf(operation, HandleOf(call)) ELSE call, IF todo = {} THEN "walking" ELSE "arguments")
                    EXCEPT !.todo = todo, !.held = When(On("lock_handle"), lock)]
    IN  /\ lock \notin HeldByOthers(cpu)
        /\ resumed' = Put(resumed, cpu, [call |-> call, operation |-> operation]) /\ UNCHANGED rmm
        /\ Proceed(cpu, task, machine) /\ Did(cpu, [task EXCEPT !.call = call], "LOCK", {lock})

\* One that is out of turn is refused under that lock alone, as in `rmm2`.
\* @type: Str => Set($call);
HandleCalls(name) ==
    LET call == Named(name)
        \* @type: Str => Set($call);
        OfOperation(handle) ==
            LET demand == rmm.operations[handle].demand
                on == OnHandle(call, handle)
            IN  CASE name = "OP_CONTINUE" -> When(demand.due = "continue", on)
                  [] name = "OP_CANCEL" -> {on}
                  [] name = "OP_MEM_DONATE" ->
                        IF demand.due = "donate" THEN {[on EXCEPT !.granule = pa, !.size = 1, !.flags = 0] : pa \in Pas} ELSE {}
                  [] name = "OP_MEM_RECLAIM" ->
                        IF demand.due = "reclaim" THEN {[on EXCEPT !.granule = Pa(g)] : g \in LentTo(rmm, handle)} ELSE {}
    IN  UNION {OfOperation(handle) : handle \in DOMAIN rmm.operations}

-------------------------------------------------------------------------------

\* @type: (Str, $task) => Bool;
Step2(cpu, task) ==
    IF task.stage # "walking" THEN LockNextArgument(cpu, task)
    ELSE IF NextTable(task) # {} \/ NextDoomed(task) # {} THEN UNCHANGED <<rmm, resumed>> /\ WalkOn(cpu, task)
    ELSE TryRestAndWriteBack(cpu, task)

\* What Realms, the Secure world and the Host's own stores do is as in 1.0.
\* @type: Str => Bool;
BeginNamed2(name) ==
    IF name \in RealmNames \union OutsideNames THEN UNCHANGED <<rmm, resumed>> /\ BeginOutsideRmi(name)
    ELSE \E cpu \in Cpus \ DOMAIN tasks :
            IF name \in OperationNames THEN \E call \in HandleCalls(name) : LockHandle(cpu, call)
            ELSE IF name \in Fetchers THEN \E buffer \in Pas : Fetch2(cpu, [Named(name) EXCEPT !.buffer = buffer])
            ELSE LockNextArgument(cpu, NewTask(Named(name), "arguments"))

\* @type: $call => Bool;
Scripted2(call) ==
    \E attempt \in {Answered2(machine, rmm, call)} :
        /\ Assert(attempt.outcome.failed = {}, "A set-up call was refused")
        /\ script' = Tail(script) /\ UNCHANGED <<tasks, resumed, unexplained>>
        /\ rmm' = attempt.rmm /\ Apply(attempt.effect, attempt.outcome)
        /\ Announce([Label2(rmm, call, attempt) EXCEPT !.setup = TRUE])
===============================================================================
