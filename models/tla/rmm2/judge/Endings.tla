-------------------------------- MODULE Endings -------------------------------
(* Each way in which a command of 2.0 may end, by itself or as the operation `handle`. *)
EXTENDS Latitude

\* A return with these registers, and with zero from `firstZero` on (B1.2).
\* @type: ($task, Int -> Str, Int, Set(Str)) => $allowed;
Returning(task, x, firstZero, needs) ==
    WithHostRegisters(task.set, [OnlyAccess("") EXCEPT !.answer = "return", !.x = x, !.firstZero = firstZero, !.lastZero = 16, !.needs = needs])

\* @type: ($judged2, $task, Set($allowed)) => $ending;
Ending(j, task, allowed) == [next |-> j, task |-> [task EXCEPT !.stage = "done", !.allowed = allowed]]

\* @type: ($judged2, $task, Str) => $ending;
Objecting(j, task, why) == Ending(j, [task EXCEPT !.objection = why], {Returning(task, Empty, 17, {})})

\* @type: ($judged2, $task, Set($failure), Set(Str)) => $ending;
Refusing(j, task, failed, needs) ==
    Ending(j, [task EXCEPT !.failed = {failure.name : failure \in failed}],
           {Returning(task, ResultRegisters("", failure.status, failure.index, NoResults), 1 + ResultCount(task.call.name), needs) :
               failure \in failed})

\* @type: ($ending, Set(Str)) => $ending;
Needing(ending, needs) ==
    [ending EXCEPT !.task = [@ EXCEPT !.allowed = {[each EXCEPT !.needs = @ \union needs] : each \in @}]]

\* @type: ($task, $task) => Bool;
Explains(done, task) == \E each \in done.allowed : each.needs = {} /\ Get(each.x, 0, "") = Reply(task, "r0")

\* So that a report lists, and coverage counts, an option only where nothing else will do.
\* @type: (Set($ending), $judged2, $task, Set($option)) => Set($ending);
OrOptions(endings, j, task, options) ==
    IF Reply(task, "r0") \in {"", Zero.value} \/ \E ending \in endings : Explains(ending.task, task) THEN endings
    ELSE endings \union {Refusing(j, task, {option.failure}, option.needs) : option \in {each \in options : Says(task, each.failure.status)}}

-------------------------------------------------------------------------------
\* Lists that the RMM writes

\* It reads as anything, and tells the judge that the Host has not seen this entry yet.
Listed == [Unspecified EXCEPT !.owner = -3]

\* @type: ($judged2, $pa, Int, $word) => $judged2;
WithWords(j, list, count, word) ==
    [j EXCEPT !.machine = StoredAll(@, list.granule, PutAll(Empty, {list.offset + 8 * n : n \in 0..(count - 1)}, word))]

\* @type: ($judged2, $pa, Int, Str, Seq($run)) => $judged2;
WithListing(j, list, count, handle, runs) ==
    IF count = 0 THEN j
    ELSE [WithWords(j, list, count, Listed) EXCEPT
             !.lists = Put(@, list.granule, [handle |-> handle, runs |-> runs, offset |-> list.offset, last |-> list.offset + 8 * (count - 1)])]

