------------------------------- MODULE Firmwares ------------------------------
(* Every way in which a firmware may answer, for a search. A call's `latitude` is the choice: *)
(* "" ends at once, and "continue", "donate" and "lend" answer INCOMPLETE. The last two ask   *)
(* for one granule, which is DELEGATED or the Host's.                                         *)
EXTENDS Operations

LongForms == {"continue", "donate", "lend"}

\* @type: Str => $demand;
DemandOf(latitude) ==
    IF latitude = "continue" THEN [Due("continue") EXCEPT !.cancellable = TRUE]
    ELSE [Due("donate") EXCEPT !.pages = 1, !.delegated = latitude = "donate", !.cancellable = TRUE]

\* An operation that is over, but may not end yet, has the Host reclaim.
\* @type: ($attempt, Str) => $attempt;
AskingOn(attempt, handle) ==
    LET rmm == attempt.rmm
        isOver == rmm.operations[handle].stage # "begun"
    IN  [attempt EXCEPT !.rmm = Demanding(rmm, handle, IF ~isOver THEN DemandOf("continue")
                                                       ELSE Due(IF MayEnd(rmm, handle) THEN "continue" ELSE "reclaim"))]

\* @type: ($machine, $rmm, $call) => $attempt;
Continued(m, rmm, call) ==
    LET handle == HandleOf(call)
        operation == rmm.operations[handle]
        failed == TurnFailures(rmm, call, "continue")
        step == IF operation.stage = "begun" THEN Performed(m, rmm, handle, operation.call) ELSE Attempted(NoCall, Done(NoResults, m), rmm)
        ended == Released2(step.outcome.next, step.rmm, handle)
        \* A failure is only reported at the end, when nothing more changes.
        told == IF step.outcome.failed = {} THEN step ELSE Attempted(NoCall, Done(NoResults, m), step.rmm)
    IN  IF failed # {} THEN Attempted(call, Refused(m, failed, NoResults), rmm)
        ELSE IF call.latitude = "" /\ MayEnd(step.rmm, handle)
        THEN Attempted(told.effect, [told.outcome EXCEPT !.next = ended.outcome.next], ended.rmm)
        ELSE AskingOn(told, handle)

\* The firmware gives back `granule`.
\* @type: ($machine, $rmm, $call) => $attempt;
Reclaimed(m, rmm, call) ==
    LET failed == ReclaimFailures(m, rmm, call)
        returned == Returned(WithListWritten(m, call), rmm, call.granule.granule)
    IN  IF failed # {} THEN Attempted(call, Refused(m, failed, NoResults), rmm)
        ELSE AskingOn([returned EXCEPT !.outcome = [@ EXCEPT !.results = [NoResults EXCEPT !.count = ListLength(call)]]], HandleOf(call))

\* @type: ($attempt, $call) => $attempt;
UnlessRefused(attempt, call) == IF attempt.outcome.failed = {} THEN AskingOn(attempt, HandleOf(call)) ELSE attempt

\* @type: ($machine, $rmm, $call) => $attempt;
Answered2(m, rmm, call) ==
    CASE call.name = "OP_CONTINUE" -> Continued(m, rmm, call)
      [] call.name = "OP_MEM_DONATE" -> UnlessRefused(Donated(m, rmm, call), call)
      [] call.name = "OP_MEM_RECLAIM" -> Reclaimed(m, rmm, call)
      [] call.name = "OP_CANCEL" -> UnlessRefused(Cancelled(m, rmm, call), call)
      [] OTHER -> IF call.latitude \in LongForms
                  THEN Suspended(m, rmm, HandleOf(call), [call EXCEPT !.latitude = "", !.word = NoWord], DemandOf(call.latitude))
                  ELSE Attempt2(m, rmm, call)

\* Whether a firmware may choose so.
\* @type: ($machine, $rmm, $call) => Bool;
IsChoice(m, rmm, call) ==
    CASE call.name = "OP_MEM_RECLAIM" ->
            ReclaimFailures(m, rmm, call) # {} \/ (call.granule.granule \in LentTo(rmm, HandleOf(call)) /\ ListLength(call) > 0)
      [] call.name \in OperationNames -> TRUE
      [] OTHER -> IF call.latitude \in LongForms
                  THEN /\ AsIn1(call).name \in (IF call.latitude = "continue" THEN Stateful ELSE Transferring)
                       /\ HandleOf(call) \notin DOMAIN rmm.operations \union {""}
                  ELSE MayEndAtOnce(rmm, call) \/ Attempt2(m, rmm, call).outcome.failed # {}

\* A trace also tells what an operation demands next, or how it has ended if not well.
\* @type: ($rmm, $call, $attempt) => $label;
Label2(rmm, call, attempt) ==
    LET label == Label(call, attempt.outcome)
        handle == HandleOf(call)
        demand == attempt.rmm.operations[handle].demand
        stage == rmm.operations[handle].stage
        \* @type: (Str, Str) => $label;
        Saying(status, response) ==
            [label EXCEPT !.result = Given([attempt.outcome.results EXCEPT !.status = status, !.response = response], NoResults)]
    IN  IF attempt.outcome.failed # {} \/ (call.name \notin OperationNames /\ call.latitude \notin LongForms) THEN label
        ELSE IF handle \in DOMAIN attempt.rmm.operations THEN Saying("INCOMPLETE", IF demand.delegated THEN demand.due ELSE "lend")
        ELSE IF stage = "cancelled" THEN Saying("CANCELLED", "")
        ELSE IF stage = "failed" \/ (stage = "begun" /\ attempt.effect = NoCall) THEN Saying("FAILED", "")
        ELSE label
===============================================================================
