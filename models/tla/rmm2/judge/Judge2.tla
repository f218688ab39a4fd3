-------------------------------- MODULE Judge2 --------------------------------
(* What the tools ask about a log of RMM 2.0. A Realm's steps, accesses and the monitor are *)
(* judged as in 1.0.                                                                        *)
EXTENDS Habits

\* @type: ($judged2, $exchange, $ruling) => $ruling;
AddedReview(j, e, ruling) == ruling

\* @type: ($judged2, $exchange) => $ruling;
Judge(j, e) ==
    LET rulings == TLCEval({JudgeWithTraits(each, e) : each \in HiddenTraits(j, e)})
        best == CHOOSE ruling \in rulings : ruling.refused # "" => \A other \in rulings : other.refused # ""
    IN  IF ReadsList(j, e) THEN JudgeEntry(j, e)
        ELSE AddedReview(j, e, [best EXCEPT !.next = UNION {ruling.next : ruling \in rulings}, !.needs = @ \union Presumed(j, best)])

-------------------------------------------------------------------------------
\* Calls that overlap

\* @type: ($judged2, $exchange) => $ruling;
Begin(j, e) ==
    LET tasks == TLCEval(NewTasks2(j, e.cpu, e))
        doubts == IF IsCommand(e.name) THEN {Unmodelled([j EXCEPT !.busy = 0], task) : task \in tasks} \ {""} ELSE {}
        all == HiddenTraits(j, e) \union {trait.next : trait \in {each \in Traits2(j, e) : AreAllowed({each.name})}}
    IN  IF IsBeyondMemory(e) THEN Open(j)
        ELSE IF doubts # {} THEN Doubt(CHOOSE why \in doubts : TRUE)
        ELSE Accepted({[each EXCEPT !.tasks = Put(@, e.cpu, task)] : task \in tasks, each \in all})

\* These take several granules one by one, and may have to give them back.
Claimants == {"REALM_CREATE", "OP_MEM_DONATE", "RTT_DATA_MAP"}

\* @type: ($judged2, Int, $course) => Bool;
IsContended(j, cpu, course) ==
    \E other \in DOMAIN j.tasks \ {cpu} :
        LET task == j.tasks[other]
            theirs == IF IsDonating(j, task.call)
                      THEN {[CourseOf(NoCall) EXCEPT !.runs = RunsIn(j.machine, task.call)]}
                      ELSE {[each EXCEPT !.call = [@ EXCEPT !.rd = NoPa]] : each \in CoursesOf(j, task)}
        IN  /\ task.call.name \in Claimants /\ ~Says(task, "SUCCESS")
            /\ \E each \in theirs : Involves(each, {g \in Touched(j.machine, course) : StateOf(j.machine, g) = "DELEGATED"})

\* Every next step of the task on one CPU. A buffer is read in one step, and a range is crossed in many.
\* @type: ($judged2, Int) => Set($judged2);
StepsOf2(j, cpu) ==
    LET task == j.tasks[cpu]
        name == task.call.name
        courses == IF cpu \in DOMAIN j.courses THEN {j.courses[cpu]} ELSE CoursesOf(j, task)
        \* @type: ($judged2, $course) => $judged2;
        Following2(next, course) == [next EXCEPT !.courses = Put(@, cpu, course), !.tasks = Put(@, cpu, [task EXCEPT !.stage = "fetched"])]
        \* @type: Set($ending) => Set($judged2);
        Finishing(endings) == {[ending.next EXCEPT !.tasks = Put(@, cpu, ending.task), !.courses = Drop(@, cpu)] : ending \in endings}
        \* @type: $course => Set($judged2);
        Further(course) ==
            LET goal == IF Reply(task, "r0") = "" THEN course.call.top ELSE AsIpa(Reply(task, "r1"))
                step == Stepped(Starting(j, course), task, "", goal)
            IN  When(/\ Reply(task, "r0") \in {"", Zero.value} /\ Before(course.call.ipa, goal) /\ ~Before(course.call.top, goal)
                     /\ course.started \/ NextAttempt(j, "", course).outcome.failed = {}
                     /\ step.failed = {} /\ (Before(step.course.call.ipa, goal) \/ Reply(task, "r0") = ""), Following2(step.next, step.course))
        usable == {course \in courses : AreAllowed(course.needs)}
        isBlocked == Blocked(j.rmm, ObjectsOf(j.machine, task.call)) # {}
        contended == When(Says(task, "ERROR_INPUT") /\ \E course \in courses : ~course.started /\ IsContended(j, cpu, course),
                          Refusing(j, task, Input(TRUE, "contended"), {}))
        isShared == \E other \in DOMAIN j.tasks \ {cpu} :
                        {name, j.tasks[other].call.name} \subseteq OperationNames /\ HandleOf(j.tasks[other].call) = HandleOf(task.call)
        shared == OrOptions({}, j, task, May(Fails(isShared, "held", "BLOCKED", 0)) \union MayUnder("held_is_input", Input(isShared, "held")))
    IN  IF ~IsCommand(name) \/ task.stage = "done" THEN StepsOf(j, cpu)
        ELSE IF name = "REC_ENTER" /\ (~isBlocked \/ task.claims # NoClaims)
        THEN StepsOf(j, cpu) \union Finishing(OrOptions({}, j, task, Options(j, "", CourseOf(task.call), {})))
        ELSE Finishing(Endings(j, cpu, task, courses) \union contended \union shared)
             \union (IF task.stage = "issued" THEN {Following2(j, course) : course \in {each \in usable : each.call.fetched}} ELSE {})
             \union (IF name \in RangeNames THEN UNION {Further(course) : course \in usable} ELSE {})

\* @type: ($judged2, Set(Int)) => Set($judged2);
StepsAmong(j, cpus) ==
    UNION {StepsOf2(j, cpu) \union UNION {Hastened(j, handle) : handle \in IF j.tasks[cpu].stage = "done" THEN {} ELSE OperationsMet(j, j.tasks[cpu])} :
              cpu \in cpus}

\* @type: ($judged2, Int) => { next: Set($judged2) };
Advance(j, cpu) == [next |-> IF cpu \notin Unfinished(j) THEN {} ELSE StepsAmong(j, Related(j, cpu))]

\* @type: $judged2 => { next: Set($judged2) };
AdvanceAny(j) == [next |-> StepsAmong(j, DOMAIN j.tasks)]
===============================================================================