\* @type: (Str, Seq($run)) => Bool;
Begins(descriptor, runs) ==
    LET run == Described(descriptor) IN
    IsWellFormed(descriptor) /\ (run.pages = 0 \/ (runs # <<>> /\ run.first = runs[1].first /\ run.pages <= runs[1].pages))

-------------------------------------------------------------------------------
\* Range commands

\* B4.5.67.1.3
\* @type: ($judged2, $task, $course, Set(Str)) => $ending;
UnmapEnding(j, task, course, needs) ==
    LET call == course.call
        single == IF call.flags = OneDescriptor THEN Reply(task, "r2") ELSE Zero.value
        count == IF call.flags = AddressList THEN Reply(task, "r3") ELSE Zero.value
        x == (0 :> Zero.value) @@ (1 :> IpaWord(call.ipa)) @@ (2 :> IF single = "" THEN Unspecified.value ELSE single)
             @@ (3 :> IF count = "" THEN Unspecified.value ELSE count)
        isMerged == count # "" /\ call.flags = AddressList /\ Count(count) < Len(course.freed)
        allowed == {Returning(task, x, 4, needs \union When(isMerged, "unmap_list_is_unordered"))}
    IN  IF call.flags = OneDescriptor /\ single # "" /\ ~(Begins(single, course.freed) /\ Described(single).pages = Total(course.freed))
        THEN Objecting(j, task, "describes other granules than it has unmapped")
        ELSE IF call.flags # AddressList THEN Ending(j, task, allowed)
        ELSE IF count = "" THEN Ending(WithWords(j, call.buffer, ListLength(call), Unspecified), task, allowed)
        ELSE IF Count(count) \notin Least({1, Len(course.freed)})..Least({ListLength(call), Total(course.freed)})
        THEN Objecting(j, task, "gives a length that the list of what it has unmapped cannot have")
        ELSE Ending(WithListing(j, call.buffer, Count(count), "", course.freed), task, allowed)

\* @type: ($judged2, $task, Str, $course) => $ending;
RangeEnding(j, task, handle, course) ==
    LET call == course.call
        failed == IF course.started THEN {} ELSE NextAttempt(j, handle, course).outcome.failed
        goal == AsIpa(Reply(task, "r1"))
        run == RunTo(Starting(j, course), task, handle, goal)
    IN  IF failed # {} THEN Refusing(j, task, failed, course.needs)
        ELSE IF Reply(task, "r0") # Zero.value THEN Ending(j, task, {Returning(task, 0 :> Zero.value, 4, course.needs)})
        ELSE IF Before(call.top, goal) \/ Before(goal, call.ipa) \/ (goal = call.ipa /\ ~course.started)
        THEN Objecting(j, task, "reports a top that is not within its range")
        ELSE IF run.failed # {}
        THEN Objecting(j, [task EXCEPT !.failed = {failure.name : failure \in run.failed}], "reports progress beyond where it must stop")
        ELSE IF call.name \in Unmaps THEN UnmapEnding(run.next, task, run.course, course.needs)
        ELSE Ending(run.next, task, {Returning(task, (0 :> Zero.value) @@ (1 :> IpaWord(goal)), 2, course.needs)})

-------------------------------------------------------------------------------
\* Other commands

\* The rest of the page should be zero, and may be made so.
\* @type: ($judged2, Int) => $judged2;
WithConfigWritten(j, page) ==
    LET old == Contents(j.machine, page) IN
    [j EXCEPT !.machine = WithContents(@, page, TLCEval([at \in DOMAIN old |-> Public(Either(old[at].value, Zero.value))])),
              !.wipes = Knowing(@, page, {0, 8}, Zero.value)]

\* A change of RIPAS is a range operation too (B4.3.5), and so may stop at an earlier entry.
\* @type: ($judged2, $task, Str, $course) => $attempt;
AsFarAsReported(j, task, handle, course) ==
    LET whole == NextAttempt(j, handle, course)
        goal == AsIpa(Reply(task, "r1"))
        part == NextAttempt(j, handle, [course EXCEPT !.call = [@ EXCEPT !.top = goal]])
    IN  IF /\ course.call.name \in {"RTT_INIT_RIPAS", "RTT_SET_RIPAS", "RTT_DEV_VALIDATE"} /\ Reply(task, "r0") = Zero.value /\ Reply(task, "r1") # ""
           /\ whole.outcome.failed = {} /\ Before(goal, whole.outcome.results.top) /\ part.outcome.failed = {}
        THEN part ELSE whole

\* @type: ($judged2, Int, $task, Str, $course) => $ending;
PlainEnding(j, cpu, task, handle, course) ==
    LET attempt == AsFarAsReported(j, task, handle, course)
        call == attempt.effect
        ending == Concluded(j, cpu, task, call, [outcome |-> attempt.outcome, claims |-> NoClaims])
        known == DigestsAfter(j.withParams, j.machine, [call EXCEPT !.access = "measured"], attempt.outcome.next)
        next == [ending.next EXCEPT !.rmm = attempt.rmm,
                                    !.withParams = IF call.rd = NoPa \/ "measures_params" \in j.traits2 THEN @
                                                   ELSE DropAll(known, {call.rd.granule} \ DOMAIN ending.next.initial)]
    IN  IF attempt.outcome.failed # {} THEN [ending EXCEPT !.next = [@ EXCEPT !.machine = j.machine]]
        ELSE IF handle = "" /\ ~MayEndAtOnce(j.rmm, call) /\ Reply(task, "r0") = Zero.value
        THEN Objecting(j, task, "ends without having given back what was donated")
        ELSE [next |-> IF call.name = "RMM_CONFIG_GET" THEN WithConfigWritten(next, call.buffer.granule) ELSE next,
              \* The granule that it has freed, for Meets.
              task |-> IF call.name \in {"RTT_DESTROY", "RTT_FOLD"}
                       THEN [ending.task EXCEPT !.call = [@ EXCEPT !.granule = attempt.outcome.results.granule]] ELSE ending.task]

\* B4.5.19. All memory is taken to be tracked finely, and only its regions are known.
\* @type: ($judged2, $task) => Set($ending);
TrackingEndings(j, task) ==
    LET pa == task.call.granule
        region == Fanout * Fanout
        isMemory == pa.high = 0 /\ \E bank \in Items(Platform.banks) : \E g \in {pa.granule, pa.granule + region - 1} : g \in bank.granules
        failed == Input(pa.offset # 0 \/ pa.granule % region # 0, "addr_align") \union Input(pa.high >= 2 ^ 10, "addr_bound")
        x == (0 :> Zero.value) @@ (1 :> IF isMemory THEN Zero.value ELSE OneOf({"0x0", "0x1", "0x2"}))
             @@ (2 :> IF isMemory THEN "0x2" ELSE OneOf({"0x0", "0x1", "0x2", "0x3"}))
        ofRange == Ending(j, task, {Returning(task, x, 4, {"tracking_takes_range"}), Returning(task, 0 :> "0x1", 4, {"tracking_takes_range"})})
        options == May(Global(~j.rmm.active, "rmm_state") \union Input(~isMemory /\ (pa.high > 0 \/ pa.granule >= 2 ^ 20), "addr_bound"))
    IN  OrOptions({IF failed # {} THEN Refusing(j, task, failed, {}) ELSE Ending(j, task, {Returning(task, x, 3, {})}), ofRange}, j, task, options)

\* @type: ($judged2, Int, $task, Str, Set($course)) => Set($ending);
CommandEndings(j, cpu, task, handle, courses) ==
    LET \* @type: $course => $ending;
        Of(course) == IF course.call.name \in RangeNames THEN RangeEnding(j, task, handle, course) ELSE PlainEnding(j, cpu, task, handle, course)
        plain == TLCEval({Of(course) : course \in {each \in courses : each.needs = {}}})
        \* Readings that take an allowance are seldom needed, and cost as much.
        isSettled == task.call.name \in RangeNames /\ \E ending \in plain : Explains(ending.task, task)
        endings == IF isSettled THEN plain ELSE plain \union {Of(course) : course \in {each \in courses : each.needs # {}}}
        failed == UNION {ending.task.failed : ending \in plain}
    IN  OrOptions(endings, j, task, UNION {Options(j, handle, course, failed) : course \in {each \in courses : ~each.started}})
===============================================================================
