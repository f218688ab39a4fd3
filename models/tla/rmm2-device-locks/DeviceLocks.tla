------------------------------ MODULE DeviceLocks -----------------------------
(* The commands of `rmm2-devices` on several CPUs. Taking a lock and copying what it protects *)
(* is one step, and writing back and unlocking is a later one. Every command ends at once.    *)
EXTENDS RmmLocks, Rmm2State, DeviceLockMoves

\* The promises of `rmm` are not kept: a call that `rmm2-devices` allows keeps that model's invariants.
DeviceLocksInit == machine = DeviceBoot /\ rmm = Inactive /\ script \in Scripts /\ promises = Empty /\ tasks = Empty /\ unexplained = FALSE

\* @type: ($equipped, $deviceCall) => $outcome;
InOneStep(m, call) == DeviceAttempt(m, rmm, call).outcome

\* @type: ($deviceCall, $outcome) => $label;
LabelWithDevice(call, outcome) ==
    LET args == [call EXCEPT !.name = ""] IN
    [Label(NoCall, outcome) EXCEPT !.action = call.name,
                                   !.args = Given(IF ArgumentsOf(call) = NoArguments THEN Bare(args) ELSE [args EXCEPT !.device = Given(@, NoArguments)], Bare(NoCall))]

-------------------------------------------------------------------------------
\* How a call ends

(* Whether `rmm2-devices`, at this very step, gives this answer. A caller sees statuses, and not *)
(* conditions. A REC_ENTER may refuse a VDEV that has been replaced by its like, "with care".    *)
\* @type: ($deviceCall, $outcome) => Bool;
IsSequential(call, outcome) ==
    LET \* @type: Set($failure) => Set(<<Str, Int>>);
        Seen(failed) == {<<failure.status, failure.index>> : failure \in failed}
    IN  \E latitude \in {""} \union When(call.name = "REC_ENTER", "with care") :
            \E allowed \in {InOneStep(machine, [call EXCEPT !.latitude = latitude])} :
                /\ (outcome.failed = {}) <=> (allowed.failed = {})
                /\ Seen(outcome.failed) \subseteq Seen(allowed.failed)
                /\ outcome.results = allowed.results
                /\ outcome.next = allowed.next

\* If the end is not allowed, its label also has what the call would have come to `alone`.
\* @type: (Str, $deviceCall, $outcome, Bool) => Bool;
EndCall(cpu, call, outcome, isAllowed) ==
    /\ tasks' = Drop(tasks, cpu) /\ machine' = outcome.next /\ UNCHANGED promises
    /\ unexplained' = (unexplained \/ ~isAllowed)
    /\ LET label == [LabelWithDevice(call, outcome) EXCEPT !.cpu = cpu] IN
       Announce(IF isAllowed THEN label ELSE AsRecord([alone |-> LabelWithDevice(call, InOneStep(machine, call))] @@ label))

