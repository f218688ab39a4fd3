-------------------------------- MODULE Judge2 --------------------------------
(* What the tools ask about a log of RMM 2.0. A Realm's steps, accesses and the monitor are *)
(* judged as in 1.0.                                                                        *)
EXTENDS Suspensions

\* @type: Str => Bool;
IsCommand(name) == name = "UNKNOWN_CALL" \/ (name \in DOMAIN Interface.results /\ name \notin ByRealms \union Interface.agents)

\* @type: Str => $ruling;
Doubt(why) == [Accepted({}) EXCEPT !.refused = "doubt", !.why = why]

\* More than any operation needs: two for each entry of a table.
MostCalls == 1100
MostBusy == 8

\* @type: ($judged2, $call) => Bool;
IsDonating(j, call) == call.name = "OP_MEM_DONATE" /\ TurnFailures(j.rmm, call, "donate") \union ListFailures(j.machine, call) = {}

\* Why the model has no words for an exchange, or "".
\* @type: ($judged2, $task) => Str;
Unmodelled(j, task) ==
    LET m == j.machine
        call == task.call
        handle == HandleOf(call)
        name == IF call.name = "OP_CONTINUE" /\ handle \in DOMAIN j.pending THEN j.pending[handle].task.call.name ELSE call.name
        goesOn == Says(task, "SUCCESS") \/ Says(task, "INCOMPLETE")
        needed == When(IF Says(task, "INCOMPLETE") THEN call.name \notin {"OP_CONTINUE", "OP_CANCEL"} ELSE Says(task, "SUCCESS") /\ name \in RangeNames, "r1")
                  \union When(call.name = "OP_MEM_DONATE" /\ "r0" \in DOMAIN task.args, "r1")
                  \union When(Says(task, "INCOMPLETE") /\ FieldOf(task.args["r0"], "due") = 1, "r2")
        isRead == goesOn /\ call.name \in {"REALM_CREATE", "RMM_CONFIG_SET"} /\ Accessible(m, call.buffer, "ns")
        sizes == When(Offered("granules_16k") = 1, 1) \union When(Offered("granules_64k") = 1, 2)
    IN  IF ~(needed \subseteq DOMAIN task.args) THEN "its answer leaves out the progress, the handle or the demand"
        ELSE IF isRead /\ call.name = "REALM_CREATE" /\ NeedsPlanes(m, call) /\ ~LacksFeatures(m, call)
        THEN "it asks for planes, indirect permissions or ATS, which are not modelled"
        ELSE IF isRead /\ call.name = "RMM_CONFIG_SET" /\ Bits(Item(m, call, "granule_size", 0), 0, 8) \in sizes
        THEN "it asks for granules of more than 4 KB, which are not modelled"
        ELSE IF /\ IsDonating(j, call) \/ (call.name \in Maps /\ call.flags = AddressList /\ ListFailures(m, call) = {})
                /\ Unspecified.value \in DescriptorsIn(m, call)
        THEN "its list has words that the log has not shown"
        ELSE IF call.name = "OP_MEM_DONATE" /\ handle \in DOMAIN j.pending /\ j.rmm.operations[handle].demand.pages > 2 ^ 16
        THEN "the operation demands more than 256 MB, which is the limit"
        ELSE IF call.name \in OperationNames /\ handle \in DOMAIN j.pending /\ Interface.keepsRegisters /\ j.pending[handle].calls > MostCalls
        THEN "the operation does not end"
        ELSE IF Says(task, "BUSY") /\ Interface.keepsRegisters /\ j.busy + 1 >= MostBusy /\ DOMAIN j.pending = {}
        THEN "the firmware stays BUSY, though nothing else is under way"
        ELSE ""

\* The Host reads an entry that the RMM has written.
\* @type: ($judged2, $exchange) => Bool;
ReadsList(j, e) ==
    /\ e.name = "HOST_READ" /\ DOMAIN j.lists # {} /\ e.access \notin {"", "done", "fault"}
    /\ LET pa == AsPa(e.args["granule"]) IN
       /\ pa.granule \in DOMAIN j.lists /\ Accessible(j.machine, pa, "ns") /\ Load(j.machine, pa.granule, pa.offset) = Listed
       /\ LET listing == j.lists[pa.granule] IN
          pa.offset \in IF listing.handle = "" THEN {listing.offset} ELSE listing.offset..listing.last

\* @type: ($judged2, $exchange) => $ruling;
JudgeEntry(j, e) ==
    LET pa == AsPa(e.args["granule"])
        listing == j.lists[pa.granule]
        run == Described(e.access)
        seen == [j EXCEPT !.machine = Stored(@, pa.granule, pa.offset, Public(e.access))]
        rest == Subtracted(listing.runs, run)
        needs == When(~Begins(e.access, listing.runs), "unmap_list_is_unordered")
        lent == LentTo(j.rmm, listing.handle)
        granules == Run(run.first.granule, run.pages)
        Wrong(why) == [Accepted({}) EXCEPT !.refused = "rule", !.why = why]
    IN  IF listing.handle = ""
        THEN IF ~IsWellFormed(e.access) \/ rest = <<NoRun>> \/ (pa.offset = listing.last /\ rest # <<>>)
             THEN Wrong("shows a list of other granules than were unmapped")
             ELSE IF ~AreAllowed(needs) THEN [Wrong("shows a list in another order than that of the IPAs") EXCEPT !.needs = needs]
             ELSE [Accepted({[seen EXCEPT !.lists = IF pa.offset = listing.last THEN Drop(@, pa.granule)
                                                    ELSE Put(@, pa.granule, [listing EXCEPT !.runs = rest, !.offset = @ + 8])]})
                   EXCEPT !.needs = needs]
        ELSE IF ~IsWellFormed(e.access) \/ run.first.high # 0 \/ run.pages \notin 1..Cardinality(lent) \/ ~(granules \subseteq lent)
        THEN Wrong("shows a list of granules that the operation does not have")
        ELSE IF \E g \in granules : j.rmm.loans[g].delegated # SaysDelegated(e.access)
        THEN Wrong("shows a list with a wrong state of reclaimed granules")
        ELSE Accepted({WithPending(WithReturned(seen, granules), listing.handle, [j.pending[listing.handle] EXCEPT !.unread = @ - 1])})

\* @type: ($judged2, $exchange) => $ruling;
JudgeNow(j, e) ==
    LET tasks == TLCEval(NewTasks2(j, e.cpu, e))
        doubts == {Unmodelled(j, task) : task \in tasks} \ {""}
        busy == IF \E task \in tasks : Says(task, "BUSY") THEN Least({j.busy + 1, MostBusy}) ELSE 0
    IN  IF ~IsCommand(e.name) THEN JudgeWhole(j, e)
        ELSE IF doubts # {} THEN Doubt(CHOOSE why \in doubts : TRUE)
        ELSE Verdict(UNION {Endings([j EXCEPT !.busy = busy], e.cpu, task, CoursesOf(j, task)) : task \in tasks}, e)

-------------------------------------------------------------------------------
\* Operations that have got further than the log has shown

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

-------------------------------------------------------------------------------
\* Allowances that a firmware takes once and for all

\* @typeAlias: trait = { name: Str, next: $judged2 };
\* Those that an exchange may be the first to show.
\* @type: ($judged2, $exchange) => Set($trait);
Traits2(j, e) ==
    LET realms == j.machine.realms
        unknown == [Unmeasured EXCEPT !.history = UnknownHistory]
        \* @type: (Bool, Str, $judged2) => Set($trait);
        Trait(shows, name, next) == When(shows /\ name \notin j.traits2, [name |-> name, next |-> [next EXCEPT !.traits2 = @ \union {name}]])
    IN  Trait(e.name \in {"MEASUREMENT_READ", "TOKEN"}, "measures_params",
              [j EXCEPT !.initial = j.withParams, !.withParams = Empty,
                        !.machine = [@ EXCEPT !.realms = TLCEval([rd \in DOMAIN realms |-> [realms[rd] EXCEPT !.initial = unknown]])]])
        \union Trait(e.name \in {"REALM_CREATE", "OP_CONTINUE"} /\ j.rmm.active /\ ~j.rmm.attested, "no_token_refresh",
                     [j EXCEPT !.rmm = [@ EXCEPT !.attested = TRUE]])

\* Nothing shows these until later, so both readings are followed from the first call that they may differ on.
\* @type: ($judged2, $exchange) => Set($judged2);
HiddenTraits(j, e) ==
    LET tables == j.machine.tables
        pair == IF /\ e.name = "RTT_UNPROT_MAP" /\ AreAllowed({"swaps_permissions"})
                   /\ AttributesIn(e.args["flags"], TRUE) # AttributesIn(e.args["flags"], FALSE)
                THEN {"swaps_permissions", "plain_permissions"}
                ELSE IF e.name = "RTT_DATA_UNMAP" /\ \E g \in DOMAIN tables : \E i \in DOMAIN tables[g] : tables[g][i] = Unassigned("RAM")
                THEN {"destroys_holes", "keeps_holes"} ELSE {}
    IN  IF pair = {} \/ pair \intersect j.traits2 # {} THEN {j} ELSE {[j EXCEPT !.traits2 = @ \union {name}] : name \in pair}

\* @type: ($judged2, $exchange) => $ruling;
JudgeWithTraits(j, e) ==
    LET plain == JudgeAmongOperations(j, e)
        others == {[ruling |-> JudgeAmongOperations(trait.next, e), name |-> trait.name] : trait \in Traits2(j, e)}
        other == CHOOSE each \in others : each.ruling.refused = ""
    IN  IF plain.refused \in {"", "doubt"} \/ \A each \in others : each.ruling.refused # "" THEN plain
        ELSE [(IF AreAllowed({other.name}) THEN other.ruling ELSE plain) EXCEPT !.needs = @ \union {other.name}]

\* @type: ($judged2, $exchange) => $ruling;
Judge(j, e) ==
    LET rulings == TLCEval({JudgeWithTraits(each, e) : each \in HiddenTraits(j, e)})
        best == CHOOSE ruling \in rulings : ruling.refused # "" => \A other \in rulings : other.refused # ""
    IN  IF ReadsList(j, e) THEN JudgeEntry(j, e) ELSE [best EXCEPT !.next = UNION {ruling.next : ruling \in rulings}]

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
