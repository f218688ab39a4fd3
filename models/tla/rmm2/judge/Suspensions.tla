------------------------------ MODULE Suspensions -----------------------------
(* The answers of a stateful operation, from the INCOMPLETE that begins it to the OP_CONTINUE *)
(* that ends it.                                                                              *)
EXTENDS Endings

\* @type: ($judged2, Str, $pending) => $judged2;
WithPending(j, handle, pending) == [j EXCEPT !.pending = Put(@, handle, pending)]

\* @type: ($judged2, $attempt) => $judged2;
After(j, attempt) == [j EXCEPT !.machine = attempt.outcome.next, !.rmm = attempt.rmm]

\* @type: ($judged2, Str) => Str;
StageOf(j, handle) == j.rmm.operations[handle].stage

\* With what the command finds now, at one of the operation's own calls.
\* @type: ($judged2, Str) => $judged2;
Refreshed(j, handle) ==
    LET pending == j.pending[handle]
        task == pending.task
        courses == pending.courses \union CoursesOf(j, task)
        \* @type: $course => $task;
        Now(course) == IF task.call.name \in RangeNames THEN Refusing(j, task, NextAttempt(j, handle, course).outcome.failed, course.needs).task
                       ELSE PlainEnding(j, 0, task, handle, course).task
        counted == [pending EXCEPT !.calls = @ + 1]
    IN  WithPending(j, handle, IF StageOf(j, handle) # "begun" THEN counted
                               ELSE [counted EXCEPT !.courses = courses,
                                                    !.refusals = @ \union {each \in {Now(course) : course \in courses} : each.failed # {}}])

\* The answer INCOMPLETE, with `first` in x1.
\* @type: ($judged2, $task, Str, Str, Set(Str)) => $ending;
Incomplete(j, task, handle, first, needs) ==
    LET demand == DemandIn(task)
        operation == j.rmm.operations[handle]
        status == And(Reply(task, "r0"), DemandingStatus)
        isFirst == task.call.name \notin OperationNames
        x == (0 :> status) @@ (IF first = "" THEN Empty ELSE 1 :> first)
             @@ IF demand.due = "donate" THEN 2 :> And(Reply(task, "r2"), DonationRequest) ELSE Empty
        firstZero == IF isFirst \/ task.call.name = "OP_CONTINUE" THEN 1 + Greatest({1, ResultCount(operation.call.name)}) ELSE 2
        call == operation.call
        \* A5.3.3.3
        scribbled == IF call.name \in Unmaps /\ call.flags = AddressList /\ ListFailures(j.machine, call) = {}
                     THEN WithWords(j, call.buffer, ListLength(call), Unspecified) ELSE j
    IN  IF demand.due = "" THEN Objecting(j, task, "demands a call that does not exist")
        ELSE IF demand.due # "continue" /\ call.name \notin Transferring THEN Objecting(j, task, "transfers memory, which this command may not")
        ELSE IF demand.due = "donate" /\ operation.stage = "cancelled" THEN Objecting(j, task, "demands a donation after it was cancelled")
        ELSE IF demand.due = "donate" /\ demand.pages = 0 THEN Objecting(j, task, "demands a donation of nothing")
        ELSE Ending([scribbled EXCEPT !.rmm = Demanding(@, handle, demand)], task,
                    {Returning(task, x, IF demand.due = "donate" THEN Greatest({3, firstZero}) ELSE firstZero, needs)})

(* Only the object that is created, destroyed or terminated must be held (B4.2). The firmware *)
(* may not have read the rest of its arguments yet.                                           *)
\* @type: ($judged2, $task, Set($course)) => $ending;
Opening(j, task, courses) ==
    LET handle == Reply(task, "r1")
        plain == {course \in courses : course.needs = {}}
        good == {course \in plain : NextAttempt(j, "", course).outcome.failed = {}}
        call == NextCall(j, CHOOSE course \in IF good = {} THEN plain ELSE good : TRUE)
        head == IF call.name \in RangeNames THEN {} ELSE {HeadGranule(call)}
        suspended == Suspended(j.machine, j.rmm, handle, call, Due("continue"))
        operation == suspended.rmm.operations[handle]
        relaxed == [operation EXCEPT !.takes = @ \intersect head, !.holds = @ \intersect head]
        pending == [task |-> [task EXCEPT !.set = <<>>, !.stage = "issued"], courses |-> courses, refusals |-> {}, answer |-> {},
                    unread |-> 0, donationFailed |-> FALSE, calls |-> 0]
        opened == [WithPending(j, handle, pending) EXCEPT
                      !.machine = WithStates(@, relaxed.takes, "PARTIAL"), !.rmm = WithOperation(@, handle, relaxed),
                      !.mostOpen = Greatest({@, Cardinality(DOMAIN j.pending) + 1})]
        needs == When(Blocked(j.rmm, head) # {}, "table_creation_is_not_blocked")
    IN  IF call.name \notin Stateful THEN Objecting(j, task, "begins an operation, which this command may not")
        ELSE IF handle \in DOMAIN j.pending THEN Objecting(j, task, "gives the handle of another operation")
        ELSE IF needs # {} /\ ~(call.name = "PSMMU_ST_L2_CREATE" /\ AreAllowed(needs)) THEN Refusing(j, task, Blocked(j.rmm, head), {})
        ELSE Incomplete(Refreshed(opened, handle), task, handle, handle, needs)

-------------------------------------------------------------------------------
\* It may take effect before it ends

\* @type: ($judged2, Str) => Bool;
IsReady(j, handle) ==
    LET operation == j.rmm.operations[handle] IN
    /\ operation.demand.due # "donate" /\ ~j.pending[handle].donationFailed
    /\ operation.stage = "begun" \/ (operation.stage = "done" /\ operation.call.name \in RangeNames)

\* By one step of its command.
\* @type: ($judged2, Str) => Set($judged2);
Hastened(j, handle) ==
    LET pending == j.pending[handle]
        \* @type: $course => Set($judged2);
        By(course) ==
            LET step == Stepped(Starting(j, course), pending.task, handle, course.call.top)
                ending == PlainEnding(j, 0, pending.task, handle, course)
                only == [pending EXCEPT !.courses = {course}, !.refusals = {}]
            IN  IF course.call.name \in RangeNames
                THEN When(step.failed = {}, WithPending(step.next, handle, [only EXCEPT !.courses = {step.course}]))
                ELSE When(ending.task.failed = {}, WithPending(ending.next, handle, [only EXCEPT !.answer = {ending.task}]))
    IN  IF ~IsReady(j, handle) THEN {} ELSE UNION {By(course) : course \in {each \in pending.courses : AreAllowed(each.needs)}}

-------------------------------------------------------------------------------
\* Memory

RECURSIVE WithReturned(_, _)
\* @type: ($judged2, Set(Int)) => $judged2;
WithReturned(j, granules) ==
    LET middle == (Least(granules) + Greatest(granules)) \div 2
        returned == Returned(j.machine, j.rmm, middle)
    IN  IF granules = {} THEN j
        ELSE IF granules = {middle}
        THEN [After(j, returned) EXCEPT !.wipes = WipesAfter([@ EXCEPT !.objects = @ \union granules], j.machine, returned.effect, returned.outcome, {})]
        ELSE WithReturned(WithReturned(j, {g \in granules : g <= middle}), {g \in granules : g > middle})

\* B4.5.23. The count is valid whatever the status (B4.3.2.2).
\* @type: ($judged2, $task) => Set($ending);
DonationEndings(j, task) ==
    LET m == j.machine
        call == task.call
        handle == HandleOf(call)
        demand == j.rmm.operations[handle].demand
        runs == RunsIn(m, call)
        total == Total(runs)
        \* @type: Int => Set($failure);
        OfRun(i) == DonationFailures(m, j.rmm, [call EXCEPT !.granule = runs[i].first, !.size = runs[i].pages, !.flags = IF Len(runs) > 1 THEN 1 ELSE 0])
        descriptors == {each \in DescriptorsIn(m, call) : Described(each).pages > 0}
        badCall == TurnFailures(j.rmm, call, "donate") \union ListFailures(m, call)
        failed == Input(total > demand.pages, "mem_gt") \union UNION {OfRun(i) : i \in DOMAIN runs}
                  \union Input(\E each \in descriptors : Described(each).first.granule % Described(each).block # 0, "mem_align")
                  \union Input(\/ \E each \in descriptors : SaysDelegated(each) # demand.delegated
                               \/ total <= demand.pages /\ Cardinality(FirstGranules(runs, total)) < total, "mem_state")
        count == Count(Reply(task, "r1"))
        taken == FirstGranules(runs, count)
        isPossible == /\ count <= Least({total, demand.pages}) /\ Cardinality(taken) = count /\ Blocked(j.rmm, taken) = {}
                      /\ \A g \in taken : IsMemory(Pa(g)) /\ IF demand.delegated THEN StateOf(m, g) = "DELEGATED" ELSE Gpi(m, g) = "ns"
        had == TLCEval([g \in {each \in taken : each \in DOMAIN m.memory} |-> Values(Unlabelled(m.memory[g]))])
        lent == [After(j, Lent(m, j.rmm, handle, taken)) EXCEPT !.wipes = [@ EXCEPT !.had = had @@ @, !.open = DropAll(@, taken)]]
        doomed == WithPending(lent, handle, [j.pending[handle] EXCEPT !.donationFailed = TRUE])
        \* @type: ($judged2, Set($failure), Str, Set(Str)) => $ending;
        Declining(next, why, counted, needs) ==
            Ending(next, [task EXCEPT !.failed = {failure.name : failure \in why}],
                   {Returning(task, (1 :> counted) @@ ResultRegisters("", failure.status, 0, NoResults), 17, needs) : failure \in why})
        \* The draft does not say how much of a contiguous donation must come at once, or how it is aligned.
        isOdd == \/ total = 0 \/ \E each \in DescriptorsIn(m, call) : ~IsWellFormed(each) \/ Described(each).block # demand.block \/ Described(each).pages = 0
                 \/ demand.contiguous /\ (total # demand.pages \/ runs[1].first.granule % total # 0)
        mayBeHeld == \E other \in DOMAIN j.pending \ {handle} : Meets(j, other, [CourseOf(call) EXCEPT !.runs = runs])
        named == [task EXCEPT !.failed = {failure.name : failure \in failed}]
    IN  IF badCall # {}
        THEN {Declining(IF TurnFailures(j.rmm, call, "donate") = {} THEN WithPending(j, handle, [j.pending[handle] EXCEPT !.donationFailed = TRUE]) ELSE j,
                        badCall, Zero.value, {})}
        ELSE IF ~isPossible THEN {Objecting(j, named, "counts granules that it cannot have taken")}
        ELSE IF ~Says(task, "INCOMPLETE")
        THEN {Declining(doomed, why[1], Reply(task, "r1"), why[2]) :
                 why \in {each \in {<<failed, {}>>, <<Input(failed = {} /\ isOdd, "reserved") \union Fails(failed = {} /\ mayBeHeld, "held", "BLOCKED", 0), {}>>,
                                    <<Input(mayBeHeld, "held"), {"held_is_input"}>>} : each[1] # {}}}
             \union When(failed = {}, Ending(j, task, {Returning(task, 0 :> NumberWord(Interface.codes["INCOMPLETE"]), 3, {})}))
        ELSE IF failed = {} THEN {Incomplete(lent, task, handle, Reply(task, "r1"), {})}
        ELSE {Declining(doomed, failed, Reply(task, "r1"), {})}
             \union When(named.failed \subseteq {"mem_state", "held"} /\ (DemandIn(task).due = "donate" => count > 0),
                         Incomplete(IF DemandIn(task).due = "donate" THEN lent ELSE doomed, named, handle, Reply(task, "r1"), {"bad_donation_is_told_late"}))

\* B4.5.24. Which granules have come back shows when the Host reads the list.
\* @type: ($judged2, $task) => Set($ending);
ReclaimEndings(j, task) ==
    LET call == task.call
        handle == HandleOf(call)
        failed == ReclaimFailures(j.machine, j.rmm, call)
        count == Count(Reply(task, "r1"))
        isDestroying == j.rmm.operations[handle].call.name \in Destroyers /\ StageOf(j, handle) = "begun"
        \* @type: $judged2 => $ending;
        From(now) ==
            LET pending == now.pending[handle] IN
            IF count > ListLength(call) THEN Objecting(j, task, "writes more entries than the list has")
            ELSE IF count + pending.unread > Cardinality(LentTo(now.rmm, handle)) THEN Objecting(j, task, "gives back more than it has")
            ELSE Incomplete(WithListing(WithPending(now, handle, [pending EXCEPT !.unread = @ + count]), call.buffer, count, handle, <<>>),
                            task, handle, Reply(task, "r1"), {})
        \* @type: Set($failure) => $ending;
        Declining(why) == [Refusing(j, task, why, {}) EXCEPT !.task = [@ EXCEPT !.allowed = {[each EXCEPT !.firstZero = 17] : each \in @}]]
    IN  IF failed # {} THEN {Declining(failed)} \union When(call.number = 0 /\ TurnFailures(j.rmm, call, "reclaim") = {} /\ Says(task, "INCOMPLETE"), From(j))
        ELSE IF Says(task, "INCOMPLETE") THEN {From(now) : now \in {j} \union IF isDestroying /\ count > 0 THEN Hastened(j, handle) ELSE {}}
        ELSE {Ending(j, task, {Returning(task, 0 :> NumberWord(Interface.codes["INCOMPLETE"]), 2, {})})}
             \union When(call.number = 0, Declining(Input(TRUE, "reserved")))

-------------------------------------------------------------------------------
\* The end

\* Lists that the Host has not read may account for what is left.
\* @type: ($ending, Str) => $ending;
Closed(ending, handle) ==
    LET j == ending.next
        unseen == j.pending[handle].unread > 0 /\ ~MayEnd(j.rmm, handle)
        settled == IF unseen THEN WithReturned(j, LentTo(j.rmm, handle)) ELSE j
    IN  IF ending.task.objection # "" THEN ending
        ELSE IF ~MayEnd(settled.rmm, handle) THEN Objecting(j, ending.task, "ends without having given back what was donated")
        ELSE [ending EXCEPT !.next = [After(settled, Released2(settled.machine, settled.rmm, handle)) EXCEPT
                                         !.pending = Drop(@, handle), !.lists = DropAll(@, {g \in DOMAIN @ : @[g].handle = handle})]]

\* B4.5.22. The draft has no status for an operation that was cancelled, or whose donation has failed.
\* @type: ($judged2, Int, $task) => Set($ending);
LastEndings(j, cpu, task) ==
    LET handle == HandleOf(task.call)
        pending == j.pending[handle]
        stage == StageOf(j, handle)
        asFirst == [pending.task EXCEPT !.args = [key \in DOMAIN @ \ {"r0", "r1", "r2", "r3"} |-> @[key]] @@ task.args, !.set = task.set]
        \* @type: $task => $ending;
        Told(done) == Ending(j, [asFirst EXCEPT !.failed = done.failed, !.outranked = done.outranked],
                             {WithHostRegisters(task.set, each) : each \in done.allowed})
        isGivenUp == stage = "cancelled" \/ (stage = "begun" /\ pending.donationFailed)
        anyhow == Ending(j, [asFirst EXCEPT !.failed = {"abandoned"}],
                         {Returning(task, 0 :> Masked(Zero.value, "0xffffffffffff0000"), 1 + ResultCount(asFirst.call.name), {})})
        now == IF stage = "cancelled" /\ Reply(task, "r0") # Zero.value THEN {} ELSE CommandEndings(j, cpu, asFirst, handle, pending.courses)
        endings == IF pending.answer # {} THEN {Told(done) : done \in pending.answer}
                   ELSE now \union {Told(done) : done \in pending.refusals}
                        \union When(isGivenUp /\ (stage = "cancelled" \/ Reply(task, "r0") # Zero.value), anyhow)
    IN  {Closed(ending, handle) : ending \in endings}

\* @type: ($judged2, Int, $task) => Set($ending);
OperationEndings(before, cpu, task) ==
    LET call == task.call
        handle == HandleOf(call)
        j == IF handle \in DOMAIN before.pending THEN Refreshed(before, handle) ELSE before
        cancelled == Cancelled(j.machine, j.rmm, call)
        outOfTurn == TurnFailures(j.rmm, call, "continue")
    IN  IF Reply(task, "r0") = NumberWord(Interface.codes["BUSY"]) THEN {Refusing(j, task, Fails(TRUE, "busy", "BUSY", 0), {})}
        ELSE IF "r0" \notin DOMAIN task.args THEN {Ending(j, task, {})}
        ELSE
        CASE call.name = "OP_MEM_DONATE" -> DonationEndings(j, task)
          [] call.name = "OP_MEM_RECLAIM" -> ReclaimEndings(j, task)
          [] call.name = "OP_CANCEL" ->
                IF cancelled.outcome.failed # {} THEN {Refusing(j, task, cancelled.outcome.failed, {})}
                ELSE IF Says(task, "INCOMPLETE") THEN {Incomplete(After(j, cancelled), task, handle, "", {})}
                ELSE {Ending(j, task, {Returning(task, 0 :> NumberWord(Interface.codes["INCOMPLETE"]), 2, {})})}
          [] OTHER ->
                IF handle \notin DOMAIN j.pending THEN {Refusing(j, task, outOfTurn, {})}
                ELSE IF Says(task, "INCOMPLETE") THEN {Incomplete(j, task, handle, "", {})}
                \* B4.3.2.2 has the Host make this call after a donation has failed.
                ELSE LET needs == When(j.pending[handle].donationFailed, "failed_donation_stays_due")
                     IN  When(outOfTurn # {}, Refusing([j EXCEPT !.traits2 = @ \union needs], task, outOfTurn, needs))
                         \union LastEndings(j, cpu, task)

\* Of any of the Host's commands.
\* @type: ($judged2, Int, $task, Set($course)) => Set($ending);
Endings(j, cpu, task, courses) ==
    IF task.call.name \in OperationNames THEN OrOptions(OperationEndings(j, cpu, task), j, task, IF DOMAIN j.pending = {} THEN BeforeActivation(j, task.call.name) ELSE {})
    ELSE IF task.call.name = "GRANULE_TRACKING_GET" THEN TrackingEndings(j, task)
    ELSE IF Says(task, "INCOMPLETE") THEN {Opening(j, task, courses)}
    ELSE CommandEndings(j, cpu, task, "", courses)
===============================================================================