\* @type: (Str, $deviceTask) => Bool;
DecideAndWriteBack(cpu, task) ==
    \E known \in {WithDevicesKnownTo(task, machine)} : \E call \in WithRest(known, task.call) :
        \E decided \in {InOneStep(known, call)} :
            \E outcome \in {[decided EXCEPT !.next = IF decided.failed # {} THEN machine ELSE WithDevicesWrittenBack(machine, known, @)]} :
                EndCall(cpu, call, outcome, IsSequential(call, outcome))

\* The call must be refused so whatever its further arguments are.
\* @type: (Str, $deviceTask, Set($argument)) => Bool;
RefuseArguments(cpu, task, wrong) ==
    \E calls \in {UNION {WithRest(machine, placed) : placed \in WithPlaces(task.call)}} : \E call \in {CHOOSE each \in calls : TRUE} :
        \E refusal \in {Refused(machine, UNION {Input(TRUE, argument.condition) : argument \in wrong},
                                IF task.call.name = "RTT_DESTROY" THEN InOneStep(WithDevicesKnownTo(task, machine), call).results ELSE NoResults)} :
            EndCall(cpu, call, refusal, \A each \in calls : IsSequential(each, refusal))

\* As in `rmm2-locks`, a map only tries the locks of the rest of a block, and answers BUSY if one is taken.
\* @type: (Str, $deviceTask) => Bool;
Finish(cpu, task) ==
    \E rest \in {IF task.call.name = "RTT_DEV_MAP" THEN BlockToMap(task) \ task.seen ELSE {}} :
        IF \A other \in Values(tasks) : other.held \intersect rest = {}
        THEN DecideAndWriteBack(cpu, [task EXCEPT !.copies.states = Excerpts(machine.states, rest, LAMBDA state : state) @@ @])
        ELSE EndCall(cpu, task.call, Refused(machine, Fails(TRUE, "contended", "BUSY", 0), NoResults), TRUE)

-------------------------------------------------------------------------------
\* Locking

\* @type: (Str, $deviceTask, Str, Int) => Bool;
GoOn(cpu, task, action, lock) == Proceed(cpu, Planned(task), machine) /\ Did(cpu, task, action, {lock})

(* The Host can name what a command finds by itself, so that has its place among the addresses. *)
(* The command lets go of everything, and locks it all in order. Anything may change meanwhile. *)
\* @type: ($deviceTask, Set($argument), Int -> $deviceRequest) => $deviceTask;
Restarted(task, found, requests) ==
    IF On("relock_in_address_order")
    THEN [NewDeviceTask(task.call, DeviceArguments(task.call) \union found) EXCEPT
             !.passed = {request.vdev : request \in {each \in RequestsServed(requests, task.call) : ~each.outdated}} \intersect task.held]
    ELSE [task EXCEPT !.todo = {argument \in found : argument.granule \notin task.held}]

\* @type: (Str, $deviceTask, Int) => Bool;
AfterLastArgument(cpu, task, g) ==
    \E requests \in {RequestsKnownTo(task, machine)} : \E found \in {Found(task, requests)} :
        IF \E argument \in found : argument.granule \notin task.held
        THEN \E again \in {Restarted(task, found, requests)} : GoOn(cpu, again, IF again.held = {} THEN "RESTART" ELSE "LOCK", g)
        ELSE \E call \in WithPlaces(task.call) : GoOn(cpu, [task EXCEPT !.call = call, !.stage = "planned", !.held = KeptLocks(task)], "LOCK", g)

\* A granule in the wrong state ends the call at once if the Host has named it. One that was found is let go of.
\* @type: (Str, $deviceTask) => Bool;
LockByAddress(cpu, before) ==
    \E argument \in {NextArgument(before)} :
        LET g == argument.granule
            locked == IF argument.condition = "" /\ StateOf(machine, g) # argument.state THEN [before EXCEPT !.gone = @ \union {g}]
                      ELSE [DeviceCopied(before, machine, g) EXCEPT !.held = @ \union {g}]
        IN
        \E task \in {[locked EXCEPT !.todo = @ \ {argument}]} :
            \E wrong \in {{each \in DeviceArguments(task.call) \ task.todo : StateOf(task.copies, each.granule) # each.state}} :
                IF wrong # {} /\ (On("check_each_lock_at_once") \/ task.todo = {}) THEN RefuseArguments(cpu, task, wrong)
                ELSE IF task.todo # {} THEN GoOn(cpu, task, "LOCK", g)
                ELSE AfterLastArgument(cpu, task, g)

\* Hand over hand, from the RD on.
\* @type: (Str, $deviceTask, Int) => Bool;
LockNextTable(cpu, task, g) ==
    GoOn(cpu, [Copied(task, machine, g) EXCEPT !.held = (@ \ ({task.call.rd.granule} \union DOMAIN task.copies.tables)) \union {g}], "LOCK", g)

\* A mapped granule ends the call at once, since another CPU may unmap it.
\* @type: (Str, $deviceTask, Int) => Bool;
Scan(cpu, before, g) ==
    \E task \in {Copied(before, machine, g)} :
        IF StateOf(machine, g) = "DEV" THEN DecideAndWriteBack(cpu, task) ELSE GoOn(cpu, task, "SCAN", g)

\* @type: (Str, $deviceTask, Int) => Bool;
LockLast(cpu, task, lock) ==
    LET isTaken == On("lock_smmu_and_streams") IN
    GoOn(cpu, [DeviceCopied(task, machine, lock) EXCEPT !.held = @ \union When(isTaken, lock)], IF isTaken THEN "LOCK" ELSE "SCAN", lock)

\* @type: (Str, $deviceTask) => Bool;
DeviceStep(cpu, task) ==
    IF task.stage = "arguments" THEN LockByAddress(cpu, task)
    ELSE IF NextDeviceTable(task) # {} THEN \E g \in NextDeviceTable(task) : LockNextTable(cpu, task, g)
    ELSE IF NextBelowTables(task) # {} THEN \E g \in NextBelowTables(task) : GoOn(cpu, [Copied(task, machine, g) EXCEPT !.held = @ \union {g}], "LOCK", g)
    ELSE IF NextToScan(task) # {} THEN \E g \in NextToScan(task) : Scan(cpu, task, g)
    ELSE IF LastLock(task) # {} THEN \E lock \in LastLock(task) : LockLast(cpu, task, lock)
    ELSE Finish(cpu, task)

-------------------------------------------------------------------------------

(* A call that its first lock refuses changes nothing, and no call under way has written yet. *)
(* So it is enough to make it on the same machine with no other under way.                    *)
\* @type: Set($argument) => Bool;
IsCoveredAlone(arguments) ==
    /\ DOMAIN tasks # {} /\ arguments # {} /\ On("check_each_lock_at_once")
    /\ \E first \in {FirstOf(arguments)} : StateOf(machine, first.granule) # first.state

\* A Realm's call only exits, which takes no lock. A Host's waits for its first lock as if it were issued later.
\* @type: Str => Bool;
BeginDeviceCall(name) ==
    IF name \in DeviceRealmNames
    THEN \E rec \in RunningRecs(machine) : \E outcome \in {InOneStep(machine, RealmsRequest(name, rec))} :
            machine' = outcome.next /\ UNCHANGED <<promises, tasks, unexplained>> /\ Announce(LabelWithDevice(RealmsRequest(name, rec), outcome))
    ELSE \E cpu \in When(DOMAIN tasks # Cpus, CHOOSE idle \in Cpus : idle \notin DOMAIN tasks) :
            \E call \in Namings(machine, name) : \E arguments \in {DeviceArguments(call)} :
                /\ ~IsCoveredAlone(arguments)
                /\ \E task \in {Planned(NewDeviceTask(call, arguments))} : CanProceed(task) /\ DeviceStep(cpu, task)

\* @type: $deviceCall => Bool;
DeviceScripted(call) ==
    \E attempt \in {DeviceAttempt(machine, rmm, AsIn1(call))} :
        /\ Assert(attempt.outcome.failed = {}, <<"A set-up call was refused", call.name, attempt.outcome.failed>>)
        /\ script' = Tail(script) /\ rmm' = attempt.rmm /\ machine' = attempt.outcome.next
        /\ UNCHANGED <<tasks, unexplained>>
        /\ Announce([LabelWithDevice(call, attempt.outcome) EXCEPT !.setup = TRUE])
===============================================================================
