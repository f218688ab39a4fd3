-------------------------------- MODULE Judge --------------------------------
(* Says whether the models allow what a firmware did, at real sizes. The      *)
(* stepper applies Judge to each exchange of a log in turn: a stimulus with   *)
(* the event that answered it. Calls do not overlap, but one CPU may call     *)
(* while others run Realms.                                                   *)
EXTENDS Registers, El3Judge

\* `running` is the REC on each CPU that is in a Realm.
\* @typeAlias: judged = { machine: $machine, running: Int -> Int, el3: $el3Call };
(* `answer` is "return", "realm", or "" if nothing followed; `access` is the  *)
(* word read, "fault", "done" for a write, or "" if it was not recorded.      *)
(* @typeAlias: exchange = { name: Str, cpu: Int, args: Str -> Str, access: Str, answer: Str,
                            x: Seq(Str) };
*)
\* @typeAlias: allowed = { access: Str, answer: Str, x: Int -> Str };
(* `refused` is "" or the part that the model refuses: "access" or "answer".  *)
(* `omitted` counts defined results that the log leaves out, and `open` what  *)
(* it shows but the model does not define.                                    *)
(* @typeAlias: ruling = { refused: Str, allowed: Set($allowed), failed: Set(Str), omitted: Int,
                          open: Int, due: Seq($instruction), next: $judged };
*)
\* @type: $judged;
Start == [machine |-> Reset, running |-> Empty, el3 |-> NoEl3Call]

AccessNames == {"HOST_READ", "HOST_WRITE", "REALM_READ", "REALM_WRITE"}

\* Everything that may be observed of an outcome.
\* @type: ($call, $outcome) => Set($allowed);
Observable(call, outcome) ==
    LET results == outcome.results
        access == IF call.name \notin AccessNames THEN ""
                  ELSE IF results.fault THEN "fault"
                  ELSE IF results.word = NoResults.word THEN "done" ELSE results.word.value
        Answer(answer, x) == [access |-> access, answer |-> answer, x |-> x]
        to == IF results.runs THEN "realm" ELSE "return"
    IN  IF outcome.failed # {}
        THEN {Answer(to, ResultRegisters(call.name, f.status, f.index, results)) : f \in outcome.failed}
        ELSE IF results.exit # ""
        THEN {Answer(to, ResultRegisters("REC_ENTER", IF results.exitLost THEN "ERROR_INPUT" ELSE "SUCCESS",
                                         0, results))}
        ELSE IF results.answers # ""
        THEN {Answer(to, ResultRegisters(results.answers, "RSI_SUCCESS", 0, results))}
        ELSE IF results.runs THEN {Answer(to, results.registers)}
        ELSE IF call.name \in AccessNames THEN {Answer("", Empty)}
        ELSE {Answer(to, ResultRegisters(call.name, "SUCCESS", 0, results))}

\* @type: ($exchange, $allowed) => Bool;
AccessFits(e, allowed) ==
    \/ e.access \in {"", allowed.access}
    \/ allowed.access = Unspecified.value /\ e.access # "fault"

\* @type: ($exchange, $allowed) => Bool;
Fits(e, allowed) ==
    /\ AccessFits(e, allowed)
    /\ e.answer \in {"", allowed.answer}
    /\ \A i \in DOMAIN allowed.x : i < Len(e.x) => allowed.x[i] \in {e.x[i + 1], Unspecified.value}

