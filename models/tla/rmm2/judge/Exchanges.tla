------------------------------ MODULE Exchanges -------------------------------
(* One exchange of 2.0 that nothing overlaps, in the state that the log has shown. *)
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

\* @type: ($judged2, $task) => Str;
AddedDoubt(j, task) == ""

\* @type: ($judged2, $call) => Bool;
AddedWaiting(j, call) == FALSE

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
        ELSE IF Says(task, "BUSY") /\ Interface.keepsRegisters /\ j.busy + 1 >= MostBusy /\ DOMAIN j.pending = {} /\ ~AddedWaiting(j, call)
        THEN "the firmware stays BUSY, though nothing else is under way"
        ELSE AddedDoubt(j, task)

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
===============================================================================
