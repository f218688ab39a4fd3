------------------------------ MODULE PsciCommands ------------------------------
(* Power control, called by the running REC `call.rec`. The Host learns which    *)
(* call it was and its target, but no entry point, context or power state.       *)
(* `number` is the index of the target.                                          *)
EXTENDS Exits

\* @type: ($machine, Str) => $outcome;
Status(m, status) == Done([Resumed EXCEPT !.status = status], m)

\* `flags` is 1 if the function asked about is one of these calls.
\* B6.3.5
\* @type: ($machine, $call) => $outcome;
PsciFeatures(m, call) == Status(m, IF call.flags = 1 THEN "SUCCESS" ELSE "NOT_SUPPORTED")

\* A4.3.7
\* @type: ($machine, $call, $rec) => $outcome;
PsciExit(m, call, rec) == Exit(m, call, rec, [NoResults EXCEPT !.exit = "PSCI", !.count = call.number])

\* B6.3.4
\* @type: ($machine, $call) => $outcome;
CpuSuspend(m, call) == PsciExit(m, call, [Interrupted(m, call) EXCEPT !.reply = "SUCCESS"])

\* B6.3.2
\* @type: ($machine, $call) => $outcome;
CpuOff(m, call) == PsciExit(m, call, [Interrupted(m, call) EXCEPT !.runnable = FALSE])

\* SYSTEM_RESET too. Other RECs that are running go on until their next exit.
\* B6.3.6, B6.3.7
\* @type: ($machine, $call) => $outcome;
SystemOff(m, call) ==
    PsciExit(WithRealm(m, RecOf(m, call).rd, [CallingRealm(m, call) EXCEPT !.state = "SYSTEM_OFF"]),
             call, Interrupted(m, call))

\* An RMM that keeps a list of a Realm's RECs may answer by itself (A4.3.7, B3.24).
\* @type: ($machine, $call) => Set($rec);
TargetsKnown(m, call) == {rec \in Values(m.recs) : rec.rd = RecOf(m, call).rd /\ rec.index = call.number}

\* @type: ($machine, $call) => Bool;
IsKnownOn(m, call) ==
    call.number = RecOf(m, call).index \/ (call.latitude = "listed" /\ \E rec \in TargetsKnown(m, call) : rec.runnable)

\* Without such a list, a destroyed REC still counts.
\* @type: ($machine, $call, Str) => Set($failure);
NoSuchRec(m, call, name) ==
    Fails(\/ call.number \notin 0..(CallingRealm(m, call).nextRec - 1)
          \/ call.latitude = "listed" /\ TargetsKnown(m, call) = {}, name, "INVALID_PARAMS", 0)

\* Otherwise only the Host knows which granule holds the target, so the call waits for PSCI_COMPLETE.
\* @type: ($machine, $call) => $outcome;
AskHost(m, call) ==
    PsciExit(m, call, [Interrupted(m, call) EXCEPT
                          !.pending = [NothingPending EXCEPT !.name = call.name, !.target = call.number]])

\* `ipa` is the entry point, and `word` the context.
\* B6.3.3
\* @type: ($machine, $call) => $outcome;
CpuOn(m, call) ==
    LET rec == RecOf(m, call) IN
    Otherwise(m, Fails(~IsProtected(rec.stage2, call.ipa), "entry", "INVALID_ADDRESS", 0)
                 \union NoSuchRec(m, call, "mpidr") \union Fails(IsKnownOn(m, call), "runnable", "ALREADY_ON", 0),
              AskHost(m, call))

\* B6.3.1
\* @type: ($machine, $call) => $outcome;
AffinityInfo(m, call) ==
    Otherwise(m, Fails(call.level # 0, "target_bound", "INVALID_PARAMS", 0) \union NoSuchRec(m, call, "target_match"),
              IF IsKnownOn(m, call) THEN Status(m, "IS_ON")
              ELSE IF call.latitude = "listed" THEN Status(m, "IS_OFF") ELSE AskHost(m, call))

(* The Host's command; `number` is its status. It may decline to start a CPU,    *)
(* but may not pass off one that is on as declined.                              *)
\* B4.3.7, B3.27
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