\* @type: ($judged, Int, $call, $outcome) => $judged;
After(j, cpu, call, outcome) ==
    LET results == outcome.results
        stopped == outcome.next.recs[call.rec.granule]
    IN  IF results.exit # ""
        THEN [j EXCEPT !.running = Drop(@, cpu),
                       !.machine = IF results.exitLost THEN outcome.next
                                   ELSE WithExitRecord(outcome.next, RecOf(j.machine, call).run, results,
                                                       stopped.abort # "")]
        ELSE [j EXCEPT !.machine = outcome.next,
                       !.running = IF results.runs THEN Put(@, cpu, call.rec.granule) ELSE @]

\* @type: $judged => $ruling;
Accepted(next) ==
    [refused |-> "", allowed |-> {}, failed |-> {}, omitted |-> 0, open |-> 0, due |-> <<>>,
     next |-> next]

\* @type: ($judged, $exchange) => $ruling;
JudgeCall(j, e) ==
    LET calls == {IF e.cpu \in DOMAIN j.running THEN [call EXCEPT !.rec = Pa(j.running[e.cpu])] ELSE call :
                     call \in Readings(j.machine, e.name, e.args)}
        cases == {[call |-> call, outcome |-> Outcome(j.machine, call)] : call \in calls}
        allowed == UNION {Observable(c.call, c.outcome) : c \in cases}
        fitting == {c \in cases : \E a \in Observable(c.call, c.outcome) : Fits(e, a)}
        case == CHOOSE c \in fitting : TRUE
        fit == CHOOSE a \in Observable(case.call, case.outcome) : Fits(e, a)
    IN  IF fitting = {}
        THEN [Accepted(j) EXCEPT
                 !.refused = IF \E a \in allowed : AccessFits(e, a) THEN "answer" ELSE "access",
                 !.allowed = allowed, !.failed = UNION {FailedNames(c.outcome) : c \in cases}]
        ELSE [Accepted(After(j, e.cpu, case.call, case.outcome)) EXCEPT
                 !.allowed = {fit}, !.failed = FailedNames(case.outcome),
                 !.omitted = Cardinality({i \in DOMAIN fit.x : i >= Len(e.x)})
                             + (IF fit.access # "" /\ e.access = "" THEN 1 ELSE 0),
                 !.open = IF fit.access = Unspecified.value THEN 1 ELSE 0]

\* @type: ($judged, Bool, $judged, Str) => $ruling;
Ruled(j, ok, next, expected) ==
    IF ok THEN Accepted(next)
    ELSE [Accepted(j) EXCEPT !.refused = "access", !.due = j.el3.todo,
                             !.allowed = When(expected # "", [access |-> expected, answer |-> "", x |-> Empty])]

\* @type: ($judged, $exchange) => $ruling;
JudgeEl3Call(j, e) ==
    LET pa == AsPa(e.args["pa"])
        call == El3Begun(j.machine, e.args["world"], e.args["direction"], pa)
        after == Transition(Gpi(j.machine, pa.granule), e.args["world"], e.args["direction"]).gpi
    IN  Accepted([j EXCEPT !.el3 = call,
                           !.machine = IF call.ok THEN WithGpi(@, pa.granule, after) ELSE @])

\* @type: ($judged, $exchange) => $ruling;
JudgeEl3Step(j, e) ==
    LET op == e.args["op"]
        due == IsNextStep(j.el3, op, e.args["space"], e.args["pa"], e.args["size"])
    IN  Ruled(j, due \/ IsHarmless(j.el3, op),
              IF due THEN [j EXCEPT !.el3 = [@ EXCEPT !.todo = Tail(@)]] ELSE j, "")

\* @type: ($judged, $exchange) => $ruling;
JudgeEl3Return(j, e) ==
    LET rightResult == (e.x[1] = Zero.value) = j.el3.ok
        ruling == Ruled(j, rightResult /\ j.el3.todo = <<>>, [j EXCEPT !.el3 = NoEl3Call],
                        IF rightResult THEN "" ELSE IF j.el3.ok THEN "success" ELSE "a refusal")
    IN  [ruling EXCEPT !.failed = When(~j.el3.ok, IF j.el3.valid THEN "gran_gpt" ELSE "gran_address")]

\* What lies outside the declared memory is the platform's business.
\* @type: $judged => $ruling;
Open(j) == [Accepted(j) EXCEPT !.open = 1]

\* @type: ($judged, $exchange) => $ruling;
JudgeProbe(j, e) ==
    LET pa == AsPa(e.args["pa"])
        expected == IF Accessible(j.machine, pa, e.args["pas"]) THEN "done" ELSE "fault"
    IN  IF ~IsMemory(pa) THEN Open(j)
        ELSE IF e.access = "" THEN [Accepted(j) EXCEPT !.omitted = 1]
        ELSE Ruled(j, e.access = expected, j, expected)

\* @type: ($judged, $exchange) => $ruling;
Judge(j, e) ==
    CASE e.name = "EL3_CALL" -> JudgeEl3Call(j, e)
      [] e.name = "EL3_STEP" -> JudgeEl3Step(j, e)
      [] e.name = "EL3_RETURN" -> JudgeEl3Return(j, e)
      [] e.name = "PROBE" -> JudgeProbe(j, e)
      [] OTHER -> IF e.name \in {"HOST_READ", "HOST_WRITE"} /\ ~IsMemory(AsPa(e.args["granule"]))
                  THEN Open(j) ELSE JudgeCall(j, e)
=============================================================================
