------------------------------- MODULE Headway --------------------------------
(* Operations that have got further than the log has shown. *)
EXTENDS Exchanges

\* @type: ($judged2, $task) => Set(Str);
OperationsMet(j, task) ==
    LET own == IF task.call.name \in OperationNames THEN HandleOf(task.call) ELSE ""
        courses == IF own \in DOMAIN j.pending THEN j.pending[own].courses ELSE {}
        listed == IsDonating(j, task.call)
        mine == IF task.call.name \in Maps \union {"REALM_CREATE"} THEN CoursesOf(j, task)
                ELSE {[CourseOf(task.call) EXCEPT !.runs = IF listed THEN RunsIn(j.machine, task.call) ELSE <<>>]}
        \* An unmap may have got on while its list was still the Host's.
        \* @type: Str => Bool;
        LosesList(handle) == LET theirs == j.pending[handle].task.call IN
                             theirs.name \in Unmaps /\ task.call.name \in Delegations /\ Involves(CourseOf(task.call), {theirs.buffer.granule} \ {NoGranule})
    IN  UNION {Met(j, own, course) : course \in courses \union mine} \union {handle \in DOMAIN j.pending : LosesList(handle)}

\* Beyond so many explanations, fewer are followed. That can lose a right one, and never accepts a wrong log.
MostVariants == 2000

RECURSIVE Closure(_, _, _)
\* @type: ({ all: Set($judged2), new: Set($judged2) }, Set(Str), Int) => { all: Set($judged2), new: Set($judged2) };
Closure(found, handles, power) ==
    IF found.new = {} \/ Cardinality(found.all) > MostVariants THEN found
    ELSE IF power = 0 THEN LET new == TLCEval(UNION {Hastened(j, handle) : j \in found.new, handle \in handles} \ found.all)
                           IN  [all |-> found.all \union new, new |-> new]
    ELSE CHOOSE whole \in {Closure(half, handles, power - 1) : half \in {Closure(found, handles, power - 1)}} : TRUE

\* What an operation's command may depend on.
\* @type: $judged2 => Seq(Str);
Structure(j) == <<j.machine.states, j.machine.gpt, j.machine.tables, j.machine.realms, RunningRecs(j.machine), DOMAIN j.pending>>

\* @type: ($judged2, $exchange) => $ruling;
JudgeAmongOperations(j, e) ==
    LET plain == JudgeNow(j, e)
        tasks == IF e.name \in {"TOKEN", "EL3_CALL", "EL3_STEP", "EL3_RETURN", "PROBE"} THEN {} ELSE NewTasks2(j, e.cpu, e)
        met == TLCEval(UNION {OperationsMet(j, task) : task \in tasks})
        ready == {handle \in IF tasks = {} THEN DOMAIN j.pending ELSE met : IsReady(j, handle)}
        found == Closure([all |-> {j}, new |-> {j}], ready, 11)
        accepted == TLCEval({ruling \in {JudgeNow(each, e) : each \in found.all \ {j}} \union {plain} : ruling.refused = ""})
        best == IF plain.refused = "" THEN plain ELSE CHOOSE ruling \in accepted : \A other \in accepted : Cardinality(ruling.needs) <= Cardinality(other.needs)
        isUnseen == \E task \in tasks, handle \in met : j.pending[handle].unread > 0 /\ Touched(j.machine, CourseOf(task.call)) \intersect LentTo(j.rmm, handle) # {}
    IN  IF DOMAIN j.pending = {} \/ plain.refused = "doubt" \/ (plain.refused = "" /\ plain.needs = {} /\ (ready = {} \/ \A next \in plain.next : Structure(next) = Structure(j))) THEN plain
        ELSE IF accepted # {} THEN [best EXCEPT !.next = UNION {ruling.next : ruling \in accepted}]
        ELSE IF found.new # {} THEN Doubt("the operations under way can have got too many ways")
        ELSE IF isUnseen THEN Doubt("the log does not show which granules were reclaimed")
        ELSE plain
===============================================================================
