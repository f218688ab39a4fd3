------------------------------ MODULE PsciCommands ------------------------------
(* Power control, called by the running REC `call.rec`. The Host learns which    *)
(* call it was and its target, but no entry point, context or power state.       *)
(* `number` is the index of the target.                                          *)
EXTENDS Exits

\* @type: ($machine, Str) => $outcome;
Status(m, status) == Done([Resumed EXCEPT !.status = status], m)

\* `flags` is 1 if the function asked about is one of these calls.
\* @type: ($machine, $call) => $outcome;
PsciFeatures(m, call) == Status(m, IF call.flags = 1 THEN "SUCCESS" ELSE "NOT_SUPPORTED")

\* @type: ($machine, $call, $rec) => $outcome;
PsciExit(m, call, rec) == Exit(m, call, rec, [NoResults EXCEPT !.exit = "PSCI", !.count = call.number])

\* @type: ($machine, $call) => $outcome;
CpuSuspend(m, call) == PsciExit(m, call, [Interrupted(m, call) EXCEPT !.reply = "SUCCESS"])

\* @type: ($machine, $call) => $outcome;
CpuOff(m, call) == PsciExit(m, call, [Interrupted(m, call) EXCEPT !.runnable = FALSE])

\* SYSTEM_RESET too. Other RECs that are running go on until their next exit.
\* @type: ($machine, $call) => $outcome;
SystemOff(m, call) ==
    PsciExit(WithRealm(m, RecOf(m, call).rd, [CallingRealm(m, call) EXCEPT !.state = "SYSTEM_OFF"]),
             call, Interrupted(m, call))

\* A destroyed REC still counts.
\* @type: ($machine, $call, Str) => Set($failure);
NoSuchRec(m, call, name) ==
    Fails(call.number \notin 0..(CallingRealm(m, call).nextRec - 1), name, "INVALID_PARAMS", 0)

\* Only the Host knows which granule holds the target, so the call waits for PSCI_COMPLETE.
\* @type: ($machine, $call) => $outcome;
AskHost(m, call) ==
    PsciExit(m, call, [Interrupted(m, call) EXCEPT
                          !.pending = [NothingPending EXCEPT !.name = call.name, !.target = call.number]])

\* `ipa` is the entry point, and `word` the context.
\* @type: ($machine, $call) => $outcome;
CpuOn(m, call) ==
    LET rec == RecOf(m, call) IN
    Otherwise(m, Fails(~IsProtected(rec.stage2, call.ipa), "entry", "INVALID_ADDRESS", 0)
                 \union NoSuchRec(m, call, "mpidr") \union Fails(call.number = rec.index, "runnable", "ALREADY_ON", 0),
              AskHost(m, call))

\* @type: ($machine, $call) => $outcome;
AffinityInfo(m, call) ==
    Otherwise(m, Fails(call.level # 0, "target_bound", "INVALID_PARAMS", 0) \union NoSuchRec(m, call, "target_match"),
              IF call.number = RecOf(m, call).index THEN Status(m, "IS_ON") ELSE AskHost(m, call))

(* The Host's command; `number` is its status. It may decline to start a CPU,    *)
(* but may not pass off one that is on as declined.                              *)
\* @type: ($machine, $call) => $outcome;
PsciComplete(m, call) ==
    LET caller == RecOf(m, call)
        target == m.recs[call.target.granule]
        starting == caller.pending.name = "CPU_ON"
        on == target.runnable \/ IsRunning(target)
        ofGranules ==
            AddressFailures(call.rec, Is(m, call.rec, "REC"), "calling_align", "calling_bound", "calling_state")
            \union AddressFailures(call.target, Is(m, call.target, "REC"),
                                   "target_align", "target_bound", "target_state")
            \union Input(call.rec = call.target, "alias")
        ofRequest ==
            Then(Input(IsRunning(caller) \/ caller.pending.name \notin {"CPU_ON", "AFFINITY_INFO"}, "pending"),
                 Input(target.rd # caller.rd, "owner") \union Input(target.index # caller.pending.target, "target")
                 \union Input(call.number # 0 /\ ~(call.number = Denied /\ starting /\ ~on), "status"))
        reply == IF ~starting THEN (IF on THEN "IS_ON" ELSE "IS_OFF")
                 ELSE IF on THEN "ALREADY_ON" ELSE IF call.number = Denied THEN "DENIED" ELSE "SUCCESS"
        context == caller.register.word
        answered == WithRec(m, call.rec.granule, [caller EXCEPT !.pending = NothingPending, !.reply = reply])
        started == [target EXCEPT !.runnable = TRUE, !.register = Holding(context), !.starts = 0 :> context.value]
    IN  Unless(m, Then(ofGranules, ofRequest), NoResults,
               IF reply = "SUCCESS" THEN WithRec(answered, call.target.granule, started) ELSE answered)
=============================================================================
